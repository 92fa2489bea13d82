// What the commands that act as a game share. It uses the public SDK alone.
#pragma once

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "cli/globals.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::cli {

using EventHandler = std::function<void(const Event&)>;

absl::Status FromSdk(const Status& status);

// Returns a client that is connected and knows the terrain, if there is any. Its region pool is the least
// possible until viewers are added.
absl::StatusOr<std::unique_ptr<Client>> ConnectClient(const Globals& globals, const char* name,
                                                      const std::string& overlay, uint32_t object_slots,
                                                      const EventHandler& on_event);

}  // namespace vicinity::cli
