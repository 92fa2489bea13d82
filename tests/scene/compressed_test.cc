// Meshes that other programs have compressed, against their originals.
#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>

#include <glm/geometric.hpp>

#include "tests/scene/gltf_builder.h"

namespace vicinity::test {
namespace {

using Compressed = GltfTest;

TEST_F(Compressed, GltfpackKeepsEveryCornerAndItsNormal) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const std::string path = *TestData() / "props/terrain3d/RockA.glb";
  const scene::Scene original = ReadScene(path).value();
  const auto corners = [](const scene::Scene& scene) {
    const scene::Node& node =
        *std::ranges::find_if(scene.nodes, [](const auto& each) { return each.mesh.has_value(); });
    const scene::Primitive& primitive = scene.meshes[*node.mesh].primitives.at(0);
    std::vector<std::pair<glm::dvec3, glm::dvec3>> placed;
    placed.reserve(primitive.indices.size());
    for (const uint32_t index : primitive.indices)
      placed.emplace_back(node.transform * glm::dvec4(primitive.positions[index], 1),
                          glm::normalize(node.transform * glm::dvec4(primitive.normals[index], 0)));
    return placed;
  };
  const auto expected = corners(original);
  // Quantised; compressed; with filtered normals; and with normalised positions.
  for (const Arguments& options : {Arguments{}, {"-c"}, {"-cc"}, {"-cc", "-vpn"}}) {
    Arguments command = {GLTFPACK, "-i", path, "-o", Path("packed.glb")};
    command.insert(command.end(), options.begin(), options.end());
    ASSERT_EQ(RunProgram(command).status, 0);
    const auto packed = corners(ReadScene(Path("packed.glb")).value());
    ASSERT_EQ(packed.size(), expected.size());
    for (const auto& corner : packed) {
      ASSERT_TRUE(std::ranges::any_of(expected, [&](const auto& other) {
        return glm::distance(corner.first, other.first) < 2e-3 &&
               glm::distance(corner.second, other.second) < 0.03;
      })) << testing::PrintToString(options);
    }
  }
}

TEST_F(Compressed, DracoColoursAreNormalisedOnceWhateverItsOwnFlagSays) {
  for (const bool flag : {false, true}) {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const int colour = builder.AddAttribute(draco::GeometryAttribute::COLOR, 3, draco::DT_UINT8);
    const int position = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    const std::array<glm::vec3, 3> corners = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
    const std::array<uint8_t, 3> orange = {255, 51, 0};
    builder.SetAttributeValuesForFace(position, draco::FaceIndex(0), corners.data(), &corners[1],
                                      &corners[2]);
    builder.SetAttributeValuesForFace(colour, draco::FaceIndex(0), orange.data(), orange.data(),
                                      orange.data());
    const std::unique_ptr<draco::Mesh> mesh = builder.Finalize();
    mesh->attribute(colour)->set_normalized(flag);
    draco::EncoderBuffer encoded;
    ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*mesh, &encoded).ok());

    json["accessors"][0].erase("bufferView");
    json["accessors"][1] = {
        {"count", 3}, {"type", "VEC3"}, {"componentType", kUnsignedByte}, {"normalized", true}};
    primitive()["attributes"]["COLOR_0"] = 1;
    primitive()["extensions"]["KHR_draco_mesh_compression"] = {
        {"bufferView", AddView({encoded.data(), encoded.size()})},
        {"attributes", {{"POSITION", position}, {"COLOR_0", colour}}}};
    const scene::Primitive read = Read().meshes[0].primitives[0];
    EXPECT_THAT(read.positions, testing::UnorderedElementsAreArray(corners));
    EXPECT_EQ(read.normals.at(0), glm::vec3(0, 0, 1));
    EXPECT_EQ(read.colours.at(2), glm::vec4(1, 0.2, 0, 1));
  }
}

}  // namespace
}  // namespace vicinity::test
