#include "sdk/src/courier.h"

#include <mutex>

namespace vicinity::sdk {
namespace {

constexpr size_t kMaxWaitingErrors = 256;

}  // namespace

Notices Courier::Draft(Notice::Type type) const {
  Notices draft(&host_.memory);
  draft.emplace_back(type, &host_.memory);
  return draft;
}

Notices Courier::Draft(Notice::Type type, const absl::Status& status) const {
  Notices draft = Draft(type);
  draft.front().result = ToResult(status.code());
  draft.front().message.assign(status.message().data(), status.message().size());
  return draft;
}

Courier::Receipt Courier::Post(Notices draft) {
  const Receipt receipt = {draft.begin(), ++last_serial_};
  receipt.notice->serial = receipt.serial;
  const std::lock_guard lock(mailbox_.lock);
  mailbox_.report.unpolled += receipt.notice->region != nullptr ? 1 : receipt.notice->item_loads;
  // The game must not take an idle report from before this notice for the last word.
  mailbox_.report.idle = false;
  mailbox_.inbox.splice(mailbox_.inbox.end(), draft);
  return receipt;
}

bool Courier::Recall(const Receipt& load) {
  Notices recalled(&host_.memory);
  const std::lock_guard lock(mailbox_.lock);
  if (!Waiting(load)) return false;
  recalled.splice(recalled.end(), mailbox_.inbox, load.notice);
  --mailbox_.report.unpolled;
  ++mailbox_.polled;
  ++report_.dropped_loads;
  return true;
}

// Bounds that are still waiting may promise a load that is about to be recalled, and bounds that are dropped
// may have warned of an unload that stays. So the earliest is cut down to what all later ones promise too,
// and only the latest is kept besides.
void Courier::PostBounds(uint64_t viewer, const Box& bounds, uint64_t command) {
  Notices draft = Draft(Notice::Type::kBounds);
  draft.front().viewer = viewer;
  draft.front().bounds = bounds;
  draft.front().command = command;
  auto& [earliest, latest] = bounds_[viewer];
  Notices dropped(&host_.memory);
  uint64_t taken = 0;
  {
    const std::lock_guard lock(mailbox_.lock);
    taken = mailbox_.taken;
    if (!Waiting(earliest)) earliest = std::exchange(latest, {});
    if (Waiting(earliest)) earliest.notice->bounds = earliest.notice->bounds.Intersect(bounds);
    if (Waiting(latest)) dropped.splice(dropped.end(), mailbox_.inbox, latest.notice);
  }
  latest = Post(std::move(draft));
  // Viewers come and go, so forget now and then those with nothing waiting.
  if (bounds_.size() >= forget_at_) {
    std::erase_if(bounds_, [&](const auto& entry) { return entry.second[1].serial <= taken; });
    forget_at_ = 2 * bounds_.size() + 16;
  }
}

void Courier::VoidBounds() {
  {
    const std::lock_guard lock(mailbox_.lock);
    for (const auto& [viewer, receipts] : bounds_) {
      for (const Receipt& receipt : receipts) {
        if (Waiting(receipt)) receipt.notice->bounds = {};
      }
    }
  }
  Post(Draft(Notice::Type::kVoidBounds));
}

void Courier::PostPendingAreas(std::shared_ptr<const PendingAreas> areas) {
  Notices draft = Draft(Notice::Type::kPendingAreas);
  draft.front().pending_areas = std::move(areas);
  Notices dropped(&host_.memory);
  {
    const std::lock_guard lock(mailbox_.lock);
    if (Waiting(pending_areas_)) dropped.splice(dropped.end(), mailbox_.inbox, pending_areas_.notice);
  }
  pending_areas_ = Post(std::move(draft));
}

void Courier::PostError(const absl::Status& status, const ItemKey& key) {
  host_.Log(VIC_LOG_ERROR, std::string(status.message()));
  if (errors_.size() == kMaxWaitingErrors) {
    if (const std::lock_guard lock(mailbox_.lock); Waiting({.serial = errors_.front()})) return;
    errors_.pop_front();
  }
  Notices draft = Draft(Notice::Type::kError, status);
  draft.front().key = key;
  errors_.push_back(Post(std::move(draft)).serial);
}

void Courier::PostDisconnected(const absl::Status& status) {
  host_.Log(VIC_LOG_WARNING, std::string(status.message()));
  Post(Draft(Notice::Type::kDisconnected, status));
}

void Courier::SetAdvice(const std::string& advice) {
  Message message{};
  advice.copy(message.data(), message.size() - 1);
  const std::lock_guard lock(mailbox_.lock);
  if (std::exchange(mailbox_.advice, message) != message) ++report_.advice_serial;
}

void Courier::Flush() {
  {
    const std::lock_guard lock(mailbox_.lock);
    report_.unpolled = mailbox_.report.unpolled;
    mailbox_.report = report_;
  }
  mailbox_.game_signal.Notify();
}

}  // namespace vicinity::sdk
