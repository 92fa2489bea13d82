#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/inspect/live_probe.h"

namespace vicinity::test {
namespace {

using testing::ContainsRegex;
using testing::Not;

// The five rows of the map around its viewer, seven cells wide.
std::vector<std::string> AroundViewer(const std::string& screen) {
  const std::vector<std::string> lines = absl::StrSplit(screen, '\n');
  const auto middle =
      std::ranges::find_if(lines, [](const std::string& line) { return absl::StrContains(line, "@@"); });
  if (middle - lines.begin() < 2 || lines.end() - middle < 3) return {};
  std::vector<std::string> rows;
  for (auto line = middle - 2; line <= middle + 2; ++line)
    rows.push_back((*line + std::string(200, ' ')).substr(middle->find("@@") - 6, 14));
  return rows;
}

// The viewer has stepped one region along +X, so a column is retained behind it.
const std::vector<std::string> kAfterAStep = {". . . . . . . ", ". ~~######. . ", ". ~~##@@##. . ",
                                              ". ~~######. . ", ". . . . . . . "};
constexpr char kStep[] = "set distance 1; set levels 1; at 240 0 240; settle; at 272 0 240";

class Top : public CliTest {
 protected:
  void SetUp() override { ASSERT_TRUE(world_.Import(GridOf(16, 16)).ok()); }
};

TEST_F(Top, PrintsOnePlainFrameWhenPiped) {
  EXPECT_THAT(world_.Cli({"top"}).out, HasSubstr("No client is connected."));
  LiveProbe probe(world_, kStep);
  const Outcome top = world_.Cli({"top"});
  EXPECT_EQ(top.status, 0);
  EXPECT_THAT(top.out, Not(HasSubstr("\x1B")));
  EXPECT_THAT(top.out, ContainsRegex("main +272.0 +0.0 +240.0 +0.0 +1  ready"));
  EXPECT_THAT(top.out, ContainsRegex("region .* 12 of "));
  EXPECT_EQ(AroundViewer(top.out), kAfterAStep) << top.out;

  const Json json = Run({"top"});
  EXPECT_EQ(json["map"]["items"].size(), 12U);
  EXPECT_THAT(json["map"]["items"],
              testing::Contains(
                  Json::parse(R"({"state": "retained", "level": 0, "min": [192, 224], "max": [224, 256]})")));
  EXPECT_GT(json["clients"][0]["median_latency_seconds"], 0);
  EXPECT_GE(json["clients"][0]["worst_latency_seconds"], json["clients"][0]["median_latency_seconds"]);
  ExpectFailure({"top", "--viewer", "nobody"}, 1, "no viewer \"nobody\"");
}

TEST_F(Top, ShowsAViewerThatWaitsForRoom) {
  LiveProbe probe(world_, "set distance 1; set levels 1; set slots 1; at 240 0 240");
  const auto viewer = [&] { return Run({"status"})["clients"][0]["viewers"][0]; };
  const Json first = viewer();
  EXPECT_EQ(first["ready"], false);
  EXPECT_GT(viewer()["not_ready_seconds"], first["not_ready_seconds"]);
  EXPECT_EQ(AroundViewer(world_.Cli({"top"}).out).at(2), ". . !!@@!!. . ");
  probe.Do("set slots 9");
  EXPECT_EQ(viewer()["ready"], true);
  EXPECT_EQ(viewer()["not_ready_seconds"], 0);
}

// A tmux server of its own, whose one pane runs a command and then says how that ended.
class Tmux {
 public:
  Tmux(const TestWorld& world, const std::string& command) : socket_(world.scratch() / "tmux") {
    EXPECT_EQ(Do({"new-session", "-d", "-x", "100", "-y", "36", command + "; echo ended with $?; read line"})
                  .status,
              0);
  }
  Tmux(const Tmux&) = delete;
  Tmux& operator=(const Tmux&) = delete;
  ~Tmux() { Do({"kill-server"}); }

  Outcome Do(Arguments arguments) const {
    arguments.insert(arguments.begin(), {"/usr/bin/tmux", "-u", "-f", "/dev/null", "-S", socket_});
    return RunProgram(arguments);
  }
  std::string Screen(const char* flags = "-p") const { return Do({"capture-pane", flags}).out; }
  testing::AssertionResult Shows(const std::string& text) const {
    if (Eventually([&] { return absl::StrContains(Screen(), text); })) return testing::AssertionSuccess();
    return testing::AssertionFailure() << Screen();
  }

 private:
  const std::string socket_;
};

std::string TopCommand(const TestWorld& world, const std::string& environment) {
  return absl::StrCat("env -u NO_COLOR LC_ALL=C.UTF-8 ", environment, " '", Program("vicinity"), "' -w '",
                      world.path(), "' top --interval 0.1");
}

TEST_F(Top, FollowsTheGameKeysAndResizingInARealTerminal) {
  const Tmux tmux(world_, TopCommand(world_, ""));
  ASSERT_TRUE(tmux.Shows("No client is connected."));
  LiveProbe probe(world_, kStep);
  ASSERT_TRUE(Eventually([&] { return AroundViewer(tmux.Screen()) == kAfterAStep; })) << tmux.Screen();
  EXPECT_THAT(tmux.Screen("-pe"), HasSubstr("\x1B[32m##"));

  probe.Do("viewer 斥候; at 40 0 400");
  ASSERT_TRUE(tmux.Shows("  斥候                 40.0"));
  tmux.Do({"send-keys", "Down"});
  ASSERT_TRUE(tmux.Shows("around 0/1/12;"));
  tmux.Do({"send-keys", "-"});
  ASSERT_TRUE(tmux.Shows("around 1/0/6; a cell is 64 m"));
  tmux.Do({"send-keys", "+", "Up", "k"});
  ASSERT_TRUE(tmux.Shows("MAP of each area around 0/8/7;"));

  for (const auto& [columns, rows] : {std::pair(3, 2), std::pair(60, 24), std::pair(140, 50)}) {
    tmux.Do({"resize-window", "-x", absl::StrCat(columns), "-y", absl::StrCat(rows)});
    ASSERT_TRUE(Eventually([&, width = columns, height = rows] {
      const std::vector<std::string> lines = absl::StrSplit(tmux.Screen(), '\n');
      const auto centred = [&](const std::string& line) {
        return line.find("@@") == static_cast<size_t>(width / 2);
      };
      return std::ssize(lines) > height && lines[height - 1].starts_with("q q") &&
             (width == 3 || std::ranges::any_of(lines, centred));
    })) << tmux.Screen();
  }

  probe.Quit();
  world_.StopDaemon();
  ASSERT_TRUE(tmux.Shows("The daemon is not running."));
  const LiveProbe second(world_, "viewer back; at 1 2 3");
  ASSERT_TRUE(tmux.Shows("> back"));
  tmux.Do({"send-keys", "q"});
  ASSERT_TRUE(tmux.Shows("ended with 0"));
  EXPECT_THAT(tmux.Screen(), Not(HasSubstr("MAP")));
}

TEST_F(Top, ObeysNoColor) {
  const LiveProbe probe(world_, kStep);
  const Tmux tmux(world_, TopCommand(world_, "NO_COLOR=1"));
  ASSERT_TRUE(tmux.Shows("~~##@@##"));
  EXPECT_THAT(tmux.Screen("-pe"), Not(ContainsRegex("\x1B\\[3[0-8]")));
}

}  // namespace
}  // namespace vicinity::test
