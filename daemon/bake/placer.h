// What a scatter and the layout of a district have in common. What they place depends on their inputs alone:
// never on the rectangle that is asked for, or on what was asked before.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "daemon/bake/plot.h"

namespace vicinity {

struct Instance {
  uint64_t id = 0;
  glm::dvec3 position{0};
  std::array<float, 4> orientation = {0, 0, 0, 1};
  float scale = 1;
  uint32_t model = 0;  // An index into the population's.
};

struct Surface {
  double height = 0;
  glm::dvec3 normal{0, 1, 0};
};

// The level-0 terrain. One thread.
class Ground {
 public:
  virtual ~Ground() = default;
  // Empty in a hole and past the edge.
  virtual std::optional<Surface> At(const glm::dvec2& point) = 0;
};

// Random numbers that are a function of a few integers, and the same on every machine: SplitMix64.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}
  // Other dice, for a cell or a lot, say. These are left as they are.
  Dice With(int64_t part) const {
    return Dice(Dice(Dice(*this).Next() ^ static_cast<uint64_t>(part)).Next());
  }

  uint64_t Next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }
  // From 0 up to but not including 1.
  double Unit() { return static_cast<double>(static_cast<int64_t>(Next() >> 11)) * 0x1p-53; }
  double Between(double low, double high) { return low + (high - low) * Unit(); }

 private:
  uint64_t state_;
};

// One placement, made ready. Any thread.
class Site {
 public:
  struct Model {
    uint32_t index = 0;  // In the population.
    Box bounds;          // Of all its LODs.
  };

  // `placement` must be valid and outlive it. `mix` has a model for each of its choices.
  Site(const v1::Placement& placement, std::vector<Model> mix, std::optional<Model> street);

  const v1::Placement& placement() const { return placement_; }
  std::span<const Model> mix() const { return mix_; }
  const std::optional<Model>& street() const { return street_; }
  // From its name and seed.
  const Dice& dice() const { return dice_; }
  double max_scale() const { return placement_.has_scale() ? placement_.scale().max() : 1; }

  // Of its plot, less its exclusions.
  const MapRect& bounds() const { return plot_.bounds(); }
  bool Contains(const glm::dvec2& point) const;
  Coverage Covers(const MapRect& rect) const;
  Coverage Covers(const std::array<glm::dvec2, 4>& corners) const;

  // Each takes one throw, whatever the placement says, so no setting changes what the others give.
  static uint64_t NewId(Dice& dice);
  const Model& ChooseModel(Dice& dice) const;
  double ChooseScale(Dice& dice) const;
  // Radians.
  double ChooseTurn(Dice& dice) const;

  // What an instance stands on at this point, without the offset. Empty if the placement's limits keep it
  // out.
  std::optional<Surface> Footing(const glm::dvec2& point, Ground& ground) const;

 private:
  template <typename Shape>
  Coverage CoversShape(const Shape& shape) const;

  const v1::Placement& placement_;
  const std::vector<Model> mix_;
  const std::optional<Model> street_;
  const Dice dice_;
  const Plot plot_;
  std::vector<Plot> exclusions_;
  std::vector<double> shares_;  // Of the weights, summed up to each choice.
  // Of a normal's Y, from the slope.
  double least_up_ = 0;
  double most_up_ = 1;
};

// Turned by `turn` radians about +Y, and then tilted `align` of the way towards `normal`.
std::array<float, 4> Orient(double turn, const glm::dvec3& normal, double align);

// Any thread.
class Placer {
 public:
  virtual ~Placer() = default;
  // Appends the instances whose positions lie in `rect`, which is finite. All lie within the site's bounds.
  virtual void Place(const MapRect& rect, Ground& ground, std::vector<Instance>& instances) const = 0;
  // The most metres from an instance at which the ground has a say in it.
  virtual double ground_reach() const { return 0; }
  // The largest scale that it gives one of the site's models.
  virtual double MaxScale(const Site& site, const Site::Model& /*model*/) const { return site.max_scale(); }
};

// `site` must outlive the results.
std::unique_ptr<Placer> MakeScatter(const Site& site);
// InvalidArgument, naming the district, for a layout that does not exist or buildings that do not fit.
absl::StatusOr<std::unique_ptr<Placer>> MakeDistrict(const Site& site);

}  // namespace vicinity
