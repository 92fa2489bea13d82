#include <filesystem>

#include "common/launcher.h"
#include "tests/cli/cli_test.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::Not;

using CommandLine = CliTest;
using Commands = CliTest;
using Generate = CliTest;
using Fly = CliTest;

const std::vector<Arguments> kReaders = {{"info"}, {"status"}, {"metrics"}, {"probe"}, {"fly"}};

TEST_F(CommandLine, EveryCommandHasHelpWithAnExample) {
  for (Arguments arguments : std::vector<Arguments>{{},
                                                    {"import"},
                                                    {"import", "terrain"},
                                                    {"generate"},
                                                    {"import", "objects"},
                                                    {"info"},
                                                    {"status"},
                                                    {"metrics"},
                                                    {"probe"},
                                                    {"fly"},
                                                    {"stop"}}) {
    arguments.insert(arguments.begin(), Program("vicinity"));
    arguments.emplace_back("--help");
    const Outcome outcome = RunProgram(arguments);
    EXPECT_EQ(outcome.status, 0) << arguments[1];
    EXPECT_THAT(outcome.out, ContainsRegex("Example:\n.*vicinity -w ")) << arguments[1];
  }
}

TEST_F(CommandLine, AWrongCallExitsWithTwoAndCreatesNothing) {
  ExpectFailure({}, 2, "Name a command");
  ExpectFailure({"import"}, 2, "Name a command");
  ExpectFailure({"dance"}, 2, "dance");
  ExpectFailure({"info", "--colour"}, 2, "--colour");
  ExpectFailure({"info", "--address", "unix:" + Path("socket")}, 2, "not both");
  ExpectFailure({"generate"}, 2, "--regions");
  for (const char* regions : {"8", "0x4", "-1x4", "4x4x4", "2.5x2", "wide"}) {
    ExpectFailure({"generate", "--regions", regions}, 2, "as in 8x8");
  }
  ExpectFailure({"generate", "--regions", "4000000000x4000000000"}, 2, "Ask for fewer");
  ExpectFailure({"generate", "--regions", "2x2", "--region-size", "100"}, 2, "power of two");
  ExpectFailure({"generate", "--regions", "2x2", "--region-size", "4096"}, 2, "2048");
  ExpectFailure({"fly", "--seconds", "nan"}, 2, "--seconds");
  ExpectFailure({"fly", "--distance", "-1"}, 2, "--distance");
  EXPECT_FALSE(fs::exists(world_.path()));
}

TEST_F(CommandLine, AsksForAWorld) {
  const Outcome outcome = RunProgram({Program("vicinity"), "info"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("-w DIR"));
}

TEST_F(CommandLine, GlobalOptionsGoBeforeOrAfterTheCommand) {
  ASSERT_TRUE(world_.Import(GridOf(1, 1)).ok());
  const Json info = Run({"info"});
  const std::string vicinity = Program("vicinity");
  EXPECT_EQ(Json::parse(RunProgram({vicinity, "--json", "info", "--world", world_.path()}).out), info);
  EXPECT_EQ(Json::parse(RunProgram({vicinity, "--address", world_.Address(), "info", "--json"}).out), info);
}

TEST_F(CommandLine, NamesAnAddressWhereNothingListens) {
  for (const char* command : {"info", "probe"}) {
    const Outcome outcome = RunProgram({Program("vicinity"), "--address", "unix:" + Path("none"), command});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(Path("none")));
  }
}

TEST_F(CommandLine, KeepsControlCharactersOutOfTheTerminal) {
  const Outcome outcome = RunProgram({Program("vicinity"), "-w", Path("red\x1b[31m"), "info"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("red?[31m"), Not(HasSubstr("\x1b"))));
}

TEST_F(CommandLine, LeavesGdalToTheImporter) {
  const auto libraries = [](const char* program) { return RunProgram({"ldd", Program(program)}).out; };
  EXPECT_THAT(libraries("vicinity-import"), HasSubstr("libgdal"));
  EXPECT_THAT(libraries("vicinity"), Not(HasSubstr("libgdal")));
}

TEST_F(Commands, ThatOnlyReadDoNotCreateAWorld) {
  for (const Arguments& command : kReaders) ExpectFailure(command, 1, "no world at " + world_.path());
  EXPECT_EQ(Run({"stop"}).at("stopped"), false);
  EXPECT_FALSE(fs::exists(world_.path()));
}

TEST_F(Commands, LeaveAFolderThatIsNotAWorldAlone) {
  fs::create_directory(world_.path());
  const std::string notes = Write("world/notes.txt", "mine");
  for (const Arguments& command : kReaders) ExpectFailure(command, 1, "not a Vicinity world");
  ExpectFailure({"generate", "--regions", "1x1"}, 1, "not a Vicinity world");
  ExpectFailure({"import", "terrain", notes}, 1, "not a Vicinity world");
  EXPECT_EQ(std::distance(fs::directory_iterator(world_.path()), {}), 1);
  EXPECT_EQ(ReadFile(notes), "mine");
}

TEST_F(Commands, RefuseANewerWorldAndLoseNothing) {
  ASSERT_TRUE(world_.Import(GridOf(1, 1)).ok());
  world_.StopDaemon();
  const std::string marker = ReadFile(Path("world/VICINITY"));
  Write("world/VICINITY", "vicinity world format 99\n");
  for (const Arguments& command : kReaders) ExpectFailure(command, 1, "newer version");
  ExpectFailure({"generate", "--regions", "1x1"}, 1, "format 99");
  Write("world/VICINITY", marker);
  EXPECT_THAT(HeightsAt({{5, 8}}), AreHeights({7}));
}

TEST_F(Commands, InfoDescribesTheTerrain) {
  ASSERT_TRUE(
      world_.Import({.region_size = 32, .origin = {-10, 20}, .spacing = {2, 50}, .size = {65, 41}}).ok());
  EXPECT_EQ(Run({"info"}), Json::parse(R"({
    "terrain": {"width": 65, "depth": 41, "spacing": [2, 50], "origin": [-10, 20], "min": 0, "max": 74,
                "first": [0, 0], "holes": 0, "region_size": 32, "levels": 2,
                "layers": [{"name": "height", "type": "float32"}, {"name": "control", "type": "uint32"}]},
    "areas": [], "objects": 0, "instances": 0, "models": [], "placements": [], "format_version": 1})"));
  EXPECT_THAT(world_.Cli({"info"}).out,
              AllOf(HasSubstr("65 x 41 samples, 128 m x 2.0 km"), HasSubstr("0 to 74 m")));
}

TEST_F(Commands, AWorldMayHaveNoTerrain) {
  world_.Address();
  EXPECT_TRUE(Run({"info"}).at("terrain").is_null());
  EXPECT_EQ(Probe("at 0 0 0\nsettle\nheight 0 0\n").replies.at(2).at("reason"), "outside");
  ExpectFailure({"fly"}, 1, "no terrain");
}

TEST_F(Commands, StatusAndMetricsShowARunningClient) {
  ASSERT_TRUE(world_.Import(GridOf(4, 4)).ok());
  Process probe({Program("vicinity"), "-w", world_.path(), "probe"});
  probe.Write("viewer scout\nset distance 1\nset levels 1\nat 40 5 48\nsettle\n");
  while (Json::parse(probe.ReadLine().value()).value("reply", "") != "settle") {
  }
  const Json status = Run({"status"});
  EXPECT_EQ(status.at("pid"), world_.DaemonPid());
  EXPECT_EQ(status.at("address"), world_.Address());
  EXPECT_TRUE(status.at("metrics_url").is_null());
  ASSERT_EQ(status.at("clients").size(), 1);
  const Json& client = status["clients"][0];
  EXPECT_EQ(client.at("name"), "probe");
  EXPECT_EQ(client.at("viewers"), Json::parse(R"([{"name": "scout", "position": [40, 5, 48], "distance": 1,
                             "velocity": [0, 0, 0], "ready": true, "not_ready_seconds": 0}])"));
  EXPECT_EQ(client.at("pools").at(0).at("resident_items"), 9);
  EXPECT_THAT(world_.Cli({"status"}).out, HasSubstr("scout at 40.0, 5.0, 48.0"));

  EXPECT_THAT(world_.Cli({"metrics"}).out, HasSubstr("# TYPE vicinity_resident_items gauge\n"));
  EXPECT_EQ(Run({"metrics"}).at("metrics").at(R"(vicinity_resident_items{kind="region"})"), 9);
}

TEST_F(Commands, StopWaitsForTheDaemonAndStatusStartsAnother) {
  const uint32_t pid = world_.DaemonPid();
  EXPECT_EQ(Run({"stop"}), (Json{{"stopped", true}, {"pid", pid}}));
  EXPECT_TRUE(os::WaitForExit(pid, {}));
  EXPECT_EQ(Run({"stop"}), (Json{{"stopped", false}, {"pid", nullptr}}));
  EXPECT_FALSE(FindDaemon(world_.path()));
  EXPECT_NE(Run({"status"}).at("pid"), pid);
}

TEST_F(Generate, MakesThreeLayersOfTheSizeAskedFor) {
  const Json made = Run({"generate", "--regions", "3x2", "--region-size", "64"});
  const Json& terrain = made.at("terrain");
  EXPECT_EQ(terrain.at("width"), 193);
  EXPECT_EQ(terrain.at("depth"), 129);
  EXPECT_EQ(terrain.at("spacing"), Json({1, 1}));
  EXPECT_EQ(terrain.at("holes"), 0);
  EXPECT_LT(terrain.at("min"), terrain.at("max"));
  EXPECT_EQ(terrain.at("layers"), Json::parse(R"([{"name": "height", "type": "float32"},
      {"name": "control", "type": "uint32"}, {"name": "color", "type": "rgba8"}])"));
  EXPECT_EQ(made.at("regions"), 6 + 2 + 1);
  EXPECT_EQ(Run({"info"}).at("terrain"), terrain);
}

TEST_F(Generate, DependsOnTheSeedAndNotOnTheRegionSize) {
  const std::vector<Sample> samples = {{0, 0}, {32, 7}, {33, 64}, {64, 64}};
  Run({"generate", "--regions", "2x2", "--region-size", "32", "--seed", "-5"});
  const std::vector<float> first = HeightsAt(samples);
  Run({"generate", "--regions", "1x1", "--region-size", "64", "--seed", "-5"});
  EXPECT_EQ(HeightsAt(samples), first);
  Run({"generate", "--regions", "1x1", "--region-size", "64", "--seed", "6"});
  EXPECT_THAT(HeightsAt(samples), ::testing::Pointwise(::testing::Ne(), first));
}

TEST_F(Fly, ReportsWhatWasStreamed) {
  ASSERT_TRUE(world_.Import(GridOf(16, 16)).ok());
  const Json flight = Run({"fly", "--seconds", "0.5", "--speed", "100", "--distance", "1"});
  EXPECT_EQ(flight.at("frames"), 30);
  EXPECT_EQ(flight.at("metres"), 50);
  EXPECT_EQ(flight.at("distance"), 1);
  EXPECT_GT(flight.at("loads"), 0);
  // Two layers of four bytes a sample.
  EXPECT_GE(flight.at("decoded_bytes"), flight.at("loads").get<int>() * 33 * 33 * 8);
  EXPECT_GE(flight.at("worst_poll_us"), flight.at("median_poll_us"));
  for (const char* bytes : {"received_bytes", "pool_bytes", "process_memory_bytes", "daemon_memory_bytes"}) {
    EXPECT_GT(flight.at(bytes), 0) << bytes;
  }
}

TEST_F(Fly, SuitsTheSmallestTerrainAndKeepsProgressOffItsOutput) {
  ASSERT_TRUE(world_.Import({.region_size = 32, .size = {2, 2}}).ok());
  const Outcome outcome = world_.Cli({"fly", "--seconds", "1.2"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("1 load, 0 unloads"), HasSubstr("0 without ground"),
                                 Not(HasSubstr("resident"))));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("1 resident"), Not(HasSubstr("\r"))));
}

TEST_F(Fly, RefusesADistanceThatNoMemoryCouldHold) {
  ASSERT_TRUE(world_.Import(GridOf(1, 1)).ok());
  ExpectFailure({"fly", "--distance", "1000000"}, 1, "memory");
}

}  // namespace
}  // namespace vicinity::test
