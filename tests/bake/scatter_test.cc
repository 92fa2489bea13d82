#include <gmock/gmock.h>
#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <map>
#include <numbers>

#include "daemon/bake/lod_plan.h"
#include "daemon/bake/placer.h"
#include "tests/support/forest.h"

namespace vicinity {
namespace {

using Placed = std::map<uint64_t, Instance>;

// Level up to x = 0, and then ever steeper: the slope is x / 100.
class Bowl final : public Ground {
 public:
  std::optional<Surface> At(const glm::dvec2& point) override {
    const double x = std::max(0.0, point[0]);
    return Surface{x * x / 200, glm::normalize(glm::dvec3(-x / 100, 1, 0))};
  }
};

v1::Placement Square(double low, double high, double density, double spacing = 0) {
  v1::Placement placement;
  placement.set_name("wood");
  test::AddRectangle(*placement.mutable_plot(), low, low, high, high);
  placement.add_mix()->set_weight(1);
  placement.mutable_scatter()->set_density(density);
  placement.mutable_scatter()->set_spacing(spacing);
  return placement;
}

// In `pieces` x `pieces` rectangles, from the far corner on.
Placed Place(const v1::Placement& placement, int pieces = 1) {
  std::vector<Site::Model> mix(placement.mix_size());
  for (uint32_t index = 0; index < mix.size(); ++index) mix[index].index = index;
  const Site site(placement, mix, std::nullopt);
  const MapRect all = site.bounds().Grown(1);
  const auto corner = [&](int x, int z) {
    return all.min + all.size() * glm::dvec2(x, z) / static_cast<double>(pieces);
  };
  Bowl ground;
  std::vector<Instance> instances;
  for (int piece = pieces * pieces - 1; piece >= 0; --piece)
    MakeScatter(site)->Place(
        {corner(piece % pieces, piece / pieces), corner(piece % pieces + 1, piece / pieces + 1)}, ground,
        instances);
  Placed placed;
  for (const Instance& instance : instances) placed[instance.id] = instance;
  EXPECT_EQ(placed.size(), instances.size());
  return placed;
}

// `some` is exactly those of `all` that pass the test.
void ExpectSubset(const Placed& all, const Placed& some, const std::function<bool(const glm::dvec3&)>& test) {
  size_t count = 0;
  for (const auto& [id, instance] : all) {
    ASSERT_EQ(some.contains(id), test(instance.position))
        << instance.position.x << ", " << instance.position.z;
    if (!some.contains(id)) continue;
    const Instance& same = some.at(id);
    ASSERT_TRUE(same.position == instance.position && same.model == instance.model &&
                same.scale == instance.scale && same.orientation == instance.orientation);
    ++count;
  }
  EXPECT_EQ(count, some.size());
  EXPECT_GT(count, 0U);
}

TEST(Scatter, HasItsDensityEverywhereAtEveryScale) {
  for (const double density : {1e-9, 3e-6, 0.0039, 0.01, 0.26, 4.0, 100.0}) {
    const double side = std::sqrt(16000 / density);
    std::array<int, 16> counts{};
    for (const auto& [id, instance] : Place(Square(-side / 3, side * 2 / 3, density))) {
      const glm::ivec2 cell((OnMap(instance.position) + side / 3) / side * 4.0);
      ++counts.at(cell[0] + 4 * cell[1]);
    }
    // Four standard deviations of a Poisson count.
    for (const int count : counts) EXPECT_NEAR(count, 1000, 127) << density;
  }
}

TEST(Scatter, DoesNotDependOnHowItIsCutUp) {
  for (const double spacing : {0.0, 3.0, 5.0}) {
    const v1::Placement placement = Square(-150, 100, 0.02, spacing);
    for (const int pieces : {2, 7, 23})
      ExpectSubset(Place(placement), Place(placement, pieces), [](const glm::dvec3&) { return true; });
  }
}

// Saved games name instances by id, so these may never change.
// Saves name instances by id. The sums are of format 1, and must never change.
TEST(Scatter, GivesTheSameIdsAndPlacesInEveryVersion) {
  for (const auto& [spacing, expected] :
       {std::pair(0.0, 15132833059804351319U), std::pair(4.0, 15946032052945424155U)}) {
    uint64_t sum = 0;
    for (const auto& [id, instance] : Place(Square(-50, 50, 0.02, spacing)))
      sum = sum * 31 + id + std::llround(instance.position.x * 1e3) +
            7 * std::llround(instance.position.z * 1e3);
    EXPECT_EQ(sum, expected);
  }
}

TEST(Scatter, KeepsItsSpacingAndStillReachesItsDensity) {
  for (const auto& [density, expected] :
       {std::pair(0.005, 0.005), std::pair(0.025, 0.025), std::pair(9.0, 0.53 / 16)}) {
    std::vector<glm::dvec2> points;
    for (const auto& [id, instance] : Place(Square(-500, 0, density, 4), 3))
      points.push_back(OnMap(instance.position));
    EXPECT_NEAR(static_cast<double>(points.size()) / (500 * 500) / expected, 1, 0.05) << density;
    std::ranges::sort(points, {}, [](const glm::dvec2& point) { return point[0]; });
    for (size_t i = 0; i < points.size(); ++i) {
      for (size_t j = i + 1; j < points.size() && points[j][0] - points[i][0] < 4; ++j)
        ASSERT_GE(glm::distance(points[i], points[j]), 4);
    }
  }
}

TEST(Scatter, AMovedCornerOrAHigherDensityLeavesTheRestInPlace) {
  for (const double spacing : {0.0, 4.0}) {
    v1::Placement placement = Square(0, 200, 0.02, spacing);
    const Placed before = Place(placement);
    const Placed denser = Place(Square(0, 200, 0.03, spacing));
    EXPECT_TRUE(std::ranges::all_of(before, [&](const auto& each) { return denser.contains(each.first); }));
    placement.mutable_plot()->mutable_rings(0)->set_points(0, 100);
    ExpectSubset(before, Place(placement, 3), [](const glm::dvec3& at) { return at.x > 100 - at.z / 2; });
    placement.set_seed(1);
    EXPECT_TRUE(std::ranges::none_of(Place(placement),
                                     [&](const auto& each) { return before.contains(each.first); }));
  }
}

TEST(Scatter, HolesMasksAndExclusionsCutExactly) {
  const Placed all = Place(Square(-100, 100, 0.3));
  v1::Placement placement = Square(-100, 100, 0.3);
  v1::Ring& diamond = *placement.mutable_plot()->add_rings();
  for (const double value : {0, -40, -40, 0, 0, 40, 40, 0}) diamond.add_points(value);
  v1::Circle& circle = *placement.add_exclusions()->add_circles();
  circle.set_x(70);
  circle.set_z(-90);
  circle.set_radius(35);
  test::AddRectangle(*placement.add_exclusions(), -200, 60, 0, 62);
  ExpectSubset(all, Place(placement, 19), [](const glm::dvec3& at) {
    return std::abs(at.x) + std::abs(at.z) > 40 && std::hypot(at.x - 70, at.z + 90) > 35 &&
           !(at.x < 0 && at.z > 60 && at.z < 62);
  });

  v1::Placement masked = Square(0, 1, 0.3);
  masked.clear_plot();
  v1::Mask& mask = *masked.mutable_plot()->mutable_mask();
  mask.set_x(-50);
  mask.set_z(-20);
  mask.set_pixel_x(10);
  mask.set_pixel_z(30);
  mask.set_width(9);
  mask.set_depth(2);
  mask.set_bits("\x03\x00\x00\x01", 4);
  ExpectSubset(all, Place(masked, 11), [](const glm::dvec3& at) {
    return (at.x > -50 && at.x < -30 && at.z > -20 && at.z < 10) ||
           (at.x > 30 && at.x < 40 && at.z > 10 && at.z < 40);
  });
}

TEST(Scatter, KeepsToItsSlopeAndAltitude) {
  v1::Placement placement = Square(-20, 150, 0.1);
  const Placed all = Place(placement);
  placement.mutable_slope()->set_min(10);
  placement.mutable_slope()->set_max(45);
  ExpectSubset(all, Place(placement), [](const glm::dvec3& at) {
    return at.x > 100 * std::tan(std::numbers::pi / 18) && at.x < 100;
  });
  placement.clear_slope();
  placement.mutable_altitude()->set_min(2);
  placement.mutable_altitude()->set_max(32);
  ExpectSubset(all, Place(placement), [](const glm::dvec3& at) { return at.x > 20 && at.x < 80; });
}

TEST(Scatter, MixesByWeightAndKeepsItsRanges) {
  v1::Placement placement = Square(0, 100, 1);
  placement.add_mix()->set_weight(3);
  placement.mutable_scale()->set_min(2);
  placement.mutable_scale()->set_max(3);
  placement.mutable_rotation()->set_min(80);
  placement.mutable_rotation()->set_max(100);
  placement.set_offset(-0.25);
  placement.set_align(1);
  const Placed placed = Place(placement);
  double second = 0;
  double scales = 0;
  for (const auto& [id, instance] : placed) {
    const auto& [x, y, z, w] = instance.orientation;
    const glm::dquat turn(w, x, y, z);
    const Surface surface = Bowl().At(OnMap(instance.position)).value();
    ASSERT_DOUBLE_EQ(instance.position.y, surface.height - 0.25);
    ASSERT_LT(glm::distance(turn * glm::dvec3(0, 1, 0), surface.normal), 1e-6);
    // A quarter turn about +Y takes +X to -Z, which the tilt about Z leaves alone.
    ASSERT_LT((turn * glm::dvec3(1, 0, 0)).z, -std::cos(glm::radians(10.01)));
    ASSERT_TRUE(instance.scale >= 2 && instance.scale <= 3);
    second += instance.model;
    scales += instance.scale;
  }
  EXPECT_NEAR(second / static_cast<double>(placed.size()), 0.75, 0.02);
  EXPECT_NEAR(scales / static_cast<double>(placed.size()), 2.5, 0.02);
}

TEST(LodPlan, SizesGroupsByExtentAndCountAndHalvesInBetween) {
  const auto tiers = [](const std::vector<LodNeeds>& lods, double density) {
    std::vector<std::tuple<double, uint32_t, double>> plain;
    for (const LodTier& tier : PlanTiers(lods, density))
      plain.emplace_back(tier.side, tier.lod, tier.split_distance);
    return plain;
  };
  using Tiers = std::vector<std::tuple<double, uint32_t, double>>;
  // 100 m asks for 128, and 2,000 instances at 0.01 for 447 m and so 512.
  EXPECT_EQ(tiers({{60, 20, 1, 40}, {200, 100, 1, 40}, {800, 1, 2000, 40}}, 0.01),
            (Tiers{{512, 2, 200}, {256, 2, 200}, {128, 1, 60}, {64, 1, 60}, {32, 0, 0}}));
  // A coarser LOD never has smaller groups.
  EXPECT_EQ(tiers({{60, 256, 0, 40}, {200, 16, 1, 40}}, 0.01), (Tiers{{256, 1, 60}, {256, 0, 0}}));
  // By default a quarter of the distance, but 4 MiB at most.
  EXPECT_EQ(tiers({{1000, 0, 0, 40}}, 0.01), (Tiers{{256, 0, 0}}));
  EXPECT_EQ(tiers({{1000, 0, 0, 10000}}, 0.01), (Tiers{{128, 0, 0}}));
}

}  // namespace

}  // namespace vicinity
