#include <cmath>

#include "tests/cli/import_test.h"

namespace vicinity::test {
namespace {

using ::testing::AllOf;
using Numbers = std::vector<int64_t>;

class Layers : public ImportTest {
 protected:
  std::string Ground(int width = 2, int height = 2) const {
    return Save(Path("ground.tif"), {.width = width, .height = height, .values = {5}});
  }
  std::string Image(const std::string& name, const Png& png) const {
    return Write(name + ".png", Encode(png));
  }
};

TEST_F(Layers, TakeTheTypeOfTheirImages) {
  struct Case {
    std::string file;
    std::string type;
    std::string samples;
  };
  const Numbers words = {0, 1, 0x7F800001, 0xFFFFFFFF};
  const std::vector<int> rgba = {1, 2, 3, 0, 4, 5, 6, 128, 7, 8, 9, 255, 0, 0, 0, 1};
  const std::vector<Case> cases = {
      {Image("a", {.values = {0, 1, 2, 255}}), "uint8", Raw<uint8_t>(Numbers{0, 1, 2, 255})},
      {Image("b", {.bits = 16, .values = {0, 1, 258, 65535}}), "uint16",
       Raw<uint16_t>(Numbers{0, 1, 258, 65535})},
      {Save(Path("c.exr"), Exr{.channels = {{"Y", {-1, 0.1F, 2, 1e9}}}}), "float32",
       Raw<float>(std::vector{-1., 0.1, 2., 1e9})},
      {Save(Path("d.tif"), {.type = "UInt32", .values = {words.begin(), words.end()}}), "uint32",
       Raw<uint32_t>(words)},
      {Save(Path("e.tif"), {.type = "Int16", .values = {-32768, -1, 0, 7}}), "float32",
       Raw<float>(Numbers{-32768, -1, 0, 7})},
      {Image("f", {.colour = Png::kRgbAlpha, .values = rgba}), "rgba8", Raw<uint8_t>(rgba)},
      {Image("g", {.colour = Png::kRgb, .values = std::vector<int>(12, 'a')}), "rgba8",
       "aaa\377aaa\377aaa\377aaa\377"},
      {Image("h", {.colour = Png::kPalette, .values = {1, 0, 0, 1}, .palette = "abcdef"}), "rgba8",
       "def\377abc\377abc\377def\377"},
      {Write("i=1.raw", "wxyz"), "uint8", "wxyz"}};
  Arguments options;
  for (size_t i = 0; i < cases.size(); ++i)
    options.insert(options.end(), {"--layer", std::to_string(i) + "=" + cases[i].file});
  const Json imported = Import(Ground(), options);
  EXPECT_EQ(Warnings(imported), "");
  for (size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(imported["terrain"]["layers"][i + 1]["type"], cases[i].type) << cases[i].file;
    EXPECT_EQ(ExportedLayer(std::to_string(i)).samples, cases[i].samples) << cases[i].file;
  }
}

TEST_F(Layers, FollowTheHeightsAcrossRegionsEitherWayUp) {
  const std::vector<int> values = Rough(37, 70);
  std::vector<int> flipped;
  for (auto row = values.end(); row != values.begin(); row -= 37)
    flipped.insert(flipped.end(), row - 37, row);
  const std::string image = Image("map", {.width = 37, .height = 70, .bits = 16, .values = values});
  Import(image, {"--layer", "copy=" + image, "--region-size", "32"});
  EXPECT_EQ(ExportedLayer("copy").samples, Raw<uint16_t>(values));
  Import(image, {"--layer", "copy=" + image, "--region-size", "32", "--flip-rows"});
  EXPECT_EQ(ExportedLayer("copy").samples, Raw<uint16_t>(flipped));
  Import(GeoTiff{.width = 37, .height = 70, .transform = {{0, 5, 0, 0, 0, 5}}}, {"--layer", "copy=" + image});
  EXPECT_EQ(ExportedLayer("copy").samples, Raw<uint16_t>(flipped));
}

TEST_F(Layers, MayHaveOneSampleForEachCell) {
  const std::string layer = "splat=" + Image("splat", {.values = {'a', 'b', 'c', 'd'}});
  EXPECT_THAT(Warnings(Import(Ground(3, 3), {"--layer", layer})),
              HasSubstr("last row and column were repeated"));
  EXPECT_EQ(ExportedLayer("splat").samples, "abbcddcdd");
  Import(Ground(3, 3), {"--layer", layer, "--flip-rows"});
  EXPECT_EQ(ExportedLayer("splat").samples, "cddabbabb");
  ExpectFailure({"import", "terrain", Ground(3, 2), "--layer", layer}, 1,
                "splat.png has 2 x 2 samples, and the terrain has 3 x 2");
  ExpectFailure({"import", "terrain", Ground(), "--layer", "a=" + Write("a.raw", "abc")}, 1,
                "terrain's 2 x 2");
}

TEST_F(Layers, WarnOfWhatTheyCannotKeep) {
  const auto warnings = [&](const std::string& file) {
    return Warnings(Import(Ground(), {"--layer", "a=" + file}));
  };
  EXPECT_THAT(
      warnings(Image("deep", {.bits = 16, .colour = Png::kRgb, .values = std::vector<int>(12, 'a' * 257)})),
      HasSubstr("rounded to 8 bits"));
  EXPECT_EQ(ExportedLayer("a").samples, "aaa\377aaa\377aaa\377aaa\377");
  const std::vector<float> bright = {0, 0.5, 1, 7};
  EXPECT_THAT(warnings(Save(Path("a.exr"), Exr{.channels = {{"R", bright}, {"G", bright}, {"B", bright}}})),
              HasSubstr("3 values beyond black or white"));
  EXPECT_THAT(warnings(Save(Path("a.tif"), {.type = "Int32", .values = {-1, 0, 1, 2}})),
              HasSubstr("1 value below zero"));
  EXPECT_THAT(warnings(Image("alpha", {.colour = Png::kGreyAlpha, .values = std::vector<int>(8, 1)})),
              HasSubstr("only its first channel"));
  EXPECT_THAT(
      Warnings(Import(GeoTiff{.transform = {{0, 5, 0, 0, 0, -5}}},
                      {"--layer", "a=" + Save(Path("far.tif"), {.transform = {{900, 5, 0, 0, 0, -5}}})})),
      AllOf(HasSubstr("far.tif"), HasSubstr("same area")));
}

TEST_F(Layers, PairARealSplatMapWithItsHeightmap) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  Import(*TestData() / "heightmaps/urho3d_1025.png",
         {"--layer", "splat=" + (*TestData() / "masks/urho3d_splat.png").string()});
  const std::string samples = ExportedLayer("splat").samples;
  ASSERT_EQ(samples.size(), 1025 * 1025 * 4);
  int red = 0;
  for (int i = 0; i < 1024 * 1024; ++i)
    red += samples.compare((i + i / 1024) * 4, 3, "\377\0\0", 3) == 0 ? 1 : 0;
  EXPECT_EQ(red, 7912);
}

}  // namespace
}  // namespace vicinity::test
