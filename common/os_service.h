// As os.h, for running as a service and for keeping other users out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "absl/status/status.h"

namespace vicinity::os {

// While it lives, the files and sockets that this process creates get no more than these permissions.
class CreationLimit {
 public:
  explicit CreationLimit(std::filesystem::perms most);
  CreationLimit(const CreationLimit&) = delete;
  CreationLimit& operator=(const CreationLimit&) = delete;
  ~CreationLimit();

 private:
  uint32_t before_;
};

// Whether files can be made in the folder. If not, the message is only the cause.
absl::Status CheckWritable(const std::filesystem::path& folder);

// Durably, and in one step where the file system can. They have one parent.
absl::Status SwapFolders(const std::filesystem::path& one, const std::filesystem::path& other);

// Tells systemd a state such as "READY=1", if it listens. Linking libsystemd for this one datagram would add
// five libraries to every game's bundle.
void NotifySupervisor(std::string_view state);

// Whether there is such a process, and it runs the program of that name.
bool RunsProgram(uint32_t pid, std::string_view name);

}  // namespace vicinity::os
