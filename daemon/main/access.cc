#include "daemon/main/access.h"

#include <grpcpp/security/auth_metadata_processor.h>
#include <grpcpp/security/server_credentials.h>

#include "common/os.h"
#include "common/os_service.h"
#include "common/token.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

namespace fs = std::filesystem;

class TokenCheck final : public grpc::AuthMetadataProcessor {
 public:
  TokenCheck(const std::string& token, const std::atomic<bool>& open)
      : expected_(kTokenPrefix + token), open_(open) {}

  bool IsBlocking() const override { return false; }

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* /*context*/,
                       OutputMetadata* /*consumed*/, OutputMetadata* /*response*/) override {
    if (!open_) return {grpc::StatusCode::UNAVAILABLE, "The daemon is starting."};
    const auto given = metadata.find(kTokenKey);
    if (given == metadata.end()) {
      return {grpc::StatusCode::UNAUTHENTICATED,
              "The daemon needs its token on TCP. Set VICINITY_TOKEN_FILE to the daemon's --token-file."};
    }
    // The time that it takes must not tell how much of a guess was right.
    size_t difference = given->second.size() ^ expected_.size();
    for (size_t i = 0; i < std::min(given->second.size(), expected_.size()); ++i)
      difference |= static_cast<uint8_t>(given->second.data()[i] ^ expected_[i]);
    if (difference == 0) return grpc::Status::OK;
    return {grpc::StatusCode::UNAUTHENTICATED, "The token is not the one that this daemon has."};
  }

 private:
  const std::string expected_;
  const std::atomic<bool>& open_;
};

absl::Status WriteToken(const fs::path& file, const std::string& token) {
  const os::CreationLimit limit(fs::perms::owner_all);
  const fs::path draft = file.string() + ".new";
  // One that is there would keep its owner and permissions.
  std::error_code ignored;
  fs::remove(draft, ignored);
  VIC_RETURN_IF_ERROR(os::WriteFileDurably(draft, token + "\n"));
  return os::RenameDurably(draft, file);
}

}  // namespace

absl::StatusOr<std::string> ChooseToken(const fs::path& file) {
  if (file.empty()) return NewToken();
  absl::StatusOr<std::string> token = ReadTokenFile(file);
  if (!absl::IsNotFound(token.status())) return token;
  token = NewToken();
  VIC_RETURN_IF_ERROR(WriteToken(file, *token));
  return token;
}

std::shared_ptr<grpc::ServerCredentials> RequireToken(const std::string& token,
                                                      const std::atomic<bool>& open) {
  // These add no handshake, so clients connect as to an insecure port. Unlike that they can check each call.
  std::shared_ptr<grpc::ServerCredentials> credentials =
      grpc::experimental::LocalServerCredentials(LOCAL_TCP);
  credentials->SetAuthMetadataProcessor(std::make_shared<TokenCheck>(token, open));
  return credentials;
}

absl::StatusOr<std::shared_ptr<void>> LeaveToken(const std::string& address, const std::string& token) {
  VIC_ASSIGN_OR_RETURN(const fs::path file, OwnTokenPath(address));
  VIC_RETURN_IF_ERROR(WriteToken(file, token));
  return std::shared_ptr<void>(nullptr, [file](void*) {
    std::error_code ignored;
    fs::remove(file, ignored);
  });
}

}  // namespace vicinity
