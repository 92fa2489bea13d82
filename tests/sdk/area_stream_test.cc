// Areas, stand-ins and assets as a game gets them from a real daemon.

#include <gmock/gmock.h>
#include <malloc.h>

#include <cstring>

#include "common/launcher.h"
#include "proto/area.h"
#include "proto/object.h"
#include "tests/sdk/area_watch.h"

namespace vicinity::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Areas : public testing::Test {
 protected:
  void Import(const Level& level) const { ASSERT_EQ(level.Import(world_).status(), absl::OkStatus()); }

  TestWorld world_;
};

int PollOf(const AreaGame& game, const std::string& line) {
  const auto found = std::ranges::find(game.log, line, &std::pair<std::string, int>::first);
  EXPECT_NE(found, game.log.end()) << line;
  return found == game.log.end() ? -1 : found->second;
}

TEST_F(Areas, AWalkOpensThemFromTheOutsideInAndClosesThemFromTheInsideOut) {
  Import(Town());
  AreaGame game(world_);
  game.Go({100.5, 0, 0});
  EXPECT_THAT(game.log, IsEmpty());
  game.Go({99.5, 0, 0});
  EXPECT_THAT(game.Take({"load", "show"}),
              testing::IsSupersetOf({"load asset wood", "load area town", "show object town/well"}));
  game.Go({50, -4, 0});
  EXPECT_THAT(game.Take({"load area", "show area"}),
              ElementsAre("load area house", "show area house", "load area cellar", "show area cellar"));
  EXPECT_THAT(game.Find("cellar/barrel"), IsAt(50, -4, 2));
  EXPECT_STREQ(game.Find("cellar/barrel").area, "cellar");
  EXPECT_THAT(game.Resident(Kind::kAsset), ElementsAre("chair", "planks", "table", "well", "wood"));
  EXPECT_EQ(game.client->stats().resident_assets, 5U);
  game.Go({50, 2, 0});
  EXPECT_THAT(game.Open(), ElementsAre("cellar", "house", "town"));
  game.Go({50, 2.5, 0});
  EXPECT_THAT(game.Open(), ElementsAre("house", "town"));
  game.Go({50, -4, 0});
  game.log.clear();
  game.Go({0, 0, 126});
  EXPECT_THAT(game.Take({"unload area"}),
              ElementsAre("unload area cellar", "unload area house", "unload area town"));
  EXPECT_EQ(game.client->stats().resident_bytes, 0U);
  EXPECT_THAT(game.errors, IsEmpty());
}

TEST_F(Areas, ABoxTurnsWithItsMarkAndAChildOutsideItsParentWaitsForThat) {
  Level level;
  v1::Area& street = level.AddArea("street", {1000, 0, 0}, 1);
  street.mutable_pose()->mutable_orientation()->set_y(1);
  street.mutable_pose()->mutable_orientation()->set_w(1);
  for (v1::Extent* extent : {street.mutable_open(), street.mutable_close()}) {
    extent->mutable_half_extents()->set_x(100);
    extent->mutable_half_extents()->set_y(5);
    extent->mutable_half_extents()->set_z(10);
  }
  level.AddArea("shed", {300, 0, 0}, 10, "street");
  level.AddObject("shed", "rake", {1, 0, 0});
  Import(level);
  AreaGame game(world_);
  game.Go({1050, 0, 0});
  EXPECT_THAT(game.Open(), IsEmpty());
  game.Go({1000, 0, -300});
  EXPECT_THAT(game.Open(), IsEmpty());
  EXPECT_TRUE(game.viewer.ready());
  Viewer other = game.client->AddViewer();
  other.MoveTo({1009, 4, 99});
  game.Settle();
  EXPECT_THAT(game.Open(), ElementsAre("shed", "street"));
  EXPECT_THAT(game.Find("shed/rake"), IsAt(1000, 0, -301));
  other = {};
  game.Settle();
  EXPECT_THAT(game.Open(), IsEmpty());
}

TEST_F(Areas, ALargeOneLoadsWithinTheBudgetAndSwapsWithItsStandInInOnePoll) {
  Level level;
  v1::Area& city = level.AddArea("city", {}, 100);
  *city.mutable_stand_in() = level.Mesh("skyline");
  city.set_stand_in_distance(1000);
  for (int i = 0; i < 3000; ++i) level.AddObject("city", std::to_string(i), {i % 50, 0, i % 61}, "brick");
  Import(level);
  AreaGame game(world_, {.settings = {.events_per_poll = 100}});
  game.Go({1001, 0, 0});
  EXPECT_THAT(game.log, IsEmpty());
  game.Go({999, 0, 0});
  EXPECT_THAT(game.Take({"show"}), ElementsAre("show batch city"));
  game.viewer.MoveTo({});
  game.PollUntil([&] { return game.client->stats().resident_objects > 0; });
  EXPECT_EQ(game.client->StateOf(AreaId("city")), AreaState::kLoading);
  EXPECT_FALSE(game.viewer.ready());
  game.Settle();
  EXPECT_TRUE(game.viewer.ready());
  const int shown = PollOf(game, "show area city");
  EXPECT_GE(shown - PollOf(game, "load area city"), 30);
  EXPECT_EQ(PollOf(game, "hide batch city"), shown);
  game.viewer.MoveTo({500, 0, 0});
  game.PollUntil([&] { return game.Open().empty(); });
  EXPECT_EQ(game.client->StateOf(AreaId("city")), AreaState::kUnloading);
  game.Settle();
  EXPECT_EQ(PollOf(game, "hide area city"), PollOf(game, "show batch city"));
  EXPECT_EQ(game.client->StateOf(AreaId("city")), AreaState::kClosed);
  EXPECT_THAT(game.Resident(Kind::kAsset), ElementsAre("planks", "skyline", "wood"));
  game.Go({1101, 0, 0});
  EXPECT_THAT(game.Resident(Kind::kBatch), IsEmpty());
}

TEST_F(Areas, OneThatIsMendedOrImportedAgainUnderAViewerChangesInOnePoll) {
  const auto city = [](const std::string& prefix, int objects) {
    Level level;
    if (v1::Area& area = level.AddArea("city", {}, 100); objects == 0) area.set_error("Its file is missing.");
    for (int i = 0; i < objects; ++i) level.AddObject("city", prefix + std::to_string(i), {}, prefix);
    return level;
  };
  Import(city("", 0));
  AreaGame game(world_, {.settings = {.object_slots = 8000}});
  game.Go({});
  for (const std::string prefix : {"old", "new"}) {
    game.log.clear();
    Import(city(prefix, 3000));
    game.Settle();
    std::set<int> polls;
    for (const auto& [line, poll] : game.log) {
      if (line.starts_with("show") || line.starts_with("hide")) polls.insert(poll);
    }
    EXPECT_EQ(polls.size(), 1U) << prefix;
    EXPECT_EQ(game.Listed("city").object_count, 3000U);
    EXPECT_EQ(game.client->stats().resident_objects, 3000U);
  }
}

TEST_F(Areas, AWalkerIsReadyInEveryFrameAndAJumperOnlyOnceItHasTheArea) {
  Import(Town());
  AreaGame game(world_);
  game.Go({200, 0, 0});
  for (int step = 400; step >= 0; --step) {
    game.viewer.MoveTo({step / 2.0, -4, 0});
    ASSERT_TRUE(game.viewer.ready()) << step / 2.0;
    game.Settle();
  }
  game.viewer.MoveTo({66, 0, 0});
  game.PollUntil([&] { return game.viewer.ready(); });
  EXPECT_THAT(game.Open(), ElementsAre("house", "town"));
}

TEST_F(Areas, ManualControlAndGroupsAreTheClientsOwnAndOutliveTheDaemon) {
  Level level = Town();
  level.AddArea("market", {0, 0, 0}, 30, "town").add_groups("day");
  Import(level);
  AreaGame game(world_);
  AreaGame other(world_);
  other.Go({});
  game.client->OpenArea("house");
  game.Go({5000, 0, 0});
  EXPECT_THAT(game.Open(), IsEmpty());
  game.client->OpenArea("town");
  EXPECT_FALSE(game.viewer.ready());
  game.PollUntil([&] { return game.viewer.ready(); });
  EXPECT_THAT(game.Open(), ElementsAre("house", "town"));
  game.client->SetAreaGroup("day", false);
  EXPECT_TRUE(game.viewer.ready());
  game.Go({});
  EXPECT_THAT(game.Open(), ElementsAre("house", "town"));
  other.Settle();
  EXPECT_THAT(other.Open(), ElementsAre("market", "town"));

  game.log.clear();
  world_.KillDaemon();
  game.PollUntil([&] { return game.client->stats().connections == 2; });
  game.Settle();
  EXPECT_THAT(game.log, IsEmpty());

  game.client->CloseArea("town");
  game.Settle();
  EXPECT_THAT(game.Open(), IsEmpty());
  EXPECT_TRUE(game.viewer.ready());
  EXPECT_EQ(game.Listed("town").automatic, 0U);
  game.client->AutoArea("town");
  game.client->AutoArea("house");
  game.client->SetAreaGroup("day", true);
  game.Settle();
  EXPECT_THAT(game.Open(), ElementsAre("market", "town"));
  EXPECT_EQ(game.client->OpenArea("").code, VIC_ERROR_INVALID_ARGUMENT);
}

TEST_F(Areas, ACameraOpensNothingAndAViewerFollowsThePlayer) {
  Import(Town());
  AreaGame game(world_);
  game.viewer.Set({.opens_areas = false});
  game.Go({});
  EXPECT_THAT(game.Open(), IsEmpty());
  ASSERT_EQ(game.Apply(Edit().PutObject({.id = "player", .position = {900, 0, 0}})), "");
  Viewer trigger = game.client->AddViewer();
  trigger.Follow(ObjectId("player"));
  game.client->Claim(ObjectId("player"));
  game.client->Release(ObjectId("player"));
  game.Settle();
  EXPECT_TRUE(trigger.ready());
  game.client->MoveObject(ObjectId("player"), {50, 5, 0});
  game.Settle();
  EXPECT_THAT(game.Open(), ElementsAre("house", "town"));
  game.client->MoveObject(ObjectId("player"), {9000, 0, 0});
  game.Settle();
  EXPECT_THAT(game.Open(), IsEmpty());
  trigger = {};
  game.Settle();
  EXPECT_FALSE(game.Find("player"));
}

TEST_F(Areas, NoRuleChoosesTheirObjectsAndAClaimOnOneOpensItsAreaUnlessThatIsHeldClosed) {
  Import(Town());
  AreaGame game(world_);
  game.viewer.SetRule({.policy = Policy::kAll});
  game.Go({5000, 0, 0});
  EXPECT_THAT(game.Resident(Kind::kObject), IsEmpty());
  game.viewer.Claim(ObjectId("house/chair"));
  game.Settle();
  EXPECT_THAT(game.Open(), ElementsAre("house", "town"));
  game.client->OpenArea("cellar");
  game.Settle();
  EXPECT_THAT(game.Open(), ElementsAre("cellar", "house", "town"));
  game.client->CloseArea("town");
  game.Settle();
  EXPECT_THAT(game.Resident(Kind::kObject), IsEmpty());
  EXPECT_TRUE(game.viewer.ready());
  EXPECT_THAT(game.errors, IsEmpty());
}

TEST_F(Areas, TheListHasEveryOneAndAMissingSourceHoldsUpNoOther) {
  Level level = Town();
  level.AddArea("ruin", {0, 0, 10}, 30, "town").set_error("ruin.glb does not exist.");
  level.AddArea("vault", {}, 30, "ruin");
  Import(level);
  AreaGame game(world_);
  game.Go({});
  EXPECT_THAT(game.Open(), ElementsAre("town"));
  EXPECT_TRUE(game.viewer.ready());
  EXPECT_THAT(game.errors, ElementsAre("area \"ruin\" cannot be loaded: ruin.glb does not exist."));
  EXPECT_EQ(game.client->StateOf(AreaId("ruin")), AreaState::kError);
  ASSERT_EQ(game.Finish(game.client->ListAreas()), "");
  std::vector<std::string> lines;
  for (uint32_t index = 0; index < game.client->stats().listed_areas; ++index) {
    const Area area = game.client->ListedArea(index);
    lines.push_back((testing::Message() << area.name << " in " << area.parent << " " << area.vic_area::state
                                        << " " << area.file << " " << area.position.x << " " << area.close.x
                                        << " " << area.object_count << " " << area.error)
                        .GetString());
  }
  EXPECT_THAT(lines,
              ElementsAre("cellar in house 0 cellar.glb 50 6.25 0 ", "house in town 0 house.glb 50 25 0 ",
                          "ruin in town 4 ruin.glb 0 37.5 0 ruin.glb does not exist.",
                          "town in  2 town.glb 0 125 1 ", "vault in ruin 0 vault.glb 0 37.5 0 "));
  EXPECT_THAT(game.Finish(game.client->ListAreas("tavern")), HasSubstr("There is no area \"tavern\""));

  Level mended = Town();
  mended.AddArea("ruin", {0, 0, 10}, 30, "town");
  Import(mended);
  game.Settle();
  EXPECT_THAT(game.Open(), ElementsAre("ruin", "town"));
}

TEST_F(Areas, OneThatCanNeverFitFailsByNameUntilThePoolGrows) {
  Import(Town());
  AreaGame game(world_, {.settings = {.object_slots = 2}});
  game.Go({50, 5, 0});
  EXPECT_THAT(game.Open(), ElementsAre("town"));
  EXPECT_THAT(game.Listed("house").error, HasSubstr("area \"house\" can never fit: it needs 3 object slots"));
  EXPECT_EQ(game.client->stats().over_budget, 1U);
  game.client->Set({.object_slots = 3});
  game.Settle();
  EXPECT_THAT(game.Open(), ElementsAre("house", "town"));
}

TEST_F(Areas, AnObjectLeadsToItsMeshMaterialAndTexture) {
  Import(Town());
  AreaGame game(world_);
  game.Go({});
  EXPECT_THAT(
      game.Take({"load asset", "load object"}),
      ElementsAre("load asset wood", "load asset planks", "load asset well", "load object town/well"));
  const Asset mesh = game.FindAsset(game.NodeOf("town/well").mesh);
  ASSERT_EQ(mesh.primitives().size(), 1U);
  const vic_primitive& primitive = mesh.primitives()[0];
  EXPECT_THAT((std::array{primitive.stride, primitive.normal, primitive.uv0, primitive.index_count}),
              ElementsAre(20, 0, 12, 3));
  std::array<float, 5> vertex{};
  std::memcpy(vertex.data(), &mesh.data()[2 * primitive.stride], sizeof(vertex));
  EXPECT_THAT(vertex, ElementsAre(0, 2, 0, 0, 1));
  const vic_material* found = game.FindAsset(primitive.material).material;
  const vic_material material = found != nullptr ? *found : vic_material{};
  EXPECT_EQ(material.roughness, 0.25);
  const Asset texture = game.FindAsset(material.color_map.texture);
  EXPECT_THAT((std::array{texture.type, texture.width, texture.height, texture.levels}),
              ElementsAre(VIC_ASSET_TEXTURE, 2, 1, 2));
  EXPECT_EQ(std::string(reinterpret_cast<const char*>(texture.data().data()), texture.data_size),
            "rgbaRGBAmean");
}

TEST_F(Areas, AttachmentsComeWithTheirOwnersToTheClientsThatTakeTheirTags) {
  ASSERT_TRUE(world_.Import(GridOf(40, 2)).ok());
  std::string large(1300000, '\0');
  for (size_t i = 0; i < large.size(); ++i) large[i] = static_cast<char>(i * i >> 7);
  Level level = Town();
  level.Attach(AreaKey("town"), "collision", "town.col", large);
  level.Attach(ObjectKey("town/well"), "audio", "drip.ogg", "drip");
  level.Attach(RegionId{0, 0, 0}.key(), "collision", "empty.nav", "");
  AreaGame game(world_);
  game.Go({});
  Import(level);
  game.Settle();
  EXPECT_THAT(game.Resident(Kind::kAsset),
              ElementsAre("drip.ogg", "empty.nav", "planks", "town.col", "well", "wood"));
  EXPECT_STREQ(game.FindAsset(game.Find("town/well").attachments()[0]).tag, "audio");
  EXPECT_EQ(
      game.Apply(Edit().ExpectObject("town/well", game.Find("town/well").revision).RemoveObject("town/well")),
      "");

  AreaGame server(world_, {.asset_tags = {{"collision"}}});
  server.Go({});
  EXPECT_THAT(server.Resident(Kind::kAsset), ElementsAre("empty.nav", "town.col"));
  EXPECT_TRUE(server.Find("town/well").attachments().empty());
  const Asset file = server.FindAsset(server.Listed("town").attachments()[0]);
  EXPECT_TRUE(std::ranges::equal(file.data(), std::as_bytes(std::span(large))));
  server.Go({1200, 0, 0});
  EXPECT_THAT(server.Resident(Kind::kAsset), IsEmpty());

  AreaGame bare(world_, {.asset_tags = std::vector<std::string>()});
  bare.Go({});
  EXPECT_THAT(bare.Resident(Kind::kAsset), IsEmpty());
  EXPECT_THAT(bare.Open(), ElementsAre("town"));
}

TEST_F(Areas, TheExampleWalksIntoTheCellarAndOutOfTheHouse) {
  Import(Town());
  const Outcome walk = RunProgram({Program("vicinity_area_walk"), world_.path(), "200", "0"});
  EXPECT_EQ(walk.status, 0) << walk.err;
  EXPECT_EQ(
      walk.out,
      "town opens\nhouse opens\ncellar opens\ncellar closes\nhouse closes\n1 triangles, from 3 assets\n");
}

// What the SDK has from the engine's allocator.
std::atomic<int64_t> hooked_bytes = 0;

void* Allocate(void* /*user*/, size_t bytes, size_t alignment) {
  hooked_bytes += static_cast<int64_t>(bytes);
  return memalign(alignment, bytes);
}

void Release(void* /*user*/, void* memory, size_t bytes) {
  hooked_bytes -= static_cast<int64_t>(bytes);
  std::free(memory);
}

TEST_F(Areas, AFlightThroughTenThousandAndBackLeavesMemoryWhereItWas) {
  constexpr int kTowns = 1000;
  Level level;
  for (int town = 0; town < kTowns; ++town) {
    std::string parent;
    for (int depth = 0; depth < 10; ++depth) {
      const std::string name = std::to_string(town) + "." + std::to_string(depth);
      level.AddArea(name, {depth == 0 ? town * 100 : 0, 0, 0}, 30 - depth, std::exchange(parent, name));
      level.AddObject(name, "crate", {}, std::to_string(town % 7)).set_persistent(std::string(2000, 'x'));
    }
  }
  Import(level);
  world_.StopDaemon();
  const Process daemon({Program("vicinityd"), "--world", world_.path(), "--page-out", "1"});
  ASSERT_TRUE(Eventually([&] { return FindDaemon(world_.path()).has_value(); }));
  AreaGame game(world_, {.allocator = {Allocate, Release, nullptr}});
  const auto fly = [&](int from, int to) {
    for (int town = from; town != to; town += from < to ? 1 : -1) {
      game.Go({town * 100.0, 0, 0});
      ASSERT_EQ(game.Open().size(), 10U);
      game.log.clear();
    }
    game.Go({-1000, 0, 0});
    ASSERT_TRUE(Eventually([&] { return world_.Metric("vicinity_objects_in_memory") == 0; }));
    game.Settle();
  };
  fly(0, 20);
  const int64_t sdk = hooked_bytes;
  const auto resident = [&] { return world_.Metric("process_resident_memory_bytes"); };
  const double daemon_before = resident();
  fly(0, kTowns);
  fly(kTowns - 1, -1);
  EXPECT_EQ(game.client->stats().resident_bytes, 0U);
  // Its free lists keep the most that was ever in use at once. This is 13 bytes for each opening.
  EXPECT_LT(hooked_bytes - sdk, 256 << 10);
  // The database's cache keeps a little. The areas' objects have 20 MB.
  EXPECT_TRUE(Eventually([&] { return resident() - daemon_before < 8 << 20; })) << resident() - daemon_before;
}

}  // namespace

}  // namespace vicinity::test
