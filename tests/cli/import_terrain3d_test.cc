#include <cmath>
#include <filesystem>
#include <set>

#include "cli/import/terrain3d_file.h"
#include "tests/cli/import_test.h"

namespace vicinity::test {
namespace {

constexpr int kSize = 64;

bool IsHole(int i, int j) { return i == 5 && j == -1; }
// With the bits of a signalling NaN among them.
uint32_t ControlAt(int i, int j) {
  return (Control(i, j) & ~4U) | (IsHole(i, j) ? 4 : 0) | (i == 9 ? 0x7F800001 : 0);
}
uint32_t ColourAt(int i, int j) { return Control(j, i) * 257; }

Terrain3dFile Region(int x, int z) {
  Terrain3dFile file = {.size = kSize};
  for (int index = 0; index < kSize * kSize; ++index) {
    const int i = x * kSize + index % kSize;
    const int j = z * kSize + index / kSize;
    file.heights += Raw<float>(std::vector{Ramp(i, j)});
    file.control += Raw<uint32_t>(std::vector{ControlAt(i, j)});
    file.colour += Raw<uint32_t>(std::vector{ColourAt(i, j)});
  }
  return file;
}

using Terrain3d = ImportTest;

TEST_F(Terrain3d, PutsEachFileWhereItsNameSaysAtAnyRegionSize) {
  std::filesystem::create_directory(Path("data"));
  Write("data/terrain3d_00_00.res", Encode(Region(0, 0)));
  Write("data/terrain3d_00-01.res", Encode(Region(0, -1)));
  Write("data/terrain3d-01-01.res", Encode(Region(-1, -1)));
  Write("data/terrain3d_02_00.res", Encode(Region(2, 0)));
  Write("data/assets.res", "not a region");
  const std::set<std::pair<int, int>> present = {{0, 0}, {0, -1}, {-1, -1}, {2, 0}};
  std::vector<float> heights;
  std::vector<uint32_t> control;
  std::vector<uint32_t> colour;
  for (int j = -kSize; j < kSize; ++j) {
    for (int i = -kSize; i < 3 * kSize; ++i) {
      const bool there = present.contains({i >> 6, j >> 6});
      heights.push_back(there && !IsHole(i, j) ? Ramp(i, j) : NAN);
      control.push_back(there ? ControlAt(i, j) : 0);
      colour.push_back(there ? ColourAt(i, j) : 0);
    }
  }
  for (const char* region_size : {"32", "64", "256"}) {
    SCOPED_TRACE(region_size);
    const Json imported = Import(Path("data"), {"--region-size", region_size});
    EXPECT_EQ(Warnings(imported), "");
    EXPECT_EQ(imported["terrain"]["width"], 4 * kSize);
    EXPECT_EQ(imported["terrain"]["depth"], 2 * kSize);
    EXPECT_EQ(imported["terrain"]["first"], Json({-kSize, -kSize}));
    EXPECT_EQ(imported["terrain"]["holes"], 4 * kSize * kSize + 1);
    EXPECT_EQ(Import(Path("data"), {"--region-size", region_size, "--dry-run"})["terrain"],
              imported["terrain"]);
    EXPECT_THAT(ExportedHeights(), AreHeights(heights));
    EXPECT_TRUE(ExportedLayer("control").samples == Raw<uint32_t>(control));
    EXPECT_TRUE(ExportedLayer("color").samples == Raw<uint32_t>(colour));
    EXPECT_THAT(HeightsAt({{0, 0}, {-64, -64}, {5, -1}, {191, 63}}), AreHeights({0, -80, NAN, 206.75}));
  }
}

TEST_F(Terrain3d, TakesSpacingScaleAndHalfFloats) {
  const std::vector<int> halves = {0x3C00, 0xC500, 0x0001, 0x7C00};
  const Terrain3dFile file = {.size = 2, .heights = Raw<uint16_t>(halves), .height_format = "RHalf"};
  const Json imported =
      Import(Write("terrain3d_01-02.res", Encode(file)), {"--spacing", "3", "--height-scale", "2"});
  EXPECT_THAT(Warnings(imported), HasSubstr("infinite height"));
  EXPECT_EQ(imported["highest"]["x"], 6);
  EXPECT_EQ(imported["highest"]["z"], -12);
  EXPECT_THAT(ExportedHeights(), AreHeights({2, -10, 0x1p-23, NAN}));
}

TEST_F(Terrain3d, RefusesFilesThatMakeNoTerrain) {
  const std::string good = Write("terrain3d_00_00.res", Encode(Region(0, 0)));
  const auto refused = [&](const std::string& other, const std::string& cause) {
    ExpectFailure({"import", "terrain", good, other}, 1, cause);
  };
  const auto second = [&](const std::string& content) { return Write("terrain3d_01_00.res", content); };
  refused(good, "are both region (0, 0)");
  refused(Write("island.res", ReadFile(good)), "only its name tells");
  refused(Save(Path("map.tif"), GeoTiff{}), "cannot be joined");
  refused("--flip-rows", "Leave out --flip-rows");
  refused("--layer=color=" + Write("color.raw", std::string(kSize * kSize, 'a')), "Two layers are named");
  refused(second(Encode(Terrain3dFile{.size = 128})), "region size of 128");
  refused(second(Encode(Terrain3dFile{.type = "Material"})), "is a Material");
  refused(second(Encode(Terrain3dFile{.height_format = "RGB8"})), "\"RGB8\"");
  refused(second("[gd_resource]"), "terrain3d_01_00.res: This is not a compressed Godot resource");
  EXPECT_FALSE(std::filesystem::exists(world_.path()));
}

TEST(Terrain3dFile, SurvivesAnyCutOrChangedByte) {
  const std::string payload = GodotPayload({.size = 4});
  const std::string file = GodotCompress(payload);
  ASSERT_TRUE(ParseTerrain3dRegion(file).ok());
  // The last four bytes only repeat the magic.
  for (size_t length = 0; length + 4 < file.size(); ++length) {
    EXPECT_FALSE(ParseTerrain3dRegion(file.substr(0, length)).ok()) << length;
  }
  for (size_t at = 0; at < payload.size(); ++at) {
    EXPECT_FALSE(ParseTerrain3dRegion(GodotCompress(payload.substr(0, at))).ok()) << at;
    std::string changed = payload;
    changed[at] = '\xFF';
    const absl::StatusOr<Terrain3dRegion> region = ParseTerrain3dRegion(GodotCompress(changed));
    EXPECT_TRUE(!region.ok() || region->heights.size() == 16) << at;
  }
}

TEST_F(Terrain3d, ImportsTheRealDemo) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const Json terrain = Import(*TestData() / "terrain3d")["terrain"];
  EXPECT_EQ(terrain["width"], 1024);
  EXPECT_EQ(terrain["depth"], 2048);
  EXPECT_EQ(terrain["layers"], Json::parse(R"([{"name": "height", "type": "float32"},
      {"name": "control", "type": "uint32"}, {"name": "color", "type": "rgba8"}])"));
  const std::vector<float> heights = ExportedHeights();
  ASSERT_EQ(heights.size(), 1024 * 2048);
  const Json files = Json::parse(ReadFile(*TestData() / "expected.json")).at("terrain3d");
  for (const Json& file : files) {
    const std::span<const float> region(&heights[(file["region_location"][1].get<int>() + 1) << 20], 1 << 20);
    EXPECT_EQ(std::ranges::count_if(region, [](float height) { return std::isnan(height); }),
              file["hole_count"]);
    EXPECT_EQ(region[file["max_at"][1].get<int>() * 1024 + file["max_at"][0].get<int>()], file["max"]);
    for (const Json& sample : file["samples"]) {
      EXPECT_EQ(region[sample["y"].get<int>() * 1024 + sample["x"].get<int>()], sample["value"]);
    }
  }
}

}  // namespace
}  // namespace vicinity::test
