// The records of objects. See "Objects" in docs/disk-format.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/objects/object_record.h"
#include "daemon/store/store.h"
#include "vicinity/store/records.pb.h"

namespace vicinity {

// What the base, or one overlay by itself, says of an object.
struct StoredObject {
  uint64_t hash() const { return object ? StoredHash(*object) : 0; }

  std::optional<store::ObjectEntry> entry;  // Empty if it says nothing.
  std::optional<v1::Object> object;         // Empty too if it has removed it.
};

// The objects of the base, or those that one overlay has edited, at one moment. Any thread.
class ObjectTable {
 public:
  ObjectTable(std::shared_ptr<const Snapshot> snapshot, std::string overlay)
      : snapshot_(std::move(snapshot)), overlay_(std::move(overlay)) {}

  const std::string& overlay() const { return overlay_; }
  bool is_base() const;
  // At the same moment.
  ObjectTable Base() const;

  absl::StatusOr<store::ObjectSummary> Summary() const;
  // Whether it or the base has or has had any. True if that cannot be read.
  bool HasObjects() const;
  absl::StatusOr<bool> Mentions(const ItemKey& key) const;
  absl::StatusOr<StoredObject> Get(const ItemKey& key) const;
  // The same, but a damaged object reads as one with no fields, so that it can be replaced.
  absl::StatusOr<StoredObject> GetForReplacing(const ItemKey& key) const;
  // Its own, or the base's if it does not mention it.
  absl::StatusOr<std::optional<v1::Object>> GetObject(const ItemKey& key) const;
  // Gives one of an overlay's objects the base's node and bounds, unless its own node has been edited. So a
  // chair that a save has moved still gets its new mesh. A mesh that a patched pack has dropped is left out.
  // GetObject() and ForEachIn() have done it.
  void Refresh(const ItemKey& key, v1::Object& object) const;
  // Adds those of its objects that depend on `key` directly.
  absl::Status AddDependents(const ItemKey& key, std::vector<ItemKey>& dependents) const;
  // Both go on until `visit` fails. This one visits what it has removed too, in key order.
  absl::Status ForEach(absl::FunctionRef<absl::Status(const ItemKey&, StoredObject)> visit) const;
  absl::Status ForEachIn(const Tile& tile,
                         absl::FunctionRef<absl::Status(const ItemKey&, v1::Object)> visit) const;

 private:
  absl::StatusOr<StoredObject> Read(const ItemKey& key, std::string_view entry) const;
  absl::Status Damaged() const;

  std::shared_ptr<const Snapshot> snapshot_;
  std::string overlay_;
};

// Takes a record to write, or to delete if it has no value.
using RecordSink = absl::FunctionRef<void(std::string key, std::optional<std::string> value)>;

// Gives the records that turn `before` into `after`, each key at most once, and counts them in `summary`.
void RewriteObject(const std::string& overlay, const ItemKey& key, const StoredObject& before,
                   StoredObject after, store::ObjectSummary& summary, RecordSink sink);

// What a move keeps of an ObjectEntry, or replaces.
struct Filing {
  Tile chunk;
  uint64_t original = 0;
};

// Adds edits of the base's objects, or of an overlay's, to a batch. One thread.
class ObjectWriter {
 public:
  // `table` has what the batch is applied to.
  static absl::StatusOr<ObjectWriter> Start(ObjectTable table, Batch& batch);

  // Once for each object. `object` is normalised; without it, `id` is removed. Returns whether that changes
  // what is stored. With `must_stamp`, an object is written even if it would not.
  absl::StatusOr<bool> Put(const ItemKey& key, const std::string& id, std::optional<v1::Object> object,
                           uint64_t stamp, bool must_stamp = false);
  // The same for a move, which is always stamped. `filed` spares it all reads. It is empty, or what the
  // last move left there if no other write has touched the object since.
  absl::Status PutMoved(const ItemKey& key, v1::Object object, uint64_t stamp, std::optional<Filing>& filed);
  // Returns whether any did.
  bool Finish();

 private:
  ObjectWriter(ObjectTable table, store::ObjectSummary summary, Batch& batch)
      : table_(std::move(table)), summary_(std::move(summary)), batch_(batch) {}

  // As in ObjectEntry, once `before` has been edited.
  absl::StatusOr<uint64_t> OriginalOf(const ItemKey& key, const StoredObject& before) const;
  void Rewrite(const ItemKey& key, const StoredObject& before, StoredObject after);

  ObjectTable table_;
  store::ObjectSummary summary_;
  Batch& batch_;
  bool changed_ = false;
};

}  // namespace vicinity
