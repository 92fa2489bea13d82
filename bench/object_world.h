// A world that holds only objects, kept in the cache folder.
#pragma once

#include <functional>
#include <glm/vec3.hpp>
#include <string>

#include "absl/status/statusor.h"
#include "bench/cached_world.h"

namespace vicinity::bench {

// Object i has the id "i", a type, a tag and 32 persistent bytes. It is a cube of ObjectScene::kHalfExtent.
struct ObjectRecipe {
  std::string name;
  int count = 0;
  std::function<glm::dvec3(int object)> position;
};

absl::Status ImportObjects(const ObjectRecipe& recipe, const std::string& address);
absl::StatusOr<CachedWorld> OpenObjectWorld(const Workspace& workspace, const ObjectRecipe& recipe);

}  // namespace vicinity::bench
