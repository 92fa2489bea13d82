#include "daemon/survey/subject.h"

#include <algorithm>

#include "daemon/instances/terrain_ground.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "vicinity/v1/survey.pb.h"

namespace vicinity::survey {
namespace {

// Around what a world without terrain holds.
constexpr double kLeastMargin = 32;

MapRect Everywhere() { return MapRect::Around({0, 0}, kMaxCoordinate); }

double LongerSide(const MapRect& rect) { return std::max(rect.size()[0], rect.size()[1]); }

}  // namespace

absl::StatusOr<Subject> Subject::Open(World& world, const std::string& overlay) {
  std::shared_ptr<void> pause = world.collector().Pause();
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const View> view, world.ViewToRead(overlay));
  return Subject(world, std::move(pause), *view);
}

Subject::Subject(World& world, std::shared_ptr<void> pause, View view)
    : store_(&world.store()),
      collection_pause_(std::move(pause)),
      view_(std::move(view)),
      objects_(world.objects().Table(view_.edits.overlay)) {
  // What the overlay's own view derives would be stored.
  if (view_.terrain != nullptr) view_.terrain = view_.terrain->Through(view_.terrain->edits());
}

absl::StatusOr<uint64_t> Subject::CountObjects() const {
  VIC_ASSIGN_OR_RETURN(const store::ObjectSummary base, objects_.Base().Summary());
  if (objects_.is_base()) return base.count();
  VIC_ASSIGN_OR_RETURN(const store::ObjectSummary own, objects_.Summary());
  return base.count() + own.count();
}

absl::Status Subject::ForEachIn(const Tile& tile, Pace& pace, ObjectVisitor visit) const {
  size_t count = 0;
  const auto take = [&](const ItemKey& /*key*/, const v1::Object& object) {
    visit(object);
    return ++count % 1024 == 0 ? pace.Check() : absl::OkStatus();
  };
  VIC_RETURN_IF_ERROR(objects_.ForEachIn(tile, take));
  if (objects_.is_base()) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(const store::ObjectSummary own, objects_.Summary());
  return objects_.Base().ForEachIn(tile, [&](const ItemKey& key, const v1::Object& object) -> absl::Status {
    VIC_ASSIGN_OR_RETURN(const bool hidden, own.count() > 0 ? objects_.Mentions(key) : false);
    return hidden ? absl::OkStatus() : take(key, object);
  });
}

absl::Status Subject::ForEachObject(const MapRect& bounds, Pace& pace, ObjectVisitor visit) const {
  constexpr int64_t kTilesAcross = 8;
  const Box box = {{bounds.min[0], 0, bounds.min[1]}, {bounds.max[0], 0, bounds.max[1]}};
  const auto visit_within = [&](const v1::Object& object) {
    if (bounds.DistanceTo(OnMap(FromProto(object.pose().position()))) == 0) visit(object);
  };
  absl::Status status;
  for (int level = 0; level < kChunkLevels; ++level) {
    TileRange::Around(level, box).Coarsened(kTilesAcross, {}).ForEach([&](const Tile& tile) {
      if (status.ok()) status = ForEachIn(tile, pace, visit_within);
    });
  }
  return status;
}

absl::Status Subject::ForEachAreaObject(Pace& pace, ObjectVisitor visit) const {
  return ForEachIn({kAreaLevel, Tile::kWholeLevel}, pace, visit);
}

void Subject::ForEachArea(absl::FunctionRef<void(const PlacedArea&)> visit) const {
  for (const AreaMark& mark : view_.areas->catalog()->marks()) {
    if (const PlacedArea* area = view_.areas->Find(mark.key)) visit(*area);
  }
}

MapRect Subject::Bounds(const MapRect& objects) const {
  MapRect content = objects;
  ForEachArea([&](const PlacedArea& area) {
    content = content.Union(MapRect::Around(OnMap(area.pose.position), area.mark->close.Reach()));
  });
  for (const Population::Rule& rule : population().rules()) {
    // The others end with the ground.
    if (rule.site->placement().has_height()) content = content.Union(rule.site->bounds());
  }
  if (terrain() != nullptr) {
    const MapRect ground = GroundOver(terrain()->grid(), DataOf(terrain()->grid()).Grown(-1));
    // Interiors are often kept far off the map, and would shrink it to a dot.
    const MapRect all = ground.Union(content);
    return LongerSide(all) <= 2 * LongerSide(ground) ? all : ground;
  }
  for (const InstanceEdit* edit : view_.instances.EditsIn(Everywhere()))
    content = content.Union(MapRect::Around(OnMap(edit->pose.position), 0));
  if (content.min[0] > content.max[0]) content = MapRect::Around({0, 0}, 0);
  return content.Grown(std::max(kLeastMargin, LongerSide(content) / 20)).Intersect(Everywhere());
}

absl::StatusOr<MapRect> ReadBounds(const v1::MapBounds& bounds) {
  const MapRect rect = {{bounds.min_x(), bounds.min_z()}, {bounds.max_x(), bounds.max_z()}};
  if (!rect.empty() && Everywhere().DistanceTo(rect.min) == 0 && Everywhere().DistanceTo(rect.max) == 0)
    return rect;
  return absl::InvalidArgumentError("The bounds must not be empty, and must lie within 1e10 m of zero.");
}

void WriteBounds(const MapRect& rect, v1::MapBounds& bounds) {
  bounds.set_min_x(rect.min[0]);
  bounds.set_min_z(rect.min[1]);
  bounds.set_max_x(rect.max[0]);
  bounds.set_max_z(rect.max[1]);
}

}  // namespace vicinity::survey
