// How daemon_calls.cc and daemon_imports.cc reach a daemon.
#pragma once

#include <string>
#include <type_traits>

#include "cli/globals.h"
#include "common/launcher.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

// Unavailable if no daemon is there. It has a deadline, so it comes before a call that can have none.
absl::Status CheckAnswers(const std::string& address);

// Calls `work` with the daemon's address.
template <typename Work>
std::invoke_result_t<Work, std::string> WithDaemon(const Globals& globals, bool create, const Work& work) {
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  if (globals.world.empty()) return work(globals.address);
  for (bool retried = false;; retried = true) {
    VIC_ASSIGN_OR_RETURN(const std::string address,
                         FindOrStartDaemon({.world = globals.world, .create = create, .base = globals.base}));
    auto result = work(address);
    if (retried || !absl::IsUnavailable(result.status())) return result;
  }
}

}  // namespace vicinity::cli
