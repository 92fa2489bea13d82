// Fewer triangles for one primitive, which has only triangles, with its texture coordinates intact.
#pragma once

#include <cstdint>
#include <vector>

#include "cli/scene/scene.h"

namespace vicinity::cli {

// Its indices, with each that of the first vertex that differs at most in its normal.
std::vector<uint32_t> Welded(const scene::Primitive& primitive);

// Keeps `share` of the triangles, or more if the shape would change by over `error_metres` or a tenth of its
// size. It never leaves none.
void Simplify(scene::Primitive& primitive, double share, double error_metres);

}  // namespace vicinity::cli
