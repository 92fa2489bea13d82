#include <csignal>
#include <fstream>
#include <memory>

#include "tests/cli/apply_test.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;

class WatchTest : public ApplyTest {
 protected:
  void Start(Arguments command = {Program("vicinity")}, const Arguments& options = {}) {
    command.insert(command.end(), {"-w", world_.path(), "apply", "--watch", "--json"});
    command.insert(command.end(), options.begin(), options.end());
    if (options.empty()) command.push_back(recipe());
    watch_ = std::make_unique<Process>(command);
  }

  Json Next() { return Json::parse(watch_->ReadLine().value_or("the watch has ended")); }

  static Json PeakIn(const Json& outcome) {
    return outcome.at("ok") == true ? outcome.at("tables").at("terrain").at("terrain").at("max") : outcome;
  }

  // For a save in several steps, each of which a loaded machine may let the watch see.
  void AwaitPeak(int peak) {
    while (PeakIn(Next()) != peak) {
    }
    EXPECT_EQ(Peak(), peak);
  }

  void ExpectError(const std::string& message) { EXPECT_THAT(Next().value("error", ""), HasSubstr(message)); }

  Outcome Stop(int signal) {
    watch_->Signal(signal);
    return watch_->Finish();
  }

  std::unique_ptr<Process> watch_;
};

TEST_F(WatchTest, FollowsEveryWayOfSaving) {
  Start();
  EXPECT_EQ(ReasonIn(Next()), "new");
  Save("level/map.asc", Map(21));
  EXPECT_EQ(PeakIn(Next()), 21);

  fs::remove(Path("level/map.asc"));
  ExpectError("island.toml:2: Cannot read");
  Save("level/map.asc", Map(23));
  EXPECT_EQ(PeakIn(Next()), 23);

  Save("level/island.toml", absl::StrCat(kRecipe, "# A remark.\n"));
  EXPECT_EQ(ReasonIn(Next()), "nothing");

  Write("level/map.asc", Map(24));
  AwaitPeak(24);
  Write("level/island.toml", absl::StrCat(kRecipe, "height_scale = 2\n"));
  AwaitPeak(48);
}

TEST_F(WatchTest, FollowsLinksAndWhereTheyPoint) {
  Save("art/one/map.asc", Map(21));
  Save("art/two/map.asc", Map(23));
  fs::create_directory_symlink("one", Path("art/current"));
  fs::remove(Path("level/map.asc"));
  fs::create_symlink("../art/current/map.asc", Path("level/map.asc"));
  Start();
  EXPECT_EQ(PeakIn(Next()), 21);
  Save("art/one/map.asc", Map(22));
  EXPECT_EQ(PeakIn(Next()), 22);
  fs::create_directory_symlink("two", Path("art/next"));
  fs::rename(Path("art/next"), Path("art/current"));
  EXPECT_EQ(PeakIn(Next()), 23);
}

TEST_F(WatchTest, FollowsAFolderThatIsReplacedEvenIfItRunsInIt) {
  Start({"env", "-C", Path("level"), Program("vicinity")}, {"island.toml"});
  EXPECT_EQ(PeakIn(Next()), 20);
  Save("next/island.toml", kRecipe);
  Save("next/map.asc", Map(21));
  fs::rename(Path("level"), Path("old"));
  fs::rename(Path("next"), Path("level"));
  AwaitPeak(21);
  Save("level/map.asc", Map(22));
  AwaitPeak(22);

  fs::remove_all(Path("level"));
  EXPECT_EQ(Next().at("ok"), false);
  Save("level/map.asc", Map(23));
  Save("level/island.toml", kRecipe);
  AwaitPeak(23);
}

TEST_F(WatchTest, WatchesWhatTheRecipeNamesNow) {
  Start();
  Next();
  Save("level/island.toml", "[terrain]\nfile = 'later/deep/new.asc'\n");
  ExpectError("new.asc");
  Save("level/later/deep/new.asc", Map(30));
  EXPECT_EQ(PeakIn(Next()), 30);
  Save("level/map.asc", Map(99));
  Save("level/later/deep/new.asc", Map(31));
  EXPECT_EQ(PeakIn(Next()), 31);
}

TEST_F(WatchTest, SeesTilesComeAndGoInAFolder) {
  Save("level/island.toml", "[terrain]\nfile = '.'\n");
  Start();
  EXPECT_EQ(PeakIn(Next()), 20);
  Save("level/notes.txt", "No source.");
  EXPECT_EQ(Apply(), "nothing");
  Save("level/east.asc", "ncols 2\nnrows 2\nxllcorner 2\nyllcorner 0\ncellsize 1\n10 10\n10 50\n");
  EXPECT_EQ(PeakIn(Next()), 50);
  fs::remove(Path("level/east.asc"));
  EXPECT_EQ(PeakIn(Next()), 20);
}

TEST_F(WatchTest, KeepsTheLastGoodWorldThroughBrokenSaves) {
  fs::remove(recipe());
  Start();
  ExpectError("Cannot read the recipe");
  Save("level/island.toml", "[terrain\n");
  ExpectError("island.toml:1: ");
  EXPECT_FALSE(fs::exists(world_.path()));
  Save("level/island.toml", kRecipe);
  EXPECT_EQ(PeakIn(Next()), 20);

  Save("level/island.toml", "");
  ExpectError("The recipe is empty");
  Save("level/island.toml", kRecipe);
  EXPECT_EQ(ReasonIn(Next()), "nothing");

  // A writer that stalls half way.
  const std::string map = Map(30, 9);
  Save("level/map.asc", map.substr(0, 100));
  ExpectError("island.toml:2: ");
  EXPECT_EQ(Peak(), 20);
  std::ofstream(Path("level/map.asc"), std::ios::app) << map.substr(100);
  AwaitPeak(30);
  EXPECT_THAT(Stop(SIGINT).err, HasSubstr("The recipe is empty"));
}

TEST_F(WatchTest, DoesNotMissASaveDuringAnImport) {
  Save("next.asc", Map(30));
  Start(InterruptedBy("mv next.asc level/map.asc"));
  EXPECT_EQ(PeakIn(Next()), 30);
  EXPECT_EQ(Apply(), "nothing");
}

TEST_F(WatchTest, DoesNotMissASaveOfTheRecipeDuringAnImport) {
  Save("next.toml", absl::StrCat(kRecipe, "height_scale = 2\n"));
  Start(InterruptedBy("mv next.toml level/island.toml"));
  EXPECT_EQ(PeakIn(Next()), 20);
  EXPECT_EQ(PeakIn(Next()), 40);
}

TEST_F(WatchTest, ForcesOnlyTheFirstApplication) {
  Apply();
  EditBase(77);
  Start({Program("vicinity")}, {recipe(), "--force"});
  EXPECT_EQ(ReasonIn(Next()), "edited");
  EditBase(78);
  Save("level/map.asc", Map(30));
  ExpectError("committed edits");
  EXPECT_EQ(Peak(), 78);
}

TEST_F(WatchTest, OutlivesItsDaemon) {
  Start();
  Next();
  world_.StopDaemon();
  Save("level/map.asc", Map(21));
  EXPECT_EQ(PeakIn(Next()), 21);
  world_.KillDaemon();
  Save("level/map.asc", Map(22));
  EXPECT_EQ(PeakIn(Next()), 22);
}

TEST_F(WatchTest, EndsCleanlyOnASignal) {
  for (const int signal : {SIGINT, SIGTERM}) {
    watch_ = std::make_unique<Process>(
        Arguments{Program("vicinity"), "-w", world_.path(), "apply", recipe(), "--watch"});
    EXPECT_THAT(watch_->ReadLine().value_or(""), HasSubstr(signal == SIGINT ? "Imported" : "nothing to do"));
    const Outcome outcome = Stop(signal);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "Watching for saves. Ctrl-C ends it.\n");
  }
}

TEST_F(WatchTest, EndsOnASignalEvenIfTheImportIsStuck) {
  Apply();
  world_.StopDaemon();
  Save("level/map.asc", Map(30));
  Start(InterruptedBy("kill -TERM $PPID; while kill -0 $PPID 2>&-; do sleep 0.02; done; exit"));
  const Outcome outcome = watch_->Finish();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("Stopped while applying"));
  EXPECT_EQ(Peak(), 20);
  EXPECT_EQ(Apply(), "sources");
}

}  // namespace
}  // namespace vicinity::test
