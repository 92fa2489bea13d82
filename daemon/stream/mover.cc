#include "daemon/stream/mover.h"
#include "daemon/space/prefetch.h"

namespace vicinity {
namespace {

constexpr size_t kMaxNoted = 8192;
constexpr size_t kLookAhead = 8;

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
  if (Entry* entry = ledger_.FindEntry(key)) Enqueue(*entry);
}

void Mover::Note(Entry& entry) {
  noted_.push_back(&entry);
  if (noted_.size() < kMaxNoted) return;
  for (Entry* noted : noted_) Enqueue(*noted);
  noted_.clear();
}

void Mover::Enqueue(Entry& entry) {
  // Without a place it is not held, or only until a dependent has been updated.
  if (entry.move_queued || (entry.admissions == 0 && holdings_.Find(entry.key) == nullptr)) return;
  entry.move_queued = true;
  queue_.push_back(entry.key);
}

void Mover::Send(Time now, size_t most, bool throttled, Output& output) {
  if (now >= recheck_at_) {
    for (const ItemKey& key : std::exchange(deferred_, {})) Note(key);
  }
  if (deferred_.empty()) recheck_at_ = now + kRecheckPeriod;

  for (; !queue_.empty() && most > 0; queue_.pop_front()) {
    Entry* entry = ledger_.FindEntry(queue_.front());
    if (entry == nullptr) continue;
    entry->move_queued = false;
    if (SendOne(*entry, now, throttled, output)) --most;
  }
  for (size_t i = 0; i < noted_.size(); ++i) {
    if (i + 2 * kLookAhead < noted_.size()) Prefetch(noted_[i + 2 * kLookAhead]);
    if (i + kLookAhead < noted_.size()) {
      holdings_.Prefetch(noted_[i + kLookAhead]->key);
      __builtin_prefetch(noted_[i + kLookAhead]->pose);
    }
    if (most == 0) {
      Enqueue(*noted_[i]);
    } else if (SendOne(*noted_[i], now, throttled, output)) {
      --most;
    }
  }
  noted_.clear();
}

bool Mover::SendOne(const Entry& entry, Time now, bool throttled, Output& output) {
  Held* held = holdings_.Find(entry.key);
  if (held == nullptr || !entry.fresh || entry.description == nullptr || held->pose == *entry.pose)
    return false;
  // An update brings its own pose.
  if (entry.description != held->description && entry.description->revision != held->description->revision)
    return false;
  if (throttled && held->moved_at != Time() && now - held->moved_at < MoveInterval(entry)) {
    deferred_.insert(entry.key);
    return false;
  }
  held->pose = *entry.pose;
  held->moved_at = now;
  output.Move(entry.key, held->pose);
  credit_.Spend();
  return true;
}

}  // namespace vicinity
