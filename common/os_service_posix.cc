#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "common/os.h"
#include "common/os_service.h"
#include "proto/status_macros.h"

namespace vicinity::os {

CreationLimit::CreationLimit(std::filesystem::perms most)
    : before_(umask(~static_cast<mode_t>(most) & 0777)) {}

CreationLimit::~CreationLimit() { umask(before_); }

absl::Status CheckWritable(const std::filesystem::path& folder) {
  if (access(folder.c_str(), W_OK) == 0) return absl::OkStatus();
  return absl::FailedPreconditionError(std::generic_category().message(errno));
}

absl::Status SwapFolders(const std::filesystem::path& one, const std::filesystem::path& other) {
  if (renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0)
    return RenameDurably(other, other);  // Which only syncs the parent.
  const std::filesystem::path aside = other.string() + ".replaced";
  std::error_code ignored;
  std::filesystem::remove_all(aside, ignored);
  VIC_RETURN_IF_ERROR(RenameDurably(other, aside));
  VIC_RETURN_IF_ERROR(RenameDurably(one, other));
  return RenameDurably(aside, one);
}

void NotifySupervisor(std::string_view state) {
  const char* given = std::getenv("NOTIFY_SOCKET");
  const std::string_view path = given != nullptr ? given : "";
  sockaddr_un address{.sun_family = AF_UNIX};
  if (!(path.starts_with('/') || path.starts_with('@')) || path.size() >= sizeof(address.sun_path)) return;
  path.copy(address.sun_path, path.size());
  if (path.starts_with('@')) address.sun_path[0] = '\0';  // An abstract name.
  const File file(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (file.get() < 0) return;
  sendto(file.get(), state.data(), state.size(), MSG_NOSIGNAL, reinterpret_cast<sockaddr*>(&address),
         offsetof(sockaddr_un, sun_path) + path.size());
}

bool RunsProgram(uint32_t pid, std::string_view name) {
  std::string program;
  std::getline(std::ifstream(absl::StrCat("/proc/", pid, "/comm")), program);
  return program == name;
}

}  // namespace vicinity::os
