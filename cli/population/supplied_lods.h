#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/scene/scene.h"

namespace vicinity::cli {

// The triangles of a scene as one mesh for each LOD that its names mark, finest first, with the nodes'
// transforms and `scale` baked in. There is at least one, and none is empty.
absl::StatusOr<std::vector<scene::Mesh>> SuppliedLods(const scene::Scene& scene, double scale,
                                                      std::vector<std::string>& warnings);

}  // namespace vicinity::cli
