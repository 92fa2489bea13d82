#pragma once

#include <grpcpp/channel.h>
#include <grpcpp/support/status.h>

#include <memory>
#include <string>

#include "absl/status/status.h"

namespace vicinity {

// Keeps gRPC initialised until the process ends. Left to itself it shuts down with its last channel or
// server, and that can wait ten seconds for one of its pollers.
void KeepGrpcRunning();

// A connection of its own to a daemon, made on first use. `any_size` lifts gRPC's limit on what it receives.
// Over TCP each call carries `token`, or else the one that FindToken() gives at that time.
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address, bool any_size = false,
                                           const std::string& token = "");

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), std::string(status.message())};
}

}  // namespace vicinity
