#include <gtest/gtest.h>

#include <memory>

#include "tests/arrays/parts.h"

namespace vicinity::test {
namespace {

using arrays::Can;
using arrays::Children;
using arrays::Combined;
using arrays::Convert;

TEST(Components, CombineIntoAPlainStruct) {
  struct Tag {};
  static_assert(sizeof(Combined<Position, Tag, Circle, Velocity>) == 3 * sizeof(int));
  static_assert(std::is_trivially_copyable_v<Ball> && !std::is_polymorphic_v<Ball>);
  static_assert(std::is_same_v<decltype(Combined(Position(), Circle())), Rock>);
  static_assert(!std::is_convertible_v<Ball, Rock>);
  constexpr Ball kBall = {{.x = 3}, {.radius = 4}, {.speed = 5}};
  EXPECT_EQ(std::tuple(kBall.x, kBall.radius, kBall.speed), std::tuple(3, 4, 5));
  EXPECT_EQ(Ball().radius, 1);
}

TEST(Components, WithoutInitialisersStartAtZero) {
  struct Bare {
    int value;
  };
  constexpr Combined<Position, Bare> kObject;
  EXPECT_EQ(kObject.value, 0);
}

TEST(Components, BuildOnWhatAnEarlierOneExposes) {
  Ball ball = {{10}, {2}, {3}};
  Update(ball, 4);
  std::string canvas;
  Draw(std::as_const(ball), canvas);
  EXPECT_EQ(canvas, "circle 2 at 22;");
}

TEST(Components, AnythingThatExposesAMethodMeetsTheNeedForIt) {
  struct Angle {
    int degrees = 350;
    void Translate(int by) { degrees = (degrees + by) % 360; }
  };
  Combined<Angle, Velocity> wheel = {{}, {15}};
  Update(wheel, 2);
  EXPECT_EQ(wheel.degrees, 20);
}

struct Spy {
  bool sees_position = false;
  bool sees_circle = false;

  void Update(auto& earlier, int /*ticks*/) {
    sees_position = arrays::Has<decltype(earlier), Position>;
    sees_circle = arrays::Has<decltype(earlier), Circle>;
  }
};

TEST(Components, DoNotSeeLaterOnes) {
  Combined<Position, Spy, Circle> object;
  Update(object, 1);
  EXPECT_TRUE(object.sees_position);
  EXPECT_FALSE(object.sees_circle);
}

TEST(Components, MethodsOfOneNameRunFromFirstToLast) {
  std::string canvas;
  const Combined<Position, Circle, Velocity, Sprite> over = {{7}, {2}, {}, {"a.png"}};
  Draw(over, canvas);
  const Combined<Position, Sprite, Circle> under = {{8}, {"b.png"}, {3}};
  Draw(under, canvas);
  EXPECT_EQ(canvas, "circle 2 at 7;a.png;b.png;circle 3 at 8;");
}

struct Mass {
  using Needs = arrays::Needs<arrays::Exposed<test::Accelerate, int>>;
  int kilograms = 1;

  int Accelerate(auto& earlier, int force) const {
    test::Accelerate(earlier, force / kilograms);
    return force / kilograms;
  }
};

TEST(Components, AMethodThatReturnsAValueStandsInForTheEarlierOnes) {
  Combined<Position, Velocity, Mass, Circle> cart = {{}, {1}, {10}, {}};
  EXPECT_EQ(Accelerate(cart, 50), 5);
  EXPECT_EQ(cart.speed, 6);
}

TEST(Components, AMethodIsValidOnlyWhereAComponentTakesItsArguments) {
  static_assert(!Can<Rock, Update, int> && !Can<Ball, Update, std::string> && !Can<Ball, Update>);
  static_assert(!Can<const Ball, Translate, int> && Can<const Ball, Draw, std::string>);
  Position plain = {1};
  Translate(plain, 2);
  EXPECT_EQ(plain.x, 3);
}

TEST(Components, GetTellsMembersOfOneNameApart) {
  struct Target {
    int x = 0;
  };
  Combined<Position, Target> arrow = {{1}, {2}};
  arrays::Get<Target>(arrow).x += 10;
  EXPECT_EQ(arrays::Get<Position>(arrow).x, 1);
  EXPECT_EQ(arrays::Get<Target>(std::as_const(arrow)).x, 12);
}

VICINITY_METHOD(Centre);

struct Flock : Children<Rock> {
  int Centre() const { return (children.front().x + children.back().x) / 2; }
};

TEST(Components, MethodsGoOnToChildrenAtAnyDepth) {
  using Group = Combined<Flock, Velocity>;
  Group group;
  group.children = {{{0}, {1}}, {{10}, {2}}};
  group.speed = 100;
  Combined<Children<Group>, Sprite> world = {{{group}}, {"sky.png"}};
  Update(world, 1);
  std::string canvas;
  Draw(std::as_const(world), canvas);
  EXPECT_EQ(canvas, "circle 1 at 100;circle 2 at 110;sky.png;");
  EXPECT_EQ(Centre(world.children[0]), 105);
  static_assert(!Can<decltype(world), Centre> && !Can<Children<Marker>, Update, int>);
}

struct Node;
struct Branches {
  std::vector<Node> nodes;
  void Translate(int by);
};
struct Node : Combined<Position, Branches> {};
void Branches::Translate(int by) {
  for (Node& node : nodes) test::Translate(node, by);
}

TEST(Components, AnObjectMayHoldOthersOfItsOwnType) {
  Node root;
  root.nodes.emplace_back().nodes.emplace_back().x = 5;
  Translate(root, 2);
  EXPECT_EQ(root.x, 2);
  EXPECT_EQ(root.nodes[0].nodes[0].x, 7);
}

TEST(Components, ConversionKeepsWhatIsSharedAndDefaultsTheRest) {
  const Rock rock = {{5}, {6}};
  EXPECT_EQ(Convert<Ball>(rock).speed, 0);
  const auto ball = Convert<Ball>(rock, Velocity{7}, Position{8});
  EXPECT_EQ(std::tuple(ball.x, ball.radius, ball.speed), std::tuple(8, 6, 7));
  const auto ghost = Convert<Ghost>(ball);
  EXPECT_EQ(std::tuple(ghost.x, ghost.speed, ghost.file), std::tuple(8, 7, ""));
}

TEST(Components, ConversionMovesThemAndMakesNamedTypes) {
  struct Cargo {
    explicit Cargo(int tons) : load(std::make_unique<int>(tons)) {}
    std::unique_ptr<int> load;
  };
  struct Parked : Combined<Position, Cargo> {};
  struct Driving : Combined<Position, Velocity, Cargo> {
    using Combined::Combined;
  };
  auto driving = Convert<Driving>(Marker({4}), Cargo(9));
  const int* load = driving.load.get();
  const auto parked = Convert<Parked>(std::move(driving));
  EXPECT_EQ(parked.x, 4);
  EXPECT_EQ(parked.load.get(), load);
}

}  // namespace
}  // namespace vicinity::test
