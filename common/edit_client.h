#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// A connection for the calls of edit.proto that concern edits and overlays, without their gRPC headers. They
// block, and fail with Unavailable if the daemon is not there or goes away. One thread, but for Cancel().
class EditClient {
 public:
  // `token` is as in OpenChannel().
  explicit EditClient(const std::string& address, const std::string& token = "");
  ~EditClient();

  absl::Status Apply(std::span<const v1::ApplyRequest> requests);
  absl::StatusOr<v1::MoveObjectsResponse> Move(const v1::MoveObjectsRequest& request);
  absl::StatusOr<std::vector<v1::AreaInfo>> ListAreas(const v1::ListAreasRequest& request);
  absl::StatusOr<v1::ListOverlaysResponse> List(const v1::ListOverlaysRequest& request);
  absl::Status Open(const v1::OpenOverlayRequest& request);
  absl::StatusOr<v1::CommitOverlayResponse> Commit(const v1::CommitOverlayRequest& request);
  absl::Status Discard(const v1::DiscardOverlayRequest& request);
  absl::Status Copy(const v1::CopyOverlayRequest& request);
  // This process writes and reads the file; the daemon never sees its path.
  absl::Status Export(const std::string& name, const std::filesystem::path& file);
  absl::StatusOr<v1::ImportOverlayResponse> Import(const v1::ImportOverlayStart& start,
                                                   const std::filesystem::path& file);
  absl::Status Release(const v1::ReleaseRequest& request);

  // Ends the call that is under way, and every later one.
  void Cancel();

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace vicinity
