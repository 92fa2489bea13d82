#include "sdk/src/writer.h"

#include <algorithm>
#include "absl/strings/str_cat.h"
#include "common/edit_client.h"
#include "common/launcher.h"
#include "proto/convert_edit.h"
#include "proto/text.h"

namespace vicinity::sdk {
namespace {

using std::chrono::milliseconds;

constexpr uint32_t kMaxPending = 65536;
constexpr milliseconds kFirstRetry(10);
constexpr milliseconds kLastRetry(250);
// How long closing waits for each request. It outlasts the link's wait for a supervisor to restart the
// daemon.
constexpr milliseconds kClosePatience(10'000);
constexpr milliseconds kReleasePatience(2000);
// Moves that trickle in are gathered for this long.
constexpr milliseconds kMoveInterval(4);
// By then the daemon has stored the last moves, and a call learns so.
constexpr milliseconds kQuiet(2500);
constexpr milliseconds kAsleep(60'000);

}  // namespace

Writer::Writer(const Host& host, os::Signal& done_signal)
    : host_(host),
      done_signal_(done_signal),
      taken_(&host.memory),
      overlay_(host.overlay),
      sender_(host),
      moves_(&host.memory),
      queue_(&host.memory),
      done_(&host.memory),
      spent_(&host.memory),
      thread_([this] { Work(); }) {}

Writer::~Writer() {
  try {
    // No poll will take them, and the flush must not be refused.
    pending_ = 0;
    if (moved_) Submit(&Call::FlushMoves).IgnoreError();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the daemon stores them in a few seconds.
  }
  std::unique_lock lock(mutex_);
  closing_ = true;
  work_signal_.Notify();
  while (!ended_) {
    const size_t left = queue_.size();
    const bool writes = !std::ranges::all_of(queue_, &Request::reads);
    if (changed_.wait_for(lock, writes ? kClosePatience : kReleasePatience,
                          [&] { return ended_ || queue_.size() < left; })) {
      continue;
    }
    giving_up_ = true;
    if (daemon_ != nullptr) daemon_->Cancel();
    changed_.notify_all();
  }
  lock.unlock();
  thread_.join();
}

absl::StatusOr<uint64_t> Writer::Enqueue(Job job, size_t bytes, bool reads) {
  Requests request(&host_.memory);
  request.push_back({.id = last_id_ + 1,
                     .job = std::move(job),
                     .bytes = bytes,
                     .moves = Moves(&host_.memory),
                     .reads = reads});
  const std::lock_guard lock(mutex_);
  if (pending_ == kMaxPending || (pending_ > 0 && queued_bytes_ + bytes > kMaxEditBytes)) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "Too much is waiting: at most ", kMaxPending, " requests, with ", FormatBytes(kMaxEditBytes),
        " of samples, objects and moves. Poll until some are done, and then make this one anew."));
  }
  moves_.Take(request.front().moves);
  request.front().bytes += request.front().moves.size() * sizeof(Move);
  queued_bytes_ += request.front().bytes;
  queue_.splice(queue_.end(), request);
  ++pending_;
  used_ = true;
  work_signal_.Notify();
  return ++last_id_;
}

void Writer::ReserveMoves(uint32_t count) {
  const std::lock_guard lock(mutex_);
  moves_.Reserve(count);
}

bool Writer::AddMove(const Move& move) {
  const MoveQueue::Added added = moves_.Add(move);
  moved_ = true;
  if (added == MoveQueue::Added::kFirst) CheckMoves();
  return added != MoveQueue::Added::kFull;
}

void Writer::CheckMoves() {
  if (!moved_) return;
  ++moves_made_;
  work_signal_.Notify();
}

const Writer::Requests& Writer::TakeDone(size_t most) {
  if (done_count_ == 0) return none_;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return none_;
  spent_.splice(spent_.end(), taken_);
  while (!done_.empty() && taken_.size() < most) taken_.splice(taken_.end(), done_, done_.begin());
  done_count_ = done_.size();
  pending_ -= taken_.size();
  return taken_;
}

void Writer::Work() {
  os::WakeWithoutPreempting();
  host_.ThreadStarted("vicinity-write");
  std::unique_lock lock(mutex_);
  while (!giving_up_ && !(closing_ && queue_.empty())) {
    const milliseconds pause = moves_made_ != moves_answered_ ? kMoveInterval : kQuiet;
    const bool idle = pause == kQuiet && !sender_.has_unstored();
    const milliseconds left =
        idle ? kAsleep : std::chrono::ceil<milliseconds>(last_call_ + pause - Clock::now());
    if (!queue_.empty()) {
      RunRequest(lock);
    } else if (left.count() <= 0) {
      RunMoves(lock);
    } else {
      lock.unlock();
      work_signal_.WaitFor(left);
      lock.lock();
    }
  }
  const bool clean = used_ && !giving_up_;
  lock.unlock();
  try {
    if (clean) Release();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the lease ends the scratch overlay.
  }
  lock.lock();
  ended_ = true;
  changed_.notify_all();
}

void Writer::RunRequest(std::unique_lock<std::mutex>& lock) {
  Request& request = queue_.front();
  Requests spent(&host_.memory);
  spent.splice(spent.end(), spent_);
  lock.unlock();

  spent.clear();
  try {
    const absl::Status status = Run(request);
    // For the writer, what runs out is the daemon's disk.
    request.result = absl::IsResourceExhausted(status) ? VIC_ERROR_DISK_FULL : ToResult(status.code());
    request.message = std::string(status.message());
    if (!status.ok() && !absl::IsAborted(status)) host_.Log(VIC_LOG_ERROR, request.message);
    if (request.switched_to) overlay_ = *request.switched_to;
  } catch (const std::exception&) {
    request.result = VIC_ERROR_OUT_OF_MEMORY;
    if (!request.moves.empty()) sender_.NoteOutOfMemory();
  }
  request.job = nullptr;
  request.moves = Moves(&host_.memory);

  lock.lock();
  queued_bytes_ -= request.bytes;
  done_.splice(done_.end(), queue_, queue_.begin());
  done_count_ = done_.size();
  changed_.notify_all();
  lock.unlock();
  done_signal_.Notify();
  lock.lock();
}

void Writer::RunMoves(std::unique_lock<std::mutex>& lock) {
  const uint64_t made = moves_made_;
  last_call_ = Clock::now();
  try {
    Request request = {.moves = Moves(&host_.memory)};
    moves_.Take(request.moves);
    lock.unlock();
    const absl::Status status =
        !request.moves.empty() || sender_.has_unstored() ? Run(request) : absl::OkStatus();
    if (!status.ok()) host_.Log(VIC_LOG_ERROR, std::string(status.message()));
  } catch (const std::exception&) {
    sender_.NoteOutOfMemory();
  }
  if (lock) lock.unlock();
  if (moves_answered_.exchange(made) != made) done_signal_.Notify();
  lock.lock();
}

absl::Status Writer::Run(Request& request) {
  v1::Attempt attempt;
  attempt.set_writer(host_.writer);
  attempt.set_number(request.id);
  bool refused = false;
  for (milliseconds retry = kFirstRetry;; retry = std::min(2 * retry, kLastRetry)) {
    if (const std::shared_ptr<EditClient> daemon = Connect()) {
      // Moves that a dead daemon lost must be made again before an edit changes their objects.
      absl::Status status = sender_.Send(*daemon, overlay_, request.moves);
      if (status.ok() && request.job) status = request.job({*daemon, attempt, overlay_, request, sender_});
      // The token may have been read just before a new daemon left its own.
      const bool stale_token = absl::IsUnauthenticated(status) && !std::exchange(refused, true);
      if (!absl::IsUnavailable(status) && !stale_token) return status;
    }
    std::unique_lock lock(mutex_);
    const std::shared_ptr<EditClient> lost = std::exchange(daemon_, nullptr);
    const bool give_up = changed_.wait_for(lock, retry, [&] { return giving_up_; });
    const size_t left = queue_.size();
    lock.unlock();
    if (give_up) {
      return absl::UnavailableError(
          absl::StrCat("Closed without an answer from the daemon. The last ", left,
                       " of the edits, flushes and overlay calls may not have been made."));
    }
  }
}

std::shared_ptr<EditClient> Writer::Connect() {
  if (const std::lock_guard lock(mutex_); daemon_ != nullptr) return daemon_;
  // Starting a daemon is the link's business.
  if (!host_.base.empty() && !host_.base_mounted) return nullptr;
  const std::optional<std::string> address = host_.world.empty() ? host_.address : FindDaemon(host_.world);
  auto daemon = address ? std::make_shared<EditClient>(*address, host_.token) : nullptr;
  const std::lock_guard lock(mutex_);
  if (!giving_up_) daemon_ = daemon;
  return daemon_;
}

void Writer::Release() {
  v1::ReleaseRequest request;
  request.set_writer(host_.writer);
  request.set_scratch(host_.scratch);
  // The connection may be to a daemon that has been replaced since.
  for (int attempt = 0; attempt < 2; ++attempt) {
    const std::shared_ptr<EditClient> daemon = Connect();
    if (daemon == nullptr || !absl::IsUnavailable(daemon->Release(request))) return;
    const std::lock_guard lock(mutex_);
    daemon_ = nullptr;
  }
}

}  // namespace vicinity::sdk
