#include "bench/object_client.h"

#include <charconv>
#include <cstring>

#include "bench/measure.h"
#include "proto/status_macros.h"

namespace vicinity::bench {

absl::Status FromSdk(const Status& status) {
  return status.ok() ? absl::OkStatus() : absl::InternalError(status.message);
}

absl::StatusOr<std::unique_ptr<Client>> Connect(const ClientOptions& options) {
  std::string error;
  std::unique_ptr<Client> client = Client::Connect(options, &error);
  if (client == nullptr) return absl::InternalError(error);
  return client;
}

absl::Status PollObjects(Client& client, const EventHandler& handle) {
  for (const Event& event : client.Poll()) {
    if (event.result != VIC_OK || event.type == VIC_EVENT_OVER_BUDGET)
      return absl::InternalError(event.message);
    if (event.HasObject()) handle(event);
  }
  return absl::OkStatus();
}

absl::Status SettleObjects(Client& client, const EventHandler& handle) {
  return PollUntilSettled(client, [&] { return PollObjects(client, handle); });
}

absl::Status PollUntilSettled(Client& client, const std::function<absl::Status()>& poll) {
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(60);
  while (Clock::now() < deadline) {
    VIC_RETURN_IF_ERROR(poll());
    if (client.stats().settled != 0) return absl::OkStatus();
    client.Wait(std::chrono::milliseconds(100));
  }
  return absl::DeadlineExceededError("A client does not settle.");
}

int NumberOf(const Object& object) {
  int number = 0;
  std::from_chars(object.id, object.id + std::strlen(object.id), number);
  return number;
}

}  // namespace vicinity::bench
