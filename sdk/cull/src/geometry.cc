#include "sdk/cull/src/geometry.h"

namespace vicinity::culling {
namespace {

double Squared(const Vector& v) { return glm::dot(v, v); }
Vector NormalOf(const Triangle& t) { return glm::cross(t[1] - t[0], t[2] - t[0]); }

double SquaredDistanceFromZero(const Triangle& triangle) {
  const Vector normal = NormalOf(triangle);
  bool over_face = Squared(normal) > 0;
  double nearest = kInfinity;
  for (int corner = 0; corner < 3; ++corner) {
    const Vector& start = triangle[corner];
    const Vector edge = triangle[(corner + 1) % 3] - start;
    over_face = over_face && glm::dot(glm::cross(start, edge), normal) >= 0;
    const double along = Squared(edge) > 0 ? std::clamp(-glm::dot(start, edge) / Squared(edge), 0.0, 1.0) : 0;
    nearest = std::min(nearest, Squared(start + edge * along));
  }
  const double height = glm::dot(triangle[0], normal);
  return over_face ? height * height / Squared(normal) : nearest;
}

// Whether `separates` holds for any of `axes`, or for the cross product of one with any of `edges`.
template <typename Test>
bool AnySeparates(const Matrix& axes, const Matrix& edges, const Test& separates) {
  for (int i = 0; i < 3; ++i) {
    if (separates(axes[i])) return true;
    for (int j = 0; j < 3; ++j) {
      if (separates(glm::cross(axes[i], edges[j]))) return true;
    }
  }
  return false;
}

}  // namespace

std::optional<double> Ray::Hit(const Triangle& triangle, double limit) const {
  constexpr double kSlack = 1e-9;
  const Vector normal = NormalOf(triangle);
  const double slope = glm::dot(normal, direction);
  if (slope == 0) return std::nullopt;
  const double distance = glm::dot(normal, triangle[0] - from) / slope;
  if (!(distance >= 0 && distance <= limit)) return std::nullopt;
  const Vector point = At(distance);
  for (int corner = 0; corner < 3; ++corner) {
    const Vector edge = triangle[(corner + 1) % 3] - triangle[corner];
    if (glm::dot(glm::cross(edge, point - triangle[corner]), normal) < -kSlack * Squared(normal))
      return std::nullopt;
  }
  return distance;
}

Vector FacingNormal(const Triangle& triangle, const Vector& direction) {
  const Vector normal = glm::normalize(NormalOf(triangle));
  return glm::dot(normal, direction) > 0 ? -normal : normal;
}

Vector EntryNormal(const Box& box, const Ray& ray) {
  const Vector entry = glm::min((box.min - ray.from) * ray.inverse, (box.max - ray.from) * ray.inverse);
  const int axis = entry.x >= std::max(entry.y, entry.z) ? 0 : entry.y >= entry.z ? 1 : 2;
  if (entry[axis] <= 0) return -ray.direction;
  Vector normal(0);
  normal[axis] = ray.direction[axis] > 0 ? -1 : 1;
  return normal;
}

bool Shape::Touches(const Box& box) const {
  if (sphere_) return Squared(glm::clamp(Vector(0), box.min, box.max)) <= half_.x * half_.x;
  return bounds().Touches(box) && !AnySeparates(axes_, Matrix(1.0), [&](const Vector& axis) {
           return std::abs(glm::dot(axis, box.centre())) > Reach(axis) + glm::dot(glm::abs(axis), box.half());
         });
}

bool Shape::Touches(const Triangle& triangle) const {
  if (!IsSane(Matrix(triangle[0], triangle[1], triangle[2]))) return false;
  if (sphere_) return SquaredDistanceFromZero(triangle) <= half_.x * half_.x;
  const auto separates = [&](const Vector& axis) {
    const auto [low, high] =
        std::minmax({glm::dot(axis, triangle[0]), glm::dot(axis, triangle[1]), glm::dot(axis, triangle[2])});
    return std::max(low, -high) > Reach(axis);
  };
  const Matrix edges(triangle[1] - triangle[0], triangle[2] - triangle[1], triangle[0] - triangle[2]);
  return !separates(NormalOf(triangle)) && !AnySeparates(axes_, edges, separates);
}

}  // namespace vicinity::culling
