#include "daemon/stream/budget.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace vicinity {
namespace {

Room RoomOf(const Entry& entry) { return {1, entry.description != nullptr ? entry.description->bytes : 0}; }

bool NeedsSpare(const Entry& entry) {
  return entry.description != nullptr && entry.description->lasting_links;
}

}  // namespace

void Budget::Admit(Root& root) {
  root.admitted = true;
  admitted_.insert(&root);
  for (const auto& [entry, group_end] : root.closure) {
    if (entry->admissions++ > 0) continue;
    entry->charged_bytes = RoomOf(*entry).bytes;
    used_[entry->key.kind] += RoomOf(*entry);
    entry->charged_spare = NeedsSpare(*entry);
    if (entry->charged_spare) spared_[static_cast<size_t>(entry->key.kind)].insert(entry->charged_bytes);
  }
}

void Budget::Request(Root& root) {
  waiting_.Add(root);
  newly_waiting_.push_back(&root);
}

void Budget::Rerank() {
  waiting_.Rerank();
  reconsider_all_ = true;
}

void Budget::Withdraw(Root& root) {
  if (!std::exchange(root.admitted, false)) return waiting_.Remove(root);
  admitted_.erase(&root);
  reconsider_all_ = true;
  for (const auto& [entry, group_end] : root.closure) {
    if (--entry->admissions > 0) continue;
    used_[entry->key.kind] -= {1, entry->charged_bytes};
    if (auto& sizes = spared_[static_cast<size_t>(entry->key.kind)]; entry->charged_spare)
      sizes.erase(sizes.find(entry->charged_bytes));
    released_.push_back(entry->key);
  }
}

Budget::Plan Budget::MakePlan() {
  Plan plan;
  if (!Fits(UsedWith(nullptr))) MakeRoom(nullptr, plan);
  std::vector<Root*> candidates = std::exchange(newly_waiting_, {});
  if (reconsider_all_) {
    candidates.assign(waiting_.begin(), waiting_.end());
  } else {
    std::ranges::sort(candidates, ByDistance());
  }
  for (Root* root : candidates) {
    if (!Fits(UsedWith(root))) {
      const absl::Status alone = CheckFitsAlone(*root);
      if (!alone.ok()) plan.too_large.emplace_back(root, alone);
      if (!alone.ok() || !MakeRoom(root, plan)) continue;
    }
    waiting_.Remove(*root);
    Admit(*root);
    plan.admitted.push_back(root);
  }
  reconsider_all_ = !plan.displaced.empty();
  incumbents_.reset();
  return plan;
}

Rooms Budget::UsedWith(const Root* root) const {
  Rooms used = used_;
  Rooms largest;
  for (const auto& [entry, group_end] :
       root != nullptr ? std::span<const Root::Member>(root->closure) : std::span<const Root::Member>()) {
    if (entry->admissions > 0) continue;
    used[entry->key.kind] += RoomOf(*entry);
    uint64_t& bytes = largest[entry->key.kind].bytes;
    if (NeedsSpare(*entry)) bytes = std::max(bytes, RoomOf(*entry).bytes);
  }
  for (const ItemKind kind : kItemKinds) {
    const auto& sizes = spared_[static_cast<size_t>(kind)];
    const uint64_t bytes = std::max(largest[kind].bytes, sizes.empty() ? 0 : *sizes.rbegin());
    used[kind].bytes += std::min(2 * bytes, capacity_[kind].bytes / 4);
  }
  return used;
}

bool Budget::Fits(const Rooms& used) const {
  return std::ranges::all_of(kItemKinds, [&](ItemKind kind) { return used[kind].FitsIn(capacity_[kind]); });
}

bool Budget::Relieves(const Root& root, const Rooms& used) const {
  return std::ranges::any_of(root.closure, [&](const Root::Member& member) {
    return !used[member.entry->key.kind].FitsIn(capacity_[member.entry->key.kind]);
  });
}

absl::Status Budget::CheckFitsAlone(const Root& root) const {
  Rooms needed;
  for (const auto& [entry, group_end] : root.closure) needed[entry->key.kind] += RoomOf(*entry);
  for (const ItemKind kind : kItemKinds) {
    if (needed[kind].FitsIn(capacity_[kind])) continue;
    const bool slots = needed[kind].slots > capacity_[kind].slots;
    return absl::ResourceExhaustedError(absl::StrFormat(
        "%1$s can never fit: it needs %2$d %3$s %4$s and the pool has %5$d. Raise the %3$s pool's %4$s.",
        root.Name(), slots ? needed[kind].slots : needed[kind].bytes, KindName(kind),
        slots ? "slots" : "bytes", slots ? capacity_[kind].slots : capacity_[kind].bytes));
  }
  return absl::OkStatus();
}

std::vector<Budget::Incumbent>& Budget::Incumbents() {
  if (!incumbents_) {
    incumbents_.emplace();
    for (Root* root : admitted_) incumbents_->push_back({root->CurrentRank(), root});
    std::ranges::sort(*incumbents_, [](const Incumbent& a, const Incumbent& b) {
      return Outranks(a.rank, a.root->key, b.rank, b.root->key);
    });
  }
  while (!incumbents_->empty() && !incumbents_->back().root->admitted) incumbents_->pop_back();
  return *incumbents_;
}

bool Budget::MakeRoom(const Root* challenger, Plan& plan) {
  const size_t displaced_before = plan.displaced.size();
  const size_t released_before = released_.size();
  Rooms used = UsedWith(challenger);
  std::vector<Incumbent>& incumbents = Incumbents();
  for (auto worst = incumbents.rbegin(); worst != incumbents.rend(); ++worst) {
    const auto& [rank, root] = *worst;
    if (challenger != nullptr) {
      const Rank& own = challenger->queue_rank;
      if (!Outranks(own, challenger->key, rank, root->key)) break;
      const bool same_class = (own.tier == Tier::kRequired) == (rank.tier == Tier::kRequired);
      if (same_class && own.distance + kDisplaceMargin > rank.distance &&
          holdings_.Find(root->key) != nullptr)
        continue;
    }
    if (!root->admitted || !Relieves(*root, used)) continue;
    Withdraw(*root);
    plan.displaced.push_back(root);
    used = UsedWith(challenger);
    if (Fits(used)) return true;
  }
  for (; plan.displaced.size() > displaced_before; plan.displaced.pop_back()) Admit(*plan.displaced.back());
  released_.resize(released_before);
  return false;
}

}  // namespace vicinity
