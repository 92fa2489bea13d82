// The peer of `pager`: OpenSceneGraph's DatabasePager.
#pragma once

#include <filesystem>
#include <memory>

#include "bench/streamer.h"

namespace vicinity::bench {

enum class OsgFiles { kPlain, kZlib };

// It has the views of kHome and kDestinations, and no more of the world. Their files are written under `root`
// the first time, from those of the in-process streamer.
absl::StatusOr<std::unique_ptr<Streamer>> StartOsgStreamer(const std::filesystem::path& root, OsgFiles files);

// Where they are written.
inline std::filesystem::path OsgFolder(const std::filesystem::path& root) { return root / "osgb"; }

}  // namespace vicinity::bench
