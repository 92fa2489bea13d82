#include "daemon/stream/audience.h"

#include <algorithm>
#include <ranges>

#include "daemon/stream/groups.h"

namespace vicinity {
namespace {

// Entering may overdraw the credit this many times, so that it keeps up with the loads that used it.
constexpr size_t kOverdraft = 4;

}  // namespace

void Audience::Resume(const ItemKey& key, std::span<const ViewerId> viewers) {
  if (viewers.empty() || holders_.contains(key)) return;
  for (const ViewerId viewer : viewers) holders_[key].push_back({.viewer = viewer, .entered = true});
  resumed_.push_back(key);
}

void Audience::DropResumed(Output& output) {
  if (resumed_.empty()) return;
  const std::vector<GroupedKey> sorted =
      SortIntoGroups(std::exchange(resumed_, {}), [&](const ItemKey& key) -> std::span<const ItemKey> {
        const Held* held = holdings_.Find(key);
        return held != nullptr ? held->description->dependencies : std::span<const ItemKey>();
      });
  for (const GroupedKey& member : std::views::reverse(sorted)) {
    const auto found = holders_.find(member.key);
    if (found == holders_.end()) continue;
    for (const Holder& holder : decltype(found->second)(found->second))
      Remove(holder.viewer, member.key, 0, output);
  }
}

void Audience::Note(const Root& root) {
  if (Enabled(root.key.kind)) due_.push_back(root.key);
}

bool Audience::Arrived(const Root& root) const {
  return root.admitted && root.state == Root::State::kResolved &&
         std::ranges::all_of(root.closure, [&](const Root::Member& member) {
           const Held* held = holdings_.Find(member.entry->key);
           return held != nullptr && held->complete &&
                  held->description->revision == member.entry->description->revision;
         });
}

// Until it has arrived, a root keeps its keys and gains no viewer.
Audience::Share Audience::ShareOf(const Root* root, bool arrived, const Share& before) const {
  Share share;
  if (root == nullptr || !root->admitted) return share;
  for (const Root::Claim& claim : root->claims) {
    if (IsStandIn(claim.viewer)) continue;
    if (arrived || std::ranges::binary_search(before.viewers, claim.viewer))
      share.viewers.push_back(claim.viewer);
  }
  share.viewers.erase(std::ranges::unique(share.viewers).begin(), share.viewers.end());
  if (!arrived) {
    share.keys = before.keys;
    return share;
  }
  for (const auto& [entry, group_end] : root->closure) {
    if (Enabled(entry->key.kind)) share.keys.push_back(entry->key);
  }
  return share;
}

void Audience::Report(Output& output) {
  std::vector<ItemKey> due = std::exchange(due_, {});
  std::ranges::sort(due);
  due.erase(std::ranges::unique(due).begin(), due.end());

  // All enter before any leaves, so what passes from one root to another stays.
  std::vector<std::pair<ViewerId, ItemKey>> leaving;
  for (const ItemKey& root_key : due) {
    const Root* root = ledger_.FindRoot(root_key);
    bool arrived = root != nullptr && Arrived(*root);
    if (arrived && credit_.Exceeds(kOverdraft)) {
      arrived = false;
      due_.push_back(root_key);
    }
    const auto slot = shares_.try_emplace(root_key).first;
    const Share before = std::exchange(slot->second, ShareOf(root, arrived, slot->second));
    const Share& share = slot->second;
    const auto unchanged = [&, same = share.keys == before.keys](const Share& other, ViewerId viewer) {
      return same && std::ranges::binary_search(other.viewers, viewer);
    };
    const bool returned = arrived && !expelled_.empty();
    for (const ViewerId viewer : share.viewers) {
      const bool counted = unchanged(before, viewer);
      if (counted && !returned) continue;
      for (const ItemKey& key : share.keys) Add(viewer, key, counted ? 0 : 1, output);
    }
    for (const ViewerId viewer : before.viewers) {
      if (unchanged(share, viewer)) continue;
      for (const ItemKey& key : std::views::reverse(before.keys)) leaving.emplace_back(viewer, key);
    }
    if (share.viewers.empty()) shares_.erase(slot);
  }
  for (const auto& [viewer, key] : leaving) Remove(viewer, key, 1, output);
}

void Audience::Add(ViewerId viewer, const ItemKey& key, uint32_t shares, Output& output) {
  auto& holders = holders_[key];
  Holder* holder = std::ranges::find(holders, viewer, &Holder::viewer);
  if (holder == holders.end()) holder = &holders.emplace_back(Holder{.viewer = viewer});
  holder->shares += shares;
  if (std::exchange(holder->entered, true)) return;
  output.Holder(viewer, key, true);
  credit_.Spend();
  if (!expelled_.empty() && std::ranges::all_of(holders, &Holder::entered)) expelled_.erase(key);
}

void Audience::Remove(ViewerId viewer, const ItemKey& key, uint32_t shares, Output& output) {
  const auto found = holders_.find(key);
  auto& holders = found->second;
  Holder* holder = std::ranges::find(holders, viewer, &Holder::viewer);
  holder->shares -= shares;
  if (holder->shares > 0) return;
  if (holder->entered) output.Holder(viewer, key, false);
  holders.erase(holder);
  if (!expelled_.empty() && std::ranges::all_of(holders, &Holder::entered)) expelled_.erase(key);
  if (holders.empty()) holders_.erase(found);
}

void Audience::Expel(const ItemKey& key, Output& output) {
  const auto found = holders_.find(key);
  if (found == holders_.end()) return;
  for (Holder& holder : found->second) {
    if (std::exchange(holder.entered, false)) output.Holder(holder.viewer, key, false);
  }
  expelled_.insert(key);
}

}  // namespace vicinity
