// A district to test, and geometry that shares nothing with the code that lays it out.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/bake/placer.h"

namespace vicinity::test {

// Heights from a function, with NaN for no ground.
class FunctionGround final : public Ground {
 public:
  using Heights = std::function<double(double x, double z)>;

  explicit FunctionGround(Heights heights = [](double, double) { return 0.0; })
      : heights_(std::move(heights)) {}
  std::optional<Surface> At(const glm::dvec2& point) override;

 private:
  Heights heights_;
};

// An instance as a game would draw it.
struct Drawn {
  Instance instance;
  // Of its model's bounds at Y = 0: back left, back right, front right, front left.
  std::array<glm::dvec3, 4> corners;

  glm::dvec2 Corner(int index) const { return OnMap(corners[index % 4]); }
  // Both run from 0 to 1.
  glm::dvec2 At(double right, double forward) const;
  glm::dvec2 Facing() const;
  bool Covers(const glm::dvec2& point) const;
  double DistanceTo(const glm::dvec2& point) const;
};

// Square metres.
double SharedArea(const Drawn& a, const Drawn& b);

struct Built {
  std::vector<Drawn> buildings;
  std::vector<Drawn> tiles;
};

class Town {
 public:
  static constexpr uint32_t kStreet = 100;

  // "village", "town" or "city", paved, on a square around `centre`, with no buildings yet.
  explicit Town(const std::string& preset, double reach = 200, const glm::dvec2& centre = {0, 0});

  v1::Placement& placement() { return placement_; }
  v1::District& district() { return *placement_.mutable_district(); }
  void SetOutline(const std::vector<glm::dvec2>& corners);
  void AddBuilding(const glm::dvec2& size, const glm::dvec2& centre = {0, 0});
  void SetStreet(const glm::dvec2& size, const glm::dvec2& centre = {0, 0});

  // Lasts until the next call.
  absl::StatusOr<std::unique_ptr<Placer>> MakePlacer();
  const Site& site() const { return *site_; }
  // All of it, by id.
  std::vector<Instance> Place(FunctionGround ground = FunctionGround());
  Built Build(FunctionGround ground = FunctionGround());

 private:
  v1::Placement placement_;
  std::vector<Site::Model> mix_;
  Site::Model street_;
  std::optional<Site> site_;
};

void SetInterval(v1::Interval* interval, double min, double max);

}  // namespace vicinity::test
