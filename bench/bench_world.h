// The 700 world on disk, for both sides: built once and kept in a cache folder.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "common/os.h"

namespace vicinity::bench {

struct Workspace {
  std::filesystem::path cache;  // For worlds. It may not exist yet.
  std::filesystem::path test_data;
  bool rebuild = false;  // Whether to make again those that are there.
};

struct BenchWorld {
  Workspace workspace;
  std::filesystem::path root;  // Holds the world, and each codec's region files.
  bool generated = false;      // Whether the real regions were missing.
  int64_t shared_strips = 0;   // Level-0 strips that equal an earlier one, in any layer.
  os::File lock;               // Keeps a second benchmark away from the folder and its daemon.

  std::filesystem::path world() const { return root / "world"; }
};

// Builds it unless it is there, complete and from the present recipe. Leaves no daemon running.
absl::StatusOr<BenchWorld> OpenBenchWorld(const Workspace& workspace);

// The world in a folder of its own, for scenarios that edit it. Deleted on destruction; its daemon must have
// ended by then.
class WorldCopy {
 public:
  static absl::StatusOr<std::unique_ptr<WorldCopy>> Make(const BenchWorld& world);
  ~WorldCopy();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// Creates it if need be, and keeps other benchmarks away for as long as the result lasts.
absl::StatusOr<os::File> ReserveFolder(const std::filesystem::path& folder);
// With all that is in it, if it is there.
absl::Status Remove(const std::filesystem::path& path);

// Reads every file under `folder`, which brings it into the page cache, and returns the sum of their sizes.
absl::StatusOr<uint64_t> ReadThrough(const std::filesystem::path& folder);

}  // namespace vicinity::bench
