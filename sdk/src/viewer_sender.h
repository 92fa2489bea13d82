#pragma once

#include <cstdint>
#include <map>
#include <memory_resource>
#include <set>
#include <string>
#include <vector>

#include "sdk/src/command_list.h"
#include "sdk/src/mailbox.h"

namespace vicinity::sdk {

// Keeps the daemon up to date with the game's viewers, their rules, the claims and the control of areas, and
// keeps all of those for the next daemon. SDK threads, one at a time.
class ViewerSender {
 public:
  // `requests` must outlive it.
  ViewerSender(Requests& requests, std::pmr::memory_resource* memory)
      : requests_(requests),
        memory_(memory),
        records_(memory),
        own_claims_(memory),
        modes_(memory),
        groups_off_(memory),
        unsent_(memory) {}

  // Takes the wishes out of the requests. Call it whenever more may have been passed to them.
  void TakeWishes();
  // The daemon has forgotten everything, so the next Send() has it all.
  void StartOver();
  // Adds what has changed. If there is no daemon to send it to, call StartOver() instead.
  void Send(CommandList& commands);

 private:
  using Claims = std::pmr::set<ItemKey>;

  // For one seat.
  struct Record {
    uint64_t sent = 0;   // The viewer that the daemon has in it.
    uint64_t owner = 0;  // The viewer that the rest belongs to.
    Rules rules;
    Claims claims;
  };

  // Forgets what an earlier viewer left in its seat.
  Record& RecordOf(uint64_t viewer);
  void Remember(const Wish& wish);

  Requests& requests_;
  std::pmr::memory_resource* const memory_;
  std::pmr::vector<Record> records_;
  Claims own_claims_;
  std::pmr::map<ItemKey, AreaMode> modes_;  // None is automatic.
  std::pmr::set<std::string> groups_off_;
  bool own_claims_sent_ = false;
  Wishes unsent_;
};

}  // namespace vicinity::sdk
