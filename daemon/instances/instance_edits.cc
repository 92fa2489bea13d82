#include "daemon/instances/instance_edits.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/batch.h"
#include "proto/convert_object.h"
#include "proto/population.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr double kTileMetres = 128;

int32_t TileAt(double metres) {
  return static_cast<int32_t>(
      std::floor(std::clamp(metres, -2 * kMaxCoordinate, 2 * kMaxCoordinate) / kTileMetres));
}

}  // namespace

std::string InstanceName(uint64_t id) { return absl::StrFormat("instance %016x", id); }

absl::Status Validate(const InstanceEdit& edit) {
  const auto refuse = [&](const char* fault) {
    return absl::InvalidArgumentError(
        absl::StrFormat("The %s is refused: %s.", InstanceName(edit.id), fault));
  };
  if (!v1::InstanceEdit::State_IsValid(edit.state)) return refuse("its state is not known");
  if (!edit.pose.valid()) return refuse("its pose is not finite, or not within 1e10 metres of zero");
  if (edit.state != v1::InstanceEdit::STATE_PLACED) return absl::OkStatus();
  if ((edit.id & kScatteredBit) != 0) return refuse("ids from 2^63 on are for scattered instances");
  if (!(edit.scale >= kMinInstanceScale && edit.scale <= kMaxInstanceScale))
    return refuse("its scale must be from 0.001 to 1000");
  return ValidateObjectName(edit.model, "A model's name");
}

absl::StatusOr<InstanceEdit> FromProto(const v1::InstanceEdit& message) {
  InstanceEdit edit = {message.id(),    message.state(),     FromProto(message.pose()),
                       message.scale(), message.on_ground(), message.model()};
  VIC_RETURN_IF_ERROR(Validate(edit));
  edit.pose = edit.pose.Normalised();
  return edit;
}

v1::InstanceEdit ToProto(const InstanceEdit& edit) {
  v1::InstanceEdit message;
  message.set_id(edit.id);
  message.set_state(edit.state);
  ToProto(edit.pose, *message.mutable_pose());
  message.set_model(edit.model);
  message.set_scale(edit.scale);
  message.set_on_ground(edit.on_ground);
  return message;
}

absl::StatusOr<std::shared_ptr<const InstanceEdits>> InstanceEdits::Load(const Snapshot& snapshot,
                                                                         const std::string& overlay) {
  Changes all;
  v1::InstanceEdit message;
  VIC_RETURN_IF_ERROR(
      snapshot.Scan(InstanceEditPrefix(overlay), [&](std::string_view, std::string_view bytes) {
        const bool parsed = message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
        absl::StatusOr<InstanceEdit> edit = FromProto(message);
        if (!parsed || !edit.ok())
          return absl::DataLossError("An edit to an instance in " + OverlayName(overlay) + " is damaged.");
        all.emplace_hint(all.end(), message.id(), *std::move(edit));
        return absl::OkStatus();
      }));
  return InstanceEdits().With(all);
}

std::shared_ptr<const InstanceEdits> InstanceEdits::With(const Changes& changes) const {
  const auto next = std::make_shared<InstanceEdits>(*this);
  SharedMap<uint64_t, TileId>::Writer tile_of(next->tile_of_);
  absl::flat_hash_map<TileId, Tile> touched;
  for (const auto& [id, edit] : changes) {
    if (const TileId* old = tile_of_.Find(id)) touched[*old];
    if (!edit) {
      tile_of.Erase(id);
      continue;
    }
    const TileId place(TileAt(edit->pose.position.x), TileAt(edit->pose.position.z));
    tile_of.Set(id, place);
    touched[place].push_back(*edit);
  }
  SharedMap<TileId, std::shared_ptr<const Tile>>::Writer tiles(next->tiles_);
  for (auto& [place, tile] : touched) {
    const auto added = std::ssize(tile);
    if (const auto* old = tiles_.Find(place))
      std::ranges::copy_if(**old, std::back_inserter(tile),
                           [&](const InstanceEdit& edit) { return !changes.contains(edit.id); });
    std::ranges::inplace_merge(tile, tile.begin() + added, {}, &InstanceEdit::id);
    tile.empty() ? tiles.Erase(place) : tiles.Set(place, std::make_shared<const Tile>(std::move(tile)));
  }
  return next;
}

const InstanceEdit* InstanceEdits::Find(uint64_t id) const {
  const TileId* place = size() > 0 ? tile_of_.Find(id) : nullptr;
  const auto* tile = place != nullptr ? tiles_.Find(*place) : nullptr;
  return tile != nullptr ? &*std::ranges::lower_bound(**tile, id, {}, &InstanceEdit::id) : nullptr;
}

void InstanceEdits::ForEach(const MapRect& rect, absl::FunctionRef<void(const InstanceEdit&)> visit) const {
  if (size() == 0) return;
  const auto search = [&](const TileId& place, const std::shared_ptr<const Tile>& tile) {
    const glm::dvec2 low = glm::dvec2(place.first, place.second) * kTileMetres;
    if (!rect.Overlaps({low, low + kTileMetres})) return;
    for (const InstanceEdit& edit : *tile) {
      if (rect.Contains(OnMap(edit.pose.position))) visit(edit);
    }
  };
  const TileId low(TileAt(rect.min[0]), TileAt(rect.min[1]));
  const TileId high(TileAt(rect.max[0]), TileAt(rect.max[1]));
  if ((high.first + 1.0 - low.first) * (high.second + 1.0 - low.second) > static_cast<double>(tiles_.size()))
    return tiles_.ForEach(search);
  for (TileId place = low; place.second <= high.second; ++place.second) {
    for (place.first = low.first; place.first <= high.first; ++place.first) {
      if (const auto* tile = tiles_.Find(place)) search(place, *tile);
    }
  }
}

}  // namespace vicinity
