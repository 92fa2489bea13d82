#include "daemon/stream/mover.h"

namespace vicinity {
namespace {

// The least that any claim on it, or on a dependent, allows.
std::chrono::duration<double> MoveInterval(const Entry& entry) {
  double least = kInfinity;
  for (const Root* root : entry.roots) {
    for (const Root::Claim& claim : root->claims) {
      least = std::min(least, claim.interest->MoveInterval(root->key));
      if (least == 0) return {};
    }
  }
  return std::chrono::duration<double>(least == kInfinity ? 0 : least);
}

}  // namespace

void Mover::Note(const ItemKey& key) {
  Entry* entry = ledger_.FindEntry(key);
  if (entry == nullptr || entry->move_queued) return;
  // Without a place it is not held, or only until a dependent has been updated.
  if (entry->admissions == 0 && holdings_.Find(key) == nullptr) return;
  entry->move_queued = true;
  queue_.push_back(key);
}

void Mover::Send(Time now, size_t most, bool throttled, Output& output) {
  if (now >= recheck_at_) {
    for (const ItemKey& key : std::exchange(deferred_, {})) Note(key);
  }
  if (deferred_.empty()) recheck_at_ = now + kRecheckPeriod;

  for (; !queue_.empty() && most > 0; queue_.pop_front()) {
    const ItemKey& key = queue_.front();
    Entry* entry = ledger_.FindEntry(key);
    if (entry == nullptr) continue;
    entry->move_queued = false;
    Held* held = holdings_.Find(key);
    // An update brings its own pose.
    if (held == nullptr || !entry->fresh || entry->description == nullptr ||
        entry->description->revision != held->description->revision || held->pose == *entry->pose)
      continue;
    if (throttled && held->moved_at != Time() && now - held->moved_at < MoveInterval(*entry)) {
      deferred_.insert(key);
      continue;
    }
    held->pose = *entry->pose;
    held->moved_at = now;
    output.Move(key, held->pose);
    credit_.Spend();
    --most;
  }
}

}  // namespace vicinity
