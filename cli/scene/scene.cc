#include "cli/scene/scene.h"

#include <glm/matrix.hpp>

namespace vicinity::scene {
namespace {

bool Mirrors(const glm::dmat4& transform) { return glm::determinant(glm::dmat3(transform)) < 0; }

}  // namespace

uint64_t Mesh::Triangles() const {
  uint64_t count = 0;
  for (const Primitive& primitive : primitives)
    count += primitive.shape == Primitive::Shape::kTriangles ? primitive.indices.size() / 3 : 0;
  return count;
}

Box Mesh::Bounds(const glm::dmat4& transform) const {
  Box bounds;
  for (const Primitive& primitive : primitives) {
    for (const glm::vec3& position : primitive.positions) {
      const glm::dvec3 point = transform * glm::dvec4(position, 1);
      bounds = bounds.Union({point, point});
    }
  }
  return bounds;
}

Figures Scene::Measure(const glm::dmat4& transform) const {
  Figures figures;
  for (const Node& node : nodes) {
    if (!node.mesh) continue;
    const glm::dmat4 placed = transform * node.transform;
    ++figures.mesh_instances;
    figures.mirrored_instances += Mirrors(placed) ? 1 : 0;
    figures.triangles += meshes[*node.mesh].Triangles();
    figures.bounds = figures.bounds.Union(meshes[*node.mesh].Bounds(placed));
  }
  return figures;
}

}  // namespace vicinity::scene
