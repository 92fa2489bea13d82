// An object as the world hands it to the loop.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "daemon/space/chunk.h"
#include "daemon/space/description.h"
#include "proto/object.h"

namespace vicinity {

// All but its pose.
struct ObjectBody {
  // Its chunk's level, which does not change as it turns.
  int Level() const;
  Box BoundsAt(const Pose& pose) const;

  Description description;
  double radius = 0;
  glm::dvec3 half_extents{0};
  std::vector<std::string> tags;
  bool has_transient = false;
  // In an area, its pose is relative to the mark. `description` names neither of these.
  std::optional<ItemKey> area;
  std::optional<ItemKey> mesh;
};

struct ObjectState {
  Tile chunk() const {
    return body->area ? Tile::OfArea(*body->area) : Tile::ChunkAt(body->Level(), pose.position);
  }

  ItemKey key;
  std::shared_ptr<const ObjectBody> body;  // Null if there is no such object.
  Pose pose;
};

// The most objects that are read for a tile of more than one chunk. A single chunk has no limit.
inline constexpr size_t kMaxTileObjects = 1 << 20;

struct PageRequest {
  std::vector<Tile> tiles;
  std::vector<ItemKey> keys;
};

// As of one moment.
struct Page {
  // Those in the tiles, and those of the keys that exist. It may have others, and some twice.
  std::vector<ObjectState> objects;
  // Bit n is set if level n has or has had objects.
  uint32_t levels = 0;
  std::vector<std::pair<Tile, absl::Status>> failed_tiles;
  std::vector<std::pair<ItemKey, absl::Status>> failed_keys;
};

}  // namespace vicinity
