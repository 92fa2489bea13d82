#include "cli/areas/stand_in.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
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

// With each index that of the first vertex that differs at most in its normal. Hard edges would otherwise be
// seams, which the simplifier leaves alone.
std::vector<uint32_t> Welded(const Primitive& primitive) {
  std::vector<meshopt_Stream> streams;
  const auto add = [&](const auto& values) {
    if (!values.empty()) streams.push_back({values.data(), sizeof(values[0]), sizeof(values[0])});
  };
  add(primitive.positions);
  add(primitive.uv0);
  add(primitive.colours);
  std::vector<uint32_t> welded(primitive.indices.size());
  meshopt_generateShadowIndexBufferMulti(welded.data(), primitive.indices.data(), welded.size(),
                                         primitive.positions.size(), streams.data(), streams.size());
  return welded;
}

// Gives each corner of `kept` back the one of its welded vertices whose normal suits its triangle best.
void Unweld(const Primitive& primitive, const std::vector<uint32_t>& welded, std::vector<uint32_t>& kept) {
  constexpr int kMostTried = 16;
  std::vector<uint32_t> next(primitive.positions.size(), UINT32_MAX);
  std::vector<bool> listed(next.size());
  for (size_t i = 0; i < welded.size(); ++i) {
    const uint32_t vertex = primitive.indices[i];
    if (vertex == welded[i] || listed[vertex]) continue;
    listed[vertex] = true;
    next[vertex] = std::exchange(next[welded[i]], vertex);
  }
  const std::vector<glm::vec3>& at = primitive.positions;
  for (size_t i = 0; i < kept.size(); i += 3) {
    const glm::vec3 face = glm::cross(at[kept[i + 1]] - at[kept[i]], at[kept[i + 2]] - at[kept[i]]);
    for (uint32_t& corner : std::span(kept).subspan(i, 3)) {
      uint32_t other = next[corner];
      for (int tried = 0; other != UINT32_MAX && tried < kMostTried; ++tried, other = next[other]) {
        if (glm::dot(primitive.normals[other], face) > glm::dot(primitive.normals[corner], face))
          corner = other;
      }
    }
  }
}

void DropUnusedVertices(Primitive& primitive) {
  std::vector<uint32_t>& indices = primitive.indices;
  std::vector<uint32_t> remap(primitive.positions.size());
  const size_t used =
      meshopt_optimizeVertexFetchRemap(remap.data(), indices.data(), indices.size(), remap.size());
  meshopt_remapIndexBuffer(indices.data(), indices.data(), indices.size(), remap.data());
  const auto compact = [&](auto& values) {
    if (values.empty()) return;
    meshopt_remapVertexBuffer(values.data(), values.data(), values.size(), sizeof(values[0]), remap.data());
    values.resize(used);
  };
  compact(primitive.positions);
  compact(primitive.normals);
  compact(primitive.tangents);
  compact(primitive.uv0);
  compact(primitive.uv1);
  compact(primitive.colours);
}

// For each vertex, the one that is nearest to the mean of all in its cell of a grid.
std::vector<uint32_t> Leaders(std::span<const glm::vec3> positions, float cell) {
  absl::flat_hash_map<std::array<float, 3>, std::vector<uint32_t>> cells;
  for (uint32_t i = 0; i < positions.size(); ++i) {
    const glm::vec3 place = glm::floor(positions[i] / cell);
    cells[std::array{place.x, place.y, place.z}].push_back(i);
  }
  std::vector<uint32_t> leaders(positions.size());
  for (const auto& [place, members] : cells) {
    glm::dvec3 mean(0);
    for (const uint32_t i : members) mean += glm::dvec3(positions[i]) / static_cast<double>(members.size());
    const uint32_t leader = std::ranges::min(
        members, {}, [&](uint32_t i) { return glm::distance(glm::dvec3(positions[i]), mean); });
    for (const uint32_t i : members) leaders[i] = leader;
  }
  return leaders;
}

// The triangles that are left once each vertex stands where its leader does.
std::vector<uint32_t> Survivors(std::span<const uint32_t> indices, std::span<const glm::vec3> positions,
                                std::span<const uint32_t> leaders) {
  // Of those that fall together, the largest stays.
  std::map<std::array<uint32_t, 3>, std::pair<float, size_t>> triangles;
  for (size_t i = 0; i < indices.size(); i += 3) {
    std::array corners = {leaders[indices[i]], leaders[indices[i + 1]], leaders[indices[i + 2]]};
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0]) continue;
    std::ranges::rotate(corners, std::ranges::min_element(corners));
    const glm::vec3& first = positions[indices[i]];
    const std::pair own(
        glm::length(glm::cross(positions[indices[i + 1]] - first, positions[indices[i + 2]] - first)), i);
    auto& best = triangles.try_emplace(corners, own).first->second;
    best = std::max(best, own);
  }
  std::vector<uint32_t> kept;
  for (const auto& [corners, best] : triangles)
    kept.insert(kept.end(), &indices[best.second], &indices[best.second] + 3);
  return kept;
}

// Gathers vertices in cells of up to `widest`. They keep their own texture coordinates, which
// meshopt_simplifySloppy() would mix with those of other parts of an atlas.
void Cluster(Primitive& primitive, std::vector<uint32_t>& indices, size_t target, float widest) {
  std::vector<uint32_t> leaders;
  std::vector<uint32_t> kept = indices;
  for (int eighths = 2; eighths <= 8 && kept.size() > target; ++eighths) {
    leaders = Leaders(primitive.positions, widest * static_cast<float>(eighths) / 8);
    kept = Survivors(indices, primitive.positions, leaders);
  }
  if (kept.empty() || kept.size() == indices.size()) return;
  indices = std::move(kept);
  constexpr float kSmoothCosine = 0.85F;
  for (size_t i = 0; i < leaders.size(); ++i) {
    primitive.positions[i] = primitive.positions[leaders[i]];
    if (glm::dot(primitive.normals[i], primitive.normals[leaders[i]]) > kSmoothCosine)
      primitive.normals[i] = primitive.normals[leaders[i]];
  }
}

void Simplify(Primitive& primitive, double share, double error_metres) {
  const float* positions = &primitive.positions[0].x;
  const size_t vertices = primitive.positions.size();
  constexpr size_t kStride = sizeof(glm::vec3);
  const float size = meshopt_simplifyScale(positions, vertices, kStride);
  if (!std::isnormal(size)) return;
  // What is small in a large area still keeps its outline.
  const auto error = static_cast<float>(std::min(error_metres / size, 0.1));
  const std::vector<uint32_t> welded = Welded(primitive);
  const size_t target = static_cast<size_t>(static_cast<double>(welded.size()) * share / 3) * 3;
  std::vector<uint32_t> kept(welded.size());
  kept.resize(meshopt_simplify(kept.data(), welded.data(), welded.size(), positions, vertices, kStride,
                               target, error, 0, nullptr));
  // Texture seams and loose pieces may have held it up.
  if (kept.size() > 2 * target) Cluster(primitive, kept, target, error * size);
  if (kept.empty() || kept.size() == welded.size()) return;
  Unweld(primitive, welded, kept);
  meshopt_optimizeVertexCache(kept.data(), kept.data(), kept.size(), vertices);
  primitive.indices = std::move(kept);
  DropUnusedVertices(primitive);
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
