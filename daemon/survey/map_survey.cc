#include <algorithm>
#include <glm/gtc/quaternion.hpp>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "daemon/instances/terrain_ground.h"
#include "daemon/survey/relief.h"
#include "daemon/survey/subject.h"
#include "daemon/survey/surveys.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity::survey {
namespace {

constexpr uint32_t kLeastSize = 64;
constexpr uint32_t kMostSize = 4096;
// What one map may read and place.
constexpr uint64_t kMostObjects = 500000;
constexpr double kMostInstances = 100000;
constexpr double kMostGroundSamples = 16e6;

void WriteExtent(const Extent& extent, v1::Extent& message) {
  if (extent.box) {
    *message.mutable_half_extents() = ToProto(extent.half);
  } else {
    message.set_radius(extent.half.x);
  }
}

void AddAreas(const Subject& subject, const MapRect& bounds, v1::WorldMap& map) {
  subject.ForEachArea([&](const PlacedArea& area) {
    if (bounds.DistanceTo(OnMap(area.pose.position)) > area.mark->close.Reach()) return;
    v1::MapArea& message = *map.add_areas();
    message.set_name(area.mark->name);
    ToProto(area.pose, *message.mutable_pose());
    WriteExtent(area.mark->open, *message.mutable_open());
    WriteExtent(area.mark->close, *message.mutable_close());
    message.set_broken(!area.mark->error.empty());
  });
}

absl::Status AddObjects(const Subject& subject, const Pixels& pixels, Pace& pace, v1::WorldMap& map) {
  std::vector<bool> taken(pixels.size());
  uint64_t count = 0;
  bool too_many = false;
  // A pace of its own ends the pass early.
  Pace limited([&](const char* /*activity*/, double /*share*/) { return !too_many && pace.Check().ok(); });
  absl::Status status = subject.ForEachObject(pixels.bounds(), limited, [&](const v1::Object& object) {
    taken[pixels.IndexOf(pixels.At(OnMap(FromProto(object.pose().position()))))] = true;
    too_many = ++count > kMostObjects;
  });
  map.set_objects_left_out(too_many);
  if (too_many) return absl::OkStatus();
  for (size_t i = 0; i < taken.size(); ++i) {
    if (taken[i]) map.add_object_pixels(i);
  }
  return status;
}

// The indices of the placements: districts first, and then the densest.
std::vector<uint32_t> ByProminence(std::span<const Population::Rule> rules) {
  std::vector<uint32_t> order(rules.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t index) {
    return std::pair(rules[index].site->placement().has_district(), rules[index].density);
  });
  return order;
}

// Where each placement's plot and limits let instances stand. None is placed for this.
absl::Status AddCover(const Subject& subject, const Pixels& pixels, Relief& relief, Pace& pace,
                      v1::WorldMap& map) {
  const std::span<const Population::Rule> rules = subject.population().rules();
  if (rules.empty()) return absl::OkStatus();
  auto& cover = *map.mutable_cover();
  cover.Resize(static_cast<int>(pixels.size()), 0);
  for (const uint32_t index : ByProminence(rules)) {
    const Site& site = *rules[index].site;
    if (!site.bounds().Overlaps(pixels.bounds())) continue;
    const glm::ivec2 first = pixels.At(site.bounds().min);
    const glm::ivec2 last = pixels.At(site.bounds().max);
    for (int z = first[1]; z <= last[1]; ++z) {
      VIC_RETURN_IF_ERROR(pace.Check());
      for (int x = first[0]; x <= last[0]; ++x) {
        uint32_t& own = cover[static_cast<int>(pixels.IndexOf({x, z}))];
        if (own == 0 && site.Contains(pixels.Middle(x, z)) && site.Footing(pixels.Middle(x, z), relief))
          own = index + 1;
      }
    }
  }
  return absl::OkStatus();
}

// Relative to `origin`, which keeps floats exact enough.
void AddFootprint(const Instance& instance, const Box& model, const glm::dvec2& origin,
                  google::protobuf::RepeatedField<float>& numbers) {
  const auto& [x, y, z, w] = instance.orientation;
  const glm::dquat turn(w, x, y, z);
  const double scale = instance.scale;
  const glm::dvec2 middle =
      OnMap(instance.position + turn * ((model.min + model.max) * (scale / 2))) - origin;
  const glm::dvec2 half = OnMap(model.max - model.min) * (scale / 2);
  const glm::dvec3 right = turn * glm::dvec3(1, 0, 0);
  for (const double number : {middle[0], middle[1], half[0], half[1], std::atan2(-right.z, right.x)})
    numbers.Add(static_cast<float>(number));
}

absl::Status AddPlacements(const Subject& subject, const Pixels& pixels, Pace& pace, v1::WorldMap& map) {
  const Population& population = subject.population();
  const double samples_per_square =
      subject.terrain() == nullptr
          ? 0
          : 1 / (subject.terrain()->grid().spacing[0] * subject.terrain()->grid().spacing[1]);
  TerrainGround ground(subject.terrain());
  double instances_left = kMostInstances;
  double samples_left = kMostGroundSamples;
  for (const Population::Rule& rule : population.rules()) {
    v1::MapPlacement& message = *map.add_placements();
    message.set_name(rule.site->placement().name());
    message.set_district(rule.site->placement().has_district());
    message.set_density(rule.density);
  }
  for (const uint32_t index : ByProminence(population.rules())) {
    const Population::Rule& rule = population.rules()[index];
    const Site& site = *rule.site;
    v1::MapPlacement& message = *map.mutable_placements(static_cast<int>(index));
    const MapRect rect = site.bounds().Intersect(pixels.bounds());
    const double area = rect.empty() ? 0 : rect.size()[0] * rect.size()[1];
    const bool visible = std::ranges::any_of(site.mix(), [&](const Site::Model& model) {
      return (model.bounds.max.x - model.bounds.min.x) * site.max_scale() >= 2 * pixels.metres;
    });
    if (area == 0 || !visible || area * rule.density > instances_left ||
        area * samples_per_square > samples_left)
      continue;
    instances_left -= area * rule.density;
    samples_left -= area * samples_per_square;
    std::vector<Instance> instances;
    rule.ForEachTile(rect, kTileInstances, [&](const MapRect& tile) {
      if (pace.Check().ok()) subject.view().instances.Place(rule, tile, ground, instances);
    });
    for (const Instance& instance : instances) {
      const bool paves = site.street() && site.street()->index == instance.model;
      AddFootprint(instance, population.models()[instance.model].bounds, pixels.min,
                   paves ? *message.mutable_streets() : *message.mutable_instances());
    }
  }
  VIC_RETURN_IF_ERROR(pace.Check());
  return ground.status();
}

absl::StatusOr<MapRect> BoundsToShow(const Subject& subject, const v1::GetMapRequest& request, Pace& pace) {
  if (request.has_bounds()) return ReadBounds(request.bounds());
  VIC_ASSIGN_OR_RETURN(const uint64_t count, subject.CountObjects());
  MapRect objects;
  if (count <= kMostObjects || subject.terrain() == nullptr) {
    VIC_RETURN_IF_ERROR(subject.ForEachObject(MapRect::Everywhere(), pace, [&](const v1::Object& object) {
      objects = objects.Union(MapRect::Around(OnMap(FromProto(object.pose().position())), 0));
    }));
  }
  return subject.Bounds(objects);
}

}  // namespace

absl::StatusOr<v1::WorldMap> SurveyMap(World& world, const v1::GetMapRequest& request, Pace& pace) {
  if (request.size() < kLeastSize || request.size() > kMostSize) {
    return absl::InvalidArgumentError(absl::StrCat("A map has ", kLeastSize, " to ", kMostSize,
                                                   " pixels a side, not ", request.size(), "."));
  }
  VIC_ASSIGN_OR_RETURN(const Subject subject, Subject::Open(world, request.overlay()));
  VIC_ASSIGN_OR_RETURN(const MapRect bounds, BoundsToShow(subject, request, pace));
  const Pixels pixels = Pixels::Over(bounds, static_cast<int>(request.size()));
  if (!(pixels.metres >= 1e-9))
    return absl::InvalidArgumentError("The bounds are too small to draw: a pixel would be under 1e-9 m.");
  VIC_ASSIGN_OR_RETURN(Relief relief, Relief::Read(subject.terrain(), pixels, pace));

  v1::WorldMap map;
  WriteBounds(pixels.bounds(), *map.mutable_bounds());
  map.set_width(pixels.count[0]);
  map.set_height(pixels.count[1]);
  if (subject.terrain() != nullptr) *map.mutable_terrain() = subject.terrain()->terrain();
  map.set_level(relief.level());
  map.mutable_heights()->Add(relief.heights().begin(), relief.heights().end());
  if (request.terrain_only()) return map;
  AddAreas(subject, pixels.bounds(), map);
  VIC_RETURN_IF_ERROR(AddObjects(subject, pixels, pace, map));
  VIC_RETURN_IF_ERROR(AddCover(subject, pixels, relief, pace, map));
  VIC_RETURN_IF_ERROR(AddPlacements(subject, pixels, pace, map));
  return map;
}

}  // namespace vicinity::survey
