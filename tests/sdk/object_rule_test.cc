// Which objects a viewer gets, and in what order.
#include <cmath>
#include <random>

#include "tests/sdk/object_test.h"

namespace vicinity::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using ObjectRules = ObjectTest;

// For objects that are not turned, and rules without hysteresis.
bool Chooses(const Rule& rule, const Vec3& viewer, const ObjectSpec& object) {
  const std::array from = {viewer.x, viewer.y, viewer.z};
  const std::array at = {object.position.x, object.position.y, object.position.z};
  const std::array half = {object.half_extents.x, object.half_extents.y, object.half_extents.z};
  const Vec3 box = rule.half_extents.value_or(Vec3{});
  double square = 0;
  for (int axis = 0; axis < 3 && rule.policy != Policy::kAll; ++axis) {
    if (axis == 1 && rule.dimensions == 2) continue;
    const double reach = half[axis] + object.radius;
    const double gap = std::max(0.0, std::abs(at[axis] - from[axis]) - reach);
    const auto chunk = [](double metres) { return std::floor(metres / 64); };
    if (rule.policy == Policy::kChunk) {
      if (chunk(at[axis] + reach) < chunk(from[axis] - rule.radius) ||
          chunk(at[axis] - reach) > chunk(from[axis] + rule.radius))
        return false;
    } else if (rule.half_extents) {
      if (gap > std::array{box.x, box.y, box.z}[axis]) return false;
    } else {
      square += gap * gap;
    }
  }
  return square <= rule.radius * rule.radius;
}

TEST_F(ObjectRules, ANewViewerGetsWhatIsWithin128MetresWithEveryField) {
  const ObjectSpec cart = {.id = "cart",
                           .type = "véhicule",
                           .position = {100, 2, -3},
                           .orientation = {0, 2, 0, 0},
                           .radius = 0.5,
                           .half_extents = {1, 2, 3},
                           .tags = {"wood", "old"},
                           .persistent = std::string("a\0b", 3),
                           .transient = "seventeen letters"};
  Put({cart, {.id = "near", .position = {0, 127, 0}}, {.id = "far", .position = {0, 129, 0}}});
  Game game(world);
  const Viewer viewer = game.Place({}, {});
  EXPECT_TRUE(viewer.ready());
  EXPECT_EQ(game.objects.resident(), (Names{"cart", "near"}));
  EXPECT_EQ(game.objects.PollOf("load cart"), game.objects.PollOf("show cart"));

  game.client->SetOrigin({90, 0, 0});
  const Object seen = game.Find("cart");
  const ObjectSpec copy = seen.Copy();
  EXPECT_EQ(
      std::tie(copy.type, copy.tags, copy.persistent, copy.transient, copy.radius, copy.half_extents.z),
      std::tie(cart.type, cart.tags, cart.persistent, cart.transient, cart.radius, cart.half_extents.z));
  EXPECT_EQ(std::tuple(seen.position.z, seen.orientation.y, seen.local[0]), std::tuple(-3.0, 1.0F, 10.0F));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(seen.persistent().data()) % 16, 0U);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(seen.transient().data()) % 16, 0U);
  EXPECT_TRUE(seen.HasTag("old") && !seen.HasTag("new"));
  EXPECT_EQ(game.Find("near").orientation.w, 1);
}

TEST_F(ObjectRules, PoliciesSwitchedLiveAgreeWithBruteForceWhileEverythingMoves) {
  std::mt19937 random(4);
  const auto metres = [&](double most) { return std::uniform_real_distribution(-most, most)(random); };
  const auto place = [&] { return Vec3{metres(400), metres(150), metres(400)}; };
  std::vector<ObjectSpec> objects = Row("o", 300);
  for (ObjectSpec& object : objects) {
    object.position = place();
    object.radius = std::abs(metres(3));
    if (random() % 10 == 0) object.half_extents = {std::abs(metres(150)), 1, std::abs(metres(20))};
  }
  Put(objects);
  const std::vector<Rule> choices = {{.radius = 150},
                                     {.dimensions = 2, .radius = 90},
                                     {.half_extents = Vec3{200, 30, 80}},
                                     {.dimensions = 2, .half_extents = Vec3{40, 0, 120}},
                                     {.policy = Policy::kChunk, .radius = 70},
                                     {.policy = Policy::kChunk, .dimensions = 2, .radius = 20},
                                     {.policy = Policy::kAll}};
  Game game(world, {.settings = {.events_per_poll = 50}});
  std::array<Viewer, 3> viewers;
  std::array<std::vector<Rule>, 3> rules;
  std::array<Vec3, 3> positions{};
  for (size_t round = 0; round < 60; ++round) {
    for (int moves = 0; moves < 30; ++moves) {
      ObjectSpec& object = objects[random() % objects.size()];
      ASSERT_TRUE(game.client->MoveObject(ObjectId(object.id), object.position = place()).ok());
    }
    const size_t turn = round % viewers.size();
    if (!viewers[turn] || round % 10 == 0) viewers[turn] = game.client->AddViewer();
    rules[turn] = {choices[round % choices.size()]};
    if (round % 4 == 0) rules[turn].push_back(choices[random() % 6]);
    for (Rule& rule : rules[turn]) rule.hysteresis = 0;
    ASSERT_TRUE(viewers[turn].SetRules(rules[turn]).ok());
    if (round % 2 == 0) positions[turn] = place();
    viewers[turn].MoveTo(positions[turn]);
    game.Settle();

    Names all;
    for (size_t index = 0; index < viewers.size() && viewers[index]; ++index) {
      Names expected;
      for (const ObjectSpec& object : objects) {
        for (const Rule& rule : rules[index]) {
          if (Chooses(rule, positions[index], object)) expected.insert(object.id);
        }
      }
      ASSERT_EQ(game.objects.HeldBy(viewers[index].handle()), expected) << "round " << round;
      ASSERT_TRUE(viewers[index].ready()) << "round " << round;
      all.merge(expected);
    }
    ASSERT_EQ(game.objects.resident(), all) << "round " << round;
    for (const ObjectSpec& object : objects)
      ASSERT_TRUE(!all.contains(object.id) || game.Find(object.id).position.x == object.position.x);
  }
}

TEST_F(ObjectRules, SwitchingPolicyLeavesAloneWhatBothChoose) {
  Put(Row("o", 10));
  Game game(world);
  Viewer viewer = game.Place({}, {});
  game.Forget();
  for (const Policy policy : {Policy::kAll, Policy::kChunk, Policy::kSensor}) {
    viewer.SetRule({.policy = policy});
    game.Settle();
  }
  EXPECT_THAT(game.objects.Log(), IsEmpty());
  viewer.SetRules({});
  game.Settle();
  EXPECT_THAT(game.objects.resident(), IsEmpty());
}

TEST_F(ObjectRules, AnObjectStaysThroughTheHysteresisBand) {
  Put({{.id = "rock"}});
  Game game(world);
  Viewer viewer = game.Place({}, kAfar);
  viewer.SetRule({.radius = 100, .hysteresis = 0.5});
  std::vector<size_t> counts;
  for (const double x : {101, 99, 101, 149, 151, 149}) {
    viewer.MoveTo({x, 0, 0});
    game.Settle();
    counts.push_back(game.objects.resident().size());
  }
  EXPECT_THAT(counts, ElementsAre(0, 1, 1, 1, 0, 0));
}

TEST_F(ObjectRules, TagsFilterEveryPolicyAlsoWhenAnObjectsTagsChange) {
  Game game(world);
  Viewer viewer = game.Place({}, {});
  for (const Policy policy : {Policy::kSensor, Policy::kChunk, Policy::kAll}) {
    Put({{.id = "wolf", .tags = {"beast"}},
         {.id = "ghost", .tags = {"beast", "secret"}},
         {.id = "guard", .tags = {"person"}},
         {.id = "rock"}});
    viewer.SetRule({.policy = policy, .tags = {"beast", "person"}, .without_tags = {"secret"}});
    game.Settle();
    EXPECT_EQ(game.objects.resident(), (Names{"guard", "wolf"}));
    editor.Apply(Edit()
                     .ChangeObject({.id = "ghost", .tags = {"beast"}}, VIC_OBJECT_TAGS)
                     .ChangeObject({.id = "guard"}, VIC_OBJECT_TAGS));
    game.Settle();
    EXPECT_EQ(game.objects.resident(), (Names{"ghost", "wolf"}));
  }
}

TEST_F(ObjectRules, ZoomingOutReachesFarther) {
  Put({{.id = "near", .position = {150, 0, 0}}, {.id = "far", .position = {700, 0, 0}}});
  Game game(world);
  Viewer viewer = game.Place({}, {});
  for (const Policy policy : {Policy::kSensor, Policy::kChunk}) {
    viewer.SetRule({.policy = policy, .radius = 200});
    for (const auto& [zoom, expected] : {std::pair(0.25, Names{"far", "near"}), {1, {"near"}}, {4, {}}}) {
      ASSERT_TRUE(viewer.SetZoom(zoom).ok());
      game.Settle();
      EXPECT_EQ(game.objects.resident(), expected) << zoom;
    }
  }
}

TEST_F(ObjectRules, AnObjectLoadsOnceAndStaysUntilItsLastReasonGoes) {
  Put({{.id = "well"}});
  Game game(world);
  Viewer first = game.Place({}, {});
  Viewer second = game.Place({}, kAfar);
  const vic_viewer removed = second.handle();
  second.Claim(ObjectId("well"));
  second.Claim(ObjectId("well"));
  game.client->Claim(ObjectId("well"));
  game.Settle();
  std::vector<vic_viewer> holders;
  ASSERT_TRUE(game.client->Holders(game.client->FindObject(ObjectId("well")).value(), holders).ok());
  EXPECT_EQ(holders.size(), 2U);

  first.MoveTo(kAfar);
  game.Settle();
  EXPECT_EQ(game.objects.HeldBy(removed), Names{"well"});
  second = game.Place({}, kAfar);
  game.Settle();
  EXPECT_THAT(game.objects.Log(),
              ElementsAre("load well", "show well", "enter well", "enter well", "leave well", "leave well"));
  EXPECT_EQ(game.Events(VIC_EVENT_LEAVE).at(1).viewer.index, removed.index);
  game.Forget();
  game.client->Release(ObjectId("well"));
  game.Settle();
  EXPECT_THAT(game.objects.Log(), ElementsAre("hide well", "unload well"));

  // This viewer takes the seat of the one that claimed the well.
  const Viewer third = game.Place({}, kAfar);
  EXPECT_THAT(game.objects.resident(), IsEmpty());
}

TEST_F(ObjectRules, AClaimWaitsForItsViewerToBePlacedAndItsObjectToExist) {
  Put({{.id = "early", .position = kAfar}});
  Game game(world);
  Viewer viewer = game.client->AddViewer();
  viewer.Claim(ObjectId("early"));
  viewer.Claim(ObjectId("late"));
  game.Settle();
  EXPECT_THAT(game.objects.resident(), IsEmpty());
  viewer.MoveTo({});
  game.Settle();
  EXPECT_TRUE(viewer.ready());
  Put({{.id = "late", .position = kAfar}});
  viewer.Release(ObjectId("early"));
  game.Settle();
  EXPECT_EQ(game.objects.resident(), Names{"late"});
}

TEST_F(ObjectRules, AViewerIsReadyOnlyWithWhatItsLatestRulesAndClaimsRequire) {
  ASSERT_TRUE(world.Import(GridOf(8, 8)).ok());
  Put({{.id = "key", .position = kAfar},
       {.id = "map", .position = kAfar},
       {.id = "door", .position = {20, 0, 20}}});
  Game game(world, {.settings = {.events_per_poll = 1}});
  Viewer viewer = game.client->AddViewer();
  viewer.SetRules({});
  viewer.MoveTo(Middle(0, 0));
  game.Settle();
  const auto expect_wait_for = [&](const char* id) {
    EXPECT_FALSE(viewer.ready()) << id;
    game.PollUntil([&] { return viewer.ready(); });
    EXPECT_TRUE(game.Find(id)) << id;
    game.Settle();
  };
  ASSERT_TRUE(viewer.ready());
  viewer.Claim(ObjectId("key"));
  expect_wait_for("key");
  game.client->Claim(ObjectId("map"));
  expect_wait_for("map");
  viewer.SetRule({});
  expect_wait_for("door");

  // Changes that come to nothing, or that need no load, must be answered too.
  viewer.SetRules({});
  viewer.SetRule({});
  expect_wait_for("door");
  viewer.Claim(ObjectId("nothing"));
  viewer.Release(ObjectId("nothing"));
  expect_wait_for("door");
  game.client->Claim(ObjectId("door"));
  expect_wait_for("door");
  viewer.SetRule({});
  viewer.Claim(ObjectId("key"));
  viewer.Release(ObjectId("key"));
  EXPECT_TRUE(viewer.ready());
}

TEST_F(ObjectRules, GroundAloneDoesNotMakeATeleportedViewerReady) {
  ASSERT_TRUE(world.Import(GridOf(8, 8)).ok());
  Put({{.id = "trap", .position = Middle(6, 6)}});
  Game game(world);
  Viewer viewer = game.client->AddViewer({.distance = 8});
  viewer.SetRule({.radius = 40});
  viewer.MoveTo(Middle(0, 0));
  game.Settle();
  ASSERT_TRUE(game.resident().contains({0, 6, 6}));
  viewer.MoveTo(Middle(6, 6));
  EXPECT_FALSE(viewer.ready());
  game.PollUntil([&] { return viewer.ready(); });
  EXPECT_TRUE(game.Find("trap"));
}

TEST_F(ObjectRules, AWalkingViewerIsReadyInEveryFrame) {
  Put(Row("post", 600));
  Game game(world);
  Viewer viewer = game.Place({}, {});
  for (int x = 0; x < 600; x += 5) {
    viewer.MoveTo({static_cast<double>(x), 0, 0});
    ASSERT_TRUE(viewer.ready()) << x;
    ASSERT_TRUE(game.Find("post" + std::to_string(std::min(x + 31, 599))));
    game.Settle();
  }
  EXPECT_EQ(game.Count(VIC_EVENT_NOT_READY), 0U);
}

TEST_F(ObjectRules, AHorseOutOfRangeLoadsBeforeItsCartAndUnloadsAfterIt) {
  Put({{.id = "cart", .dependencies = {"horse"}}, {.id = "horse", .position = kAfar}});
  Game game(world);
  Viewer viewer = game.Place({}, {});
  viewer.MoveTo({-1000, 0, 0});
  game.Settle();
  EXPECT_THAT(game.objects.Log({"load", "unload"}),
              ElementsAre("load horse", "load cart", "unload cart", "unload horse"));
  EXPECT_THAT(game.objects.Log({"show", "hide"}),
              ElementsAre("show horse", "show cart", "hide cart", "hide horse"));
  EXPECT_THAT(game.objects.Log({"enter", "leave"}),
              ElementsAre("enter horse", "enter cart", "leave cart", "leave horse"));
}

TEST_F(ObjectRules, ACycleIsShownAndHiddenInOnePollWhateverTheBudget) {
  Put({{.id = "cart", .dependencies = {"horse"}},
       {.id = "horse", .position = kAfar, .dependencies = {"cart"}}});
  Game game(world, {.settings = {.events_per_poll = 1}});
  Viewer viewer = game.Place({}, {});
  viewer.MoveTo({-1000, 0, 0});
  game.Settle();
  const ObjectWatch& seen = game.objects;
  EXPECT_THAT(seen.Log({"unload"}), UnorderedElementsAre("unload cart", "unload horse"));
  EXPECT_NE(seen.PollOf("load cart"), seen.PollOf("load horse"));
  EXPECT_GT(seen.PollOf("show cart"), std::max(seen.PollOf("load cart"), seen.PollOf("load horse")));
  EXPECT_EQ(seen.PollOf("show cart"), seen.PollOf("show horse"));
  EXPECT_EQ(seen.PollOf("hide cart"), seen.PollOf("hide horse"));
}

TEST_F(ObjectRules, LinksThatChangeWhileLoadedKeepTheOrder) {
  Put({{.id = "cart", .dependencies = {"horse"}},
       {.id = "horse", .position = kAfar},
       {.id = "ox", .position = kAfar, .dependencies = {"yoke"}},
       {.id = "yoke", .position = kAfar}});
  Game game(world, {.settings = {.events_per_poll = 1}});
  const Viewer viewer = game.Place({}, {});
  game.Forget();
  editor.Apply(Edit().ChangeObject({.id = "cart", .dependencies = {"ox"}}, VIC_OBJECT_DEPENDENCIES));
  game.Settle();
  EXPECT_THAT(game.objects.Log({"load", "update", "unload"}),
              ElementsAre("load yoke", "load ox", "update cart", "unload horse"));
  EXPECT_EQ(game.objects.PollOf("hide cart"), 0);
  EXPECT_EQ(game.objects.HeldBy(viewer.handle()), (Names{"cart", "ox", "yoke"}));

  editor.Apply(Edit().RemoveObject("ox").ChangeObject({.id = "cart"}, VIC_OBJECT_DEPENDENCIES));
  game.Settle();
  EXPECT_EQ(game.objects.resident(), Names{"cart"});
  EXPECT_EQ(game.objects.PollOf("hide cart"), 0);
}

TEST_F(ObjectRules, AClientWithoutHoldersGetsNoEnterOrLeave) {
  Put({{.id = "well"}});
  Game game(world, {.holders = false});
  const Viewer viewer = game.Place({}, {});
  EXPECT_THAT(game.objects.Log(), ElementsAre("load well", "show well"));
  std::vector<vic_viewer> holders;
  EXPECT_EQ(game.client->Holders(game.client->FindObject(ObjectId("well")).value(), holders).code,
            VIC_ERROR_REFUSED);
}

TEST_F(ObjectRules, BadRulesZoomsAndHandlesAreRefusedAndChangeNothing) {
  Put({{.id = "well"}});
  Game game(world);
  Viewer viewer = game.Place({}, {});
  for (const auto& [rules, cause] : std::vector<std::pair<std::vector<Rule>, std::string>>{
           {{{.policy = static_cast<Policy>(256)}}, "policy"},
           {{{.dimensions = 1}}, "dimensions"},
           {{{}, {.radius = NAN}}, "radius"},
           {{{.half_extents = Vec3{1, -1, 1}}}, "half_extents"},
           {{{.hysteresis = 11}}, "hysteresis"},
           {{{.tags = {""}}}, "tag is empty"},
           {{{.without_tags = std::vector<std::string>(65, "a")}}, "count of tags"},
           {std::vector<Rule>(VIC_MAX_RULES + 1), "count of rules"}}) {
    EXPECT_THAT(viewer.SetRules(rules).message, testing::HasSubstr(cause));
  }
  for (const double zoom : {0.0, -1.0, 1e7, std::nan("")})
    EXPECT_EQ(viewer.SetZoom(zoom).code, VIC_ERROR_INVALID_ARGUMENT);
  vic_client* client = game.client->handle();
  EXPECT_EQ(vic_set_viewer_rules(client, viewer.handle(), nullptr, 1), VIC_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(vic_claim_object(client, {0, 9}, ObjectId("well")), VIC_ERROR_STALE_HANDLE);
  EXPECT_FALSE(game.client->Object(vic_item{VIC_KIND_OBJECT, 1, 0}));
  EXPECT_TRUE(viewer.ready());
  game.Settle();
  EXPECT_EQ(game.objects.resident(), Names{"well"});
}

}  // namespace
}  // namespace vicinity::test
