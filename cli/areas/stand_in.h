// One mesh in place of many.
#pragma once

#include <span>

#include "absl/status/statusor.h"
#include "cli/scene/scene.h"

namespace vicinity::cli {

// The names of the meshes. By them a later import or an export knows how a stand-in was made.
inline constexpr char kSuppliedStandInName[] = "stand-in";
inline constexpr char kSimplifiedStandInName[] = "simplified stand-in";

struct MeshInstance {
  const scene::Mesh* mesh = nullptr;
  glm::dmat4 transform{1};
};

// One primitive for each material and shape. Front faces stay counter-clockwise.
absl::StatusOr<scene::Mesh> MergeMeshes(std::span<const MeshInstance> instances);

// The same for the triangles alone, of which it keeps a quarter, or more where the shape would otherwise
// change by more than a few hundredths of the whole's size.
absl::StatusOr<scene::Mesh> MergeAndSimplify(std::span<const MeshInstance> instances);

}  // namespace vicinity::cli
