// Checks what a client sends, and passes it to its stream. Nothing from a client gets past here unchecked.
#pragma once

#include <utility>
#include <vector>

#include "daemon/feeds/area_feed.h"
#include "daemon/server/world_source.h"
#include "vicinity/v1/stream.pb.h"

namespace vicinity {

inline constexpr size_t kMaxHeldItems = 1 << 22;

// What a client has from an earlier connection.
struct Brought {
  std::vector<std::pair<ItemKey, Held>> held;
  std::vector<std::pair<ItemKey, std::vector<ViewerId>>> holders;
};

// Adds what one Resume says.
absl::Status ReadHeld(const v1::Resume& resume, Brought& brought);
absl::StatusOr<std::vector<uint32_t>> ReadLayers(const v1::Resume& resume, const TerrainView* terrain);
absl::StatusOr<Rooms> ReadRooms(const google::protobuf::RepeatedPtrField<v1::Room>& rooms);

AssetFilter ReadFilter(const v1::Hello& hello);

// Applies its controls and groups.
absl::Status ApplyAreaCommand(const v1::Command& command, AreaFeed& areas);
// Applies all but those and its Resume. `terrain` may be null.
absl::Status ApplyCommand(const v1::Command& command, const TerrainView* terrain, ClientStream& stream);

}  // namespace vicinity
