#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "daemon/stream/client_stream.h"

namespace vicinity {

// The lookups that one client waits to have baked. They wait here and not with the baker, so that the most
// urgent goes first and one that has ceased to matter costs nothing. Loop thread only.
class BakeQueue {
 public:
  struct Job {
    Ticket ticket = 0;
    ItemKey key;
    double urgency = 0;
  };

  void Add(Ticket ticket, const ItemKey& key) { jobs_.push_back({ticket, key}); }
  // Answers those that it drops.
  std::optional<Job> Take(ClientStream& stream);
  size_t size() const { return jobs_.size(); }

 private:
  std::vector<Job> jobs_;  // The next one last.
  size_t taken_since_sort_ = 0;
};

}  // namespace vicinity
