#include "daemon/stream/client_stream.h"

namespace vicinity {
namespace {

constexpr size_t kLookupBatch = 128;
constexpr size_t kConcurrentLookups = 2;
constexpr size_t kMoveBytes = 56;

// An outdated revision of such an item is harmless. One with links may name what is no longer there.
bool StandsAlone(const DescriptionPtr& description) {
  return description != nullptr && (description->dependencies.empty() || description->lasting_links);
}

void ReportOnce(Root& root, const absl::Status& error, Output& output) {
  root.error = error;
  if (!std::exchange(root.failure_reported, true)) output.Fail(root.key, error);
}

}  // namespace

ClientStream::ClientStream(std::vector<Policy> policies, Source& source, Feed* feed)
    : source_(source), feed_(feed), viewers_(std::move(policies)) {
  sender_.SetConcurrentLoads(kDefaultConcurrentLoads);
}

void ClientStream::Resume(std::span<const std::pair<ItemKey, Held>> held, const Rooms& retiring) {
  holdings_.Restore(held);
  for (const ItemKind kind : kItemKinds) holdings_.Retire(kind, retiring[kind]);
  for (const auto& [key, item] : held) {
    if (feed_ == nullptr || !feed_->Serves(key)) continue;
    feed_->Resume(key);
    resumed_light_ = true;
  }
  resuming_ = plan_due_ = true;
}

void ClientStream::SetPool(ItemKind kind, const Room& capacity) {
  if ((capacity.slots == 0) != (capacity_[kind].slots == 0)) viewers_.UpdateAll();
  capacity_[kind] = capacity;
  budget_.CapacityChanged();
  plan_due_ = true;
}

void ClientStream::SetStreaming(StreamingState state) {
  paused_ = state == StreamingState::kPaused;
  if (state == StreamingState::kOff) viewers_.Set(kEverythingViewer, {.everything = true});
  if (state == StreamingState::kOn) viewers_.Remove(kEverythingViewer);
}

std::vector<ItemKey> ClientStream::Described(Ticket ticket, std::span<const std::optional<Lookup>> lookups) {
  const auto request = lookups_.extract(ticket);
  std::vector<ItemKey> to_bake;
  for (size_t i = 0; i < lookups.size(); ++i) {
    const ItemKey& key = request.mapped()[i];
    if (lookups[i]) {
      TakeLookup(key, ticket, *lookups[i], ticket);
    } else if (ledger_.Awaits(key, ticket)) {
      bakes_[to_bake.emplace_back(key)] = ticket;
    }
  }
  return to_bake;
}

void ClientStream::Baked(Ticket ticket, const ItemKey& key, const Lookup& lookup) {
  if (const auto bake = bakes_.find(key); bake != bakes_.end() && bake->second == ticket) bakes_.erase(bake);
  TakeLookup(key, ticket, lookup, 0);
}

std::optional<double> ClientStream::UrgencyOfBake(Ticket ticket, const ItemKey& key) const {
  if (!ledger_.Awaits(key, ticket)) return std::nullopt;
  const Root* root = ledger_.FindRoot(key);
  return root != nullptr ? root->CurrentRank().urgency : 0;
}

void ClientStream::TakeLookup(const ItemKey& key, Ticket ticket, const Lookup& lookup, Ticket cohort) {
  if (!ledger_.Awaits(key, ticket)) return;
  if (!StandsAlone(lookup.value_or(nullptr)) && changed_.erase(key) > 0) return ledger_.Invalidate(key);
  ledger_.SetLookup(key, ticket, lookup, cohort);
}

void ClientStream::PayloadsRead(Ticket ticket, absl::StatusOr<std::vector<Payload>> payloads) {
  const absl::Status status = payloads.status();
  const std::optional<ItemKey> failed = sender_.PayloadsRead(ticket, std::move(payloads));
  if (!failed) return;
  // The payloads of a revision that has been replaced may be gone.
  changed_.erase(*failed) > 0 ? ledger_.Invalidate(*failed) : ledger_.SetError(*failed, status);
}

void ClientStream::Invalidate(const ItemKey& key) {
  const Entry* entry = ledger_.FindEntry(key);
  if (entry == nullptr) return;
  if (!entry->light && (entry->lookup != 0 || (entry->fresh && StandsAlone(entry->description)))) {
    changed_.insert(key);
  } else {
    ledger_.Invalidate(key);
  }
}

void ClientStream::Moved(Track& track, const Pose& pose) {
  mover_.Note(track, pose);
  rerank_due_ |= budget_.unplaced() > 0;
}

// A change waits for the lookup or update that it overtakes, or changes that come faster than those would
// never show. And it waits for those of the other changed items, so that all are looked up as of one moment.
// Only what is baked goes its own way.
bool ClientStream::ReleaseChanges() {
  std::vector<ItemKey> released;
  for (const ItemKey& key : changed_) {
    const Entry* entry = ledger_.FindEntry(key);
    if (entry == nullptr || (entry->lookup == 0 && !sender_.Updating(*entry))) {
      if (entry == nullptr || !DependentsUpdating(*entry)) released.push_back(key);
    } else if (entry->lookup != 0 ? !bakes_.contains(key) : entry->cohort != 0) {
      return false;
    }
  }
  for (const ItemKey& key : released) {
    changed_.erase(key);
    ledger_.Invalidate(key);
  }
  return !released.empty();
}

// They wait for it to be current, so they would never get their turn if it kept changing.
bool ClientStream::DependentsUpdating(const Entry& entry) const {
  if (entry.description == nullptr || !entry.description->lasting_links) return false;
  return std::ranges::any_of(entry.roots, [&](const Root* root) {
    const Entry* own = ledger_.FindEntry(root->key);
    return root->admitted && own != nullptr && own->group != entry.group && sender_.Updating(*own);
  });
}

void ClientStream::Step(Time now, size_t budget_bytes, Output& output, absl::FunctionRef<void()> conclude) {
  if (paused_ || ResumeWaits()) return ReportProgress(output);
  Replan(now, output);
  if (ledger_.overflowed()) return;
  RequestLookups();
  sender_.CancelStale(output);
  // Light items go first, or a viewer would cease to be ready each time that one appears beside it.
  SendMoves(now, budget_bytes, output);
  sender_.StartLight(budget_bytes, output);
  NoteArrivals(now, output);
  // A viewer must learn that it is not ready before the ground goes.
  viewers_.ReportBounds(ledger_, holdings_, output);
  Sweep(output);

  sender_.Send(budget_bytes, output);
  Sweep(output);
  sender_.StartLoads(output);
  // That may have updated a light item, and so freed what its old revision needed.
  Sweep(output);
  if (ReleaseChanges()) {
    Replan(now, output);
    if (ledger_.overflowed()) return;
    RequestLookups();
  }
  if (sender_.stuck() && lookups_.empty() && bakes_.empty() && !WorldPending()) EvictOldRevisions(output);

  NoteArrivals(now, output);
  viewers_.ReportBounds(ledger_, holdings_, output);
  ledger_.Collect();
  conclude();
  ReportProgress(output);
}

std::optional<DescriptionPtr> ClientStream::Known(const ItemKey& key) const {
  const Entry* entry = ledger_.FindEntry(key);
  return entry != nullptr && entry->fresh ? std::optional(entry->description) : std::nullopt;
}

absl::Status ClientStream::FailureOf(const ItemKey& key) const {
  const Root* root = ledger_.FindRoot(key);
  return root != nullptr && root->failure_reported && !root->admitted ? root->error : absl::OkStatus();
}

bool ClientStream::NeededBy(ItemKind kind, const ItemKey& key) const {
  const Entry* entry = ledger_.FindEntry(key);
  return entry != nullptr &&
         std::ranges::any_of(entry->roots, [&](const Root* root) { return root->key.kind == kind; });
}

std::optional<Time> ClientStream::NextStep() const {
  if (paused_ || resuming_) return std::nullopt;
  const std::optional<Time> moves = mover_.due();
  return rerank_due_ ? std::min(rerank_at_, moves.value_or(Time::max())) : moves;
}

bool ClientStream::ResumeWaits() {
  if (!resumed_light_) return false;
  viewers_.UpdateClaims(capacity_, ledger_);

  plan_due_ = true;
  return viewers_.Pending();
}

bool ClientStream::WorldPending() const {
  return feed_ != nullptr && (feed_->Pending() || viewers_.Pending());
}

void ClientStream::SendMoves(Time now, size_t budget_bytes, Output& output) {
  for (const ItemKey& key : ledger_.TakeSighted()) mover_.Note(key);
  // Moves never end, so they leave half the credit to any loads that wait.
  const size_t credit =
      sender_.light_queued() ? (light_credit_.left() + (moves_first_ ? 1 : 0)) / 2 : light_credit_.left();
  if (light_credit_.left() > 0) moves_first_ = !moves_first_;
  mover_.Send(now, std::min(credit, budget_bytes / kMoveBytes + 1), viewers_.throttled(), output);
}

void ClientStream::Replan(Time now, Output& output) {
  bool rerank = viewers_.UpdateClaims(capacity_, ledger_);
  if (ledger_.overflowed()) return;
  if (std::exchange(resumed_light_, false)) feed_->EndResume();
  if (rerank_due_ && now >= rerank_at_) {
    rerank_due_ = false;
    rerank_at_ = now + kRecheckPeriod;
    rerank = true;
    viewers_.MarkAllBoundsDue();
  }
  plan_due_ |= rerank;
  for (std::vector<Root*> changed = ledger_.TakeChanged(); plan_due_ || !changed.empty();
       changed = ledger_.TakeChanged()) {
    FetchAhead(changed);
    // All are withdrawn before any is admitted again, so an entry that they share is counted at its new size.
    std::vector<bool> incumbent;
    for (Root* root : changed) {
      incumbent.push_back(root->admitted || (resuming_ && holdings_.Find(root->key) != nullptr));
      budget_.Withdraw(*root);
      sender_.Remove(*root);
      unresolved_.Remove(*root);
    }
    if (std::exchange(rerank, false)) {
      budget_.Rerank();
      sender_.Rerank();
      unresolved_.Rerank();
    }
    for (size_t i = 0; i < changed.size(); ++i) Route(*changed[i], incumbent[i], now, output);

    const Budget::Plan plan = budget_.MakePlan();
    for (Root* root : plan.admitted) {
      root->failure_reported = false;
      sender_.Add(*root);
    }
    for (Root* root : plan.displaced) ledger_.MarkChanged(*root);
    for (const auto& [root, error] : plan.too_large) ReportOnce(*root, error, output);
    plan_due_ = false;
    resuming_ = false;
  }
  for (const ItemKey& key : budget_.TakeReleased()) holdings_.Discard(key);
}

// What follows for a root touches a dozen tables one after another. Here the waits for memory overlap.
void ClientStream::FetchAhead(std::span<Root* const> roots) const {
  constexpr size_t kMostInCache = 256;
  roots = roots.first(std::min(roots.size(), kMostInCache));
  for (Root* root : roots) {
    ledger_.Prefetch(*root);
    budget_.Prefetch(*root);
    holdings_.Prefetch(root->key);
    audience_.Prefetch(root->key);
    if (feed_ != nullptr) feed_->Prefetch(root->key);
  }
}

void ClientStream::Route(Root& root, bool incumbent, Time now, Output& output) {
  const bool active = root.Wanted() || (incumbent && !root.claims.empty());
  ledger_.Relink(root, active);
  viewers_.MarkBoundsDue(root);
  audience_.Note(root);
  if (!active || root.state == Root::State::kAbsent) {
    root.wanted_since.reset();
    root.failure_reported = false;
    return;
  }
  if (root.state == Root::State::kFailed) return ReportOnce(root, root.error, output);

  if (!root.wanted_since && !holdings_.IsComplete(root.key)) root.wanted_since = now;
  if (incumbent) budget_.Admit(root);
  if (root.state == Root::State::kResolving) {
    unresolved_.Add(root);
  } else if (incumbent) {
    sender_.Add(root);
  } else {
    budget_.Request(root);
  }
}

void ClientStream::RequestLookups() {
  while (!unresolved_.empty() && lookups_.size() < kConcurrentLookups) {
    const Ticket ticket = ++last_lookup_;
    std::vector<ItemKey> keys;
    for (auto next = unresolved_.begin(); next != unresolved_.end() && keys.size() < kLookupBatch;
         next = unresolved_.erase(next)) {
      for (const auto& [entry, group_end] : (*next)->closure) {
        if (entry->fresh || entry->light || entry->lookup != 0) continue;
        entry->lookup = ticket;
        keys.push_back(entry->key);
      }
    }
    if (keys.empty()) return;
    lookups_[ticket] = keys;
    source_.Describe(ticket, std::move(keys));
  }
}

void ClientStream::Sweep(Output& output) {
  holdings_.Sweep(
      [&](const ItemKey& key) {
        const Entry* entry = ledger_.FindEntry(key);
        return entry != nullptr && entry->admissions > 0;
      },
      output);
}

// The budget counts the newest revisions. Reaching them by updates also takes room for the old ones and for
// what only those depend on; where a pool lacks it, they are unloaded and loaded afresh.
void ClientStream::EvictOldRevisions(Output& output) {
  viewers_.WithdrawBounds(output);
  holdings_.Evict(
      [&](const ItemKey& key) {
        const Entry* entry = ledger_.FindEntry(key);
        return entry == nullptr || entry->description == nullptr ||
               entry->description->revision != holdings_.Find(key)->description->revision;
      },
      output);
  Sweep(output);
  for (Root* root : budget_.admitted()) {
    viewers_.MarkBoundsDue(*root);
    if (root->state == Root::State::kResolved) sender_.Add(*root);
  }
}

void ClientStream::NoteArrivals(Time now, Output& output) {
  for (Root* root : sender_.TakeDone()) {
    if (!root->admitted || !holdings_.IsComplete(root->key)) continue;
    audience_.Note(*root);
    viewers_.MarkBoundsDue(*root);
    if (const auto since = std::exchange(root->wanted_since, std::nullopt))
      output.Arrived(root->key.kind, now - *since);
  }
  audience_.Report(output);
}

void ClientStream::ReportProgress(Output& output) {
  size_t queued = sender_.queued() + unresolved_.size() + bakes_.size() + changed_.size();
  for (const auto& [ticket, keys] : lookups_) queued += keys.size();
  const bool loaded =
      queued == 0 && !resuming_ && !sender_.busy() && audience_.queued() == 0 && !WorldPending();
  if (loaded && !paused_) audience_.DropResumed(output);
  const Progress progress = {.command = command_,
                             .idle = paused_ || (loaded && mover_.queued() == 0),
                             .queued = static_cast<uint32_t>(queued),
                             .unplaced = static_cast<uint32_t>(budget_.unplaced())};
  if (std::exchange(reported_, progress) != progress) output.Report(progress);
}

}  // namespace vicinity
