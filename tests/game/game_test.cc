#include "tests/game/game_test.h"

#include <stb_image.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "absl/strings/str_format.h"
#include "common/terrain_upload.h"

namespace vicinity::test {
namespace {

// Right, up and ahead, scaled so that a step of one along the first two is one pixel.
glm::dmat3 AxesOf(const Pinhole& camera) {
  const glm::dvec3 ahead = glm::normalize(camera.ahead);
  const glm::dvec3 right = glm::normalize(glm::cross(ahead, glm::dvec3(0, 1, 0)));
  const double pixel = 2 * std::tan(glm::radians(55.0 / 2)) / camera.size.y;
  return {right * pixel, glm::cross(right, ahead) * pixel, ahead};
}

}  // namespace

Picture::Picture(const std::string& file) {
  stbi_uc* bytes = stbi_load(file.c_str(), &size.x, &size.y, nullptr, 3);
  EXPECT_NE(bytes, nullptr) << file;
  if (bytes == nullptr) return;
  for (int i = 0; i < size.x * size.y; ++i)
    pixels.emplace_back(bytes[3 * i], bytes[3 * i + 1], bytes[3 * i + 2]);
  stbi_image_free(bytes);
}

int Difference(const Picture& a, const Picture& b) {
  int count = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i)
    count += glm::any(glm::greaterThan(glm::abs(a.pixels[i] - b.pixels.at(i)), glm::ivec3(6))) ? 1 : 0;
  return count;
}

glm::dvec3 Pinhole::Ray(glm::ivec2 pixel) const {
  return AxesOf(*this) * glm::dvec3(pixel.x + 0.5 - size.x / 2.0, size.y / 2.0 - pixel.y - 0.5, 1);
}

glm::ivec2 Pinhole::PixelOf(const glm::dvec3& point) const {
  const glm::dvec3 seen = glm::inverse(AxesOf(*this)) * (point - eye);
  return {size.x / 2.0 + seen.x / seen.z, size.y / 2.0 - seen.y / seen.z};
}

std::string Words(const glm::dvec3& point, char separator) {
  return absl::StrFormat("%.6f%c%.6f%c%.6f", point.x, separator, point.y, separator, point.z);
}

Figures::Figures(const std::string& json) {
  const nlohmann::json all = nlohmann::json::parse(json);
  frames = all.at("frames");
  frames_loading = all.at("frames_loading");
  draw_calls = all.at("draw_calls");
  instances = all.at("instances");
  triangles = all.at("triangles");
  terrain_triangles = all.at("terrain_triangles");
  dug = all.at("dug");
  felled = all.at("felled");
  for (int axis = 0; axis < 3; ++axis) position[axis] = all.at("position").at(axis);
}

void GameTest::ImportRed(const Grid& grid, const HeightFunction& height) const {
  const auto fill = [&](int64_t x, int64_t z, std::span<const std::span<std::byte>> layers) {
    auto* heights = reinterpret_cast<float*>(layers[0].data());
    for (int row = 0; row < grid.side(); ++row) {
      for (int column = 0; column < grid.side(); ++column)
        *heights++ = height(x * grid.region_size + column, z * grid.region_size + row);
    }
    std::fill_n(reinterpret_cast<uint32_t*>(layers[1].data()), grid.side() * grid.side(), 0xFF0000FF);
    return true;
  };
  const auto result = UploadTerrain(world_.Address(), grid,
                                    {{"height", SampleType::kFloat32}, {"color", SampleType::kRgba8}}, fill);
  ASSERT_EQ(result.status(), absl::OkStatus());
}

Arguments GameTest::Headless(const Arguments& more) const {
  Arguments arguments = {Program("vicinity_game"), world_.path(), "--headless", "--size",
                         absl::StrFormat("%dx%d", kSize.x, kSize.y)};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

Figures GameTest::Follow(const std::string& path, Arguments more) const {
  more.insert(more.end(), {"--path", Write("path.txt", path), "--frames", Path("frames"), "--json"});
  const Outcome outcome = RunProgram(Headless(more));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Figures(outcome.out);
}

std::string GameTest::Write(const std::string& name, const std::string& content) const {
  std::ofstream(Path(name), std::ios::binary) << content;
  return Path(name);
}

Picture GameTest::Frame(int number) const {
  return Picture(Path(absl::StrFormat("frames/%05d.png", number)));
}

}  // namespace vicinity::test
