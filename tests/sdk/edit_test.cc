// Edits through the SDK, as the editing game and others see them.
#include <sys/resource.h>

#include <cmath>
#include <csignal>
#include <random>

#include "tests/sdk/game.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

const ViewerSettings kWholeView = {.distance = 8};

class EditTest : public testing::Test {
 protected:
  EditTest() { EXPECT_TRUE(world_.Import(GridOf(4, 4)).ok()); }

  static HeightFunction RampWith(const Sample& first, int side, float height) {
    return [=](int64_t i, int64_t j) {
      return i >= first.x && i < first.x + side && j >= first.z && j < first.z + side ? height : Ramp(i, j);
    };
  }
  void ExpectStored(const char* overlay, const HeightFunction& height) const {
    Game game(world_, {.overlay = overlay});
    const Viewer viewer = game.Place(kWholeView, Middle(1, 1));
    EXPECT_EQ(game.resident(0), Block(0, 0, 3, 3));
    game.ExpectSamples(height);
  }

  TestWorld world_;
};

TEST_F(EditTest, EveryClientOnTheOverlayGetsUpdatesInTheSameSlotsAndNoOtherDoes) {
  Game editor(world_, {.overlay = "draft"});
  Game watcher(world_, {.overlay = "draft"});
  Game player(world_);
  const Viewer watching = watcher.Place(kWholeView, Middle(1, 1));
  const Viewer playing = player.Place(kWholeView, Middle(1, 1));
  watcher.Forget();
  ASSERT_EQ(editor.Await(editor.client->Submit(Square({31, 31}, 3, -7))).result, VIC_OK);

  watcher.Settle();
  Regions updated;
  for (const Game::Seen& event : watcher.Events(VIC_EVENT_UPDATE)) {
    updated.insert({event.region.level, event.region.x, event.region.z});
    EXPECT_EQ(event.layers, 1U);
  }
  Regions expected = Block(0, 0, 1, 1);
  expected.insert({{1, 0, 0}, {2, 0, 0}});
  EXPECT_EQ(updated, expected);
  EXPECT_EQ(
      watcher.Count(VIC_EVENT_LOAD) + watcher.Count(VIC_EVENT_UNLOAD) + watcher.Count(VIC_EVENT_NOT_READY),
      0U);
  watcher.ExpectSamples(RampWith({31, 31}, 3, -7));
  EXPECT_EQ(watcher.At({2, 0, 0}).heights()[8 * 33 + 8], -7);
  player.Settle();
  EXPECT_EQ(player.Count(VIC_EVENT_UPDATE), 0U);
}

TEST_F(EditTest, ASharedEdgeMatchesTheNeighbourThatWasNotResidentDuringTheEdit) {
  Game game(world_);
  Viewer viewer =
      game.Place({.distance = 0, .hysteresis = 0, .levels = 1, .required_radius = 1}, Middle(0, 0));
  game.client->Submit(Square({32, 9}, 1, 0.1F));
  game.Settle();
  const std::span<const float> first = game.At({0, 0, 0}).heights();
  std::vector<float> column;
  for (int row = 0; row <= 32; ++row) column.push_back(first[row * 33 + 32]);
  EXPECT_EQ(column[9], 0.1F);
  viewer.MoveTo(Middle(1, 0));
  game.Settle();
  for (int row = 0; row <= 32; ++row) EXPECT_EQ(game.At({0, 1, 0}).heights()[row * 33], column[row]);
}

TEST_F(EditTest, ABrushOnACornerNeverOpensASeam) {
  Game game(world_);
  const Viewer viewer = game.Place({.distance = 8, .levels = 1}, Middle(1, 1));
  for (int dab = 1; dab <= 200; ++dab) {
    game.client->Submit(Square({60, 60}, 9, static_cast<float>(dab)));
    game.PollUntil([&] {
      const float corner = game.At({0, 2, 2}).heights()[0];
      EXPECT_EQ(game.At({0, 1, 1}).heights()[33 * 33 - 1], corner);
      EXPECT_EQ(game.At({0, 2, 1}).heights()[32 * 33], corner);
      EXPECT_EQ(game.At({0, 1, 2}).heights()[32], corner);
      return dab % 4 != 0 || corner == static_cast<float>(dab);
    });
  }
  // A poll that is too small for all four gets them one by one.
  game.client->Set({.loads_per_poll = 1});
  game.client->Submit(Square({60, 60}, 9, 0));
  game.Settle();
  game.ExpectSamples(RampWith({60, 60}, 9, 0));
}

TEST_F(EditTest, WritesAnyLayerFromPaddedRowsThroughAMaskAndCutsItAtTheEdge) {
  Game game(world_);
  const Viewer viewer = game.Place(kWholeView, Middle(1, 1));
  const std::array<uint32_t, 8> rows = {1, 2, 3, 0, 4, 5, 6, 0};
  const std::array<uint8_t, 6> mask = {1, 1, 0, 1, 0, 1};
  game.client->Submit(Edit().Write({.type = VIC_SAMPLE_UINT32,
                                    .layer = "control",
                                    .x = -1,
                                    .z = 4,
                                    .width = 3,
                                    .depth = 2,
                                    .data = rows.data(),
                                    .row_pitch = 16,
                                    .mask = mask.data()}));
  game.Settle();
  const auto control = game.At({0, 0, 0}).samples<uint32_t>(*game.client->terrain()->FindLayer("control"));
  EXPECT_THAT(control.subspan(4 * 33, 2), testing::ElementsAre(2, Control(1, 4)));
  EXPECT_THAT(control.subspan(5 * 33, 2), testing::ElementsAre(Control(0, 5), 6));
  EXPECT_EQ(game.Events(VIC_EVENT_UPDATE).at(0).layers, 2U);
}

TEST_F(EditTest, AnEditLargerThanAMessageIsStillOne) {
  ASSERT_TRUE(world_.Import(GridOf(3, 3, 512)).ok());
  Game game(world_);
  const Viewer viewer = game.Place(kWholeView, {});
  EXPECT_EQ(game.Await(game.client->Submit(Square({-200, 100}, 1500, 3).RemoveRegion(9, 9))).result,
            VIC_ERROR_NOT_FOUND);
  game.Settle();
  EXPECT_EQ(game.Count(VIC_EVENT_UPDATE), 0U);
  EXPECT_EQ(game.Await(game.client->Submit(Square({-200, 100}, 1500, 3))).result, VIC_OK);
  game.Settle();
  game.ExpectSamples(RampWith({-200, 100}, 1500, 3));
}

TEST_F(EditTest, OfTwoWritersThatExpectOneRevisionOnlyTheFirstWrites) {
  Game first(world_, {.overlay = "draft", .layers = {"height"}});
  Game second(world_, {.overlay = "draft"});
  const Viewer one = first.Place(kWholeView, Middle(1, 1));
  const Viewer other = second.Place(kWholeView, Middle(1, 1));
  const uint64_t revision = second.At({0, 0, 0}).revision;
  ASSERT_EQ(first.At({0, 0, 0}).revision, revision);
  EXPECT_EQ(first.Await(first.client->Submit(Square({5, 5}, 1, 1).Expect(0, 0, revision))).result, VIC_OK);
  const Game::Seen refused = second.Await(second.client->Submit(Square({5, 5}, 1, 2).Expect(0, 0, revision)));
  EXPECT_EQ(refused.result, VIC_ERROR_CONFLICT);
  EXPECT_THAT(refused.text, HasSubstr("region 0/0/0"));
  second.Settle();
  second.ExpectSamples(RampWith({5, 5}, 1, 1));
  EXPECT_EQ(
      second.Await(second.client->Submit(Square({5, 5}, 1, 2).Expect(0, 0, second.At({0, 0, 0}).revision)))
          .result,
      VIC_OK);
}

TEST_F(EditTest, TheTerrainGrowsAndShrinksAroundWhatIsResident) {
  Game game(world_);
  const Viewer viewer = game.Place(kWholeView, Middle(3, 1));
  const Regions before = game.resident();
  game.Forget();
  game.client->Submit(Edit().AddRegion(4, 1, 500).AddRegion(-1, -1, 600));
  game.Settle();
  EXPECT_EQ(game.Count(VIC_EVENT_UNLOAD), 0U);
  EXPECT_EQ(game.Count(VIC_EVENT_TERRAIN), 1U);
  EXPECT_EQ(game.client->terrain()->levels, 4U);
  EXPECT_EQ(game.client->GroundAt(140, 40).height, 500);
  EXPECT_EQ(game.client->GroundAt(-9, -9).height, 600);
  EXPECT_EQ(game.At({0, 4, 1}).heights()[5 * 33], Ramp(128, 37));
  EXPECT_EQ(game.client->GroundAt(140, 100).state, VIC_GROUND_HOLE);
  EXPECT_TRUE(viewer.ready());
  // The new top level knows of the regions that were there before it.
  std::vector<Patch> uncovered;
  game.client->Uncovered(game.client->FindRegion({3, 0, 0}).value(), uncovered);
  EXPECT_EQ(uncovered.size(), 2U);

  game.client->DiscardOverlay(nullptr);
  game.Settle();
  EXPECT_EQ(game.resident(), before);
  EXPECT_EQ(game.Count(VIC_EVENT_UNLOAD), game.Count(VIC_EVENT_LOAD));
  EXPECT_EQ(game.client->GroundAt(140, 40).state, VIC_GROUND_OUTSIDE);
  game.ExpectSamples();
}

TEST_F(EditTest, ARemovedRegionUnloadsAndLeavesAHoleAtEveryLevel) {
  Game game(world_);
  const Viewer viewer = game.Place(kWholeView, Middle(1, 1));
  game.client->Submit(Edit().RemoveRegion(1, 1));
  game.Settle();
  ASSERT_EQ(game.Count(VIC_EVENT_UNLOAD), 1U);
  EXPECT_FALSE(game.resident().contains({0, 1, 1}));
  game.ExpectSamples();
  EXPECT_EQ(game.client->GroundAt(48, 48).state, VIC_GROUND_HOLE);
  EXPECT_TRUE(std::isnan(game.At({2, 0, 0}).heights()[12 * 33 + 12]));
  EXPECT_TRUE(viewer.ready());
}

TEST_F(EditTest, MistakesAreReportedByTheCallOrByItsEvent) {
  Game game(world_);
  const float height = 1;
  const auto refusal = [&](vic_samples samples) {
    const Request request = game.client->Submit(Edit().Write(samples).AddRegion(9, 9));
    EXPECT_EQ(request.code, VIC_ERROR_INVALID_ARGUMENT);
    return std::string(request.message);
  };
  EXPECT_THAT(refusal({.type = VIC_SAMPLE_FLOAT32, .width = 1, .depth = 1, .data = &height}),
              HasSubstr("layer's name"));
  EXPECT_THAT(refusal({.layer = "height", .width = 1, .depth = 1, .data = &height}), HasSubstr("type"));
  EXPECT_THAT(refusal({.type = 1, .layer = "height", .width = 1, .data = &height}), HasSubstr("is empty"));
  EXPECT_THAT(
      refusal({.type = 1, .layer = "height", .width = 2, .depth = 1, .data = &height, .row_pitch = 2}),
      HasSubstr("row_pitch"));
  EXPECT_THAT(
      refusal({.type = 1, .layer = "height", .width = UINT32_MAX, .depth = UINT32_MAX, .data = &height}),
      HasSubstr("256.0 MiB"));
  EXPECT_EQ(vic_submit_edit(nullptr, vic_new_edit(), nullptr), VIC_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(vic_submit_edit(game.client->handle(), nullptr, nullptr), VIC_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(game.client->stats().pending_requests, 0U);
  EXPECT_THAT(game.Await(game.client->Submit(Square({500, 0}, 1, 1))).text, HasSubstr("outside the terrain"));
  EXPECT_EQ(game.Await(game.client->Submit(Edit().AddRegion(0, 0))).result, VIC_ERROR_EXISTS);
}

TEST_F(EditTest, AnAcknowledgedEditOverACornerSurvivesAKill) {
  {
    Game game(world_, {.address = world_.Address(), .overlay = "save"});
    ASSERT_EQ(game.Await(game.client->Submit(Square({60, 60}, 9, 4))).result, VIC_OK);
    world_.KillDaemon();
  }
  ExpectStored("save", RampWith({60, 60}, 9, 4));
  ExpectStored("base", Ramp);
}

TEST_F(EditTest, AFailingWriteIsReportedChangesNoRegionAndStreamingGoesOn) {
  for (const char* overlay : {"save", "base"}) {
    Game game(world_, {.address = world_.Address(), .overlay = overlay});
    game.Settle();
    const rlimit tiny = {100, 100};
    ASSERT_EQ(prlimit(static_cast<pid_t>(world_.DaemonPid()), RLIMIT_FSIZE, &tiny, nullptr), 0);
    const Game::Seen failed = game.Await(game.client->Submit(Square({60, 60}, 9, 4)));
    EXPECT_NE(failed.result, VIC_OK);
    EXPECT_THAT(failed.text, HasSubstr("File too large"));
    const Viewer viewer = game.Place(kWholeView, Middle(1, 1));
    EXPECT_EQ(game.resident(0), Block(0, 0, 3, 3));
    game.ExpectSamples();
    world_.KillDaemon();
    ExpectStored(overlay, Ramp);
  }
}

// Each of the edits is refused if it is made twice, or if the one before it was lost.
TEST_F(EditTest, EditsAreMadeInOrderAndExactlyOnceHoweverOftenTheDaemonDies) {
  Game game(world_);
  const Viewer viewer = game.Place(kWholeView, Middle(1, 1));
  constexpr size_t kEdits = 200;
  for (size_t i = 0; i < kEdits; ++i)
    ASSERT_TRUE((i % 2 == 0 ? game.client->Submit(Edit().RemoveRegion(1, 1))
                            : game.client->Submit(Edit().AddRegion(1, 1, i)))
                    .ok());
  std::mt19937 random(1);
  for (int kill = 0; kill < 6; ++kill) {
    const size_t done = std::min(kEdits, game.Count(VIC_EVENT_DONE) + 1 + random() % 10);
    game.PollUntil([&] { return game.Count(VIC_EVENT_DONE) >= done; });
    world_.KillDaemon();
  }
  game.Settle();
  const std::vector<Game::Seen> done = game.Events(VIC_EVENT_DONE);
  ASSERT_EQ(done.size(), kEdits);
  for (size_t i = 0; i < kEdits; ++i) {
    EXPECT_EQ(done[i].request, i + 1);
    EXPECT_EQ(done[i].result, VIC_OK) << done[i].text;
  }
  EXPECT_EQ(game.client->GroundAt(48, 48).height, kEdits - 1);
  EXPECT_EQ(game.Count(VIC_EVENT_ERROR), 0U);
}

TEST_F(EditTest, SubmittingDoesNotWaitForAFrozenDaemonAndClosingLosesNothing) {
  const auto pid = static_cast<pid_t>(world_.DaemonPid());
  {
    Game game(world_, {.overlay = "save"});
    kill(pid, SIGSTOP);
    for (int i = 0; i <= 50; ++i) {
      game.client->Submit(Square({60, 60}, 9, static_cast<float>(i)));
      game.Poll();
    }
    EXPECT_EQ(game.client->stats().pending_requests, 51U);
    kill(pid, SIGCONT);
  }
  ExpectStored("save", RampWith({60, 60}, 9, 50));
}

TEST_F(EditTest, AWatcherFollowsRandomStrokesToTheSameEndAtEveryLevel) {
  ASSERT_TRUE(world_.Import(GridOf(8, 8)).ok());
  Game editor(world_, {.overlay = "draft"});
  Game watcher(world_, {.overlay = "draft"});
  Viewer viewer = watcher.Place({.distance = 2}, Middle(1, 1));
  std::map<std::pair<int64_t, int64_t>, float> model;
  std::mt19937 random(5);
  for (int stroke = 0; stroke < 300; ++stroke) {
    const Sample first = {static_cast<int64_t>(random() % 250), static_cast<int64_t>(random() % 250)};
    const auto side = static_cast<int>(1 + random() % 20);
    editor.client->Submit(Square(first, side, static_cast<float>(stroke)));
    for (int n = 0; n < side * side; ++n)
      model[{first.x + n % side, first.z + n / side}] = static_cast<float>(stroke);
    if (stroke % 50 == 49) editor.client->CommitOverlay(nullptr);
    if (stroke % 7 == 0) editor.Settle();
    viewer.MoveTo(Middle(stroke / 40, stroke / 50));
    watcher.Poll();
  }
  editor.Settle();
  watcher.Settle();
  EXPECT_EQ(watcher.Count(VIC_EVENT_ERROR), 0U);
  for (const RegionId& id : watcher.resident()) {
    for (int n = 0; n < 33 * 33; ++n) {
      const std::pair<int64_t, int64_t> place = {(id.x * 32 + n % 33) << id.level, (id.z * 32 + n / 33)
                                                                                       << id.level};
      ASSERT_EQ(watcher.At(id).heights()[n],
                model.contains(place) ? model[place] : Ramp(place.first, place.second))
          << ItemName(id.key());
    }
  }
}

}  // namespace
}  // namespace vicinity::test
