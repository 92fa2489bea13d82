#pragma once

#include <cstdint>
#include <functional>

#include <span>
#include <string>

#include "daemon/world/overlay_content.h"
#include "daemon/world/world.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// The calls of edit.proto that concern edits and overlays, without the transport. They block. Any thread.
class Editor {
 public:
  explicit Editor(World& world) : world_(world) {}

  // `requests` is not empty.
  absl::Status Apply(std::span<const v1::ApplyRequest> requests);

  absl::StatusOr<v1::ListOverlaysResponse> List(bool scratch) const;
  absl::Status Open(const v1::OpenOverlayRequest& request);
  absl::StatusOr<v1::CommitOverlayResponse> Commit(const v1::CommitOverlayRequest& request,
                                                   const std::function<bool()>& cancelled);
  absl::Status Discard(const v1::DiscardOverlayRequest& request);
  absl::Status Copy(const v1::CopyOverlayRequest& request);
  // Until `send` fails.
  absl::Status Export(const std::string& name,
                      const std::function<absl::Status(const v1::OverlayPart&)>& send);
  absl::StatusOr<v1::ImportOverlayResponse> Import(const v1::ImportOverlayStart& start,
                                                   const OverlayContent& content);
  absl::Status Release(const v1::ReleaseRequest& request);

  // Renews the leases of scratch overlays that have clients, and deletes the others, and the records of
  // writers, once they are older than `lease_seconds`.
  absl::Status Expire(int64_t lease_seconds);

 private:
  using Fill = std::function<absl::StatusOr<Edits>(Batch&)>;

  // Calls `change`, which commits the transaction, with the write mutex held, unless the attempt has
  // succeeded before.
  absl::Status Once(const v1::Attempt& attempt, absl::FunctionRef<absl::Status(Transaction&)> change);
  // Both want an overlay other than the base that is stored or has clients.
  absl::Status CheckExists(const std::string& name) const;
  absl::StatusOr<std::shared_ptr<Overlay>> Find(const std::string& name);
  absl::Status CheckTarget(const std::string& name, bool replace) const;
  // Deletes all that the overlay has, lets `fill` write what it has now, and commits. Without `fill` the
  // overlay is no longer stored.
  absl::Status Replace(const std::string& name, Transaction& transaction, const Fill& fill = nullptr);
  // The same, but leaves it to the caller to tell the object store.
  absl::Status ReplaceRecords(const std::string& name, Transaction& transaction, const Fill& fill = nullptr);
  absl::Status EditTerrain(std::span<const v1::ApplyRequest> requests, const View& view,
                           Transaction& transaction);
  // All three are 0 if that cannot be read.
  uint64_t EditedObjects(const std::string& name) const;
  uint64_t EditedAreas(const std::string& name) const;
  uint64_t EditedInstances(const std::string& name) const;
  // Adds to the transaction what makes `view` the base, and returns how many level-0 regions differ.
  absl::StatusOr<uint64_t> MakeBase(const TerrainView& view, Transaction& transaction);

  World& world_;
};

}  // namespace vicinity
