#include "tests/daemon/sim/dice.h"
#include "tests/scene/gltf_builder.h"
#include "tests/support/seeds.h"

namespace vicinity::test {
namespace {

using BadGltf = GltfTest;

TEST_F(BadGltf, AnErrorNamesTheFileAndThePlace) {
  primitive()["indices"] = AddAccessor<uint8_t>({0, 1, 2, 3}, kUnsignedByte, 1);
  json["accessors"][1]["count"] = 3;
  json["meshes"][0]["name"] = "Roof";
  const Json good = json;
  const std::vector<std::tuple<std::string, Json, std::string>> cases = {
      {"/asset/version", "1.0", "level.glb: This is glTF 1.0"},
      {"/extensionsRequired", {"ACME_voxels"}, "needs the extension ACME_voxels"},
      {"/scenes", Json::array(), "has no scene"},
      {"/scene", 4, "scene names scenes[4], which the file does not have"},
      {"/nodes/0/children", {0}, "nodes[0] is in the scene twice, or inside itself"},
      {"/nodes/0/mesh", -1, "nodes[0].mesh must be a whole number"},
      {"/nodes/0/scale", {1, 2}, "nodes[0].scale must be a list of 3 numbers"},
      {"/accessors/0/count", 4,
       "level.glb: In mesh \"Roof\", accessors[0] runs past the end of bufferViews[0]."},
      {"/accessors/0/count", 1e12, "which is too many"},
      {"/accessors/0/type", "VEC2", "attributes.POSITION must be a VEC3"},
      {"/accessors/1/byteOffset", 1, "primitives[0].indices names vertex 3 of 3"},
      {"/bufferViews/0/byteLength", 400, "ends at byte 400, and buffers[0] has only 40"},
      {"/buffers/0/uri", "gone.bin", "gone.bin: No such file"},
      {"/buffers/0/uri", "data:,abc", "not base64"}};
  for (const auto& [place, value, message] : cases) {
    json = good;
    json[Json::json_pointer(place)] = value;
    EXPECT_THAT(Error(), HasSubstr(message));
  }
  json = good;
  primitive()["attributes"]["POSITION"] = AddAccessor<float>({0, 0, 0, 1, NAN, 0, 0, 2, 0}, kFloat, 3);
  EXPECT_THAT(Error(), HasSubstr("POSITION has a number that is not finite"));
}

TEST_F(BadGltf, OtherFilesAreCalledWhatTheyAre) {
  const auto error = [&](const std::string& name, const std::string& bytes) {
    return ReadScene(Write(name, bytes)).status().ToString();
  };
  EXPECT_THAT(error("a.glb", ""), HasSubstr("a.glb: The file is empty."));
  EXPECT_THAT(error("a.glb", "version https://git-lfs.github.com/spec/v1\n"), HasSubstr("git lfs pull"));
  EXPECT_THAT(error("a.blend", "\x28\xB5\x2F\xFD"), HasSubstr("File > Export > glTF 2.0"));
  EXPECT_THAT(error("a.FBX", "Kaydara"), HasSubstr("Only glTF 2.0"));
  EXPECT_THAT(error("a.gltf", "{\n\"asset\": {,"), HasSubstr("line 2"));
  EXPECT_THAT(error("a.gltf", "[1]"), HasSubstr("JSON, but not glTF"));
  EXPECT_THAT(ReadScene(Path("none.glb")).status().ToString(), HasSubstr("none.glb: No such file"));
  EXPECT_THAT(ReadScene(Path("")).status().ToString(), HasSubstr("Is a directory"));
  const std::string whole = Glb();
  for (size_t size = 4; size < whole.size(); size += 7)
    EXPECT_THAT(error("a.glb", whole.substr(0, size)), HasSubstr("cut short"));
}

TEST_F(BadGltf, DeepNestingDoesNotOverflowTheStack) {
  constexpr int kDepth = 100000;
  const std::string start = R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [)";
  std::string chain = start;
  for (int node = 1; node < kDepth; ++node) chain += "{\"children\": [" + std::to_string(node) + "]},";
  EXPECT_EQ(ReadScene(Write("a.gltf", chain + "{}]}")).value().nodes.size(), size_t{kDepth});
  const std::string nest =
      start + "{\"extras\": " + std::string(kDepth, '[') + std::string(kDepth, ']') + "}]}";
  EXPECT_THAT(ReadScene(Write("a.gltf", nest)).status().ToString(),
              HasSubstr("extras must be at most 64 levels deep"));
}

// What a renderer relies on.
void ExpectSound(const scene::Scene& scene) {
  for (const scene::Node& node : scene.nodes) ASSERT_TRUE(!node.mesh || *node.mesh < scene.meshes.size());
  for (const scene::Mesh& mesh : scene.meshes) {
    for (const scene::Primitive& primitive : mesh.primitives) {
      ASSERT_EQ(primitive.indices.size() % static_cast<size_t>(primitive.shape), 0U);
      ASSERT_LT(std::ranges::max(primitive.indices), primitive.positions.size());
      for (const size_t size : {primitive.normals.size(), primitive.uv0.size(), primitive.colours.size()})
        ASSERT_TRUE(size == 0 || size == primitive.positions.size());
    }
  }
}

TEST_F(BadGltf, ARealFileWithAnyValueChangedIsRefusedOrSound) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const Json values = Json::parse(
      R"([0, 1, 2, 3, 5, 7, 5121, 100000, -1, 1e300, 0.5, "", "VEC4", "INDICES", null, true, [], {}, [0]])");
  Dice dice(1);
  for (const char* name : {"BoxMeshopt/BoxMeshopt.glb", "SimpleInstancing_glTF-Binary/SimpleInstancing.glb",
                           "Box_glTF-Draco/Box.gltf"}) {
    const std::filesystem::path path = *TestData() / "gltf" / name;
    const scene::Document document = scene::Document::Read(path).value();
    const Json flat = document.json->flatten();
    const std::string bytes = document.binary ? *document.binary : ReadFile(path.parent_path() / "Box.bin");
    int refused = 0;
    for (uint64_t round = 0; round < 100 * SeedCount(3); ++round) {
      json = *document.json;
      json["buffers"][0].erase("uri");
      binary = bytes;
      if (dice.Below(4) == 0) {
        binary[dice.Below(static_cast<int>(binary.size()))] = static_cast<char>(dice.Below(256));
      } else {
        const Json::json_pointer place(
            std::next(flat.begin(), dice.Below(static_cast<int>(flat.size()))).key());
        json[dice.Below(5) == 0 && !place.parent_pointer().empty() ? place.parent_pointer() : place] =
            values[dice.Below(static_cast<int>(values.size()))];
      }
      const absl::StatusOr<scene::Scene> scene = ReadScene(Write("level.glb", Glb()));
      refused += scene.ok() ? 0 : 1;
      ASSERT_NO_FATAL_FAILURE(ExpectSound(scene.value_or(scene::Scene()))) << name << " " << round;
    }
    EXPECT_GT(refused, 50) << name;
  }
}

}  // namespace
}  // namespace vicinity::test
