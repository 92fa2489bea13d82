#pragma once

#include <array>
#include <span>
#include <vector>

#include "cli/scene/scene.h"

namespace vicinity::cli {

// The shape of a mesh without its seams and materials, and the way back to them.
class BareMesh {
 public:
  // `mesh` has only triangles, and must outlive this.
  explicit BareMesh(const scene::Mesh& mesh);

  // Each is there once.
  const std::vector<glm::vec3>& positions() const { return positions_; }
  // The triangles of all its primitives, in order.
  const std::vector<uint32_t>& indices() const { return indices_; }

  // Other triangles between the same positions, each with the material and colours of the one of this mesh
  // that `likeness` gives for it.
  scene::Mesh Dress(std::span<const uint32_t> indices, std::span<const uint32_t> likeness) const;

 private:
  // A triangle of the mesh. Those of one chart join without a seam in their texture or colours.
  struct Source {
    size_t primitive = 0;
    std::array<uint32_t, 3> vertices{};
    uint32_t chart = 0;
  };

  void AddTriangle(std::span<const uint32_t, 3> corners, const Source& source, scene::Primitive& to) const;

  const scene::Mesh& mesh_;
  std::vector<glm::vec3> positions_;
  std::vector<uint32_t> indices_;
  std::vector<Source> sources_;
  // By position: the primitive and the vertex of all that stand there, and their chart.
  std::vector<std::vector<std::array<uint32_t, 3>>> vertices_;
};

}  // namespace vicinity::cli
