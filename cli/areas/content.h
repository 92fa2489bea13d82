// What an area takes from a scene, before it is given a name and a place.
#pragma once

#include <glm/mat3x3.hpp>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/areas/mark.h"
#include "cli/scene/scene.h"
#include "vicinity/v1/world.pb.h"

namespace vicinity::cli {

// Transforms are relative to the area's mark.
struct Content {
  // A node that becomes an object.
  struct Part {
    std::string IdIn(const std::string& area) const;

    // Unique in the content. See CustomProperties.
    std::string id;
    std::string id_in;
    std::optional<size_t> parent;  // An earlier part.
    glm::dmat4 transform{1};
    std::optional<size_t> mesh;  // The scene's.
    glm::dvec3 mesh_extents{0};  // Its vertices are within these of its origin.
    // All that is the same wherever it is placed. The mesh's key is left to whoever stores the mesh.
    v1::Object object;
  };

  struct Child {
    // Its name is unique in the content, and its paths are whole.
    Mark mark;
    glm::dmat4 transform{1};
    // If the nodes beneath it are its content, that one's place in the list.
    std::optional<size_t> beneath;
  };

  // `basis` is the mark's scale.
  v1::Object MakeObject(const Part& part, const std::string& area, const glm::dmat3& basis) const;
  // No part is farther from the mark.
  double Reach(const glm::dmat3& basis) const;

  std::vector<Part> parts;
  std::vector<Child> children;
};

// The first is the scene's own, and the others those of its marks that name no source. `path` is its file's.
absl::StatusOr<std::vector<Content>> SplitScene(const scene::Scene& scene, const std::string& path,
                                                std::vector<std::string>& warnings);

// The type of an object whose node names none.
const char* DefaultType(const v1::Node& node);

}  // namespace vicinity::cli
