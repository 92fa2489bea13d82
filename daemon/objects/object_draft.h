#pragma once

#include <optional>
#include <string>

#include "absl/container/btree_map.h"
#include "daemon/areas/area_draft.h"
#include "daemon/objects/object_store.h"

namespace vicinity {

// One edit's changes to objects. It passes those to areas on. The write mutex is held for as long as it
// lives. One thread.
class ObjectDraft {
 public:
  ObjectDraft(ObjectStore& objects, AreaDraft& areas, std::string overlay)
      : objects_(objects), areas_(areas), overlay_(std::move(overlay)), stamp_(objects.NewStamp()) {}

  static bool Concerns(const v1::Change& change);

  // Aborted unless the object had this revision before the edit.
  absl::Status Expect(const v1::ObjectRevision& expected);
  absl::Status Make(const v1::Change& change);
  // Neither is checked, and a pose in an area is relative to the mark. Without `object`, `id` is removed.
  void Set(const std::string& id, std::optional<v1::Object> object);

  // Checks the links, and adds the changes to the batch. Returns how many objects they store differently.
  absl::StatusOr<uint64_t> Finish(Batch& batch);
  // Once the batch has been written.
  void Announce();

 private:
  struct Final {
    std::string id;
    std::optional<v1::Object> object;
  };

  absl::StatusOr<std::optional<v1::Object>> Current(const std::string& id);
  // Sets the `fields` of `current`, or of an empty object.
  absl::Status Change(const v1::Object& given, uint32_t fields, std::optional<v1::Object> current);
  // Gives `object`, whose other fields are set, its pose as it is stored.
  absl::Status Place(const v1::Object& before, uint32_t fields, v1::Object& object) const;

  ObjectStore& objects_;
  AreaDraft& areas_;
  const std::string overlay_;
  const uint64_t stamp_;
  absl::btree_map<ItemKey, Final> finals_;
};

}  // namespace vicinity
