#include "daemon/space/object_space.h"

#include <algorithm>

#include "proto/prefetch.h"

namespace vicinity {

void ObjectSpace::Apply(std::span<const ObjectState> changes) {
  // Each pass over a block fetches what the next one reads.
  constexpr size_t kBlock = 32;
  constexpr size_t kNoteBytes = 64;
  std::array<ObjectNode*, kBlock> nodes{};
  for (size_t begin = 0; begin < changes.size(); begin += kBlock) {
    const auto block = changes.subspan(begin, std::min(kBlock, changes.size() - begin));
    for (const ObjectState& state : block) {
      nodes_.prefetch(state.key);
      if (state.body != nullptr) __builtin_prefetch(&state.body->radius);
    }
    for (size_t i = 0; i < block.size(); ++i) {
      nodes[i] = NodeOf(block[i].key);
      if (nodes[i] != nullptr) Prefetch(nodes[i]);
    }
    const auto for_each_filed = [&](auto visit) {
      for (const ObjectNode* node : std::span(nodes).first(block.size())) {
        if (node != nullptr && node->body != nullptr) visit(*node);
      }
    };
    for_each_filed([&](const ObjectNode& node) {
      Prefetch(node.bin);
      tiles_.Prefetch(node.filed_in);
      for (const auto& [listener, note] : node.listeners)
        PrefetchBytes(note != nullptr ? note : listener, kNoteBytes);
    });
    for_each_filed([&](const ObjectNode& node) {
      Prefetch(&node.bin->objects[node.index]);
      tiles_.PrefetchWatchers(node.filed_in);
    });
    for (size_t i = 0; i < block.size(); ++i) {
      if (request_) touched_.insert(block[i].key);
      // An earlier change of the block may have added it.
      Set(block[i], nodes[i] != nullptr ? nodes[i] : NodeOf(block[i].key), false);
    }
  }
  Ask();
}

ObjectNode* ObjectSpace::NodeOf(const ItemKey& key) const {
  const auto found = nodes_.find(key);
  return found != nodes_.end() ? found->second.get() : nullptr;
}

ObjectNode& ObjectSpace::AddNode(const ItemKey& key) {
  ObjectNode& node = *(nodes_[key] = std::make_unique<ObjectNode>());
  node.key = key;
  return node;
}

void ObjectSpace::Set(const ObjectState& state, ObjectNode* found, bool keep) {
  if (found != nullptr && state.body != nullptr) {
    ObjectNode& node = *found;
    if (node.body == state.body) return Move(node, state.pose);
    if (node.body != nullptr && node.body->description.revision == state.body->description.revision) {
      node.body = state.body;
      return Move(node, state.pose);
    }
  }
  if (state.body != nullptr) {
    has_objects_ = true;
    tiles_.AddLevels(1U << state.body->Level());
  }
  if (found == nullptr && (state.body == nullptr || !(keep || tiles_.Covers(state.chunk())))) return;
  ObjectNode& node = found != nullptr ? *found : AddNode(state.key);
  if (node.body != nullptr) {
    TellWatchers(node);
    grid_.Remove(node);
  }
  static_cast<ObjectState&>(node) = state;
  node.known = true;
  node.error = absl::OkStatus();
  if (node.body != nullptr) {
    grid_.Add(node);
    TellWatchers(node);
  }
  for (const auto& [listener, note] : node.listeners) listener->Changed(node.key);
  NoteIfStray(node);
}

void ObjectSpace::Move(ObjectNode& node, const Pose& pose) {
  if (node.pose == pose) return;
  const Box before = node.bounds;
  const Tile left = node.filed_in;
  const bool was_moving = node.moving;
  node.pose = pose;
  grid_.Move(node);
  const Box path = before.Union(node.bounds);
  told_.clear();
  tiles_.FindWatchers(left, path, told_);
  if (node.filed_in != left) {
    tiles_.FindWatchers(node.filed_in, path, told_);
    NoteIfStray(node);
  }
  for (Watcher* watcher : told_) watcher->Moved(node, before, was_moving);
  for (auto& [listener, note] : node.listeners) listener->Moved(node, note);
}

void ObjectSpace::TellWatchers(const ObjectNode& node) const {
  tiles_.ForEachWatcher(node.filed_in, [&](Watcher& watcher) { watcher.Changed(node.key, node.bounds); });
}

void ObjectSpace::Reload() {
  reload_due_ = true;
  Ask();
}

void ObjectSpace::Ask() {
  if (asked_ || request_ || !(reload_due_ || tiles_.has_queued() || !queued_keys_.empty())) return;
  asked_ = true;
  request_due_();
}

std::optional<PageRequest> ObjectSpace::TakeRequest() {
  asked_ = false;
  if (request_ || !(reload_due_ || tiles_.has_queued() || !queued_keys_.empty())) return std::nullopt;
  reloading_ = std::exchange(reload_due_, false);
  std::vector<ItemKey> keys = std::exchange(queued_keys_, {});
  if (reloading_) {
    DropIdleTiles(Time::max(), 0);
    for (const auto& [key, node] : nodes_) {
      if (!node->listeners.empty()) keys.push_back(key);
    }
  }
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  request_ = {tiles_.TakeQueued(reloading_), std::move(keys)};
  return request_;
}

bool ObjectSpace::Loaded(const Page& page, size_t most) {
  has_objects_ |= page.levels != 0;
  tiles_.AddLevels(page.levels);
  for (; taken_in_ < page.objects.size(); ++taken_in_, --most) {
    if (most == 0) return false;
    if (const ObjectState& state = page.objects[taken_in_]; !touched_.contains(state.key))
      Set(state, NodeOf(state.key), true);
  }
  taken_in_ = 0;
  RemoveMissing(page);
  const absl::flat_hash_map<Tile, absl::Status> failed(page.failed_tiles.begin(), page.failed_tiles.end());
  for (const Tile& tile : request_->tiles) {
    const auto failure = failed.find(tile);
    tiles_.SetRead(tile, failure == failed.end() ? absl::OkStatus() : failure->second);
  }
  request_.reset();
  touched_.clear();
  DropIdleTiles(Time::max(), kComfortableObjects);
  Ask();
  return true;
}

void ObjectSpace::RemoveMissing(const Page& page) {
  const absl::flat_hash_map<ItemKey, absl::Status> failed(page.failed_keys.begin(), page.failed_keys.end());
  absl::flat_hash_set<ItemKey> present;
  if (reloading_) {
    for (const ObjectState& state : page.objects) present.insert(state.key);
  }
  for (const ItemKey& key : request_->keys) {
    ObjectNode* node = NodeOf(key);
    if (node == nullptr || touched_.contains(key)) continue;
    if (reloading_ ? present.contains(key) : node->known) continue;
    Set({.key = key}, node, false);
    if (const auto failure = failed.find(key); failure != failed.end()) node->error = failure->second;
  }
  if (!reloading_) return;

  // One that gained its listener after the request may only have left the tiles, so it is read again.
  std::vector<ItemKey> missing;
  std::vector<ItemKey> heard;
  for (const auto& [key, node] : nodes_) {
    if (!node->listeners.empty()) heard.push_back(key);
    if (node->known && !present.contains(key) && !touched_.contains(key) &&
        !std::ranges::binary_search(request_->keys, key))
      missing.push_back(key);
  }
  std::ranges::sort(heard);
  for (const ItemKey& key : heard) {
    ObjectNode& node = *NodeOf(key);
    for (auto& [listener, note] : node.listeners) listener->Moved(node, note);
  }
  std::ranges::sort(missing);
  for (const ItemKey& key : missing) {
    ObjectNode& node = *NodeOf(key);
    Set({.key = key}, &node, false);
    if (node.listeners.empty()) {
      Drop(node);
    } else {
      node.known = false;
      queued_keys_.push_back(key);
    }
  }
}

void ObjectSpace::Expire(Time now, std::chrono::steady_clock::duration idle) {
  grid_.Settle();
  tiles_.Tick(now);
  DropIdleTiles(now - idle, 0);
  DropIdleTiles(Time::max(), kComfortableObjects);
  // A page leaves out what has changed since its request, so that must stay until it has come.
  absl::erase_if(strays_, [&](const ItemKey& key) {
    if (touched_.contains(key)) return false;
    if (ObjectNode* node = NodeOf(key); node != nullptr && IsStray(*node)) Drop(*node);
    return true;
  });
}

void ObjectSpace::DropIdleTiles(Time time, size_t above) {
  // The request may name any of them.
  if (request_ && reloading_) return;
  std::vector<ObjectNode*> leaving;
  while (above == 0 || grid_.objects() > above) {
    const std::optional<Tile> tile = tiles_.DropIdle(time);
    if (!tile) return;
    grid_.ForEachBin(TileRange::ChunksOf(*tile), [&](const Tile& chunk, const Bin& bin) {
      if (tiles_.Covers(chunk)) return;
      for (const auto& [bounds, node] : bin.objects) {
        if (node->listeners.empty()) leaving.push_back(node);
      }
    });
    for (ObjectNode* node : leaving) Drop(*node);
    leaving.clear();
  }
}

bool ObjectSpace::IsStray(const ObjectNode& node) const {
  return node.listeners.empty() && (node.body == nullptr || !tiles_.Covers(node.filed_in));
}

void ObjectSpace::NoteIfStray(const ObjectNode& node) {
  if (IsStray(node)) strays_.insert(node.key);
}

void ObjectSpace::Drop(ObjectNode& node) {
  if (node.body != nullptr) {
    // It has watchers only if its tile could not be read.
    TellWatchers(node);
    grid_.Remove(node);
  }
  nodes_.erase(nodes_.find(node.key));
}

void ObjectSpace::Watch(Watcher& watcher, const Box& box, const Ring& ring) {
  tiles_.Watch(watcher, box, ring);
  Ask();
}

const ObjectNode& ObjectSpace::Listen(const ItemKey& key, ObjectListener& listener) {
  ObjectNode* found = NodeOf(key);
  ObjectNode& node = found != nullptr ? *found : AddNode(key);
  if (node.listeners.empty() && !node.error.ok()) node.known = false;
  node.listeners.push_back({&listener});
  if (!node.known) {
    queued_keys_.push_back(key);
    Ask();
  }
  return node;
}

void ObjectSpace::Forget(const ItemKey& key, ObjectListener& listener) {
  ObjectNode& node = *NodeOf(key);
  node.listeners.erase(std::ranges::find(node.listeners, &listener, &ObjectNode::Listening::listener));
  NoteIfStray(node);
}

const ObjectNode* ObjectSpace::Find(const ItemKey& key) const {
  const ObjectNode* node = NodeOf(key);
  return node != nullptr && node->body != nullptr ? node : nullptr;
}

}  // namespace vicinity
