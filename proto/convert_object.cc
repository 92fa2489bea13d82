#include "proto/convert_object.h"

#include <algorithm>
#include <cmath>
#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "vicinity/v1/stream.pb.h"

namespace vicinity {
namespace {

uint64_t RoundUp(uint64_t bytes) { return (bytes + 15) / 16 * 16; }

// With a zero after each piece.
uint64_t TextBytes(const v1::Node& node) {
  return node.name().size() + node.parent().size() + node.properties().size() +
         node.light().properties().size() + node.camera().properties().size() + 5;
}

absl::Status ValidateNode(const v1::Node& node) {
  if ((node.basis_size() != 0 && node.basis_size() != 9) ||
      !std::ranges::all_of(node.basis(), [](float number) { return std::isfinite(number); }))
    return absl::InvalidArgumentError("its node's basis must be nine finite numbers.");
  if (node.has_mesh() && node.mesh().kind() != v1::KIND_ASSET)
    return absl::InvalidArgumentError("its node's mesh is not an asset.");
  if (!v1::Light::Type_IsValid(node.light().type()))
    return absl::InvalidArgumentError("its light is of an unknown type.");
  if (TextBytes(node) <= kMaxObjectDataBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("its name and custom properties have ", TextBytes(node),
                                                 " bytes, and the limit is ", kMaxObjectDataBytes, "."));
}

// The messages go on from the object's name.
absl::Status ValidateFields(const v1::Object& object) {
  const auto refuse = [](const auto&... words) { return absl::InvalidArgumentError(absl::StrCat(words...)); };
  if (!FromProto(object.pose()).valid())
    return refuse("its position and orientation must be finite, and within ", kMaxCoordinate, " of zero.");
  const v1::Vec3& half = object.half_extents();
  for (const double length : {object.radius(), half.x(), half.y(), half.z()}) {
    if (!(length >= 0 && length <= kMaxObjectExtent))
      return refuse("its radius and half extents must be from 0 to ", kMaxObjectExtent, ", not ", length,
                    ".");
  }
  if (!object.type().empty()) VIC_RETURN_IF_ERROR(ValidateObjectName(object.type(), "its type"));
  if (!object.area().empty()) VIC_RETURN_IF_ERROR(ValidateObjectName(object.area(), "the name of its area"));
  if (object.has_node()) VIC_RETURN_IF_ERROR(ValidateNode(object.node()));
  if (object.tags_size() > static_cast<int>(kMaxTags))
    return refuse("it has ", object.tags_size(), " tags, and the limit is ", kMaxTags, ".");
  for (const std::string& tag : object.tags()) VIC_RETURN_IF_ERROR(ValidateObjectName(tag, "a tag"));
  if (object.dependencies_size() >= static_cast<int>(kMaxObjectClosure)) {
    return refuse("it has ", object.dependencies_size(), " dependencies, and the limit is ",
                  kMaxObjectClosure - 1, ".");
  }
  for (const std::string& id : object.dependencies())
    VIC_RETURN_IF_ERROR(ValidateObjectName(id, "the id of a dependency"));
  if (const size_t most = std::max(object.persistent().size(), object.transient().size());
      most > kMaxObjectDataBytes) {
    return refuse("it has ", most, " persistent or transient bytes, and the limit is ", kMaxObjectDataBytes,
                  ".");
  }
  return absl::OkStatus();
}

}  // namespace

Pose FromProto(const v1::Pose& pose) {
  const v1::Quaternion& turn = pose.orientation();
  if (!pose.has_orientation()) return {.position = FromProto(pose.position())};
  return {FromProto(pose.position()), {turn.x(), turn.y(), turn.z(), turn.w()}};
}

ObjectRule FromProto(const v1::ObjectRule& rule) {
  return {
      .policy = static_cast<ObjectPolicy>(v1::ObjectPolicy_IsValid(rule.policy()) ? rule.policy() : 255),
      .flat = rule.flat(),
      .radius = rule.radius(),
      .half_extents = rule.has_half_extents() ? std::optional(FromProto(rule.half_extents())) : std::nullopt,
      .hysteresis = rule.hysteresis(),
      .tags = {rule.tags().begin(), rule.tags().end()},
      .without_tags = {rule.without_tags().begin(), rule.without_tags().end()},
      .far_move_seconds = rule.far_move_seconds(),
      .far_radius = rule.far_radius()};
}

void ToProto(const Pose& pose, v1::Pose& message) {
  *message.mutable_position() = ToProto(pose.position);
  if (pose.orientation == Pose().orientation) return message.clear_orientation();
  v1::Quaternion& turn = *message.mutable_orientation();
  turn.set_x(pose.orientation[0]);
  turn.set_y(pose.orientation[1]);
  turn.set_z(pose.orientation[2]);
  turn.set_w(pose.orientation[3]);
}

void ToProto(const ObjectRule& rule, v1::ObjectRule& message) {
  message.Clear();
  message.set_policy(static_cast<v1::ObjectPolicy>(rule.policy));
  message.set_flat(rule.flat);
  message.set_radius(rule.radius);
  if (rule.half_extents) *message.mutable_half_extents() = ToProto(*rule.half_extents);
  message.set_hysteresis(rule.hysteresis);
  for (const std::string& tag : rule.tags) message.add_tags(tag);
  for (const std::string& tag : rule.without_tags) message.add_without_tags(tag);
  message.set_far_move_seconds(rule.far_move_seconds);
  message.set_far_radius(rule.far_radius);
}

absl::Status ValidateObject(const v1::Object& object) {
  VIC_RETURN_IF_ERROR(ValidateObjectName(object.id(), "An object's id"));
  absl::Status status = ValidateFields(object);
  if (status.ok()) return status;
  return {status.code(), absl::StrCat("The ", ObjectName(object.id()), " is refused: ", status.message())};
}

uint64_t ObjectBytes(const v1::Object& object) {
  uint64_t text = object.id().size() + object.type().size() + 2;
  for (const auto* list : {&object.tags(), &object.dependencies()}) {
    for (const std::string& name : *list) text += name.size() + 1 + sizeof(uint64_t);
  }
  if (!object.area().empty()) text += object.area().size() + 1;
  if (const v1::Node& node = object.node(); object.has_node())
    text += kNodeBytes + TextBytes(node) + (node.has_light() ? kNodePartBytes : 0) +
            (node.has_camera() ? kNodePartBytes : 0);
  text += 16 * object.attachments_size();
  return RoundUp(text) + RoundUp(object.persistent().size()) + RoundUp(object.transient().size());
}

glm::dmat3 BasisOf(const v1::Node& node) {
  glm::dmat3 basis(1);
  for (int i = 0; i < node.basis_size(); ++i) basis[i / 3][i % 3] = node.basis(i);
  return basis;
}

void AddMove(const ItemKey& key, const Pose& pose, v1::Moves& moves) {
  moves.set_kind(static_cast<v1::Kind>(key.kind));
  moves.add_keys(key.high);
  moves.add_keys(key.low);
  for (int axis = 0; axis < 3; ++axis) moves.add_positions(pose.position[axis]);
  for (const float part : pose.orientation) moves.add_orientations(part);
}

int CountMoves(const v1::Moves& moves) {
  const int count = moves.keys_size() / 2;
  const bool whole = moves.keys_size() == 2 * count && moves.positions_size() == 3 * count &&
                     moves.orientations_size() == 4 * count;
  return whole ? count : -1;
}

ItemKey KeyAt(const v1::Moves& moves, int index) {
  return {FromProto(moves.kind()), moves.keys(2 * index), moves.keys(2 * index + 1)};
}

Pose PoseAt(const v1::Moves& moves, int index) {
  Pose pose;
  for (int axis = 0; axis < 3; ++axis) pose.position[axis] = moves.positions(3 * index + axis);
  for (int part = 0; part < 4; ++part) pose.orientation[part] = moves.orientations(4 * index + part);
  return pose;
}

}  // namespace vicinity
