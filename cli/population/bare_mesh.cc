#include "cli/population/bare_mesh.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <numeric>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "cli/areas/simplify.h"

namespace vicinity::cli {
namespace {

using scene::Primitive;

// A normal that is further from its triangle's belongs to a surface that is gone.
constexpr float kSmoothCosine = 0.8F;

// For each vertex, one that stands for all of its chart.
std::vector<uint32_t> Charts(const Primitive& primitive) {
  std::vector<uint32_t> parents(primitive.positions.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](uint32_t vertex) {
    while (parents[vertex] != vertex) vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  const auto join = [&](uint32_t one, uint32_t other) {
    const uint32_t leader = root(one);
    parents[root(other)] = leader;
  };
  const std::vector<uint32_t> welded = Welded(primitive);
  for (size_t i = 0; i < welded.size(); ++i) {
    join(welded[i], primitive.indices[i]);
    join(welded[i - i % 3], welded[i]);
  }
  for (uint32_t vertex = 0; vertex < parents.size(); ++vertex) parents[vertex] = root(vertex);
  return parents;
}

// From a list of corners to one of distinct vertices.
void Index(Primitive& primitive) {
  const size_t corners = primitive.positions.size();
  const auto each_attribute = [&](const auto& visit) {
    visit(primitive.positions);
    visit(primitive.normals);
    visit(primitive.uv0);
    visit(primitive.uv1);
    visit(primitive.colours);
  };
  std::vector<meshopt_Stream> streams;
  each_attribute([&](const auto& values) {
    if (!values.empty()) streams.push_back({values.data(), sizeof(values[0]), sizeof(values[0])});
  });
  primitive.indices.resize(corners);
  const size_t count = meshopt_generateVertexRemapMulti(primitive.indices.data(), nullptr, corners, corners,
                                                        streams.data(), streams.size());
  each_attribute([&](auto& values) {
    if (values.empty()) return;
    meshopt_remapVertexBuffer(values.data(), values.data(), corners, sizeof(values[0]),
                              primitive.indices.data());
    values.resize(count);
  });
  meshopt_optimizeVertexCache(primitive.indices.data(), primitive.indices.data(), corners, count);
}

}  // namespace

BareMesh::BareMesh(const scene::Mesh& mesh) : mesh_(mesh) {
  absl::flat_hash_map<std::array<float, 3>, uint32_t> places;
  for (uint32_t part = 0; part < mesh.primitives.size(); ++part) {
    const Primitive& primitive = mesh.primitives[part];
    const std::vector<uint32_t> charts = Charts(primitive);
    std::vector<uint32_t> place_of;
    for (uint32_t vertex = 0; vertex < primitive.positions.size(); ++vertex) {
      const glm::vec3& at = primitive.positions[vertex];
      const auto [place, added] = places.try_emplace(std::array{at.x, at.y, at.z}, positions_.size());
      if (added) {
        positions_.push_back(at);
        vertices_.emplace_back();
      }
      place_of.push_back(place->second);
      vertices_[place->second].push_back({part, vertex, charts[vertex]});
    }
    const std::vector<uint32_t>& corners = primitive.indices;
    for (const uint32_t vertex : corners) indices_.push_back(place_of[vertex]);
    for (size_t i = 0; i < corners.size(); i += 3)
      sources_.push_back({part, {corners[i], corners[i + 1], corners[i + 2]}, charts[corners[i]]});
  }
}

void BareMesh::AddTriangle(std::span<const uint32_t, 3> corners, const Source& source, Primitive& to) const {
  const Primitive& from = mesh_.primitives[source.primitive];
  const glm::dvec3 first = positions_[corners[0]];
  const glm::dvec3 cross =
      glm::cross(glm::dvec3(positions_[corners[1]]) - first, glm::dvec3(positions_[corners[2]]) - first);
  const glm::vec3 face = glm::length(cross) > 0 ? glm::normalize(cross) : glm::dvec3(0, 1, 0);
  const bool smooth = from.normals[source.vertices[0]] != from.normals[source.vertices[1]];
  std::vector<uint32_t> in_chart;
  for (const uint32_t corner : corners) {
    std::optional<uint32_t> own;
    glm::vec3 normal = face;
    float best = kSmoothCosine;
    for (const auto& [primitive, vertex, chart] : vertices_[corner]) {
      if (primitive != source.primitive) continue;
      if (chart == source.chart) own = vertex;
      if (!smooth || glm::dot(from.normals[vertex], face) <= best) continue;
      normal = from.normals[vertex];
      best = glm::dot(normal, face);
    }
    if (own) in_chart.push_back(*own);
    to.positions.push_back(positions_[corner]);
    to.normals.push_back(normal);
  }
  // Between two charts lies whatever else the atlas holds, so such a triangle takes one colour.
  const auto copy = [&](const auto& values, auto& copies) {
    if (values.empty()) return;
    const auto [a, b, c] = source.vertices;
    for (size_t i = 0; i < 3; ++i)
      copies.push_back(in_chart.size() == 3 ? values[in_chart[i]]
                                            : (values[a] + values[b] + values[c]) / 3.0F);
  };
  copy(from.uv0, to.uv0);
  copy(from.uv1, to.uv1);
  copy(from.colours, to.colours);
}

scene::Mesh BareMesh::Dress(std::span<const uint32_t> indices, std::span<const uint32_t> likeness) const {
  scene::Mesh dressed;
  for (const Primitive& primitive : mesh_.primitives)
    dressed.primitives.push_back({.material = primitive.material});
  for (size_t triangle = 0; triangle < likeness.size(); ++triangle) {
    const Source& source = sources_[likeness[triangle]];
    AddTriangle(indices.subspan(3 * triangle).first<3>(), source, dressed.primitives[source.primitive]);
  }
  std::erase_if(dressed.primitives, [](const Primitive& primitive) { return primitive.positions.empty(); });
  for (Primitive& primitive : dressed.primitives) Index(primitive);
  return dressed;
}

}  // namespace vicinity::cli
