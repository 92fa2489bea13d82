#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>
#include <vicinity/vicinity.hpp>

namespace vicinity::test {

using Names = std::set<std::string>;

// Follows a client's objects by their events alone, and checks in every poll that the events come in the
// promised order and agree with what the client answers when asked.
class ObjectWatch {
 public:
  void See(const Client& client, std::span<const Event> events);

  Names resident() const;
  // Those that have entered the viewer and not left.
  Names HeldBy(vic_viewer viewer) const;
  // The events since the last Forget(), such as "load cart", that begin with any of `verbs`.
  std::vector<std::string> Log(const std::set<std::string>& verbs = {}) const;
  // The number of the poll that had the last such event; 0 if none had.
  int PollOf(const std::string& line) const;
  void Forget() { log_.clear(); }

  uint32_t slot_count = 0;

 private:
  struct Known {
    vic_item item{};
    bool shown = false;
    std::set<std::pair<uint32_t, uint32_t>> holders;
  };
  struct Line {
    std::string verb;
    std::string id;
    int poll = 0;
  };

  void Follow(const Client& client, const Event& event);
  void Compare(const Client& client, const std::string& id) const;

  std::map<std::string, Known> known_;
  std::set<uint32_t> slots_;
  std::vector<Line> log_;
  int polls_ = 0;
};

}  // namespace vicinity::test
