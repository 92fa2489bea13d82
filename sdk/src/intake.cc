#include "sdk/src/intake.h"

namespace vicinity::sdk {
namespace {

bool WithNext(const Notice& notice, size_t change) {
  return notice.changes.empty() ? notice.with_next : notice.changes[change].with_next;
}

size_t After(const Notice& notice, size_t change) {
  return notice.changes.empty() ? 0 : change + notice.changes[change].group;
}

}  // namespace

Notice* Intake::Take(Notices& taken) {
  Used used;
  for (bool chained = false; !mailbox_.inbox.empty();) {
    Notice& notice = mailbox_.inbox.front();
    const bool starts_chain = !std::exchange(chained, WithNext(notice, notice.allowed)) && chained;
    if ((starts_chain && Waits(used)) || !Admit(notice, notice.allowed, used))
      return notice.allowed > notice.applied ? &notice : nullptr;
    for (const size_t end = After(notice, notice.allowed); notice.allowed < end; ++notice.allowed)
      CountPolled(notice.changes[notice.allowed]);
    if (notice.allowed < notice.changes.size()) continue;
    if (notice.region != nullptr) {
      --mailbox_.report.unpolled;
      ++mailbox_.polled;
    }
    mailbox_.taken = notice.serial;
    taken.splice(taken.end(), mailbox_.inbox, mailbox_.inbox.begin());
  }
  return nullptr;
}

bool Intake::Admit(const Notice& notice, size_t change, Used& used) const {
  if (notice.type == Notice::Type::kBounds || notice.type == Notice::Type::kVoidBounds ||
      notice.type == Notice::Type::kPendingAreas)
    return true;
  if (notice.type == Notice::Type::kItems) {
    const ItemChange& first = notice.changes[change];
    // A cycle or an area is never split, so one that no poll has room for gets a poll of its own.
    if (first.after > changes_before_ ||
        (used.events > 0 && used.events + first.group > budget_.events_per_poll))
      return false;
    used.events += first.group;
    used.objects = true;
    return first.data == nullptr || AdmitBytes(first.data->bytes, used);
  }
  // This poll's events point into the table that it would replace.
  if (notice.item_table != nullptr && used.objects) return false;
  // The game must get to read a region before a later notice retires it.
  if (notice.retired != nullptr && notice.retired->serial > notices_before_) return false;
  if (++used.events > budget_.events_per_poll) return false;
  return notice.region == nullptr || (++used.regions <= budget_.loads_per_poll &&
                                      AdmitBytes(notice.region->layout->info.slot_bytes, used));
}

bool Intake::AdmitBytes(uint64_t bytes, Used& used) const {
  used.bytes += bytes;
  return used.bytes == bytes || used.bytes <= budget_.bytes_per_poll;
}

// They wait for the last of them, and for a poll that has room for all. If no poll has, they are split.
bool Intake::Waits(Used used) const {
  const bool begun = used.events > 0;
  for (const Notice& notice : mailbox_.inbox) {
    size_t change = notice.allowed;
    do {
      if (!Admit(notice, change, used)) return begun;
      if (!WithNext(notice, change)) return false;
      change = After(notice, change);
    } while (change < notice.changes.size());
  }
  return true;
}

void Intake::CountPolled(const ItemChange& change) {
  ++mailbox_.taken_changes;
  if (change.data != nullptr) --mailbox_.report.unpolled;
  const bool heavy = change.data != nullptr && change.data->details != nullptr && change.data->details->data;
  if (change.data != nullptr || change.type == VIC_EVENT_MOVE || change.type == VIC_EVENT_ENTER)
    ++(heavy ? mailbox_.polled : mailbox_.polled_light);
}

}  // namespace vicinity::sdk
