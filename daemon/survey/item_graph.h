#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "daemon/stream/item.h"

namespace vicinity::survey {

// The sizes and links of the items that a survey has met, so that each is looked up once. One thread.
class ItemGraph {
 public:
  explicit ItemGraph(std::function<Sighting(const ItemKey&)> describe) : describe_(std::move(describe)) {}

  // What these claims bring with them. As in a stream, what they share counts once, and one that lacks a
  // dependency brings nothing.
  Rooms Weigh(std::span<const ItemKey> claims);
  // Of a batch's instances.
  const Box& BoundsOf(const ItemKey& batch) { return Known(NodeOf(batch)).bounds; }
  // Forgets all items if there are too many.
  void Trim();

  uint64_t largest_bytes(ItemKind kind) const { return largest_[kind].bytes; }
  // The first few in alphabetical order.
  const std::set<std::string>& problems() const { return problems_; }

 private:
  enum class State : uint8_t { kUnknown, kPresent, kAbsent, kFailed };
  struct Node {
    uint64_t walk = 0;  // The last Weigh() that counted it.
    uint64_t bytes = 0;
    std::vector<Node*> needs;
    State state = State::kUnknown;
    ItemKey key;
    Box bounds;
  };

  Node& NodeOf(const ItemKey& key);
  Node& Known(Node& node);
  void Note(std::string problem);

  const std::function<Sighting(const ItemKey&)> describe_;
  absl::node_hash_map<ItemKey, Node> nodes_;
  uint64_t walk_ = 0;
  Rooms largest_;
  std::set<std::string> problems_;
};

}  // namespace vicinity::survey
