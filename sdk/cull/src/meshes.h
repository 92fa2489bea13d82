#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "sdk/cull/src/geometry.h"
#include "sdk/cull/src/outcome.h"
#include "sdk/cull/src/range_trees.h"

namespace vicinity::culling {

// The triangles of meshes, by id.
class Meshes {
 public:
  struct Mesh {
    bool present = false;
    vic_id id{};
    Box bounds;
    const std::byte* data = nullptr;
    const vic_primitive* primitives = nullptr;
    uint32_t triangle_count = 0;
    uint32_t root = kNone;  // If it has a tree.
    RangeTrees::Holding nodes;

    // NaN if it has an index past its vertices.
    Triangle TriangleAt(uint32_t index) const;
  };

  // A vertex v is at position + basis * v.
  struct Pose {
    Vector position;
    Matrix basis;
  };

  struct Hit {
    double distance;
    uint32_t triangle;
    Vector normal;
  };

  Meshes(Memory& memory, const Kernels& kernels, uint32_t max_meshes, uint32_t max_triangles);

  Outcome Put(const vic_id& id, const vic_asset& asset);
  void Remove(const vic_id& id);
  // Null if there is none. Valid until the next change.
  const Mesh* Find(const vic_id& id) const;

  // The nearest within `limit`. Like the next, it misses a mesh that is not there.
  std::optional<Hit> Cast(const vic_id& id, const Pose& pose, const Ray& ray, double limit) const;
  bool Touches(const vic_id& id, const Pose& pose, const Shape& shape) const;

  uint32_t count() const { return count_; }
  uint32_t triangles() const { return triangles_; }

 private:
  size_t HomeOf(const vic_id& id) const;
  // Where it is, or would go.
  size_t PlaceOf(const vic_id& id) const;

  uint32_t max_meshes_;
  uint32_t max_triangles_;
  Array<Mesh> table_;  // Open addressing, at most half full.
  RangeTrees trees_;
  uint32_t count_ = 0;
  uint32_t triangles_ = 0;
};

}  // namespace vicinity::culling
