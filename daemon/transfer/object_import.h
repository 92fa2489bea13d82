#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "absl/container/flat_hash_set.h"
#include "daemon/objects/object_links.h"
#include "daemon/store/record_stage.h"
#include "daemon/world/world.h"

namespace vicinity {

// Edit.ImportObjects, without the transport. Nothing changes before Commit() succeeds. Its memory grows only
// with the objects that have or are dependencies. One thread.
class ObjectImport {
 public:
  static absl::StatusOr<std::unique_ptr<ObjectImport>> Start(World& world,
                                                             const v1::ImportObjectsStart& start);

  absl::Status Add(const v1::ImportedObjects& objects);
  // Edits wait for it.
  absl::StatusOr<v1::ImportObjectsResponse> Commit(const std::function<bool()>& cancelled);

 private:
  struct Merge;

  ObjectImport(World& world, std::unique_lock<std::timed_mutex> lock, bool force)
      : world_(world), lock_(std::move(lock)), force_(force) {}

  absl::Status MergeObject(Merge& merge, const ItemKey& key, uint64_t line, v1::Object object) const;

  World& world_;
  const std::unique_lock<std::timed_mutex> lock_;
  const bool force_;
  // By key, line and number.
  RecordStage objects_{world_.store(), "objects"};
  uint64_t added_ = 0;
  absl::flat_hash_set<ItemKey> needed_;
};

}  // namespace vicinity
