#include "bench/area_world.h"

#include <random>

#include "common/area_client.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr int kMeshes = 32;

absl::StatusOr<v1::ItemKey> SendMesh(int number, const AreaWriter& write) {
  std::mt19937 random(number);
  std::vector<float> numbers(16384);
  for (float& each : numbers) each = static_cast<float>(random() % 1024) / 1024;
  v1::Asset asset;
  asset.set_tag(kRenderTag);
  asset.mutable_mesh();
  v1::ImportAreasRequest request;
  for (const std::string& part :
       SetAssetData({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float)}, asset)) {
    request.set_part(part);
    VIC_RETURN_IF_ERROR(write(request));
  }
  *request.mutable_asset() = asset;
  VIC_RETURN_IF_ERROR(write(request));
  return ToProto(AssetKey(asset));
}

v1::Area& AddArea(const std::string& name, const std::string& parent, const glm::dvec3& position, double open,
                  int objects, std::span<const v1::ItemKey> meshes, v1::ImportedAreas& areas) {
  v1::Area& area = *areas.add_areas();
  area.set_name(name);
  area.set_parent(parent);
  area.set_origin("bench");
  *area.mutable_pose()->mutable_position() = ToProto(position);
  area.mutable_open()->set_radius(open);
  area.mutable_close()->set_radius(1.25 * open);
  for (int i = 0; i < objects; ++i) {
    v1::Object& object = *areas.add_objects();
    object.set_id(name + "/" + std::to_string(i));
    object.set_area(name);
    *object.mutable_pose()->mutable_position() = ToProto(glm::dvec3(i % 7, 0, i % 5));
    *object.mutable_node()->mutable_mesh() = meshes[(areas.objects_size() + i) % meshes.size()];
  }
  return area;
}

}  // namespace

absl::Status ImportVillages(const std::string& address, std::span<const glm::dvec3> places, int objects) {
  v1::ImportAreasStart start;
  start.set_protocol_version(kProtocolVersion);
  start.add_origins("bench");
  const auto fill = [&](const AreaWriter& write) -> absl::Status {
    std::vector<v1::ItemKey> meshes(kMeshes);
    for (int number = 0; number < kMeshes; ++number) {
      VIC_ASSIGN_OR_RETURN(meshes[number], SendMesh(number, write));
    }
    for (size_t number = 0; number < places.size(); ++number) {
      v1::ImportAreasRequest request;
      v1::ImportedAreas& areas = *request.mutable_areas();
      const std::string name = std::to_string(number);
      v1::Area& village = AddArea(name, "", places[number], kVillageOpens, objects, meshes, areas);
      *village.mutable_stand_in() = meshes[0];
      village.set_stand_in_distance(kStandInMetres);
      for (int house = 0; house < 3; ++house) {
        const std::string own = name + "." + std::to_string(house);
        AddArea(own, name, {20 * house - 20, 0, 0}, 15, 4, meshes, areas);
        AddArea(own + ".cellar", own, {0, -3, 0}, 6, 4, meshes, areas);
      }
      VIC_RETURN_IF_ERROR(write(request));
    }
    return absl::OkStatus();
  };
  return AreaClient(address).Import(start, fill).status();
}

}  // namespace vicinity::bench
