#include "daemon/survey/search.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numeric>

#include "proto/status_macros.h"

namespace vicinity::survey {
namespace {

// In the units of Pace.
constexpr double kUsualWork = 30e6;
constexpr double kGroundWork = 20;

// Steps along the longer side of the first grid, which is always visited, and of the last.
constexpr double kFewestSteps = 4;
constexpr double kMostSteps = 64;
constexpr double kLeastStep = 16;

// For each figure. A search that has climbed from the first few is not cut short.
constexpr size_t kSeedsForEach = 16;
constexpr size_t kNeededSeeds = 3;
constexpr double kSpotStride = 64;
constexpr double kLeastStride = 2;
// At one stride. It ends the climb of a slope that goes on for ever.
constexpr int kMostMoves = 6;

constexpr std::array kStates = {&Reading::with_hysteresis, &Reading::on_arrival};

}  // namespace

uint64_t Figure::Of(const Rooms& held) const {
  if (index > 0) {
    const Room& room = held[kItemKinds[(index - 1) / 2]];
    return index % 2 == 1 ? room.slots : room.bytes;
  }
  uint64_t bytes = 0;
  for (const ItemKind kind : kItemKinds) bytes += held[kind].bytes;
  return bytes;
}

absl::Status Search::Run() {
  limit_ = pace_.spent();
  left_ = kUsualWork * plan_.effort;
  Allow(0.3);
  VIC_RETURN_IF_ERROR(VisitSpots());
  Allow(0.6);
  VIC_RETURN_IF_ERROR(VisitGrids());
  Allow(1);
  return ClimbAll();
}

void Search::Allow(double share) {
  begun_ = pace_.spent();
  left_ += std::max(0.0, limit_ - begun_);
  limit_ = begun_ + share * left_;
  left_ -= share * left_;
}

bool Search::Exhausted() {
  const bool exhausted = pace_.spent() > limit_;
  cut_short_ |= exhausted;
  return exhausted;
}

void Search::Note(const char* activity, double share) {
  pace_.Note(activity, std::clamp((pace_.spent() - begun_) / (limit_ - begun_), share, 1.0));
}

absl::StatusOr<size_t> Search::Go(Place place, double stride) {
  // To the centimetre, so that a place can be printed and typed in again.
  const auto round = [](double metres) { return std::round(metres * 100) / 100 + 0.0; };
  glm::dvec3& at = place.position;
  at.x = round(std::clamp(at.x, plan_.limits.min[0], plan_.limits.max[0]));
  at.z = round(std::clamp(at.z, plan_.limits.min[1], plan_.limits.max[1]));
  if (place.on_ground) {
    if (const std::optional<Surface> surface = ground_.At(OnMap(at))) at.y = surface->height + plan_.height;
    VIC_RETURN_IF_ERROR(ground_.status());
    pace_.Spend(kGroundWork);
  }
  at.y = round(at.y);
  const auto [known, added] = visited_.try_emplace({at.x, at.y, at.z}, visits_.size());
  if (added) {
    VIC_ASSIGN_OR_RETURN(const Reading reading, gauge_.Measure(at));
    visits_.push_back({place, reading, stride});
  }
  return known->second;
}

absl::Status Search::VisitSpots() {
  for (size_t i = 0; i < census_.spots.size() && (i < census_.sure_spots || !Exhausted()); ++i) {
    Note("Hot spots", static_cast<double>(i) / static_cast<double>(census_.spots.size()));
    VIC_RETURN_IF_ERROR(Go(census_.spots[i], kSpotStride).status());
  }
  return absl::OkStatus();
}

glm::i64vec2 Search::PointsOf(double step) const { return {glm::round(plan_.grid.size() / step) + 1.0}; }

absl::Status Search::VisitGrids() {
  const double longer = std::max(plan_.grid.size()[0], plan_.grid.size()[1]);
  std::vector<double> steps = {plan_.step > 0 ? plan_.step : longer / kFewestSteps};
  while (plan_.step == 0 && steps.back() / 2 >= std::max(kLeastStep, longer / kMostSteps))
    steps.push_back(steps.back() / 2);
  if (plan_.step > 0) {
    left_ += limit_ - begun_;
    limit_ = kInfinity;
  }
  double total = 0;
  for (const double step : steps) total += static_cast<double>(PointsOf(step)[0] * PointsOf(step)[1]);
  double done = 0;
  for (const double step : steps) {
    const glm::i64vec2 points = PointsOf(step);
    // A grid that may be cut short skips from row to row, so that it favours no side of the map.
    int64_t skip = step_ > 0 ? points[1] * 3 / 8 : 1;
    while (std::gcd(skip, points[1]) != 1) ++skip;
    for (int64_t row = 0; row < points[1]; ++row) {
      const int64_t z = row * skip % points[1];
      for (int64_t x = 0; x < points[0]; ++x) {
        if (step_ > 0 && Exhausted()) return absl::OkStatus();
        Note("Grid", done++ / total);
        const glm::dvec2 at = glm::min(plan_.grid.min + glm::dvec2(x, z) * step, plan_.grid.max);
        VIC_RETURN_IF_ERROR(
            Go({{at[0], census_.usual_height, at[1]}, /*on_ground=*/true}, step / 2).status());
      }
    }
    step_ = step;
  }
  limit_ = plan_.step > 0 ? pace_.spent() : limit_;
  return absl::OkStatus();
}

std::vector<size_t> Search::Seeds(Figure figure, Rooms Reading::* state) const {
  std::vector<size_t> order(visits_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto amount = [&](size_t visit) { return figure.Of(visits_[visit].reading.*state); };
  std::ranges::stable_sort(order, std::greater(), amount);
  // Else the flat top of one hill would take them all.
  const double apart = std::max(2 * kSpotStride, std::min(plan_.spread, glm::length(plan_.grid.size()) / 4));
  std::vector<size_t> seeds;
  for (const size_t visit : order) {
    if (seeds.size() == kSeedsForEach || amount(visit) == 0) break;
    const auto near = [&](size_t seed) {
      return glm::distance(visits_[seed].place.position, visits_[visit].place.position) < apart;
    };
    if (std::ranges::none_of(seeds, near)) seeds.push_back(visit);
  }
  return seeds;
}

absl::Status Search::ClimbAll() {
  struct Start {
    size_t rank;
    size_t visit;
    Figure figure;
    Rooms Reading::* state;
  };
  std::vector<Start> starts;
  for (const auto state : kStates) {
    for (Figure figure; figure.index < Figure::kCount; ++figure.index) {
      size_t rank = 0;
      for (const size_t visit : Seeds(figure, state)) starts.push_back({rank++, visit, figure, state});
    }
  }
  std::ranges::stable_sort(starts, {}, &Start::rank);
  for (size_t i = 0; i < starts.size(); ++i) {
    Note("Refining", static_cast<double>(i) / static_cast<double>(starts.size()));
    const bool was_cut_short = cut_short_;
    VIC_RETURN_IF_ERROR(Climb(starts[i].visit, starts[i].figure, starts[i].state));
    if (starts[i].rank >= kNeededSeeds) cut_short_ = was_cut_short;
  }
  return absl::OkStatus();
}

absl::Status Search::Climb(size_t from, Figure figure, Rooms Reading::* state) {
  static constexpr std::array<std::array<double, 3>, 10> kDirections = {{{1, 0, 0},
                                                                         {-1, 0, 0},
                                                                         {0, 0, 1},
                                                                         {0, 0, -1},
                                                                         {1, 0, 1},
                                                                         {-1, 0, -1},
                                                                         {1, 0, -1},
                                                                         {-1, 0, 1},
                                                                         {0, 1, 0},
                                                                         {0, -1, 0}}};
  const auto amount = [&](size_t visit) { return figure.Of(visits_[visit].reading.*state); };
  const bool on_ground = visits_[from].place.on_ground;
  double stride = std::min(visits_[from].stride, std::max(kSpotStride, step_ / 2));
  int moves = 0;
  while (stride >= kLeastStride) {
    size_t best = from;
    for (const auto& [x, y, z] : kDirections) {
      if (on_ground && y != 0) continue;
      if (Exhausted()) return absl::OkStatus();
      const glm::dvec3 position = visits_[from].place.position + glm::dvec3(x, y, z) * stride;
      VIC_ASSIGN_OR_RETURN(const size_t next, Go({position, on_ground}, stride));
      if (amount(next) > amount(best)) best = next;
    }
    if (std::exchange(from, best) != best && ++moves < kMostMoves) continue;
    stride /= 2;
    moves = 0;
  }
  return absl::OkStatus();
}

const Visit& Search::Worst(Figure figure, Rooms Reading::* state) const {
  return *std::ranges::max_element(visits_, {},
                                   [&](const Visit& visit) { return figure.Of(visit.reading.*state); });
}

std::vector<Place> Search::WorstPlaces() const {
  std::vector<Place> places;
  for (const auto state : kStates) {
    for (Figure figure; figure.index < Figure::kCount; ++figure.index)
      places.push_back(Worst(figure, state).place);
  }
  return places;
}

std::vector<uint64_t> Search::Heat(Figure figure) const {
  const glm::i64vec2 size = points();
  std::vector<uint64_t> heat(size[0] * size[1]);
  for (const Visit& visit : visits_) {
    const glm::dvec2 at = OnMap(visit.place.position);
    if (plan_.grid.DistanceTo(at) > step_ / 2) continue;
    const glm::i64vec2 point = glm::clamp(glm::i64vec2(glm::round((at - plan_.grid.min) / step_)),
                                          glm::i64vec2(0), size - int64_t{1});
    uint64_t& most = heat[point[1] * size[0] + point[0]];
    most = std::max(most, figure.Of(visit.reading.with_hysteresis));
  }
  return heat;
}

}  // namespace vicinity::survey
