#include "daemon/bake/district.h"

#include <algorithm>
#include <array>
#include <glm/trigonometric.hpp>
#include <mutex>

#include "proto/status_macros.h"

namespace vicinity {
namespace {

// Which of the site's dice are for what.
enum Purpose : uint8_t { kLayout, kLots, kPaving };

// The pieces of one block, in world space.
struct Plan {
  struct Entry {
    glm::dvec2 position;
    Piece piece;
  };

  glm::i64vec2 cell{0};
  std::vector<Entry> entries;  // By X.
};

class District final : public Placer {
 public:
  District(const Site& site, std::unique_ptr<Layout> layout)
      : site_(site),
        layout_(std::move(layout)),
        axis_(AxisOf(glm::radians(site.placement().district().angle()))) {
    double off_centre = 0;
    const auto allow_for = [&](const Site::Model& model, double scale) {
      const Oblong footprint = FootprintOf(model);
      off_centre = std::max(off_centre, scale * glm::length(footprint.centre));
      ground_reach_ =
          std::max(ground_reach_, scale * glm::length(glm::abs(footprint.centre) + footprint.half));
    };
    for (const Site::Model& model : site.mix()) allow_for(model, site.max_scale());
    if (site.street()) allow_for(*site.street(), PavingScale(site));
    // The last is for rounding.
    margin_ = layout_->wander() + off_centre + 0.01;
  }

  void Place(const MapRect& rect, Ground& ground, std::vector<Instance>& instances) const override {
    const MapRect wanted = rect.Intersect(site_.bounds());
    if (wanted.empty()) return;
    const glm::dvec2 back(axis_[0], -axis_[1]);
    const MapRect in_layout =
        Oblong{Turned(wanted.centre(), back), back, wanted.size() / 2.0}.Bounds().Grown(margin_);
    PlaceCells(glm::i64vec2(glm::floor(in_layout.min / layout_->pitch())),
               glm::i64vec2(glm::floor(in_layout.max / layout_->pitch())) + int64_t{1}, wanted, ground,
               instances);
  }

  double ground_reach() const override { return ground_reach_; }

  double MaxScale(const Site& site, const Site::Model& model) const override {
    if (!site.street() || site.street()->index != model.index) return site.max_scale();
    const bool builds =
        std::ranges::any_of(site.mix(), [&](const Site::Model& other) { return other.index == model.index; });
    return std::max(PavingScale(site), builds ? site.max_scale() : 0);
  }

 private:
  static constexpr int64_t kCacheSide = 4;

  // From `first` up to but not including `end`. Halving passes over the empty parts of a plot at little cost.
  void PlaceCells(const glm::i64vec2& first, const glm::i64vec2& end, const MapRect& rect, Ground& ground,
                  std::vector<Instance>& instances) const {
    const MapRect cells{glm::dvec2(first) * layout_->pitch(), glm::dvec2(end) * layout_->pitch()};
    const MapRect part =
        Oblong{Turned(cells.centre(), axis_), axis_, cells.size() / 2.0 + margin_}.Bounds().Intersect(rect);
    if (part.empty() || site_.Covers(part) == Coverage::kNone) return;
    const glm::i64vec2 count = end - first;
    if (count == glm::i64vec2(1)) return PlaceBlock(*PlanAt(first), rect, ground, instances);
    const int axis = count[0] >= count[1] ? 0 : 1;
    glm::i64vec2 low_end = end;
    glm::i64vec2 high_first = first;
    low_end[axis] = high_first[axis] = first[axis] + count[axis] / 2;
    PlaceCells(first, low_end, rect, ground, instances);
    PlaceCells(high_first, end, rect, ground, instances);
  }

  void PlaceBlock(const Plan& plan, const MapRect& rect, Ground& ground,
                  std::vector<Instance>& instances) const {
    auto entry = std::ranges::partition_point(
        plan.entries, [&](const Plan::Entry& other) { return other.position[0] < rect.min[0]; });
    for (; entry != plan.entries.end() && entry->position[0] < rect.max[0]; ++entry) {
      const auto& [position, piece] = *entry;
      if (!rect.Contains(position) || !site_.Contains(position) || !IsInPlot(piece)) continue;
      Instance instance{.id = piece.id,
                        .position = {position[0], 0, position[1]},
                        .scale = static_cast<float>(piece.scale),
                        .model = piece.model->index};
      if ((piece.address ? SettleBuilding : SettleTile)(site_, piece, ground, instance))
        instances.push_back(instance);
    }
  }

  // A building's street must be too, or it would face nothing.
  bool IsInPlot(const Piece& piece) const {
    if (site_.Covers(piece.footprint.Corners()) != Coverage::kAll) return false;
    if (!piece.address) return true;
    const Oblong street{*piece.address, axis_, glm::dvec2(site_.placement().district().street_width() / 2)};
    return site_.Covers(street.Corners()) == Coverage::kAll;
  }

  // A block is larger than most queries, and those come near one another.
  std::shared_ptr<const Plan> PlanAt(const glm::i64vec2& cell) const {
    const size_t slot = (cell[0] & (kCacheSide - 1)) * kCacheSide + (cell[1] & (kCacheSide - 1));
    if (const std::lock_guard lock(mutex_); cache_[slot] != nullptr && cache_[slot]->cell == cell)
      return cache_[slot];
    auto plan = std::make_shared<const Plan>(MakePlan(cell));
    const std::lock_guard lock(mutex_);
    return cache_[slot] = std::move(plan);
  }

  Plan MakePlan(const glm::i64vec2& cell) const {
    const Block block = layout_->BlockAt(cell);
    const auto dice = [&](Purpose purpose) { return site_.dice().With(purpose).With(cell[0]).With(cell[1]); };
    std::vector<Piece> pieces;
    BuildOnLots(site_, block, dice(kLots), pieces);
    if (site_.street()) PaveStreets(site_, block, dice(kPaving), pieces);
    Plan plan{.cell = cell, .entries = {}};
    plan.entries.reserve(pieces.size());
    for (Piece& piece : pieces) {
      Oblong& footprint = piece.footprint;
      footprint.centre = Turned(footprint.centre, axis_);
      footprint.axis = Turned(footprint.axis, axis_);
      if (piece.address) piece.address = Turned(*piece.address, axis_);
      plan.entries.push_back(
          {footprint.centre - Turned(FootprintOf(*piece.model).centre * piece.scale, footprint.axis), piece});
    }
    std::ranges::sort(plan.entries, {},
                      [](const Plan::Entry& entry) { return std::pair(entry.position[0], entry.piece.id); });
    return plan;
  }

  const Site& site_;
  const std::unique_ptr<Layout> layout_;
  const glm::dvec2 axis_;  // The layout's +X, in the world.
  double margin_ = 0;      // How far from its cell the position of a block's piece can be.
  double ground_reach_ = 0;
  mutable std::mutex mutex_;
  mutable std::array<std::shared_ptr<const Plan>, kCacheSide * kCacheSide> cache_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Placer>> MakeDistrict(const Site& site) {
  absl::StatusOr<std::unique_ptr<Layout>> layout = MakeLayout(site.placement(), site.dice().With(kLayout));
  if (!layout.ok()) return layout.status();
  VIC_RETURN_IF_ERROR(CheckBuildingsFit(site));
  if (site.street()) VIC_RETURN_IF_ERROR(CheckStreetModel(site));
  return std::make_unique<District>(site, *std::move(layout));
}

}  // namespace vicinity
