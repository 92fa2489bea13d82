#include "tests/scene/gltf_builder.h"

#include "proto/status_macros.h"

namespace vicinity::test {

absl::StatusOr<scene::Scene> ReadScene(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(const scene::GltfFile file, scene::GltfFile::Open(path));
  VIC_ASSIGN_OR_RETURN(const size_t index, file.FindScene(""));
  return file.Read(index);
}

GltfTest::GltfTest()
    : json(Json::parse(
          R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]})")) {
  primitive()["attributes"]["POSITION"] = AddAccessor<float>({0, 0, 0, 1, 0, 0, 0, 2, 0}, kFloat, 3);
}

size_t GltfTest::AddView(const std::string& bytes) {
  json["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
  binary += bytes;
  binary.resize((binary.size() + 3) / 4 * 4);
  json["buffers"][0]["byteLength"] = binary.size();
  return json["bufferViews"].size() - 1;
}

size_t GltfTest::AddAccessor(size_t view, size_t count, ComponentType component, int width) {
  json["accessors"].push_back({{"bufferView", view},
                               {"count", count},
                               {"componentType", component},
                               {"type", width == 1 ? "SCALAR" : "VEC" + std::to_string(width)}});
  return json["accessors"].size() - 1;
}

std::string GltfTest::Glb() const {
  const auto word = [](size_t value) { return BytesOf<uint32_t>({static_cast<uint32_t>(value)}); };
  std::string text = json.dump();
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const std::string chunks =
      word(text.size()) + "JSON" + text + word(binary.size()) + std::string("BIN\0", 4) + binary;
  return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
}

scene::Scene GltfTest::Read() const { return ReadScene(Write("level.glb", Glb())).value(); }

std::string GltfTest::Error() const {
  return std::string(ReadScene(Write("level.glb", Glb())).status().message());
}

}  // namespace vicinity::test
