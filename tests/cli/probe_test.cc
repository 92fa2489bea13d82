#include <cmath>

#include "absl/strings/str_cat.h"
#include "tests/cli/cli_test.h"

namespace vicinity::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// 8 x 8 regions of 32 m, with a hole at (10, 10).
class ProbeTest : public CliTest {
 protected:
  void SetUp() override {
    const auto height = [](int64_t i, int64_t j) { return i == 10 && j == 10 ? NAN : Ramp(i, j); };
    ASSERT_TRUE(world_.Import(GridOf(8, 8), height).ok());
  }
};

// Sends one line to a running probe, and returns its reply.
Json Ask(Process& probe, const std::string& line) {
  probe.Write(line + "\n");
  while (true) {
    Json json = Json::parse(probe.ReadLine().value());
    if (json.contains("reply")) return json;
  }
}

TEST_F(ProbeTest, ReportsLoadsAndUnloadsBeforeTheReply) {
  const Transcript out = Probe("set distance 0\nset levels 1\nat 40 0 70\nsettle\nleave\nsettle\n");
  ASSERT_THAT(out.replies, SizeIs(6));
  EXPECT_EQ(out.replies[2], (Json{{"reply", "at"}, {"ok", true}}));
  EXPECT_EQ(out.replies[3], (Json{{"reply", "settle"}, {"ok", true}, {"over_budget", false}}));
  EXPECT_THAT(out.ResidentAt(3), ElementsAre("0/1/2"));
  EXPECT_THAT(out.ResidentAt(5), IsEmpty());
  const Json slot = out.Events("load").at(0).at("slot");
  EXPECT_EQ(out.Events("unload").at(0),
            (Json{{"event", "unload"}, {"kind", "region"}, {"id", "0/1/2"}, {"slot", slot}}));
  EXPECT_EQ(out.Events("ready").at(0).at("viewer"), "main");
  EXPECT_THAT(out.Events("connected"), SizeIs(1));
}

TEST_F(ProbeTest, FollowsShapeAndHysteresis) {
  const Transcript out = Probe(
      "set levels 1\nset distance 1\nset shape circle\nat 112 0 112\nsettle\n"
      "set shape square\nsettle\nat 144 0 112\nsettle\nset hysteresis 0\nsettle\n");
  EXPECT_THAT(out.ResidentAt(4), ElementsAre("0/2/3", "0/3/2", "0/3/3", "0/3/4", "0/4/3"));
  EXPECT_THAT(out.ResidentAt(6), SizeIs(9));
  EXPECT_THAT(out.ResidentAt(8), SizeIs(12));
  EXPECT_THAT(out.ResidentAt(10), SizeIs(9));
}

TEST_F(ProbeTest, KeepsEachViewersSettingsFromBeforeItsFirstAt) {
  const Transcript out = Probe(
      "set levels 1\nset distance 1\nviewer far\nset levels 1\nset distance 0\nsettle\n"
      "at 250 0 250\nviewer main\nat 0 0 0\nsettle\nleave\nsettle\nat 0 0 0\nsettle\n");
  EXPECT_THAT(out.ResidentAt(5), IsEmpty());
  EXPECT_THAT(out.ResidentAt(9), ElementsAre("0/0/0", "0/0/1", "0/1/0", "0/1/1", "0/7/7"));
  EXPECT_THAT(out.ResidentAt(11), ElementsAre("0/7/7"));
  EXPECT_EQ(out.ResidentAt(13), out.ResidentAt(9));
}

TEST_F(ProbeTest, AnswersHeightsOrSaysWhyNot) {
  const Transcript out = Probe(
      "height 4 8\nset distance 0\nat 4 0 8\nsettle\n"
      "height 4.5 9\nheight 10 10\nheight -1 0\nheight 256 256\n");
  const auto without = [](const char* reason) {
    return Json{{"reply", "height"}, {"ok", true}, {"height", nullptr}, {"reason", reason}};
  };
  EXPECT_EQ(out.replies.at(0), without("not_loaded"));
  EXPECT_EQ(out.replies.at(4).at("height"), 6.75);
  EXPECT_EQ(out.replies.at(4).at("level"), 0);
  const Json& normal = out.replies.at(4).at("normal");
  const double length = std::hypot(1, 1, 0.25);
  EXPECT_NEAR(normal[0], -1 / length, 1e-6);
  EXPECT_NEAR(normal[1], 1 / length, 1e-6);
  EXPECT_NEAR(normal[2], -0.25 / length, 1e-6);
  EXPECT_EQ(out.replies.at(5), without("hole"));
  EXPECT_EQ(out.replies.at(6), without("outside"));
  EXPECT_EQ(out.replies.at(7).at("height"), 320);
  EXPECT_GT(out.replies.at(7).at("level"), 0);
}

TEST_F(ProbeTest, PrintsHeightsThatReadBackExactly) {
  ASSERT_TRUE(world_.Import(GridOf(1, 1), [](int64_t, int64_t) { return 1234.5679F; }).ok());
  EXPECT_EQ(Probe("at 0 0 0\nsettle\nheight 3 3\n").replies.at(2).at("height"), double{1234.5679F});
}

TEST_F(ProbeTest, SaysWhenItIsOverBudget) {
  const Transcript out =
      Probe("set levels 1\nset distance 1\nset slots 4\nat 112 0 112\nsettle\nset slots 9\nsettle\n");
  EXPECT_EQ(out.replies.at(4).at("over_budget"), true);
  EXPECT_THAT(out.ResidentAt(4), SizeIs(4));
  EXPECT_THAT(out.Events("over_budget").at(0).at("message").get<std::string>(), HasSubstr("slots"));
  EXPECT_EQ(out.replies.at(6).at("over_budget"), false);
  EXPECT_THAT(out.ResidentAt(6), SizeIs(9));
}

TEST_F(ProbeTest, PausesAndTurnsOffStreaming) {
  const Transcript out = Probe(
      "set levels 1\nset distance 0\nat 0 0 0\nsettle\nready\n"
      "set streaming paused\nat 200 0 200\nsettle\nready\nset streaming off\nsettle\n");
  EXPECT_EQ(out.replies.at(4).at("ready"), true);
  EXPECT_THAT(out.ResidentAt(7), ElementsAre("0/0/0"));
  EXPECT_EQ(out.replies.at(8).at("ready"), false);
  EXPECT_THAT(out.ResidentAt(10), SizeIs(64 + 16 + 4 + 1));
}

TEST_F(ProbeTest, LoadsAheadOfAMovingViewer) {
  const Transcript out = Probe(
      "set levels 1\nset distance 0\nset required-radius 0\nset lookahead 1\nat 112 0 112\nsettle\n"
      "velocity 30 0 0\nsettle\n");
  EXPECT_THAT(out.ResidentAt(5), ElementsAre("0/3/3"));
  EXPECT_THAT(out.ResidentAt(7), Contains("0/4/3"));
}

TEST_F(ProbeTest, ShowsStatisticsAndTheRegionMap) {
  const Transcript out = Probe(
      "set mode ram\nset ram-bytes 1e6\nset concurrent-loads 1\nset loads-per-poll 1\n"
      "set levels 1\nset distance 1\nat 112 0 112\nsettle\nstats\nmap\n");
  for (const Json& reply : out.replies) EXPECT_EQ(reply.at("ok"), true) << reply;
  EXPECT_EQ(out.replies.at(8).at("resident_regions"), 9);
  EXPECT_EQ(out.replies.at(8).at("viewers"), 1);
  const Json& level = out.replies.at(9).at("levels").at(0);
  std::map<std::string, int> slots;
  for (const Json& load : out.Events("load")) slots[load.at("id")] = load.at("slot").get<int>() + 1;
  const int side = out.replies.at(9).at("side");
  ASSERT_GE(side, 3);
  for (int z = 0; z < side; ++z) {
    for (int x = 0; x < side; ++x) {
      const std::string id =
          absl::StrCat("0/", level["first"][0].get<int>() + x, "/", level["first"][1].get<int>() + z);
      EXPECT_EQ(level["cells"][z][x], slots[id]) << id;
    }
  }
}

TEST_F(ProbeTest, RefusesEachBadLineAndGoesOn) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"at nan 0 0", "nan"},
      {"at 0 -inf 0", "finite"},
      {"at 0 0 1e999", "finite"},
      {"at 1,5 0 0", "1,5"},
      {"at 1 2", "at X Y Z"},
      {"height nan 0", "finite"},
      {"settle now", "1 argument"},
      {"leave", "not in the world"},
      {"velocity 1 0 0", "not in the world"},
      {"set distance 1000000", "memory"},
      {"set distance 99999999999999999999", "memory"},
      {"set distance -1", "negative"},
      {"set distance 1.5", "whole"},
      {"set slots 4000000000", "slots"},
      {"set hysteresis 1000", "hysteresis"},
      {"set lookahead nan", "finite"},
      {"set shape star", "square or circle"},
      {"set concurrent-loads 0", "concurrent"},
      {"set colour red", "Unknown setting"},
      {"dance 1 2", "Unknown command"}};
  Process probe({Program("vicinity"), "-w", world_.path(), "probe"});
  for (const auto& [line, error] : cases) {
    const Json reply = Ask(probe, line);
    EXPECT_EQ(reply.at("reply"), line.substr(0, line.find(' ')));
    EXPECT_EQ(reply.at("ok"), false) << line;
    EXPECT_THAT(reply.value("error", ""), HasSubstr(error)) << line;
  }
  EXPECT_EQ(Ask(probe, "\xFFx").at("reply"), "\uFFFDx");
  // The default distance of 4 still holds.
  for (const char* line : {"set levels 1", "at 0 0 0", "settle"}) EXPECT_EQ(Ask(probe, line).at("ok"), true);
  EXPECT_EQ(Ask(probe, "stats").at("resident_regions"), 25);
  EXPECT_EQ(probe.Finish().status, 0);
}

TEST_F(ProbeTest, ReadsScriptsAsEditorsSaveThem) {
  const Transcript out = Probe(
      "\xEF\xBB\xBF# a walk\r\n\r\n  at\t+4  0.0\t8e0 # start\r\n \t \r\nsettle \rheight\xC2\xA0"
      "4 8");
  ASSERT_THAT(out.replies, SizeIs(3));
  EXPECT_EQ(out.replies[2].at("height"), 6);

  const Outcome wide = world_.Cli({"probe"}, std::string("\xFF\xFEm\0a\0p\0\n\0", 10));
  EXPECT_EQ(wide.status, 1);
  EXPECT_THAT(wide.err, HasSubstr("UTF-16"));
}

TEST_F(ProbeTest, SettleSeesAnImportAndOutlivesTheDaemon) {
  Process probe({Program("vicinity"), "-w", world_.path(), "probe"});
  Ask(probe, "at 4 0 8");
  Ask(probe, "settle");
  EXPECT_EQ(Ask(probe, "height 4 8").at("height"), 6);
  ASSERT_TRUE(world_.Import(GridOf(8, 8), [](int64_t, int64_t) { return -50.0F; }).ok());
  EXPECT_EQ(Ask(probe, "settle").at("ok"), true);
  EXPECT_EQ(Ask(probe, "height 4 8").at("height"), -50);

  world_.KillDaemon();
  EXPECT_EQ(Ask(probe, "height 4 8").at("height"), -50);
  EXPECT_EQ(Ask(probe, "settle").at("ok"), true);
  EXPECT_EQ(Ask(probe, "stats").at("connections"), 2);
}

}  // namespace
}  // namespace vicinity::test
