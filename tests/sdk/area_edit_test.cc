// Edits to areas, and imports under them.

#include <gmock/gmock.h>

#include "tests/sdk/area_watch.h"

namespace vicinity::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

constexpr Vec3 kInHouse = {50, 5, 0};
constexpr Vec3 kFarAway = {5000, 0, 0};

class AreaEdits : public testing::Test {
 protected:
  AreaEdits() {
    EXPECT_EQ(Town().Import(world_).status(), absl::OkStatus());
    game_.emplace(world_, ClientOptions{.overlay = "save"});
    game_->Go(kInHouse);
    game_->log.clear();
  }

  // The town again, as a designer might have changed it.
  static Level Changed(const glm::dvec3& house, const glm::dvec3& table, const std::string& chair_mesh) {
    Level level;
    level.AddArea("town", {0, 0, 0}, 100);
    level.AddArea("house", house, 20, "town");
    level.AddArea("cellar", {0, -4, 0}, 5, "house");
    level.AddObject("town", "well", {1, 0, 2}, "well");
    if (!chair_mesh.empty()) level.AddObject("house", "chair", {1, 0, 0}, chair_mesh);
    level.AddObject("house", "table", table, "table");
    level.AddObject("cellar", "barrel", {0, 0, 2}, "chair");
    return level;
  }

  std::string MoveChair(const Vec3& to) {
    return game_->Apply(Edit().ChangeObject({.id = "house/chair", .position = to}, VIC_OBJECT_POSITION));
  }

  TestWorld world_;
  std::optional<AreaGame> game_;
};

TEST_F(AreaEdits, TheySurviveClosingAndARestartAndMarkTheAreaUntilTheyAreDiscarded) {
  EXPECT_EQ(game_->Listed("house").modified, 0U);
  ObjectSpec stool = game_->Find("house/chair").Copy();
  stool.id = "stool";
  stool.position = {52, 1, 3};
  stool.node->basis = {-1, 0, 0, 0, 1, 0, 0, 0, 1};
  stool.node->light = vic_light{.type = VIC_LIGHT_SPOT, .intensity = 7};
  stool.node->light_properties = R"({"flickers":true})";
  ASSERT_EQ(game_->Apply(Edit().PutObject(stool).RemoveObject("house/table")), "");
  ASSERT_EQ(MoveChair({47, 0, 0}), "");
  EXPECT_THAT(game_->Take({"load", "unload", "move"}),
              UnorderedElementsAre("load object stool", "unload object house/table", "unload asset table",
                                   "move object house/chair"));
  game_->Go(kFarAway);
  EXPECT_EQ(game_->Listed("house").modified, 1U);
  EXPECT_EQ(game_->Listed("town").modified, 0U);
  game_.reset();
  world_.KillDaemon();

  AreaGame again(world_, {.overlay = "save"});
  again.Go(kInHouse);
  EXPECT_THAT(again.Resident(Kind::kObject), ElementsAre("house/chair", "stool", "town/well"));
  EXPECT_THAT(again.Find("house/chair"), IsAt(47, 0, 0));
  const vic_node node = again.NodeOf("stool");
  ASSERT_TRUE(node.light != nullptr);
  EXPECT_EQ(node.mirrored, 1U);
  EXPECT_STREQ(again.FindAsset(node.mesh).name, "chair");
  EXPECT_EQ(node.light->intensity, 7);
  EXPECT_STREQ(node.light->properties, R"({"flickers":true})");
  EXPECT_EQ(again.Listed("house").modified, 1U);
  ASSERT_EQ(again.Finish(again.client->DiscardOverlay(nullptr)), "");
  EXPECT_THAT(again.Resident(Kind::kObject), ElementsAre("house/chair", "house/table", "town/well"));
  EXPECT_EQ(again.Listed("house").modified, 0U);
}

TEST_F(AreaEdits, AnObjectChangesAreaWithoutMovingAndThenStreamsWithItsNewOne) {
  const auto assign = [&](const std::string& area) {
    return game_->Apply(Edit().ChangeObject({.id = "house/chair", .area = area}, VIC_OBJECT_AREA));
  };
  ASSERT_EQ(assign("town"), "");
  EXPECT_THAT(game_->Take({"load", "unload", "hide", "move"}), IsEmpty());
  game_->Go({});
  EXPECT_THAT(game_->Find("house/chair"), IsAt(51, 0, 0));
  EXPECT_EQ(game_->Listed("house").modified + game_->Listed("town").modified, 2U);
  ASSERT_EQ(assign("cellar"), "");
  EXPECT_THAT(game_->Resident(Kind::kObject), ElementsAre("town/well"));
  ASSERT_EQ(assign(""), "");
  game_->Go({170, 0, 0});
  EXPECT_THAT(game_->Resident(Kind::kObject), ElementsAre("house/chair"));
  EXPECT_THAT(game_->Find("house/chair"), IsAt(51, 0, 0));
  EXPECT_STREQ(game_->FindAsset(game_->NodeOf("house/chair").mesh).name, "chair");
}

TEST_F(AreaEdits, AMarkTakesAllThatIsInItAlongAndSoDoesACopyOfTheSave) {
  ASSERT_EQ(game_->Apply(Edit().MoveArea("town", {0, 0, 1}, {})), "");
  EXPECT_THAT(game_->Take({"load", "unload", "move", "update"}),
              UnorderedElementsAre("update area town", "move area house", "move object town/well",
                                   "move object house/chair", "move object house/table"));
  ASSERT_EQ(
      game_->Apply(Edit()
                       .MoveArea("town", {1000, 0, 0}, kQuarterTurn)
                       .ChangeObject({.id = "house/table", .position = {1003, 0, -50}}, VIC_OBJECT_POSITION)),
      "");
  EXPECT_THAT(game_->Open(), IsEmpty());
  const std::string file = world_.scratch() / "save";
  ASSERT_EQ(game_->Finish(game_->client->ExportOverlay(nullptr, file.c_str())), "");
  ASSERT_EQ(game_->Finish(game_->client->ImportOverlay("read", file.c_str())), "");
  ASSERT_EQ(game_->Finish(game_->client->CopyOverlay(nullptr, "copy")), "");
  ASSERT_EQ(game_->Finish(game_->client->CommitOverlay(nullptr)), "");
  EXPECT_EQ(game_->Listed("town").modified, 0U);
  for (const char* overlay : {"read", "copy", "base"}) {
    AreaGame other(world_, {.overlay = overlay});
    other.Go({1000, -4, -50});
    EXPECT_THAT(other.Find("cellar/barrel"), IsAt(1002, -4, -50)) << overlay;
    EXPECT_THAT(other.Find("house/chair"), IsAt(1000, 0, -51)) << overlay;
    EXPECT_THAT(other.Find("house/table"), IsAt(1003, 0, -50)) << overlay;
    EXPECT_NEAR(other.Find("house/chair").orientation.y, std::sqrt(0.5), 1e-6) << overlay;
  }
}

TEST_F(AreaEdits, FrequentMovesAreInWorldCoordinatesAndAreStored) {
  ASSERT_EQ(game_->Apply(Edit().MoveArea("town", {}, kQuarterTurn)), "");
  game_->Go({0, 5, -50});
  game_->client->MoveObject(ObjectId("house/chair"), {3, 0, -52});
  ASSERT_EQ(game_->Finish(game_->client->Flush()), "");
  EXPECT_THAT(game_->Find("house/chair"), IsAt(3, 0, -52));
  EXPECT_EQ(game_->client->Area(game_->client->FindArea(AreaId("house")).value()).modified, 1U);
  world_.KillDaemon();
  AreaGame other(world_, {.overlay = "save"});
  other.Go({0, 5, -50});
  EXPECT_THAT(other.Find("house/chair"), IsAt(3, 0, -52));
}

TEST_F(AreaEdits, AReimportSendsOnlyWhatChangedAndASaveStillApplies) {
  ASSERT_EQ(MoveChair({47, 0, 0}), "");
  game_->log.clear();
  ASSERT_EQ(Town().Import(world_)->objects().unchanged(), 4U);
  ASSERT_TRUE(Changed({50, 0, 0}, {0, 0, 0.5}, "chair").Import(world_).ok());
  game_->Settle();
  EXPECT_THAT(game_->Take({"load", "unload", "move", "update object"}),
              ElementsAre("move object house/table"));
  ASSERT_TRUE(Changed({50, 0, 10}, {0, 0, 0.5}, "armchair").Import(world_).ok());
  game_->Settle();
  EXPECT_THAT(game_->Find("house/chair"), IsAt(47, 0, 10));
  EXPECT_STREQ(game_->FindAsset(game_->NodeOf("house/chair").mesh).name, "armchair");
  ASSERT_EQ(Level().Import(world_)->areas().removed(), 3U);
  game_->Settle();
  EXPECT_EQ(game_->client->stats().resident_bytes, 0U);
  EXPECT_THAT(game_->errors, IsEmpty());
}

TEST_F(AreaEdits, AReimportKeepsCommittedEditsAndOverwritesThemOnlyByForce) {
  ASSERT_EQ(
      game_->Apply(Edit()
                       .MoveArea("house", {55, 0, 0})
                       .ChangeObject({.id = "house/table", .position = {55, 2, 0}}, VIC_OBJECT_POSITION)),
      "");
  ASSERT_EQ(game_->Finish(game_->client->CommitOverlay(nullptr)), "");
  EXPECT_EQ(Town().Import(world_)->kept_edits(), 2U);
  EXPECT_THAT(Changed({40, 0, 0}, {0, 0, 1}, "chair").Import(world_).status().ToString(),
              HasSubstr("committed edit to area \"house\""));
  EXPECT_THAT(Changed({50, 0, 0}, {0, 0, 3}, "").Import(world_).status().ToString(),
              HasSubstr("committed edit to object \"house/table\""));
  game_->Settle();
  EXPECT_THAT(game_->Find("house/table"), IsAt(55, 2, 0));
  EXPECT_TRUE(game_->Find("house/chair"));
  ASSERT_TRUE(Changed({40, 0, 0}, {0, 0, 3}, "").Import(world_, /*force=*/true).ok());
  game_->Settle();
  EXPECT_THAT(game_->Find("house/table"), IsAt(40, 0, 3));
  EXPECT_FALSE(game_->Find("house/chair"));
}

TEST_F(AreaEdits, ACommitOverAMarkThatTheBaseHasMovedIsAConflict) {
  ASSERT_EQ(game_->Apply(Edit().MoveArea("house", {55, 0, 0})), "");
  ASSERT_TRUE(Changed({40, 0, 0}, {0, 0, 1}, "chair").Import(world_).ok());
  EXPECT_THAT(game_->Finish(game_->client->CommitOverlay(nullptr)),
              HasSubstr("The base has moved area \"house\""));
  ASSERT_EQ(game_->Finish(game_->client->CommitOverlay(nullptr, VIC_OVERLAY_FORCE)), "");
  EXPECT_THAT(game_->Listed("house"), IsAt(55, 0, 0));
}

TEST_F(AreaEdits, WhatASaveHasInALostAreaOrUnderAnotherParentIsAConflictAndIsNotCommitted) {
  ASSERT_EQ(game_->Apply(Edit()
                             .MoveArea("house", {55, 0, 0})
                             .ChangeObject({.id = "town/well", .area = "cellar"}, VIC_OBJECT_AREA)),
            "");
  Level level;
  level.AddArea("town", {}, 100);
  level.AddArea("house", {50, 0, 0}, 20);
  level.AddObject("town", "well", {1, 0, 2}, "well");
  ASSERT_TRUE(level.Import(world_).ok());
  EXPECT_THAT(game_->Listed("house"), IsAt(50, 0, 0));
  EXPECT_THAT(game_->Finish(game_->client->CommitOverlay(nullptr)),
              HasSubstr("The base has lost area \"cellar\""));
  ASSERT_EQ(game_->Finish(game_->client->CommitOverlay(nullptr, VIC_OVERLAY_FORCE)), "");
  EXPECT_THAT(game_->Find("town/well"), IsAt(1, 0, 2));
  EXPECT_THAT(game_->Listed("house"), IsAt(50, 0, 0));
}

TEST_F(AreaEdits, AnObjectKeepsItsMeshAfterTheLastAreaAndACommittedRemovalDoesNotOutliveItsArea) {
  ASSERT_EQ(game_->Apply(Edit().RemoveObject("house/table")), "");
  ASSERT_EQ(game_->Finish(game_->client->CommitOverlay(nullptr)), "");
  ASSERT_EQ(game_->Apply(Edit().ChangeObject({.id = "house/chair"}, VIC_OBJECT_AREA)), "");
  ASSERT_TRUE(Level().Import(world_, /*force=*/true).ok());
  AreaGame other(world_, {.overlay = "save"});
  other.Go(kInHouse);
  EXPECT_THAT(other.Resident(Kind::kAsset), ElementsAre("chair", "planks", "wood"));
  ASSERT_TRUE(Town().Import(world_).ok());
  other.Settle();
  EXPECT_TRUE(other.Find("house/table"));
}

TEST_F(AreaEdits, AMoveThatIsSentAgainAfterACrashDoesNotUndoALaterMoveOfTheMark) {
  game_->client->MoveObject(ObjectId("house/chair"), {52, 0, 0});
  ASSERT_EQ(game_->Apply(Edit().MoveArea("house", {55, 0, 0})), "");
  world_.KillDaemon();
  ASSERT_EQ(game_->Finish(game_->client->Flush()), "");
  EXPECT_THAT(game_->Find("house/chair"), IsAt(57, 0, 0));
}

TEST_F(AreaEdits, MovesThatRaceAChangeOfAreaKeepTheirPlaceInTheWorld) {
  AreaGame editor(world_, {.overlay = "save"});
  for (int turn = 0; turn < 40; ++turn) {
    editor.client->Submit(Edit().ChangeObject({.id = "house/chair", .area = turn % 2 == 0 ? "town" : "house"},
                                              VIC_OBJECT_AREA));
    for (double y = 0; editor.client->stats().pending_requests > 0; y += 0x1p-20) {
      game_->client->MoveObject(ObjectId("house/chair"), {51, y, 0});
      game_->Poll();
      editor.Poll();
      ASSERT_EQ(game_->Find("house/chair").position.x, 51);
    }
  }
}

TEST_F(AreaEdits, AViewerWaitsForWhatAnEditHasPutFarFromTheScene) {
  ASSERT_EQ(game_->Apply(Edit().PutObject({.id = "bridge", .position = {0, 0, 90}, .area = "town"})), "");
  for (const char* overlay : {"save", "base"}) {
    AreaGame other(
        world_, {.overlay = overlay, .settings = {.events_per_poll = 1, .area_slots = 1, .asset_slots = 1}});
    other.Go({0, 0, 90});
    EXPECT_FALSE(other.viewer.ready()) << overlay;
    other.client->Set({});
    other.PollUntil([&] { return other.viewer.ready(); });
    EXPECT_TRUE(other.Find("bridge")) << overlay;
    ASSERT_EQ(game_->Finish(game_->client->CommitOverlay(nullptr)), "");
  }
}

TEST_F(AreaEdits, EditedBoundsOutliveAnImportAndASaveFromElsewhereOpensOnceItsMeshHasCome) {
  ObjectSpec stool = game_->Find("house/chair").Copy();
  stool.id = "stool";
  ASSERT_EQ(game_->Apply(Edit().PutObject(stool).ChangeObject(
                {.id = "house/chair", .half_extents = {7, 7, 7}}, VIC_OBJECT_BOUNDS)),
            "");
  ASSERT_TRUE(Changed({50, 0, 0}, {0, 0, 1}, "armchair").Import(world_).ok());
  const std::string file = world_.scratch() / "save";
  ASSERT_EQ(game_->Finish(game_->client->ExportOverlay(nullptr, file.c_str())), "");
  EXPECT_EQ(game_->Find("house/chair").half_extents.x, 7);

  const TestWorld elsewhere;
  Level bare;
  bare.AddArea("house", {50, 0, 0}, 20);
  ASSERT_TRUE(bare.Import(elsewhere).ok());
  AreaGame other(elsewhere);
  ASSERT_EQ(other.Finish(other.client->ImportOverlay(nullptr, file.c_str())), "");
  other.Go(kInHouse);
  EXPECT_EQ(other.client->StateOf(AreaId("house")), AreaState::kError);
  ASSERT_TRUE(Town().Import(elsewhere).ok());
  other.Settle();
  EXPECT_TRUE(other.Find("stool"));
}

TEST_F(AreaEdits, WrongOnesNameTheCauseAndChangeNothing) {
  EXPECT_THAT(game_->Apply(Edit().MoveArea("tavern", {})), HasSubstr("There is no area \"tavern\""));
  EXPECT_THAT(game_->Apply(Edit().MoveArea("town", {NAN, 0, 0})), HasSubstr("must be finite"));
  EXPECT_THAT(game_->Apply(Edit().MoveArea("town", {1, 0, 0}).PutObject({.id = "mug", .area = "tavern"})),
              HasSubstr("There is no area \"tavern\""));
  EXPECT_THAT(game_->Apply(Edit().PutObject({.id = "mug", .node = NodeSpec{.mesh = {1, 2}}})),
              HasSubstr("names a mesh that the world does not have"));
  EXPECT_THAT(game_->Apply(Edit().PutObject({.id = "mug", .node = NodeSpec{.name = "\xff"}})),
              HasSubstr("not UTF-8"));
  EXPECT_THAT(game_->Apply(Edit().PutObject({.id = "mug", .dependencies = {"house/table"}})),
              HasSubstr("only the objects of area \"house\" may need that"));
  EXPECT_THAT(game_->log, IsEmpty());
  EXPECT_EQ(game_->Listed("town").modified, 0U);
  ASSERT_EQ(game_->Apply(Edit().PutObject({.id = "mug", .dependencies = {"house/table"}, .area = "house"})),
            "");
  EXPECT_THAT(game_->Apply(Edit().ChangeObject({.id = "house/table", .area = "town"}, VIC_OBJECT_AREA)),
              HasSubstr("object \"mug\" needs"));
}

TEST_F(AreaEdits, AWrongImportNamesTheAreaAndChangesNothing) {
  const auto error = [&](const std::function<void(Level&)>& spoil) {
    Level level = Town();
    spoil(level);
    return level.Import(world_).status().ToString();
  };
  EXPECT_THAT(error([](Level& level) { level.AddArea("inn", {}, 10).mutable_close()->set_radius(9); }),
              HasSubstr("area \"inn\" is refused: close (9) is smaller than open (10)"));
  EXPECT_THAT(error([](Level& level) { level.AddArea("inn", {}, 10, "village"); }),
              HasSubstr("area \"inn\" is inside area \"village\", which does not exist"));
  EXPECT_THAT(error([](Level& level) { level.AddArea("town", {}, 10); }), HasSubstr("comes twice"));
  EXPECT_THAT(error([](Level& level) {
                level.AddArea("a", {}, 1, "b");
                level.AddArea("b", {}, 1, "c");
                level.AddArea("c", {}, 1, "b");
              }),
              HasSubstr("circular: b -> c -> b"));
  const auto nest = [](Level& level, int depth) {
    for (int i = 0; i < depth; ++i)
      level.AddArea(std::to_string(i), {50, 5, 0}, 9000, i == 0 ? "" : std::to_string(i - 1));
  };
  EXPECT_THAT(error([&](Level& level) { nest(level, 65); }),
              HasSubstr("area \"64\" is nested more than 64 deep"));
  game_->Settle();
  EXPECT_THAT(game_->log, IsEmpty());
  EXPECT_EQ(error([&](Level& level) { nest(level, 64); }), "OK");
  game_->Settle();
  EXPECT_EQ(game_->Open().size(), 66U);
}

}  // namespace

}  // namespace vicinity::test
