#pragma once

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "common/command_line.h"

namespace vicinity::cli {

// The options that every command takes.
struct Globals {
  std::string world;
  std::string address;
  bool json = false;
  std::string base;
  // If set, the imports of daemon_imports.h call it once all has been read. An error leaves the world as it
  // was.
  std::function<absl::Status()> before_commit;

  // A usage error unless exactly one of `world` and `address` is given, and well formed.
  absl::Status CheckTarget() const;
  // Whichever of the two is given, for messages.
  const std::string& target() const { return world.empty() ? address : world; }
};

// `vicinity` with those options and no commands yet.
Command MakeProgram(Globals& globals);

}  // namespace vicinity::cli
