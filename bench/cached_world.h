#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "bench/scenarios.h"
#include "common/os.h"

namespace vicinity::bench {

// A world that is built once, and kept in the cache folder.
struct CachedWorld {
  std::filesystem::path path;
  os::File lock;  // Keeps a second benchmark away.
};

// Has `build` fill a new world through its daemon, unless one is there that is complete and has this
// `fingerprint`, which is one word. Leaves it in the page cache, and no daemon running.
absl::StatusOr<CachedWorld> OpenCachedWorld(
    const Workspace& workspace, const std::string& name, const std::string& fingerprint,
    const std::function<absl::Status(const std::string& address)>& build);

// What `vicinity generate` makes of `regions`, such as "4x4", at a region size of 128.
absl::StatusOr<CachedWorld> OpenGeneratedWorld(const Workspace& workspace, const std::string& regions);

}  // namespace vicinity::bench
