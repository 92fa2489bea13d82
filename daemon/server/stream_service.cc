#include "daemon/server/stream_service.h"

#include <grpcpp/server_builder.h>

#include <map>
#include <optional>
#include <set>
#include <thread>

#include "absl/strings/str_cat.h"
#include "common/channel.h"
#include "common/os.h"
#include "daemon/monitor/log.h"
#include "vicinity/v1/stream.grpc.pb.h"

namespace vicinity {
namespace {

// What a tag on the completion queue points at.
using Completion = std::function<void(bool ok)>;

// Calls are stepped in rounds, and after a long round the loop rests for half as long, up to a limit. A call
// takes in one request for each turn of the loop, so without the rest, requests would queue up behind steps.
constexpr std::chrono::milliseconds kLongRound(2);
constexpr std::chrono::milliseconds kLongestRest(8);

grpc::ByteBuffer ToByteBuffer(std::vector<Payload> buffers) {
  std::vector<grpc::Slice> slices;
  slices.reserve(buffers.size());
  for (Payload& buffer : buffers) {
    auto* owner = new Payload(std::move(buffer));
    slices.emplace_back(
        const_cast<char*>((*owner)->data()), (*owner)->size(),
        [](void* held) { delete static_cast<Payload*>(held); }, owner);
  }
  return {slices.data(), slices.size()};
}

}  // namespace

struct StreamService::State {
  void AcceptNext();
  void AddToRound(uint64_t id);
  void RunRound();
  // A ping would wait behind the response that such a client has not read.
  void DropFrozenClients();

  const Services& services;
  const size_t max_clients;
  const std::chrono::seconds timeout;
  size_t clients = 0;
  v1::Stream::WithRawMethod_Open<v1::Stream::Service> service;
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  std::thread poller;
  std::map<uint64_t, std::unique_ptr<Call>> calls;
  uint64_t last_id = 0;
  std::set<uint64_t> round;
  Time rested;
  bool watching = false;  // DropFrozenClients() is due to run.
  bool stopping = false;
};

// Has at most one read and one write under way, and deletes itself when it has ended and has neither.
class StreamService::Call {
 public:
  Call(State& state, uint64_t id) : state_(state), id_(id) {
    ++operations_;
    state_.service.RequestOpen(&context_, &stream_, state_.queue.get(), state_.queue.get(), &on_accept_);
  }

  // Null before the call is accepted and after it has ended.
  Session* session() { return session_ ? &*session_ : nullptr; }

  // There may be something to do.
  void Pump() {
    if (session_ && !session_->opening() && std::exchange(read_due_, false)) Read();
    if (writing_ || !accepted_ || finished_) return;
    session_ ? state_.AddToRound(id_) : Respond();
  }

  // Writes the next response, if there is one and the last has gone.
  void Respond() {
    if (writing_ || finished_) return;
    if (session_ && !session_->failure().ok()) End(session_->failure());
    if (session_) {
      if (std::vector<Payload> response = session_->NextResponse(); !response.empty()) {
        writing_ = true;
        write_began_ = std::chrono::steady_clock::now();
        ++operations_;
        return stream_.Write(ToByteBuffer(std::move(response)), &on_write_);
      }
      // A client that has said all it will is served until nothing more can happen.
      const absl::Status failure = session_->failure();
      if (failure.ok() && (!input_ended_ || session_->busy())) return;
      End(failure);
    }
    finished_ = true;
    ++operations_;
    stream_.Finish(ToGrpc(outcome_), &on_finish_);
  }

  bool WritingSince(Time then) const { return session_ && writing_ && write_began_ <= then; }

  void Cancel(const absl::Status& cause) {
    if (!accepted_) return;
    End(cause);
    finished_ = true;
    context_.TryCancel();
    if (operations_ == 0) state_.calls.erase(uint64_t{id_});
  }

 private:
  Completion Handler(void (Call::*handle)(bool)) {
    return [this, handle](bool ok) {
      if (!state_.stopping) {
        (this->*handle)(ok);
        Pump();
      }
      if (--operations_ == 0 && !session_) state_.calls.erase(uint64_t{id_});
    };
  }

  void OnAccept(bool ok) {
    if (!ok) return;
    accepted_ = true;
    state_.AcceptNext();
    session_.emplace(state_.services, [this] { Pump(); });
    if (++state_.clients > state_.max_clients) {
      return End(absl::FailedPreconditionError(
          absl::StrCat("The daemon has ", state_.max_clients,
                       " clients, which is its limit. Raise vicinityd --max-clients.")));
    }
    state_.services.on_clients_changed();
    if (!state_.watching) state_.DropFrozenClients();
    Read();
  }

  void OnRead(bool ok) {
    input_ended_ = !ok;
    if (!ok || !session_) return;
    google::protobuf::Arena arena;
    auto& request = *google::protobuf::Arena::CreateMessage<v1::StreamRequest>(&arena);
    const bool parsed = grpc::SerializationTraits<v1::StreamRequest>::Deserialize(&request_, &request).ok();
    const absl::Status status = parsed ? session_->Receive(request)
                                       : absl::InvalidArgumentError("The request is not a StreamRequest.");
    if (!status.ok()) return End(status);
    if (request.has_hello()) {
      Log(LogLevel::kInfo, "Client connected",
          {{"id", id_}, {"name", session_->name()}, {"overlay", request.hello().overlay()}});
    }
    if (!session_->opening()) return Read();
    read_due_ = true;
  }

  void OnWrite(bool ok) {
    writing_ = false;
    if (!ok) End(absl::CancelledError());
  }

  void OnFinish(bool) {}

  void Read() {
    ++operations_;
    stream_.Read(&request_, &on_read_);
  }

  void End(const absl::Status& outcome) {
    if (!session_) return;
    outcome_ = outcome;
    if (outcome.ok() || absl::IsCancelled(outcome)) {
      Log(LogLevel::kInfo, "Client left", {{"id", id_}, {"name", session_->name()}});
    } else {
      Log(LogLevel::kWarning, "Client dropped",
          {{"id", id_}, {"name", session_->name()}, {"error", outcome}});
    }
    session_.reset();
    --state_.clients;
    state_.services.on_clients_changed();
  }

  State& state_;
  const uint64_t id_;
  grpc::ServerContext context_;
  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  grpc::ByteBuffer request_;
  Completion on_accept_ = Handler(&Call::OnAccept);
  Completion on_read_ = Handler(&Call::OnRead);
  Completion on_write_ = Handler(&Call::OnWrite);
  Completion on_finish_ = Handler(&Call::OnFinish);

  std::optional<Session> session_;
  absl::Status outcome_;
  Time write_began_;
  int operations_ = 0;
  bool accepted_ = false;
  bool writing_ = false;
  bool read_due_ = false;
  bool input_ended_ = false;
  bool finished_ = false;
};

void StreamService::State::AcceptNext() {
  ++last_id;
  calls[last_id] = std::make_unique<Call>(*this, last_id);
}

void StreamService::State::AddToRound(uint64_t id) {
  const bool first = round.empty();
  round.insert(id);
  if (!first) return;
  const auto rest = rested - std::chrono::steady_clock::now();
  const auto run = [this] { RunRound(); };
  rest.count() > 0 ? services.loop.After(rest, run) : services.loop.Post(run);
}

void StreamService::State::RunRound() {
  const Time start = std::chrono::steady_clock::now();
  for (const uint64_t id : std::exchange(round, {})) {
    if (const auto call = calls.find(id); call != calls.end() && !stopping) call->second->Respond();
  }
  const Time end = std::chrono::steady_clock::now();
  if (end - start > kLongRound) rested = end + std::min<Time::duration>((end - start) / 2, kLongestRest);
}

void StreamService::State::DropFrozenClients() {
  watching = timeout.count() > 0 && clients > 0 && !stopping;
  if (!watching) return;
  const Time limit = std::chrono::steady_clock::now() - timeout;
  for (const auto& [id, call] : calls) {
    if (!call->WritingSince(limit)) continue;
    call->Cancel(absl::DeadlineExceededError(
        absl::StrCat("It has read nothing for ", timeout.count(), " s (vicinityd --client-timeout).")));
  }
  services.loop.After(std::chrono::milliseconds(timeout) / 4, [this] { DropFrozenClients(); });
}

StreamService::StreamService(const Services& services, size_t max_clients, std::chrono::seconds timeout,
                             grpc::ServerBuilder& builder)
    : state_(new State{.services = services, .max_clients = max_clients, .timeout = timeout}) {
  builder.RegisterService(&state_->service);
  state_->queue = builder.AddCompletionQueue();
  state_->poller = std::thread([this] {
    os::NameThread("grpc-queue");
    void* tag = nullptr;
    for (bool ok = false; state_->queue->Next(&tag, &ok);) {
      // A copy runs, because the handler may delete the call that owns the original.
      state_->services.loop.Post([tag, ok] { Completion (*static_cast<Completion*>(tag))(ok); });
    }
  });
}

StreamService::~StreamService() {
  state_->queue->Shutdown();
  state_->poller.join();
}

void StreamService::Start() { state_->AcceptNext(); }

void StreamService::Stop() {
  state_->stopping = true;
  for (auto next = state_->calls.begin(); next != state_->calls.end();)
    (next++)->second->Cancel(absl::CancelledError());
}

void StreamService::ForEachSession(absl::FunctionRef<void(uint64_t, const Session&)> visit) const {
  for (const auto& [id, call] : state_->calls) {
    if (const Session* session = call->session()) visit(id, *session);
  }
}

void StreamService::ViewsChanged(const std::vector<ViewChange>& changes) {
  for (const auto& [id, call] : state_->calls) {
    for (const ViewChange& change : changes) {
      if (call->session() != nullptr && call->session()->ViewChanged(change)) call->Pump();
    }
  }
}

}  // namespace vicinity
