// RAW, EXR, packed SRTM tiles and single-strip TIFF.
#include <cmath>

#include "tests/cli/import_test.h"

namespace vicinity::test {
namespace {

using ::testing::AllOf;
using ::testing::Not;

// Smooth, and using both bytes of a 16-bit sample.
std::vector<float> Hills(int width, int depth) {
  std::vector<float> heights;
  for (int z = 0; z < depth; ++z) {
    for (int x = 0; x < width; ++x) heights.push_back(std::round(900 + 800 * std::sin(x / 19.F + z / 31.F)));
  }
  return heights;
}

TEST_F(ImportTest, GuessesTheSizeOfASquareRawFile) {
  const std::vector<float> heights = Hills(33, 33);
  for (const char* name : {"map.raw", "MAP.R16"}) {
    EXPECT_EQ(Warnings(Import(Write(name, Raw<uint16_t>(heights)))), "");
    EXPECT_THAT(ExportedHeights(), AreHeights(heights));
  }
  Import(Write("map.r32", Raw<float>(std::vector<float>{-1.5, NAN, 1e4, 0.1F})));
  EXPECT_THAT(AllHeights(), AreHeights({-1.5, NAN, 1e4, 0.1F}));
}

TEST_F(ImportTest, TakesARawFilesSampleTypeFromItsSize) {
  const std::vector<float> values = {1, 2, 3, 200, 201, 255};
  for (const std::string& bytes : {Raw<uint8_t>(values), Raw<uint16_t>(values), Raw<float>(values)}) {
    for (const char* name : {"map.raw", "map.bin"}) {
      const Json imported = Import(Write(name, bytes), {"--size", "3x2"});
      EXPECT_EQ(imported["terrain"]["width"], 3);
      EXPECT_EQ(Warnings(imported).find("8-bit") != std::string::npos, bytes.size() == 6);
      EXPECT_THAT(ExportedHeights(), AreHeights(values));
    }
  }
  ExpectFailure({"import", "terrain", Write("map.raw", std::string(9, 'a'))}, 1, "8-bit, that is --size 3x3");
  ExpectFailure({"import", "terrain", Write("map.r16", std::string(9, 'a')), "--size", "3x3"}, 1, "take 18");
  ExpectFailure({"import", "terrain", Save(Path("map.tif"), GeoTiff{}), "--size", "2x2"}, 1,
                "Leave out --size");
  ExpectFailure({"import", "terrain", Path("map.tif"), "--byte-order", "big"}, 1, "Leave out --byte-order");
}

TEST_F(ImportTest, WarnsWhenTheOtherByteOrderIsFarSmoother) {
  const std::vector<float> heights = Hills(65, 65);
  for (const std::string& big :
       {Write("big.r16", Raw<uint16_t>(heights, true)), Write("big.r32", Raw<float>(heights, true))}) {
    EXPECT_THAT(Warnings(Import(big, {"--dry-run"})),
                AllOf(HasSubstr("smoother"), HasSubstr("--byte-order big")));
    EXPECT_EQ(Warnings(Import(big, {"--byte-order", "big"})), "");
    EXPECT_THAT(ExportedHeights(), AreHeights(heights));
  }
  EXPECT_THAT(
      Warnings(Import(Write("little.raw", Raw<uint16_t>(heights)), {"--byte-order", "big", "--dry-run"})),
      HasSubstr("--byte-order little"));
  // Eight bits widened to sixteen take smaller steps the other way round, and are no smoother for it.
  std::vector<float> widened = heights;
  for (float& height : widened) height = std::floor(height / 8) * 256;
  EXPECT_THAT(Warnings(Import(Write("wide.raw", Raw<uint16_t>(widened)), {"--dry-run"})),
              Not(HasSubstr("--byte-order")));
}

TEST_F(ImportTest, ReadsARawFileByTheHeaderBesideIt) {
  Import(
      Save(Path("map.raw"), {.width = 3, .type = "Int16", .values = {-1, 2, 3, 4, 5, 6}, .driver = "ENVI"}));
  EXPECT_THAT(ExportedHeights(), AreHeights({-1, 2, 3, 4, 5, 6}));
}

TEST_F(ImportTest, ReadsEveryLayoutOfExrWithoutClamping) {
  std::vector<float> heights = Hills(37, 70);
  for (float& height : heights) height = (height - 500) / 4;  // Exact as a half.
  for (const bool half : {false, true}) {
    for (const bool tiled : {false, true}) {
      const Exr exr = {.width = 37,
                       .height = 70,
                       .left = half ? -20 : 1000,
                       .top = tiled ? 7 : -90,
                       .half = half,
                       .tiled = tiled,
                       .channels = {{half == tiled ? "Y" : "R", heights}}};
      EXPECT_EQ(Warnings(Import(Save(Path("map.exr"), exr), {"--region-size", "32"})), "");
      EXPECT_THAT(ExportedHeights(), AreHeights(heights));
    }
  }
}

TEST_F(ImportTest, ChoosesTheChannelOfAnExr) {
  const std::vector<float> right = {10, 20, 30, 40};
  const std::vector<float> wrong = {1, 1, 1, 1};
  for (const Exr& exr : {Exr{.channels = {{"R", wrong}, {"Y", right}}}, Exr{.channels = {{"height", right}}},
                         Exr{.channels = {{"View.R", right}, {"View.G", wrong}, {"View.B", wrong}}}}) {
    Import(Save(Path("map.exr"), exr));
    EXPECT_THAT(ExportedHeights(), AreHeights(right));
  }
  Import(Save(Path("map.exr"), Exr{.channels = {{"Y", right}, {"A", {1, 0, 0.5, 1}}}}));
  EXPECT_THAT(ExportedHeights(), AreHeights({10, NAN, 30, 40}));
  ExpectFailure({"import", "terrain", Save(Path("map.exr"), Exr{.channels = {{"U", right}, {"V", wrong}}})},
                1, "channels U, V");
}

TEST_F(ImportTest, WarnsOfFloatsThatDoNotSuitTheHeightRange) {
  const std::string fractions = Save(Path("fractions.exr"), Exr{.channels = {{"Y", {0, 0.25, 0.5, 1.0625}}}});
  EXPECT_THAT(Warnings(Import(fractions)), HasSubstr("relief is only 1.06 m"));
  EXPECT_EQ(Warnings(Import(fractions, {"--height-range", "0,160"})), "");
  EXPECT_THAT(ExportedHeights(), AreHeights({0, 40, 80, 170}));
  const std::string metres = Save(Path("metres.exr"), Exr{.channels = {{"Y", {-50, 0, 1, 365}}}});
  EXPECT_THAT(Warnings(Import(metres, {"--height-range", "0,160"})), HasSubstr("run from -50 to 365"));
}

TEST_F(ImportTest, ReadsAPackedSrtmTileLikeAPlainOne) {
  std::string tile = SrtmTile();
  tile.replace(2, 2, Raw<int16_t>(std::vector{-32768}, true));
  const Json plain = Import(Write("S01W010.hgt", tile), {"--dry-run"});
  for (const std::string& file :
       {SaveZip(Path("S01W010.SRTMGL1.hgt.zip"), {{"S01W010.hgt", tile}}),
        SaveZip(Path("S01W010.zip"), {{"tile.hgt", tile}}), SaveGzip(Path("S01W010.hgt.gz"), tile)}) {
    EXPECT_EQ(Import(file, {"--dry-run"}), plain) << file;
  }
  const std::string download =
      SaveZip(Path("download (1).ZIP"),
              {{"README.txt", "Hello"}, {"__MACOSX/a/._s01w010.hgt", "junk"}, {"a/s01w010.HGT", tile}});
  EXPECT_EQ(Import(download)["terrain"], plain["terrain"]);
  EXPECT_THAT(HeightsAt({{1, 0}, {1200, 0}, {300, 700}, {1200, 1200}}),
              AreHeights({NAN, 1200, -1100, -1200}));

  ExpectFailure({"import", "terrain", SaveZip(Path("a.zip"), {{"a.txt", "a"}})}, 1, "holds no .hgt");
  ExpectFailure({"import", "terrain", SaveZip(Path("a.zip"), {{"a.hgt", tile}})}, 1, "as in N44W072.hgt");
}

TEST_F(ImportTest, ReadsATiffThatIsOneCompressedStrip) {
  constexpr int kSide = 1500;
  std::vector<float> heights = Hills(kSide, kSide);
  heights[kSide * 900 + 7] = -7.1F;
  GeoTiff tiff = {.width = kSide,
                  .height = kSide,
                  .type = "Float64",
                  .values = {heights.begin(), heights.end()},
                  .nodata = heights[kSide * 900 + 7]};
  heights[kSide * 900 + 7] = NAN;
  for (const std::vector<const char*>& options : std::vector<std::vector<const char*>>{
           {"BLOCKYSIZE=1500", "COMPRESS=DEFLATE", "ZLEVEL=1", "ENDIANNESS=BIG"},
           {"BLOCKYSIZE=1450", "COMPRESS=LZW", "PREDICTOR=3"}}) {
    tiff.options = options;
    Import(tiff);
    EXPECT_TRUE(Raw<float>(ExportedHeights()) == Raw<float>(heights)) << options[1];
  }
  std::filesystem::resize_file(Path("map.tif"), std::filesystem::file_size(Path("map.tif")) / 2);
  ExpectFailure({"import", "terrain", Path("map.tif")}, 1, "map.tif is truncated");
}

}  // namespace
}  // namespace vicinity::test
