#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "cli/areas/asset_set.h"
#include "cli/scene/scene.h"
#include "proto/hash.h"

namespace vicinity::cli {

// Turns the meshes of scenes, with their materials and images, into assets that a renderer can upload.
class RenderAssets {
 public:
  // Both must outlive it.
  RenderAssets(AssetSet& assets, std::vector<std::string>& warnings) : assets_(assets), warnings_(warnings) {}

  // The mesh's materials are those of `scene`, which must outlive this.
  absl::StatusOr<ItemKey> AddMesh(const scene::Scene& scene, const scene::Mesh& mesh);

 private:
  absl::StatusOr<ItemKey> AddMaterial(const scene::Scene& scene, const scene::Material& material);
  absl::StatusOr<ItemKey> AddTexture(const scene::Image& image, bool srgb);
  v1::Asset Named(const std::string& name, const std::string& properties);

  AssetSet& assets_;
  std::vector<std::string>& warnings_;
  std::map<const scene::Material*, ItemKey> materials_;
  // By content, since the files of a kit share their images.
  std::map<std::pair<ContentHash, bool>, ItemKey> textures_;
};

v1::Color ToColor(const glm::vec4& colour);

}  // namespace vicinity::cli
