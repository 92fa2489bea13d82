#include "bench/bench_world.h"

#include <cstring>
#include <fstream>
#include <iostream>
#include <set>

#include "bench/daemon_process.h"
#include "bench/osg_streamer.h"
#include "bench/region_file.h"
#include "bench/world_recipe.h"
#include "common/terrain_upload.h"
#include "common/world_folder.h"
#include "proto/hash.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

namespace fs = std::filesystem;

// Written last. It holds the recipe's fingerprint and the count of shared strips.
constexpr char kManifest[] = "complete";
constexpr size_t kOurRowBytes = (kRegionSize + 1) * sizeof(Sample);

using Layers = std::span<const std::span<std::byte>>;

// The codec is lossless, so two strips share a payload only if their samples are equal.
int CountSharedStrips(Layers layers, std::set<ContentHash>& seen) {
  int shared = 0;
  for (const std::span<std::byte> samples : layers) {
    for (int strip = 0; strip < StripCount(kRegionSize); ++strip) {
      const Range rows = StripRows(kRegionSize, strip);
      const auto* start = reinterpret_cast<const char*>(&samples[rows.first * kOurRowBytes]);
      if (!seen.insert(HashContent({start, rows.size() * kOurRowBytes})).second) ++shared;
    }
  }
  return shared;
}

absl::Status WriteRegionFiles(const fs::path& root, Place place, Layers layers) {
  std::vector<std::byte> region(kRegionBytes);
  for (int layer = 0; layer < kLayers; ++layer) {
    for (int row = 0; row < kRegionSize; ++row) {
      std::memcpy(&region[layer * kLayerBytes + row * kRowBytes], &layers[layer][row * kOurRowBytes],
                  kRowBytes);
    }
  }
  VIC_RETURN_IF_ERROR(
      WriteRegionFile(RegionPath(root, Codec::kZstdBlocks, place), Codec::kZstdBlocks, region));
  // LZ4-HC is slow to write, and its streamer goes nowhere else.
  const auto sees = [place](Place centre) { return centre.DistanceTo(place) <= kDistance; };
  if (!sees(kHome) && !std::ranges::any_of(kDestinations, sees)) return absl::OkStatus();
  return WriteRegionFile(RegionPath(root, Codec::kLz4, place), Codec::kLz4, region);
}

absl::Status Clear(const BenchWorld& world) {
  VIC_RETURN_IF_ERROR(DaemonProcess::Stop(world.world()));
  const fs::path zstd = RegionFolder(world.root, Codec::kZstdBlocks);
  const fs::path lz4 = RegionFolder(world.root, Codec::kLz4);
  for (const fs::path& path : {world.root / kManifest, world.world(), zstd, lz4, OsgFolder(world.root)})
    VIC_RETURN_IF_ERROR(Remove(path));
  VIC_RETURN_IF_ERROR(CreateFolder(zstd));
  return CreateFolder(lz4);
}

absl::Status Build(const WorldRecipe& recipe, BenchWorld& world) {
  std::cerr << "Building the 700 world in " << world.root.string() << ". This takes a few minutes, once.\n";
  VIC_RETURN_IF_ERROR(Clear(world));
  VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(world.world()));
  std::set<ContentHash> seen;
  world.shared_strips = 0;
  const auto fill = [&](int32_t x, int32_t z, Layers layers) -> absl::StatusOr<bool> {
    for (int layer = 0; layer < kLayers; ++layer) recipe.Fill({x, z}, layer, layers[layer]);
    world.shared_strips += CountSharedStrips(layers, seen);
    VIC_RETURN_IF_ERROR(WriteRegionFiles(world.root, {x, z}, layers));
    return true;
  };
  VIC_RETURN_IF_ERROR(
      UploadTerrain(daemon->address(), WorldRecipe::GridOf(kRegionSize), WorldRecipe::Layers(), fill)
          .status());
  VIC_RETURN_IF_ERROR(DaemonProcess::Stop(world.world()));
  return os::WriteFileDurably(world.root / kManifest,
                              absl::StrCat(recipe.Fingerprint(), " ", world.shared_strips, "\n"));
}

}  // namespace

absl::StatusOr<BenchWorld> OpenBenchWorld(const Workspace& workspace) {
  VIC_ASSIGN_OR_RETURN(const WorldRecipe recipe, WorldRecipe::Load(workspace.test_data));
  BenchWorld world;
  world.workspace = workspace;
  world.root = workspace.cache / (recipe.generated() ? "700-generated" : "700");
  world.generated = recipe.generated();
  VIC_ASSIGN_OR_RETURN(world.lock, ReserveFolder(world.root));

  std::string fingerprint;
  const absl::StatusOr<FolderState> state = InspectFolder(world.world());
  const bool current = std::ifstream(world.root / kManifest) >> fingerprint >> world.shared_strips &&
                       fingerprint == recipe.Fingerprint() && state.ok() && *state == FolderState::kWorld;
  VIC_RETURN_IF_ERROR(current && !workspace.rebuild ? DaemonProcess::Stop(world.world())
                                                    : Build(recipe, world));
  return world;
}

absl::StatusOr<std::unique_ptr<WorldCopy>> WorldCopy::Make(const BenchWorld& world) {
  auto copy = std::make_unique<WorldCopy>();
  copy->path_ = world.root / "edited";
  VIC_RETURN_IF_ERROR(DaemonProcess::Stop(copy->path_));
  try {
    std::filesystem::remove_all(copy->path_);
    std::filesystem::create_directories(copy->path_ / "db");
    for (const auto& entry : std::filesystem::recursive_directory_iterator(world.world())) {
      if (!entry.is_regular_file()) continue;
      const std::filesystem::path target = copy->path_ / entry.path().lexically_relative(world.world());
      // Table files never change, and copies of them would still be on their way to disk during the timing.
      if (entry.path().extension() == ".sst") {
        std::filesystem::create_hard_link(entry, target);
      } else {
        std::filesystem::copy_file(entry, target);
      }
    }
  } catch (const std::filesystem::filesystem_error& error) {
    return absl::InternalError(error.what());
  }
  return copy;
}

WorldCopy::~WorldCopy() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

absl::StatusOr<os::File> ReserveFolder(const fs::path& folder) {
  VIC_RETURN_IF_ERROR(CreateFolder(folder));
  absl::StatusOr<os::File> lock = os::LockDirectory(folder);
  if (!absl::IsAlreadyExists(lock.status())) return lock;
  return absl::UnavailableError(absl::StrCat("Another benchmark is using ", folder.string(), "."));
}

absl::Status Remove(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("Cannot remove ", path.string(), ": ", error.message()));
}

absl::StatusOr<uint64_t> ReadThrough(const fs::path& folder) {
  std::vector<char> buffer(1 << 20);
  uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->is_directory(error)) continue;
    std::ifstream file(entry->path(), std::ios::binary);
    while (file) bytes += file.read(buffer.data(), std::ssize(buffer)).gcount();
    if (!file.eof()) return absl::DataLossError(absl::StrCat("Cannot read ", entry->path().string(), "."));
  }
  if (!error) return bytes;
  return absl::DataLossError(
      absl::StrCat("Cannot list ", folder.string(), ": ", error.message(), ". Run with --rebuild."));
}

}  // namespace vicinity::bench
