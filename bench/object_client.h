// What `crowd` and `paging` do with the SDK's clients.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::bench {

using EventHandler = std::function<void(const Event& event)>;

absl::Status FromSdk(const Status& status);
absl::StatusOr<std::unique_ptr<Client>> Connect(const ClientOptions& options);

// Gives `handle` the events that have an object. Fails at an error, a lost connection or a full pool.
absl::Status PollObjects(Client& client, const EventHandler& handle);
// Does so until the client is settled.
absl::Status SettleObjects(Client& client, const EventHandler& handle);
absl::Status PollUntilSettled(Client& client, const std::function<absl::Status()>& poll);

// The number that is the id of an object of an ObjectRecipe.
int NumberOf(const Object& object);

}  // namespace vicinity::bench
