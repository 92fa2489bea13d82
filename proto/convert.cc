#include "proto/convert.h"

#include "absl/strings/str_format.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::Status CheckProtocolVersion(uint32_t client, uint32_t daemon) {
  if (client == daemon) return absl::OkStatus();
  return absl::FailedPreconditionError(
      absl::StrFormat("The client speaks protocol version %d and the daemon version %d. Upgrade the %s.",
                      client, daemon, client < daemon ? "client" : "daemon"));
}

ItemKind FromProto(v1::Kind kind) { return static_cast<ItemKind>(v1::Kind_IsValid(kind) ? kind : 0); }

ItemKey FromProto(const v1::ItemKey& key) { return {FromProto(key.kind()), key.high(), key.low()}; }

glm::dvec3 FromProto(const v1::Vec3& vector) { return {vector.x(), vector.y(), vector.z()}; }

Grid FromProto(const v1::Grid& grid) {
  return {.region_size = static_cast<int>(grid.region_size()),
          .origin = {grid.origin_x(), grid.origin_z()},
          .spacing = {grid.spacing_x(), grid.spacing_z()},
          .first = {grid.first_x(), grid.first_z()},
          .size = {grid.width(), grid.depth()}};
}

std::vector<LayerSpec> FromProto(const google::protobuf::RepeatedPtrField<v1::Layer>& layers) {
  std::vector<LayerSpec> specs;
  for (const v1::Layer& layer : layers) {
    specs.push_back(
        {layer.name(), static_cast<SampleType>(v1::SampleType_IsValid(layer.type()) ? layer.type() : 0)});
  }
  return specs;
}

v1::ItemKey ToProto(const ItemKey& key) {
  v1::ItemKey message;
  message.set_kind(static_cast<v1::Kind>(key.kind));
  message.set_high(key.high);
  message.set_low(key.low);
  return message;
}

v1::Vec3 ToProto(const glm::dvec3& vector) {
  v1::Vec3 message;
  message.set_x(vector.x);
  message.set_y(vector.y);
  message.set_z(vector.z);
  return message;
}

v1::Grid ToProto(const Grid& grid) {
  v1::Grid message;
  message.set_region_size(grid.region_size);
  message.set_origin_x(grid.origin[0]);
  message.set_origin_z(grid.origin[1]);
  message.set_spacing_x(grid.spacing[0]);
  message.set_spacing_z(grid.spacing[1]);
  message.set_first_x(grid.first[0]);
  message.set_first_z(grid.first[1]);
  message.set_width(grid.size[0]);
  message.set_depth(grid.size[1]);
  return message;
}

v1::Layer ToProto(const LayerSpec& layer) {
  v1::Layer message;
  message.set_name(layer.name);
  message.set_type(static_cast<v1::SampleType>(layer.type));
  return message;
}

absl::Status ValidateTerrain(const v1::Terrain& terrain) {
  VIC_RETURN_IF_ERROR(FromProto(terrain.grid()).Validate());
  return ValidateLayers(FromProto(terrain.layers()));
}

}  // namespace vicinity
