// glTF 2.0, with quantised, meshopt and Draco meshes, GPU instancing and lights.
//
// TinyGLTF is not used: it refuses meshopt's buffers without data and indices without a buffer view, and its
// packaged build refuses Draco.
#pragma once

#include <string>
#include <vector>

#include "cli/scene/document.h"
#include "cli/scene/scene.h"

namespace vicinity::scene {

// Errors and warnings begin with the file's path.
class GltfFile {
 public:
  // Reads none of the files that it names.
  static absl::StatusOr<GltfFile> Open(const std::string& path);

  // Any may be empty. A file need not have a scene.
  const std::vector<std::string>& scene_names() const { return names_; }
  // By name, or else by index. Empty is the file's default, or else its first.
  absl::StatusOr<size_t> FindScene(const std::string& choice) const;
  absl::StatusOr<Scene> Read(size_t index) const;
  // The files of the buffers and images of all its scenes, whether or not they exist.
  std::vector<std::string> NamedFiles() const;

 private:
  explicit GltfFile(Document document) : document_(std::move(document)) {}

  Document document_;
  std::vector<std::string> names_;
  size_t default_ = 0;
};

}  // namespace vicinity::scene
