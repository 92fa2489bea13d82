#include "cli/sdk_client.h"

#include <chrono>

#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kPatience = std::chrono::seconds(60);
// Time for the SDK to start a new daemon if it met one that was just exiting.
constexpr auto kRetryTime = std::chrono::seconds(3);

}  // namespace

absl::Status FromSdk(const Status& status) {
  return status.ok() ? absl::OkStatus() : absl::FailedPreconditionError(status.message);
}

absl::StatusOr<std::unique_ptr<Client>> ConnectClient(const Globals& globals, const char* name,
                                                      const std::string& overlay, uint32_t object_slots,
                                                      const EventHandler& on_event) {
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  std::string error;
  std::unique_ptr<Client> client = Client::Connect({.world = globals.world,
                                                    .address = globals.address,
                                                    .name = name,
                                                    .overlay = overlay,
                                                    .viewer = {.distance = 0, .hysteresis = 0, .levels = 1},
                                                    .settings = {.object_slots = object_slots},
                                                    .base = globals.base},
                                                   &error);
  if (client == nullptr) return absl::InvalidArgumentError(error);

  client->Sync();
  absl::Status failure =
      absl::DeadlineExceededError("The daemon of " + globals.target() + " does not answer.");
  for (auto deadline = Clock::now() + kPatience; Clock::now() < deadline;) {
    client->Wait(std::chrono::milliseconds(50));
    for (const Event& event : client->Poll()) {
      on_event(event);
      if (event.type == VIC_EVENT_CONNECTED) deadline = Clock::now() + kPatience;
      if (event.type != VIC_EVENT_DISCONNECTED && event.type != VIC_EVENT_ERROR) continue;
      failure = absl::FailedPreconditionError(event.message);
      if (event.result != VIC_ERROR_UNAVAILABLE || globals.world.empty()) return failure;
      deadline = std::min(deadline, Clock::now() + kRetryTime);
    }
    if (client->stats().settled != 0) return client;
  }
  return failure;
}

}  // namespace vicinity::cli
