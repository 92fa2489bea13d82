#include "daemon/terrain/region_intake.h"

#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "proto/rect.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::StatusOr<std::shared_ptr<RegionSamples>> RegionIntake::Add(const RegionId& id,
                                                                 std::string_view samples) {
  if (region_ == nullptr) {
    if (!format_.grid.Contains(id))
      return absl::InvalidArgumentError(absl::StrCat(ItemName(id.key()), " lies outside the terrain."));
    if (!begun_.insert(id).second)
      return absl::InvalidArgumentError(absl::StrCat(ItemName(id.key()), " was sent twice."));
    region_ = std::make_shared<RegionSamples>(format_.grid, format_.layers);
    id_ = id;
    layer_ = 0;
  }
  if (id != id_) return Finish();
  while (!samples.empty()) {
    if (layer_ == region_->layers.size())
      return absl::InvalidArgumentError(absl::StrCat(ItemName(id.key()), " has too many samples."));
    std::vector<std::byte>& layer = region_->layers[layer_];
    const size_t count = std::min(samples.size(), layer.size() - offset_);
    std::memcpy(&layer[offset_], samples.data(), count);
    samples.remove_prefix(count);
    offset_ = (offset_ + count) % layer.size();
    if (offset_ == 0) ++layer_;
  }
  if (layer_ < region_->layers.size()) return nullptr;
  VIC_RETURN_IF_ERROR(Tidy(*region_));
  VIC_RETURN_IF_ERROR(CheckEdges(*region_));
  return std::exchange(region_, nullptr);
}

absl::Status RegionIntake::Finish() const {
  if (region_ == nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(ItemName(id_.key()), " has too few samples."));
}

absl::Status RegionIntake::Tidy(RegionSamples& region) const {
  const Rect span = SpanOf(format_.grid, id_);
  const Rect data = DataOf(format_.grid);
  for (int64_t z = span.z.first, index = 0; z <= span.z.last; ++z) {
    for (int64_t x = span.x.first; x <= span.x.last; ++x, ++index) {
      float& height = region.heights()[index];
      if (!data.x.Contains(x) || !data.z.Contains(z)) {
        height = NAN;
        for (size_t layer = 1; layer < region.layers.size(); ++layer) {
          const size_t bytes = SampleBytes(format_.layers[layer].type);
          std::memset(&region.layers[layer][index * bytes], 0, bytes);
        }
      } else if (std::isnan(height)) {
        height = NAN;  // One bit pattern, so that equal ground has equal hashes.
      } else if (std::isinf(height)) {
        return absl::InvalidArgumentError(
            absl::StrCat(ItemName(id_.key()), " has an infinite height. Use NaN for a hole."));
      }
    }
  }
  return absl::OkStatus();
}

absl::Status RegionIntake::CheckEdges(const RegionSamples& region) {
  const size_t side = format_.grid.side();
  for (const int axis : {0, 1}) {
    for (const int high : {0, 1}) {
      std::string edge;
      for (const std::vector<std::byte>& layer : region.layers) {
        const size_t bytes = layer.size() / (side * side);
        for (size_t i = 0; i < side; ++i) {
          const size_t index = axis == 0 ? i * side + high * (side - 1) : high * (side - 1) * side + i;
          edge.append(reinterpret_cast<const char*>(&layer[index * bytes]), bytes);
        }
      }
      const int dx = axis == 0 ? 1 : 0;
      const int dz = 1 - dx;
      const auto [known, first] =
          open_edges_.try_emplace({axis, id_.x + high * dx, id_.z + high * dz}, Hash64(edge));
      if (first) continue;
      if (known->second != Hash64(edge)) {
        const RegionId other = {0, id_.x + (2 * high - 1) * dx, id_.z + (2 * high - 1) * dz};
        return absl::InvalidArgumentError(absl::StrCat(ItemName(id_.key()), " and ", ItemName(other.key()),
                                                       " differ along their shared edge."));
      }
      open_edges_.erase(known);
    }
  }
  return absl::OkStatus();
}

}  // namespace vicinity
