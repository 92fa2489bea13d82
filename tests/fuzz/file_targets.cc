// The files that the CLI reads.
#include <algorithm>
#include <array>

#include "cli/import/formats/raster_files.h"
#include "cli/import/terrain3d_file.h"
#include "cli/inspect/trace_player.h"
#include "cli/objects/object_reader.h"
#include "cli/population/geojson.h"
#include "cli/recipe/recipe.h"
#include "cli/scene/gltf_file.h"
#include "proto/convert_object.h"
#include "tests/cli/engine_files.h"
#include "tests/cli/heightmap_files.h"
#include "tests/fuzz/target.h"

namespace vicinity::fuzz {
namespace {

using Seeds = std::vector<std::string>;

Seeds ObjectSeeds() {
  return {"id,x,y,z,radius,type,depends_on\nwell,1.5,2,3,4,prop,\n\"a \"\"pail\"\"\",1,2,3,0,,well\n",
          "\xEF\xBB\xBFid;x;y;z\r\ngate;1.234,5;0;-7,25\r\n",
          R"({"id": "cart", "x": 1, "y": 2e1, "z": -3, "depends_on": ["ox"], "tags": ["a"]})"};
}

bool RunObjects(std::string_view input) {
  const auto text = cli::TextReader::Open(WriteScratch("objects", input), "");
  if (!text.ok()) return false;
  const auto reader = cli::ReadObjects(**text, cli::DecimalMark::kUnknown);
  while (reader.ok()) {
    v1::Object object;
    const auto line = (*reader)->Next(object);
    if (!line.ok() || !*line) return line.ok();
    Require(ValidateObject(object).ok(), "the daemon would refuse an object that was read");
  }
  return false;
}

Seeds GltfSeeds() {
  const std::string json = R"({"asset": {"version": "2.0"}, "scenes": [{"name": "s", "nodes": [0]}],
    "extensions": {"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}}]}},
    "nodes": [{"children": [1, 2], "translation": [1, 2, 3], "rotation": [0, 0, 0, 1], "extras": {"a": 1}},
      {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}},
      {"camera": 0, "scale": [1, -1, 2], "extensions": {"KHR_lights_punctual": {"light": 0}}}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "indices": 1, "mode": 5,
      "material": 0}]}],
    "materials": [{"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
    "textures": [{"source": 0}], "images": [{"uri": "colour.png"}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
      {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"},
      {"componentType": 5123, "normalized": true, "count": 3, "type": "VEC2", "sparse": {"count": 1,
        "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 2}}}],
    "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12},
      {"buffer": 0, "byteOffset": 36, "byteLength": 3}, {"buffer": 0, "byteLength": 4}],
    "buffers": [{"byteLength": 40)";
  const std::string data =
      test::Raw<float>(std::vector{0, 0, 0, 1, 0, 0, 0, 1, 0}) + test::Raw<uint8_t>(std::vector{0, 1, 2, 0});
  WriteScratch("mesh data.bin", data);
  WriteScratch("colour.png", test::Encode(test::Png{.values = {1, 2, 3, 4}}));
  const auto word = [](size_t value) { return test::Raw<uint32_t>(std::vector{value}); };
  std::string padded = json + "}]}";
  padded.resize((padded.size() + 3) / 4 * 4, ' ');
  const std::string chunks = word(padded.size()) + "JSON" + padded + word(data.size()) + "BIN" + '\0' + data;
  return {json + R"(, "uri": "mesh%20data.bin"}]})", "glTF" + word(2) + word(12 + chunks.size()) + chunks};
}

bool RunGltf(std::string_view input) {
  const auto file = scene::GltfFile::Open(WriteScratch("scene.gltf", input));
  if (!file.ok()) return false;
  file->NamedFiles();
  const absl::StatusOr<size_t> index = file->FindScene("");
  return index.ok() && file->Read(*index).ok();
}

// As a file, and as what a file holds before it is compressed.
bool RunTerrain3d(std::string_view input) {
  return ParseTerrain3dRegion(input).ok() ||
         ParseTerrain3dRegion(test::GodotCompress(std::string(input))).ok();
}

Seeds Terrain3dSeeds() {
  const std::string payload = test::GodotPayload({.size = 4});
  return {payload, test::GodotCompress(payload)};
}

// The first byte of an input chooses among these.
constexpr std::array kRasterNames = {"map.asc", "map.r16",     "map.png",       "map.tif",
                                     "map.exr", "N44W072.zip", "N44W072.hgt.gz"};

Seeds RasterSeeds() {
  const std::string tiff = test::Save(WriteScratch("seed.tif", ""), test::GeoTiff{.values = {1, 2, 3, 4}});
  const std::string exr =
      test::Save(WriteScratch("seed.exr", ""), test::Exr{.channels = {{"Y", {1, 2, 3, 4}}}});
  const std::string tile(size_t{2} * 1201 * 1201, '\0');
  const std::string zip = test::SaveZip(WriteScratch("seed.zip", ""), {{"N44W072.hgt", tile}});
  const std::string gzip = test::SaveGzip(WriteScratch("seed.gz", ""), tile);
  return {"0ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n1 2.5\n-9 4\n",
          "1" + test::Raw<uint16_t>(test::Rough(3, 3)),
          "2" + test::Encode(test::Png{.bits = 16, .values = test::Rough(2, 2)}),
          "3" + ReadWhole(tiff),
          "4" + ReadWhole(exr),
          "5" + ReadWhole(zip),
          "6" + ReadWhole(gzip)};
}

bool RunRaster(std::string_view input) {
  if (input.empty()) return false;
  const char* name = kRasterNames[static_cast<uint8_t>(input[0] - '0') % kRasterNames.size()];
  const auto files = cli::FindRasters(WriteScratch(name, input.substr(1)), {});
  if (!files.ok()) return false;
  const auto raster = files->front().open();
  // A few bytes may describe a raster that honestly takes gigabytes.
  if (!raster.ok() || (*raster)->info().width > 4096) return false;
  cli::RasterRows rows;
  return (*raster)->Read(0, std::min<int64_t>((*raster)->info().height, 64), rows).ok();
}

Seeds GeoJsonSeeds() {
  return {R"({"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "EPSG:32619"}},
    "features": [{"type": "Feature", "properties": {"kind": "wood"}, "geometry": {"type": "MultiPolygon",
      "coordinates": [[[[0, 0], [9, 0], [9, 9, 1], [0, 0]], [[5, 1], [8, 1], [8, 4], [5, 1]]]]}}]})",
          R"({"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1]]]})"};
}

bool RunGeoJson(std::string_view input) {
  const std::string path = WriteScratch("plot.geojson", input);
  std::vector<std::string> warnings;
  return cli::ReadGeoJson(path, {{"kind", {"wood", "1"}}}, warnings).ok() ||
         cli::ReadGeoJson(path, {}, warnings).ok();
}

Seeds RecipeSeeds() { return {ReadWhole(VICINITY_SOURCE_DIR "/scripts/showcase/showcase.toml")}; }

bool RunRecipe(std::string_view input) { return cli::Recipe::Read(WriteScratch("world.toml", input)).ok(); }

Seeds TraceSeeds() {
  return {R"({"trace": 1, "client": "game", "overlay": "save", "layers": ["height"], "asset_tags": ["render"]}
{"t": 0, "do": "settings", "region_slots": 9, "ram_bytes": 0}
{"t": 0, "do": "viewer", "viewer": 1, "name": "player", "distance": 2, "zoom": 1}
{"t": 0.5, "do": "move", "viewer": 1, "position": [1, 2, 3], "velocity": [0, 0, 1]}
{"t": 1, "do": "rules", "viewer": 1, "rules": [{"radius": 50, "tags": ["a"]}]}
{"t": 1, "do": "claim", "viewer": 0, "id": "0123456789abcdef0123456789abcdef"}
{"t": 2, "do": "open", "area": "inn"}
{"t": 2, "do": "group", "group": "night", "on": true}
{"t": 3, "do": "restart", "overlay": "base"}
{"t": 4, "do": "end"}
)"};
}

bool RunTrace(std::string_view input) { return cli::ReadTrace(WriteScratch("bug.trace", input)).ok(); }

}  // namespace

Targets FileTargets() {
  return {{"objects", {ObjectSeeds, RunObjects}},
          {"gltf", {GltfSeeds, RunGltf}},
          {"terrain3d", {Terrain3dSeeds, RunTerrain3d}},
          {"raster", {RasterSeeds, RunRaster}},
          {"geojson", {GeoJsonSeeds, RunGeoJson}},
          {"recipe", {RecipeSeeds, RunRecipe}},
          {"trace", {TraceSeeds, RunTrace}}};
}

}  // namespace vicinity::fuzz
