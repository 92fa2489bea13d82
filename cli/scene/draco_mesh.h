#pragma once

#include <map>
#include <string>

#include "cli/scene/accessor.h"

namespace vicinity::scene {

struct DracoMesh {
  std::map<std::string, Values> attributes;  // Not normalised yet.
  Values indices;                            // A list of triangles; empty for a cloud of points.
};

// For a primitive's KHR_draco_mesh_compression.
absl::StatusOr<DracoMesh> ReadDracoMesh(Buffers& buffers, const Field& extension);

}  // namespace vicinity::scene
