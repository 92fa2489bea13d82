#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "proto/item_key.h"
#include "vicinity/v1/trace.pb.h"

namespace vicinity {

// Takes one recording from the loop to its reader. Any thread.
class Tap {
 public:
  void Add(v1::RecordResponse record);
  void Close();
  // Waits up to `patience`, and may return none. OutOfRange once it is closed and all has been taken.
  absl::StatusOr<std::deque<v1::RecordResponse>> Take(std::chrono::milliseconds patience);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::chrono::steady_clock::time_point> began_;
  std::deque<v1::RecordResponse> records_;
  size_t bytes_ = 0;
  absl::Status end_;
};

// Remembers what one client has set, so that a recording can begin at any time. Loop thread only.
class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  // Forgets all that was set.
  void Start(v1::RecordStart start);
  // The stream has accepted it.
  void Note(const v1::Command& command);
  // For as long as the result lives.
  std::shared_ptr<Tap> Attach();

 private:
  struct State {
    v1::RecordStart start;
    v1::Settings settings;
    std::map<int, v1::Pool> pools;
    std::map<uint64_t, v1::Viewer> viewers;
    std::map<uint64_t, v1::ViewerRules> rules;
    std::map<uint64_t, absl::flat_hash_set<ItemKey>> claims;
    std::map<ItemKey, v1::AreaControl> controls;
    std::set<std::string> groups_off;
    bool whole = false;  // The client has said all that it has set.
  };

  v1::RecordResponse Everything() const;
  void Publish(const v1::RecordResponse& record);

  std::optional<State> state_;
  std::vector<std::weak_ptr<Tap>> taps_;
};

}  // namespace vicinity
