// Between a scene's matrices and the poses of marks and objects.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <utility>

#include "proto/object.h"

namespace vicinity::cli {

// A transform as a rigid pose, and what is applied before that.
struct Placement {
  // Free of rounding noise: the basis of a rigid transform is exactly the identity, and that of one without
  // shear is diagonal. A mirror goes on the axis that leaves the least to turn.
  static Placement Of(const glm::dmat4& transform);

  glm::dmat4 Matrix() const;
  glm::dvec3 scale() const { return {basis[0][0], basis[1][1], basis[2][2]}; }
  bool sheared() const { return basis[1][0] != 0 || basis[2][0] != 0 || basis[2][1] != 0; }

  Pose pose;
  glm::dmat3 basis{1};
};

glm::dmat3 Scaling(const glm::dvec3& scale);

// Whether it flattens space, and so cannot be undone.
bool IsFlat(const glm::dmat4& transform);

// Two transforms without shear whose product is this one. The second is a rotation.
std::pair<glm::dmat4, glm::dmat4> SplitShear(const glm::dmat4& transform);

}  // namespace vicinity::cli
