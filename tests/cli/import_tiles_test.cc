#include <cmath>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "tests/cli/import_test.h"

namespace vicinity::test {
namespace {

using ::testing::AllOf;

class Tiles : public ImportTest {
 protected:
  // The part of Ramp() that starts at (column, row), on a map of 10 m cells.
  static GeoTiff Tile(int column, int row, int width, int height) {
    GeoTiff tiff = {.width = width,
                    .height = height,
                    .transform = {{300000.0 + 10 * column, 10, 0, 4900000.0 - 10 * row, 0, -10}},
                    .epsg = 32619};
    for (int i = 0; i < width * height; ++i) tiff.values.push_back(Ramp(column + i % width, row + i / width));
    return tiff;
  }

  static std::vector<float> Whole(int width, int height) {
    const GeoTiff tiff = Tile(0, 0, width, height);
    return {tiff.values.begin(), tiff.values.end()};
  }

  std::string SaveTile(const GeoTiff& tiff) {
    return Save(Path(absl::StrCat("tile", ++saved_, ".tif")), tiff);
  }

 private:
  int saved_ = 0;
};

TEST_F(Tiles, ShareAColumnAndARowInAnyOrder) {
  const std::string south_east = SaveTile(Tile(40, 32, 30, 9));
  const std::string north_west = SaveTile(Tile(0, 0, 41, 33));
  const std::string south_west = SaveTile(Tile(0, 32, 41, 9));
  const std::string north_east = SaveTile(Tile(40, 0, 30, 33));
  const Json imported = Import(south_east, {north_west, south_west, north_east, "--region-size", "32"});
  EXPECT_EQ(Warnings(imported), "");
  EXPECT_EQ(imported["terrain"]["width"], 70);
  EXPECT_EQ(imported["terrain"]["spacing"], Json({10, 10}));
  EXPECT_THAT(ExportedHeights(), AreHeights(Whole(70, 41)));
  EXPECT_EQ(Import(north_east, {south_west, south_east, north_west, "--region-size", "32"})["terrain"],
            imported["terrain"]);
  EXPECT_THAT(ExportedHeights(), AreHeights(Whole(70, 41)));
}

TEST_F(Tiles, ReportAMismatchAlongTheSharedColumn) {
  // The column and the second of these rows are region edges too.
  GeoTiff west = Tile(0, 0, 33, 40);
  GeoTiff east = Tile(32, 0, 5, 40);
  east.values[3 * 5] += 0.5;
  east.values[32 * 5] -= 2.5;
  east.values[5 * 5] = NAN;
  west.values[6 * 33 + 32] = NAN;
  const Json imported = Import(SaveTile(east), {SaveTile(west), "--region-size", "32"});
  EXPECT_EQ(imported["warnings"].size(), 1);
  EXPECT_THAT(Warnings(imported), AllOf(HasSubstr("tile1.tif"), HasSubstr("tile2.tif"),
                                        HasSubstr("in 2 samples, by up to 2.5 m (column 32, row 32)")));
  EXPECT_THAT(ExportedHeights(), AreHeights(Whole(37, 40)));
}

TEST_F(Tiles, MayAbutAndRunEitherWay) {
  GeoTiff upside_down = Tile(2, 0, 2, 2);
  std::ranges::reverse(upside_down.values);
  upside_down.transform = {{300040, -10, 0, 4899980, 0, 10}};
  const Arguments others = {SaveTile(upside_down), SaveTile(Tile(0, 2, 4, 1))};
  const std::string first = SaveTile(Tile(0, 0, 2, 2));
  EXPECT_EQ(Warnings(Import(first, others)), "");
  EXPECT_THAT(ExportedHeights(), AreHeights(Whole(4, 3)));
  Import(first, {others[0], others[1], "--flip-rows"});
  EXPECT_THAT(ExportedHeights(), AreHeights({0.5, 1.5, 2.5, 3.5, 0.25, 1.25, 2.25, 3.25, 0, 1, 2, 3}));
}

TEST_F(Tiles, LeaveHolesInGaps) {
  const Arguments files = {SaveTile(Tile(0, 0, 33, 33)), SaveTile(Tile(96, 96, 10, 10))};
  const Json imported = Import(files[0], {files[1], "--region-size", "32"});
  EXPECT_THAT(Warnings(imported), HasSubstr("gap of about 89.4%"));
  EXPECT_EQ(imported["terrain"]["holes"], 106 * 106 - 33 * 33 - 10 * 10);
  EXPECT_EQ(Import(files[0], {files[1], "--region-size", "32", "--dry-run"})["terrain"], imported["terrain"]);
  std::vector<float> expected = Whole(106, 106);
  for (int i = 0; i < 106 * 106; ++i) {
    if (std::max(i % 106, i / 106) > 32 && std::min(i % 106, i / 106) < 96) expected[i] = NAN;
  }
  EXPECT_THAT(ExportedHeights(), AreHeights(expected));
}

TEST_F(Tiles, AreMeasuredAtTheCentreOfTheWhole) {
  // The centre is at 60 degrees north, where a degree is 55,800 m east and 111,412 m north.
  const Json terrain =
      Import(SaveTile({.transform = {{179, 0.5, 0, 61, 0, -0.5}}, .epsg = 4326}),
             {SaveTile({.transform = {{-180, 0.5, 0, 60, 0, -0.5}}, .epsg = 4326}), "--dry-run"})["terrain"];
  EXPECT_EQ(terrain["width"], 4);
  EXPECT_NEAR(terrain["spacing"][0], 55800 / 2.0, 1);
  EXPECT_NEAR(terrain["spacing"][1], 111412 / 2.0, 1);
}

TEST_F(Tiles, MayBeZippedTogetherOrApart) {
  const std::string zip =
      SaveZip(Path("L19.zip"), {{"L19/N44W071.hgt", SrtmTile(1200)}, {"L19/N44W072.hgt", SrtmTile()}});
  const Json imported = Import(zip, {Write("N44W070.hgt", SrtmTile(2400)), "--dry-run"});
  EXPECT_EQ(Warnings(imported), "");
  EXPECT_EQ(imported["terrain"]["width"], 3601);
  EXPECT_EQ(imported["terrain"]["depth"], 1201);
  EXPECT_EQ(imported["highest"]["column"], 3600);
}

TEST_F(Tiles, MustShareOneGrid) {
  const std::string first = SaveTile(Tile(0, 0, 2, 2));
  const auto refused = [&](const GeoTiff& tiff, const std::string& cause) {
    ExpectFailure({"import", "terrain", first, SaveTile(tiff)}, 1, cause);
  };
  refused({}, "tile2.tif has no georeferencing");
  refused({.transform = {{300020, 5, 0, 4900000, 0, -5}}, .epsg = 32619}, "differ in resolution");
  refused({.transform = {{300020, 10, 0, 4900000, 0, -10}}, .epsg = 32618}, "UTM zone 18N");
  refused({.transform = {{300020, 10, 0, 4900000, 0, -10}}}, "no coordinate system");
  refused({.transform = {{300025, 10, 0, 4900000, 0, -10}}, .epsg = 32619}, "0.50 of a cell off the grid");
  refused({.transform = {{300020, 8, 6, 4900000, 6, -8}}, .epsg = 32619}, "is rotated");
  refused(Tile(9000000, 9000000, 2, 2), "lies far from the rest");
  EXPECT_FALSE(std::filesystem::exists(world_.path()));
}

TEST_F(Tiles, InAFolderDoNotIncludeALayersImage) {
  SaveTile(Tile(0, 0, 2, 2));
  SaveTile(Tile(2, 0, 2, 2));
  const std::string image =
      Save(Path("forest.tif"), {.width = 4, .type = "Byte", .values = {1, 2, 3, 4, 5, 6, 7, 8}});
  Import(world_.scratch(), {"--layer", "forest=" + image});
  EXPECT_THAT(ExportedHeights(), AreHeights(Whole(4, 2)));
  EXPECT_EQ(ExportedLayer("forest").samples, "\1\2\3\4\5\6\7\10");
}

TEST_F(Tiles, NeedFewDescriptorsHoweverManyThereAre) {
  for (int i = 0; i < 200; ++i) SaveTile(Tile(i % 100 * 2, i / 100 * 40, 2, 40));
  world_.Address();
  const Outcome outcome = RunLimited("-n 48", {"import", "terrain", world_.scratch(), "--region-size", "32"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(ExportedHeights(), AreHeights(Whole(200, 80)));
}

}  // namespace
}  // namespace vicinity::test
