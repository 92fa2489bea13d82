// A world that holds only objects, kept in the cache folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <glm/vec3.hpp>
#include <string>

#include "absl/status/statusor.h"
#include "bench/scenarios.h"
#include "common/os.h"

namespace vicinity::bench {

// Object i has the id "i", a type, a tag and 32 persistent bytes. It is a cube of ObjectScene::kHalfExtent.
struct ObjectRecipe {
  std::string name;
  int count = 0;
  std::function<glm::dvec3(int object)> position;
};

struct ObjectWorld {
  std::filesystem::path path;
  double import_seconds = 0;    // When it was built.
  double import_megabytes = 0;  // The daemon's peak then.
  os::File lock;                // Keeps a second benchmark away.
};

absl::Status ImportObjects(const ObjectRecipe& recipe, const std::string& address);
// Imports the objects unless the world is there, complete and from this recipe. Leaves no daemon running.
absl::StatusOr<ObjectWorld> OpenObjectWorld(const Workspace& workspace, const ObjectRecipe& recipe);

}  // namespace vicinity::bench
