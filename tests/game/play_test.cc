#include <cmath>
#include <csignal>
#include <sstream>

#include "tests/game/game_test.h"
#include "tests/support/forest.h"

namespace vicinity::test {
namespace {

class GamePlay : public GameTest {
 protected:
  // Flat ground at 10 m and 256 m wide, with cones on it.
  PlantedById Plant() const {
    ImportRed(GridOf(8, 8), [](int64_t, int64_t) { return 10.0F; });
    Forest forest;
    forest.AddModel("cone", {30, 400}, 1);
    forest.AddScatter("wood", {"cone"}, 256, 0.002);
    EXPECT_EQ(forest.Import(world_).status(), absl::OkStatus());
    return ReadPlanted(world_);
  }

  // The tree nearest to the middle.
  static PlantedById::value_type Central(const PlantedById& trees) {
    return *std::ranges::min_element(
        trees, {}, [](const auto& tree) { return glm::distance(tree.second.position, {128, 10, 128}); });
  }

  // As another client finds it.
  double HeightAt(const glm::dvec3& place, const std::string& overlay) const {
    const std::string script = "at " + Words(place) + "\nsettle\nheight " + std::to_string(place.x) + " " +
                               std::to_string(place.z) + "\n";
    const std::string out = world_.Cli({"probe", "--overlay", overlay}, script).out;
    return std::stod(out.substr(out.rfind("\"height\":") + 9));
  }
};

TEST_F(GamePlay, DiggingAndFellingChangeThePictureAndTheWorld) {
  PlantedById trees = Plant();
  const auto [id, tree] = Central(trees);
  const glm::dvec3 pit = glm::round(tree.position);
  const Figures figures =
      Follow("wait 1\nfell\nsettle\nwait 1\nlook " + Words(pit) + "\nwait 1\ndig\nsettle\nwait 1\n",
             {"--at", Words(tree.position + glm::dvec3(0, 7, 9), ','), "--look",
              Words(tree.position + glm::dvec3(0, 1.5, 0), ','), "--overlay", "save"});
  EXPECT_EQ(figures.felled, 1);
  EXPECT_EQ(figures.dug, 1);
  EXPECT_FALSE(IsRed(Frame(1).Middle()));
  EXPECT_TRUE(IsRed(Frame(2).Middle()));
  EXPECT_GT(Difference(Frame(3), Frame(4)), 500);
  EXPECT_EQ(Frame(3).At({2, 97}), Frame(4).At({2, 97}));

  EXPECT_EQ(ReadPlanted(world_), trees);
  const PlantedById left = ReadPlanted(world_, "save");
  EXPECT_EQ(left.size(), trees.size() - 1);
  EXPECT_FALSE(left.contains(id));
  EXPECT_EQ(HeightAt(pit, "save"), 8);
  EXPECT_EQ(HeightAt(pit + glm::dvec3(5, 0, 0), "save"), 10);
  EXPECT_EQ(HeightAt(pit, "base"), 10);
}

TEST_F(GamePlay, DrawsEachTreeWhereTheWorldHasItAndAFrozenViewNoOthers) {
  const PlantedById trees = Plant();
  const Pinhole camera = {{128, 16, 128}, {0, -0.2, -1}, {480, 300}};
  Follow("wait 1\nfreeze\nlook 128 10 200\nwait 1\nfreeze\nwait 1\ntint slot\nwait 1\n",
         {"--at", Words(camera.eye, ','), "--look", Words(camera.eye + camera.ahead, ','), "--size",
          "480x300", "--no-shadows"});
  const Picture picture = Frame(1);
  int near = 0;
  int merged = 0;
  for (const auto& [id, tree] : trees) {
    const glm::ivec2 pixel = camera.PixelOf(tree.position + glm::dvec3(0, 1, 0));
    if (tree.position.z > 125 || pixel != glm::clamp(pixel, {0, 0}, camera.size - 1)) continue;
    ++(glm::distance(tree.position, camera.eye) < 60 ? near : merged);
    EXPECT_FALSE(IsRed(picture.At(pixel))) << Words(tree.position);
  }
  EXPECT_GT(near, 0);
  EXPECT_GT(merged, 5);
  EXPECT_FALSE(IsRed(Frame(2).At({240, 170})));
  EXPECT_GT(std::ranges::count_if(Frame(3).pixels, IsRed), 60'000);
  EXPECT_GT(Difference(Frame(3), Frame(4)), 40'000);
}

TEST_F(GamePlay, StartsAtTheStartObjectThenTeleportsAndWalksOnTheGround) {
  ImportRed(GridOf(40, 2), [](int64_t i, int64_t j) { return Ramp(i, j) / 4; });
  // Turned a quarter to the left, so that its -Z is the world's -X.
  const std::string objects =
      Write("start.csv", "id,x,y,z,qx,qy,qz,qw\nstart,900,300,30,0,0.70710678,0,0.70710678\n");
  ASSERT_EQ(world_.Cli({"import", "objects", objects}).err, "");
  const Outcome start = RunProgram(Headless({"--picture", Path("start.png")}));
  EXPECT_THAT(start.out, HasSubstr("--at 900.00,300.00,30.00 --look -100.00,300.00,30.00"));

  const Figures figures = Follow("teleport 100 500 20\nwalk 104 22\n");
  EXPECT_EQ(figures.frames, 1 + std::ceil(std::hypot(4, 2) / 5 * 30));
  EXPECT_LT(glm::distance(figures.position, {104, Ramp(104, 22) / 4 + 1.7, 22}), 0.01);

  const Outcome edge = RunProgram(Headless({"--path", Write("edge.txt", "at 10 9 0.5\n\nwalk 10 -5\n")}));
  EXPECT_EQ(edge.status, 1);
  EXPECT_THAT(edge.err, HasSubstr("edge.txt:3: There is no ground"));
}

TEST_F(GamePlay, ObeysKeysAndResizingInARealWindow) {
  const PlantedById trees = Plant();
  const auto [id, tree] = Central(trees);
  Process server({"Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-nolisten", "tcp"});
  const std::optional<std::string> number = server.ReadLine();
  ASSERT_TRUE(number) << server.Finish().err;
  const auto on_display = [&](Arguments arguments) {
    arguments.insert(arguments.begin(), {"env", "DISPLAY=:" + *number, "SDL_VIDEODRIVER=x11"});
    return arguments;
  };
  const auto xdotool = [&](Arguments arguments) {
    arguments.insert(arguments.begin(), "xdotool");
    return RunProgram(on_display(arguments)).status == 0;
  };
  const glm::dvec3 eye = tree.position + glm::dvec3(0, 7, 9);
  Process game(on_display({Program("vicinity_game"), world_.path(), "--size", "200x120", "--at",
                           Words(eye, ','), "--look", Words(tree.position + glm::dvec3(0, 1.5, 0), ','),
                           "--picture", Path("p.png"), "--overlay", "save", "--no-shadows", "--speed", "5"}));
  // The game connects once its window is open.
  ASSERT_TRUE(
      Eventually([&] { return world_.Cli({"status"}).out.find("example game") != std::string::npos; }));
  ASSERT_TRUE(xdotool({"search", "--name", "^Vicinity$", "windowfocus", "--sync"}));
  const auto where = [&] {
    xdotool({"key", "p"});
    glm::dvec3 at(0);
    const std::string line = game.ReadLine().value_or("--at 0,0,0");
    std::istringstream words(line.substr(line.find("--at ") + 5));
    char comma = 0;
    words >> at.x >> comma >> at.y >> comma >> at.z;
    return at;
  };
  EXPECT_LT(glm::distance(where(), eye), 0.01);

  EXPECT_TRUE(Eventually([&] { return xdotool({"key", "f"}) && !ReadPlanted(world_, "save").contains(id); }));
  xdotool({"key", "g"});
  EXPECT_TRUE(Eventually([&] { return std::abs(where().y - 11.7) < 0.01; }));
  xdotool({"keydown", "s"});
  EXPECT_TRUE(Eventually([&] { return where().z > eye.z + 1; }));
  xdotool({"keyup", "s", "key", "g", "key", "Home"});
  EXPECT_TRUE(Eventually([&] { return glm::distance(where(), eye) < 0.01; }));
  xdotool(
      {"search", "--name", "^Vicinity$", "windowsize", "240", "150", "key", "--window", "0", "p", "Escape"});

  const Outcome outcome = game.Finish();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(Picture(Path("p.png")).size, glm::ivec2(240, 150));
  server.Signal(SIGTERM);
  server.Finish();
}

TEST_F(GamePlay, NamesTheCauseOfAFailure) {
  const auto expect = [](const Arguments& arguments, int status, const std::string& message) {
    const Outcome outcome = RunProgram(arguments);
    EXPECT_EQ(outcome.status, status) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "");
  };
  const std::string game = Program("vicinity_game");
  EXPECT_THAT(RunProgram({game, "--help"}).out, HasSubstr("Example:"));
  expect({game}, 2, "Name one world");
  expect(Headless({"--fly"}), 2, "There is no option --fly");
  expect(Headless({"--sea"}), 2, "--sea needs a value");
  expect(Headless({"--at", "-1,2"}), 2, "--at takes X,Y,Z");
  expect(Headless({"--look", "1,nan,3"}), 2, "--look takes X,Y,Z");
  expect(Headless({"--size", "0x9"}), 2, "--size takes WxH");
  expect(Headless({"--path", Write("bad.txt", "# Here\nfly 1 2\n")}), 2, "bad.txt:2: fly takes X Y Z");
  expect(Headless({"--path", Write("odd.txt", "swim\n")}), 2, "odd.txt:1: There is no step \"swim\"");
  expect(Headless({"--path", Path("none.txt")}), 1, "Cannot read " + Path("none.txt"));
  // As SDL does by itself when it finds no display.
  expect({"env", "SDL_VIDEODRIVER=offscreen", game, world_.path()}, 1, "There is no display");
  expect(Headless({}), 1, world_.path());
  world_.Address();
  expect(Headless({"--picture", Path("none/p.png")}), 1, "Cannot write " + Path("none/p.png"));
}

}  // namespace
}  // namespace vicinity::test
