#include "daemon/inspect/item_list.h"

#include <algorithm>

#include "daemon/inspect/item_state.h"
#include "proto/convert.h"

namespace vicinity {
namespace {

// It keeps the answer under gRPC's 4 MiB.
constexpr int kMostItems = 20000;

void SetSquare(const MapRect& square, uint32_t level, v1::ItemStatus& item) {
  item.set_level(level);
  *item.mutable_min() = ToProto(glm::dvec3(square.min[0], 0, square.min[1]));
  *item.mutable_max() = ToProto(glm::dvec3(square.max[0], 0, square.max[1]));
}

void SetPlace(const View& view, const Entry& entry, v1::ItemStatus& item) {
  if (const std::optional<BatchId> batch = BatchId::FromKey(entry.key)) {
    if (const Family* family = FamilyOf(view.instances.population->families(), *batch))
      SetSquare(family->Square(*batch), batch->tier, item);
  } else if (entry.key.kind == ItemKind::kRegion) {
    const RegionId id = RegionId::FromKey(entry.key);
    if (view.terrain == nullptr || id.level < 0 || id.level >= view.terrain->grid().LevelCount()) return;
    const auto corner = [&grid = view.terrain->grid(), &id](int64_t step) {
      return glm::dvec2(grid.RegionStart(0, id.level, id.x + step),
                        grid.RegionStart(1, id.level, id.z + step));
    };
    SetSquare({corner(0), corner(1)}, id.level, item);
  } else if (entry.fresh && entry.pose != nullptr) {
    *item.mutable_min() = *item.mutable_max() = ToProto(entry.pose->position);
  }
}

void AddItems(uint64_t client, const Session& session, ItemKind kind, v1::ListItemsResponse& response) {
  const ClientStream& stream = session.source()->stream();
  stream.ledger().ForEachEntry([&](const Entry& entry) {
    if (entry.key.kind != kind || response.truncated()) return;
    const v1::ItemState state = StandingOf(stream, entry.key).state;
    if (state == v1::ITEM_STATE_UNCLAIMED || state == v1::ITEM_STATE_ABSENT) return;
    if (response.items_size() == kMostItems) return response.set_truncated(true);
    v1::ItemStatus& item = *response.add_items();
    item.set_client(client);
    *item.mutable_key() = ToProto(entry.key);
    item.set_state(state);
    SetPlace(*session.view(), entry, item);
  });
}

}  // namespace

v1::ListItemsResponse ListItems(const StreamService& streams, const v1::ListItemsRequest& request) {
  v1::ListItemsResponse response;
  for (const ItemKind kind :
       {ItemKind::kRegion, ItemKind::kArea, ItemKind::kBatch, ItemKind::kObject, ItemKind::kAsset}) {
    if (!request.kinds().empty() && std::ranges::count(request.kinds(), static_cast<int>(kind)) == 0)
      continue;
    streams.ForEachSession([&](uint64_t id, const Session& session) {
      if ((request.client() == 0 || request.client() == id) && session.source() != nullptr)
        AddItems(id, session, kind, response);
    });
  }
  return response;
}

}  // namespace vicinity
