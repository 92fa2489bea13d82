// The samples of the 700 world.
//
// A source of 1024 x 2048 samples is reflected at its edges, over and over. A reflection does not repeat the
// edge sample, so each copy lies one sample further off the region grid than the last, and no two regions are
// cut from the same place. Flat strips would still be equal, so one sample of each strip of each layer has
// the strip's number in its low bits. All other samples keep the source's bits, and so compress as it does.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/layout.h"
#include "proto/grid.h"
#include "proto/layers.h"

namespace vicinity::bench {

class WorldRecipe {
 public:
  // The source is the two Terrain3D regions in `test_data`/terrain3d, or generated if there is no such
  // folder.
  static absl::StatusOr<WorldRecipe> Load(const std::filesystem::path& test_data);

  static Grid GridOf(int region_size);
  static std::vector<LayerSpec> Layers();

  bool generated() const { return generated_; }

  // Changes with the recipe, the source, the world format and the strip codec.
  std::string Fingerprint() const;

  // Writes kRegionSize + 1 rows of as many samples.
  void Fill(Place place, int layer, std::span<std::byte> samples) const;

 private:
  absl::Status ReadSource(const std::filesystem::path& folder);
  absl::Status GenerateSource();

  std::array<std::vector<Sample>, kLayers> source_;
  bool generated_ = false;
};

}  // namespace vicinity::bench
