// Rays and overlaps: see cull.h.
#pragma once

#include <cstddef>
#include <span>

#include "sdk/cull/src/scene.h"

namespace vicinity::culling {

Outcome Cast(const Scene& scene, const vic_cull_ray& query, vic_cull_hit& hit);
Outcome Overlap(const Scene& scene, const vic_cull_shape& query, std::span<vic_cull_hit> hits, size_t& count);

}  // namespace vicinity::culling
