#pragma once

#include <list>
#include <optional>
#include <string>
#include <vector>

#include "cli/areas/render_assets.h"
#include "vicinity/v1/population.pb.h"

namespace vicinity::cli {

// The keys of [[model]], which docs/recipes.md describes.
struct ModelSpec {
  std::string name;
  std::string file;
  std::string scene;
  double scale = 1;
  // Empty leaves them to the file.
  std::vector<double> lod_distances;
  // Nothing leaves it to the meshes' sizes, and kNeverMerged merges none.
  std::optional<size_t> merge_from;
  // Each is empty, one for all LODs, or one for each.
  std::vector<double> group_extent;
  std::vector<double> group_count;

  static constexpr size_t kNeverMerged = SIZE_MAX;
};

// Makes models, and assets of their meshes.
class ModelLibrary {
 public:
  struct Made {
    struct Size {
      uint64_t triangles = 0;
      uint64_t vertices = 0;
      size_t parts = 0;
      bool generated = false;
    };

    v1::Model model;
    std::vector<Size> sizes;  // One for each LOD.
  };

  // `assets` must outlive it.
  explicit ModelLibrary(AssetSet& assets) : render_(assets, warnings_) {}

  // The result is not validated. Messages name the file, and not the model.
  absl::StatusOr<Made> Add(const ModelSpec& spec);
  // A grey slab of one metre square, seen up to `distance`, whose top is just above its origin.
  absl::StatusOr<Made> AddPaving(const std::string& name, double distance);

  // Those since the last call.
  std::vector<std::string> TakeWarnings() { return std::exchange(warnings_, {}); }

 private:
  absl::StatusOr<Made> Store(const ModelSpec& spec, const scene::Scene& scene, std::vector<scene::Mesh> lods);

  std::vector<std::string> warnings_;
  std::list<scene::Scene> scenes_;  // `render_` knows their materials by address.
  RenderAssets render_;
};

}  // namespace vicinity::cli
