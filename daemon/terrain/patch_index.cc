#include "daemon/terrain/patch_index.h"

#include <array>
#include <span>
#include <tuple>

#include "proto/hash.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// With this added, every tile's coordinates are positive and have at most kDepth bits.
constexpr int kDepth = 36;
constexpr int64_t kBias = int64_t{1} << (kDepth - 1);

bool Covers(const Rect& outer, const Rect& inner) { return outer.Intersect(inner) == inner; }

}  // namespace

struct PatchIndex::Node {
  static std::shared_ptr<const Node> With(const Node* old, std::span<Entry> added, int bits) {
    auto node = old != nullptr ? std::make_shared<Node>(*old) : std::make_shared<Node>();
    if (bits == 0) {
      node->Take(added);
    } else {
      const auto quadrant = [bits](const Entry& entry) {
        return ((entry.x + kBias) >> (bits - 1) & 1) | ((entry.z + kBias) >> (bits - 1) & 1) << 1;
      };
      if (!std::ranges::is_sorted(added, {}, quadrant)) std::ranges::stable_sort(added, {}, quadrant);
      for (int64_t i = 0; i < 4; ++i) {
        const std::span<Entry> within = std::ranges::equal_range(added, i, {}, quadrant);
        if (!within.empty()) node->children[i] = With(node->children[i].get(), within, bits - 1);
      }
    }
    node->Sum();
    return node;
  }

  void Take(std::span<Entry> added) {
    for (Entry& entry : added) {
      std::erase_if(entries, [&](const Entry& old) { return old.layer == entry.layer; });
      entries.push_back(std::move(entry));
    }
    std::ranges::sort(entries, {},
                      [](const Entry& entry) { return std::tie(entry.layer.name, entry.layer.type); });
  }

  void Sum() {
    bounds = {};
    hash = count = 0;
    const auto add = [&](const auto& part) {
      bounds = bounds.Union(part.bounds);
      hash += part.hash;
      count += part.count;
    };
    for (const Entry& entry : entries) add(entry);
    for (const auto& child : children) {
      if (child != nullptr) add(*child);
    }
  }

  uint64_t Digest(const Rect& rect) const {
    if (bounds.Intersect(rect).empty()) return 0;
    if (Covers(rect, bounds)) return hash;
    uint64_t sum = 0;
    for (const Entry& entry : entries) sum += entry.bounds.Intersect(rect).empty() ? 0 : entry.hash;
    for (const auto& child : children) sum += child != nullptr ? child->Digest(rect) : 0;
    return sum;
  }

  absl::Status ForEach(const Rect& rect, Visitor visit) const {
    if (bounds.Intersect(rect).empty()) return absl::OkStatus();
    for (const Entry& entry : entries) {
      if (!entry.bounds.Intersect(rect).empty()) VIC_RETURN_IF_ERROR(visit(entry));
    }
    for (const auto& child : children) {
      if (child != nullptr) VIC_RETURN_IF_ERROR(child->ForEach(rect, visit));
    }
    return absl::OkStatus();
  }

  std::array<std::shared_ptr<const Node>, 4> children;
  std::vector<Entry> entries;  // Only in the node of one tile.
  // Over all that is in it.
  Rect bounds;
  uint64_t hash = 0;
  uint64_t count = 0;
};

PatchIndex::Entry::Entry(const PatchOutline& outline, std::string_view bytes)
    : layer(outline.layer),
      x(outline.x),
      z(outline.z),
      bounds(outline.Bounds()),
      count(outline.Count()),
      hash(Hash64(bytes)) {}

PatchIndex PatchIndex::With(std::vector<Entry> entries) const {
  PatchIndex index = *this;
  if (!entries.empty()) index.root_ = Node::With(root_.get(), entries, kDepth);
  return index;
}

uint64_t PatchIndex::Digest(const Rect& rect) const { return root_ != nullptr ? root_->Digest(rect) : 0; }

absl::Status PatchIndex::ForEach(const Rect& rect, Visitor visit) const {
  return root_ != nullptr ? root_->ForEach(rect, visit) : absl::OkStatus();
}

Rect PatchIndex::bounds() const { return root_ != nullptr ? root_->bounds : Rect{}; }

uint64_t PatchIndex::count() const { return root_ != nullptr ? root_->count : 0; }

}  // namespace vicinity
