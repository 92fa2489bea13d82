
#include <sys/resource.h>

#include <csignal>
#include <filesystem>

#include "common/launcher.h"
#include "tests/cli/cli_test.h"

namespace vicinity::test {
namespace {

using ::testing::IsEmpty;
using ::testing::Not;

class OverlayTest : public CliTest {
 protected:
  void SetUp() override { ASSERT_TRUE(world_.Import(GridOf(4, 4)).ok()); }

  // The last reply.
  Json ProbeOn(const std::string& overlay, const std::string& script) const {
    const Outcome outcome = world_.Cli({"probe", "--overlay", overlay}, script);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out.substr(outcome.out.rfind("{\"reply\"")));
  }
  Json HeightIn(const std::string& overlay, const std::string& place) const {
    return ProbeOn(overlay, "at 64 0 64\nsettle\nheight " + place + "\n").at("height");
  }
  Json Overlays() const { return Run({"overlay", "list", "--all"}).at("overlays"); }
};

TEST_F(OverlayTest, AProbeEditsTheNearestSampleInAScratchOverlayThatEndsWithIt) {
  const Transcript out = Probe(
      "at 0 0 0\nsettle\nedit 9.6 20.4 -3.5\nedit 30 30 hole\nsettle\nheight 10 20\nheight 30 30\n"
      "edit 900 0 1\nedit 1 1 1e99\nedit 1e300 1 1\n");
  EXPECT_EQ(out.replies.at(2), (Json{{"reply", "edit"}, {"ok", true}}));
  EXPECT_EQ(out.Events("update").at(0).at("id"), "0/0/0");
  EXPECT_EQ(out.replies.at(5).at("height"), -3.5);
  EXPECT_EQ(out.replies.at(6).at("reason"), "hole");
  EXPECT_THAT(out.replies.at(7).at("error").get<std::string>(), HasSubstr("outside the terrain"));
  EXPECT_THAT(out.replies.at(8).at("error").get<std::string>(), HasSubstr("not a height"));
  EXPECT_EQ(out.replies.at(9).at("ok"), false);
  EXPECT_THAT(Overlays(), IsEmpty());
  EXPECT_THAT(HeightsAt({{10, 20}}), AreHeights({Ramp(10, 20)}));
}

TEST_F(OverlayTest, ANamedOverlayLastsUntilItIsCommittedOrDiscarded) {
  ProbeOn("mine", "edit 10 20 -3.5\n");
  ProbeOn("theirs", "edit 10 20 7\nadd-region 4 0 1\nremove-region 3 3\n");
  world_.StopDaemon();
  EXPECT_EQ(Overlays().at(0).at("name"), "mine");
  EXPECT_EQ(Overlays().at(0).at("edited_samples"), 1);
  EXPECT_EQ(HeightIn("mine", "10 20"), -3.5);
  EXPECT_EQ(HeightIn("base", "10 20"), Ramp(10, 20));

  EXPECT_EQ(Run({"overlay", "commit", "mine"}).at("changed_regions"), 1);
  EXPECT_EQ(Run({"info"}).at("terrain").at("min"), -3.5);
  ExpectFailure({"overlay", "commit", "theirs"}, 1,
                "region 0/0/0, 1 sample of height, the first at x 10, z 20");
  Run({"overlay", "copy", "theirs", "spare"});
  Run({"overlay", "commit", "theirs", "--force"});
  EXPECT_EQ(HeightIn("base", "10 20"), 7);
  EXPECT_EQ(Run({"info"}).at("terrain").at("width"), 161);
  Run({"overlay", "discard", "spare"});
  EXPECT_THAT(Overlays(), IsEmpty());
  ExpectFailure({"overlay", "discard", "spare"}, 1, "There is no overlay \"spare\"");
  ExpectFailure({"overlay", "discard", "base"}, 1, "the world itself");
  ExpectFailure({"overlay", "discard", "a\tb"}, 2, "control characters");
  ExpectFailure({"overlay", "copy", "a"}, 2, "TO");
}

TEST_F(OverlayTest, ReplacingTheTerrainOverCommittedEditsNeedsForce) {
  ProbeOn("base", "edit 10 20 -3.5\n");
  ExpectFailure({"generate", "--regions", "1x1"}, 1, "committed edits");
  EXPECT_EQ(HeightIn("base", "10 20"), -3.5);
  Run({"generate", "--regions", "1x1", "--force"});
  EXPECT_NE(HeightIn("base", "10 20"), -3.5);
  Run({"generate", "--regions", "1x1"});
}

TEST_F(OverlayTest, AnExportIsTheSameEachTimeAndADamagedOneChangesNothing) {
  ProbeOn("save", "edit 10 20 -3.5\nedit 100 3 2\n");
  Run({"overlay", "export", "save", Path("a b é.overlay")});
  Run({"overlay", "import", "loaded", Path("a b é.overlay")});
  Run({"overlay", "export", "loaded", Path("again.overlay")});
  const std::string whole = ReadFile(Path("again.overlay"));
  EXPECT_EQ(ReadFile(Path("a b é.overlay")), whole);
  ExpectFailure({"overlay", "import", "loaded", Path("again.overlay")}, 1, "--force");

  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& bad :
       {whole.substr(0, 18), whole.substr(0, 25), whole.substr(0, whole.size() - 1), flipped})
    ExpectFailure({"overlay", "import", "loaded", Write("bad", bad), "--force"}, 1, "cut short or damaged");
  ExpectFailure({"overlay", "import", "loaded", Write("bad", ""), "--force"}, 1, "not an exported overlay");
  ExpectFailure({"overlay", "import", "loaded", Write("bad", "vicinity overlay 2\n"), "--force"}, 1,
                "later version");
  ExpectFailure({"overlay", "import", "loaded", Path("missing"), "--force"}, 1, "does not exist");
  ExpectFailure({"overlay", "export", "nothing", Path("again.overlay")}, 1, "There is no overlay");
  EXPECT_EQ(ReadFile(Path("again.overlay")), whole);
  EXPECT_EQ(HeightIn("loaded", "10 20"), -3.5);
}

TEST_F(OverlayTest, EditsThatMoveOrHaveNoPlaceDrawWarnings) {
  Probe("overlay slot 1\nedit 100 100 1\n");
  Run({"overlay", "export", "slot 1", Path("save")});
  EXPECT_THAT(world_.Cli({"overlay", "import", "same", Path("save")}).err, IsEmpty());
  EXPECT_THAT(world_.Cli({"generate", "--regions", "1x1", "--region-size", "32"}).err,
              HasSubstr("Some edits of overlay \"slot 1\" lie outside"));
  EXPECT_THAT(world_.Cli({"overlay", "import", "small", Path("save")}).err, HasSubstr("lie outside"));
  Grid wide = GridOf(4, 4);
  wide.spacing = {2, 2};
  ASSERT_TRUE(world_.Import(wide).ok());
  EXPECT_THAT(world_.Cli({"overlay", "import", "wide", Path("save")}).err,
              HasSubstr("another origin or spacing"));
}

TEST_F(OverlayTest, ADraftThatGrewTheTerrainCanBecomeItsSourceWithoutMovingASave) {
  ProbeOn("draft", "add-region -1 -1 5\nedit 10 20 777\n");
  ProbeOn("save", "edit 30 30 888\n");
  EXPECT_EQ(Run({"export", "terrain", Path("h.tif"), "--overlay", "draft"}).at("first"), (Json{-32, -32}));
  Run({"export", "terrain", Path("c.tif"), "--overlay", "draft", "--layer", "control"});
  Run({"apply",
       Write("w.toml", "[terrain]\nfile = 'h.tif'\nfirst = [-32, -32]\nlayers = { control = 'c.tif' }\n")});
  EXPECT_EQ(HeightIn("save", "10 20"), 777);
  EXPECT_EQ(HeightIn("save", "30 30"), 888);
  EXPECT_EQ(HeightIn("save", "-9 -9"), 5);
  Run({"export", "terrain", Path("again.tif"), "--layer", "control"});
  EXPECT_TRUE(ReadFile(Path("again.tif")) == ReadFile(Path("c.tif")));
  const Json summary = Run({"import", "terrain", Path("h.tif"), "--first", "-32,-32"});
  EXPECT_EQ(summary.at("highest").at("x"), 10);
  ExpectFailure({"import", "terrain", Path("h.tif"), "--first", "1.5,2"}, 2, "whole numbers");
}

TEST_F(OverlayTest, TheScratchOverlayOfAKilledGameEndsWithItsLease) {
  world_.StopDaemon();
  Process daemon({Program("vicinityd"), "--world", world_.path(), "--scratch-lease", "1"});
  ASSERT_TRUE(Eventually([&] { return FindDaemon(world_.path()).has_value(); }));
  Process probe({Program("vicinity"), "-w", world_.path(), "probe"});
  probe.Write("edit 1 1 1\n");
  ASSERT_TRUE(Eventually([&] { return !Overlays().empty(); }));
  EXPECT_THAT(Run({"overlay", "list"}).at("overlays"), IsEmpty());
  probe.Signal(SIGKILL);
  EXPECT_TRUE(Eventually([&] { return Overlays().empty(); }));
  world_.StopDaemon();
}

TEST_F(OverlayTest, AnImportWhoseWritesFailLeavesTheOldTerrainAndTheDaemonWorking) {
  const uint32_t pid = world_.DaemonPid();
  rlimit limit = {1 << 20, RLIM_INFINITY};
  ASSERT_EQ(prlimit(static_cast<pid_t>(pid), RLIMIT_FSIZE, &limit, nullptr), 0);
  ExpectFailure({"generate", "--regions", "4x4"}, 1, "File too large");
  EXPECT_FALSE(std::filesystem::exists(world_.path() + "/db/staging"));
  EXPECT_EQ(ProbeOn("save", "edit 10 20 -3.5\n").at("ok"), true);
  EXPECT_EQ(HeightIn("base", "10 20"), Ramp(10, 20));
  limit.rlim_cur = RLIM_INFINITY;
  ASSERT_EQ(prlimit(static_cast<pid_t>(pid), RLIMIT_FSIZE, &limit, nullptr), 0);
  Run({"generate", "--regions", "4x4"});
  EXPECT_EQ(world_.DaemonPid(), pid);
}

// RocksDB starts its manifest and options anew at each opening; content is in its tables and journals.
TEST_F(OverlayTest, AFlightLeavesStoredContentUnchanged) {
  const auto content = [&] {
    world_.StopDaemon();
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(world_.path() + "/db")) {
      const std::string extension = entry.path().extension();
      if ((extension == ".sst" || extension == ".log") && entry.file_size() > 0)
        files[entry.path().filename()] = ReadFile(entry.path());
    }
    return files;
  };
  const auto before = content();
  ASSERT_THAT(before, Not(IsEmpty()));
  const Transcript flight =
      Probe("set distance 0\nat 0 0 0\nsettle\nat 60 0 60\nsettle\nat 120 0 120\nsettle\n");
  EXPECT_THAT(flight.Events("unload"), Not(IsEmpty()));
  EXPECT_TRUE(content() == before);
}

}  // namespace
}  // namespace vicinity::test
