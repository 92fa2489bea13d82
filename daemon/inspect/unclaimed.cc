#include "daemon/inspect/unclaimed.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace vicinity {
namespace {

using absl::StrCat;
using absl::StrFormat;

std::string Metres(double metres) { return StrFormat("%.*f m", metres < 10 ? 1 : 0, metres); }

std::string Named(const Viewer& viewer) { return StrCat("viewer \"", viewer.name, "\""); }

// A viewer's cause, and by how much it misses the item.
struct Miss {
  Cause cause;
  double by = kInfinity;
};

Cause OfNearest(const ClientStream& stream, absl::FunctionRef<Miss(const Viewer&)> miss_of) {
  std::optional<Miss> nearest;
  stream.viewers().ForEach([&](const Viewer& viewer) {
    if (Miss miss = miss_of(viewer); !nearest || miss.by < nearest->by) nearest = std::move(miss);
  });
  return nearest ? nearest->cause : Cause{"no_viewer", "the client has no viewer that has been placed"};
}

Miss MissRegion(const Grid& grid, const RegionId& id, const Viewer& viewer) {
  if (const int levels = LevelsInUse(grid, viewer.reach); id.level >= levels)
    return {{"settings", StrFormat("%s has levels set to %d", Named(viewer), levels)}};
  const double dx = std::abs(static_cast<double>(id.x - grid.RegionAt(0, id.level, viewer.position.x)));
  const double dz = std::abs(static_cast<double>(id.z - grid.RegionAt(1, id.level, viewer.position.z)));
  const Window window = WantedWindow(viewer.reach, id.level);
  const double gap = window.circle ? std::hypot(dx, dz) : std::max(dx, dz);
  return {{"distance", StrFormat("it is %.4g region%s from %s, which loads level %d to a distance of %d", gap,
                                 gap == 1 ? "" : "s", Named(viewer), id.level, window.radius)},
          gap - static_cast<double>(window.radius)};
}

Miss MissByRule(const ObjectRule& rule, const ObjectState& object, const Viewer& viewer) {
  const auto has = [&](const std::string& tag) { return std::ranges::count(object.body->tags, tag) > 0; };
  if ((!rule.tags.empty() && std::ranges::none_of(rule.tags, has)) ||
      std::ranges::any_of(rule.without_tags, has))
    return {{"tags", StrCat("no rule of ", Named(viewer), " takes objects with its tags")}};
  Box core = {viewer.position, viewer.position};
  if (rule.flat) core.min.y = -(core.max.y = kInfinity);
  const Box bounds = object.body->BoundsAt(object.pose);
  if (rule.policy == ObjectPolicy::kSensor && rule.half_extents) {
    const glm::dvec3 half = *rule.half_extents / viewer.zoom;
    const double gap = std::sqrt(Box{core.min - half, core.max + half}.SquareDistance(bounds));
    return {{"distance", StrCat("it is ", Metres(gap), " outside the box of ", Named(viewer))}, gap};
  }
  const double gap = std::sqrt(core.SquareDistance(bounds));
  const double radius = rule.radius / viewer.zoom;
  return {{"distance", StrCat("it is ", Metres(gap - radius), " outside the ", Metres(radius), " radius of ",
                              Named(viewer))},
          gap - radius};
}

Miss MissObject(const ObjectState& object, const Viewer& viewer) {
  if (viewer.rules == nullptr || viewer.rules->empty())
    return {{"settings", StrCat(Named(viewer), " has no rule for objects")}};
  Miss nearest = MissByRule(viewer.rules->front(), object, viewer);
  for (const ObjectRule& rule : *viewer.rules) {
    if (Miss miss = MissByRule(rule, object, viewer); miss.by < nearest.by) nearest = std::move(miss);
  }
  return nearest;
}

Miss MissBatch(const Family& family, const BatchId& id, const Viewer& viewer) {
  if (viewer.reach.lod_scale == 0) return {{"settings", StrCat(Named(viewer), " has an lod_scale of 0")}};
  const double limit =
      (id.tier == 0 ? family.distance : family.tiers[id.tier - 1].split_distance) * viewer.reach.lod_scale;
  const double gap = family.Square(id.tier == 0 ? id : family.Parent(id)).DistanceTo(OnMap(viewer.position));
  if (gap > limit) {
    return {{"distance", StrCat("its square is ", Metres(gap), " from ", Named(viewer),
                                ", and its LOD is drawn to ", Metres(limit))},
            gap - limit};
  }
  return {{"distance", id.tier == 0 ? StrCat(Named(viewer), " loads no ground in its square")
                                    : StrCat("no instance of the batch above it is within ", Metres(limit),
                                             " of ", Named(viewer))},
          0};
}

// What stops this area itself, whatever is around it. No word if nothing does.
Cause OwnCause(const ClientStream& stream, const AreaGate& gate, const PlacedArea& area) {
  const AreaMark& mark = *area.mark;
  if (!mark.error.empty()) return {"error", StrCat("it is in error: ", mark.error)};
  if (gate.ModeOf(mark.key) == AreaMode::kClosed) return {"closed", "the game has closed it"};
  if (gate.SwitchedOff(mark)) return {"group", "the game has switched off one of its groups"};
  if (gate.Called(mark.key)) return {};
  return OfNearest(stream, [&](const Viewer& viewer) -> Miss {
    if (!viewer.reach.opens_areas) return {{"settings", StrCat(Named(viewer), " opens no areas")}};
    const double gap = mark.open.Gap(area.ToLocal(viewer.position));
    return {{"distance", StrCat(Named(viewer), " is ", Metres(gap), " outside its open extent")}, gap};
  });
}

// The outermost area that stops it gives the cause.
Cause AreaCause(const ClientStream& stream, const AreaGate& gate, const PlacedArea& area, bool is_subject) {
  Cause outermost = {"queue", "the daemon has yet to take the client's latest change"};
  for (const PlacedArea* next = &area; next != nullptr; next = gate.view()->ParentOf(*next->mark)) {
    const Cause own = OwnCause(stream, gate, *next);
    if (*own.word == '\0') continue;
    outermost = is_subject && next == &area
                    ? own
                    : Cause{"closed_parent",
                            StrCat(AreaName(next->mark->name), " around it is closed: ", own.clause)};
  }
  return outermost;
}

Cause StandInCause(const ClientStream& stream, const AreaGate& gate, const PlacedArea& area) {
  if (gate.SwitchedOff(*area.mark)) return {"group", "the game has switched off a group of its area"};
  return OfNearest(stream, [&](const Viewer& viewer) -> Miss {
    const double gap = glm::distance(viewer.position, area.pose.position);
    return {{"distance", StrCat("it is ", Metres(gap), " from ", Named(viewer), ", and is shown to ",
                                Metres(area.mark->stand_in_distance))},
            gap};
  });
}

}  // namespace

Cause WhyUnclaimed(const Session& session, const ItemKey& key, const ObjectState& object) {
  const ClientStream& stream = session.source()->stream();
  const AreaGate& gate = session.source()->areas().gate();
  const View& view = *session.view();
  if (stream.capacity()[key.kind].slots == 0)
    return {"settings", StrCat("the client has no ", KindName(key.kind), " slots")};
  if (stream.paused()) return {"paused", "the client has paused streaming"};
  if (key.kind == ItemKind::kBatch && !session.filter().renders())
    return {"tags", "the client's asset tags lack \"render\""};

  if (key.kind == ItemKind::kRegion && view.terrain != nullptr) {
    return OfNearest(stream, [&](const Viewer& viewer) {
      return MissRegion(view.terrain->grid(), RegionId::FromKey(key), viewer);
    });
  }
  if (const std::optional<BatchId> batch = BatchId::FromKey(key)) {
    if (const Family* family = FamilyOf(view.instances.population->families(), *batch))
      return OfNearest(stream, [&](const Viewer& viewer) { return MissBatch(*family, *batch, viewer); });
  }
  if (object.body != nullptr && !object.body->area)
    return OfNearest(stream, [&](const Viewer& viewer) { return MissObject(object, viewer); });
  const ItemKey area_key =
      object.body != nullptr ? *object.body->area : ItemKey{ItemKind::kArea, key.high, key.low};
  if (const PlacedArea* area = gate.view()->Find(area_key)) {
    return key.kind == ItemKind::kBatch ? StandInCause(stream, gate, *area)
                                        : AreaCause(stream, gate, *area, key.kind == ItemKind::kArea);
  }
  return {"unneeded", "nothing that the client claims needs it, or its asset tags leave it out"};
}

}  // namespace vicinity
