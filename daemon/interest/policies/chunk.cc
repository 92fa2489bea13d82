// All that touches a chunk near the viewer. The zone changes only when its edge passes into another chunk.
#include "daemon/space/chunk.h"

#include <glm/common.hpp>

#include "daemon/interest/object_policy.h"

namespace vicinity {

Zone ChunkZone(const ObjectRule& rule, const glm::dvec3& position, double scale) {
  const double reach = rule.radius * scale;
  return {{glm::floor((position - reach) / kChunkMetres) * kChunkMetres,
           (glm::floor((position + reach) / kChunkMetres) + 1.0) * kChunkMetres}};
}

}  // namespace vicinity
