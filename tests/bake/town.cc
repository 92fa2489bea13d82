#include "tests/bake/town.h"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <map>

namespace vicinity::test {
namespace {

double Cross(const glm::dvec2& a, const glm::dvec2& b) { return a[0] * b[1] - a[1] * b[0]; }

Box BoundsOf(const glm::dvec2& size, const glm::dvec2& centre, double height) {
  return {{centre[0] - size[0] / 2, 0, centre[1] - size[1] / 2},
          {centre[0] + size[0] / 2, height, centre[1] + size[1] / 2}};
}

Drawn Draw(const Instance& instance, const Box& bounds) {
  const auto [x, y, z, w] = instance.orientation;
  const auto at = [&, turn = glm::dquat(w, x, y, z)](double right, double forward) {
    return instance.position + turn * (glm::dvec3(right, 0, forward) * static_cast<double>(instance.scale));
  };
  return {instance,
          {at(bounds.min.x, bounds.min.z), at(bounds.max.x, bounds.min.z), at(bounds.max.x, bounds.max.z),
           at(bounds.min.x, bounds.max.z)}};
}

}  // namespace

std::optional<Surface> FunctionGround::At(const glm::dvec2& point) {
  constexpr double kStep = 1e-3;
  const double height = heights_(point[0], point[1]);
  const glm::dvec3 normal(height - heights_(point[0] + kStep, point[1]), kStep,
                          height - heights_(point[0], point[1] + kStep));
  if (!IsFinite(normal)) return std::nullopt;
  return Surface{height, normal / glm::length(normal)};
}

glm::dvec2 Drawn::At(double right, double forward) const {
  return Corner(0) + (Corner(1) - Corner(0)) * right + (Corner(3) - Corner(0)) * forward;
}

glm::dvec2 Drawn::Facing() const { return glm::normalize(Corner(3) - Corner(0)); }

bool Drawn::Covers(const glm::dvec2& point) const {
  for (int side = 0; side < 4; ++side) {
    if (Cross(Corner(side + 1) - Corner(side), point - Corner(side)) < 0) return false;
  }
  return true;
}

double Drawn::DistanceTo(const glm::dvec2& point) const {
  double least = Covers(point) ? 0 : kInfinity;
  for (int side = 0; side < 4; ++side) {
    const glm::dvec2 edge = Corner(side + 1) - Corner(side);
    const double share = std::clamp(glm::dot(point - Corner(side), edge) / glm::dot(edge, edge), 0.0, 1.0);
    least = std::min(least, glm::distance(point, Corner(side) + edge * share));
  }
  return least;
}

// Clips one by each side of the other.
double SharedArea(const Drawn& a, const Drawn& b) {
  const glm::dvec2 origin = a.Corner(0);
  if (glm::distance(origin, b.Corner(0)) >
      glm::distance(origin, a.Corner(2)) + glm::distance(b.Corner(0), b.Corner(2)))
    return 0;
  std::vector<glm::dvec2> shape = {a.Corner(0) - origin, a.Corner(1) - origin, a.Corner(2) - origin,
                                   a.Corner(3) - origin};
  for (int side = 0; side < 4; ++side) {
    const auto depth = [&](const glm::dvec2& point) {
      return Cross(b.Corner(side + 1) - b.Corner(side), point - (b.Corner(side) - origin));
    };
    std::vector<glm::dvec2> clipped;
    for (size_t i = 0; i < shape.size(); ++i) {
      const glm::dvec2 from = shape[i];
      const glm::dvec2 to = shape[(i + 1) % shape.size()];
      if (depth(from) >= 0) clipped.push_back(from);
      if ((depth(from) >= 0) != (depth(to) >= 0))
        clipped.push_back(from + (to - from) * (depth(from) / (depth(from) - depth(to))));
    }
    shape = std::move(clipped);
  }
  double area = 0;
  for (size_t i = 0; i < shape.size(); ++i) area += Cross(shape[i], shape[(i + 1) % shape.size()]) / 2;
  return area;
}

Town::Town(const std::string& preset, double reach, const glm::dvec2& centre) {
  const std::map<std::string, std::array<double, 6>> presets = {{"village", {110, 80, 4, 24, 4, 0.55}},
                                                                {"town", {72, 48, 6, 14, 2, 0.85}},
                                                                {"city", {100, 60, 10, 16, 0.5, 1}}};
  const auto [width, depth, street, lot, setback, fill] = presets.at(preset);
  placement_.set_name("port");
  district().set_layout(preset == "village" ? "lanes" : "grid");
  district().set_block_width(width);
  district().set_block_depth(depth);
  district().set_street_width(street);
  district().set_lot_width(lot);
  district().set_setback(setback);
  district().set_fill(fill);
  district().set_street_model("cobbles");
  SetStreet({2, 2});
  SetOutline({centre - reach, centre + glm::dvec2(reach, -reach), centre + reach,
              centre + glm::dvec2(-reach, reach)});
}

void Town::SetOutline(const std::vector<glm::dvec2>& corners) {
  placement_.clear_plot();
  v1::Ring& ring = *placement_.mutable_plot()->add_rings();
  for (const glm::dvec2& corner : corners) {
    ring.add_points(corner[0]);
    ring.add_points(corner[1]);
  }
}

void Town::AddBuilding(const glm::dvec2& size, const glm::dvec2& centre) {
  v1::Placement::Choice& choice = *placement_.add_mix();
  choice.set_model("house" + std::to_string(mix_.size()));
  choice.set_weight(1);
  mix_.push_back({static_cast<uint32_t>(mix_.size()), BoundsOf(size, centre, 8)});
}

void Town::SetStreet(const glm::dvec2& size, const glm::dvec2& centre) {
  street_ = {kStreet, BoundsOf(size, centre, 0)};
}

absl::StatusOr<std::unique_ptr<Placer>> Town::MakePlacer() {
  return MakeDistrict(site_.emplace(
      placement_, mix_, district().street_model().empty() ? std::nullopt : std::optional(street_)));
}

std::vector<Instance> Town::Place(FunctionGround ground) {
  std::vector<Instance> instances;
  const std::unique_ptr<Placer> placer = MakePlacer().value();
  placer->Place(site_->bounds().Grown(1000), ground, instances);
  std::ranges::sort(instances, {}, &Instance::id);
  return instances;
}

Built Town::Build(FunctionGround ground) {
  Built built;
  for (const Instance& instance : Place(std::move(ground))) {
    if (instance.model == kStreet) {
      built.tiles.push_back(Draw(instance, street_.bounds));
    } else {
      built.buildings.push_back(Draw(instance, mix_.at(instance.model).bounds));
    }
  }
  return built;
}

void SetInterval(v1::Interval* interval, double min, double max) {
  interval->set_min(min);
  interval->set_max(max);
}

}  // namespace vicinity::test
