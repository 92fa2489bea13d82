#include "daemon/survey/item_graph.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "daemon/world/batch_cache.h"

namespace vicinity::survey {
namespace {

constexpr size_t kMostNodes = 500000;
constexpr size_t kMostProblems = 8;

}  // namespace

Rooms ItemGraph::Weigh(std::span<const ItemKey> claims) {
  Rooms held;
  ++walk_;
  std::vector<Node*> added;
  for (const ItemKey& key : claims) {
    Node& root = NodeOf(key);
    if (std::exchange(root.walk, walk_) == walk_) continue;
    added.assign({&root});
    bool whole = true;
    for (size_t i = 0; i < added.size(); ++i) {
      const Node& node = Known(*added[i]);
      whole &= node.state == State::kPresent;
      if (i > 0 && node.state == State::kAbsent)
        Note(absl::StrCat("Another item needs ", ItemName(node.key), ", which does not exist."));
      for (Node* need : node.needs) {
        if (std::exchange(need->walk, walk_) != walk_) added.push_back(need);
      }
    }
    for (Node* node : added) {
      if (whole) {
        held[node->key.kind] += {1, node->bytes};
        largest_[node->key.kind].bytes = std::max(largest_[node->key.kind].bytes, node->bytes);
      } else {
        node->walk = 0;
      }
    }
  }
  return held;
}

void ItemGraph::Trim() {
  if (nodes_.size() > kMostNodes) nodes_.clear();
}

ItemGraph::Node& ItemGraph::NodeOf(const ItemKey& key) {
  Node& node = nodes_[key];
  node.key = key;
  return node;
}

ItemGraph::Node& ItemGraph::Known(Node& node) {
  if (node.state != State::kUnknown) return node;
  const Sighting sighting = describe_(node.key);
  if (!sighting.lookup.ok()) {
    Note(absl::StrCat("Cannot load ", sighting.name.empty() ? ItemName(node.key) : sighting.name, ": ",
                      sighting.lookup.status().message()));
    node.state = State::kFailed;
    return node;
  }
  const Description* description = sighting.lookup->get();
  node.state = description != nullptr ? State::kPresent : State::kAbsent;
  if (description == nullptr) return node;
  node.bytes = description->bytes;
  if (BatchId::FromKey(node.key)) node.bounds = static_cast<const BatchDescription*>(description)->bounds;
  node.needs.reserve(description->dependencies.size());
  for (const ItemKey& key : description->dependencies) node.needs.push_back(&NodeOf(key));
  return node;
}

void ItemGraph::Note(std::string problem) {
  problems_.insert(std::move(problem));
  if (problems_.size() > kMostProblems) problems_.erase(std::prev(problems_.end()));
}

}  // namespace vicinity::survey
