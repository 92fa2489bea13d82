#include <algorithm>
#include <cmath>
#include <filesystem>
#include <vicinity/vicinity.hpp>

#include "cli/survey/font.h"
#include "tests/support/forest.h"
#include "tests/support/level.h"
#include "tests/survey/survey_test.h"

namespace vicinity::test {
namespace {

bool Green(const glm::ivec3& c) { return c.g > c.r + 25 && c.g > c.b + 25; }
bool Tan(const glm::ivec3& c) { return c.r > c.g + 20 && c.g > c.b + 20 && c.b > 100; }
bool Brown(const glm::ivec3& c) { return c.r > c.g + 40 && c.g > c.b && c.r < 130; }
bool Purple(const glm::ivec3& c) { return c.r > c.g + 35 && c.b > c.g + 45; }
bool Red(const glm::ivec3& c) { return c.r > c.g + 50 && c.r > c.b + 50 && c.g < c.b + 20; }
bool Amber(const glm::ivec3& c) { return c.r > c.b + 70 && c.g > c.b + 50; }
bool Cyan(const glm::ivec3& c) { return c.r < 60 && c.g > 200 && c.b > 200; }
bool Dark(const glm::ivec3& c) { return Brightness(c) < 90; }
int Blueness(const glm::ivec3& c) { return c.b - c.r; }
bool Blue(const glm::ivec3& c) { return Blueness(c) > 50; }
// Bare ground is a warm grey, and the lack of it a cold white.
bool Bare(const glm::ivec3& c) {
  return c.r > c.b + 5 && c.r < c.b + 25 && c.g <= c.r && Brightness(c) > 100;
}
bool Empty(const glm::ivec3& c) { return c.b > c.r && Brightness(c) > 190; }

class MapTest : public SurveyTest {
 protected:
  Picture Map(Arguments more = {}) {
    if (std::ranges::count(more, "--size") == 0) more.insert(more.end(), {"--size", "512"});
    more.insert(more.begin(), {"map", Path("map.png")});
    report_ = Run(more);
    Picture picture(Path("map.png"), report_.at("frame"));
    EXPECT_EQ(report_.at("width"), picture.width());
    EXPECT_EQ(report_.at("height"), picture.height());
    return picture;
  }

  Json report_;
};

TEST_F(MapTest, ShadesSlopesAndTellsHolesFromMissingRegions) {
  Grid grid = GridOf(16, 8);
  grid.origin = {-100, 1000};
  // A ridge along Z at sample 300, with a hole west of it.
  const auto height = [](int64_t i, int64_t j) {
    if (i >= 70 && i <= 90 && j >= 70 && j <= 90) return NAN;
    return static_cast<float>(std::max<int64_t>(0, 60 - std::abs(i - 300))) / 2;
  };
  ASSERT_TRUE(world_.Import(grid, height).ok());
  LiveProbe(world_, "quarry").Do({"remove-region 13 2", "edit 42 1142 hole"});

  for (const auto& [size, level] : {std::pair("512", 0), std::pair("128", 2)}) {
    SCOPED_TRACE(size);
    const Picture map = Map({"--size", size, "--overlay", "quarry"});
    EXPECT_EQ(report_.at("level"), level);
    EXPECT_EQ(report_.at("frame").at("min"), Json({-100, 1000}));
    EXPECT_EQ(report_.at("frame").at("max"), Json({412, 1256}));
    const int plain = Brightness(map.At(75, 1200));
    EXPECT_TRUE(Bare(map.At(75, 1200)));
    EXPECT_GT(Brightness(map.At(175, 1200)), plain + 10);
    EXPECT_LT(Brightness(map.At(250, 1200)), plain - 20);
    // At equal heights.
    EXPECT_GT(Brightness(map.At(175, 1200)), Brightness(map.At(225, 1200)) + 40);
    EXPECT_TRUE(Dark(map.At(-20, 1080)));
    EXPECT_TRUE(Empty(map.At(332, 1080)));
  }
  EXPECT_GT(Map({"--overlay", "quarry"}).CountAround(42, 1142, 1, Dark), 0);

  const Picture base = Map();
  EXPECT_TRUE(Bare(base.At(332, 1080)));
  EXPECT_EQ(base.CountAround(42, 1142, 1, Dark), 0);
  // Regions are 32 m from the origin.
  for (const double x : {-68.0, -4.0, 380.0})
    EXPECT_LT(Brightness(base.At(x + 0.5, 1200)), Brightness(base.At(x + 3, 1200)) - 20) << x;
  EXPECT_LT(Brightness(base.At(75, 1192.5)), Brightness(base.At(75, 1196)) - 20);

  const Picture part = Map({"--bounds", "0,1100,-200,900"});
  EXPECT_EQ(report_.at("frame").at("metres_per_pixel"), 200.0 / 512);
  EXPECT_TRUE(Empty(part.At(-103, 1050)) && Bare(part.At(-97, 1050)) && Empty(part.At(-50, 997)));
  EXPECT_TRUE(Bare(part.At(-32, 1080)) && Dark(part.At(-30, 1080)));
}

TEST_F(MapTest, DrawsAreasWithTheirTriggersAndNames) {
  AddGround();
  Level level;
  level.AddArea("Château of the long name", {600, kGround, 600}, 400);
  level.AddArea("crypt", {200, 0, 200}, 60, "Château of the long name");
  v1::Area& hall = level.AddArea("h", {1500, kGround, 1500}, 1);
  for (const auto& [extent, scale] :
       {std::pair(hall.mutable_open(), 1.0), std::pair(hall.mutable_close(), 1.1)}) {
    extent->mutable_half_extents()->set_x(400 * scale);
    extent->mutable_half_extents()->set_y(5);
    extent->mutable_half_extents()->set_z(100 * scale);
  }
  // A quarter turn about Y.
  hall.mutable_pose()->mutable_orientation()->set_y(1);
  hall.mutable_pose()->mutable_orientation()->set_w(1);
  ASSERT_TRUE(level.Import(world_).ok());

  const Picture map = Map();
  EXPECT_EQ(report_.at("areas"), 3);
  for (const auto& [x, z] :
       {std::pair(600, 600), {600, 200}, {200, 600}, {800, 800}, {800, 860}, {1600, 1300}, {1500, 1900}})
    EXPECT_GT(map.CountAround(x, z, 1, Purple), 0) << x << " " << z;
  EXPECT_GT(map.CountAround(600, 100, 6, Purple), 0);
  for (const auto& [x, z] : {std::pair(600, 350), {1900, 1500}, {1200, 1400}})
    EXPECT_EQ(map.CountAround(x, z, 6, Purple), 0) << x << " " << z;
  // The name stands to the right of the mark.
  const auto ink = [](const glm::ivec3& c) { return Brightness(c) < 130; };
  EXPECT_GT(map.CountAround(750, 600, 8, ink), 15);
  EXPECT_EQ(map.CountAround(450, 600, 8, ink), 0);
}

TEST_F(MapTest, DrawsScatterAndDistrictsWhereTheyMayStand) {
  Grid grid = GridOf(16, 16);
  grid.spacing = {4, 4};
  ASSERT_TRUE(world_.Import(grid, [](int64_t i, int64_t) { return i < 200 ? 10.0F : 90.0F; }).ok());
  Forest forest;
  forest.AddModel("pine", {50});
  v1::Placement& wood = forest.AddScatter("wood", {"pine"}, 1200, 0.02);
  AddRectangle(*wood.add_exclusions(), 130, 130, 250, 250);
  wood.mutable_altitude()->set_max(50);
  v1::Placement& town = forest.AddScatter("town", {"pine"}, 1, 1);
  town.clear_plot();
  AddRectangle(*town.mutable_plot(), 1400, 1400, 1800, 1800);
  v1::District& district = *town.mutable_district();
  district.set_layout("grid");
  district.set_block_width(40);
  district.set_block_depth(30);
  district.set_street_width(6);
  district.set_lot_width(8);
  district.set_fill(1);
  ASSERT_EQ(forest.Import(world_).status(), absl::OkStatus());

  const Picture map = Map();
  EXPECT_EQ(report_.at("scatters"), 1);
  EXPECT_EQ(report_.at("districts"), 1);
  EXPECT_TRUE(Green(map.At(450, 200)) && Green(map.At(700, 1100)));
  EXPECT_TRUE(Bare(map.At(190, 190)) && Bare(map.At(950, 200)) && Bare(map.At(450, 1340)));
  EXPECT_TRUE(Tan(map.At(1450, 1450)) && Bare(map.At(1350, 1450)));

  // Close up, each instance shows where an export has it.
  const Picture close = Map({"--bounds", "1400,1400,1528,1528"});
  int buildings = 0;
  for (const auto& [id, planted] : ReadPlanted(world_)) {
    const glm::dvec3& at = planted.position;
    if (at.x < 1402 || at.x > 1525 || at.z < 1402 || at.z > 1450) continue;
    EXPECT_TRUE(Brown(close.At(at.x, at.z))) << at.x << " " << at.z;
    ++buildings;
  }
  EXPECT_GT(buildings, 10);
  EXPECT_LT(close.CountAround(1464, 1464, 200, Brown), 400 * 400 / 10);
  EXPECT_EQ(Run({"status"}).at("batches_baked"), 0);
}

TEST_F(MapTest, ShowsViewersAndWhatIsResidentByLevel) {
  AddGround();
  Level level;
  level.AddArea("inn", {700, kGround, 690}, 50);
  ASSERT_TRUE(level.Import(world_).ok());
  LiveProbe probe(world_);
  // From region 4, 5 to 5, 5, which leaves column 3 in the ring.
  probe.Do({"set distance 1", "set levels 2", "at 580 12 720", "settle", "at 710 12 720", "settle"});
  const Picture map = Map();
  EXPECT_EQ(report_.at("viewers"), 1);
  EXPECT_TRUE(Cyan(map.At(710, 720)));
  const int finest = Blueness(map.At(830, 570));
  const int coarser = Blueness(map.At(960, 320));
  EXPECT_GT(finest, coarser + 20);
  EXPECT_GT(coarser, Blueness(map.At(1600, 1600)) + 30);
  EXPECT_TRUE(Bare(map.At(1090, 700)));
  // Retained is hatched.
  const int strokes = map.CountAround(448, 700, 6, Blue);
  EXPECT_TRUE(strokes > 30 && strokes < 80) << strokes;
  EXPECT_EQ(map.CountAround(830, 570, 6, Blue), 13 * 13);
  // An open area is blue too.
  EXPECT_EQ(map.CountAround(700, 640, 3, Purple), 0);

  const Picture plain = Map({"--residency", "none"});
  EXPECT_TRUE(Cyan(plain.At(710, 720)) && Bare(plain.At(830, 570)));
  EXPECT_GT(plain.CountAround(700, 640, 3, Purple), 0);
}

TEST_F(MapTest, ShowsWhatIsUnplacedOrQueuedForTheChosenClient) {
  AddGround();
  LiveProbe probe(world_);
  probe.Do({"set distance 1", "set levels 1", "set slots 1", "at 320 12 320", "settle"});
  // It stops polling once it is connected, so most of what it wants stays in the daemon's queue.
  const auto idle =
      Client::Connect({.world = world_.path(), .name = "idle", .settings = {.loads_per_poll = 1}});
  Viewer viewer = idle->AddViewer({.distance = 3, .levels = 1});
  ASSERT_TRUE(viewer.MoveTo({1470, 12, 1470}).ok());
  ASSERT_TRUE(Eventually([&] {
    const Json clients = Run({"status"}).at("clients");
    return clients.size() == 2 && clients[1].at("queued") > 20;
  }));

  const Picture both = Map();
  EXPECT_TRUE(Blue(both.At(280, 280)) && Red(both.At(190, 190)) && Red(both.At(450, 450)));
  EXPECT_TRUE(Amber(both.At(1090, 1090)) && Amber(both.At(1850, 1850)));
  const Picture one = Map({"--client", "idle"});
  EXPECT_EQ(report_.at("clients"), 1);
  EXPECT_TRUE(Bare(one.At(190, 190)) && Bare(one.At(320, 320)) && Amber(one.At(1090, 1090)));
  const Picture other = Map({"--client", Run({"status"}).at("clients")[0].at("id").dump()});
  EXPECT_TRUE(Red(other.At(190, 190)) && Bare(other.At(1090, 1090)));
}

TEST_F(MapTest, ShowsBatchesInPlaceOfRegions) {
  AddGround();
  Forest forest;
  v1::Model& pine = forest.AddModel("pine", {40, 300});
  pine.mutable_lods(0)->set_min_extent(64);
  pine.mutable_lods(1)->set_min_extent(128);
  forest.AddScatter("wood", {"pine"}, 2048, 0.02);
  ASSERT_EQ(forest.Import(world_).status(), absl::OkStatus());
  LiveProbe probe(world_);
  probe.Do({"at 448 12 448", "settle"});
  const Picture map = Map({"--residency", "batch"});
  const int near = Blueness(map.At(410, 410));
  const int far = Blueness(map.At(200, 450));
  EXPECT_GT(near, far + 20);
  // Level-0 regions are resident there, but no batch is.
  EXPECT_GT(far, Blueness(map.At(960, 450)) + 20);
}

TEST_F(MapTest, WorksWithoutTerrainAndWithNothingAtAll) {
  world_.Address();
  EXPECT_TRUE(Empty(Map().At(0, 0)));
  EXPECT_EQ(report_.at("level"), nullptr);

  AddObjects("buoy", {{-5000, 0, 9000}, {-4000, 0, 9500}});
  const Picture map = Map();
  EXPECT_GT(map.CountAround(-5000, 9000, 1, Dark), 0);
  EXPECT_GT(map.CountAround(-4000, 9500, 1, Dark), 0);
  EXPECT_EQ(map.CountAround(-4500, 9250, 20, Empty), 41 * 41);
  // The legend is to the right, and the coordinates to the left.
  const Json& frame = report_.at("frame");
  const auto ink_between = [&](int left, int right) {
    int count = 0;
    for (int y = frame.at("top"); y < map.height(); ++y) {
      for (int x = left; x < right; ++x) count += Brightness(map.Pixel(x, y)) < 160 ? 1 : 0;
    }
    return count;
  };
  EXPECT_GT(ink_between(0, frame.at("left").get<int>() - 6), 50);
  EXPECT_GT(ink_between(frame.at("left").get<int>() + frame.at("width").get<int>() + 20, map.width()), 500);
}

TEST_F(MapTest, NamesTheCauseOfABadCallAndLeavesNoFile) {
  AddGround();
  const std::string file = Path("map.png");
  ExpectFailure({"map"}, 2, "file");
  ExpectFailure({"map", Path("map.jpg")}, 2, "must end in .png");
  ExpectFailure({"map", file, "--size", "10"}, 2, "from 64 to 4096");
  for (const char* bounds : {"1,2,3", "0,0,1e11,5", "0,0,nan,5"})
    ExpectFailure({"map", file, "--bounds", bounds}, 2, "two opposite corners");
  ExpectFailure({"map", file, "--residency", "asset"}, 2, "region, batch or none");
  ExpectFailure({"map", file, "--client", "nobody"}, 1, "There is no client \"nobody\"");
  ExpectFailure({"map", file, "--overlay", "typo"}, 1, "There is no overlay \"typo\"");
  ExpectFailure({"map", Path("none/map.png")}, 1, "Cannot write");
  for (const auto& entry : std::filesystem::directory_iterator(world_.scratch()))
    EXPECT_EQ(entry.path().filename(), "world");
}

TEST(Font, FallsBackToTheBuiltInOne) {
  const cli::Font font(std::vector<std::string>{"/no/such/font.ttf", VICINITY_SOURCE_DIR "/LICENSE"});
  const cli::Lettering text = font.Render("Château", 15);
  EXPECT_EQ(text.height, 15);
  EXPECT_GT(std::ranges::count(text.coverage, 255), 50);
  EXPECT_EQ(text.coverage, font.Render("Ch?teau", 15).coverage);
  EXPECT_GT(text.width, font.Render("Chat", 15).width);
}

}  // namespace
}  // namespace vicinity::test
