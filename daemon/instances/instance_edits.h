#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "daemon/bake/map_rect.h"
#include "daemon/instances/shared_map.h"
#include "daemon/store/store.h"
#include "proto/object.h"
#include "vicinity/v1/population.pb.h"

namespace vicinity {

// See InstanceEdit in population.proto.
struct InstanceEdit {
  uint64_t id = 0;
  v1::InstanceEdit::State state = v1::InstanceEdit::STATE_RESTORED;
  Pose pose;
  float scale = 0;
  bool on_ground = false;
  std::string model;
};

// InvalidArgument, naming the instance, unless it keeps the limits.
absl::Status Validate(const InstanceEdit& edit);
absl::StatusOr<InstanceEdit> FromProto(const v1::InstanceEdit& message);
v1::InstanceEdit ToProto(const InstanceEdit& edit);

// For messages: instance 80000000000000ff.
std::string InstanceName(uint64_t id);

// All of one overlay, or of the base, by id and by place. It never changes. Any thread.
class InstanceEdits {
 public:
  // By id. One without a value is deleted.
  using Changes = std::map<uint64_t, std::optional<InstanceEdit>>;

  static absl::StatusOr<std::shared_ptr<const InstanceEdits>> Load(const Snapshot& snapshot,
                                                                   const std::string& overlay);
  // The result shares what is far from the changes.
  std::shared_ptr<const InstanceEdits> With(const Changes& changes) const;

  size_t size() const { return tile_of_.size(); }
  // Null if there is none.
  const InstanceEdit* Find(uint64_t id) const;
  // In no set order.
  void ForEach(const MapRect& rect, absl::FunctionRef<void(const InstanceEdit&)> visit) const;

 private:
  using TileId = std::pair<int32_t, int32_t>;
  using Tile = std::vector<InstanceEdit>;  // By id.

  SharedMap<uint64_t, TileId> tile_of_;
  SharedMap<TileId, std::shared_ptr<const Tile>> tiles_;
};

}  // namespace vicinity
