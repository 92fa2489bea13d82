#include "daemon/space/chunk_grid.h"

namespace vicinity {

void ChunkGrid::Add(ObjectNode& node, bool moving) {
  node.bounds = node.body->BoundsAt(node.pose);
  File(node, node.chunk(), moving);
}

void ChunkGrid::File(ObjectNode& node, const Tile& chunk, bool moving) {
  Bin& bin = levels_[chunk.level][chunk][moving ? 1 : 0];
  if (moving && bin.objects.empty()) busy_.insert(chunk);
  bin.moving = moving;
  node.bin = &bin;
  node.filed_in = chunk;
  node.moving = node.moved_lately = moving;
  node.index = static_cast<uint32_t>(bin.objects.size());
  bin.objects.push_back({node.bounds, &node});
  bin.bounds = bin.bounds.Union(node.bounds);
  ++objects_;
}

void ChunkGrid::Remove(ObjectNode& node) {
  auto& chunks = levels_[node.filed_in.level];
  const auto found = chunks.find(node.filed_in);
  Chunk& chunk = found->second;
  Bin& bin = chunk[node.moving ? 1 : 0];
  bin.objects.back().node->index = node.index;
  bin.objects[node.index] = bin.objects.back();
  bin.objects.pop_back();
  --objects_;
  if (bin.objects.empty()) bin.bounds = {};
  if (chunk[0].objects.empty() && chunk[1].objects.empty()) chunks.erase(found);
}

void ChunkGrid::Move(ObjectNode& node) {
  node.bounds = node.body->BoundsAt(node.pose);
  const Tile chunk = node.in_area() ? node.filed_in : Tile::ChunkAt(node.filed_in.level, node.pose.position);
  if (!node.moving || chunk != node.filed_in) {
    Remove(node);
    return File(node, chunk, true);
  }
  Bin& bin = *node.bin;
  bin.objects[node.index].bounds = node.bounds;
  bin.bounds = bin.bounds.Union(node.bounds);
  node.moved_lately = true;
}

void ChunkGrid::Settle() {
  std::vector<ObjectNode*> resting;
  absl::erase_if(busy_, [&](const Tile& tile) {
    const auto found = levels_[tile.level].find(tile);
    if (found == levels_[tile.level].end()) return true;
    Bin& bin = found->second[1];
    bin.bounds = {};
    for (const auto& [bounds, node] : bin.objects) {
      bin.bounds = bin.bounds.Union(bounds);
      if (!std::exchange(node->moved_lately, false)) resting.push_back(node);
    }
    return bin.objects.empty();
  });
  for (ObjectNode* node : resting) {
    Remove(*node);
    Add(*node);
  }
}

size_t ChunkGrid::chunks() const {
  size_t count = 0;
  for (const auto& level : levels_) count += level.size();
  return count;
}

}  // namespace vicinity
