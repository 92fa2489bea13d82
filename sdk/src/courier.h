#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>

#include "sdk/src/host.h"
#include "sdk/src/mailbox.h"

namespace vicinity::sdk {

// Puts notices into the game's inbox, and keeps it bounded however long the game takes to poll. SDK threads,
// one at a time.
class Courier {
 public:
  // A notice that may still be in the inbox.
  struct Receipt {
    Notices::iterator notice;
    uint64_t serial = 0;
  };

  Courier(const Host& host, Mailbox& mailbox)
      : host_(host), mailbox_(mailbox), bounds_(&host.memory), errors_(&host.memory) {}

  // A list of one notice, to be filled in and then posted.
  Notices Draft(Notice::Type type) const;
  Receipt Post(Notices draft);
  uint64_t next_serial() const { return last_serial_ + 1; }
  // Takes a load back if no poll has seen it.
  bool Recall(const Receipt& load);

  void PostBounds(uint64_t viewer, const Box& bounds, uint64_t command);
  // Empties every viewer's bounds, and those that are still in the inbox.
  void VoidBounds();
  // Drops the last list if no poll has seen it.
  void PostPendingAreas(std::shared_ptr<const PendingAreas> areas);
  // Logs it too. Dropped if many are waiting already.
  void PostError(const absl::Status& status, const ItemKey& key = {});
  void PostDisconnected(const absl::Status& status);

  // What the next Flush() tells the game.
  Report& report() { return report_; }
  void SetAdvice(const std::string& advice);
  // Publishes the report and wakes vic_wait().
  void Flush();

 private:
  Notices Draft(Notice::Type type, const absl::Status& status) const;
  // Needs the mailbox's lock.
  bool Waiting(const Receipt& receipt) const { return receipt.serial > mailbox_.taken; }

  const Host& host_;
  Mailbox& mailbox_;
  uint64_t last_serial_ = 0;
  // For each viewer, the bounds that may still be waiting: the earliest and the latest.
  std::pmr::unordered_map<uint64_t, std::array<Receipt, 2>> bounds_;
  size_t forget_at_ = 16;
  Receipt pending_areas_;
  std::pmr::deque<uint64_t> errors_;  // The serials of the last few.
  Report report_;
};

}  // namespace vicinity::sdk
