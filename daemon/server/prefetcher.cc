#include "daemon/server/prefetcher.h"

#include <algorithm>
#include <array>

namespace vicinity {
namespace {

constexpr int kPayloadsPerTurn = 32;

// The offset of the `step`-th of a ring's max(1, 8 * ring) regions.
glm::i64vec2 RingOffset(int64_t ring, int64_t step) {
  if (ring == 0) return {0, 0};
  const int64_t along = step % (2 * ring) - ring;
  const std::array<glm::i64vec2, 4> sides = {
      {{along, -ring}, {ring, along}, {-along, ring}, {-ring, -along}}};
  return sides[step / (2 * ring)];
}

}  // namespace

Prefetcher::Prefetcher(std::shared_ptr<const ClientView> view, const glm::dvec3& position,
                       PayloadCache& cache)
    : view_(std::move(view)),
      grid_(view_->terrain()->grid()),
      position_(position),
      cache_(cache),
      level_(grid_.LevelCount() - 1) {}

bool Prefetcher::Work() {
  for (int done = 0; done < kPayloadsPerTurn; ++done) {
    if (!Advance()) return false;
    if (!grid_.Contains(region_)) continue;
    const DescriptionPtr description = view_->DescribeQuickly(view_->terrain().get(), region_.key())
                                           .value_or(DescriptionPtr())
                                           .value_or(nullptr);
    if (description == nullptr) continue;
    for (const ContentHash& hash : description->parts) {
      if (!cache_.Prefetch(hash)) return false;
      ++done;
    }
  }
  return true;
}

bool Prefetcher::Advance() {
  const auto widest = [&](int level) {
    return std::max(grid_.Regions(0, level).size(), grid_.Regions(1, level).size());
  };
  if (++step_ >= std::max<int64_t>(1, 8 * ring_)) {
    step_ = 0;
    if (--level_ < 0) {
      ++ring_;
      level_ = grid_.LevelCount() - 1;
      while (level_ >= 0 && ring_ >= widest(level_)) --level_;
      if (level_ < 0) return false;
    }
  }
  glm::i64vec2 region = RingOffset(ring_, step_);
  for (int axis = 0; axis < 2; ++axis) {
    const Range regions = grid_.Regions(axis, level_);
    region[axis] +=
        std::clamp(grid_.RegionAt(axis, level_, position_[2 * axis]), regions.first, regions.last);
  }
  region_ = {level_, static_cast<int32_t>(region[0]), static_cast<int32_t>(region[1])};
  return true;
}

}  // namespace vicinity
