// Real files, against values that other programs read from them.
#include <cmath>

#include "absl/strings/ascii.h"
#include "tests/cli/import_test.h"

namespace vicinity::test {
namespace {

class RealHeightmap : public ImportTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(RealHeightmap, HasTheExpectedHeights) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const std::string name = "heightmaps/" + GetParam();
  const Json listed = Json::parse(ReadFile(*TestData() / "expected.json")).at("heightmaps").at(name);
  const Json expected = listed.value("if_undeclared_minus_32768_is_void", listed);
  Arguments options;
  if (!listed.at("encoding").is_null()) {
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

INSTANTIATE_TEST_SUITE_P(Files, RealHeightmap,
                         ::testing::Values("N44W072.hgt", "nodata.geotiff", "gz_dem_unfinished.tif",
                                           "terrarium_grand_canyon.png", "urho3d_1025.png",
                                           "west_bijou_gully.asc", "derived/whites513_cog.tif",
                                           "derived/whites_1009_16bit.png",
                                           "derived/whites_512_terrainrgb.png", "derived/whites_513_8bit.png",
                                           "derived/whites_deg_i16_lzw_striped.tif",
                                           "derived/whites_utm19_f32_deflate_tiled.tif"),
                         TestName);

}  // namespace
}  // namespace vicinity::test
