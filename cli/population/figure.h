#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/population/shapes.h"
#include "cli/population/site.h"

class OGRMultiPolygon;

namespace vicinity::cli {

// A part of a plane, as sound polygons that do not overlap. It may be empty. One thread.
class Figure {
 public:
  Figure();
  Figure(Figure&& other) noexcept;
  Figure& operator=(Figure&& other) noexcept;
  ~Figure();

  // The union of the polygons. One that crosses itself is repaired, and one without area is left out; each
  // draws a warning. It fails if none has any area.
  static absl::StatusOr<Figure> Of(const std::vector<Shapes::Polygon>& polygons,
                                   std::vector<std::string>& warnings);

  Figure Within(const Bounds& bounds) const;
  // With edges cut to at most `step`, unless that is 0, and each corner moved. Fails unless all are then
  // within kMaxCoordinate.
  absl::StatusOr<Figure> Moved(const std::function<glm::dvec2(const glm::dvec2&)>& move, double step) const;
  void Add(const Figure& other);

  double Area() const;
  // Unclosed. Outlines have a positive signed area, and holes a negative one.
  std::vector<Shapes::Ring> Rings() const;

 private:
  // Makes `parts_` sound again, after they have been added to or moved.
  void Unite();

  std::unique_ptr<OGRMultiPolygon> parts_;
};

}  // namespace vicinity::cli
