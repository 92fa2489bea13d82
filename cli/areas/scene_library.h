#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/areas/content.h"
#include "cli/areas/render_assets.h"
#include "cli/file_state.h"
#include "cli/scene/gltf_file.h"

namespace vicinity::cli {

// The scenes of one import. Each is read and converted once, however often it is placed.
class SceneLibrary {
 public:
  struct Source {
    std::string file;  // From the root of the file system.
    std::string name;  // The scene's, or its index if that does not single it out.
    scene::Scene scene;
    // As from SplitScene(). Empty until it is needed.
    std::vector<Content> contents;
    bool meshes_stored = false;
  };

  // All must outlive it. Each file that matters is put in `stamps` before it is read, missing ones too.
  SceneLibrary(AssetSet& assets, std::vector<std::string>& warnings, Stamps& stamps)
      : render_(assets, warnings), warnings_(warnings), stamps_(stamps) {}

  // As Source::file, whether or not it can be read.
  const std::string& Locate(const std::string& file);
  // Fails if the file or the scene is missing or damaged.
  absl::StatusOr<Source*> Read(const std::string& file, const std::string& scene);
  // Fills in the source's contents, and makes assets of its meshes.
  absl::Status Prepare(Source& source);
  // For one of the source's contents, scaled by `basis`. Empty if nothing of it is visible.
  absl::StatusOr<std::optional<ItemKey>> StandIn(Source& source, size_t content, bool simplify,
                                                 const glm::dmat3& basis);

 private:
  struct File {
    absl::StatusOr<scene::GltfFile> gltf;
    std::map<size_t, absl::StatusOr<Source>> scenes;
  };
  struct Merged {
    scene::Mesh mesh;
    std::map<std::array<double, 9>, ItemKey> by_basis;
  };

  void Stamp(const std::vector<std::string>& paths) { stamps_.merge(StampsOf(paths)); }
  absl::StatusOr<Source> ReadScene(const std::string& path, const scene::GltfFile& gltf, size_t index);
  absl::Status Split(Source& source);

  RenderAssets render_;
  std::vector<std::string>& warnings_;
  Stamps& stamps_;
  std::map<std::string, std::string> located_;
  std::map<std::string, File> files_;
  std::map<std::pair<const Content*, bool>, Merged> merged_;
};

}  // namespace vicinity::cli
