// A viewer that takes small steps is served from the rims of its rules. After each step, what it holds is
// compared with a test of every object.
#include <gtest/gtest.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <set>

#include "daemon/interest/object_interest.h"
#include "tests/daemon/sim/dice.h"
#include "tests/support/seeds.h"

namespace vicinity::test {
namespace {

constexpr int kObjects = 600;
constexpr double kHalfWidth = 70;

class Stroll : public Dice {
 public:
  Stroll(uint64_t seed, const ObjectRule& rule) : Dice(seed), rule_(rule), centre_(seed % 2 == 0 ? 9e9 : 0) {
    for (uint64_t number = 0; number < kObjects; ++number) {
      objects_.push_back({.key = {ItemKind::kObject, 0, number}});
      Replace(objects_.back());
    }
    viewer_.position = centre_;
    viewer_.rules = std::make_shared<const std::vector<ObjectRule>>(1, rule);
  }

  void Step(int number) {
    if (Below(20) == 0) pace_ = Near(Below(5) == 0 ? 4 : 0.7);
    if (Below(10) == 0) viewer_.zoom *= Between(0.98, 1.02);
    if (Below(6) > 0) viewer_.position = glm::clamp(viewer_.position + pace_, centre_ - 30.0, centre_ + 30.0);

    // Which objects move changes slowly, so they start, and come to rest.
    std::vector<ObjectState> changes;
    for (int i = 0; i < kObjects / 10; ++i) {
      ObjectState& object = objects_[(number * 2 + i) % kObjects];
      if (object.body == nullptr) continue;
      object.pose.position += Near(Below(50) == 0 ? 40 : 2);
      changes.push_back(object);
    }
    if (Below(15) == 0) changes.push_back(Replace(objects_[Below(kObjects)]));
    space_.Apply(changes);
    if (number % 4 == 0) space_.Expire(Time() + std::chrono::seconds(number), {});

    Update();
    while (space_.TakeRequest()) {
      Page page;
      std::ranges::copy_if(objects_, std::back_inserter(page.objects),
                           [](const ObjectState& object) { return object.body != nullptr; });
      space_.Loaded(page);
      Update();
    }
  }

  void Check() {
    for (const ObjectState& object : objects_) {
      const bool was = expected_.erase(object.key) > 0;
      if (Reaches(object, (was ? 1 + rule_.hysteresis : 1) / viewer_.zoom)) expected_.insert(object.key);
      ASSERT_EQ(held_.contains(object.key), expected_.contains(object.key)) << ItemName(object.key);
    }
  }
  int crossings() const { return crossings_; }

 private:
  glm::dvec3 Near(double most) { return {Between(-most, most), Between(-most, most), Between(-most, most)}; }

  const ObjectState& Replace(ObjectState& object) {
    const auto body = std::make_shared<ObjectBody>();
    body->description.revision = ++revision_;
    body->radius = Between(0, Below(30) == 0 ? 12 : 2);
    object.body = Below(5) > 0 ? body : nullptr;
    object.pose.position = centre_ + Near(kHalfWidth);
    return object;
  }

  bool Reaches(const ObjectState& object, double scale) const {
    if (object.body == nullptr) return false;
    glm::dvec3 gap = glm::max(glm::abs(object.pose.position - viewer_.position) - object.body->radius, 0.0);
    if (rule_.flat) gap.y = 0;
    if (!rule_.half_extents) return glm::length(gap) <= rule_.radius * scale;
    return glm::all(glm::lessThanEqual(gap, *rule_.half_extents * scale));
  }

  void Update() {
    interest_->Update(viewer_, [&](const ItemKey& key, Strength strength) {
      ++crossings_;
      EXPECT_TRUE(strength == Strength::kNone ? held_.erase(key) > 0 : held_.insert(key).second);
    });
  }

  const ObjectRule rule_;
  const glm::dvec3 centre_;
  std::vector<ObjectState> objects_;
  uint64_t revision_ = 0;
  Viewer viewer_;
  glm::dvec3 pace_{0.5, 0, 0};
  ObjectSpace space_;
  ObjectScope scope_{space_};
  std::unique_ptr<Interest> interest_ = ObjectRulesPolicy(scope_).make_interest();
  std::set<ItemKey> held_;
  std::set<ItemKey> expected_;
  int crossings_ = 0;
};

TEST(SmallStepsTest, ASensorHoldsExactlyWhatItReachesAmongObjectsThatStartAndStop) {
  const std::vector<ObjectRule> rules = {
      {.flat = true, .radius = 30, .hysteresis = 0.25},
      {.flat = true, .radius = 20, .hysteresis = 2},
      {.flat = true, .radius = 6},
      {.radius = 40, .hysteresis = 0.1},
      {.flat = true, .half_extents = glm::dvec3(40, 1, 15), .hysteresis = 0.2},
      {.half_extents = glm::dvec3(35, 5, 30)}};
  for (uint64_t seed = 1; seed <= SeedCount(2); ++seed) {
    for (size_t rule = 0; rule < rules.size(); ++rule) {
      Stroll stroll(seed, rules[rule]);
      for (int step = 0; step < 600; ++step) {
        stroll.Step(step);
        ASSERT_NO_FATAL_FAILURE(stroll.Check()) << "seed " << seed << " rule " << rule << " step " << step;
      }
      EXPECT_GT(stroll.crossings(), 50);
    }
  }
}

}  // namespace
}  // namespace vicinity::test
