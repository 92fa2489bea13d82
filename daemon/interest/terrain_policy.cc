#include "daemon/interest/terrain_policy.h"

#include <array>
#include <cmath>
#include <vector>

namespace vicinity {
namespace {

// In level-0 regions.
constexpr double kRankInterval = 1.0 / 16;
// How far into a region, in its widths, a viewer must be for the ring behind it to give way to anything
// wanted.
constexpr double kBorderMargin = 1.0 / 8;
// A rank behind those of all wanted regions.
constexpr double kLeftBehind = 8.0 * kMaxDistance;
// Regions past the required radius that the bounds may reach, so that they outlast a round trip.
constexpr int64_t kBoundsSlack = 2;

Range Shift(const Range& range, int64_t by) { return {range.first + by, range.last + by}; }

// The claims at one level. Empty by default.
struct Footprint {
  std::array<Range, 2> terrain;
  bool whole = false;
  glm::i64vec2 centre{0};
  glm::i64vec2 ahead{0};
  Window wanted;
  Window retained;

  // One row's retained regions, and the two runs within them that are wanted.
  struct Row {
    std::array<Range, 3> runs;

    Strength At(int64_t x) const {
      if (!runs[0].Contains(x)) return Strength::kNone;
      return runs[1].Contains(x) || runs[2].Contains(x) ? Strength::kWant : Strength::kRetain;
    }
  };

  Range Rows() const {
    return whole ? terrain[1] : terrain[1].Intersect(Shift({-retained.radius, retained.radius}, centre[1]));
  }

  Row RowAt(int64_t z) const {
    if (!Rows().Contains(z)) return {};
    if (whole) return {{terrain[0], terrain[0], terrain[0]}};
    const Range kept = terrain[0].Intersect(Shift(retained.Row(z - centre[1]), centre[0]));
    return {{kept, kept.Intersect(Shift(wanted.Row(z - centre[1]), centre[0])),
             kept.Intersect(Shift(wanted.Row(z - ahead[1]), ahead[0]))}};
  }

  friend bool operator==(const Footprint&, const Footprint&) = default;
};

// Visits what is in `range` and not in `other`.
void ForEachOutside(const Range& range, const Range& other, absl::FunctionRef<void(int64_t)> visit) {
  for (int64_t value = range.first; value <= range.last; ++value) {
    if (other.Contains(value)) {
      value = other.last;
    } else {
      visit(value);
    }
  }
}

void ReportChanges(int level, const Footprint& before, const Footprint& after, Interest::SetClaim set) {
  const auto visit_row = [&](int64_t z) {
    const Footprint::Row was = before.RowAt(z);
    const Footprint::Row now = after.RowAt(z);
    const auto visit = [&](int64_t x) {
      if (was.At(x) == now.At(x)) return;
      set(RegionId{level, static_cast<int32_t>(x), static_cast<int32_t>(z)}.key(), now.At(x));
    };
    const bool looks_ahead = was.runs[2] != was.runs[1] || now.runs[2] != now.runs[1];
    for (size_t run = 0; run < (looks_ahead ? 3 : 2); ++run) {
      ForEachOutside(was.runs[run], now.runs[run], visit);
      ForEachOutside(now.runs[run], was.runs[run], visit);
    }
  };
  ForEachOutside(before.Rows(), after.Rows(), visit_row);
  ForEachOutside(after.Rows(), {}, visit_row);
}

class TerrainInterest final : public Interest {
 public:
  explicit TerrainInterest(const Grid& grid) : grid_(grid), footprints_(grid.LevelCount()) {}

  bool Update(const Viewer& viewer, SetClaim set) override {
    const glm::dvec2 position(viewer.position.x, viewer.position.z);
    const glm::dvec2 ahead =
        position + glm::dvec2(viewer.velocity.x, viewer.velocity.z) * viewer.reach.lookahead_seconds;
    bool changed = viewer.reach != reach_ || FarApart(position, position_) || FarApart(ahead, ahead_);
    reach_ = viewer.reach;
    everything_ = viewer.everything;
    required_radius_ = RequiredRadius(grid_, reach_);
    const int levels = LevelsInUse(grid_, reach_);
    for (int level = 0; level < static_cast<int>(footprints_.size()); ++level) {
      changed |= Replace(level, level < levels ? FootprintAt(level, position, ahead) : Footprint{}, set);
    }
    if (changed) {
      position_ = position;
      ahead_ = ahead;
    }
    return changed;
  }

  void Release(SetClaim set) override {
    for (int level = 0; level < static_cast<int>(footprints_.size()); ++level) Replace(level, {}, set);
  }

  Rank RankOf(const ItemKey& key) const override {
    const RegionId id = RegionId::FromKey(key);
    // Among equals the coarser goes first, so that nothing is resident without its parent.
    const double fineness = 1e-4 * (kMaxLevels - id.level);
    if (everything_) return {Tier::kDetail, kMaxDistance + fineness, kMaxDistance + fineness};
    if (footprints_[id.level].whole && id.level > 0) return {Tier::kCover, 0, 0};

    const Gap gap = GapTo(id, position_);
    if (IsLeftBehind(id)) return {Tier::kDetail, kLeftBehind + gap.whole, kLeftBehind + gap.whole};
    if (id.level == 0 && gap.required) {
      // The region underfoot comes before one whose edge the viewer stands on.
      const bool underfoot = footprints_[0].centre == glm::i64vec2(id.x, id.z);
      const double nearness = gap.whole - (underfoot ? 1e-4 : 0);
      return {Tier::kRequired, nearness, nearness};
    }
    const double distance = gap.past_required + 1e-3 * gap.whole + fineness;
    return {Tier::kDetail, distance + std::min(GapTo(id, ahead_).whole, 2.0 * kMaxDistance), distance};
  }

  Box CompleteBounds(absl::FunctionRef<bool(const ItemKey&)> complete) const override {
    const Footprint& footprint = footprints_[0];
    using Rectangle = std::array<Range, 2>;
    const auto all_complete = [&](const Rectangle& regions) {
      const Range columns = regions[0].Intersect(footprint.terrain[0]);
      const Range rows = regions[1].Intersect(footprint.terrain[1]);
      for (int64_t z = rows.first; z <= rows.last; ++z) {
        for (int64_t x = columns.first; x <= columns.last; ++x) {
          if (!complete(RegionId{0, static_cast<int32_t>(x), static_cast<int32_t>(z)}.key())) return false;
        }
      }
      return true;
    };
    Rectangle regions = {Range{footprint.centre[0], footprint.centre[0]},
                         Range{footprint.centre[1], footprint.centre[1]}};
    if (!all_complete(regions)) return {};

    // Push out whichever side is nearest the viewer, until each is stopped.
    std::vector<std::pair<int, bool>> open = {{0, false}, {0, true}, {1, false}, {1, true}};
    const auto edge = [&](int axis, bool high) {
      return grid_.RegionStart(axis, 0, high ? regions[axis].last + 1 : regions[axis].first);
    };
    const auto room = [&](const std::pair<int, bool>& side) {
      return std::abs(edge(side.first, side.second) - position_[side.first]);
    };
    while (!open.empty()) {
      const auto side = std::ranges::min_element(open, {}, room);
      const auto [axis, high] = *side;
      const int64_t next = high ? regions[axis].last + 1 : regions[axis].first - 1;
      const auto limit =
          static_cast<int64_t>(std::ceil(required_radius_ / grid_.RegionMetres(axis, 0))) + kBoundsSlack;
      Rectangle line = regions;
      line[axis] = {next, next};
      if (std::abs(next - footprint.centre[axis]) > limit || !all_complete(line)) {
        open.erase(side);
      } else {
        (high ? regions[axis].last : regions[axis].first) = next;
      }
    }

    Box box = Box::Everywhere();
    for (int axis = 0; axis < 2; ++axis) {
      if (regions[axis].first > footprint.terrain[axis].first) box.min[2 * axis] = edge(axis, false);
      if (regions[axis].last < footprint.terrain[axis].last) box.max[2 * axis] = edge(axis, true);
    }
    return box;
  }

 private:
  // From a point to a region, in widths of that region.
  struct Gap {
    double whole;          // In a straight line.
    double past_required;  // Less the required radius, and measured as the viewer's shape would.
    bool required;
  };

  Gap GapTo(const RegionId& id, const glm::dvec2& point) const {
    glm::dvec2 whole;
    glm::dvec2 past;
    for (int axis = 0; axis < 2; ++axis) {
      const double metres = grid_.RegionMetres(axis, id.level);
      const double offset =
          (point[axis] - grid_.RegionStart(axis, id.level, axis == 0 ? id.x : id.z)) / metres;
      whole[axis] = std::clamp(std::max(-offset, offset - 1), 0.0, 1e12);
      past[axis] = std::max(0.0, whole[axis] - required_radius_ / metres);
    }
    const double square = std::max(past[0], past[1]);
    // The viewer may be up to one interval away from where ranks were last refreshed.
    return {std::hypot(whole[0], whole[1]), reach_.circle ? std::hypot(past[0], past[1]) : square,
            square <= kRankInterval};
  }

  // Whether a region is only retained, and would not be wanted after a small step either.
  bool IsLeftBehind(const RegionId& id) const {
    const Footprint& footprint = footprints_[id.level];
    if (footprint.RowAt(id.z).At(id.x) == Strength::kWant) return false;
    glm::i64vec2 offset(id.x, id.z);
    for (int axis = 0; axis < 2; ++axis) {
      const double step = kBorderMargin * grid_.RegionMetres(axis, id.level);
      offset[axis] -= std::clamp(offset[axis], grid_.RegionAt(axis, id.level, position_[axis] - step),
                                 grid_.RegionAt(axis, id.level, position_[axis] + step));
    }
    return !footprint.wanted.Row(offset[1]).Contains(offset[0]);
  }

  bool FarApart(const glm::dvec2& a, const glm::dvec2& b) const {
    return std::abs(a[0] - b[0]) > kRankInterval * grid_.RegionMetres(0, 0) ||
           std::abs(a[1] - b[1]) > kRankInterval * grid_.RegionMetres(1, 0);
  }

  Footprint FootprintAt(int level, const glm::dvec2& position, const glm::dvec2& ahead) const {
    Footprint footprint = {.terrain = {grid_.Regions(0, level), grid_.Regions(1, level)},
                           .whole = everything_ || CoversWorld(grid_, reach_, level),
                           .wanted = WantedWindow(reach_, level),
                           .retained = RetainedWindow(reach_, level)};
    for (int axis = 0; axis < 2; ++axis) {
      const int64_t centre = grid_.RegionAt(axis, level, position[axis]);
      footprint.centre[axis] = centre;
      footprint.ahead[axis] = std::clamp<int64_t>(grid_.RegionAt(axis, level, ahead[axis]),
                                                  centre - reach_.hysteresis, centre + reach_.hysteresis);
    }
    return footprint;
  }

  bool Replace(int level, const Footprint& footprint, SetClaim set) {
    if (footprint == footprints_[level]) return false;
    ReportChanges(level, footprints_[level], footprint, set);
    footprints_[level] = footprint;
    return true;
  }

  const Grid grid_;
  std::vector<Footprint> footprints_;
  Reach reach_;
  bool everything_ = false;
  double required_radius_ = 0;
  // As of the last refresh of ranks.
  glm::dvec2 position_{0};
  glm::dvec2 ahead_{0};
};

}  // namespace

Policy TerrainPolicy(const Grid& grid) {
  return {ItemKind::kRegion, [grid] { return std::make_unique<TerrainInterest>(grid); }};
}

}  // namespace vicinity
