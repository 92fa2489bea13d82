#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace vicinity::bench {

// A vicinityd that has served nobody else. Stopped on destruction.
class DaemonProcess {
 public:
  // Creates the world if the folder is vacant. `program` stands in for vicinityd, unless it is empty.
  static absl::StatusOr<std::unique_ptr<DaemonProcess>> Start(const std::filesystem::path& world,
                                                              const std::filesystem::path& program = {});
  // Ends the daemon of `world`, if it has one, and waits until it is gone.
  static absl::Status Stop(const std::filesystem::path& world);

  DaemonProcess(std::filesystem::path world, std::string address)
      : world_(std::move(world)), address_(std::move(address)) {}
  DaemonProcess(const DaemonProcess&) = delete;
  DaemonProcess& operator=(const DaemonProcess&) = delete;
  ~DaemonProcess() { Stop(world_).IgnoreError(); }

  const std::string& address() const { return address_; }
  uint32_t pid() const { return pid_; }

  // The sum of a metric's series. Fails if there is none.
  absl::StatusOr<double> Metric(const std::string& name) const;
  absl::StatusOr<uint64_t> ObjectsInMemory() const;

 private:
  std::filesystem::path world_;
  std::string address_;
  uint32_t pid_ = 0;
};

}  // namespace vicinity::bench
