#pragma once

#include <span>

#include "sdk/cull/src/scene.h"

namespace vicinity::culling {

// Keeps a scene in step with a client: see vic_cull_apply().
Outcome Follow(const vic_client* client, std::span<const vic_event> events, Scene& scene);

}  // namespace vicinity::culling
