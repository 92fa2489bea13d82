// Real files, against values that other programs read from them.
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "tests/cli/import_test.h"

namespace vicinity::test {
namespace {

using ::testing::Not;

class RealHeightmap : public ImportTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(RealHeightmap, HasTheExpectedHeights) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const std::string name = "heightmaps/" + GetParam();
  const Json listed = Json::parse(ReadFile(*TestData() / "expected.json")).at("heightmaps").at(name);
  const Json expected = listed.value("if_undeclared_minus_32768_is_void", listed);
  Arguments options;
  if (listed.value("type", "") == ">u2") options = {"--byte-order", "big"};
  if (!listed.value("encoding", Json()).is_null()) {
    options = {"--encoding", listed["encoding"] == "terrarium" ? "terrarium" : "terrain-rgb"};
  }

  const Json imported = Import(*TestData() / name, options);
  const Json& terrain = imported.at("terrain");
  EXPECT_EQ(terrain.at("width"), expected.at("width"));
  EXPECT_EQ(terrain.at("depth"), expected.at("height"));
  EXPECT_EQ(terrain.at("holes"), expected.at("nodata_count"));
  EXPECT_EQ(terrain.at("min"), expected.at("min"));
  EXPECT_EQ(terrain.at("max"), expected.at("max"));
  EXPECT_EQ(Warnings(imported).find("-32768") != std::string::npos, expected != listed);
  EXPECT_THAT(Warnings(imported), Not(HasSubstr("--byte-order")));
  EXPECT_EQ(Json({imported["highest"]["column"], imported["highest"]["row"]}), expected.at("max_at"));

  double sum = 0;
  double ground = 0;
  for (const float height : ExportedHeights()) {
    if (std::isnan(height)) continue;
    sum += height;
    ++ground;
  }
  EXPECT_NEAR(sum / ground, expected.at("mean"), 1e-6);

  std::vector<Sample> samples = {{expected["max_at"][0], expected["max_at"][1]}};
  std::vector<float> heights = {expected.at("max").get<float>()};
  for (const Json& sample : expected.at("samples")) {
    samples.push_back({sample.at("x"), sample.at("y")});
    heights.push_back(sample.at("value").is_null() ? NAN : sample["value"].get<float>());
  }
  EXPECT_THAT(HeightsAt(samples), AreHeights(heights));
}

std::string TestName(const ::testing::TestParamInfo<std::string>& file) {
  std::string name = file.param;
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(
    Files, RealHeightmap,
    ::testing::Values("N44W072.hgt", "nodata.geotiff", "gz_dem_unfinished.tif", "terrarium_grand_canyon.png",
                      "urho3d_1025.png", "west_bijou_gully.asc", "gameplay_256.r16",
                      "t3d_brush_mountain1.exr", "t3d_brush_peak1.exr", "derived/t3d_region_00_00_f32.exr",
                      "derived/whites_1025_le.r16", "derived/whites_513_be_flipped.raw",
                      "derived/whites513_cog.tif", "derived/whites_1009_16bit.png",
                      "derived/whites_512_terrainrgb.png", "derived/whites_513_8bit.png",
                      "derived/whites_deg_i16_lzw_striped.tif", "derived/whites_utm19_f32_deflate_tiled.tif"),
    TestName);

TEST_F(ImportTest, WarnsOfWhatIsWrongWithRealFiles) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const auto warnings = [&](const std::string& name) {
    return Warnings(Import(*TestData() / "heightmaps" / name, {"--dry-run"}));
  };
  EXPECT_THAT(warnings("derived/whites_513_8bit.png"), HasSubstr("8-bit samples make steps of 1 m"));
  EXPECT_THAT(warnings("derived/whites_513_be_flipped.raw"), HasSubstr("far smoother. Try --byte-order big"));
  EXPECT_THAT(warnings("t3d_brush_mountain1.exr"), HasSubstr("relief is only 1 m"));
  EXPECT_THAT(warnings("t3d_brush_peak1.exr"), HasSubstr("relief is only 0.89 m"));
  EXPECT_EQ(warnings("derived/t3d_region_00_00_f32.exr"), "");
}

TEST_F(ImportTest, KeepsRealVoidsOutOfCoarserLevels) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  Import(*TestData() / "heightmaps/west_bijou_gully.asc", {"--region-size", "32"});
  // The viewer is too far away to hold any of level 0.
  std::string script = "set distance 0\nat 5000 0 5000\nsettle\n";
  for (int i = 0; i < 42 * 88; i += 3)
    absl::StrAppend(&script, "height ", i % 42 * 3 + 1, " ", i / 42 * 3 + 1, "\n");
  int coarse = 0;
  for (const Json& reply : Probe(script).replies) {
    if (reply.value("level", 0) == 0) continue;
    ++coarse;
    EXPECT_GE(reply["height"], 1680.77);
    EXPECT_LE(reply["height"], 1725.44);
  }
  EXPECT_GT(coarse, 0);
}

}  // namespace
}  // namespace vicinity::test
