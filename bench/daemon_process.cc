#include "bench/daemon_process.h"

#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/channel.h"
#include "common/launcher.h"
#include "common/os.h"
#include "proto/status_macros.h"
#include "vicinity/v1/inspect.grpc.pb.h"

namespace vicinity::bench {
namespace {

using Stub = v1::Inspect::Stub;

constexpr auto kTimeout = std::chrono::seconds(60);

template <typename Request, typename Response>
absl::StatusOr<Response> Call(const std::string& address,
                              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*)) {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + kTimeout);
  Response response;
  Stub stub(OpenChannel(address));
  VIC_RETURN_IF_ERROR(FromGrpc((stub.*method)(&context, {}, &response)));
  return response;
}

}  // namespace

absl::StatusOr<std::unique_ptr<DaemonProcess>> DaemonProcess::Start(const std::filesystem::path& world,
                                                                    const std::filesystem::path& program) {
  VIC_RETURN_IF_ERROR(Stop(world));
  VIC_ASSIGN_OR_RETURN(const std::string address,
                       FindOrStartDaemon({.world = world, .create = true, .daemon = program}));
  auto daemon = std::make_unique<DaemonProcess>(world, address);
  VIC_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, Call(address, &Stub::GetStatus));
  daemon->pid_ = status.pid();
  return daemon;
}

absl::Status DaemonProcess::Stop(const std::filesystem::path& world) {
  const std::optional<std::string> address = FindDaemon(world);
  if (!address) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(const v1::StopResponse stopping, Call(*address, &Stub::Stop));
  if (os::WaitForExit(stopping.pid(), kTimeout)) return absl::OkStatus();
  return absl::DeadlineExceededError(
      absl::StrCat("The daemon, process ", stopping.pid(), ", does not stop."));
}

absl::StatusOr<double> DaemonProcess::Metric(const std::string& name) const {
  VIC_ASSIGN_OR_RETURN(const v1::GetMetricsResponse metrics, Call(address_, &Stub::GetMetrics));
  std::optional<double> sum;
  for (const absl::string_view line : absl::StrSplit(metrics.text(), '\n')) {
    double value = 0;
    if (line.substr(0, line.find_first_of(" {")) == name &&
        absl::SimpleAtod(line.substr(line.rfind(' ') + 1), &value)) {
      sum = sum.value_or(0) + value;
    }
  }
  if (!sum) return absl::NotFoundError(absl::StrCat("The daemon has no metric ", name, "."));
  return *sum;
}

absl::StatusOr<uint64_t> DaemonProcess::ObjectsInMemory() const {
  VIC_ASSIGN_OR_RETURN(const v1::GetStatusResponse status, Call(address_, &Stub::GetStatus));
  return status.objects_in_memory();
}

}  // namespace vicinity::bench
