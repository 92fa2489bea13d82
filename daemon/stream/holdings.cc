#include "daemon/stream/holdings.h"

#include <algorithm>

#include "daemon/stream/groups.h"

namespace vicinity {

void Holdings::Restore(std::span<const std::pair<ItemKey, Held>> items) {
  std::vector<ItemKey> shown;
  for (const auto& [key, held] : items) {
    const auto [added, fresh] = held_.try_emplace(key, Held{held.description, false, held.shown, held.pose});
    if (!fresh) continue;
    Count(key, added->second, +1);
    Discard(key);
    if (held.shown) shown.push_back(key);
  }
  // The client does not know which hidden items are complete: they are those that a shown one depends on.
  const auto dependencies = [&](const ItemKey& key) -> std::span<const ItemKey> {
    const Held* held = Find(key);
    return held != nullptr ? held->description->dependencies : std::span<const ItemKey>();
  };
  for (const GroupedKey& member : SortIntoGroups(shown, dependencies)) {
    if (held_.contains(member.key)) SetComplete(member.key, true);
  }
}

void Holdings::Finish(Ticket ticket, const ItemKey& key, DescriptionPtr description, Output& output) {
  Held& held = held_[key];
  if (held.description != nullptr) {
    Count(key, held, -1);
    Retire(key.kind, {0, held.description->bytes});
    sweep_due_ = true;
  }
  held.description = std::move(description);
  held.complete = held.complete || held.description->dependencies.empty();
  Count(key, held, +1);
  held.shown = held.complete && LinksOf(key).replacers == 0;
  output.Finish(ticket, held.shown);
  ReportVisibility(output);
}

void Holdings::Complete(std::span<const ItemKey> keys, std::span<const ItemKey> leaving, Output& output) {
  for (const ItemKey& key : leaving) farewell_(key, output);
  for (const ItemKey& key : leaving) SetComplete(key, false);
  for (const ItemKey& key : keys) SetComplete(key, true);
  ReportVisibility(output);
}

void Holdings::AddReplaced(const ItemKey& key, const ItemKey& replaced) {
  Held& held = *Find(key);
  if (std::ranges::count(held.description->replaces, replaced) > 0) return;
  Description description = *held.description;
  description.dependencies.push_back(description.replaces.emplace_back(replaced));
  description.revision = 0;
  Count(key, held, -1);
  held.description = std::make_shared<const Description>(std::move(description));
  Count(key, held, +1);
}

void Holdings::Discard(const ItemKey& key) {
  if (!held_.contains(key)) return;
  discarded_.insert(key);
  sweep_due_ = true;
}

void Holdings::Sweep(KeyTest admitted, Output& output) {
  if (!std::exchange(sweep_due_, false)) return;
  absl::erase_if(discarded_, admitted);

  // An item with more dependents than the discarded ones account for is needed by one that stays.
  absl::flat_hash_map<ItemKey, int64_t> discarded_dependents;
  for (const ItemKey& key : discarded_) {
    for (const ItemKey& dependency : Find(key)->description->dependencies) ++discarded_dependents[dependency];
  }
  std::vector<ItemKey> needed;
  for (const ItemKey& key : discarded_) {
    if (const int64_t all = LinksOf(key).dependents; all > 0 && all > discarded_dependents[key])
      needed.push_back(key);
  }
  absl::btree_set<ItemKey> leaving = discarded_;
  SortIntoGroups(needed, [&](const ItemKey& key) -> std::span<const ItemKey> {
    if (leaving.erase(key) == 0) return {};
    return Find(key)->description->dependencies;
  });
  Unload(leaving, output);
}

void Holdings::Evict(KeyTest test, Output& output) {
  std::vector<ItemKey> starts;
  absl::flat_hash_map<ItemKey, std::vector<ItemKey>> dependents;
  for (const auto& [key, held] : held_) {
    if (test(key)) starts.push_back(key);
    for (const ItemKey& dependency : held.description->dependencies) dependents[dependency].push_back(key);
  }
  absl::btree_set<ItemKey> leaving;
  SortIntoGroups(starts, [&](const ItemKey& key) -> std::span<const ItemKey> {
    leaving.insert(key);
    const auto found = dependents.find(key);
    return found != dependents.end() ? found->second : std::span<const ItemKey>();
  });
  Unload(leaving, output);
  sweep_due_ = true;
}

void Holdings::Unload(const absl::btree_set<ItemKey>& keys, Output& output) {
  const std::vector<ItemKey> starts(keys.begin(), keys.end());
  std::vector<GroupedKey> sorted =
      SortIntoGroups(starts, [&](const ItemKey& key) -> std::span<const ItemKey> {
        return keys.contains(key) ? Find(key)->description->dependencies : std::span<const ItemKey>();
      });
  std::erase_if(sorted, [&](const GroupedKey& member) { return !keys.contains(member.key); });
  std::ranges::reverse(sorted);
  for (const GroupedKey& member : sorted) farewell_(member.key, output);

  // Linked items are hidden together first. For the rest, unloading is hiding.
  for (const auto& [key, group_end] : sorted) {
    if (!Find(key)->description->dependencies.empty() || LinksOf(key).dependents > 0) SetComplete(key, false);
  }
  ReportVisibility(output);

  for (const GroupedKey& member : sorted) {
    const Held held = std::move(held_.extract(member.key).mapped());
    Count(member.key, held, -1);
    Retire(member.key.kind, {1, held.description->bytes});
    discarded_.erase(member.key);
    output.Unload(member.key);
  }
}

void Holdings::Release(ItemKind kind, const Room& room) {
  Room& retiring = retiring_[kind];
  retiring -= {std::min(room.slots, retiring.slots), std::min(room.bytes, retiring.bytes)};
}

const Held* Holdings::Find(const ItemKey& key) const {
  const auto found = held_.find(key);
  return found == held_.end() ? nullptr : &found->second;
}

Held* Holdings::Find(const ItemKey& key) {
  const auto found = held_.find(key);
  return found == held_.end() ? nullptr : &found->second;
}

bool Holdings::IsComplete(const ItemKey& key) const {
  const Held* held = Find(key);
  return held != nullptr && held->complete;
}

void Holdings::Count(const ItemKey& key, const Held& held, int sign) {
  const Room room = {1, held.description->bytes};
  if (sign > 0) {
    resident_[key.kind] += room;
  } else {
    resident_[key.kind] -= room;
  }
  const auto add = [&](const ItemKey& other, int64_t Links::* count) {
    Links& links = links_[other];
    links.*count += sign;
    if (links.dependents == 0 && links.replacers == 0) links_.erase(other);
  };
  for (const ItemKey& dependency : held.description->dependencies) add(dependency, &Links::dependents);
  if (!held.complete) return;
  for (const ItemKey& replaced : held.description->replaces) {
    add(replaced, &Links::replacers);
    visibility_due_.push_back(replaced);
  }
}

void Holdings::SetComplete(const ItemKey& key, bool complete) {
  Held& held = held_.find(key)->second;
  Count(key, held, -1);
  held.complete = complete;
  Count(key, held, +1);
  visibility_due_.push_back(key);
}

Holdings::Links Holdings::LinksOf(const ItemKey& key) const {
  const auto found = links_.find(key);
  return found == links_.end() ? Links{} : found->second;
}

void Holdings::ReportVisibility(Output& output) {
  std::vector<ItemKey> show;
  std::vector<ItemKey> hide;
  for (const ItemKey& key : visibility_due_) {
    const auto found = held_.find(key);
    if (found == held_.end()) continue;
    const bool shown = found->second.complete && LinksOf(key).replacers == 0;
    if (std::exchange(found->second.shown, shown) != shown) (shown ? show : hide).push_back(key);
  }
  visibility_due_.clear();
  if (!show.empty() || !hide.empty()) output.Show(show, hide);
}

}  // namespace vicinity
