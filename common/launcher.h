// Finds a world's daemon, or starts one. These calls block. Any thread.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace vicinity {

struct LaunchOptions {
  std::filesystem::path world;
  // Whether a vacant folder becomes a new world. If not, it is a NotFound error.
  bool create = false;
  // A pack that the daemon must have as its base. One that has another is replaced, unless it is in use. A
  // vacant folder becomes a world for it.
  std::filesystem::path base;
  // Empty: $VICINITY_DAEMON, else wherever os::FindProgram() finds vicinityd.
  std::filesystem::path daemon;
  std::function<bool()> cancelled = [] { return false; };
};

// The gRPC address of the daemon that serves `world`, if there is one.
std::optional<std::string> FindDaemon(const std::filesystem::path& world);

// The same, but waits for a daemon that has the world open and is still starting or already stopping. Fails
// if that one stays out of reach.
absl::StatusOr<std::optional<std::string>> AwaitDaemon(const std::filesystem::path& world);

// The same, but starts one if need be. Of several that are started at once, one stays and all callers get it.
absl::StatusOr<std::string> FindOrStartDaemon(const LaunchOptions& options);

// Accepts "unix:PATH" and a loopback "HOST:PORT".
absl::Status ValidateAddress(const std::string& address);

}  // namespace vicinity
