#pragma once

#include <vector>

#include "cli/scene/scene.h"

namespace vicinity::cli {

// The `count` LODs that follow `mesh`, which has only triangles and some of them. Each has about a quarter of
// the triangles of the one before, and the last at most a few dozen; or more, where it would otherwise no
// longer look like `mesh`. None is empty. `two_sided` says that the backs of its triangles are drawn.
std::vector<scene::Mesh> MakeCoarserLods(const scene::Mesh& mesh, size_t count, bool two_sided);

}  // namespace vicinity::cli
