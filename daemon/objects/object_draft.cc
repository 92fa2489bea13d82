#include "daemon/objects/object_draft.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/objects/object_links.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

absl::Status NoSuchObject(const std::string& id) {
  return absl::NotFoundError(absl::StrCat("There is no ", ObjectName(id), "."));
}

void CopyFields(const v1::Object& from, uint32_t fields, v1::Object& to) {
  const auto has = [fields](ObjectField field) { return (fields & field) != 0; };
  if (has(kPositionField)) *to.mutable_pose()->mutable_position() = from.pose().position();
  if (has(kOrientationField)) *to.mutable_pose()->mutable_orientation() = from.pose().orientation();
  if (has(kBoundsField)) {
    to.set_radius(from.radius());
    *to.mutable_half_extents() = from.half_extents();
  }
  if (has(kTypeField)) to.set_type(from.type());
  if (has(kTagsField)) *to.mutable_tags() = from.tags();
  if (has(kDependenciesField)) *to.mutable_dependencies() = from.dependencies();
  if (has(kPersistentField)) to.set_persistent(from.persistent());
  if (has(kTransientField)) to.set_transient(from.transient());
}

}  // namespace

bool ObjectDraft::Concerns(const v1::Change& change) {
  return change.has_put_object() || change.has_change_object() || change.has_remove_object();
}

absl::StatusOr<std::optional<v1::Object>> ObjectDraft::Current(const std::string& id) {
  VIC_RETURN_IF_ERROR(ValidateObjectName(id, "An object's id"));
  const ItemKey key = ObjectKey(id);
  if (const auto found = finals_.find(key); found != finals_.end()) return found->second.object;
  VIC_ASSIGN_OR_RETURN(const ObjectState state, objects_.Read(overlay_, key));
  return state.body == nullptr ? std::nullopt : std::optional(ToObject(state));
}

absl::Status ObjectDraft::Expect(const v1::ObjectRevision& expected) {
  VIC_RETURN_IF_ERROR(ValidateObjectName(expected.id(), "An object's id"));
  VIC_ASSIGN_OR_RETURN(const ObjectState state, objects_.Read(overlay_, ObjectKey(expected.id())));
  const uint64_t revision = state.body == nullptr ? 0 : state.body->description.revision;
  if (revision == expected.revision()) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat("The ", ObjectName(expected.id()),
                                         revision == 0 ? " does not exist"
                                         : expected.revision() == 0
                                             ? " exists already"
                                             : " has changed since the expected revision",
                                         ", so the edit was not made."));
}

absl::Status ObjectDraft::Make(const v1::Change& change) {
  if (change.has_put_object()) return Put(change.put_object());
  if (change.has_change_object()) return Change(change.change_object());
  VIC_ASSIGN_OR_RETURN(const std::optional<v1::Object> object, Current(change.remove_object()));
  if (!object) return NoSuchObject(change.remove_object());
  Set(change.remove_object(), std::nullopt);
  return absl::OkStatus();
}

absl::Status ObjectDraft::Put(v1::Object object) {
  VIC_RETURN_IF_ERROR(ValidateObject(object));
  Normalise(object);
  const std::string id = object.id();
  Set(id, std::move(object));
  return absl::OkStatus();
}

absl::Status ObjectDraft::Change(const v1::ChangeObject& change) {
  if ((change.fields() & ~kAllObjectFields) != 0)
    return absl::UnimplementedError(
        "The edit sets a field that this daemon does not know. Upgrade the daemon.");
  const std::string& id = change.object().id();
  VIC_ASSIGN_OR_RETURN(std::optional<v1::Object> current, Current(id));
  if (!current && !change.create()) return NoSuchObject(id);
  v1::Object object = std::move(current).value_or(v1::Object());
  object.set_id(id);
  CopyFields(change.object(), change.fields(), object);
  return Put(std::move(object));
}

void ObjectDraft::Set(const std::string& id, std::optional<v1::Object> object) {
  finals_[ObjectKey(id)] = {id, std::move(object)};
}

absl::StatusOr<uint64_t> ObjectDraft::Finish(Batch& batch) {
  if (finals_.empty()) return 0;
  const ObjectTable table = objects_.Table(overlay_);
  LinkCheck links(table);
  for (const auto& [key, final] : finals_)
    final.object ? links.Put(key, *final.object) : links.Remove(key, final.id);
  VIC_RETURN_IF_ERROR(links.Run());

  VIC_ASSIGN_OR_RETURN(ObjectWriter writer, ObjectWriter::Start(table, batch));
  uint64_t count = 0;
  for (const auto& [key, final] : finals_) {
    VIC_ASSIGN_OR_RETURN(const bool changed, writer.Put(key, final.id, final.object, stamp_,
                                                        objects_.MovedLately(overlay_, key)));
    count += changed ? 1 : 0;
  }
  writer.Finish();
  return count;
}

void ObjectDraft::Announce() {
  if (finals_.empty()) return;
  std::vector<ObjectState> states;
  for (auto& [key, final] : finals_)
    states.push_back(final.object ? ToState(key, *std::move(final.object)) : ObjectState{.key = key});
  objects_.Edited(overlay_, stamp_, std::move(states));
}

}  // namespace vicinity
