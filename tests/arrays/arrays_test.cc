#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <random>
#include <set>
#include <stdexcept>

#include "tests/arrays/parts.h"

namespace vicinity::test {
namespace {

using arrays::Handle;
using arrays::Has;
using testing::ElementsAre;
using testing::UnorderedElementsAre;
using Pairs = std::vector<std::pair<int, int>>;

// Each object's x names it: markers 1, rocks 11 and 12, balls 21 to 23, ghosts 31.
Scene SmallScene() {
  Scene scene;
  scene.add(Ghost({31}, {1}, {"ghost.png"}));
  for (const int x : {21, 22, 23}) scene.add(Position{x}, Circle{}, Velocity{1});
  for (const int x : {11, 12}) scene.add(Rock({x}, {}));
  scene.add(Marker({1}));
  return scene;
}

std::vector<int> Places(const Scene& scene) {
  std::vector<int> places;
  scene.for_each([&](const Position& position) { places.push_back(position.x); });
  return places;
}

TEST(TypedArrays, AddPicksTheArrayOfTheType) {
  const Scene scene = SmallScene();
  EXPECT_EQ(scene.size(), 7);
  EXPECT_EQ(scene.size<Rock>(), 2);
  const std::span<const Ball> balls = scene.array<Ball>();
  ASSERT_EQ(balls.size(), 3);
  EXPECT_EQ(balls[2].x, 23);
  EXPECT_THAT(Places(scene), ElementsAre(1, 11, 12, 21, 22, 23, 31));
}

TEST(TypedArrays, ForEachVisitsOnlyArraysThatTheFunctionIsValidFor) {
  Scene scene = SmallScene();
  scene.for_each(Update, 100);
  EXPECT_THAT(Places(scene), ElementsAre(1, 11, 12, 121, 122, 123, 131));
  // Neither body would compile for the other types.
  scene.for_each([](Has<Circle, Velocity> auto& object) { object.x = object.radius + object.speed; });
  scene.for_each([](auto& object) -> decltype(object.file.clear()) { object.x = object.file.size(); });
  scene.for_each([](Rock& rock, int by) { rock.x += by; }, 5);
  EXPECT_THAT(Places(scene), ElementsAre(1, 16, 17, 2, 2, 2, 9));
}

TEST(TypedArrays, ForEachPairVisitsEachValidPairOnce) {
  Pairs pairs;
  SmallScene().for_each_pair([&](Has<Circle, Velocity> auto& a, Has<Circle> auto& b) {
    static_assert(std::is_same_v<decltype(a), Ball&> && !Has<decltype(b), Sprite>);
    pairs.emplace_back(a.x, b.x);
  });
  const Pairs expected = {{21, 11}, {21, 12}, {22, 11}, {22, 12}, {23, 11},
                          {23, 12}, {21, 22}, {21, 23}, {22, 23}};
  EXPECT_THAT(pairs, testing::UnorderedElementsAreArray(expected));
}

TEST(TypedArrays, APairThatIsValidBothWaysComesOnceUnlessOrdered) {
  const Scene scene = SmallScene();
  std::multiset<std::set<int>> unordered;
  scene.for_each_pair([&](const Position& a, const Position& b) { unordered.insert({a.x, b.x}); });
  std::multiset<std::pair<int, int>> ordered;
  scene.for_each_ordered_pair([&](const Position& a, const Position& b) { ordered.emplace(a.x, b.x); });
  for (const int a : Places(scene)) {
    for (const int b : Places(scene)) {
      EXPECT_EQ(unordered.count({a, b}), a == b ? 0 : 1);
      EXPECT_EQ(ordered.count({a, b}), a == b ? 0 : 1);
    }
  }
}

TEST(TypedArrays, AnObjectRemovedDuringIterationIsNotVisitedAndTheRestAre) {
  Scene scene = SmallScene();
  std::vector<int> visited;
  scene.for_each([&](Position& position) {
    if (position.x == 21) {
      EXPECT_TRUE(scene.remove(position));
      EXPECT_FALSE(scene.remove(position));
      EXPECT_TRUE(scene.remove(scene.array<Ball>()[1]));
      EXPECT_TRUE(scene.remove(scene.array<Rock>()[0]));
      EXPECT_THAT(Places(scene), ElementsAre(1, 12, 23, 31));
      EXPECT_EQ(scene.size(), 4);
    }
    visited.push_back(position.x);
  });
  EXPECT_THAT(visited, ElementsAre(1, 11, 12, 21, 23, 31));
  EXPECT_EQ(scene.array<Ball>().size(), 1);
  EXPECT_THAT(Places(scene), ElementsAre(1, 12, 23, 31));
}

TEST(TypedArrays, ARemovedObjectIsInNoLaterPair) {
  Scene scene = SmallScene();
  Pairs hits;
  scene.for_each_pair([&](Ball& bullet, Rock& target) {
    hits.emplace_back(bullet.x, target.x);
    scene.remove(bullet);
    scene.remove(target);
  });
  EXPECT_EQ(hits, (Pairs{{21, 11}, {22, 12}}));
  EXPECT_THAT(Places(scene), ElementsAre(1, 23, 31));
}

TEST(TypedArrays, AddingDuringIterationMovesNothing) {
  Scene scene = SmallScene();
  int visits = 0;
  scene.for_each([&](Ghost& ghost) {
    ++visits;
    const Handle first = scene.add(ghost);
    const Ghost* waiting = scene.find<Ghost>(first);
    for (int i = 0; i < 1000; ++i) scene.add(ghost);
    EXPECT_EQ(&ghost, scene.array<Ghost>().data());
    EXPECT_EQ(scene.find<Ghost>(first), waiting);
    EXPECT_EQ(scene.handle_of(*waiting), first);
  });
  EXPECT_EQ(visits, 1);
  ASSERT_EQ(scene.array<Ghost>().size(), 1002);
  EXPECT_EQ(scene.array<Ghost>().back().file, "ghost.png");
}

TEST(TypedArrays, AnObjectGoesFromStaticToMovingAndBackUnderOneHandle) {
  Scene scene = SmallScene();
  const Handle handle = scene.add(Rock({50}, {9}));
  EXPECT_EQ(scene.convert<Ball>(handle, Velocity{4})->radius, 9);
  EXPECT_EQ(scene.find<Rock>(handle), nullptr);
  scene.for_each(Update, 1);
  scene.for_each([&](Ball& ball) {
    if (ball.radius == 9) scene.convert<Rock>(ball);
  });
  scene.for_each(Update, 1);
  ASSERT_NE(scene.find<Rock>(handle), nullptr);
  EXPECT_EQ(scene.find<Position>(handle)->x, 54);
  EXPECT_EQ(scene.find<Velocity>(handle), nullptr);
  EXPECT_THAT(Places(scene), UnorderedElementsAre(1, 11, 12, 54, 23, 24, 25, 33));
}

TEST(TypedArrays, ConvertingToItsOwnTypeReplacesOnlyWhatIsGiven) {
  Scene scene;
  const Handle handle = scene.add(Ghost({1}, {2}, {"ghost.png"}));
  const Ghost* ghost = scene.convert<Ghost>(handle, Velocity{7});
  EXPECT_EQ(std::tuple(ghost->x, ghost->speed, ghost->file), std::tuple(1, 7, "ghost.png"));
  EXPECT_EQ(scene.size(), 1);
}

TEST(TypedArrays, AStaleHandleOrAStrangerNamesNothing) {
  Scene scene;
  const Handle stale = scene.add(Marker({1}));
  scene.clear();
  EXPECT_TRUE(scene.empty());
  const Handle fresh = scene.add(Marker({2}));
  for (const Handle handle : {stale, Handle{}, Handle{1000, 1}}) {
    EXPECT_EQ(scene.find<Position>(handle), nullptr);
    EXPECT_EQ(scene.convert<Rock>(handle), nullptr);
    EXPECT_FALSE(scene.visit(handle, Translate, 1));
    EXPECT_FALSE(scene.remove(handle));
  }
  EXPECT_FALSE(scene.remove(Marker({2})));
  EXPECT_FALSE(scene.visit(fresh, Update, 1));
  EXPECT_TRUE(scene.visit(fresh, Translate, 1));
  EXPECT_THAT(Places(scene), ElementsAre(3));
}

TEST(TypedArrays, AnExceptionEndsTheIterationCleanly) {
  Scene scene = SmallScene();
  const auto fail = [&](Rock& rock) {
    scene.convert<Marker>(rock);
    throw std::runtime_error("stop");
  };
  EXPECT_THROW(scene.for_each(fail), std::runtime_error);
  EXPECT_EQ(scene.array<Marker>().size(), 2);
  EXPECT_EQ(scene.array<Rock>().size(), 1);
}

TEST(TypedArrays, HoldsPlainAndMoveOnlyStructsAndDestroysThem) {
  struct Owner {
    std::shared_ptr<int> shared;
    std::unique_ptr<int> unique;
  };
  const auto token = std::make_shared<int>();
  arrays::TypedArrays<Position, Owner> first;
  const Handle handle = first.add(Owner{token});
  first.add(Owner{token});
  auto second = std::move(first);
  EXPECT_TRUE(second.remove(handle));
  EXPECT_EQ(token.use_count(), 2);
  second.for_each([&](Owner& owner) { second.remove(owner); });
  EXPECT_EQ(token.use_count(), 1);
}

TEST(TypedArrays, ACopyHasTheSameHandlesAndItsOwnObjects) {
  Scene scene;
  const Handle handle = scene.add(Marker({1}));
  Scene copy = scene;
  copy.visit(handle, Translate, 1);
  EXPECT_THAT(Places(scene), ElementsAre(1));
  EXPECT_THAT(Places(copy), ElementsAre(2));
}

// The same changes to a scene and to a map from each object's x to its handle and type.
class RandomChanges {
 public:
  explicit RandomChanges(int seed) : random_(seed) {}

  void Change() {
    const size_t choice = random_() % 8;
    if (choice < 3 || model_.empty()) {
      model_[next_] = {scene_.add(Ghost({next_}, {}, {std::string(40, 'g')})), false};
      ++next_;
      return;
    }
    const auto chosen = std::next(model_.begin(), random_() % model_.size());
    auto& [handle, is_rock] = chosen->second;
    if (choice < 6) {
      ASSERT_TRUE(choice == 3 ? scene_.remove(handle) : scene_.remove(*scene_.find<Position>(handle)));
      EXPECT_FALSE(scene_.contains(handle));
      due_.erase(chosen->first);
      model_.erase(chosen);
      return;
    }
    is_rock = !is_rock;
    ASSERT_TRUE(is_rock ? scene_.convert<Rock>(handle) != nullptr : scene_.convert<Ghost>(handle) != nullptr);
    due_.erase(chosen->first);
  }

  void ChangeWhileIterating() {
    for (const auto& [x, state] : model_) due_.insert(x);
    scene_.for_each([&](const Position& position) {
      EXPECT_EQ(due_.erase(position.x), 1);
      if (random_() % 3 == 0) Change();
      Compare();
    });
    EXPECT_THAT(due_, testing::IsEmpty());
  }

  void ChangeWhilePairing() {
    for (const auto& [x, state] : model_) due_.insert(x);
    std::set<std::pair<int, int>> seen;
    scene_.for_each_pair([&](const Position& a, const Position& b) {
      EXPECT_TRUE(due_.contains(a.x) && due_.contains(b.x));
      EXPECT_TRUE(seen.insert(std::minmax(a.x, b.x)).second);
      if (random_() % 20 == 0) Change();
    });
    for (const int a : due_) {
      for (const int b : due_) EXPECT_EQ(seen.contains({a, b}), a < b);
    }
    due_.clear();
  }

  void Compare() {
    ASSERT_EQ(scene_.size(), model_.size());
    for (const auto& [x, state] : model_) {
      const Position* position = scene_.find<Position>(state.first);
      ASSERT_NE(position, nullptr);
      EXPECT_EQ(position->x, x);
      EXPECT_EQ(scene_.handle_of(*position), state.first);
      EXPECT_EQ(scene_.find<Rock>(state.first) != nullptr, state.second);
    }
  }

 private:
  std::mt19937 random_;
  Scene scene_;
  std::map<int, std::pair<Handle, bool>> model_;
  std::set<int> due_;  // There when the iteration began, and neither removed nor converted since.
  int next_ = 0;
};

TEST(TypedArrays, RandomChangesInAndOutOfIterationMatchAMap) {
  for (int seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    RandomChanges changes(seed);
    for (int round = 0; round < 30; ++round) {
      for (int i = 0; i < 20; ++i) changes.Change();
      changes.ChangeWhileIterating();
      changes.ChangeWhilePairing();
      changes.Compare();
    }
  }
}

}  // namespace
}  // namespace vicinity::test
