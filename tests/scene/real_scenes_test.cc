// Real files, against figures that another reader took from them.
#include "tests/scene/gltf_builder.h"

namespace vicinity::test {
namespace {

using testing::ElementsAre;

void ExpectFigures(const scene::Scene& scene, const Json& expected, double tolerance) {
  const scene::Figures figures = scene.Measure();
  EXPECT_EQ(scene.name, expected["name"].is_null() ? "" : expected["name"].get<std::string>());
  EXPECT_EQ(figures.mesh_instances, expected["mesh_instances"]);
  EXPECT_EQ(figures.mirrored_instances, expected["mirrored_instances"]);
  EXPECT_EQ(figures.triangles, expected["triangles"]);
  if (figures.mesh_instances == 0) return;
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(figures.bounds.min[axis], expected["bounds"]["min"][axis], tolerance);
    EXPECT_NEAR(figures.bounds.max[axis], expected["bounds"]["max"][axis], tolerance);
  }
}

TEST(RealScenes, HaveTheExpectedCountsAndBounds) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const Json files = Json::parse(ReadFile(*TestData() / "expected.json")).at("gltf");
  ASSERT_GE(files.size(), 31U);
  for (const auto& [name, expected] : files.items()) {
    SCOPED_TRACE(name);
    const scene::GltfFile file = scene::GltfFile::Open(*TestData() / name).value();
    ASSERT_EQ(file.scene_names().size(), expected["scenes"].size());
    if (!expected["default_scene"].is_null()) {
      EXPECT_EQ(file.FindScene("").value(), expected["default_scene"]);
    }
    for (size_t index = 0; index < file.scene_names().size(); ++index) {
      const scene::Scene scene = file.Read(index).value();
      // The others' bounds are those that the file states, which allow for the loss in compression.
      ExpectFigures(scene, expected["scenes"][index],
                    expected["bounds_from"] == "every vertex" ? 2e-6 : 1e-3);
      const size_t instances = name.find("Instancing") != std::string::npos ? 125 : 0;
      EXPECT_EQ(scene.nodes.size() - instances, expected["scenes"][index]["nodes"]);
      if (name.starts_with("props/")) {
        EXPECT_THAT(scene.warnings, testing::IsEmpty());
      }
    }
  }
}

TEST(RealScenes, MissingTexturesAreNamedAndCountAsSources) {
  if (!TestData()) GTEST_SKIP() << "Set VICINITY_TEST_DATA to run this.";
  const scene::Scene scene =
      ReadScene(*TestData() / "gltf/Box With Spaces_glTF/Box With Spaces.gltf").value();
  EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr("glTF Logo With Spaces.png: No such file"),
                                          HasSubstr("Roughness Metallic.png"), HasSubstr("Normal Map.png")));
  EXPECT_EQ(scene.sources.size(), 5U);
  EXPECT_FALSE(scene.materials.at(0).colour_map);
}

}  // namespace
}  // namespace vicinity::test
