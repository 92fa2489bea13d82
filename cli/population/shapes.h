#pragma once

#include <glm/ext/vector_double2.hpp>
#include <string>
#include <vector>

namespace vicinity::cli {

// Polygons as someone wrote them: in either winding, closed or not, and perhaps unsound. Coordinates are
// within kMaxCoordinate.
struct Shapes {
  using Ring = std::vector<glm::dvec2>;
  struct Polygon {
    std::vector<Ring> rings;  // The outline, and then its holes.
    std::string name;         // For messages: "the polygon", "feature 3".
  };

  std::vector<Polygon> polygons;
  // The coordinate system that they name, if any.
  std::string crs;
};

}  // namespace vicinity::cli
