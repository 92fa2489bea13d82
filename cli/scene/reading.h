// The steps that read one scene of a document.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/scene/buffers.h"
#include "cli/scene/scene.h"

namespace vicinity::scene {

struct Reading {
  Field List(const std::string& name) const { return buffers.root()[name]; }
  // `what` is told once, followed by all the `names` that it is said of.
  void LeaveOut(const std::string& what, const std::string& name) { left_out[what].push_back(name); }

  Buffers buffers;
  Scene scene;
  // Where each mesh, material and image has gone in the scene, by its path. Empty if it is left out.
  std::map<std::string, std::optional<size_t>> places;
  std::map<std::string, std::vector<std::string>> left_out;
  uint64_t corners = 0;  // The indices of all its meshes.
};

// Each takes an element of the document's list of such things, adds it to the scene unless it is there, and
// returns its place.
absl::StatusOr<size_t> AddMesh(Reading& reading, const Field& mesh);
absl::StatusOr<size_t> AddMaterial(Reading& reading, const Field& material);
// Adds them with their descendants, and all that they use.
absl::Status AddNodes(Reading& reading, const Field& roots);

}  // namespace vicinity::scene
