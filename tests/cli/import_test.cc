#include "tests/cli/import_test.h"

#include <cmath>
#include <filesystem>

namespace vicinity::test {
namespace {

using ::testing::AllOf;

TEST_F(ImportTest, KeepsEverySampleAcrossRegionsEitherWayUp) {
  constexpr int kWidth = 37;
  constexpr int kDepth = 70;
  const std::vector<int> values = Rough(kWidth, kDepth);
  std::vector<float> flipped;
  for (int row = kDepth - 1; row >= 0; --row) {
    flipped.insert(flipped.end(), values.begin() + row * kWidth, values.begin() + (row + 1) * kWidth);
  }
  for (const bool interlaced : {false, true}) {
    const Png png = {
        .width = kWidth, .height = kDepth, .bits = 16, .interlaced = interlaced, .values = values};
    EXPECT_EQ(Import(png, {"--region-size", "32"}).at("regions"), 6 + 2 + 1);
    EXPECT_THAT(AllHeights(), AreHeights({values.begin(), values.end()}));
    Import(png, {"--region-size", "32", "--flip-rows"});
    EXPECT_THAT(AllHeights(), AreHeights(flipped));
  }
}

TEST_F(ImportTest, ReadsEveryLayoutOfGeoTiffUnderAnyName) {
  const std::vector<int> values = Rough(40, 35);
  const std::vector<std::pair<std::string, std::vector<const char*>>> layouts = {
      {"UInt16", {"COMPRESS=LZW", "PREDICTOR=2", "BLOCKYSIZE=3"}},
      {"Int32", {"ENDIANNESS=BIG", "BIGTIFF=YES"}},
      {"Float32", {"TILED=YES", "BLOCKXSIZE=16", "BLOCKYSIZE=16", "COMPRESS=DEFLATE", "PREDICTOR=3"}},
      {"Float64", {"COMPRESS=ZSTD"}}};
  for (const auto& [type, options] : layouts) {
    Import(Save(Path("h\u00F6he [1, 2].dem"), {.width = 40,
                                               .height = 35,
                                               .type = type,
                                               .values = {values.begin(), values.end()},
                                               .options = options}),
           {"--region-size", "32"});
    EXPECT_THAT(AllHeights(), AreHeights({values.begin(), values.end()})) << type;
  }
}

TEST_F(ImportTest, ReadsAnSrtmTile) {
  std::string tile = SrtmTile();
  tile.replace(2, 2, Raw<int16_t>(std::vector{-32768}, true));
  const Json imported = Import(Write("S01E010.hgt", tile));
  EXPECT_EQ(Warnings(imported), "");
  // A degree at the equator is 111,320 m along it and 110,574 m across it.
  EXPECT_NEAR(imported["terrain"]["spacing"][0], 111320.0 / 1200, 0.01);
  EXPECT_NEAR(imported["terrain"]["spacing"][1], 110574.0 / 1200, 0.01);
  EXPECT_THAT(HeightsAt({{1, 0}, {1200, 0}, {300, 700}, {1200, 1200}}),
              AreHeights({NAN, 1200, -1100, -1200}));
  ExpectFailure({"import", "terrain", Write("tile.hgt", tile)}, 1, "as in N44W072.hgt");
}

TEST_F(ImportTest, ReadsEsriAscii) {
  const Json imported = Import(Write("map.asc",
                                     "ncols 2\r\nnrows 2\r\nxllcorner 500\r\nyllcorner 900\r\ncellsize 3\r\n"
                                     "NODATA_value -9999\r\n1.5 -9999\r\n-3 4\r\n"));
  EXPECT_EQ(imported["terrain"]["spacing"], Json({3, 3}));
  EXPECT_THAT(AllHeights(), AreHeights({1.5, NAN, -3, 4}));
}

TEST_F(ImportTest, KeepsSixteenBitsAndWarnsOfEight) {
  EXPECT_EQ(Warnings(Import(Png{.bits = 16, .values = {1000, 1001, 1002, 1003}})), "");
  EXPECT_THAT(AllHeights(), AreHeights({1000, 1001, 1002, 1003}));
  const Outcome outcome =
      world_.Cli({"import", "terrain", Write("8.png", Encode({.values = {0, 1, 51, 255}})), "--height-range",
                  "-100,920"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("warning"), HasSubstr("8-bit"), HasSubstr("steps of 4 m")));
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("2 x 2 samples"), HasSubstr("-100 to 920 m"), HasSubstr("Stored")));
  EXPECT_THAT(AllHeights(), AreHeights({-100, -96, 104, 920}));
}

TEST_F(ImportTest, TakesTheFirstChannelOfAnImageAndHolesFromItsAlpha) {
  for (const bool interlaced : {false, true}) {
    Import(Png{.bits = 16,
               .colour = Png::kGreyAlpha,
               .interlaced = interlaced,
               .values = {300, 65535, 301, 1, 302, 0, 303, 999}});
    EXPECT_THAT(AllHeights(), AreHeights({300, 301, NAN, 303}));
  }
  EXPECT_THAT(Warnings(Import(Png{
                  .colour = Png::kRgb, .interlaced = true, .values = {1, 9, 9, 2, 9, 9, 3, 9, 9, 4, 9, 9}})),
              HasSubstr("--encoding"));
  EXPECT_THAT(AllHeights(), AreHeights({1, 2, 3, 4}));
  Import(Png{.colour = Png::kPalette, .values = {2, 0, 1, 2}, .palette = "ddd222AAA"});
  EXPECT_THAT(AllHeights(), AreHeights({'A', 'd', '2', 'A'}));
}

TEST_F(ImportTest, DecodesWebTiles) {
  const Png terrarium = {.colour = Png::kRgb, .values = {128, 0, 0, 137, 219, 68, 127, 255, 128, 128, 1, 0}};
  EXPECT_EQ(Warnings(Import(terrarium, {"--encoding", "terrarium"})), "");
  EXPECT_THAT(AllHeights(), AreHeights({0, 2523.265625, -0.5, 1}));
  EXPECT_THAT(Warnings(Import(terrarium, {"--encoding", "terrain-rgb"})),
              HasSubstr("Try --encoding terrarium"));
  Import(Png{.colour = Png::kRgbAlpha,
             .values = {1, 134, 160, 255, 1, 150, 136, 255, 1, 134, 159, 255, 0, 0, 0, 0}},
         {"--encoding", "terrain-rgb"});
  EXPECT_THAT(AllHeights(), AreHeights({0, 407.2F, -0.1F, NAN}));
}

TEST_F(ImportTest, PlacesTheTerrainAsAsked) {
  const Json terrain = Import(GeoTiff{.values = {1, 2, 3, 4}, .transform = {{0, 30, 0, 0, 0, -30}}},
                              {"--spacing", "2,0.5", "--origin", "-100,-7.5"})["terrain"];
  EXPECT_EQ(terrain["spacing"], Json({2, 0.5}));
  EXPECT_EQ(terrain["origin"], Json({-100, -7.5}));
  EXPECT_EQ(Probe("at -100 0 -7\nsettle\nheight -98 -7\n").replies.at(2).at("height"), 4);
}

TEST_F(ImportTest, MeasuresSpacingOnTheGround) {
  struct Case {
    int epsg;
    std::array<double, 6> transform;
    double x, z;
  };
  // At 60 degrees north, which is 8,399,738 in Web Mercator, a degree is 55,800 m east and 111,412 m north.
  for (const auto& [epsg, transform, x, z] :
       {Case{4326, {10, 0.001, 0, 60.001, 0, -0.001}, 55.8, 111.412},
        Case{0, {10, 0.001, 0, 60.001, 0, -0.001}, 55.8, 111.412},
        Case{3857, {0, 100, 0, 8399838, 0, -100}, 100 * 55800 / 111319.5, 50 * 111412 / 111319.5},
        Case{32619, {300000, 90, 0, 4900000, 0, -30}, 90, 30},
        Case{2263, {980000, 10, 0, 200000, 0, -10}, 3.048, 3.048},
        Case{32619, {300000, 3, 4, 4900000, 4, -3}, 5, 5}}) {
    const Json spacing =
        Import(GeoTiff{.transform = transform, .epsg = epsg}, {"--dry-run"})["terrain"]["spacing"];
    EXPECT_NEAR(spacing[0], x, 0.002) << epsg;
    EXPECT_NEAR(spacing[1], z, 0.002) << epsg;
  }
  EXPECT_EQ(Import(GeoTiff{}, {"--dry-run"})["terrain"]["spacing"], Json({1, 1}));
}

TEST_F(ImportTest, PutsTheNorthWestCornerAtTheOrigin) {
  Import(GeoTiff{.values = {1, 2, 3, 4}, .transform = {{0, 5, 0, 0, 0, 5}}});
  EXPECT_THAT(AllHeights(), AreHeights({3, 4, 1, 2}));
  Import(GeoTiff{.values = {1, 2, 3, 4}, .transform = {{0, -5, 0, 0, 0, -5}}});
  EXPECT_THAT(AllHeights(), AreHeights({2, 1, 4, 3}));
}

TEST_F(ImportTest, TurnsValuesIntoMetres) {
  Import(GeoTiff{.type = "Int16", .values = {0, 10, -10, 7}, .nodata = 7, .scale = 0.25, .offset = 100});
  EXPECT_THAT(AllHeights(), AreHeights({100, 102.5, 97.5, NAN}));
  Import(GeoTiff{.values = {0, 10, 100, 1000}, .unit = "ft"});
  EXPECT_THAT(AllHeights(), AreHeights({0, 3.048F, 30.48F, 304.8F}));
  Import(GeoTiff{.values = {0, 10, 100, 1000}}, {"--height-scale", "0.5"});
  EXPECT_THAT(AllHeights(), AreHeights({0, 5, 50, 500}));
  Import(GeoTiff{.type = "Int16", .values = {-32768, 32767, 0, 0}}, {"--height-range", "0,65535"});
  EXPECT_THAT(AllHeights(), AreHeights({0, 65535, 32768, 32768}));
  Import(GeoTiff{.values = {0, 0.5, 1, 2}}, {"--height-range", "-10,10"});
  EXPECT_THAT(AllHeights(), AreHeights({-10, 0, 10, 30}));
}

TEST_F(ImportTest, MakesDeclaredVoidsIntoHoles) {
  const Json imported = Import(GeoTiff{.width = 3,
                                       .values = {5, 9999, NAN, 6, -0.1, 7},
                                       .nodata = 9999,
                                       .mask = {255, 255, 255, 0, 255, 255}},
                               {"--nodata", "-0.1"});
  EXPECT_EQ(Warnings(imported), "");
  EXPECT_EQ(imported["terrain"]["holes"], 4);
  EXPECT_EQ(imported["terrain"]["min"], 5);
  EXPECT_EQ(imported["terrain"]["max"], 7);
  EXPECT_THAT(AllHeights(), AreHeights({5, NAN, NAN, NAN, NAN, 7}));
}

TEST_F(ImportTest, WarnsOfUndeclaredVoids) {
  const GeoTiff tiff = {.type = "Float64", .values = {-32768, INFINITY, -1e300, 2}};
  EXPECT_THAT(Warnings(Import(tiff)),
              AllOf(HasSubstr("-32768 is not declared"), HasSubstr("hole in 2 samples")));
  EXPECT_THAT(AllHeights(), AreHeights({NAN, NAN, NAN, 2}));
  Import(tiff, {"--nodata", "none"});
  EXPECT_THAT(AllHeights(), AreHeights({-32768, NAN, NAN, 2}));
}

TEST_F(ImportTest, WarnsOfWhatLooksWrong) {
  const auto warnings = [&](const auto& file) { return Warnings(Import(file, {"--dry-run"})); };
  EXPECT_THAT(warnings(GeoTiff{.values = {-9999, 1, 2, 3}}), HasSubstr("--nodata -9999"));
  EXPECT_THAT(warnings(GeoTiff{.values = {0, 0.25, 0.5, 1}}), HasSubstr("--height-range"));
  EXPECT_THAT(warnings(Png{.bits = 16, .values = {0, 1, 2, 65535}}), HasSubstr("--height-range"));
  EXPECT_THAT(warnings(GeoTiff{.transform = {{0, 10, 0, 0, 0, -10}}, .epsg = 2263}),
              HasSubstr("--height-scale 0.3048"));
  EXPECT_THAT(warnings(GeoTiff{.transform = {{10, 0.001, 0, 60, 0, -0.001}}}), HasSubstr("taken as degrees"));
  EXPECT_THAT(warnings(GeoTiff{.transform = {{0, 3, 4, 0, 4, -3}}}), HasSubstr("rotated"));
}

TEST_F(ImportTest, SaysHowLargeTheTerrainIsAndWhereItsHighestPointLies) {
  GeoTiff tiff = {.width = 41, .height = 3, .values = std::vector<double>(123)};
  tiff.values[41 + 35] = tiff.values[2 * 41 + 1] = 77;
  const Arguments call = {"import",    "terrain",       Save(Path("map.tif"), tiff),
                          "--spacing", "100,2000",      "--origin",
                          "-500,7",    "--region-size", "32"};
  const Json imported = Run(call);
  EXPECT_EQ(imported["size_km"], Json({4, 4}));
  EXPECT_EQ(imported["highest"],
            Json({{"height", 77}, {"x", 3000}, {"z", 2007}, {"column", 35}, {"row", 1}}));
  EXPECT_THAT(world_.Cli(call).out,
              AllOf(HasSubstr("4.0 km x 4.0 km"), HasSubstr("77 m at x 3000, z 2007 (column 35, row 1)"),
                    HasSubstr("Changed")));
}

TEST_F(ImportTest, ADryRunForetellsTheImportAndCreatesNothing) {
  const GeoTiff tiff = {.width = 3, .values = {1, 2, NAN, 4, 5, -6}};
  const Json foretold = Import(tiff, {"--dry-run"});
  EXPECT_FALSE(std::filesystem::exists(world_.path()));
  EXPECT_EQ(RunProgram({Program("vicinity"), "import", "terrain", Path("map.tif"), "--dry-run"}).status, 0);
  EXPECT_EQ(Import(tiff)["terrain"], foretold["terrain"]);
}

}  // namespace
}  // namespace vicinity::test
