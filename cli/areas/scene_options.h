// The options of `import scene` and `export scene`, checked. docs/scenes.md describes them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "proto/area.h"

namespace vicinity::cli {

// What is not given stays as the area has it.
struct SceneOptions {
  std::string file;
  std::string area;
  std::string scene;
  std::optional<std::string> parent;
  std::optional<glm::dvec3> position;
  std::optional<std::array<float, 4>> rotation;
  std::optional<glm::dvec3> scale;
  std::optional<Extent> open;
  std::optional<Extent> close;
  bool refit = false;  // The triggers that are not given get their defaults again.
  std::optional<std::vector<std::string>> groups;
  std::optional<std::string> stand_in;  // Empty is none.
  std::string stand_in_scene;
  std::optional<double> stand_in_distance;
  bool dry_run = false;
  bool force = false;
};

struct SceneExportOptions {
  std::string area;
  std::string file;
  std::string overlay;
  bool force = false;
};

}  // namespace vicinity::cli
