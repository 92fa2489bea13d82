// Where a recipe's scatters lie: polygons, GeoJSON, coordinate systems and masks.
#include <algorithm>

#include "absl/strings/str_replace.h"
#include "tests/cli/population_test.h"

namespace vicinity::test {
namespace {

using ::testing::AllOf;

// By the crossings of a ray with the closed rings of a GeoJSON polygon.
bool Contains(const Json& rings, double x, double y) {
  bool inside = false;
  for (const Json& ring : rings) {
    for (size_t i = 1; i < ring.size(); ++i) {
      const double x0 = ring[i - 1][0];
      const double y0 = ring[i - 1][1];
      const double x1 = ring[i][0];
      const double y1 = ring[i][1];
      if ((y0 > y) != (y1 > y) && x < x0 + (y - y0) / (y1 - y0) * (x1 - x0)) inside = !inside;
    }
  }
  return inside;
}

class PlotTest : public PopulationTest {
 protected:
  // With a fixed height, so that it needs no terrain.
  Json Lay(const std::string& keys) const { return Populate(Wood("density = 0.1\nheight = 0\n" + keys)); }
  static double AreaIn(const Json& report) { return report.at("plots").at("wood").at("area"); }

  void ExpectRefusal(const std::string& keys, const std::string& message) const {
    SaveRecipe(Wood(keys) + kRecipe);
    ExpectFailure({"apply", recipe()}, 1, message);
    EXPECT_FALSE(std::filesystem::exists(world_.path())) << keys;
  }
};

class RealPlotTest : public PlotTest {
 protected:
  void SetUp() override {
    if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  }

  static std::string Data(const std::string& name) { return TestData().value_or("") / name; }
  static Json Expected(const char* kind, const std::string& name) {
    return Json::parse(ReadFile(Data("expected.json"))).at(kind).at(name);
  }
  static std::string Terrain(const std::string& name) {
    return "[terrain]\nfile = '" + Data("heightmaps/" + name) + "'\n";
  }
};

TEST_F(RealPlotTest, MixesTwoSpeciesInLakeSuperiorAndSparesItsIslands) {
  const std::string name = "polygons/lake_superior_utm16.geojson";
  const double area = Expected("polygons", name).at("total_area");
  const std::string wood = Wood("density = 1e-7\nheight = 183\npolygon = '" + Data(name) + "'");
  const Json report = Populate(wood);
  EXPECT_EQ(WarningsIn(report), "");
  EXPECT_NEAR(AreaIn(report), area, 1);
  const Rows rows = Exported();
  EXPECT_THAT(rows.size(), IsAbout(area * 1e-7));

  const Json rings = Json::parse(ReadFile(Data(name))).at("features").at(0).at("geometry").at("coordinates");
  std::map<int, std::array<int, 2>> pines_and_oaks;  // By strips of 100 km.
  for (const auto& [id, row] : rows) {
    ASSERT_TRUE(Contains(rings, row.x, row.z)) << row.x << " " << row.z;
    EXPECT_EQ(row.y, 183);
    ++pines_and_oaks[static_cast<int>(row.x / 1e5)][row.model == "oak" ? 1 : 0];
  }
  for (const auto& [strip, counts] : pines_and_oaks)
    EXPECT_THAT(counts[0], IsAbout((counts[0] + counts[1]) / 2.0)) << strip;
}

TEST_F(RealPlotTest, LakeSuperiorIsTheSameFromEitherShore) {
  Populate(
      Wood("density = 1e-5\nheight = 183\npolygon = '" + Data("polygons/lake_superior_utm16.geojson") + "'"));
  const auto visit = [&](const char* first, const char* second) {
    world_.StopDaemon();
    const Transcript transcript = Probe(absl::StrCat(first, "\nsettle\n", second, "\nsettle\n"));
    std::map<std::string, Json> batches;
    for (const Json& load : transcript.Events("load")) {
      if (load.at("kind") == "batch") batches[load.at("id")] = {load.at("instances"), load.at("bytes")};
    }
    return batches;
  };
  constexpr char kWest[] = "viewer west\nat 250000 183 5250000";
  constexpr char kEast[] = "viewer east\nat 600000 183 5230000";
  const auto eastwards = visit(kWest, kEast);
  EXPECT_FALSE(eastwards.empty());
  EXPECT_EQ(visit(kEast, kWest), eastwards);
}

TEST_F(RealPlotTest, AMaskTakesThePixelsWithinItsTolerance) {
  const std::string name = "masks/urho3d_splat.png";
  const Json green = Expected("masks", name).at("pixels_within_max_channel_distance").at("green");
  const auto populate = [&](const char* tolerance) {
    return Populate(Wood("density = 0.25\nmask = {file = '" + Data(name) +
                         "', color = '#00ff00', tolerance = " + tolerance + "}") +
                    Terrain("urho3d_1025.png"));
  };
  const Json strict = populate("0");
  EXPECT_EQ(strict.at("plots").at("wood").at("pixels"), green.at("0"));
  EXPECT_EQ(strict.at("instances"), 0);
  EXPECT_THAT(WarningsIn(strict),
              AllOf(HasSubstr("has no pixels"), HasSubstr("The nearest is ["), HasSubstr("needs tolerance")));

  const Json loose = populate("64");
  EXPECT_EQ(loose.at("plots").at("wood").at("pixels"), green.at("64"));
  EXPECT_THAT(Exported().size(), IsAbout(green.at("64").get<double>() * 0.25));
}

TEST_F(RealPlotTest, DegreesLandOnMountWashingtonInEitherProjection) {
  // About 400 m square, around the summit at 44.2706 N, 71.3033 W.
  Save("level/summit.geojson", R"({"type": "Polygon", "coordinates": [[
    [-71.3058, 44.2688], [-71.3008, 44.2688], [-71.3008, 44.2724], [-71.3058, 44.2724],
    [-71.3058, 44.2688]]]})");
  for (const std::string name : {"N44W072.hgt", "derived/whites_utm19_f32_deflate_tiled.tif"}) {
    SCOPED_TRACE(name);
    Populate(Wood("density = 0.005\npolygon = 'summit.geojson'") + Terrain(name));
    const Json spacing = Run({"info"}).at("terrain").at("spacing");
    const Json summit = Expected("heightmaps", "heightmaps/" + name).at("max_at");
    const Rows rows = Exported();
    EXPECT_THAT(rows.size(), IsAbout(800));
    for (const auto& [id, row] : rows) {
      ASSERT_NEAR(row.x, summit[0].get<double>() * spacing[0].get<double>(), 300);
      ASSERT_NEAR(row.z, summit[1].get<double>() * spacing[1].get<double>(), 300);
      ASSERT_GT(row.y, 1750);
    }
  }
}

TEST_F(RealPlotTest, PicksCountriesAndRepairsSudan) {
  const std::string name = "polygons/ne_110m_countries.geojson";
  const Json features = Expected("polygons", name).at("features");
  for (const std::string country : {"Angola", "South Africa", "Sudan"}) {
    const Json report =
        Lay(absl::StrCat("polygon = '", Data(name), "'\ncrs = 'world'\nwhere = {NAME = '", country, "'}"));
    for (const Json& feature : features) {
      if (feature.at("name") != country) continue;
      EXPECT_NEAR(AreaIn(report), feature.at("area").get<double>(), 1e-3) << country;
      EXPECT_EQ(WarningsIn(report).find("repaired") == std::string::npos, feature.at("valid")) << country;
    }
  }
}

TEST_F(PlotTest, EverySpellingOfAPolygonPlacesTheSame) {
  EXPECT_EQ(
      AreaIn(Lay("polygon = [[[0, 0], [100, 0], [100, 100], [0, 100]], [[20, 20], [60, 20], [20, 60]]]")),
      100 * 100 - 40 * 40 / 2);
  const Rows inline_rows = Exported();
  EXPECT_THAT(inline_rows.size(), IsAbout(920));

  const std::string clockwise = R"({"type": "Polygon",
    "coordinates": [[[0, 0, 5], [0, 100, 5], [100, 100, 5], [100, 0, 5], [0, 0, 5]],
                    [[20, 20], [20, 60], [60, 20], [20, 20]]]})";
  std::string wide = "\xFF\xFE";
  for (const char letter : clockwise) wide += {letter, '\0'};
  const std::string overlapping_parts = R"({"type": "Feature", "properties": null, "geometry": {
    "type": "MultiPolygon", "coordinates": [
      [[[0, 0], [80, 0], [80, 100], [0, 100]], [[20, 20], [60, 20], [20, 60]]],
      [[[70, 0], [100, 0], [100, 100], [70, 100]]]]}})";
  for (const std::string& text : {clockwise, wide, overlapping_parts,
                                  "\xEF\xBB\xBF" + absl::StrReplaceAll(clockwise, {{"\n", "\r\n"}})}) {
    Save("level/wood.geojson", text);
    EXPECT_EQ(WarningsIn(Lay("polygon = 'wood.geojson'")), "");
    EXPECT_EQ(Exported(), inline_rows) << text;
  }
}

TEST_F(PlotTest, RepairsABowTieAndFillsBothHalves) {
  const Json report = Lay("polygon = [[0, 0], [100, 100], [100, 0], [0, 100]]");
  EXPECT_THAT(WarningsIn(report), HasSubstr("island.toml:12: The edge of the polygon crosses itself"));
  EXPECT_EQ(AreaIn(report), 5000);
  const Rows rows = Exported();
  EXPECT_THAT(rows.size(), IsAbout(500));
  for (const auto& [id, row] : rows) ASSERT_LE(std::abs(row.z - 50), std::abs(row.x - 50) + 1e-3);
}

TEST_F(PlotTest, MovingACornerLeavesTheRestInPlace) {
  Lay("polygon = [[0, 0], [100, 0], [100, 100], [0, 100]]");
  Rows rows = Exported();
  Lay("polygon = [[0, 0], [100, 0], [100, 50], [0, 100]]");
  EXPECT_GT(std::erase_if(rows, [](const auto& row) { return row.second.z > 100 - row.second.x / 2; }), 0);
  EXPECT_EQ(Exported(), rows);
}

TEST_F(PlotTest, TheFirstRowOfAMaskHasTheLeastZ) {
  Save("level/mask.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n0.0 1.0\n0.0 0.0\n");
  for (const bool flipped : {false, true}) {
    Lay(absl::StrCat("mask = {file = 'mask.asc', bounds = [[0, 0], [200, 100]], flip_rows = ",
                     flipped ? "true}" : "false}"));
    const Rows rows = Exported();
    EXPECT_THAT(rows.size(), IsAbout(500));
    for (const auto& [id, row] : rows) ASSERT_TRUE(row.x >= 100 && (row.z >= 50) == flipped) << id;
  }
}

TEST_F(PlotTest, WarnsOfAPolygonThatMissesTheTerrain) {
  const Json report = Populate(Wood("density = 1\npolygon = [[50, 50], [90, 50], [90, 70]]") + kRecipe);
  EXPECT_EQ(report.at("instances"), 0);
  EXPECT_THAT(WarningsIn(report), AllOf(HasSubstr("misses the terrain, which covers x 0 to 1 and z 0 to 1"),
                                        HasSubstr("It covers x 50 to 90 and z 50 to 70")));
}

TEST_F(PlotTest, RefusesADegeneratePolygonBeforeAnyWork) {
  for (const std::string polygon :
       {"[[0, 0], [5, 5], [9, 9]]", "[[0, 0], [5, 5]]", "[[1, 1], [1, 1], [1, 1]]"})
    ExpectRefusal("density = 1\npolygon = " + polygon, "toml:11: The outline of the polygon is degenerate");
  ExpectRefusal("density = 1\npolygon = []", "toml:11: ");
  ExpectRefusal("density = 1\npolygon = [[0, 0], [nan, 0], [9, 9]]", "corners of two numbers");
  ExpectRefusal("density = 1\npolygon = [[[2, 1], [8, 1], [8, 7]], [[0, 0], [9, 0], [9, 9]]]",
                "leave it no area");
}

TEST_F(PlotTest, RefusesAnAbsurdDensityBeforeAnyWork) {
  for (const std::string density : {"1e6", "0", "-1"})
    ExpectRefusal("circle = [0, 0, 5]\ndensity = " + density, "must be above 0 and up to 100");
  ExpectRefusal("density = 50\npolygon = [[0, 0], [1e5, 0], [1e5, 1e5], [0, 1e5]]",
                "would be 5e+11, and the limit is");
}

TEST_F(PlotTest, RefusesGeoJsonThatItCannotUse) {
  const std::string keys = "density = 1\npolygon = 'wood.geojson'\n";
  ExpectRefusal(keys, "toml:11: Cannot read");
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {R"({"type": "Polygon", "coordinates": [[[0, 0], [9, 0])", "This is not JSON"},
           {R"({"type": "Topology"})", "Save the shapes as GeoJSON"},
           {R"({"type": "LineString", "coordinates": [[0, 0], [9, 0]]})", "only points and lines"},
           {R"({"type": "Polygon", "coordinates": [[0, 0], [9, 0], [9, 9]]})", "is not two numbers"},
           {R"({"type": "Polygon", "coordinates": [[[7.01, 46.01], [7.02, 46.01], [7.02, 46.02]]]})",
            "look like degrees"}}) {
    Save("level/wood.geojson", text);
    ExpectRefusal(keys, message);
  }
  Save("level/wood.geojson", R"({"type": "Feature", "properties": {"kind": "forest"},
    "geometry": {"type": "Polygon", "coordinates": [[[0, 0], [9, 0], [9, 9]]]}})");
  ExpectRefusal(keys + "where = {kind = 'forrest'}", R"(Did you mean "forest"?)");
  ExpectRefusal(keys + "crs = 'EPSG:1'", "There is no coordinate system");
}

TEST_F(PlotTest, RefusesMistakenKeysWithTheirLine) {
  const std::string keys = "density = 1\ncircle = [0, 0, 5]\n";
  ExpectRefusal("circle = [0, 0, 5]", "needs a density");
  ExpectRefusal("density = 1", "needs a polygon, a circle or a mask");
  ExpectRefusal(keys + "spaceing = 2", "spacing");
  ExpectRefusal(keys + "mask = 'map.asc'", "toml:12: The scatter \"wood\" takes only one of");
  ExpectRefusal(keys + "scale = [2, 1]", "toml:12: The scatter \"wood\" is refused: its scale runs from 2");
  ExpectRefusal(keys + "height = [0, 100]", "write altitude = [0, 1200]");
  ExpectRefusal(keys + "weights = [1]", "a number for each model");
  ExpectRefusal(keys + "exclude = ['town']", "no other scatter or district \"town\"");
  ExpectRefusal(keys + Wood(keys), "already a scatter or district called \"wood\"");
  ExpectRefusal(keys + "[[scatter]]\nname = 'b'\nmodels = ['pines']", R"(Did you mean "pine"?)");
  ExpectRefusal(keys + "[[district]]\nname = 'b'\npreset = 'hamlet'", R"("village" or "town" or "city")");
}

}  // namespace
}  // namespace vicinity::test
