// `import scene` and `export scene`, through the real programs.
#include <cstring>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <numbers>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/edit_client.h"
#include "common/overlay_name.h"
#include "proto/convert_asset.h"
#include "tests/scene/area_test.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

// Two pixels: black and white.
constexpr char kPng[] =
    "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAAAAADRSSBWAAAAC0lEQVR4nGNg+A8AAQIBAEK+vGgAAAAASUVORK5CYII=";

class SceneImportTest : public AreaTest {
 protected:
  void AddTexture(const std::string& image_name) {
    json["images"] = {{{"name", image_name}, {"uri", absl::StrCat("data:image/png;base64,", kPng)}}};
    json["textures"] = Json::parse(R"([{"source": 0}])");
    json["materials"] = Json::parse(R"([{"name": "Paint", "emissiveFactor": [1, 0.5, 0],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "occlusionTexture": {"index": 0}}])");
    primitive()["material"] = 0;
    primitive()["attributes"]["TEXCOORD_0"] = AddAccessor<float>({0, 0, 1, 0, 0, 1}, kFloat, 2);
  }

  // A unit sphere of 2 * side * side triangles.
  void MakeSphere(uint32_t side) {
    std::vector<float> positions;
    std::vector<uint16_t> indices;
    for (uint32_t i = 0; i < (side + 1) * (side + 1); ++i) {
      const uint32_t row = i / (side + 1);
      const double down = std::numbers::pi * row / side;
      const double round = 2 * std::numbers::pi * (i % (side + 1) % side) / side;
      for (const double part :
           {std::sin(down) * std::cos(round), std::cos(down), std::sin(down) * std::sin(round)})
        positions.push_back(static_cast<float>(part));
      if (row == side || i % (side + 1) == side) continue;
      for (const uint32_t step : {0U, 1U, side + 1, 1U, side + 2, side + 1}) indices.push_back(i + step);
    }
    primitive()["attributes"]["POSITION"] = AddAccessor(positions, kFloat, 3);
    primitive()["indices"] = AddAccessor(indices, kUnsignedShort, 1);
  }

  WholeAsset StandIn(const std::string& area) const {
    v1::ListAreasRequest request;
    request.set_name(area);
    return Asset(EditClient(world_.Address()).ListAreas(request).value().at(0).area().stand_in());
  }

  // Of the vertex at a corner of the first primitive: its position, or what lies `offset` bytes on.
  static glm::vec3 Corner(const WholeAsset& mesh, size_t corner, size_t offset = 0) {
    const v1::Primitive& first = mesh.asset.mesh().primitives(0);
    uint32_t index = 0;
    std::memcpy(&index, &mesh.data.at(first.index_offset() + corner * first.index_bytes()),
                first.index_bytes());
    std::array<float, 3> numbers = {};
    std::memcpy(numbers.data(),
                &mesh.data.at(first.vertex_offset() + index * VertexStride(first.attributes()) + offset),
                sizeof(numbers));
    return {numbers[0], numbers[1], numbers[2]};
  }

  static void ExpectSame(const std::map<std::string, v1::Object>& objects,
                         const std::map<std::string, v1::Object>& expected) {
    ASSERT_EQ(objects.size(), expected.size());
    for (auto [id, wanted] : expected) {
      SCOPED_TRACE(id);
      ASSERT_TRUE(objects.contains(id));
      v1::Object object = objects.at(id);
      const auto corner = [](const v1::Object& each, int axis) {
        const Pose pose = FromProto(each.pose()).Normalised();
        return pose.ToWorld({.position = axis < 3 ? BasisOf(each.node())[axis] : glm::dvec3(0)}).position;
      };
      for (int axis = 0; axis < 4; ++axis)
        EXPECT_THAT(corner(object, axis), Near(corner(wanted, axis), 1e-4));
      EXPECT_EQ(object.node().mesh().low(), wanted.node().mesh().low());
      if (!wanted.has_node()) continue;
      for (v1::Object* each : {&object, &wanted}) {
        each->clear_pose();
        each->clear_half_extents();
        each->mutable_node()->clear_basis();
        each->mutable_node()->clear_imported();
      }
      EXPECT_EQ(object.SerializeAsString(), wanted.SerializeAsString());
    }
  }
};

TEST_F(SceneImportTest, RealFilesHaveTheExpectedFiguresAndKeepThemThroughAnExport) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const Json files = Json::parse(ReadFile(*TestData() / "expected.json")).at("gltf");
  ASSERT_GE(files.size(), 31U);
  std::map<std::string, std::pair<Json, double>> expected;
  for (const auto& [name, file] : files.items()) {
    const size_t scenes = file["scenes"].size();
    for (size_t index = 0; index < std::max<size_t>(scenes, 1); ++index) {
      const std::string area = absl::StrCat(name, " ", index);
      Import(*TestData() / name, area, scenes > 1 ? Arguments{"--scene", absl::StrCat(index)} : Arguments());
      Run({"export", "scene", area, Path("out.glb"), "--force"});
      EXPECT_EQ(Import(Path("out.glb"), "copy of " + area).at("new_assets"), 0) << area;
      // The others' bounds are those that the file states, which allow for the loss in compression.
      expected[area] = {scenes > 0 ? file["scenes"][index] : Json::object(),
                        file["bounds_from"] == "every vertex" ? 1e-5 : 1e-3};
      expected["copy of " + area] = expected[area];
    }
  }
  const std::map<std::string, Json> areas = Areas({"info"});
  ASSERT_EQ(areas.size(), expected.size());
  for (const auto& [name, area] : areas) {
    SCOPED_TRACE(name);
    const auto& [figures, tolerance] = expected.at(name);
    for (const char* count : {"mesh_instances", "mirrored_instances", "triangles"})
      EXPECT_EQ(area.at(count), figures.value(count, 0));
    if (figures.value("mesh_instances", 0) == 0) {
      EXPECT_EQ(area.at("bounds"), nullptr);
    } else {
      ExpectBounds(area, Vector(figures["bounds"]["min"]), Vector(figures["bounds"]["max"]), tolerance);
    }
  }
  EXPECT_EQ(Run({"info"}).at("objects"), 0);
}

TEST_F(SceneImportTest, MirroredNodesStayMirroredAndAMirroredMarkTurnsThemBack) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const std::string file = *TestData() / "gltf/NegativeScaleTest_glTF-Binary/NegativeScaleTest.glb";
  const auto mirrored = [&] {
    return std::ranges::count_if(Objects("test"), [](const auto& entry) {
      return entry.second.node().has_mesh() && glm::determinant(BasisOf(entry.second.node())) < 0;
    });
  };
  Import(file, "test");
  EXPECT_EQ(mirrored(), 4);
  Import(file, "test", {"--scale", "-1,1,1"});
  EXPECT_EQ(mirrored(), 7);
}

TEST_F(SceneImportTest, NodesBecomeObjectsRelativeToTheMark) {
  json["cameras"] = Json::parse(R"([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.25}}])");
  json["extensions"] =
      Json::parse(R"({"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 7}]}})");
  const std::string file = Save("inn.glb", R"([
      {"name": "Table", "mesh": 0, "translation": [1, 0, 0], "scale": [3, 1, 1], "children": [1],
       "extras": {"weight": 40, "vicinity_type": "furniture", "vicinity_tags": "oak, heavy"}},
      {"name": "Lamp", "translation": [1, 1, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
      {"name": "Eye", "camera": 0, "extensions": {"KHR_node_visibility": {"visible": false}}},
      {"name": "Spot", "extras": {"vicinity_typ": "x"}}])");
  const Json outcome = Import(file, "inn", {"--position", "100,0,-50", "--rotation", "90", "--scale", "2"});
  EXPECT_THAT(outcome.at("warnings").dump(), HasSubstr("Did you mean vicinity_type?"));
  auto objects = Objects("inn");
  ASSERT_THAT(objects, ElementsAre(Key("inn/Eye"), Key("inn/Lamp"), Key("inn/Spot"), Key("inn/Table")));
  const v1::Object& table = objects["inn/Table"];
  EXPECT_EQ(table.type(), "furniture");
  EXPECT_THAT(table.tags(), testing::UnorderedElementsAre("oak", "heavy"));
  EXPECT_EQ(table.node().properties(), R"({"weight":40})");
  EXPECT_THAT(table.node().basis(), ElementsAre(6, 0, 0, 0, 2, 0, 0, 0, 2));
  EXPECT_EQ(FromProto(table.half_extents()), glm::dvec3(6, 4, 0));
  const v1::Object& lamp = objects["inn/Lamp"];
  EXPECT_EQ(lamp.type(), "light");
  EXPECT_EQ(lamp.node().parent(), "inn/Table");
  EXPECT_EQ(lamp.node().light().type(), v1::Light::TYPE_SPOT);
  EXPECT_EQ(lamp.node().light().intensity(), 7);
  EXPECT_EQ(FromProto(lamp.pose().position()), glm::dvec3(8, 2, 0));
  EXPECT_EQ(objects["inn/Eye"].node().camera().vertical_fov(), 0.5);
  EXPECT_TRUE(objects["inn/Eye"].node().hidden());
  EXPECT_EQ(objects["inn/Spot"].type(), "empty");
  // A quarter turn about Y takes +X to -Z.
  ExpectBounds(Areas({"info"}).at("inn"), {100, 0, -58}, {100, 4, -52});
}

TEST_F(SceneImportTest, AssetsAreSharedAndReadyToUpload) {
  AddTexture("art/one.png");
  EXPECT_EQ(Import(Save("a.glb", R"([{"name": "A", "mesh": 0}, {"mesh": 0}])"), "a").at("new_assets"), 4);
  AddTexture("elsewhere/two.png");
  EXPECT_EQ(Import(Save("b/b.glb", R"([{"name": "B", "mesh": 0}])"), "b").at("new_assets"), 0);
  const WholeAsset mesh = Asset(Objects("b").at("b/B").node().mesh());
  const v1::Primitive& first = mesh.asset.mesh().primitives(0);
  EXPECT_EQ(first.attributes(), kNormal | kUv0);
  EXPECT_EQ(first.index_bytes(), 2U);
  EXPECT_EQ(Corner(mesh, 2), glm::vec3(0, 2, 0));
  EXPECT_EQ(Corner(mesh, 2, 12), glm::vec3(0, 0, 1));
  const v1::Material material = Asset(first.material()).asset.material();
  const WholeAsset colours = Asset(material.color_map().texture());
  EXPECT_EQ(colours.asset.texture().levels(), 2U);
  EXPECT_EQ(absl::BytesToHexString(colours.data.substr(0, 8)), "000000ffffffffff");
  // Half the light of white is 188 in sRGB.
  EXPECT_NEAR(static_cast<uint8_t>(colours.data.at(8)), 188, 1);
  EXPECT_NEAR(static_cast<uint8_t>(Asset(material.occlusion_map().texture()).data.at(8)), 128, 1);
}

TEST_F(SceneImportTest, AReimportChangesOnlyWhatMovedAndKeepsTheSettings) {
  const auto save = [&](int x) {
    return Save("town.glb",
                absl::StrCat(R"([{"name": "Well", "mesh": 0}, {"name": "House", "mesh": 0, "translation": [)",
                             x, ", 0, 0]}]"));
  };
  Import(save(1), "land");
  Import(save(1), "town",
         {"--parent", "land", "--position", "-5,0,7", "--rotation", "30", "--scale", "2", "--open", "10,4,10",
          "--group", "day", "--stand-in", "auto", "--stand-in-distance", "700"});
  const Json before = Areas().at("town");
  EXPECT_EQ(before.at("close"), Json({12.5, 5, 12.5}));
  EXPECT_EQ(Import(save(1), "town").at("changed"), false);
  EXPECT_EQ(Import(save(9), "town", {"--dry-run"}).at("objects"), Counts(0, 1, 0, 1));
  EXPECT_EQ(Import(save(9), "town").at("objects"), Counts(0, 1, 0, 1));
  EXPECT_EQ(Areas().at("town"), before);
  EXPECT_EQ(StandIn("town").asset.mesh().max().x(), 20);

  EXPECT_EQ(Import(save(9), "town", {"--close", "50"}).at("open"), 40);
  EXPECT_EQ(Import(save(9), "town", {"--open", "20"}).at("close"), 50);
  EXPECT_EQ(Import(save(9), "town", {"--open", "80"}).at("close"), 100);
  // The house's far corner is hypot(20, 4) from the mark.
  EXPECT_EQ(Import(save(9), "town", {"--open", "auto", "--parent", "", "--group", "", "--stand-in", "none"})
                .at("open"),
            121);
  const Json after = Areas().at("town");
  EXPECT_EQ(after.at("parent"), nullptr);
  EXPECT_THAT(after.at("groups"), IsEmpty());
  EXPECT_EQ(after.at("stand_in_distance"), nullptr);
}

TEST_F(SceneImportTest, AwkwardNamesGiveValidAndDistinctIds) {
  const std::string stem(300, 'n');
  const std::string file =
      Save("odd.glb", absl::StrCat(R"([{"name": "a\nb"}, {"name": "a\tb"}, {"name": ")", stem,
                                   R"(1"}, {"name": ")", stem, R"(2"}, {"name": "x"}, {"name": "x"}, {}])"));
  EXPECT_EQ(Import(file, "odd").at("objects"), Counts(7, 0, 0, 0));
  Run({"export", "scene", "odd", Path("out.glb")});
  EXPECT_EQ(Import(Path("out.glb"), "odd").at("objects"), Counts(0, 0, 0, 7));
}

TEST_F(SceneImportTest, AChildThatNoWalkWouldOpenDrawsAWarning) {
  const std::string file = Save("hut.glb", R"([{"mesh": 0}])");
  Import(file, "town", {"--open", "200"});
  const auto warnings = [&](const std::string& position) {
    return Import(file, "hut", {"--parent", "town", "--open", "10", "--position", position})
        .at("warnings")
        .dump();
  };
  EXPECT_EQ(warnings("209,0,0"), "[]");
  EXPECT_THAT(warnings("211,0,0"), HasSubstr("lies outside that of its parent"));
}

TEST_F(SceneImportTest, AStandInOfLoosePiecesKeepsEachInItsOwnPartOfTheAtlas) {
  // Strips of one triangle each, side by side, which take turns between two texels.
  std::vector<float> positions;
  std::vector<float> uv;
  for (int strip = 0; strip < 1000; ++strip) {
    const float x = static_cast<float>(strip) / 100;
    positions.insert(positions.end(), {x, 0, 0, x + 0.009F, 0, 0, x, 10, 0});
    uv.resize(uv.size() + 6, static_cast<float>(strip % 2));
  }
  primitive().erase("indices");
  primitive()["attributes"] = {{"POSITION", AddAccessor(positions, kFloat, 3)},
                               {"TEXCOORD_0", AddAccessor(uv, kFloat, 2)}};
  Import(Save("fence.glb", R"([{"mesh": 0}])"), "fence", {"--stand-in", "auto"});
  const WholeAsset made = StandIn("fence");
  const size_t corners = made.asset.mesh().primitives(0).index_count();
  EXPECT_TRUE(corners > 0 && corners < 1000) << corners;
  // The last two of these three floats are the texture coordinates.
  for (size_t i = 0; i < corners; ++i) EXPECT_EQ(Corner(made, i, 20).y, Corner(made, i - i % 3, 20).y);
}

TEST_F(SceneImportTest, AStandInIsMergedRewoundAndSimplified) {
  const std::string pair = Save("pair.glb", R"([{"mesh": 0}, {"mesh": 0, "scale": [-1, 1, 1]},
      {"mesh": 0, "translation": [50, 0, 0], "extensions": {"KHR_node_visibility": {"visible": false}}}])");
  MakeSphere(64);
  const std::string balls =
      Save("balls.glb", R"([{"mesh": 0}, {"mesh": 0, "translation": [4, 0, 0], "scale": [-1, 1, 1]}])");
  Import(balls, "supplied", {"--stand-in", pair, "--scale", "3"});
  const WholeAsset supplied = StandIn("supplied");
  ASSERT_EQ(supplied.asset.mesh().primitives_size(), 1);
  ASSERT_EQ(supplied.asset.mesh().primitives(0).index_count(), 6U);
  EXPECT_EQ(FromProto(supplied.asset.mesh().min()), glm::dvec3(-3, 0, 0));
  EXPECT_EQ(FromProto(supplied.asset.mesh().max()), glm::dvec3(3, 6, 0));
  EXPECT_EQ(Import(balls, "supplied").at("changed"), false);
  ExpectFailure({"import", "scene", balls, "--area", "supplied", "--scale", "1"}, 1, "Give --stand-in again");

  Import(balls, "made", {"--stand-in", "auto"});
  const WholeAsset made = StandIn("made");
  const size_t corners = made.asset.mesh().primitives(0).index_count();
  EXPECT_LE(corners / 3, 2U * 2 * 64 * 64 / 4);
  // Only faces that all look outwards add up to the volume of two spheres.
  double volume = 0;
  for (size_t i = 0; i < corners; i += 3) {
    const glm::vec3 face =
        glm::cross(Corner(made, i + 1) - Corner(made, i), Corner(made, i + 2) - Corner(made, i));
    volume += glm::dot(Corner(made, i), face) / 6;
    const glm::vec3 centre(Corner(made, i).x > 2 ? 4 : 0, 0, 0);
    // The slivers at the poles have no direction to speak of.
    if (std::abs(Corner(made, i).y) < 0.999) {
      EXPECT_GT(glm::dot(Corner(made, i) - centre, Corner(made, i, 12)), 0.99);
    }
  }
  EXPECT_NEAR(volume, 2 * std::numbers::pi * 4 / 3, 0.2);
}

TEST_F(SceneImportTest, AnExportComesBackWithItsEditsAndMarks) {
  AddTexture("paint.png");
  json["cameras"] = Json::parse(
      R"([{"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 1, "znear": 1, "zfar": 9}}])");
  json["extensions"] = Json::parse(
      R"({"KHR_lights_punctual": {"lights": [{"type": "point", "range": 7, "extras": {"hum": 1}}]}})");
  Save("kit/shed.glb", R"([{"name": "Spade", "mesh": 0}])");
  const std::string file = Save("inn.glb", R"([
      {"name": "Table", "mesh": 0, "translation": [1, 2, 3], "scale": [-3, 1, 2], "children": [1, 2],
       "extras": {"weight": 40, "vicinity_type": "furniture", "vicinity_tags": ["oak"]}},
      {"name": "Cup", "mesh": 0, "rotation": [0.2, 0.4, 0.4, 0.8],
       "extensions": {"KHR_lights_punctual": {"light": 0}}},
      {"name": "Cup", "camera": 0, "extensions": {"KHR_node_visibility": {"visible": false}}},
      {"name": "Gone"},
      {"translation": [0, -4, 0], "children": [5],
       "extras": {"vicinity_area": "cellar", "vicinity_open": [3, 2, 3], "vicinity_groups": "night",
                  "vicinity_stand_in": "kit/shed.glb", "damp": true}},
      {"name": "Barrel", "mesh": 0, "translation": [1, 0, 0]},
      {"translation": [9, 0, 0], "rotation": [0, 0.6, 0, 0.8],
       "extras": {"vicinity_area": "shed", "vicinity_file": "kit/shed.glb", "vicinity_stand_in": "auto"}}])");
  const Arguments placement = {"--position", "1000,5,0", "--rotation", "40", "--scale", "2"};
  Import(file, "inn", placement);

  v1::ApplyRequest edit;
  edit.set_overlay("draft");
  edit.mutable_attempt()->set_writer(NewWriterId());
  edit.mutable_attempt()->set_number(1);
  // Turning the table and not its cups leaves those sheared against it.
  v1::ChangeObject& move = *edit.add_changes()->mutable_change_object();
  move.set_fields(kPositionField | kOrientationField);
  move.mutable_object()->set_id("inn/Table");
  ToProto(Pose{.position = {1000, 11, 0}}, *move.mutable_object()->mutable_pose());
  v1::Object& cart = *edit.add_changes()->mutable_put_object();
  cart.set_id("cart");
  cart.set_area("inn");
  ToProto(Pose{.position = {1003, 5, 1}}, *cart.mutable_pose());
  edit.add_changes()->set_remove_object("inn/Gone");
  ASSERT_EQ(EditClient(world_.Address()).Apply({&edit, 1}), absl::OkStatus());
  EXPECT_EQ(Areas().at("inn").at("modified_in"), Json({"draft"}));
  EXPECT_THAT(world_.Cli({"areas"}).out, HasSubstr("closed     inn *\n"));
  EXPECT_EQ(Run({"overlay", "list"}).at("overlays").at(0).at("edited_areas"), 1);

  const auto objects = Objects("inn", "draft");
  ASSERT_THAT(objects,
              ElementsAre(Key("cart"), Key("inn/Table"), Key("inn/Table/Cup#1"), Key("inn/Table/Cup#2")));
  const auto cellar = Objects("inn/cellar");
  const auto marks = Areas();
  fs::create_directory(Path("out"));
  EXPECT_EQ(Run({"export", "scene", "inn", Path("out/inn.glb"), "--overlay", "draft"}).at("marks"), 2);
  // The mark's place and scale are undone.
  const scene::Scene exported = ReadScene(Path("out/inn.glb")).value();
  const auto table = std::ranges::find(exported.nodes, "Table", &scene::Node::name);
  ASSERT_NE(table, exported.nodes.end());
  EXPECT_THAT(glm::dvec3(table->transform[3]), Near(glm::dvec3(0, 3, 0), 1e-5));

  Run({"overlay", "discard", "draft"});
  Run({"remove", "area", "inn"});
  Import(Path("out/inn.glb"), "inn", placement);
  ExpectSame(Objects("inn"), objects);
  ExpectSame(Objects("inn/cellar"), cellar);
  const auto again = Areas();
  ASSERT_THAT(again, ElementsAre(Key("inn"), Key("inn/cellar"), Key("inn/shed")));
  for (const char* name : {"inn/cellar", "inn/shed"}) {
    for (const char* field : {"open", "close", "groups", "stand_in_distance", "scale"})
      EXPECT_EQ(again.at(name).at(field), marks.at(name).at(field)) << name << " " << field;
    EXPECT_THAT(Vector(again.at(name).at("position")), Near(Vector(marks.at(name).at("position")), 1e-5));
  }
  EXPECT_EQ(again.at("inn/shed").at("file"), marks.at("inn/shed").at("file"));
  EXPECT_EQ(StandIn("inn/cellar").asset.mesh().max().y(), 4);
}

TEST_F(SceneImportTest, BadInputNamesItsCauseAndCreatesNoWorld) {
  const std::string file = Save("inn.glb", R"([{"mesh": 0}])");
  const auto expect = [&](const std::string& path, Arguments options, int status,
                          const std::string& message) {
    options.insert(options.begin(), {"import", "scene", path, "--area", "inn"});
    ExpectFailure(options, status, message);
  };
  expect(Path("gone.glb"), {}, 1, "gone.glb");
  expect(file, {"--scene", "Attic"}, 1, "There is no scene \"Attic\"");
  expect(file, {"--open", "40", "--close", "30"}, 1,
         "area \"inn\" is refused: close (30) is smaller than open (40)");
  expect(file, {"--open", "4,4,4", "--close", "30"}, 1, "both be a radius, or both a box");
  expect(file, {"--parent", "village"}, 1, "\"village\", does not exist");
  expect(file, {"--parent", "inn"}, 1, "circular");
  expect(file, {"--stand-in", Path("far.glb")}, 1, "far.glb");
  expect(file, {"--position", "1,2"}, 2, "--position takes three numbers");
  expect(file, {"--open", "-3"}, 2, "--open takes a radius");
  expect(file, {"--scale", "0"}, 2, "--scale takes");
  expect(file, {"--rotation", "0,0,0,0"}, 2, "--rotation takes");
  expect(Save("a.glb", R"([{"name": "Door", "extras": {"vicinity_area": true, "vicinity_open": "wide"}}])"),
         {}, 1, "node \"Door\": vicinity_open takes a radius");
  expect(Save("a.glb", R"([{"name": "Door", "scale": [1, 0, 1], "extras": {"vicinity_area": true}}])"), {}, 1,
         "scale of zero");
  expect(Save("a.glb", R"([{"extras": {"vicinity_area": "hall", "vicinity_open": 9, "vicinity_close": 8}}])"),
         {}, 1, "area \"inn/hall\"");
  ExpectFailure({"import", "scene", file}, 2, "--area");
  ExpectFailure({"export", "scene", "inn", Path("inn.obj")}, 2, "must end in .glb");
  EXPECT_EQ(Import(file, "inn", {"--dry-run"}).at("objects"), Counts(1, 0, 0, 0));
  EXPECT_FALSE(fs::exists(world_.path()));

  Import(file, "inn");
  const std::string kept = Write("kept.glb", "old");
  ExpectFailure({"export", "scene", "barn", kept}, 1, "There is no area \"barn\"");
  ExpectFailure({"export", "scene", "inn", kept, "--overlay", "none"}, 1, "none");
  ExpectFailure({"export", "scene", "inn", Path("no/folder.glb")}, 1, "Cannot write");
  EXPECT_EQ(ReadFile(kept), "old");
}

TEST_F(SceneImportTest, AnExportReplacesTheSourceOfAnAreaOnlyByForce) {
  const std::string inn = Save("inn.glb", R"([{"name": "Door"}])");
  const std::string barn = Save("barn.glb", R"([{"name": "Gate"}])");
  Import(inn, "inn");
  Import(barn, "barn");
  fs::create_symlink(barn, Path("link.glb"));
  const std::string before = ReadFile(inn) + ReadFile(barn);
  ExpectFailure({"export", "scene", "inn", inn}, 1, "is the source of the area \"inn\"");
  ExpectFailure({"export", "scene", "inn", Path("link.glb")}, 1, "is the source of the area \"barn\"");
  EXPECT_EQ(ReadFile(inn) + ReadFile(barn), before);

  Run({"export", "scene", "inn", barn, "--force"});
  EXPECT_THAT(ReadFile(barn), testing::HasSubstr("Door"));
}

TEST_F(SceneImportTest, AnExportReplacesAnEarlierOneButNoOtherFile) {
  Import(Save("inn.glb", R"([{"name": "Door"}])"), "inn");
  Import(Save("barn.glb", R"([{"name": "Gate"}])"), "barn");
  for (const std::string& file : {Save("model.glb", R"([{"name": "Pine"}])"), Write("short.glb", "old")}) {
    const std::string before = ReadFile(file);
    ExpectFailure({"export", "scene", "inn", file}, 1, "is not an earlier export");
    EXPECT_EQ(ReadFile(file), before);

    Run({"export", "scene", "inn", file, "--force"});
    Run({"export", "scene", "barn", file});
    EXPECT_THAT(ReadFile(file), testing::HasSubstr("Gate"));
  }
}

}  // namespace
}  // namespace vicinity::test
