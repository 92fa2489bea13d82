#include "tests/survey/survey_test.h"

#include <stb_image.h>

#include <cmath>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/object_upload.h"
#include "proto/area.h"
#include "proto/convert.h"
#include "tests/support/forest.h"
#include "tests/support/level.h"

namespace vicinity::test {
namespace {

std::vector<glm::dvec3> Circle(const glm::dvec3& centre, double radius, int count) {
  std::vector<glm::dvec3> positions;
  for (int i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    positions.push_back(centre + radius * glm::dvec3(std::cos(angle), 0, std::sin(angle)));
  }
  return positions;
}

std::vector<std::string> ProbeArguments(const TestWorld& world, const std::string& overlay) {
  std::vector<std::string> arguments = {Program("vicinity"), "-w", world.path(), "probe"};
  if (!overlay.empty()) arguments.insert(arguments.end(), {"--overlay", overlay});
  return arguments;
}

}  // namespace

Picture::Picture(const std::string& path, Json frame) : frame_(std::move(frame)) {
  int channels = 0;
  stbi_uc* pixels = stbi_load(path.c_str(), &width_, &height_, &channels, 3);
  EXPECT_NE(pixels, nullptr) << path << " is no picture";
  if (pixels != nullptr) rgb_.assign(pixels, pixels + size_t{3} * width_ * height_);
  stbi_image_free(pixels);
}

glm::ivec3 Picture::Pixel(int x, int y) const {
  const size_t at = 3 * (static_cast<size_t>(y) * width_ + x);
  return {rgb_.at(at), rgb_.at(at + 1), rgb_.at(at + 2)};
}

glm::ivec3 Picture::At(double x, double z) const {
  glm::ivec3 found;
  CountAround(x, z, 0, [&](const glm::ivec3& colour) {
    found = colour;
    return true;
  });
  return found;
}

int Picture::CountAround(double x, double z, int reach,
                         const std::function<bool(const glm::ivec3&)>& test) const {
  const auto pixel = [&](const char* start, int axis, double metres) {
    return frame_.at(start).get<int>() + static_cast<int>((metres - frame_.at("min")[axis].get<double>()) /
                                                          frame_.at("metres_per_pixel").get<double>());
  };
  const int column = pixel("left", 0, x);
  const int row = pixel("top", 1, z);
  int count = 0;
  for (int dy = -reach; dy <= reach; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx) count += test(Pixel(column + dx, row + dy)) ? 1 : 0;
  }
  return count;
}

LiveProbe::LiveProbe(const TestWorld& world, const std::string& overlay)
    : process_(ProbeArguments(world, overlay)) {}

Json LiveProbe::Do(const std::vector<std::string>& lines) {
  Json reply;
  for (const std::string& line : lines) {
    process_.Write(line + "\n");
    std::optional<std::string> text;
    do {
      text = process_.ReadLine();
    } while (text && !text->starts_with(R"({"reply")"));
    reply = Json::parse(text.value_or(R"({"ok": false})"));
    EXPECT_TRUE(reply.at("ok")) << line << ": " << reply;
  }
  return reply;
}

void SurveyTest::AddGround() const {
  Grid grid = GridOf(16, 16);
  grid.spacing = {4, 4};
  ASSERT_EQ(world_.Import(grid, [](int64_t, int64_t) { return kGround; }), absl::OkStatus());
}

void SurveyTest::AddObjects(const std::string& prefix, const std::vector<glm::dvec3>& positions,
                            size_t data_bytes) const {
  bool sent = false;
  const auto fill = [&](v1::ImportedObjects& batch) {
    batch.Clear();
    for (size_t i = 0; !sent && i < positions.size(); ++i) {
      v1::Object& object = *batch.add_objects();
      object.set_id(absl::StrCat(prefix, i));
      batch.add_lines(i + 1);
      object.add_tags(prefix);
      *object.mutable_pose()->mutable_position() = ToProto(positions[i]);
      object.set_persistent(std::string(data_bytes, 'x'));
    }
    sent = true;
    return absl::OkStatus();
  };
  ASSERT_EQ(UploadObjects(world_.Address(), fill).status(), absl::OkStatus());
}

void SurveyTest::BuildWorld() const {
  AddGround();
  AddObjects("ring", Circle(kRing, 120, 300));
  AddObjects("heap", Circle(kHeap, 3, 200));
  AddObjects("balloon", Circle(kBalloon, 5, 40), 4000);

  Level level;
  const glm::dvec3 town = {403, kGround, 403};
  v1::Area& walls = level.AddArea("town", town, 100);
  *walls.mutable_stand_in() = level.Mesh("walls");
  walls.set_stand_in_distance(400);
  level.AddArea("house", {50, 0, 0}, 20, "town");
  level.AddArea("cellar", kCellar - town - glm::dvec3(50, 0, 0), 3, "house");
  level.AddObject("town", "well", {1, 0, 2}, "well");
  level.AddObject("cellar", "barrel", {0, 0, 1}, "barrel");
  level.AddArea("museum", kMuseum, 10);
  for (int i = 0; i < 12; ++i)
    level.AddObject("museum", absl::StrCat("bust", i), {i / 2.0, 0, 0}, absl::StrCat("bust", i));
  level.AddArea("vault", kVault, 4);
  level.Attach(AreaKey("vault"), "sound", "echo.wav", std::string(kVaultBytes, 'x'));
  ASSERT_EQ(level.Import(world_).status(), absl::OkStatus());

  Forest forest;
  forest.AddModel("pine", {30, 80, 160}, 2);
  forest.AddScatter("copse", {"pine"}, 100, 0.002);
  v1::Plot& plot = *forest.AddScatter("forest", {"pine"}, 1, 0.02).mutable_plot();
  plot.Clear();
  AddRectangle(plot, kForest.x - 200, kForest.z - 200, kForest.x + 200, kForest.z + 200);
  ASSERT_EQ(forest.Import(world_).status(), absl::OkStatus());
}

Json SurveyTest::Budget(const Arguments& more) const {
  Arguments arguments = {"budget"};
  for (const auto& [option, value] : {std::pair("--distance", "1"), std::pair("--step", "128")}) {
    if (std::ranges::count(more, option) == 0) arguments.insert(arguments.end(), {option, value});
  }
  arguments.insert(arguments.end(), more.begin(), more.end());
  return Run(arguments);
}

Json SurveyTest::HeldByClient() const {
  Json held;
  for (const char* kind : {"region", "area", "object", "batch", "asset"})
    held[kind] = {{"slots", 0}, {"bytes", 0}};
  const Json status = Run({"status"});
  EXPECT_EQ(status.at("clients").size(), 1);
  for (const Json& pool : status.at("clients").back().at("pools"))
    held[pool.at("kind").get<std::string>()] = {{"slots", pool.at("resident_items")},
                                                {"bytes", pool.at("resident_bytes")}};
  return held;
}

glm::dvec3 PositionOf(const Json& peak) {
  const Json& at = peak.at("position");
  return {at[0].get<double>(), at[1].get<double>(), at[2].get<double>()};
}

std::string At(const glm::dvec3& position) {
  return absl::StrFormat("at %.2f %.2f %.2f", position.x, position.y, position.z);
}

}  // namespace vicinity::test
