#pragma once

#include <cstdint>

#include "sdk/src/mailbox.h"

namespace vicinity::sdk {

// Chooses how much of the inbox one poll takes. Game thread only, with the mailbox's lock. Frame-safe.
class Intake {
 public:
  Intake(Mailbox& mailbox, const vic_settings& budget)
      : mailbox_(mailbox),
        budget_(budget),
        notices_before_(mailbox.taken),
        changes_before_(mailbox.taken_changes) {}

  // Moves the notices that fit to `taken`, and raises Notice::allowed in those about objects. Returns the
  // notice that was allowed in part and is still first in the inbox, if there is one.
  Notice* Take(Notices& taken);

 private:
  // Of the budget.
  struct Used {
    uint32_t events = 0;
    uint32_t regions = 0;
    uint64_t bytes = 0;
    bool objects = false;
  };

  // A step is a notice, or the group of its changes that starts at `change`. This adds one to what the poll
  // has used, unless that would be too much.
  bool Admit(const Notice& notice, size_t change, Used& used) const;
  bool AdmitBytes(uint64_t bytes, Used& used) const;
  // Whether the steps that belong together at the front of the inbox are left for a later poll.
  bool Waits(Used used) const;
  void CountPolled(const ItemChange& change);

  Mailbox& mailbox_;
  const vic_settings& budget_;
  // What earlier polls took.
  const uint64_t notices_before_;
  const uint64_t changes_before_;
};

}  // namespace vicinity::sdk
