// Candidates are points in the map times a third axis, density. A scatter takes those below its own density,
// so raising that only adds instances, and nothing else about the placement decides where they stand.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "daemon/bake/placer.h"
#include "proto/population.h"

namespace vicinity {
namespace {

// The third axis is cut into bands. Each has its own grid, whose cells are a quarter as wide as those of the
// band before and hold the candidates from kFirst to kEnd. So a cell is never nearly empty, whatever the
// density.
constexpr double kWidestCell = 1 << 20;
constexpr int kFirst = 4;
constexpr int kEnd = 64;

struct Candidate {
  glm::dvec2 point;
  double density;
  Dice dice;
};

// The density of candidates that leaves `density` once each has given way to the earlier ones that were kept
// within `spacing`. The chance of being kept is Schaaf and Talbot's fit for random sequential adsorption of
// discs.
double CandidateDensity(double density, double spacing) {
  constexpr double kJammed = 0.547;
  constexpr int kSteps = 256;
  const double filled = density * std::numbers::pi * spacing * spacing / 4 / kJammed;
  double sum = 0;
  for (int step = 0; step < kSteps; ++step) {
    const double x = filled * (step + 0.5) / kSteps;
    sum += 1 / ((1 - x) * (1 - x) * (1 - x) * (1 + x * (0.812 + x * (0.4258 + x * 0.0716))));
  }
  return density * (sum / kSteps);
}

// Sorts candidates into those that keep their spacing and those that do not, as far as `known` tells.
class Thinning {
 public:
  enum class Fate : uint8_t { kKept, kDropped, kUnknown };

  // `known` is where all candidates are at hand.
  Thinning(const MapRect& known, double spacing, size_t count)
      : known_(known),
        inner_(known.Grown(-spacing)),
        spacing_(spacing),
        cell_(
            std::max(spacing, std::sqrt(known.size()[0] * known.size()[1] / static_cast<double>(count + 1)))),
        columns_(static_cast<int64_t>(known.size()[0] / cell_) + 3),
        heads_(columns_ * (static_cast<int64_t>(known.size()[1] / cell_) + 3), -1) {}

  // Call it in order of density.
  Fate Add(const glm::dvec2& point) {
    const glm::dvec2 cell = (point - known_.min) / cell_;
    const int64_t own = (static_cast<int64_t>(cell[1]) + 1) * columns_ + static_cast<int64_t>(cell[0]) + 1;
    Fate fate = inner_.Contains(point) ? Fate::kKept : Fate::kUnknown;
    for (int near = 0; near < 9; ++near) {
      for (int32_t index = heads_[own + (near / 3 - 1) * columns_ + near % 3 - 1]; index >= 0;
           index = standing_[index].next) {
        const glm::dvec2 gap = standing_[index].point - point;
        if (gap[0] * gap[0] + gap[1] * gap[1] >= spacing_ * spacing_) continue;
        if (standing_[index].fate == Fate::kKept) return Fate::kDropped;
        fate = Fate::kUnknown;
      }
    }
    standing_.push_back({point, std::exchange(heads_[own], static_cast<int32_t>(standing_.size())), fate});
    return fate;
  }

 private:
  struct Standing {
    glm::dvec2 point;
    int32_t next;
    Fate fate;
  };

  const MapRect known_;
  const MapRect inner_;
  const double spacing_;
  const double cell_;
  const int64_t columns_;
  std::vector<int32_t> heads_;
  std::vector<Standing> standing_;
};

class Scatter final : public Placer {
 public:
  explicit Scatter(const Site& site)
      : site_(site),
        spacing_(site.placement().scatter().spacing()),
        density_(CandidateDensity(DensityOf(site.placement()), spacing_)) {}

  void Place(const MapRect& rect, Ground& ground, std::vector<Instance>& instances) const override {
    const MapRect within = rect.Intersect(site_.bounds());
    const Coverage coverage = site_.Covers(within);
    if (coverage == Coverage::kNone) return;
    const v1::Placement& placement = site_.placement();
    for (auto& [point, density, dice] : spacing_ > 0 ? Spaced(within) : Candidates(within)) {
      if (coverage != Coverage::kAll && !site_.Contains(point)) continue;
      const std::optional<Surface> surface = site_.Footing(point, ground);
      if (!surface) continue;
      Instance& instance = instances.emplace_back();
      instance.id = Site::NewId(dice);
      instance.model = site_.ChooseModel(dice).index;
      instance.scale = static_cast<float>(site_.ChooseScale(dice));
      instance.orientation = Orient(site_.ChooseTurn(dice), surface->normal, placement.align());
      instance.position = {point[0], surface->height + placement.offset(), point[1]};
    }
  }

 private:
  std::vector<Candidate> Candidates(const MapRect& rect) const {
    std::vector<Candidate> candidates;
    for (int band = 0;; ++band) {
      const double side = std::ldexp(kWidestCell, -2 * band);
      const double limit = density_ * side * side;
      const int first = band == 0 ? 0 : kFirst;
      if (limit <= first) return candidates;
      const glm::i64vec2 low(glm::floor(rect.min / side));
      const glm::i64vec2 high(glm::ceil(rect.max / side));
      for (int64_t z = low[1]; z < high[1]; ++z) {
        const Dice row = site_.dice().With(band).With(z);
        for (int64_t x = low[0]; x < high[0]; ++x) {
          Dice cell = row.With(x);
          for (int index = first; index < kEnd && index < limit; ++index) {
            Dice dice(cell.Next());
            const double rank = index + dice.Unit();
            const double across = dice.Unit();
            const glm::dvec2 point =
                glm::dvec2(static_cast<double>(x) + across, static_cast<double>(z) + dice.Unit()) * side;
            if (rank < limit && rect.Contains(point))
              candidates.push_back({point, rank / (side * side), dice});
          }
        }
      }
    }
  }

  // Candidates outside the plot take their room too, or moving its edge would set off changes far inside.
  std::vector<Candidate> Spaced(const MapRect& rect) const {
    // Whether one is kept may hang on a chain of earlier ones, which is rarely longer than this.
    for (int reach = 5;; reach *= 2) {
      const MapRect known = rect.Grown(reach * spacing_);
      std::vector<Candidate> candidates = Candidates(known);
      std::ranges::sort(candidates, {}, [](const Candidate& each) {
        return std::tuple(each.density, each.point[0], each.point[1]);
      });
      Thinning thinning(known, spacing_, candidates.size());
      std::vector<Candidate> kept;
      const bool decided = std::ranges::all_of(candidates, [&](const Candidate& candidate) {
        const Thinning::Fate fate = thinning.Add(candidate.point);
        if (!rect.Contains(candidate.point)) return true;
        if (fate == Thinning::Fate::kKept) kept.push_back(candidate);
        return fate != Thinning::Fate::kUnknown;
      });
      if (decided) return kept;
    }
  }

  const Site& site_;
  const double spacing_;
  const double density_;  // Of candidates.
};

}  // namespace

std::unique_ptr<Placer> MakeScatter(const Site& site) { return std::make_unique<Scatter>(site); }

}  // namespace vicinity
