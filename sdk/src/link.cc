#include "sdk/src/link.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "absl/strings/str_cat.h"
#include "common/channel.h"
#include "common/launcher.h"

#include "proto/status_macros.h"
#include "sdk/src/conversation.h"
#include "vicinity/v1/stream.grpc.pb.h"

namespace vicinity::sdk {
namespace {

using std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

// How often the link looks for moves, and for how long after the last one.
constexpr milliseconds kTick(4);
constexpr milliseconds kStayAwake(250);
constexpr milliseconds kAsleep(60'000);
constexpr milliseconds kFirstRetry(20);
constexpr milliseconds kLastRetry(1000);
// A daemon that no client started has someone else to restart it, with options that we do not know.
constexpr milliseconds kSupervisorGrace(5000);

// An engine's allocator may run out, and so may threads.
template <typename Function>
absl::Status Guarded(const Function& function) {
  try {
    return function();
  } catch (const std::exception&) {
    return absl::ResourceExhaustedError("The SDK is out of memory.");
  }
}

google::protobuf::ArenaOptions ArenaOptions() {
  google::protobuf::ArenaOptions options;
  options.start_block_size = 8 << 10;
  options.max_block_size = 64 << 10;
  return options;
}

// One Open call.
struct Call {
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::StreamRequest, v1::StreamResponse>> stream;

  std::mutex read_mutex;  // Held from reading a response until it is prepared.
  bool read_ended = false;

  // The rest needs the worker's mutex.
  uint64_t prepared = 0;
  uint64_t delivered = 0;
  std::condition_variable turn;
  bool ended = false;
  absl::Status failure;  // Ours, as opposed to the call's own status.
};

}  // namespace

class Link::Worker {
 public:
  Worker(const Host& host, Mailbox& mailbox)
      : host_(host), mailbox_(mailbox), conversation_(host, mailbox), thread_([this] { Run(); }) {}

  ~Worker() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
      if (call_ != nullptr) call_->context.TryCancel();
    }
    mailbox_.link_signal.Notify();
    thread_.join();
  }

 private:
  void Run() {
    host_.ThreadStarted("vicinity-link");
    milliseconds retry = kFirstRetry;
    Clock::time_point launch_from;
    while (!closing_) {
      const auto connect = [&] { return Connect(Clock::now() >= launch_from); };
      absl::Status cause = Guarded(connect);
      // The token may have been read just before a new daemon left its own.
      if (absl::IsUnauthenticated(cause) && host_.token.empty()) cause = Guarded(connect);
      if (closing_) return;
      if (conversation_.connected()) {
        if (absl::IsUnavailable(cause)) retry = kFirstRetry;
        launch_from = Clock::now() + (conversation_.daemon_on_demand() ? milliseconds(0) : kSupervisorGrace);
      }
      Guarded([&] {
        conversation_.Disconnect(cause);
        conversation_.NextRequests();
        return absl::OkStatus();
      }).IgnoreError();
      for (const auto until = Clock::now() + retry; !closing_ && Clock::now() < until;) {
        mailbox_.link_signal.WaitFor(std::chrono::ceil<milliseconds>(until - Clock::now()));
      }
      retry = std::min(2 * retry, kLastRetry);
    }
  }

  // Returns why the connection ended, or could not be made.
  absl::Status Connect(bool may_launch) {
    absl::Status lost =
        absl::UnavailableError(absl::StrCat("No daemon answers at ", host_.world, host_.address, "."));
    std::optional<std::string> address = host_.world.empty() ? host_.address : FindDaemon(host_.world);
    // A daemon that is there already may have another pack.
    if (address ? !host_.base.empty() && !host_.base_mounted : may_launch) {
      const LaunchOptions options = {
          .world = host_.world, .base = host_.base, .daemon = host_.daemon_path, .cancelled = [this] {
            return closing_.load();
          }};
      VIC_ASSIGN_OR_RETURN(address, FindOrStartDaemon(options));
      host_.base_mounted = true;
    }
    if (!address) return lost;

    const auto stub = v1::Stream::NewStub(OpenChannel(*address, /*any_size=*/false, host_.token));
    Call call;
    if (const std::lock_guard lock(mutex_); !closing_) call_ = &call;
    if (closing_) call.context.TryCancel();
    std::vector<std::thread> decoders;
    const absl::Status failure = Guarded([&] {
      call.stream = stub->Open(&call.context);
      for (uint32_t i = 0; i < host_.decode_threads; ++i) decoders.emplace_back([&] { Decode(call); });
      Send(call);
      return absl::OkStatus();
    });
    if (const std::lock_guard lock(mutex_); !failure.ok()) Fail(call, failure);
    for (std::thread& decoder : decoders) decoder.join();
    absl::Status status = call.stream != nullptr ? FromGrpc(call.stream->Finish()) : failure;

    const std::lock_guard lock(mutex_);
    call_ = nullptr;
    if (!call.failure.ok()) return call.failure;
    return status.ok() || absl::IsUnavailable(status) || absl::IsCancelled(status) ? lost : status;
  }

  void Send(Call& call) {
    std::vector<v1::StreamRequest> requests;
    if (const std::lock_guard lock(mutex_); !call.ended) requests.push_back(conversation_.Hello());
    Clock::time_point last_sent = Clock::now();
    bool asleep = false;
    while (!closing_) {
      for (const v1::StreamRequest& request : requests) {
        if (!call.stream->Write(request)) return;
        last_sent = Clock::now();
      }
      // The flag is set before one more look at the mailbox, so the game either sees it or is seen.
      const bool was_asleep = std::exchange(asleep, Clock::now() - last_sent > kStayAwake);
      bool ticks = !asleep || !was_asleep;
      {
        const std::lock_guard lock(mailbox_.lock);
        mailbox_.link_asleep = asleep;
        mailbox_.link_dozes = !asleep && mailbox_.game_waits;
        ticks = ticks && !mailbox_.link_dozes;
      }
      mailbox_.link_signal.WaitFor(ticks ? kTick : kAsleep);
      const std::lock_guard lock(mutex_);
      if (call.ended) return;
      requests = conversation_.NextRequests();
    }
  }

  void Decode(Call& call) {
    host_.ThreadStarted("vicinity-decode");
    Receiver::Work work(&host_.memory);
    std::unique_lock reading(call.read_mutex, std::defer_lock);
    while (true) {
      // A response has several small messages for each op.
      google::protobuf::Arena arena(ArenaOptions());
      auto& response = *google::protobuf::Arena::CreateMessage<v1::StreamResponse>(&arena);
      if (!reading) reading.lock();
      const bool read = !call.read_ended && call.stream->Read(&response);
      std::unique_lock lock(mutex_);
      if (!read) {
        call.read_ended = call.ended = true;
        return mailbox_.link_signal.Notify();
      }
      if (!call.failure.ok()) continue;
      const uint64_t place = call.prepared++;
      absl::Status status = Guarded([&] { return conversation_.Prepare(response, work); });
      if (!status.ok()) Fail(call, status);
      lock.unlock();
      // Waking the next decoder pays only if this one has something to decode.
      if (status.ok() && !work.strips.empty() && !response.ops().rbegin()->has_welcome()) reading.unlock();

      if (status.ok()) status = Guarded([&] { return Receiver::Decode(work); });

      lock.lock();
      call.turn.wait(lock, [&] { return call.delivered == place; });
      if (status.ok() && call.failure.ok()) status = Guarded([&] { return conversation_.Deliver(work); });
      if (!status.ok()) Fail(call, status);
      ++call.delivered;
      call.turn.notify_all();
    }
  }

  // Needs `mutex_`.
  static void Fail(Call& call, const absl::Status& status) {
    call.failure.Update(status);
    call.context.TryCancel();
  }

  const Host& host_;
  Mailbox& mailbox_;
  std::atomic<bool> closing_ = false;
  std::mutex mutex_;  // For `call_`, and for `conversation_` while there is a call.
  Conversation conversation_;
  Call* call_ = nullptr;
  std::thread thread_;
};

Link::Link(const Host& host, Mailbox& mailbox) : worker_(host.Make<Worker>(host, mailbox)) {}

Link::~Link() = default;

}  // namespace vicinity::sdk
