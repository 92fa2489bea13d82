#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/survey/pace.h"
#include "daemon/world/world.h"

namespace vicinity::v1 {
class MapBounds;
}

namespace vicinity::survey {

// The world that a survey looks at: through one overlay, at one moment, and apart from the caches that
// clients are served from. It must not outlive the world. One thread.
class Subject {
 public:
  using ObjectVisitor = absl::FunctionRef<void(const v1::Object&)>;

  // An empty name is the base.
  static absl::StatusOr<Subject> Open(World& world, const std::string& overlay);

  const Store& store() const { return *store_; }
  const View& view() const { return view_; }
  // Null if the world has none.
  const TerrainView* terrain() const { return view_.terrain.get(); }
  const Population& population() const { return *view_.instances.population; }
  const ObjectTable& objects() const { return objects_; }

  // No fewer than there are outside areas.
  absl::StatusOr<uint64_t> CountObjects() const;
  // Those outside areas whose positions lie in `bounds`, neighbours mostly together.
  absl::Status ForEachObject(const MapRect& bounds, Pace& pace, ObjectVisitor visit) const;
  absl::Status ForEachAreaObject(Pace& pace, ObjectVisitor visit) const;
  void ForEachArea(absl::FunctionRef<void(const PlacedArea&)> visit) const;

  // The terrain's, and those of the areas, the instances and `objects` unless they lie far from it. Never
  // empty.
  MapRect Bounds(const MapRect& objects) const;

 private:
  Subject(World& world, std::shared_ptr<void> pause, View view);

  absl::Status ForEachIn(const Tile& tile, Pace& pace, ObjectVisitor visit) const;

  const Store* store_;
  std::shared_ptr<void> collection_pause_;
  View view_;
  ObjectTable objects_;
};

// InvalidArgument unless they keep the limits in survey.proto.
absl::StatusOr<MapRect> ReadBounds(const v1::MapBounds& bounds);
void WriteBounds(const MapRect& rect, v1::MapBounds& bounds);

}  // namespace vicinity::survey
