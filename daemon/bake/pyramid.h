#pragma once

#include <functional>
#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "daemon/bake/region_samples.h"

namespace vicinity {

// Raise it when the same samples or edits come to give another region, so that stored ones are not reused.
inline constexpr int kBakerVersion = 1;

// Empty if there is no such region.
using RegionReader = std::function<absl::StatusOr<std::optional<RegionSamples>>(const RegionId&)>;

// Makes a region above level 0 from its children, one at a time. Empty if it has none. Any thread.
//
// Every layer is sampled, never averaged, so bit fields and ids stay valid and shared edges stay identical. A
// hole that is one sample wide is closed, since it would otherwise double in size with every level that
// happens to hit it.
absl::StatusOr<std::optional<RegionSamples>> BakeRegion(const Grid& grid, std::span<const LayerSpec> layers,
                                                        const RegionId& id, const RegionReader& read);

}  // namespace vicinity
