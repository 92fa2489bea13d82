#include "daemon/survey/hot_spots.h"

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>
#include <map>

#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity::survey {
namespace {

using Places = std::vector<Place>;

// The cubes of one width that weigh most, in any number of points.
class Crowds {
 public:
  explicit Crowds(double width = kChunkMetres) : width_(width) {}

  void Add(const glm::dvec3& position, double weight) {
    if (weight <= 0) return;
    const glm::dvec3 index = glm::floor(position / width_);
    Cube& cube = cubes_[{index.x, index.y, index.z}];
    cube.weight += weight;
    cube.centre += (position - cube.centre) * (weight / cube.weight);
    // Neighbours come together, so a cube that is dropped was nearly always complete.
    if (cubes_.size() < 64 * kKept) return;
    const std::vector<std::pair<Index, Cube>> kept = Heaviest();
    cubes_ = {kept.begin(), kept.end()};
  }

  Places places() const {
    Places places;
    for (const auto& [index, cube] : Heaviest()) places.push_back({cube.centre});
    return places;
  }

 private:
  static constexpr size_t kKept = 256;
  using Index = std::array<double, 3>;
  struct Cube {
    double weight = 0;
    glm::dvec3 centre{0};
  };

  std::vector<std::pair<Index, Cube>> Heaviest() const {
    std::vector<std::pair<Index, Cube>> sorted(cubes_.begin(), cubes_.end());
    std::ranges::stable_sort(sorted, {}, [](const auto& each) { return -each.second.weight; });
    sorted.resize(std::min(sorted.size(), kKept));
    return sorted;
  }

  double width_;
  std::map<Index, Cube> cubes_;
};

// Midway into the space that two triggers share, where neither mark is.
Places Overlaps(const Subject& subject, std::span<const PlacedArea* const> areas) {
  constexpr size_t kMostAreas = 4096;
  constexpr size_t kMostForEach = 8;
  Places places;
  for (const PlacedArea* area : areas.first(std::min(areas.size(), kMostAreas))) {
    const double reach = area->mark->open.Reach();
    const size_t before = places.size();
    // The index takes time by the square of the margin.
    const double margin = std::min(reach, 4096.0);
    subject.view().areas->ForEachNear(
        Reaching::kExtents, area->pose.position, margin, [&](const PlacedArea& other) {
          const glm::dvec3 &from = area->pose.position, &to = other.pose.position;
          if (places.size() - before == kMostForEach || other.mark->key < area->mark->key ||
              area->mark->open.Gap(area->ToLocal(to)) <= 0 || other.mark->open.Gap(other.ToLocal(from)) <= 0)
            return;
          places.push_back({glm::mix(from, to, reach / (reach + other.mark->open.Reach()))});
        });
  }
  return places;
}

absl::StatusOr<Places> AttachmentOwners(const Subject& subject, Pace& pace) {
  Places places;
  for (const auto& [owner, attached] : subject.view().areas->catalog()->attachments()) {
    VIC_RETURN_IF_ERROR(pace.Check());
    if (owner.kind == ItemKind::kObject) {
      VIC_ASSIGN_OR_RETURN(const std::optional<v1::Object> object, subject.objects().GetObject(owner));
      if (object && object->area().empty()) places.push_back({FromProto(object->pose().position())});
    } else if (owner.kind == ItemKind::kRegion && subject.terrain() != nullptr) {
      const RegionId id = RegionId::FromKey(owner);
      const Grid& grid = subject.terrain()->grid();
      if (id.level < 0 || id.level >= grid.LevelCount()) continue;
      const auto middle = [&](int axis, int64_t region) {
        return grid.RegionStart(axis, id.level, region) + grid.RegionMetres(axis, id.level) / 2;
      };
      places.push_back({{middle(0, id.x), 0, middle(1, id.z)}, /*on_ground=*/true});
    }
  }
  return places;
}

// For each, the point of a lattice over its plot that is nearest to the middle.
Places Placements(const Subject& subject, const MapRect& bounds) {
  constexpr int kSide = 17;
  Places places;
  for (const Population::Rule& rule : subject.population().rules()) {
    const MapRect rect = rule.site->bounds().Intersect(bounds);
    if (rect.empty()) continue;
    glm::dvec2 best = rect.centre();
    double least = kInfinity;
    for (int z = 0; z < kSide; ++z) {
      for (int x = 0; x < kSide; ++x) {
        const glm::dvec2 point = rect.min + rect.size() * (glm::dvec2(x, z) + 0.5) / double{kSide};
        if (const double gap = glm::distance(point, rect.centre());
            gap < least && rule.site->Contains(point)) {
          least = gap;
          best = point;
        }
      }
    }
    const v1::Placement& placement = rule.site->placement();
    places.push_back({{best[0], placement.height(), best[1]}, !placement.has_height()});
  }
  return places;
}

// The first of each list, then the second of each, and so on.
Places Interleave(const std::vector<Places>& lists, const MapRect& bounds) {
  Places places;
  for (size_t rank = 0; rank < std::ranges::max_element(lists, {}, &Places::size)->size(); ++rank) {
    for (const Places& list : lists) {
      if (rank < list.size() && bounds.DistanceTo(OnMap(list[rank].position)) == 0)
        places.push_back(list[rank]);
    }
  }
  return places;
}

}  // namespace

absl::StatusOr<Census> TakeCensus(const Subject& subject, const MapRect& bounds, double spread, Pace& pace) {
  Census census;
  // A power of two, so that a cube is a run of chunks in the order that they are read.
  Crowds by_reach(std::exp2(std::ilogb(std::max(spread, 2 * kChunkMetres))));
  Crowds by_count;
  Crowds by_bytes;
  Crowds by_links;
  VIC_ASSIGN_OR_RETURN(const uint64_t total, subject.CountObjects());
  double read = 0;
  VIC_RETURN_IF_ERROR(subject.ForEachObject(bounds, pace, [&](const v1::Object& object) {
    const glm::dvec3 position = FromProto(object.pose().position());
    census.object_bounds = census.object_bounds.Union(MapRect::Around(OnMap(position), 0));
    by_count.Add(position, 1);
    by_reach.Add(position, 1);
    by_bytes.Add(position, static_cast<double>(ObjectBytes(object)));
    by_links.Add(position, object.dependencies_size() + (object.node().has_mesh() ? 1 : 0));
    pace.Note("Reading", ++read / static_cast<double>(total));
  }));

  absl::flat_hash_map<std::string, int64_t> sizes;
  VIC_RETURN_IF_ERROR(subject.ForEachAreaObject(pace, [&](const v1::Object& object) {
    ++sizes[object.area()];
    ++census.area_objects;
  }));
  std::vector<const PlacedArea*> areas;
  subject.ForEachArea([&](const PlacedArea& area) { areas.push_back(&area); });
  std::ranges::stable_sort(areas, {}, [&](const PlacedArea* area) { return -sizes[area->mark->name]; });
  Places marks;
  for (const PlacedArea* area : areas) marks.push_back({area->pose.position});

  Crowds planted;
  Crowds floating;
  for (const InstanceEdit* edit :
       subject.view().instances.EditsIn(bounds.Intersect(MapRect::Around({0, 0}, kMaxCoordinate)))) {
    if (edit->state == v1::InstanceEdit::STATE_PLACED)
      (edit->on_ground ? planted : floating).Add(edit->pose.position, 1);
  }
  Places groves = planted.places();
  for (Place& place : groves) place.on_ground = true;

  VIC_ASSIGN_OR_RETURN(const Places owners, AttachmentOwners(subject, pace));
  census.spots =
      Interleave({marks, by_reach.places(), by_count.places(), by_bytes.places(), by_links.places(), owners,
                  Placements(subject, bounds), groves, floating.places(), Overlaps(subject, areas)},
                 bounds);
  std::vector<double> heights;
  for (const Place& place : census.spots) {
    if (!place.on_ground) heights.push_back(place.position.y);
  }
  std::ranges::sort(heights);
  if (!heights.empty()) census.usual_height = heights[heights.size() / 2];
  return census;
}

}  // namespace vicinity::survey
