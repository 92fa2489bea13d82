#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "cli/scene/gltf_file.h"
#include "tests/cli/cli_test.h"

namespace vicinity::test {

enum ComponentType : uint16_t {
  kByte = 5120,
  kUnsignedByte = 5121,
  kShort = 5122,
  kUnsignedShort = 5123,
  kFloat = 5126
};

// The default scene of a file.
absl::StatusOr<scene::Scene> ReadScene(const std::string& path);

// A document to change and save. It starts with one node whose mesh is one triangle.
class GltfTest : public CliTest {
 protected:
  GltfTest();

  // Both return its index.
  size_t AddView(const std::string& bytes);
  template <typename Number>
  size_t AddAccessor(const std::vector<Number>& numbers, ComponentType component, int width) {
    return AddAccessor(AddView(BytesOf(numbers)), numbers.size() / width, component, width);
  }
  size_t AddAccessor(size_t view, size_t count, ComponentType component, int width);
  template <typename Number>
  static std::string BytesOf(const std::vector<Number>& numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
  }
  Json& primitive() { return json["meshes"][0]["primitives"][0]; }

  std::string Glb() const;
  // Both go through a .glb. This one fails the test if that cannot be read.
  scene::Scene Read() const;
  std::string Error() const;

  Json json;
  std::string binary;
};

MATCHER_P2(Near, expected, tolerance, "") {
  for (int i = 0; i < expected.length(); ++i) {
    *result_listener << arg[i] << " ";
    if (!(std::abs(arg[i] - expected[i]) <= tolerance)) return false;
  }
  return true;
}

}  // namespace vicinity::test
