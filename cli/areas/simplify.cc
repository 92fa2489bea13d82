#include "cli/areas/simplify.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <map>
#include <span>

#include "absl/container/flat_hash_map.h"

namespace vicinity::cli {
namespace {

using scene::Primitive;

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

}  // namespace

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

void Simplify(Primitive& primitive, double share, double error_metres) {
  const float* positions = &primitive.positions[0].x;
  const size_t vertices = primitive.positions.size();
  constexpr size_t kStride = sizeof(glm::vec3);
  const float size = meshopt_simplifyScale(positions, vertices, kStride);
  if (!std::isnormal(size)) return;
  // What is small in a large area still keeps its outline.
  const auto error = static_cast<float>(std::min(error_metres / size, 0.1));
  // Hard edges would otherwise be seams, which the simplifier leaves alone.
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

}  // namespace vicinity::cli
