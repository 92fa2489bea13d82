// Scatters and districts from a recipe, as the other commands and a game see them.
#include <algorithm>
#include <numbers>

#include "tests/cli/population_test.h"

namespace vicinity::test {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::Le;

constexpr char kSquare[] = "polygon = [[0, 0], [128, 0], [128, 128], [0, 128]]\n";

class Populating : public PopulationTest {
 protected:
  // 128 m square.
  void ImportGround(const HeightFunction& height = Ramp, int region_size = 32) const {
    ASSERT_TRUE(world_.Import(GridOf(128 / region_size, 128 / region_size, region_size), height).ok());
  }
  Json Scatter(const std::string& keys, const Arguments& options = {}) const {
    return Populate(Wood(kSquare + keys), options);
  }
};

TEST_F(Populating, InstancesStandOnTheGroundWithinTheirRanges) {
  ImportGround();
  const Json report =
      Scatter("density = 0.2\nweights = [3, 1]\nscale = [0.5, 2]\nrotation = [30, 60]\noffset = -1");
  const Rows rows = Exported();
  EXPECT_THAT(rows.size(), IsAbout(128 * 128 * 0.2));
  int oaks = 0;
  for (const auto& [id, row] : rows) {
    ASSERT_NEAR(row.y, row.x + row.z / 4 - 1, 1e-3);
    ASSERT_THAT(row.scale, AllOf(Ge(0.5), Le(2)));
    ASSERT_NEAR(2 * std::atan2(row.orientation[1], row.orientation[3]) * 180 / std::numbers::pi, 45, 15.01);
    oaks += row.model == "oak" ? 1 : 0;
  }
  EXPECT_THAT(oaks, IsAbout(128 * 128 * 0.05));

  const Json info = Run({"info"});
  EXPECT_EQ(report.at("instances"), rows.size());
  EXPECT_EQ(info.at("instances"), rows.size());
  EXPECT_EQ(info.at("placements"), Json::array({{{"name", "wood"}, {"instances", rows.size()}}}));
}

TEST_F(Populating, OnlyTheRecipeAndTheSeedDecide) {
  ImportGround();
  EXPECT_EQ(Scatter("density = 0.05\nseed = 7").at("changed"), true);
  const Rows rows = Exported();
  EXPECT_EQ(Scatter("seed = 7.0  # A remark.\ndensity = 0.05").at("changed"), false);
  ImportGround(Ramp, 128);
  Scatter("density = 0.05\nseed = 7");
  EXPECT_EQ(Exported(), rows);
  Scatter("density = 0.05\nseed = 8");
  EXPECT_NE(Exported(), rows);
}

TEST_F(Populating, KeepsToSlopeAltitudeAndExclusions) {
  // Level up to x = 64, and then at 45 degrees.
  ImportGround([](int64_t i, int64_t) { return static_cast<float>(std::max<int64_t>(0, i - 64)); });
  const auto expect_only = [&](const std::string& keys, double area, const auto& allowed) {
    Scatter("density = 0.2\n" + keys);
    const Rows rows = Exported();
    EXPECT_THAT(rows.size(), IsAbout(0.2 * area)) << keys;
    for (const auto& [id, row] : rows) ASSERT_TRUE(allowed(row)) << keys << ": " << row.x << " " << row.z;
  };
  expect_only("slope = 30", 64 * 128, [](const Row& row) { return row.x <= 64; });
  expect_only("slope = [40, 50]", 64 * 128, [](const Row& row) { return row.x >= 64; });
  expect_only("altitude = [32, inf]", 32 * 128, [](const Row& row) { return row.x >= 96; });
  expect_only("exclude = [{circle = [64, 80, 30]}, [[0, 0], [128, 0], [128, 32], [0, 32]]]",
              128 * 96 - std::numbers::pi * 900,
              [](const Row& row) { return row.z >= 32 && std::hypot(row.x - 64, row.z - 80) >= 29.999; });
  EXPECT_THAT(WarningsIn(Scatter("density = 0.2\naltitude = [500, 600]")), HasSubstr("places nothing"));
}

TEST_F(Populating, SpacingWinsOverDensityWithAWarning) {
  EXPECT_THAT(WarningsIn(Scatter("density = 1\nspacing = 4\nheight = 0")), HasSubstr("thinner than asked"));
  const Rows rows = Exported();
  EXPECT_GT(rows.size(), 400);
  for (const auto& [id, row] : rows) {
    for (const auto& [other_id, other] : rows)
      ASSERT_TRUE(id == other_id || std::hypot(row.x - other.x, row.z - other.z) >= 3.999);
  }
}

TEST_F(Populating, ADryRunEstimatesWithoutAWorldAndCountsWithOne) {
  Save("level/map.asc", Map(10, 65));
  const std::string tables = Wood(absl::StrCat(kSquare, "density = 0.5")) + kRecipe;
  const Json estimate = Populate(tables, {"--dry-run"});
  EXPECT_EQ(estimate.at("estimated"), true);
  EXPECT_EQ(estimate.at("instances"), 64 * 64 / 2);
  EXPECT_FALSE(std::filesystem::exists(world_.path()));

  Save("level/island.toml", kRecipe);
  Apply();
  const Json count = Populate(tables, {"--dry-run"});
  EXPECT_EQ(count.at("estimated"), false);
  EXPECT_EQ(Run({"info"}).at("instances"), 0);
  Populate(tables);
  EXPECT_EQ(count.at("instances"), Exported().size());
}

TEST_F(Populating, ARefusalKeepsThePopulationAndTakingItsTablesOutRemovesIt) {
  const Json before = Scatter("density = 0.05\nheight = 0").at("instances");
  SaveRecipe(Wood("density = 0.05\npolygon = [[0, 0], [1, 1]]"));
  ExpectFailure({"apply", recipe()}, 1, "degenerate");
  EXPECT_EQ(Run({"info"}).at("instances"), before);
  Save("level/island.toml", kRecipe);
  Run({"apply", recipe()});
  EXPECT_TRUE(Exported().empty());
}

TEST_F(Populating, EachPresetLaysStreetsAndBuildingsThatAForestAvoids) {
  const std::string wood = Wood("density = 0.002\nheight = 0\ncircle = [200, 200, 400]\nexclude = 'home'");
  int sparser = 0;
  for (const char* preset : {"village", "town"}) {
    Populate(absl::StrCat(wood, "[[district]]\nname = 'home'\nmodels = 'oak'\nheight = 0\npreset = '", preset,
                          "'\npolygon = [[0, 0], [400, 0], [400, 400], [0, 400]]"));
    std::map<std::string, int> counts;
    for (const auto& [id, row] : Exported()) {
      const bool inside = std::max(std::abs(row.x - 200), std::abs(row.z - 200)) <= 200;
      ASSERT_EQ(inside, row.placement == "home") << row.x << " " << row.z;
      if (inside) ++counts[row.model];
    }
    EXPECT_GT(counts["built-in street"], 100) << preset;
    EXPECT_GT(counts["oak"], sparser) << preset;
    sparser = counts["oak"];
  }
  Populate(absl::StrCat("[[district]]\nname = 'home'\nmodels = 'oak'\nheight = 0\npreset = 'city'\n", kSquare,
                        "street = false"));
  const Rows bare = Exported();
  EXPECT_FALSE(bare.empty());
  for (const auto& [id, row] : bare) ASSERT_EQ(row.model, "oak");
}

TEST_F(Populating, AProbeSeesEachInstanceOnceAtTheLodsOfItsScale) {
  ImportGround([](int64_t, int64_t) { return 0.0F; });
  const Json count = Scatter("density = 0.2").at("instances");
  const Transcript transcript = Probe(
      "at 64 0 64\nsettle\ninstances\nat 700 0 64\nsettle\ninstances\n"
      "set lod_scale 0\nsettle\ninstances\n");
  EXPECT_EQ(transcript.replies.at(2).at("instances"), count);
  EXPECT_GT(transcript.replies.at(2).at("by_lod").at(0), 0);
  EXPECT_EQ(transcript.replies.at(5).at("by_lod"), Json::array({0, 0, count}));
  EXPECT_EQ(transcript.replies.at(8).at("instances"), 0);
  EXPECT_GT(Run({"status"}).at("batches_baked"), 0);
}

TEST_F(Populating, AFlightCountsBatchesApartFromRegions) {
  ImportGround();
  Scatter("density = 0.2");
  const Json flight = Run({"fly", "--seconds", "1", "--speed", "0", "--distance", "4"});
  EXPECT_GT(flight.at("batch_loads"), 0);
  EXPECT_LE(flight.at("loads"), 16 + 4 + 1);
}

TEST_F(Populating, AFelledTreeStaysFelledAndAPlantedOneStands) {
  ImportGround();
  Scatter("density = 0.01");
  Rows rows = Exported();
  ASSERT_FALSE(rows.empty());
  const Row felled = rows.begin()->second;
  const Transcript transcript = Probe(absl::StrCat("overlay save\nfell ", felled.id, " ", felled.x, " ",
                                                   felled.z, "\nplant a1 oak 10 ground 20\nfell pine 0 0\n"));
  EXPECT_EQ(transcript.replies.at(1).at("ok"), true);
  EXPECT_EQ(transcript.replies.at(2).at("ok"), true);
  EXPECT_THAT(transcript.replies.at(3).value("error", ""), HasSubstr("not the id of an instance"));
  EXPECT_EQ(Run({"overlay", "list"}).at("overlays").at(0).at("edited_instances"), 2);
  EXPECT_EQ(Exported(), rows);

  world_.StopDaemon();
  Populate(Wood("density = 0.01\npolygon = [[0, 0], [128, 0], [200, 200], [0, 128]]"));
  rows.erase(felled.id);
  rows["00000000000000a1"] = {"00000000000000a1", "oak", 10, Ramp(10, 20), 20, {0, 0, 0, 1}, 1, ""};
  EXPECT_EQ(Exported("save"), rows);
  EXPECT_EQ(Run({"overlay", "commit", "save"}).at("changed_instances"), 2);
  EXPECT_EQ(Exported(), rows);
}

TEST_F(Populating, AnExportQuotesNamesAndRefusesWhatItCannotWrite) {
  Populate(
      "[[scatter]]\nname = 'a \"wood\", north'\nmodels = 'oak'\ncircle = [0, 0, 5]\ndensity = 1\nheight = 0");
  Run({"export", "instances", Path("out.csv")});
  EXPECT_THAT(ReadFile(Path("out.csv")), HasSubstr(",\"a \"\"wood\"\", north\"\n"));
  ExpectFailure({"export", "instances", Path("out.txt")}, 2, "Use .csv");
  ExpectFailure({"export", "instances", Path("new.csv"), "--overlay", "typo"}, 1, "typo");
  EXPECT_FALSE(std::filesystem::exists(Path("new.csv")));
}

TEST_F(Populating, AnExportGivesASpreadsheetNoFormula) {
  for (const std::string name : {"=1+1", "+1", "-1", "@SUM(1)"}) {
    Populate("[[scatter]]\nname = '" + name +
             "'\nmodels = 'oak'\ncircle = [0, 0, 5]\ndensity = 1\nheight = 0");
    Run({"export", "instances", Path("out.csv")});
    EXPECT_THAT(ReadFile(Path("out.csv")), HasSubstr(",'" + name + "\n"));
  }
}

TEST_F(Populating, AWatchFollowsPolygonsMasksAndTheBuffersOfModels) {
  const auto save_polygon = [&](int side) {
    Save("level/wood.geojson",
         absl::StrCat(R"({"type": "Polygon", "coordinates": [[[0, 0], [)", side, ", 0], [0, ", side, "]]]}"));
  };
  const std::string mask = "ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
  save_polygon(100);
  Save("level/mask.asc", mask + "0.0 1.0\n");
  SaveRecipe(
      Wood("density = 0.1\nheight = 0\npolygon = 'wood.geojson'\n"
           "exclude = [{mask = {file = 'mask.asc', bounds = [[0, 0], [400, 200]]}}]"));
  Process watch({Program("vicinity"), "-w", world_.path(), "apply", "--watch", "--json", recipe()});
  const auto next = [&] {
    const Json report = Json::parse(watch.ReadLine().value_or("")).at("tables").at("population");
    EXPECT_EQ(report.at("changed"), true);
    return report.at("instances").get<int>();
  };
  EXPECT_THAT(next(), IsAbout(500));
  save_polygon(200);
  EXPECT_THAT(next(), IsAbout(2000));
  SaveTriangle(5);
  EXPECT_THAT(next(), IsAbout(2000));
  Save("level/mask.asc", mask + "1.0 0.0\n");
  EXPECT_EQ(next(), 0);
}

}  // namespace
}  // namespace vicinity::test
