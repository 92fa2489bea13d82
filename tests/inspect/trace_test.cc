#include <csignal>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "tests/inspect/live_probe.h"
#include "tests/support/forest.h"
#include "tests/support/level.h"

namespace vicinity::test {
namespace {

constexpr char kTrace[] = R"({"trace": 1}
{"t": 0, "do": "viewer", "viewer": 1, "distance": 0, "hysteresis": 0, "levels": 1, "required_radius": 0}
{"t": 0, "do": "move", "viewer": 1, "position": [40, 0, 40]}
{"t": 0.25, "do": "move", "viewer": 1, "position": [100, 0, 40]}
)";

class Traces : public CliTest {
 protected:
  void SetUp() override {
    ASSERT_TRUE(world_.Import(GridOf(16, 16), [](int64_t, int64_t) { return 0; }).ok());
  }

  std::unique_ptr<Process> Record() const {
    return std::make_unique<Process>(
        Arguments{Program("vicinity"), "-w", world_.path(), "--json", "trace", "record", Path("bug.trace")});
  }
  bool Recorded(const std::string& text) const {
    return Eventually([&] { return absl::StrContains(ReadFile(Path("bug.trace")), text); });
  }

  // What is resident at the end.
  std::set<std::string> Replay(const std::string& path, Arguments options = {"--speed", "0"}) const {
    options.insert(options.begin(), {"trace", "replay", path, "--events"});
    const Outcome replay = world_.Cli(options);
    EXPECT_EQ(replay.status, 0) << replay.err;
    std::set<std::string> resident;
    for (const absl::string_view line : absl::StrSplit(replay.out, '\n', absl::SkipEmpty()))
      Follow(Json::parse(line), resident);
    return resident;
  }
};

TEST_F(Traces, AReplayEndsWithWhatTheGameHeld) {
  Forest forest;
  forest.AddModel("pine", {20, 60});
  forest.AddScatter("wood", {"pine"}, 300, 0.02);
  ASSERT_TRUE(forest.Import(world_).ok());
  ASSERT_TRUE(Town().Import(world_).ok());
  Run({"import", "objects", Write("things.csv", "id,x,y,z\ncart,500,0,500\nrock,100,70,20\nkey,400,0,0\n")});

  // The recording begins in the middle of the game.
  LiveProbe probe(
      world_, "set distance 2; set shape circle; set levels 2; set lod-scale 0.5; claim cart; at 20 0 20");
  const std::unique_ptr<Process> recorder = Record();
  ASSERT_TRUE(Recorded("\"claim\""));
  for (const char* script :
       {"at 60 0 20", "set radius 30; set dimensions 2", "viewer scout; at 400 0 400", "claim key", "leave",
        "viewer main; open house", "overlay draft", "set slots 40", "at 95 0 20"})
    probe.Do(script);
  probe.Quit();
  const Outcome recorded = recorder->Finish();
  ASSERT_EQ(recorded.status, 0) << recorded.err;
  EXPECT_GT(Json::parse(recorded.out)["steps"], 12);

  for (const char* item : {"object cart", "object rock", "area house"})
    EXPECT_TRUE(probe.resident.contains(item)) << item;
  EXPECT_EQ(Replay(Path("bug.trace")), probe.resident);
}

TEST_F(Traces, RecordingWaitsForAClientAndEndsAtAnInterrupt) {
  const std::unique_ptr<Process> recorder = Record();
  LiveProbe probe(world_, "at 7 8 9; velocity 1 2 3");
  ASSERT_TRUE(Recorded(R"("position":[7.0,8.0,9.0],"velocity":[1.0,2.0,3.0])"));
  recorder->Signal(SIGINT);
  EXPECT_EQ(recorder->Finish().status, 0);
  EXPECT_THAT(ReadFile(Path("bug.trace")), testing::EndsWith("\"do\":\"end\"}\n"));
  EXPECT_EQ(probe.Do(""), 0U);
  EXPECT_GE(Run({"trace", "record", Path("short.trace"), "--seconds", "0.1"})["seconds"], 0.1);
  ExpectFailure({"trace", "record", Path("no/such.trace")}, 1, "no such folder");
  ExpectFailure({"trace", "record", Write("keep.toml", "[terrain]")}, 1, "is not a trace");
  EXPECT_EQ(ReadFile(Path("keep.toml")), "[terrain]");
}

TEST_F(Traces, AReplayStopsAndHoldsWhereItIsTold) {
  const std::string path = Write("walk.trace", kTrace);
  EXPECT_EQ(Replay(path, {}), std::set<std::string>{"region 0/3/1"});
  const std::string visit = std::string(kTrace) + R"({"t": 1, "do": "viewer", "viewer": 2}
{"t": 1, "do": "move", "viewer": 2, "position": [400, 0, 400]}
{"t": 2, "do": "leave", "viewer": 2})";
  EXPECT_EQ(Replay(Write("visit.trace", visit)), std::set<std::string>{"region 0/3/1"});
  Process held({Program("vicinity"), "-w", world_.path(), "--json", "trace", "replay", path, "--until", "0.1",
                "--hold"});
  EXPECT_EQ(Json::parse(held.ReadLine().value_or("{}"))["stats"]["loads"], 1);
  EXPECT_EQ(Run({"why", "region", "0/1/1", "--client", "replay"})["resident"], true);
  held.Signal(SIGINT);
  EXPECT_EQ(held.Finish().status, 0);
}

TEST_F(Traces, AreReadHoweverTheyWereSavedAndFaultsNameTheirLine) {
  const std::string trace = kTrace;
  std::string wide = "\xFF\xFE";
  for (const char character : trace) wide += {character, '\0'};
  for (const std::string& text : {"\xEF\xBB\xBF" + absl::StrReplaceAll(trace, {{"\n", "\r\n\r\n"}}), wide,
                                  trace.substr(0, trace.size() - 1), trace + R"({"t": 1, "do": "mo)"})
    EXPECT_EQ(Replay(Write("saved.trace", text)), std::set<std::string>{"region 0/3/1"});

  const auto expect_fault = [&](const std::string& from, const std::string& to, const std::string& message) {
    ExpectFailure({"trace", "replay", Write("bad.trace", absl::StrReplaceAll(trace, {{from, to}}))}, 1,
                  message);
  };
  expect_fault("\"trace\": 1", "\"trace\": 2", "bad.trace: Line 1: the trace has version 2");
  expect_fault("\"trace\"", "\"id\"", "not the first line of a trace");
  expect_fault("\"distance\": 0", "\"distance\": -1", "Line 2: \"distance\" cannot be -1");
  expect_fault("\"levels\": 1", "\"lod_scale\": 99", "Line 2: ");
  expect_fault("[40, 0, 40]", "[40, 0]", "Line 3: \"position\" cannot be");
  expect_fault("[40, 0, 40]", std::string(50000, '[') + std::string(50000, ']'), "Line 3: ");
  expect_fault("\"do\": \"viewer\", \"viewer\": 1", "\"do\": \"viewer\", \"viewer\": 2",
               "Line 3: There is no viewer 1");
  expect_fault("\"distance\"", "\"distnace\"", "Line 2: it cannot have \"distnace\"");
  expect_fault("[100, 0, 40]", "[100, 0, 40],", "Line 4: it is not a JSON object");
  expect_fault("0.25", "-1", "Line 4: its time goes back");
  ExpectFailure({"trace", "replay", Write("empty.trace", "")}, 1, "empty");
  ExpectFailure({"trace", "replay", Path("missing.trace")}, 1, "missing.trace");
  ExpectFailure({"trace", "replay", Write("good.trace", trace), "--overlay", "typo"}, 1, "typo");
}

}  // namespace
}  // namespace vicinity::test
