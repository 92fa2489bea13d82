// Writes scenes whose nodes are objects and marks.
#pragma once

#include <functional>
#include <glm/mat4x4.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/areas/custom_properties.h"
#include "common/area_client.h"

namespace vicinity::cli {

struct ExportedNode {
  v1::Node node;  // Its `parent`, `properties` and `basis` are not used.
  CustomProperties custom;
  glm::dmat4 transform{1};  // To the scene's coordinates.
  // In the same scene. It is not flat, is hidden only if this is, and is not beneath this.
  std::optional<size_t> parent;
};

struct ExportedScene {
  std::string name;
  std::string properties;
  std::vector<ExportedNode> nodes;
};

// Whole or not at all. The first scene is the default. Returns the file's size.
absl::StatusOr<uint64_t> WriteGlb(const std::string& path, const std::vector<ExportedScene>& scenes,
                                  const std::function<absl::StatusOr<WholeAsset>(const ItemKey&)>& fetch,
                                  std::vector<std::string>& warnings);

}  // namespace vicinity::cli
