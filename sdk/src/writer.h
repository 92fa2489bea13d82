#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "common/os.h"
#include "sdk/src/host.h"
#include "sdk/src/move_sender.h"

namespace vicinity {
class EditClient;
namespace v1 {
class Attempt;
}
}  // namespace vicinity

namespace vicinity::sdk {

struct AreaListing;

// Makes the game's edits, overlay calls and moves on a thread of its own: in order, one call at a time, and
// again and again until the daemon answers. Game thread only.
class Writer {
 public:
  struct Request;
  // What a job works with, on the writer's thread.
  struct Call {
    EditClient& daemon;
    const v1::Attempt& attempt;
    const std::string& overlay;  // The client's, as of this request.
    Request& request;
    MoveSender& moves;  // It has sent every earlier move.

    absl::Status FlushMoves() const {
      return moves.has_unstored() ? moves.Flush(daemon, overlay) : absl::OkStatus();
    }
  };
  using Job = std::function<absl::Status(const Call&)>;

  struct Request {
    uint64_t id = 0;
    Job job;
    size_t bytes = 0;
    Moves moves;  // Those that come before it.
    bool reads = false;
    // Its outcome.
    vic_result result = VIC_OK;
    std::string message;
    std::optional<std::string> switched_to;
    std::vector<vic_overlay> overlays;
    // The game thread takes it, and leaves the one that it had to be freed.
    mutable std::shared_ptr<const AreaListing> areas;
  };
  using Requests = std::pmr::list<Request>;

  // Both must outlive it. `done_signal` is notified whenever a request is done.
  Writer(const Host& host, os::Signal& done_signal);
  // Finishes the requests and flushes the moves, as long as the daemon keeps answering, and deletes the
  // scratch overlay.
  ~Writer();

  // `bytes` is about what the job holds. Returns the request's id.
  absl::StatusOr<uint64_t> Submit(Job job, size_t bytes = 0) { return Enqueue(std::move(job), bytes, false); }
  // For a job that only reads, which is not worth a long wait at the end.
  absl::StatusOr<uint64_t> Ask(Job job) { return Enqueue(std::move(job), 0, true); }
  // Makes room for moves of this many objects.
  void ReserveMoves(uint32_t count);

  // The rest is frame-safe. The result is valid until the next call.
  const Requests& TakeDone(size_t most);
  bool has_done() const { return done_count_ > 0; }
  // Submitted and not yet taken.
  uint32_t pending() const { return pending_; }

  // False if there is no room.
  bool AddMove(const Move& move);
  // Sends unstored moves again soon, if the daemon is a new one.
  void CheckMoves();
  // The two are equal once the daemon has every move.
  uint64_t moves_made() const { return moves_made_; }
  uint64_t moves_answered() const { return moves_answered_; }

 private:
  using Clock = std::chrono::steady_clock;

  absl::StatusOr<uint64_t> Enqueue(Job job, size_t bytes, bool reads);
  void Work();
  // Each is called with the lock, and lets go of it meanwhile.
  void RunRequest(std::unique_lock<std::mutex>& lock);
  void RunMoves(std::unique_lock<std::mutex>& lock);
  // Unavailable only if the writer is giving up. A request without a job only sends moves.
  absl::Status Run(Request& request);
  // Null if no daemon is there.
  std::shared_ptr<EditClient> Connect();
  void Release();

  const Host& host_;
  os::Signal& done_signal_;

  // The game thread's.
  uint64_t last_id_ = 0;
  uint32_t pending_ = 0;
  Requests taken_;
  const Requests none_;
  bool moved_ = false;

  // The writer thread's.
  std::string overlay_;
  MoveSender sender_;
  Clock::time_point last_call_;

  os::Signal work_signal_;
  std::atomic<uint64_t> moves_made_ = 0;
  std::atomic<uint64_t> moves_answered_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  MoveQueue moves_;
  Requests queue_;
  size_t queued_bytes_ = 0;
  Requests done_;
  std::atomic<size_t> done_count_ = 0;
  Requests spent_;  // For the writer's thread to free.
  std::shared_ptr<EditClient> daemon_;
  bool used_ = false;  // The daemon may keep something for this writer.
  bool closing_ = false;
  bool giving_up_ = false;
  bool ended_ = false;

  std::thread thread_;
};

}  // namespace vicinity::sdk
