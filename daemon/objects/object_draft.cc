#include "daemon/objects/object_draft.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/objects/object_links.h"
#include "proto/area.h"
#include "proto/convert.h"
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
  if (has(kAreaField)) to.set_area(from.area());
  if (has(kNodeField)) to.clear_node();
  if (has(kNodeField) && from.has_node()) *to.mutable_node() = from.node();
}

}  // namespace

bool ObjectDraft::Concerns(const v1::Change& change) {
  return change.has_put_object() || change.has_change_object() || change.has_remove_object() ||
         change.has_move_area();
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
  if (change.has_move_area()) return areas_.Move(change.move_area());
  if (change.has_put_object()) {
    // What it replaces matters only for its area, and may be damaged.
    const v1::Object& given = change.put_object();
    return Change(given, kAllObjectFields,
                  areas_.view().empty() ? std::nullopt : Current(given.id()).value_or(std::nullopt));
  }
  const v1::ChangeObject& part = change.change_object();
  if ((part.fields() & ~kAllObjectFields) != 0)
    return absl::UnimplementedError(
        "The edit sets a field that this daemon does not know. Upgrade the daemon.");
  const std::string& id = change.has_remove_object() ? change.remove_object() : part.object().id();
  VIC_ASSIGN_OR_RETURN(std::optional<v1::Object> current, Current(id));
  if (!current && !part.create()) return NoSuchObject(id);
  if (change.has_change_object()) return Change(part.object(), part.fields(), std::move(current));
  Set(id, std::nullopt);
  areas_.Touch(current->area());
  return absl::OkStatus();
}

absl::Status ObjectDraft::Change(const v1::Object& given, uint32_t fields,
                                 std::optional<v1::Object> current) {
  const v1::Object before = std::move(current).value_or(v1::Object());
  v1::Object object = before;
  object.set_id(given.id());
  CopyFields(given, fields, object);
  VIC_RETURN_IF_ERROR(ValidateObject(object));
  Normalise(object);
  VIC_RETURN_IF_ERROR(Place(before, fields, object));
  if (object.has_node()) {
    v1::Node& node = *object.mutable_node();
    node.set_imported(before.node().imported());
    if (node.SerializeAsString() != before.node().SerializeAsString()) {
      node.set_imported(false);
      VIC_RETURN_IF_ERROR(areas_.CheckMesh(object));
    }
    if (FromProto(object.half_extents()) != FromProto(before.half_extents())) node.set_imported(false);
  }
  if (object.area() != before.area()) areas_.Touch(before.area());
  Set(given.id(), std::move(object));
  return absl::OkStatus();
}

absl::Status ObjectDraft::Place(const v1::Object& before, uint32_t fields, v1::Object& object) const {
  if (before.area().empty() && object.area().empty()) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(const Pose mark, object.area().empty() ? Pose() : areas_.PoseOf(object.area()));
  const Pose stored = FromProto(before.pose());
  const Pose was = areas_.PoseOf(before.area()).value_or(Pose()).ToWorld(stored);
  const Pose given = FromProto(object.pose());
  const Pose world = {(fields & kPositionField) != 0 ? given.position : was.position,
                      (fields & kOrientationField) != 0 ? given.orientation : was.orientation};
  Pose local = mark.ToLocal(world).Normalised();
  // What has not changed keeps its bits, or it would drift with each edit.
  if (object.area() == before.area() && world.position == was.position) local.position = stored.position;
  if (object.area() == before.area() && world.orientation == was.orientation)
    local.orientation = stored.orientation;
  ToProto(local, *object.mutable_pose());
  return ValidateObject(object);
}

void ObjectDraft::Set(const std::string& id, std::optional<v1::Object> object) {
  finals_[ObjectKey(id)] = {id, std::move(object)};
}

absl::StatusOr<uint64_t> ObjectDraft::Finish(Batch& batch) {
  if (finals_.empty()) return 0;
  const ObjectTable table = objects_.Table(overlay_);
  LinkCheck links(table);
  for (const auto& [key, final] : finals_) {
    final.object ? links.Put(key, *final.object) : links.Remove(key, final.id);
    if (final.object && !final.object->area().empty()) links.Enclose(key);
  }
  VIC_RETURN_IF_ERROR(links.Run());

  VIC_ASSIGN_OR_RETURN(ObjectWriter writer, ObjectWriter::Start(table, batch));
  uint64_t count = 0;
  for (const auto& [key, final] : finals_) {
    VIC_ASSIGN_OR_RETURN(const bool changed, writer.Put(key, final.id, final.object, stamp_,
                                                        objects_.MovedLately(overlay_, key)));
    count += changed ? 1 : 0;
    if (changed && final.object) areas_.Touch(final.object->area());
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
