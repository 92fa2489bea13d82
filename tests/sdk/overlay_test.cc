// Saving and loading a game.
#include "tests/sdk/game.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class OverlayTest : public testing::Test {
 protected:
  OverlayTest() {
    EXPECT_TRUE(world_.Import(GridOf(4, 4)).ok());
    game_.emplace(world_);
    viewer_ = game_->Place({.distance = 8}, Middle(1, 1));
    game_->Forget();
  }

  Client& client() { return *game_->client; }
  vic_result Do(const Request& request) { return game_->Await(request).result; }
  double HeightAt(double x, double z) {
    game_->Settle();
    return client().GroundAt(x, z).height;
  }
  std::string Listed() const { return world_.Cli({"overlay", "list", "--all"}).out; }

  TestWorld world_;
  std::optional<Game> game_;
  Viewer viewer_;
};

TEST_F(OverlayTest, AScratchOverlaySurvivesARestartAndEndsAtACleanClose) {
  EXPECT_THAT(Listed(), Not(HasSubstr("~")));
  ASSERT_EQ(Do(client().Submit(Square({5, 5}, 1, 99))), VIC_OK);
  world_.KillDaemon();
  EXPECT_EQ(HeightAt(5, 5), 99);
  EXPECT_THAT(Listed(), HasSubstr("~"));
  viewer_ = {};
  game_.emplace(world_);
  EXPECT_THAT(Listed(), Not(HasSubstr("~")));
  viewer_ = game_->Place({}, Middle(0, 0));
  game_->ExpectSamples();
}

TEST_F(OverlayTest, CopyingSavesAndLoadsInTheOrderOfTheCalls) {
  client().CopyOverlay(nullptr, "new game");
  client().Submit(Square({5, 5}, 1, 1));
  client().CopyOverlay(nullptr, "slot é");
  client().Submit(Square({5, 5}, 1, 2));
  client().Submit(Square({100, 100}, 1, 3));
  EXPECT_EQ(Do(client().CopyOverlay(nullptr, "slot é")), VIC_ERROR_EXISTS);
  EXPECT_EQ(HeightAt(5, 5), 2);
  EXPECT_EQ(Do(client().CopyOverlay("slot é", nullptr, VIC_OVERLAY_FORCE)), VIC_OK);
  EXPECT_EQ(HeightAt(5, 5), 1);
  EXPECT_EQ(HeightAt(100, 100), Ramp(100, 100));
  EXPECT_EQ(Do(client().CopyOverlay("new game", nullptr, VIC_OVERLAY_FORCE)), VIC_OK);
  game_->Settle();
  game_->ExpectSamples();
  EXPECT_EQ(game_->Count(VIC_EVENT_LOAD) + game_->Count(VIC_EVENT_UNLOAD) + game_->Count(VIC_EVENT_NOT_READY),
            0U);

  const Game::Seen list = game_->Await(client().ListOverlays());
  ASSERT_EQ(list.listed.size(), 2U);
  EXPECT_STREQ(list.listed[1].name, "slot é");
  EXPECT_EQ(list.listed[1].edited_samples, 1U);
}

TEST_F(OverlayTest, SwitchingSendsOnlyWhatDiffersAndLaterEditsFollowIt) {
  EXPECT_EQ(Do(client().SwitchOverlay("typo")), VIC_ERROR_NOT_FOUND);
  client().Submit(Square({5, 5}, 1, 1));
  client().SwitchOverlay("other", VIC_OVERLAY_CREATE);
  client().Submit(Square({101, 101}, 1, 2));
  EXPECT_EQ(HeightAt(5, 5), Ramp(5, 5));
  EXPECT_EQ(HeightAt(101, 101), 2);
  world_.KillDaemon();
  EXPECT_EQ(HeightAt(101, 101), 2);

  game_->Forget();
  client().SwitchOverlay(nullptr);
  EXPECT_EQ(HeightAt(5, 5), 1);
  EXPECT_EQ(HeightAt(101, 101), Ramp(101, 101));
  std::vector<int> finest;
  for (const Game::Seen& event : game_->Events(VIC_EVENT_UPDATE)) {
    if (event.region.level == 0) finest.push_back(event.region.x);
  }
  EXPECT_THAT(finest, testing::UnorderedElementsAre(0, 3));
  EXPECT_EQ(game_->Count(VIC_EVENT_LOAD) + game_->Count(VIC_EVENT_UNLOAD), 0U);
}

TEST_F(OverlayTest, ACommitReachesOtherGamesAndIsNoNewsToItsOwn) {
  Game other(world_);
  const Viewer viewer = other.Place({.distance = 8}, Middle(1, 1));
  other.client->Submit(Square({6, 6}, 2, 2));
  other.Settle();
  client().Submit(Square({5, 5}, 2, 1));
  game_->Settle();
  game_->Forget();
  EXPECT_EQ(Do(client().CommitOverlay(nullptr)), VIC_OK);
  EXPECT_EQ(HeightAt(5, 5), 1);
  EXPECT_EQ(game_->Count(VIC_EVENT_UPDATE), 0U);

  other.Settle();
  EXPECT_EQ(other.client->GroundAt(5, 5).height, 1);
  EXPECT_EQ(other.client->GroundAt(6, 6).height, 2);
  const Game::Seen refused = other.Await(other.client->CommitOverlay(nullptr));
  EXPECT_EQ(refused.result, VIC_ERROR_CONFLICT);
  EXPECT_THAT(refused.text, HasSubstr("region 0/0/0, 1 sample of height"));
  EXPECT_EQ(other.Await(other.client->CommitOverlay(nullptr, VIC_OVERLAY_FORCE)).result, VIC_OK);
  EXPECT_EQ(HeightAt(6, 6), 2);
}

TEST_F(OverlayTest, EditsStayOnTopOfABaseThatIsImportedWhileTheGameRuns) {
  client().Submit(Square({32, 32}, 1, 1));
  game_->Settle();
  for (const int size : {32, 64}) {
    const auto height = [size](int64_t i, int64_t j) { return static_cast<float>(size) - Ramp(i, j); };
    ASSERT_TRUE(world_.Import(GridOf(4, 4, size), height).ok());
    game_->Settle();
    game_->ExpectSamples([&](int64_t i, int64_t j) { return i == 32 && j == 32 ? 1 : height(i, j); });
  }
  EXPECT_EQ(game_->Count(VIC_EVENT_ERROR), 0U);
}

TEST_F(OverlayTest, AnExportedFileLoadsInAnotherWorld) {
  const std::string file = world_.scratch() / "my save.overlay";
  client().Submit(Square({5, 5}, 70, 1).AddRegion(4, 0, 8).RemoveRegion(3, 3));
  ASSERT_EQ(Do(client().ExportOverlay(nullptr, file.c_str())), VIC_OK);
  EXPECT_EQ(Do(client().ExportOverlay(nullptr, (file + "/nowhere").c_str())), VIC_ERROR_NOT_FOUND);
  game_->Settle();

  const TestWorld elsewhere;
  ASSERT_TRUE(elsewhere.Import(GridOf(4, 4)).ok());
  Game other(elsewhere);
  const Viewer viewer = other.Place({.distance = 8}, Middle(1, 1));
  ASSERT_EQ(other.Await(other.client->ImportOverlay(nullptr, file.c_str())).result, VIC_OK);
  other.Settle();
  ASSERT_EQ(other.resident(), game_->resident());
  for (const RegionId& id : other.resident()) EXPECT_EQ(other.At(id).revision, game_->At(id).revision);
  EXPECT_EQ(other.client->GroundAt(140, 9).height, 8);
}

TEST_F(OverlayTest, AClientsOwnOverlayExistsFromTheStart) {
  for (const char* name : {"", "new"}) {
    Game game(world_, {.overlay = name});
    game.client->DiscardOverlay(nullptr);
    game.client->CopyOverlay(nullptr, "copy");
    game.client->CommitOverlay(nullptr);
    game.Settle();
    for (const Game::Seen& done : game.Events(VIC_EVENT_DONE)) EXPECT_EQ(done.result, VIC_OK) << done.text;
  }
}

TEST_F(OverlayTest, AGameKeepsTheLeaseOfItsScratchOverlayWhileItIsOnAnother) {
  client().Submit(Square({5, 5}, 1, 1));
  client().SwitchOverlay("preview", VIC_OVERLAY_CREATE);
  game_->Settle();
  EXPECT_THAT(Listed(), HasSubstr(" 1  ~"));
}

TEST_F(OverlayTest, BadNamesAreRefusedAtOnce) {
  EXPECT_EQ(client().DiscardOverlay("").code, VIC_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(client().CopyOverlay(nullptr, "a\nb").code, VIC_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(client().SwitchOverlay(std::string(129, 'x').c_str()).code, VIC_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(client().ImportOverlay("a", nullptr).code, VIC_ERROR_INVALID_ARGUMENT);
  std::string error;
  EXPECT_EQ(Client::Connect({.world = world_.path(), .overlay = "\xFF"}, &error), nullptr);
  EXPECT_THAT(error, HasSubstr("UTF-8"));
  EXPECT_EQ(Do(client().SwitchOverlay(std::string(128, 'x').c_str(), VIC_OVERLAY_CREATE)), VIC_OK);
  EXPECT_EQ(HeightAt(5, 5), Ramp(5, 5));
}

}  // namespace
}  // namespace vicinity::test
