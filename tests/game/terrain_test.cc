// Judges the terrain by its pictures alone, against rays that are worked out here.

#include <cmath>
#include <map>

#include "tests/game/game_test.h"

namespace vicinity::test {
namespace {

using GameTerrain = GameTest;

constexpr double kHighest = 70;

// From 0 to kHighest. Hills, with a jump of up to 10 m at every sample, so that no two levels agree anywhere.
float Rough(int64_t i, int64_t j) {
  uint64_t bits =
      static_cast<uint64_t>(i) * 0x9E3779B97F4A7C15 + static_cast<uint64_t>(j) * 0xC2B2AE3D27D4EB4F;
  bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9;
  return static_cast<float>(30 + 30 * std::sin(i / 23.0) * std::cos(j / 17.0) + (bits >> 54) / 102.4);
}

glm::dvec3 PlaceOf(const Grid& grid, const glm::dvec3& sample) {
  return {grid.origin.x + sample.x * grid.spacing.x, sample.y, grid.origin.y + sample.z * grid.spacing.y};
}

// Where a ray comes down to a height, in samples. Far away if it never does.
glm::dvec2 Landing(const Grid& grid, const Pinhole& camera, glm::ivec2 pixel, double height) {
  const glm::dvec3 ray = camera.Ray(pixel);
  if (ray.y >= 0) return glm::dvec2(1e30);
  const glm::dvec3 point = camera.eye + ray * ((height - camera.eye.y) / ray.y);
  return (glm::dvec2(point.x, point.z) - grid.origin) / grid.spacing;
}

bool Within(const glm::dvec2& point, const glm::dvec2& low, const glm::dvec2& high, double margin) {
  return point == glm::clamp(point, low - margin, high + margin);
}

bool OverTerrain(const Grid& grid, const glm::dvec2& sample, double margin) {
  return Within(sample, grid.first, grid.first + grid.size - int64_t{1}, margin);
}

struct Tally {
  int ground = 0, sky = 0;  // Pixels that must be so,
  int gaps = 0, extra = 0;  // and those of each that are not.
  std::string wrong_colours;

  void Expect(bool is_ground, const glm::ivec3& colour) {
    ++(is_ground ? ground : sky);
    if (IsRed(colour) == is_ground) return;
    ++(is_ground ? gaps : extra);
    if (gaps + extra <= 10) wrong_colours += Words(colour, ',') + " ";
  }
};

// From an eye above the terrain, a ray that sinks below all ground before the edge has met the ground, and
// one that is still above all ground at the edge has not.
void Judge(const Grid& grid, const Pinhole& camera, const Picture& picture, Tally& tally) {
  for (glm::ivec2 pixel(0); pixel.y < camera.size.y; ++pixel.y) {
    for (pixel.x = 0; pixel.x < camera.size.x; ++pixel.x) {
      if (OverTerrain(grid, Landing(grid, camera, pixel, 0), -2)) tally.Expect(true, picture.At(pixel));
      if (!OverTerrain(grid, Landing(grid, camera, pixel, kHighest), 2))
        tally.Expect(false, picture.At(pixel));
    }
  }
}

// How many twelfths of the colour wheel each fill a hundredth of the ground in view.
int HueCount(const Grid& grid, const Pinhole& camera, const Picture& picture) {
  std::map<long, int> counts;
  int total = 0;
  for (int i = 0; i < std::ssize(picture.pixels); ++i) {
    if (!OverTerrain(grid, Landing(grid, camera, {i % camera.size.x, i / camera.size.x}, 0), -2)) continue;
    const glm::dvec3 c = picture.pixels[i];
    ++counts[std::lround(12 +
                         std::atan2(std::sqrt(3) * (c.g - c.b), 2 * c.r - c.g - c.b) / glm::radians(30.0)) %
             12];
    ++total;
  }
  return static_cast<int>(
      std::ranges::count_if(counts, [&](const auto& hue) { return hue.second > total / 100; }));
}

TEST_F(GameTerrain, ShowsNoSkyThroughTheGroundInAFlightThatOutrunsTheLoading) {
  // Far from zero, with oblong cells, on both sides of its origin, and with edges that cut cells of every
  // level.
  const Grid grid = {.region_size = 32,
                     .origin = {5e6, -3e6},
                     .spacing = {1.5, 2.25},
                     .first = {-301, -211},
                     .size = {1103, 707}};
  ImportRed(grid, Rough);

  struct Leg {
    glm::dvec3 from, to, ahead;
    int frames;
  };
  // A leg starts with a jump, which leaves level 0 beside whatever else has come. The first two cross a
  // region in every frame. The last is slow, so that all levels arrive.
  const std::vector<Leg> legs = {{{-280, 85, -190}, {760, 85, 400}, {1, -0.5, 0.8}, 30},
                                 {{-290, 200, 480}, {790, 110, -200}, {1, -0.9, -1}, 30},
                                 {{300, 75, 100}, {240, 75, 130}, {-1, -0.45, 0.3}, 30}};
  std::string path;
  std::vector<Pinhole> cameras;
  for (const Leg& leg : legs) {
    const glm::dvec3 from = PlaceOf(grid, leg.from);
    const glm::dvec3 to = PlaceOf(grid, leg.to);
    path += "at " + Words(from) + "\nlook " + Words(from + leg.ahead) + "\n";
    path +=
        "speed " + std::to_string(glm::distance(from, to) * 30 / leg.frames) + "\nfly " + Words(to) + "\n";
    for (int frame = 1; frame <= leg.frames; ++frame)
      cameras.push_back({glm::mix(from, to, 1.0 * frame / leg.frames), leg.ahead, kSize});
  }
  const Figures figures = Follow(path + "settle\ntint lod\nwait 1\n",
                                 {"--at", Words(PlaceOf(grid, legs[0].from), ','), "--distance", "1"});
  ASSERT_EQ(figures.frames, 91);
  // Each step of the fast legs asks for more regions than one poll may bring, however fast the machine is.
  EXPECT_GE(figures.frames_loading, 30);

  Tally tally;
  for (int frame = 0; frame < std::ssize(cameras); ++frame)
    Judge(grid, cameras[frame], Frame(frame + 1), tally);
  EXPECT_GT(tally.ground, 800'000);
  EXPECT_GT(tally.sky, 50'000);
  EXPECT_EQ(tally.gaps, 0) << "of " << tally.ground << ": " << tally.wrong_colours;
  EXPECT_EQ(tally.extra, 0) << "of " << tally.sky << ": " << tally.wrong_colours;
  EXPECT_GE(HueCount(grid, cameras.back(), Frame(91)), 3) << "The view must hold boundaries between levels.";
}

TEST_F(GameTerrain, CutsHolesAndTheEdgeAtTheirTrueSizeOnCoarsePatches) {
  const Grid grid = {.region_size = 32, .spacing = {1, 1.5}, .size = {150, 71}};
  // A wide hole across regions, and one sample that is a vertex of every size of patch.
  const std::vector<std::pair<glm::dvec2, glm::dvec2>> holes = {{{21, 13}, {70, 42}}, {{128, 32}, {128, 32}}};
  const auto near_hole = [&](const glm::dvec2& sample, double margin) {
    return std::ranges::any_of(
        holes, [&](const auto& hole) { return Within(sample, hole.first, hole.second, margin); });
  };
  ImportRed(grid, [&](int64_t i, int64_t j) { return near_hole({i, j}, 0) ? NAN : 40.0F; });
  const Pinhole camera = {{75, 150, 110}, {0, -1, -0.45}, kSize};
  Follow("wait 1\n", {"--at", Words(camera.eye, ','), "--look", Words(camera.eye + camera.ahead, ',')});

  const Picture picture = Frame(1);
  Tally tally;
  for (glm::ivec2 pixel(0); pixel.y < kSize.y; ++pixel.y) {
    for (pixel.x = 0; pixel.x < kSize.x; ++pixel.x) {
      const glm::dvec2 sample = Landing(grid, camera, pixel, 40);
      if (!OverTerrain(grid, sample, 0.05) || near_hole(sample, 0.45)) tally.Expect(false, picture.At(pixel));
      if (OverTerrain(grid, sample, -0.05) && !near_hole(sample, 1.05)) tally.Expect(true, picture.At(pixel));
    }
  }
  EXPECT_GT(tally.ground, 4000);
  EXPECT_EQ(tally.gaps, 0);
  EXPECT_EQ(tally.extra, 0);
  EXPECT_FALSE(IsRed(picture.At(camera.PixelOf(PlaceOf(grid, {45, 40, 27})))));
}

TEST_F(GameTerrain, FollowsAGrownPoolALostDaemonAndANewTerrainAsAFreshGameWould) {
  ImportRed(GridOf(12, 12), Rough);
  const Arguments view = {"--at", "190,110,330", "--look", "190,30,190", "--path", "-"};
  Arguments near = view;
  near.insert(near.end(), {"--distance", "0"});
  Process game(Headless(near));
  const auto take = [&](Process& from, const std::string& name) {
    from.Write("picture " + Path(name) + "\n");
    EXPECT_THAT(from.ReadLine().value_or(""), HasSubstr("Saved"));
    return Picture(Path(name));
  };
  const Picture coarse = take(game, "coarse.png");
  game.Write("distance 4\n");
  const Picture grown = take(game, "grown.png");
  Process fresh(Headless(view));
  EXPECT_EQ(Difference(grown, take(fresh, "fresh.png")), 0);
  EXPECT_GT(Difference(grown, coarse), 1000);
  EXPECT_EQ(fresh.Finish().status, 0);

  world_.KillDaemon();
  game.Write("wait 3\n");
  EXPECT_EQ(Difference(grown, take(game, "revived.png")), 0);

  // Another region size, and no colours: low, flat ground is then green.
  ASSERT_EQ(world_.Import(GridOf(5, 6, 64), [](int64_t i, int64_t) { return i / 16.0F; }), absl::OkStatus());
  const Picture replaced = take(game, "replaced.png");
  Process second(Headless(view));
  EXPECT_EQ(Difference(replaced, take(second, "second.png")), 0);
  EXPECT_GT(replaced.Middle().g, std::max(replaced.Middle().r, replaced.Middle().b));
  EXPECT_EQ(game.Finish().status, 0);
}

TEST_F(GameTerrain, CoversLowGroundWithTheSea) {
  ImportRed(GridOf(4, 4), [](int64_t i, int64_t) { return static_cast<float>(64 - i); });
  const Pinhole camera = {{64, 90, 150}, {0, -1, -1}, kSize};
  Follow("wait 1\n",
         {"--at", Words(camera.eye, ','), "--look", Words(camera.eye + camera.ahead, ','), "--sea", "-5"});
  const Picture picture = Frame(1);
  EXPECT_TRUE(IsRed(picture.At(camera.PixelOf({66, -2, 64}))));
  const glm::ivec3 water = picture.At(camera.PixelOf({90, -5, 64}));
  EXPECT_GT(water.b, water.r + 30);
}

}  // namespace
}  // namespace vicinity::test
