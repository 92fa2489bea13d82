#include "tests/support/level.h"

#include <algorithm>
#include <array>

#include "common/area_client.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"

namespace vicinity::test {

v1::Area& Level::AddArea(const std::string& name, const glm::dvec3& position, double open,
                         const std::string& parent) {
  v1::Area& area = *content_.add_areas();
  area.set_name(name);
  area.set_parent(parent);
  area.set_origin("level");
  area.set_file(name + ".glb");
  *area.mutable_pose()->mutable_position() = ToProto(position);
  area.mutable_open()->set_radius(open);
  area.mutable_close()->set_radius(1.25 * open);
  return area;
}

v1::Object& Level::AddObject(const std::string& area, const std::string& name, const glm::dvec3& position,
                             const std::string& mesh) {
  v1::Object& object = *content_.add_objects();
  object.set_id(area + "/" + name);
  object.set_area(area);
  *object.mutable_pose()->mutable_position() = ToProto(position);
  if (mesh.empty()) return object;
  object.mutable_node()->set_name(name);
  *object.mutable_node()->mutable_mesh() = Mesh(mesh);
  return object;
}

v1::ItemKey Level::AddAsset(v1::Asset asset, const std::string& data) {
  if (asset.tag().empty()) asset.set_tag(kRenderTag);
  const std::vector<std::string> parts = SetAssetData(data, asset);
  const ItemKey key = AssetKey(asset);
  if (std::ranges::count(keys_, key) > 0) return ToProto(key);
  keys_.push_back(key);
  for (const std::string& part : parts) assets_.emplace_back().set_part(part);
  *assets_.emplace_back().mutable_asset() = asset;
  return ToProto(key);
}

v1::ItemKey Level::Mesh(const std::string& name) {
  v1::Asset texture;
  texture.set_name("wood");
  texture.mutable_texture()->set_width(2);
  texture.mutable_texture()->set_height(1);
  texture.mutable_texture()->set_levels(2);
  v1::Asset material;
  material.set_name("planks");
  material.mutable_material()->set_roughness(0.25);
  *material.mutable_material()->mutable_color_map()->mutable_texture() = AddAsset(texture, "rgbaRGBAmean");
  v1::Asset mesh;
  mesh.set_name(name);
  v1::Primitive& primitive = *mesh.mutable_mesh()->add_primitives();
  primitive.set_corners(3);
  *primitive.mutable_material() = AddAsset(material, "");
  primitive.set_attributes(kUv0);
  primitive.set_vertex_count(3);
  primitive.set_index_offset(60);
  primitive.set_index_count(3);
  primitive.set_index_bytes(2);
  const std::array<float, 15> vertices = {0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 2, 0, 0, 1};
  return AddAsset(mesh, std::string(reinterpret_cast<const char*>(vertices.data()), sizeof(vertices)) +
                            std::string("\0\0\1\0\2\0", 6));
}

void Level::Attach(const ItemKey& owner, const std::string& tag, const std::string& name,
                   const std::string& data) {
  v1::Asset asset;
  asset.set_tag(tag);
  asset.set_name(name);
  if (owner.kind == ItemKind::kRegion) *asset.mutable_region() = ToProto(owner);
  v1::Attachment& attachment = *content_.add_attachments();
  *attachment.mutable_owner() = ToProto(owner);
  *attachment.mutable_asset() = AddAsset(asset, data);
  attachment.set_origin("level");
}

std::vector<v1::ImportAreasRequest> Level::Requests() const {
  std::vector<v1::ImportAreasRequest> requests = assets_;
  size_t count = 0;
  const auto room = [&] {
    return (count++ % 2000 == 0 ? requests.emplace_back() : requests.back()).mutable_areas();
  };
  for (const v1::Area& area : content_.areas()) *room()->add_areas() = area;
  for (const v1::Object& object : content_.objects()) *room()->add_objects() = object;
  for (const v1::Attachment& attachment : content_.attachments()) *room()->add_attachments() = attachment;
  return requests;
}

absl::StatusOr<v1::ImportAreasResponse> Level::Import(const TestWorld& world, bool force) const {
  v1::ImportAreasStart start;
  start.set_protocol_version(kProtocolVersion);
  start.set_force(force);
  start.add_origins("level");
  return AreaClient(world.Address()).Import(start, [&](const AreaWriter& write) {
    for (const v1::ImportAreasRequest& request : Requests()) VIC_RETURN_IF_ERROR(write(request));
    return absl::OkStatus();
  });
}

Level Town() {
  Level level;
  level.AddArea("town", {0, 0, 0}, 100);
  level.AddArea("house", {50, 0, 0}, 20, "town");
  level.AddArea("cellar", {0, -4, 0}, 5, "house");
  level.AddObject("town", "well", {1, 0, 2}, "well");
  level.AddObject("house", "chair", {1, 0, 0}, "chair");
  level.AddObject("house", "table", {0, 0, 1}, "table");
  level.AddObject("cellar", "barrel", {0, 0, 2}, "chair");
  return level;
}

}  // namespace vicinity::test
