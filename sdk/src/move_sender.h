#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "sdk/src/host.h"
#include "sdk/src/key_map.h"
#include "sdk/src/move_queue.h"

namespace vicinity {
class EditClient;
namespace v1 {
class MoveObjectsRequest;
}
}  // namespace vicinity

namespace vicinity::sdk {

// Makes the MoveObjects calls, and keeps each move until the daemon has stored it, to send it again if that
// daemon dies first. All are for one overlay: flush before changing it. After Unavailable, make the same call
// again. The writer's thread only.
class MoveSender {
 public:
  explicit MoveSender(const Host& host) : host_(host), unstored_(&host.memory) {}

  // Sends `moves`, and any that an earlier daemon lost, and empties `moves`. It makes a call even without
  // them if any is unstored. Fails only with Unavailable: other errors are logged, and kept for TakeLoss().
  absl::Status Send(EditClient& daemon, const std::string& overlay, Moves& moves);
  // Makes all that were sent durable.
  absl::Status Flush(EditClient& daemon, const std::string& overlay);
  // Their overlay is gone.
  void Forget() { unstored_.Clear(); }

  bool has_unstored() const { return !unstored_.empty(); }
  // Why moves have been lost since the last call, if any have.
  absl::Status TakeLoss();
  void NoteOutOfMemory() { out_of_memory_ = true; }

 private:
  struct Sent {
    ItemKey key;
    Pose pose;
    uint64_t first_stamp = 0;
    // Of the last call that had it.
    uint64_t daemon = 0;
    uint64_t stamp = 0;
  };

  void NoteLoss(const absl::Status& cause);
  absl::Status Call(EditClient& daemon, const std::string& overlay, v1::MoveObjectsRequest& request);
  absl::Status SendLost(EditClient& daemon, const std::string& overlay);

  const Host& host_;
  KeyMap<Sent> unstored_;
  // As of the last response.
  uint64_t daemon_ = 0;
  uint64_t stored_ = 0;
  bool any_lost_ = false;  // Some in `unstored_` may be another daemon's.
  absl::Status loss_;
  bool out_of_memory_ = false;
};

}  // namespace vicinity::sdk
