#pragma once

#include <glm/ext/vector_double3.hpp>
#include <memory>

#include "daemon/server/world_source.h"

namespace vicinity {

// RAM-resident mode for one client: fills the cache's spare capacity with the terrain, outward from a
// position and at all levels in step, until the world or the room runs out. Any one thread at a time.
class Prefetcher {
 public:
  // The view must have terrain.
  Prefetcher(std::shared_ptr<const ClientView> view, const glm::dvec3& position, PayloadCache& cache);

  // Reads a little. Returns false once there is no more to do.
  bool Work();

 private:
  // Moves on to the next place, which may lie outside the terrain. False after the last.
  bool Advance();

  const std::shared_ptr<const ClientView> view_;
  const Grid grid_;
  const glm::dvec3 position_;
  PayloadCache& cache_;
  // The place in the walk: the `step`-th region of a ring around the position.
  int64_t ring_ = 0;
  int level_;
  int64_t step_ = -1;
  RegionId region_;
};

}  // namespace vicinity
