#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "daemon/instances/terrain_ground.h"
#include "daemon/survey/gauge.h"
#include "daemon/survey/hot_spots.h"

namespace vicinity::survey {

// One number of a Reading.
struct Figure {
  // Memory, and then the slots and the bytes of each kind.
  static constexpr size_t kCount = 1 + 2 * kItemKinds.size();

  static Figure Memory() { return {0}; }
  static Figure Slots(ItemKind kind) { return {2 * static_cast<size_t>(kind) - 1}; }
  static Figure Bytes(ItemKind kind) { return {2 * static_cast<size_t>(kind)}; }

  uint64_t Of(const Rooms& held) const;

  size_t index = 0;
};

struct Visit {
  Place place;
  Reading reading;
  // The first stride of a climb from here.
  double stride = 0;
};

struct SearchPlan {
  // Of the grid, and of all that is visited.
  MapRect grid;
  MapRect limits;
  // These three are as in GetBudgetRequest.
  double step = 0;
  double height = 0;
  double effort = 1;
  // Places nearer to one another than this may hold the same objects.
  double spread = 0;
};

// Looks for the places at which each figure is highest: at the hot spots, on ever finer grids, and then
// uphill from the best of those. Each of the three has its share of the work, and passes on what it leaves.
// One thread.
class Search {
 public:
  // All must outlive it.
  Search(const Subject& subject, const Census& census, const SearchPlan& plan, Gauge& gauge, Pace& pace)
      : census_(census), plan_(plan), gauge_(gauge), pace_(pace), ground_(subject.terrain()) {}

  absl::Status Run();

  // After a Run() that went well. Of equals, the first that was visited.
  const Visit& Worst(Figure figure, Rooms Reading::* state) const;
  // Those of all figures.
  std::vector<Place> WorstPlaces() const;
  // As in Budget.Figure.heat.
  std::vector<uint64_t> Heat(Figure figure) const;
  // Of the finest grid that was visited in full.
  double step() const { return step_; }
  glm::i64vec2 points() const { return PointsOf(step_); }
  size_t visits() const { return visits_.size(); }
  bool cut_short() const { return cut_short_; }

 private:
  absl::Status VisitSpots();
  absl::Status VisitGrids();
  absl::Status ClimbAll();
  absl::Status Climb(size_t from, Figure figure, Rooms Reading::* state);
  // The highest visits that are well apart.
  std::vector<size_t> Seeds(Figure figure, Rooms Reading::* state) const;
  // Returns its index in `visits_`. A place is measured only once.
  absl::StatusOr<size_t> Go(Place place, double stride);

  glm::i64vec2 PointsOf(double step) const;
  // Lets the next stage use this share of the work that is left.
  void Allow(double share);
  bool Exhausted();
  // Shows the further of `share` and the part of the stage's work that is spent.
  void Note(const char* activity, double share);

  const Census& census_;
  const SearchPlan& plan_;
  Gauge& gauge_;
  Pace& pace_;
  TerrainGround ground_;
  std::vector<Visit> visits_;
  std::map<std::array<double, 3>, size_t> visited_;
  double step_ = 0;
  double left_ = 0;  // Beyond `limit_`.
  double begun_ = 0;
  double limit_ = 0;
  bool cut_short_ = false;
};

}  // namespace vicinity::survey
