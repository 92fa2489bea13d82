// An area of coloured squares, in a world without terrain.

#include <stb_image_write.h>

#include <array>

#include "tests/game/game_test.h"

namespace vicinity::test {
namespace {

using GameMaterials = GameTest;

// A row of squares, 2 m wide and 3 m apart, that face +Z unless they are turned.
constexpr char kScene[] = R"({
  "asset": {"version": "2.0"},
  "scenes": [{"nodes": [0, 1, 2, 3, 4, 5, 6]}],
  "nodes": [
    {"name": "textured", "mesh": 0, "translation": [-9, 0, 0]},
    {"name": "painted", "mesh": 1, "translation": [-6, 0, 0]},
    {"name": "masked", "mesh": 2, "translation": [-3, 0, 0]},
    {"name": "one side", "mesh": 0, "rotation": [0, 1, 0, 0]},
    {"name": "two sides", "mesh": 3, "translation": [3, 0, 0], "rotation": [0, 1, 0, 0]},
    {"name": "mirrored", "mesh": 0, "translation": [6, 0, 0], "scale": [-1, 1, 1]},
    {"name": "glass", "mesh": 4, "translation": [9, 0, 0]}],
  "meshes": [
    {"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 0}]},
    {"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 2}, "mode": 5}]},
    {"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5, "material": 1}]},
    {"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 2}]},
    {"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 3}]}],
  "materials": [
    {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
    {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": "MASK"},
    {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "doubleSided": true},
    {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 0.5]}, "alphaMode": "BLEND"}],
  "textures": [{"source": 0, "sampler": 0}],
  "samplers": [{"magFilter": 9728, "minFilter": 9728}],
  "images": [{"uri": "map.png"}],
  "accessors": [
    {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]},
    {"bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC2"},
    {"bufferView": 2, "componentType": 5126, "count": 4, "type": "VEC3"}],
  "bufferViews": [
    {"buffer": 0, "byteLength": 48},
    {"buffer": 0, "byteOffset": 48, "byteLength": 32},
    {"buffer": 0, "byteOffset": 80, "byteLength": 48}],
  "buffers": [{"uri": "square.bin", "byteLength": 128}]})";

constexpr std::array<float, 32> kSquare = {-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0,   // Positions,
                                           0,  1,  1, 1, 0,  0, 1,  0,               // coordinates,
                                           0,  1,  0, 0, 1,  0, 0,  1, 0, 0, 1, 0};  // and green.
// The top row is red and green, and the bottom row a clear blue.
constexpr std::array<uint32_t, 4> kMap = {0xFF0000FF, 0xFF00FF00, 0x00FF0000, 0x00FF0000};

// The one channel that is lit, or "sky" where all are.
std::string NameOf(const glm::ivec3& colour) {
  for (int channel = 0; channel < 3; ++channel) {
    if (colour[channel] > 80 + std::max(colour[(channel + 1) % 3], colour[(channel + 2) % 3]))
      return std::array{"red", "green", "blue"}[channel];
  }
  return colour.b > colour.r && colour.r > 100 ? "sky" : "mixed";
}

TEST_F(GameMaterials, DrawsAnAreaWithItsMaterialsAndItsStandInFromAfar) {
  Write("square.bin", std::string(reinterpret_cast<const char*>(kSquare.data()), sizeof(kSquare)));
  ASSERT_NE(stbi_write_png(Path("map.png").c_str(), 2, 2, 4, kMap.data(), 0), 0);
  const Outcome imported = world_.Cli({"import", "scene", Write("row.gltf", kScene), "--area", "row",
                                       "--open", "14", "--close", "15", "--stand-in", Path("row.gltf")});
  ASSERT_EQ(imported.status, 0) << imported.err;
  const std::string crate = Write("crate.csv", "id,x,y,z,half_x,half_y,half_z\ncrate,0,3,0,1,1,1\n");
  ASSERT_EQ(world_.Cli({"import", "objects", crate}).err, "");

  const Figures figures = Follow("wait 1\nat 0 0 16\nsettle\nwait 1\n",
                                 {"--at", "0,0,13", "--look", "0,0,0", "--size", "320x160"});
  EXPECT_EQ(figures.instances, 1) << "Only the stand-in is left.";
  EXPECT_EQ(figures.terrain_triangles, 0);
  for (const int frame : {1, 2}) {
    SCOPED_TRACE(frame == 1 ? "open" : "stand-in");
    const Picture picture = Frame(frame);
    const Pinhole camera = {{0, 0, frame == 1 ? 13 : 16}, {0, 0, -1}, picture.size};
    const auto at = [&](double x, double y) { return picture.At(camera.PixelOf({x, y, 0})); };
    EXPECT_EQ(NameOf(at(-9.5, 0.5)), "red");
    EXPECT_EQ(NameOf(at(-8.5, 0.5)), "green");
    EXPECT_EQ(NameOf(at(-9, -0.5)), "blue");
    EXPECT_EQ(NameOf(at(-6, 0)), "green");
    EXPECT_EQ(NameOf(at(-3.5, 0.5)), "red");
    EXPECT_EQ(NameOf(at(-3, -0.5)), "sky");
    EXPECT_EQ(NameOf(at(0.5, -0.5)), "sky");
    EXPECT_EQ(NameOf(at(3, 0)), "red");
    EXPECT_EQ(NameOf(at(5.5, 0.5)), "green");
    EXPECT_EQ(NameOf(at(6.5, 0.5)), "red");
    // Half of the sky's light, which is 0.5^(1 / 2.2) of its value in sRGB.
    EXPECT_NEAR(at(9, -0.5).g, 0.73 * at(10.5, -0.5).g, 5);
    EXPECT_GT(at(0, 3).r, at(0, 3).b + 20) << "The crate is a brown box.";
  }
}

}  // namespace
}  // namespace vicinity::test
