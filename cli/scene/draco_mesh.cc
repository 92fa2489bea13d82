#include "cli/scene/draco_mesh.h"

#include <draco/compression/decode.h>

#include "proto/status_macros.h"

namespace vicinity::scene {
namespace {

// Draco's own conversion would normalise by a flag that glTF's encoders do not agree on.
bool Convert(draco::PointAttribute& attribute, uint32_t points, Values& values) {
  attribute.set_normalized(false);
  values.width = attribute.num_components();
  if (values.width < 1 || values.width > 4) return false;
  values.numbers.resize(size_t{points} * values.width);
  for (uint32_t point = 0; point < points; ++point) {
    const draco::AttributeValueIndex index = attribute.mapped_index(draco::PointIndex(point));
    if (index.value() >= attribute.size() ||
        !attribute.ConvertValue(index, &values.numbers[size_t{point} * values.width]))
      return false;
  }
  return true;
}

}  // namespace

absl::StatusOr<DracoMesh> ReadDracoMesh(Buffers& buffers, const Field& extension) {
  VIC_ASSIGN_OR_RETURN(const std::string_view bytes,
                       buffers.View(extension["bufferView"].Required().In(buffers.root()["bufferViews"])));
  draco::DecoderBuffer input;
  input.Init(bytes.data(), bytes.size());
  // A mesh is a cloud too.
  auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&input);
  if (!decoded.ok()) return extension.Fail("has damaged data");
  const std::unique_ptr<draco::PointCloud> cloud = std::move(decoded).value();

  DracoMesh result;
  const Field ids = extension["attributes"].Required();
  for (const std::string& name : ids.Keys()) {
    const int32_t id = cloud->GetAttributeIdByUniqueId(static_cast<uint32_t>(ids[name].Count()));
    if (id < 0) return ids[name].Fail("is not in the compressed data");
    // No attribute that is used has such a width.
    if (cloud->attribute(id)->num_components() > 4) continue;
    if (!Convert(*cloud->attribute(id), cloud->num_points(), result.attributes[name]))
      return extension.Fail("has damaged data");
  }
  const auto* mesh = dynamic_cast<const draco::Mesh*>(cloud.get());
  for (uint32_t face = 0; mesh != nullptr && face < mesh->num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh->face(draco::FaceIndex(face)))
      result.indices.numbers.push_back(corner.value());
  }
  return result;
}

}  // namespace vicinity::scene
