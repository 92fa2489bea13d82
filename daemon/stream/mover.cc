#include "daemon/stream/mover.h"

#include "proto/prefetch.h"

namespace vicinity {
namespace {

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

void Mover::Note(Track& track, const Pose& pose) {
  track.pose = pose;
  if (!std::exchange(track.noted, true)) noted_.push_back(&track);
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
    if (i + kLookAhead < noted_.size()) Prefetch(noted_[i + kLookAhead]);
    Track& track = *noted_[i];
    track.noted = false;
    if (most == 0) {
      Enqueue(*track.entry);
    } else if (track.direct && !throttled) {
      if (std::exchange(track.sent, track.pose) == track.pose) continue;
      output.Move(track.key, track.pose);
      credit_.Spend();
      --most;
    } else if (SendOne(*track.entry, now, throttled, output)) {
      --most;
    }
  }
  noted_.clear();
}

bool Mover::SendOne(const Entry& entry, Time now, bool throttled, Output& output) {
  Held* held = holdings_.Find(entry.key);
  if (held == nullptr || !entry.fresh || entry.description == nullptr) return false;
  // An update brings its own pose.
  if (entry.description != held->description && entry.description->revision != held->description->revision)
    return false;
  Track* const track = entry.track;
  if (track != nullptr && !std::exchange(track->direct, true)) track->sent = held->pose;
  if (track != nullptr) track->pose = *entry.pose;
  Pose& sent = track != nullptr ? track->sent : held->pose;
  if (sent == *entry.pose) return false;
  if (throttled && held->moved_at != Time() && now - held->moved_at < MoveInterval(entry)) {
    deferred_.insert(entry.key);
    return false;
  }
  sent = *entry.pose;
  held->moved_at = now;
  output.Move(entry.key, *entry.pose);
  credit_.Spend();
  return true;
}

}  // namespace vicinity
