// What the services that run on gRPC's own threads share.
#pragma once

#include <grpcpp/support/sync_stream.h>

#include <functional>

#include "absl/status/status.h"

namespace vicinity {

// Waits until the client has room for the message.
template <typename Message>
absl::Status Send(grpc::ServerWriter<Message>& writer, const Message& message) {
  return writer.Write(message) ? absl::OkStatus() : absl::CancelledError("The client has gone.");
}

template <typename Message>
std::function<absl::Status(const Message&)> SendingTo(grpc::ServerWriter<Message>& writer) {
  return [&writer](const Message& message) { return Send(writer, message); };
}

}  // namespace vicinity
