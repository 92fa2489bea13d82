#include "daemon/inspect/chains.h"

#include <algorithm>
#include <deque>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "daemon/inspect/item_state.h"
#include "proto/batch_id.h"

namespace vicinity {
namespace {

constexpr size_t kMostChains = 16;

// The shortest way along dependencies, with both ends.
std::vector<ItemKey> Path(const Ledger& ledger, const ItemKey& from, const ItemKey& to) {
  absl::flat_hash_map<ItemKey, ItemKey> needed_by = {{from, from}};
  for (std::deque<ItemKey> open = {from}; !open.empty() && !needed_by.contains(to); open.pop_front()) {
    const Entry* entry = ledger.FindEntry(open.front());
    if (entry == nullptr || entry->description == nullptr) continue;
    for (const ItemKey& next : entry->description->dependencies) {
      if (needed_by.emplace(next, entry->key).second) open.push_back(next);
    }
  }
  // A link may have changed since the last step.
  needed_by.emplace(to, from);
  std::vector<ItemKey> path = {to};
  while (path.back() != from) path.push_back(needed_by[path.back()]);
  std::ranges::reverse(path);
  return path;
}

const char* RegionReason(const Root::Claim& claim, const ItemKey& key) {
  const Tier tier = claim.interest->RankOf(key).tier;
  return tier == Tier::kRequired ? "it is within the required radius"
         : tier == Tier::kCover  ? "it is coarse ground that covers the view"
                                 : "it is within the distance for its level, or just ahead of the viewer";
}

const char* ReasonOf(const Root::Claim& claim, const ItemKey& key) {
  if (claim.viewer == kEverythingViewer) return "streaming is off";
  if (dynamic_cast<const ClaimInterest*>(claim.interest) != nullptr) return "the game has claimed it";
  if (claim.strength == Strength::kRetain) return "it is in the hysteresis band";
  switch (key.kind) {
    case ItemKind::kRegion:
      return RegionReason(claim, key);
    case ItemKind::kArea:
      return claim.viewer == kClientViewer
                 ? "the game has opened it"
                 : "the viewer has entered its open extent and not left its close extent";
    case ItemKind::kObject:
      return "one of the viewer's rules chooses it";
    case ItemKind::kBatch:
      return BatchId::FromKey(key)
                 ? "its square, or the one above it, is within the range of its LOD"
                 : "the viewer has come within its stand-in distance, and is not yet a tenth past it";
    case ItemKind::kAsset:
      return "it is attached to a region within the distance";
  }
  return "";
}

}  // namespace

std::vector<v1::ClaimChain> ChainsTo(const ClientStream& stream, const ItemKey& key, const Root* lead) {
  const Entry* entry = stream.ledger().FindEntry(key);
  if (entry == nullptr) return {};
  std::vector<const Root*> roots(entry->roots.begin(), entry->roots.end());
  const auto most = static_cast<ptrdiff_t>(std::min(roots.size(), kMostChains));
  std::ranges::partial_sort(roots, roots.begin() + most, {}, [&](const Root* root) {
    return std::tuple(root != lead, root->key != key, root->closure.size(), root->key);
  });
  absl::flat_hash_map<ViewerId, std::string> names;
  stream.viewers().ForEachWithBounds(
      [&](ViewerId id, const Viewer& viewer, const Box&) { names[id] = viewer.name; });

  std::vector<v1::ClaimChain> chains;
  for (const Root* root : roots) {
    if (chains.size() == kMostChains) break;
    v1::ClaimChain chain;
    for (const ItemKey& link : Path(stream.ledger(), root->key, key)) chain.add_chain(NameIn(stream, link));
    std::vector<Root::Claim> claims(root->claims.begin(), root->claims.end());
    std::ranges::sort(claims, {}, [](const Root::Claim& claim) {
      return std::pair(claim.strength != Strength::kWant, claim.viewer);
    });
    for (const Root::Claim& claim : claims) {
      chain.set_viewer(names[claim.viewer]);
      chain.set_reason(stream.paused() ? "it was claimed before streaming was paused"
                                       : ReasonOf(claim, root->key));
      if (chains.size() < kMostChains) chains.push_back(chain);
    }
  }
  return chains;
}

}  // namespace vicinity
