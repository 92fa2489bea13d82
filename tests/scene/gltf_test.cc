// What the real files do not have, case by case.
#include <filesystem>

#include "absl/strings/escaping.h"
#include "tests/scene/gltf_builder.h"

namespace vicinity::test {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using testing::Each;
using testing::ElementsAre;

std::vector<std::string> IdsOf(const scene::Scene& scene) {
  std::vector<std::string> ids(scene.nodes.size());
  std::ranges::transform(scene.nodes, ids.begin(), &scene::Node::id);
  return ids;
}

TEST_F(GltfTest, TransformsComposeDownTheHierarchyInDoubles) {
  json["nodes"] = Json::parse(R"([
      {"translation": [1000000.125, 0, 0], "rotation": [0, 1, 0, 1], "children": [1]},
      {"matrix": [-2,0,0,0, 0,2,0,0, 0,0,2,0, 0.001,5,0,1], "mesh": 0}])");
  const scene::Scene scene = Read();
  EXPECT_EQ(scene.nodes[1].parent, 0U);
  EXPECT_GT(glm::determinant(scene.nodes[0].transform), 0);
  EXPECT_LT(glm::determinant(scene.nodes[1].transform), 0);
  // A quarter turn about Y takes +X to -Z.
  EXPECT_THAT(scene.Measure().bounds.min, Near(glm::dvec3(1000000.125, 5, -0.001), 1e-9));
  EXPECT_THAT(scene.Measure().bounds.max, Near(glm::dvec3(1000000.125, 9, 1.999), 1e-9));
}

TEST_F(GltfTest, InterleavedQuantisedAndSparseAttributesBecomeFloats) {
  const size_t view =
      AddView(BytesOf<int16_t>({1, 2, 3, 0, -32768, 32767, 4, 5, 6, 0, 0, 0, 7, 8, 9, 0, 32767, 0}));
  json["bufferViews"][view]["byteStride"] = 12;
  const size_t positions = AddAccessor(view, 3, kShort, 3);
  const size_t uv = AddAccessor(view, 3, kShort, 2);
  const size_t colours = AddAccessor(0, 3, kUnsignedByte, 3);
  const auto sparse = [&](uint8_t index, const std::string& value) {
    const size_t indices = AddView(BytesOf<uint8_t>({index}));
    return Json{{"count", 1},
                {"indices", {{"bufferView", indices}, {"componentType", kUnsignedByte}}},
                {"values", {{"bufferView", AddView(value)}}}};
  };
  json["accessors"][positions]["sparse"] = sparse(1, BytesOf<int16_t>({-4, -5, -6}));
  json["accessors"][uv].update({{"byteOffset", 8}, {"normalized", true}});
  json["accessors"][colours].update(
      {{"sparse", sparse(2, BytesOf<uint8_t>({255, 0, 51}))}, {"normalized", true}});
  json["accessors"][colours].erase("bufferView");
  primitive()["attributes"] = {{"POSITION", positions}, {"TEXCOORD_0", uv}, {"COLOR_0", colours}};

  const scene::Primitive read = Read().meshes[0].primitives[0];
  EXPECT_THAT(read.positions, ElementsAre(vec3(1, 2, 3), vec3(-4, -5, -6), vec3(7, 8, 9)));
  EXPECT_THAT(read.uv0, ElementsAre(vec2(-1, 1), vec2(0, 0), vec2(1, 0)));
  EXPECT_THAT(read.colours, ElementsAre(vec4(0, 0, 0, 1), vec4(0, 0, 0, 1), vec4(1, 0, 0.2, 1)));
}

TEST_F(GltfTest, StripsFansAndLoopsBecomeListsThatFaceTheSameWay) {
  primitive()["attributes"]["POSITION"] = AddAccessor<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, kFloat, 3);
  const auto read = [&](int mode, const std::vector<uint8_t>& indices) {
    primitive().update({{"mode", mode}, {"indices", AddAccessor(indices, kUnsignedByte, 1)}});
    return Read().meshes[0].primitives[0];
  };
  EXPECT_THAT(read(2, {0, 1, 2}).indices, ElementsAre(0, 1, 1, 2, 2, 0));
  EXPECT_THAT(read(3, {0, 1, 2}).indices, ElementsAre(0, 1, 1, 2));
  for (const scene::Primitive& square : {read(5, {0, 1, 3, 2}), read(6, {0, 1, 2, 3})}) {
    EXPECT_EQ(square.normals.size(), 6U);
    EXPECT_THAT(square.normals, Each(vec3(0, 0, 1)));
  }
}

TEST_F(GltfTest, InstancesAreChildrenOfTheirNodeAndShareItsMesh) {
  const size_t places = AddAccessor<float>({10, 0, 0, 20, 0, 0}, kFloat, 3);
  const size_t turns = AddAccessor<int8_t>({0, 0, 0, 127, 0, 0, 127, 0}, kByte, 4);
  json["accessors"][turns]["normalized"] = true;
  json["nodes"][0].update({{"name", "Fence"}, {"scale", {2, 2, 2}}});
  json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = {{"TRANSLATION", places},
                                                                             {"ROTATION", turns}};
  const scene::Scene scene = Read();
  EXPECT_THAT(IdsOf(scene), ElementsAre("Fence", "Fence/#1", "Fence/#2"));
  EXPECT_EQ(scene.meshes.size(), 1U);
  EXPECT_EQ(scene.Measure().bounds, (Box{{20, -4, 0}, {40, 4, 0}}));
}

TEST_F(GltfTest, IdsAreUniqueAndOutlastChangesElsewhere) {
  json["meshes"][0]["name"] = "Plank";
  json["nodes"] = Json::parse(R"([
      {"name": "House", "children": [1, 2, 3, 4]}, {"mesh": 0}, {"mesh": 0}, {"name": "Door"}, {"name": "Door"},
      {"name": "Well", "children": [6]}, {"mesh": 0}, {"name": "Well/Plank#1"}])");
  const std::vector<std::string> house = {"House", "House/Plank#1", "House/Plank#2", "House/Door#1",
                                          "House/Door#2"};
  EXPECT_EQ(IdsOf(Read()), house);
  json["scenes"][0]["nodes"] = {5, 7, 0};
  std::vector<std::string> all = {"Well", "Well/Plank#2", "Well/Plank#1"};
  all.insert(all.end(), house.begin(), house.end());
  EXPECT_EQ(IdsOf(Read()), all);
}

TEST_F(GltfTest, NodesKeepTheirPropertiesLightsAndCameras) {
  json.update(Json::parse(R"({
      "scenes": [{"nodes": [0, 1]}],
      "nodes": [{"extras": {"loot": [], "hp": 3, "owner": null}, "extensions": {"KHR_lights_punctual": {"light": 0}}},
                {"camera": 0, "extras": {}}],
      "cameras": [{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.25}}],
      "extensions": {"KHR_lights_punctual": {"lights": [
          {"type": "spot", "color": [1, 0.5, 0], "intensity": 40, "spot": {"innerConeAngle": 0.25}}]}}})"));
  const scene::Scene scene = Read();
  EXPECT_EQ(scene.nodes[0].properties, R"({"hp":3,"loot":[],"owner":null})");
  EXPECT_EQ(scene.nodes[1].properties, "");
  const scene::Light light = scene.nodes[0].light.value();
  EXPECT_EQ(light.type, scene::Light::Type::kSpot);
  EXPECT_THAT(vec4(light.colour.g, light.intensity, light.inner_angle, light.outer_angle),
              Near(vec4(0.5, 40, 0.25, 0.785398), 1e-6));
  const scene::Camera camera = scene.nodes[1].camera.value();
  EXPECT_EQ(vec3(camera.vertical_fov, camera.near, camera.far), vec3(0.5, 0.25, 0));
  EXPECT_THAT(scene.meshes, testing::IsEmpty());
}

TEST_F(GltfTest, ASkinnedMeshStandsWhereItsJointsPutIt) {
  const size_t unbind =
      AddAccessor<float>({100, 0, 0, 0, 0, 100, 0, 0, 0, 0, 100, 0, 0, -50, 0, 1}, kFloat, 16);
  json["accessors"][unbind]["type"] = "MAT4";
  json["skins"] = {{{"joints", {2}}, {"inverseBindMatrices", unbind}}};
  json["nodes"] = Json::parse(R"([{"translation": [7, 0, 0], "scale": [0.01, 0.01, 0.01], "children": [1, 2]},
                                  {"mesh": 0, "skin": 0}, {"translation": [0, 50, 0]}])");
  EXPECT_THAT(Read().Measure().bounds.min, Near(glm::dvec3(7, 0, 0), 1e-9));
  EXPECT_THAT(Read().Measure().bounds.max, Near(glm::dvec3(8, 2, 0), 1e-9));
}

TEST_F(GltfTest, PrimitivesThatShareVerticesKeepOnlyTheirOwn) {
  const size_t all = AddAccessor<float>({0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 500, 0, 0}, kFloat, 3);
  const auto line = [&](uint8_t from, uint8_t to) {
    return Json{{"attributes", {{"POSITION", all}}},
                {"mode", 1},
                {"indices", AddAccessor<uint8_t>({from, to}, kUnsignedByte, 1)}};
  };
  const Json lines = {line(0, 1), line(3, 1)};
  json["meshes"][0]["primitives"] = lines;
  const scene::Scene scene = Read();
  EXPECT_THAT(scene.meshes[0].primitives[1].positions, ElementsAre(vec3(3, 0, 0), vec3(1, 0, 0)));
  EXPECT_THAT(scene.meshes[0].primitives[1].indices, ElementsAre(0, 1));
  EXPECT_EQ(scene.Measure().bounds.max.x, 3);
}

TEST_F(GltfTest, WhatEnginesAndConvertersWriteIsRead) {
  primitive()["attributes"]["TEXCOORD_0"] = 0;
  primitive()["material"] = 0;
  json["meshes"][0]["extras"] = {{"collides", true}};
  json.update(Json::parse(R"({
      "extensionsRequired": ["KHR_node_visibility", "KHR_materials_pbrSpecularGlossiness"],
      "nodes": [{"children": [1], "extensions": {"KHR_node_visibility": {"visible": false}}},
                {"mesh": 0, "camera": 0}],
      "cameras": [{"type": "perspective", "perspective": {"zfar": 3.40282347e38}}],
      "materials": [{"extensions": {"KHR_materials_pbrSpecularGlossiness":
          {"diffuseFactor": [1, 0, 0, 1], "glossinessFactor": 0.25}}}]})"));
  const scene::Scene scene = Read();
  EXPECT_TRUE(scene.nodes[1].hidden);
  EXPECT_EQ(scene.nodes[1].camera->far, std::numeric_limits<float>::max());
  EXPECT_EQ(scene.meshes[0].properties, R"({"collides":true})");
  EXPECT_THAT(scene.meshes[0].primitives[0].uv0, ElementsAre(vec2(0, 0), vec2(1, 0), vec2(0, 2)));
  const scene::Material& material = scene.materials[0];
  EXPECT_EQ(vec3(material.colour.g, material.metallic, material.roughness), vec3(0, 0, 0.75));
}

TEST_F(GltfTest, WhatIsLeftOutIsNamed) {
  json["nodes"][0].update({{"name", "Guard"}, {"skin", 0}});
  json["meshes"][0]["name"] = "Face";
  primitive().update({{"targets", {{{"POSITION", 0}}}}, {"material", 0}});
  primitive()["attributes"].update({{"COLOR_1", 0}, {"JOINTS_0", 0}});
  json.update(Json::parse(R"({
      "skins": [{"joints": [0]}], "animations": [{"name": "Walk"}], "extensionsUsed": ["KHR_texture_basisu", "KHR_materials_unlit"],
      "extensionsRequired": ["KHR_texture_basisu"], "textures": [{}, {"source": 0}],
      "images": [{"uri": "https://example.com/skin.png"}],
      "materials": [{"name": "Skin", "normalTexture": {"index": 0}, "emissiveTexture": {"index": 1}}]})"));
  EXPECT_THAT(Read().warnings,
              testing::UnorderedElementsAre(HasSubstr("level.glb: Skins are left out: node \"Guard\"."),
                                            HasSubstr("Shape keys are left out: mesh \"Face\"."),
                                            HasSubstr("COLOR_1"), HasSubstr("animation \"Walk\""),
                                            HasSubstr("Extensions are left out: KHR_texture_basisu."),
                                            HasSubstr("material \"Skin\""), HasSubstr("only local files")));
}

TEST_F(GltfTest, ASceneIsChosenByNameAndThenByIndex) {
  json["scenes"] = {{{"name", "Town"}}, {{"name", "0"}}, Json::object()};
  const scene::GltfFile file = scene::GltfFile::Open(Write("level.glb", Glb())).value();
  EXPECT_EQ(file.FindScene("").value(), 0U);
  EXPECT_EQ(file.FindScene("0").value(), 1U);
  EXPECT_EQ(file.FindScene("2").value(), 2U);
  EXPECT_THAT(file.FindScene("3").status().ToString(),
              HasSubstr(R"(no scene "3". The file has scene 0 "Town", scene 1 "0", scene 2.)"));
}

TEST_F(GltfTest, TextAndBuffersAreFoundHoweverTheyWereSaved) {
  const auto triangles = [&](const std::string& text) {
    return ReadScene(Write("level.gltf", text)).value().Measure().triangles;
  };
  std::filesystem::create_directory(Path("Data"));
  Write("Data/my level.bin", binary);
  Write("100%20.bin", binary);
  for (const std::string& uri : std::vector<std::string>{
           "Data/my%20level.bin", "Data/my level.bin", "data\\My Level.BIN", "./Data/../100%20.bin",
           Path("100%2520.bin"), "data:application/gltf-buffer;base64," + absl::Base64Escape(binary)}) {
    json["buffers"][0]["uri"] = uri;
    EXPECT_EQ(triangles(json.dump()), 1U) << uri;
  }
  std::string windows;
  for (const char letter : json.dump(2)) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char letter : windows) {
    little += {letter, '\0'};
    big += {'\0', letter};
  }
  for (const std::string& text : {windows, "\xEF\xBB\xBF" + windows, little, big, Glb()})
    EXPECT_EQ(triangles(text), 1U);
}

}  // namespace
}  // namespace vicinity::test
