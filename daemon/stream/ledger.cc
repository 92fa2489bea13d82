#include "daemon/stream/ledger.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "daemon/stream/groups.h"
#include "proto/prefetch.h"

namespace vicinity {
namespace {

// By its own description, or that of a dependent.
std::string NameOf(const Root& root, const ItemKey& key) {
  const Description* namer = nullptr;
  for (const auto& [entry, group_end] : root.closure) {
    if (entry->key == key && entry->name != nullptr) return *entry->name;
    const Description* description = entry->description.get();
    if (description != nullptr && description->name != nullptr &&
        (entry->key == key || (namer == nullptr && std::ranges::count(description->dependencies, key) > 0)))
      namer = description;
  }
  return namer != nullptr ? namer->name(*namer, key) : ItemName(key);
}

void SetState(Root& root) {
  root.state = Root::State::kResolved;
  for (const auto& [entry, group_end] : root.closure) {
    if (!entry->fresh) {
      root.state = Root::State::kResolving;
      return;
    }
    if (entry->description != nullptr || root.state != Root::State::kResolved) continue;
    if (entry->key == root.key && entry->error.ok()) {
      root.state = Root::State::kAbsent;
      continue;
    }
    root.state = Root::State::kFailed;
    const std::string subject =
        entry->key == root.key ? "" : absl::StrCat(" needs ", NameOf(root, entry->key), ", which");
    root.error =
        entry->error.ok()
            ? absl::NotFoundError(absl::StrCat(root.Name(), subject, " does not exist."))
            : absl::Status(entry->error.code(),
                           absl::StrCat(root.Name(), subject, " cannot be loaded: ", entry->error.message()));
  }
}

}  // namespace

bool Root::Wanted() const {
  return std::ranges::find(claims, Strength::kWant, &Claim::strength) != claims.end();
}

bool Root::ClaimedBy(ViewerId viewer) const {
  return std::ranges::binary_search(claims, viewer, {}, &Claim::viewer);
}

Rank Root::CurrentRank() const {
  Rank best;
  for (const Claim& claim : claims) {
    const Rank rank = claim.interest->RankOf(key);
    if (std::tie(rank.tier, rank.urgency) < std::tie(best.tier, best.urgency)) {
      best.tier = rank.tier;
      best.urgency = rank.urgency;
    }
    best.distance = std::min(best.distance, rank.distance);
  }
  return best;
}

std::string Root::Name() const { return NameOf(*this, key); }

void Ledger::SetClaim(ViewerId viewer, const Interest& interest, const ItemKey& key, Strength strength) {
  if (overflowed_) return;
  Root& root = roots_[key];
  root.key = key;
  const auto own = std::ranges::equal_range(root.claims, viewer, {}, &Root::Claim::viewer);
  Root::Claim* claim = std::ranges::find(own, &interest, &Root::Claim::interest);
  if (claim == own.end()) {
    if (strength != Strength::kNone) {
      root.claims.insert(claim, {viewer, &interest, strength});
      overflowed_ = ++claims_ > kMaxLedgerClaims;
    }
  } else if (strength != Strength::kNone) {
    claim->strength = strength;
  } else {
    root.claims.erase(claim);
    --claims_;
  }
  MarkChanged(root);
}

bool Ledger::Awaits(const ItemKey& key, Ticket ticket) const {
  const Entry* entry = FindEntry(key);
  return entry != nullptr && entry->lookup == ticket;
}

void Ledger::SetLookup(const ItemKey& key, Ticket ticket, const Lookup& lookup, Ticket cohort) {
  if (!Awaits(key, ticket)) return;
  Entry& entry = entries_.at(key);
  entry.description = lookup.value_or(nullptr);
  entry.error = lookup.status();
  entry.fresh = true;
  entry.lookup = 0;
  entry.cohort = cohort;
  MarkChanged(entry);
}

void Ledger::SetError(const ItemKey& key, const absl::Status& error) {
  // An entry that is not fresh is about to get another revision, which the error does not concern.
  if (const Entry* entry = FindEntry(key); entry != nullptr && entry->fresh) SetLookup(key, 0, error);
}

void Ledger::Invalidate(const ItemKey& key) {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return;
  found->second.fresh = false;
  found->second.lookup = 0;
  EndDirect(found->second);
  MarkChanged(found->second);
}

void Ledger::InvalidateMissing(ItemKind kind) {
  for (const auto& [key, entry] : entries_) {
    if (key.kind == kind && entry.description == nullptr) Invalidate(key);
  }
}

void Ledger::MarkChanged(Root& root) {
  if (!std::exchange(root.changed, true)) changed_.push_back(&root);
}

void Ledger::MarkChanged(const Entry& entry) {
  for (Root* root : entry.roots) MarkChanged(*root);
}

std::vector<Root*> Ledger::TakeChanged() {
  std::ranges::sort(changed_, {}, &Root::key);
  for (Root* root : changed_) root->changed = false;
  return std::exchange(changed_, {});
}

void Ledger::Relink(Root& root, bool active) {
  for (const auto& [entry, group_end] : root.closure) {
    entry->roots.erase(&root);
    if (entry->roots.empty()) maybe_unused_.push_back(entry->key);
  }
  root.closure.clear();
  root.state = Root::State::kDormant;
  if (root.claims.empty()) maybe_unused_.push_back(root.key);
  if (!active) return;

  const bool within_limit = BuildClosure(root);
  for (const auto& [entry, group_end] : root.closure) entry->roots.insert(&root);
  if (within_limit) return SetState(root);
  root.state = Root::State::kFailed;
  root.error = absl::ResourceExhaustedError(
      absl::StrCat(root.Name(), " depends on more than ", kMaxClosure - 1, " items."));
}

bool Ledger::BuildClosure(Root& root) {
  Entry& own = EntryFor(root.key);
  if (own.description == nullptr || own.description->dependencies.empty()) {
    own.group = own.key;
    root.closure.push_back({&own, 1});
    return true;
  }
  size_t count = 0;
  const std::vector<GroupedKey> sorted =
      SortIntoGroups({&root.key, 1}, [&](const ItemKey& key) -> std::span<const ItemKey> {
        const Entry& entry = EntryFor(key);
        if (++count > kMaxClosure || entry.description == nullptr) return {};
        return entry.description->dependencies;
      });
  for (const GroupedKey& member : sorted) root.closure.push_back({&EntryFor(member.key), member.group_end});
  if (count > kMaxClosure) return false;

  for (size_t begin = 0; begin < sorted.size(); begin = sorted[begin].group_end) {
    const size_t end = sorted[begin].group_end;
    const ItemKey least =
        std::ranges::min(std::span(sorted).subspan(begin, end - begin), {}, &GroupedKey::key).key;
    for (size_t i = begin; i < end; ++i) root.closure[i].entry->group = least;
  }
  return true;
}

void Ledger::Collect() {
  for (const ItemKey& key : maybe_unused_) {
    if (const Entry* entry = FindEntry(key); entry != nullptr && entry->roots.empty()) {
      if (entry->light) feed_->Forget(key);
      EndDirect(*entry);
      if (entry->track != nullptr) tracks_.delete_object(entry->track);
      entries_.erase(key);
    }
    if (const Root* root = FindRoot(key); root != nullptr && root->claims.empty() && !root->changed)
      roots_.erase(key);
  }
  maybe_unused_.clear();
}

Entry& Ledger::EntryFor(const ItemKey& key) {
  const auto [found, added] = entries_.try_emplace(key);
  Entry& entry = found->second;
  if (added) {
    entry.key = key;
    entry.light = feed_ != nullptr && feed_->Serves(key);
    if (const Held* held = holdings_.Find(key)) entry.description = held->description;
  }
  if (!entry.light || entry.fresh) return entry;
  // Whatever made it stale has marked all its roots, so none is counting on its old description.
  if (const std::optional<Sighting> sighting = feed_->Peek(key)) {
    entry.description = sighting->lookup.value_or(nullptr);
    entry.error = sighting->lookup.status();
    entry.pose = sighting->pose;
    if (!sighting->name.empty()) entry.name = std::make_unique<std::string>(sighting->name);
    entry.fresh = true;
    if (holdings_.Find(key) != nullptr) sighted_.push_back(key);
  }
  return entry;
}

void Ledger::Prefetch(const Root& root) const {
  PrefetchKey(entries_, root.key);
  if (!root.closure.empty()) vicinity::Prefetch(root.closure.back().entry);
}

Track& Ledger::TrackOf(const ItemKey& key) {
  Entry& entry = entries_.at(key);
  if (entry.track == nullptr) entry.track = tracks_.new_object<Track>(Track{.key = key, .entry = &entry});
  return *entry.track;
}

void Ledger::NoteUnload(const ItemKey& key) {
  if (const Entry* entry = FindEntry(key)) EndDirect(*entry);
}

void Ledger::EndDirect(const Entry& entry) {
  if (entry.track != nullptr && std::exchange(entry.track->direct, false))
    holdings_.Find(entry.key)->pose = entry.track->sent;
}

Entry* Ledger::FindEntry(const ItemKey& key) {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

const Entry* Ledger::FindEntry(const ItemKey& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

const Root* Ledger::FindRoot(const ItemKey& key) const {
  const auto found = roots_.find(key);
  return found == roots_.end() ? nullptr : &found->second;
}

}  // namespace vicinity
