// The [[model]] table: LODs from the names in a file, or made from its one mesh.
#include "tests/scene/area_test.h"

namespace vicinity::test {
namespace {

using ::testing::ElementsAre;

class ModelTest : public AreaTest {
 protected:
  Arguments Command(const std::string& keys, const std::string& file = "tree.glb") const {
    return {"apply", Write("level.toml", "[[model]]\nname = 'tree'\nfile = '" + file + "'\n" + keys)};
  }
  Json Report(const std::string& keys = "", const std::string& file = "tree.glb") const {
    return Run(Command(keys, file)).at("tables").at("population");
  }

  // That field of each LOD.
  static std::vector<Json> Column(const Json& report, const char* field) {
    std::vector<Json> values;
    for (const Json& lod : report.at("lods").at("tree")) values.push_back(lod.at(field));
    return values;
  }
};

TEST_F(ModelTest, MeshNamesMakeTwoLodsOfWhichTheFirstHasTwoParts) {
  const Json triangle = primitive();
  json["materials"] = Json::parse(R"([{"name": "bark"}, {"name": "leaf", "doubleSided": true}])");
  json["meshes"] = Json::array();
  for (const auto& [name, material] :
       {std::pair("tree_LOD1", 1), std::pair("trunk_LOD0", 0), std::pair("leaves_LOD0", 1)}) {
    json["meshes"].push_back({{"name", name}, {"primitives", Json::array({triangle})}});
    json["meshes"].back()["primitives"][0]["material"] = material;
  }
  Save("tree.glb", R"([{"mesh": 0}, {"mesh": 1}, {"mesh": 2}])");
  const Json report = Report();
  EXPECT_THAT(Column(report, "parts"), ElementsAre(2, 1));
  EXPECT_THAT(Column(report, "triangles"), ElementsAre(2, 1));
  EXPECT_THAT(Column(report, "generated"), ElementsAre(false, false));
  EXPECT_EQ(report.at("warnings"), Json::array());
}

TEST_F(ModelTest, ANodeNamesTheLodOfItsChildrenAndDistancesSetTheCount) {
  Save("tree.glb", R"([{"name": "Tree_LOD0", "children": [1, 2]}, {"mesh": 0}, {"name": "clod1", "mesh": 0},
                       {"name": "Tree.lod1.001", "mesh": 0}])");
  EXPECT_THAT(Column(Report(), "triangles"), ElementsAre(2, 1));
  const Json more = Report("lod_distances = [60, 200, 800]");
  EXPECT_THAT(Column(more, "distance"), ElementsAre(60, 200, 800));
  EXPECT_THAT(Column(more, "generated"), ElementsAre(false, false, true));
  const Json fewer = Report("lod_distances = [60]");
  EXPECT_THAT(Column(fewer, "triangles"), ElementsAre(2));
  EXPECT_THAT(fewer.at("warnings").dump(), HasSubstr("the coarsest are left out"));
}

TEST_F(ModelTest, MergingAndGroupSizesReachAGame) {
  Save("tree.glb", R"([{"mesh": 0}])");
  const auto far_view = [&](const std::string& keys) {
    Report("lod_distances = [50, 2000]\n" + keys +
           "\n[[scatter]]\nname = 'wood'\nmodels = 'tree'\ndensity = 0.002\nheight = 0\n"
           "polygon = [[0, 0], [1000, 0], [1000, 1000], [0, 1000]]");
    return Probe("at 500 1500 500\nsettle\ninstances\n").replies.at(2);
  };
  const Json small = far_view("merge_from = 1\ngroup_extent = [32, 128]\ngroup_count = 1");
  EXPECT_EQ(small.at("batches"), 8 * 8);
  EXPECT_EQ(small.at("merged_batches"), 8 * 8);
  const Json large = far_view("merge_from = false\ngroup_extent = [32, 512]\ngroup_count = 1");
  EXPECT_EQ(large.at("batches"), 2 * 2);
  EXPECT_EQ(large.at("merged_batches"), 0);
  EXPECT_EQ(large.at("instances"), small.at("instances"));
}

TEST_F(ModelTest, RefusesWhatMakesNoModel) {
  ExpectFailure(Command(""), 1, "level.toml:3: Cannot read");
  Save("tree.glb", R"([{"name": "empty"}])");
  ExpectFailure(Command(""), 1, "no visible triangles");
  Save("tree.glb", R"([{"mesh": 0}])");
  ExpectFailure(Command("lod_distances = [200, 60]"), 1, "level.toml:4: The model \"tree\" is refused");
  ExpectFailure(Command("merge_from = 3"), 1, "Its last LOD is 2");
  ExpectFailure(Command("group_extent = [32, 64]"), 1, "Give one, or one for each LOD");
  ExpectFailure(Command("lod_distance = 60"), 1, "lod_distances");
  EXPECT_FALSE(std::filesystem::exists(world_.path()));
}

TEST_F(ModelTest, RealPropsGetCoarserLods) {
  const std::filesystem::path data = TestData().value_or("");
  if (data.empty()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const Json expected = Json::parse(ReadFile(data / "expected.json")).at("gltf");
  for (const char* name : {"props/kaykit/tree_single_B.gltf", "props/kaykit/building_windmill_red.gltf",
                           "props/kenney/building-small-a.glb", "props/terrain3d/RockA.glb"}) {
    SCOPED_TRACE(name);
    const std::vector<Json> triangles = Column(Report("", data / name), "triangles");
    ASSERT_EQ(triangles.size(), 3);
    EXPECT_EQ(triangles[0], expected.at(name).at("scenes").at(0).at("triangles"));
    EXPECT_LT(triangles[1], triangles[0]);
    EXPECT_LE(triangles[2], triangles[1]);
    EXPECT_LE(triangles[2], triangles[0].get<int>() / 4);
    EXPECT_GT(triangles[2], 0);
  }
}

}  // namespace
}  // namespace vicinity::test
