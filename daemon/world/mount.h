#pragma once

#include <filesystem>

#include "daemon/store/store.h"

namespace vicinity {

// Makes `pack` the base of a store that has just been opened, and remembers it. Without one, the same for the
// pack that it remembers, if any. `folder` is the world's, for messages.
absl::Status MountBase(Store& store, const std::filesystem::path& folder, const std::filesystem::path& pack);

}  // namespace vicinity
