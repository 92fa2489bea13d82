// Materials, with images that GDAL has written.
#include "cli/scene/image.h"

#include <gdal.h>

#include "tests/scene/gltf_builder.h"

namespace vicinity::test {
namespace {

class Images : public GltfTest {
 protected:
  // 16 x 32: the top half has `top` in its bands, and the rest is 0.
  std::string Encode(const char* driver, GDALDataType type, const std::vector<double>& top,
                     const char* option = nullptr) {
    GDALAllRegister();
    GDALDatasetH image =
        GDALCreate(GDALGetDriverByName("MEM"), "", 16, 32, static_cast<int>(top.size()), type, nullptr);
    for (int band = 0; band < std::ssize(top); ++band) {
      std::vector<double> samples(256, top[band]);
      EXPECT_EQ(GDALRasterIO(GDALGetRasterBand(image, band + 1), GF_Write, 0, 0, 16, 16, samples.data(), 16,
                             16, GDT_Float64, 0, 0),
                CE_None);
    }
    const std::array<const char*, 2> options = {option, nullptr};
    GDALClose(GDALCreateCopy(GDALGetDriverByName(driver), Path("image").c_str(), image, 0, options.data(),
                             nullptr, nullptr));
    GDALClose(image);
    return ReadFile(Path("image"));
  }
};

TEST_F(Images, EveryOrdinaryKindBecomesRgbaWithItsTopRowFirst) {
  const std::vector<std::pair<std::string, glm::vec4>> cases = {
      {Encode("PNG", GDT_Byte, {200, 100, 50, 25}), {200, 100, 50, 25}},
      {Encode("PNG", GDT_Byte, {200}), {200, 200, 200, 255}},
      {Encode("PNG", GDT_UInt16, {65535, 32896, 0}), {255, 128, 0, 255}},
      {Encode("JPEG", GDT_Byte, {200, 100, 50}), {200, 100, 50, 255}},
      {Encode("JPEG", GDT_Byte, {200, 100, 50}, "PROGRESSIVE=ON"), {200, 100, 50, 255}}};
  for (const auto& [file, top] : cases) {
    const scene::Pixels pixels = scene::DecodeImage(file).value();
    ASSERT_EQ(std::tuple(pixels.width, pixels.height, pixels.rgba.size()), std::tuple(16, 32, 2048U));
    EXPECT_THAT(pixels.rgba, Near(top, 2));
    EXPECT_LE(pixels.rgba[2044], 2);
  }
}

TEST_F(Images, AMaterialKeepsItsFactorsAndSharesItsImages) {
  const std::string png = Encode("PNG", GDT_Byte, {200});
  Write("cut.png", png.substr(0, png.size() / 2));
  json["images"] = {{{"bufferView", AddView(png)}}, {{"uri", "cut.png"}}, {{"uri", "unused.png"}}};
  json.update(Json::parse(R"({
      "samplers": [{"magFilter": 9728, "wrapT": 33071}],
      "textures": [{"source": 0, "sampler": 0}, {"source": 0}, {"source": 1}],
      "materials": [{}, {
          "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0.25, 0.5], "metallicFactor": 0,
              "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 3], "texCoord": 1}}}},
          "emissiveTexture": {"index": 1, "texCoord": -1}, "normalTexture": {"index": 2}, "emissiveFactor": [1, 0.5, 0],
          "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}, "alphaMode": "MASK"}]})"));
  primitive()["material"] = 1;
  const scene::Scene scene = Read();
  ASSERT_EQ(std::pair(scene.materials.size(), scene.images.size()), std::pair(size_t{1}, size_t{1}));
  EXPECT_EQ(scene.meshes[0].primitives[0].material, 0U);
  EXPECT_EQ(scene.images[0].encoded, png);
  EXPECT_THAT(scene.warnings, testing::ElementsAre(HasSubstr("\"cut.png\" is damaged"),
                                                   HasSubstr("UV maps that a texture needs")));
  EXPECT_EQ(scene.meshes[0].primitives[0].uv1.size(), 3U);
  const scene::Material& material = scene.materials[0];
  EXPECT_EQ(material.colour, glm::vec4(1, 0.5, 0.25, 0.5));
  EXPECT_EQ(material.emission, glm::vec3(4, 2, 0));
  EXPECT_EQ(std::tuple(material.metallic, material.roughness, material.alpha),
            std::tuple(0.0F, 1.0F, scene::Material::Alpha::kMask));
  const scene::Texture map = material.colour_map.value();
  EXPECT_EQ(std::tuple(map.uv_set, map.scale, map.mag_filter, map.wrap_u, map.wrap_v),
            std::tuple(1U, glm::vec2(2, 3), 9728U, 10497U, 33071U));
  EXPECT_EQ(material.emission_map.value().image, map.image);
  EXPECT_FALSE(material.normal_map);
}

}  // namespace
}  // namespace vicinity::test
