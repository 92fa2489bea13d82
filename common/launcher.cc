#include "common/launcher.h"

#include <chrono>
#include <cstdlib>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/os.h"
#include "common/world_folder.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

namespace fs = std::filesystem;

constexpr auto kHandoverTimeout = std::chrono::seconds(10);
constexpr auto kStartTimeout = std::chrono::seconds(60);

absl::StatusOr<fs::path> DaemonProgram(const LaunchOptions& options) {
  if (!options.daemon.empty()) return options.daemon;
  if (const char* chosen = std::getenv("VICINITY_DAEMON"); chosen != nullptr && *chosen != '\0')
    return fs::path(chosen);
  if (fs::path found = os::FindProgram("vicinityd"); !found.empty()) return found;
  return absl::NotFoundError(
      "Cannot find vicinityd beside this program or on PATH. Set VICINITY_DAEMON to its path.");
}

}  // namespace

std::optional<std::string> FindDaemon(const fs::path& world) {
  const absl::StatusOr<fs::path> socket = SocketPath(world);
  if (!socket.ok() || !os::IsListening(*socket)) return std::nullopt;
  return "unix:" + socket->string();
}

absl::StatusOr<std::optional<std::string>> AwaitDaemon(const fs::path& world) {
  const auto deadline = std::chrono::steady_clock::now() + kHandoverTimeout;
  while (std::chrono::steady_clock::now() < deadline) {
    if (auto address = FindDaemon(world)) return address;
    if (!absl::IsAlreadyExists(os::LockDirectory(DatabasePath(world)).status())) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return absl::FailedPreconditionError(
      absl::StrCat("A daemon is already running on ", world.string(),
                   " but cannot be reached: it is another user's, it has another VICINITY_RUNTIME_DIR, or "
                   "its socket was deleted. "
                   "End that vicinityd with SIGTERM."));
}

absl::StatusOr<std::string> FindOrStartDaemon(const LaunchOptions& options) {
  VIC_ASSIGN_OR_RETURN(const FolderState state, InspectFolder(options.world));
  // The program that is started finds out whether one that runs has the right pack.
  const bool mounts = !options.base.empty();
  if (auto address = FindDaemon(options.world); address && !mounts) return *address;
  if (state == FolderState::kVacant && !options.create && !mounts) {
    return absl::NotFoundError(
        absl::StrCat("There is no world at ", options.world.string(),
                     ". Make one with `vicinity import terrain` or `vicinity generate`."));
  }
  VIC_ASSIGN_OR_RETURN(const fs::path program, DaemonProgram(options));
  const auto deadline = std::chrono::steady_clock::now() + kStartTimeout;
  std::vector<std::string> arguments = {program.string(), "--world", fs::absolute(options.world).string(),
                                        "--on-demand"};
  if (mounts) arguments.insert(arguments.end(), {"--base", fs::absolute(options.base).string()});
  VIC_ASSIGN_OR_RETURN(const std::string output, os::StartDetached(arguments, [&] {
                         return options.cancelled() || std::chrono::steady_clock::now() > deadline;
                       }));
  absl::string_view reason = absl::StripAsciiWhitespace(output);
  const bool failed = absl::ConsumePrefix(&reason, "vicinityd: ");
  if (auto address = FindDaemon(options.world); address && !(mounts && failed)) return *address;
  if (!reason.empty()) return absl::FailedPreconditionError(reason);
  return absl::UnavailableError(
      absl::StrCat(program.string(), " ended before it served ", options.world.string(), "."));
}

absl::Status ValidateAddress(const std::string& address) {
  if (address.starts_with("unix:") && address.size() > 5) return absl::OkStatus();
  const size_t colon = address.rfind(':');
  const std::string host = address.substr(0, colon);
  uint32_t port = 0;
  if (colon != std::string::npos && (host == "127.0.0.1" || host == "localhost" || host == "[::1]") &&
      absl::SimpleAtoi(address.substr(colon + 1), &port) && port <= 65535) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", address,
      "\" is not a local address. Use unix:PATH, 127.0.0.1:PORT, [::1]:PORT or localhost:PORT."));
}

}  // namespace vicinity
