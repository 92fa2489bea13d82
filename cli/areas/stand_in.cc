#include "cli/areas/stand_in.h"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <map>

#include "absl/strings/str_cat.h"
#include "cli/areas/simplify.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

using scene::Primitive;

constexpr double kKeptShare = 0.25;
// About a pixel at 500 m, but within these shares of the whole's size.
constexpr double kErrorMetres = 0.5;
constexpr double kLeastErrorShare = 0.01;
constexpr double kMostErrorShare = 0.025;
// Above this, each mesh is simplified by itself before its instances are merged.
constexpr double kMergedTriangles = 1 << 20;
constexpr uint64_t kMaxVertices = 1 << 24;

glm::vec3 Direction(const glm::dvec3& vector) {
  return glm::length(vector) > 0 ? glm::normalize(vector) : glm::dvec3(0, 1, 0);
}

// Where only one side has an attribute, the other gets `absent`.
template <typename T>
void Extend(std::vector<T>& whole, size_t before, const std::vector<T>& more, size_t count, const T& absent) {
  if (whole.empty() && more.empty()) return;
  whole.resize(before, absent);
  whole.insert(whole.end(), more.begin(), more.end());
  whole.resize(before + count, absent);
}

void Append(const Primitive& part, const glm::dmat4& transform, Primitive& whole) {
  const glm::dmat3 linear(transform);
  const float side = glm::determinant(linear) < 0 ? -1 : 1;
  // The inverse transpose up to its length, which a flat transform has too.
  const glm::dmat3 cofactors(glm::cross(linear[1], linear[2]), glm::cross(linear[2], linear[0]),
                             glm::cross(linear[0], linear[1]));
  const size_t before = whole.positions.size();
  const size_t count = part.positions.size();
  for (const glm::vec3& position : part.positions)
    whole.positions.emplace_back(transform * glm::dvec4(position, 1));
  Extend(whole.normals, before, part.normals, count, {0, 1, 0});
  Extend(whole.uv0, before, part.uv0, count, glm::vec2(0));
  Extend(whole.uv1, before, part.uv1, count, glm::vec2(0));
  Extend(whole.colours, before, part.colours, count, glm::vec4(1));
  for (size_t i = 0; i < part.normals.size(); ++i)
    whole.normals[before + i] = side * Direction(cofactors * glm::dvec3(part.normals[i]));
  // Tangents cannot be made up, so all have them or none.
  if (part.tangents.empty() || whole.tangents.size() != before) {
    whole.tangents.clear();
  } else {
    for (const glm::vec4& tangent : part.tangents)
      whole.tangents.emplace_back(Direction(linear * glm::dvec3(tangent)), side * tangent.w);
  }
  const size_t first = whole.indices.size();
  for (const uint32_t index : part.indices) whole.indices.push_back(before + index);
  if (side > 0 || part.shape != Primitive::Shape::kTriangles) return;
  for (size_t i = first; i < whole.indices.size(); i += 3)
    std::swap(whole.indices[i + 1], whole.indices[i + 2]);
}

double LongestAxis(const glm::dmat4& transform) {
  return std::max({glm::length(transform[0]), glm::length(transform[1]), glm::length(transform[2])});
}

}  // namespace

absl::StatusOr<scene::Mesh> MergeMeshes(std::span<const MeshInstance> instances) {
  std::map<std::pair<std::optional<size_t>, Primitive::Shape>, Primitive> merged;
  uint64_t vertices = 0;
  for (const MeshInstance& instance : instances) {
    for (const Primitive& part : instance.mesh->primitives) vertices += part.positions.size();
  }
  if (vertices > kMaxVertices) {
    return absl::InvalidArgumentError(absl::StrCat("A stand-in would have ", vertices,
                                                   " vertices, and the limit is ", kMaxVertices,
                                                   ". Supply a simpler one, or split the area."));
  }
  for (const MeshInstance& instance : instances) {
    for (const Primitive& part : instance.mesh->primitives) {
      Primitive& whole = merged[{part.material, part.shape}];
      whole.material = part.material;
      whole.shape = part.shape;
      Append(part, instance.transform, whole);
    }
  }
  scene::Mesh mesh = {.name = kSuppliedStandInName};
  for (auto& [key, primitive] : merged) mesh.primitives.push_back(std::move(primitive));
  return mesh;
}

absl::StatusOr<scene::Mesh> MergeAndSimplify(std::span<const MeshInstance> instances) {
  struct Copy {
    scene::Mesh mesh;
    Box bounds;
    double scale = 0;  // Of its largest instance.
  };
  std::map<const scene::Mesh*, Copy> copies;
  std::vector<MeshInstance> copied;
  Box bounds;
  double triangles = 0;
  for (const auto& [mesh, transform] : instances) {
    const auto [found, added] = copies.try_emplace(mesh);
    Copy& copy = found->second;
    if (added) {
      std::ranges::copy_if(mesh->primitives, std::back_inserter(copy.mesh.primitives),
                           [](const Primitive& part) { return part.shape == Primitive::Shape::kTriangles; });
      copy.bounds = copy.mesh.Bounds(glm::dmat4(1));
    }
    if (copy.mesh.primitives.empty()) continue;
    copy.scale = std::max(copy.scale, LongestAxis(transform));
    for (const glm::dvec3& corner : {copy.bounds.min, copy.bounds.max}) {
      const glm::dvec3 point = transform * glm::dvec4(corner, 1);
      bounds = bounds.Union({point, point});
    }
    triangles += static_cast<double>(copy.mesh.Triangles());
    copied.push_back({&copy.mesh, transform});
  }
  const double size = glm::distance(bounds.min, bounds.max);
  const double error = std::clamp(kErrorMetres, kLeastErrorShare * size, kMostErrorShare * size);
  for (auto& [mesh, copy] : copies) {
    if (triangles <= kMergedTriangles || copy.scale == 0) continue;
    for (Primitive& primitive : copy.mesh.primitives)
      Simplify(primitive, kMergedTriangles / triangles, error / copy.scale);
  }
  VIC_ASSIGN_OR_RETURN(scene::Mesh mesh, MergeMeshes(copied));
  mesh.name = kSimplifiedStandInName;
  for (Primitive& primitive : mesh.primitives) Simplify(primitive, kKeptShare, error);
  return mesh;
}

}  // namespace vicinity::cli
