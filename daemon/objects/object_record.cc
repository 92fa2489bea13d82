#include "daemon/objects/object_record.h"

#include <algorithm>

#include "proto/area.h"
#include "proto/convert.h"
#include "proto/convert_object.h"

namespace vicinity {

void Normalise(v1::Object& object) {
  ToProto(FromProto(object.pose()).Normalised(), *object.mutable_pose());
  if (FromProto(object.half_extents()) == glm::dvec3(0)) object.clear_half_extents();
  object.clear_attachments();
  object.clear_revision();
  if (!object.has_node()) return;
  v1::Node& node = *object.mutable_node();
  if (BasisOf(node) == glm::dmat3(1)) node.clear_basis();
  if (node.has_light()) node.mutable_light()->mutable_color()->set_a(1);
}

uint64_t StoredHash(const v1::Object& object) {
  return std::max<uint64_t>(1, Hash64(object.SerializeAsString()));
}

Tile ChunkOf(const v1::Object& object) {
  if (!object.area().empty()) return Tile::OfArea(AreaKey(object.area()));
  const ObjectBody body = {.radius = object.radius(), .half_extents = FromProto(object.half_extents())};
  return Tile::ChunkAt(body.Level(), FromProto(object.pose().position()));
}

std::vector<ItemKey> DependenciesOf(const v1::Object& object) {
  std::vector<ItemKey> keys;
  for (const std::string& id : object.dependencies()) {
    if (id != object.id()) keys.push_back(ObjectKey(id));
  }
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return keys;
}

std::vector<ItemKey> LinksOf(const v1::Object& object) {
  std::vector<ItemKey> keys = DependenciesOf(object);
  if (object.node().has_mesh()) keys.push_back(FromProto(object.node().mesh()));
  return keys;
}

ObjectState ToState(const ItemKey& key, v1::Object object) {
  const Pose pose = FromProto(object.pose());
  object.clear_pose();
  auto body = std::make_shared<ObjectBody>();
  Description& description = body->description;
  description.header = object.SerializeAsString();
  description.revision = std::max<uint64_t>(1, Hash64(description.header));
  description.bytes = ObjectBytes(object);
  description.dependencies = DependenciesOf(object);
  description.name = [](const Description& own, const ItemKey& wanted) {
    v1::Object named;
    if (!named.ParseFromString(own.header)) return ItemName(wanted);
    const auto is_wanted = [&](const std::string& id) { return ObjectKey(id) == wanted; };
    if (is_wanted(named.id())) return ObjectName(named.id());
    const auto found = std::ranges::find_if(named.dependencies(), is_wanted);
    return found == named.dependencies().end() ? ItemName(wanted) : ObjectName(*found);
  };
  body->radius = object.radius();
  body->half_extents = FromProto(object.half_extents());
  body->tags.assign(object.tags().begin(), object.tags().end());
  body->has_transient = !object.transient().empty();
  if (!object.area().empty()) body->area = AreaKey(object.area());
  if (object.node().has_mesh()) body->mesh = FromProto(object.node().mesh());
  return {key, std::move(body), pose};
}

v1::Object ToObject(const ObjectState& state) {
  v1::Object object;
  object.ParseFromString(state.body->description.header);
  ToProto(state.pose, *object.mutable_pose());
  return object;
}

}  // namespace vicinity
