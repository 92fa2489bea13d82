// Who may connect over TCP.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class ServerCredentials;
}

namespace vicinity {

// A new one if `file` is empty. Else the one in it, or a new one that it is created with.
absl::StatusOr<std::string> ChooseToken(const std::filesystem::path& file);

// For a loopback port on which every call, to any service, must carry the token. Until `open` is set, clients
// are told to try again.
std::shared_ptr<grpc::ServerCredentials> RequireToken(const std::string& token,
                                                      const std::atomic<bool>& open);

// Leaves the token where clients of this user find it, for as long as the result lives.
absl::StatusOr<std::shared_ptr<void>> LeaveToken(const std::string& address, const std::string& token);

}  // namespace vicinity
