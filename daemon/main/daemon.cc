#include "daemon/main/daemon.h"

#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <thread>

#include "absl/strings/str_cat.h"
#include "common/channel.h"
#include "common/os_service.h"
#include "daemon/main/access.h"
#include "daemon/main/reflection.h"
#include "daemon/monitor/log.h"
#include "daemon/server/daemon_state.h"
#include "daemon/server/stream_service.h"
#include "daemon/services/edit_service.h"
#include "daemon/services/inspect_service.h"
#include "daemon/services/maintain_service.h"
#include "daemon/services/survey_service.h"
#include "daemon/services/trace_service.h"
#include "daemon/store/pack.h"
#include "daemon/world/upkeep.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

// For answers that are on their way, such as that to Stop.
constexpr auto kShutdownGrace = std::chrono::milliseconds(250);
// Most calls take a thread each. More wait in the client.
constexpr int kMaxCallsPerConnection = 256;

// gRPC answers pings by itself, so only a process that does not run at all fails to.
void DropSilentConnections(std::chrono::milliseconds timeout, grpc::ServerBuilder& builder) {
  if (timeout.count() == 0) return;
  const int milliseconds = static_cast<int>(timeout.count());
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, milliseconds / 4);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, milliseconds);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
}

// Loop thread only, except where stated.
class Daemon {
 public:
  Daemon(World& world, const DaemonOptions& options) : options_(options), world_(world) {
    // Posted before the change is acknowledged, so it precedes any command that a client sends after that.
    world_.SetListener([this](std::vector<ViewChange> changes) {
      loop_.Post([this, changes = std::move(changes)] { streams_->ViewsChanged(changes); });
    });
  }

  ~Daemon() {
    loop_.Quit();  // If it never ran, a scrape may be waiting for it.
    if (stopper_.joinable()) stopper_.join();
    // The last completions on the streams' queue still use the server.
    streams_.reset();
    server_.reset();
    world_.SetListener(nullptr);
  }

  absl::Status Listen() {
    loop_.OnStopSignal([this] { Stop("signal"); });
    if (!options_.metrics.empty()) {
      VIC_ASSIGN_OR_RETURN(metrics_url_, metrics_.Serve(options_.metrics));
    }
    const std::string own = "unix:" + options_.socket.string();
    address_ = options_.listen.empty() ? own : options_.listen;
    // gRPC would take the socket from whoever has it.
    if (address_.starts_with("unix:") && os::IsListening(address_.substr(5))) {
      return absl::AlreadyExistsError(absl::StrCat("Cannot listen on ", address_, ": it is in use."));
    }

    KeepGrpcRunning();
    grpc::EnableDefaultHealthCheckService(true);
    EnableReflection();
    grpc::ServerBuilder builder;
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxCallsPerConnection);
    DropSilentConnections(options_.client_timeout, builder);
    int port = 0;
    const bool tcp = !address_.starts_with("unix:");
    VIC_ASSIGN_OR_RETURN(const std::string token, tcp ? ChooseToken(options_.token_file) : "");
    if (address_ != own)
      builder.AddListeningPort(
          address_, tcp ? RequireToken(token, token_known_) : grpc::InsecureServerCredentials(), &port);
    builder.AddListeningPort(own, grpc::InsecureServerCredentials());
    requests_.push_back(MakeEditService(world_, metrics_, options_.upload_bytes, Hooks()));
    requests_.push_back(MakeInspectService(world_, metrics_, Hooks()));
    requests_.push_back(MakeMaintainService(world_, Hooks()));
    requests_.push_back(MakeSurveyService(services_, Hooks()));
    requests_.push_back(MakeTraceService(Hooks()));
    for (const auto& service : requests_) builder.RegisterService(service.get());
    streams_ =
        std::make_unique<StreamService>(services_, options_.max_clients, options_.client_timeout, builder);
    {
      using std::filesystem::perms;
      const os::CreationLimit limit(options_.listen_group ? perms::owner_all | perms::group_all
                                                          : perms::owner_all);
      server_ = builder.BuildAndStart();
    }
    if (server_ == nullptr) {
      return absl::UnavailableError(
          absl::StrCat("Cannot listen on ", address_, ": it is in use, or cannot be created."));
    }
    streams_->Start();
    ActivityChanged();
    if (!tcp) return absl::OkStatus();
    address_ = absl::StrCat(address_.substr(0, address_.rfind(':')), ":", port);
    // A token that outlives the daemon is not left: after a crash, clients would send it to whoever takes the
    // port.
    absl::StatusOr<std::shared_ptr<void>> left = nullptr;
    if (options_.token_file.empty()) left = LeaveToken(address_, token);
    // The server runs by now, so it is too late to fail.
    if (!left.ok())
      Log(LogLevel::kWarning, "Clients will not find the token by themselves", {{"error", left.status()}});
    left_token_ = std::move(left).value_or(nullptr);
    token_known_ = true;
    return absl::OkStatus();
  }

  void Run() { loop_.Run(); }

  const std::string& address() const { return address_; }
  const std::string& metrics_url() const { return metrics_url_; }

 private:
  RequestHooks Hooks() {
    const auto count = [this](int change) {
      loop_.Post([this, change] {
        requests_under_way_ += change;
        ActivityChanged();
      });
    };
    return {.serve =
                [this, count](CallKind kind, absl::FunctionRef<absl::Status()> call) {
                  return call_limits_.Serve(kind, [&] {
                    count(+1);
                    absl::Status status = call();
                    count(-1);
                    return status;
                  });
                },
            .status = [this] { return ReadState().status; },
            .on_loop =
                [this](absl::FunctionRef<void(StreamService&)> work) {
                  return loop_.Call([&] { work(*streams_); });
                },
            .stop = [this] { loop_.Post([this] { Stop("request"); }); }};
  }

  // All but the store's figures. Any thread but the loop's.
  DaemonState ReadState() {
    const PayloadCache::Stats cache = cache_.stats();
    DaemonState state = {.cache_hits = cache.hits,
                         .cache_misses = cache.misses,
                         .batch_cache_capacity_bytes = options_.batch_cache_bytes};
    v1::GetStatusResponse& status = state.status;
    status.set_protocol_version(kProtocolVersion);
    status.set_version(VICINITY_VERSION);
    status.set_pid(os::ProcessId());
    status.set_world(PlainText(options_.folder.string()));
    status.set_on_demand(options_.on_demand);
    if (const Pack* pack = world_.store().pack()) {
      status.set_pack(PlainText(pack->folder().string()));
      status.set_pack_id(pack_id_);
    }
    status.set_cache_bytes(cache.bytes);
    status.set_cache_capacity_bytes(cache.capacity_bytes);
    const BatchCache::Stats batches = batches_.stats();
    status.set_batch_cache_bytes(batches.bytes);
    status.set_batches_baked(batches.baked);
    status.set_memory_bytes(os::ResidentMemoryBytes());
    loop_.Call([&] {
      state.unfinished_bakes = baker_.unfinished();
      status.set_address(PlainText(address_));
      status.set_metrics_url(metrics_url_);
      status.set_other_calls(requests_under_way_);
      status.set_objects_in_memory(hub_.objects());
      status.set_chunks_in_memory(hub_.chunks());
      streams_->ForEachSession([&](uint64_t id, const Session& session) {
        (*status.add_clients() = session.Status()).set_id(id);
        if (session.source() != nullptr) state.unfinished_bakes += session.source()->batches_to_bake();
      });
    });
    return state;
  }

  void ActivityChanged() {
    bool idle = requests_under_way_ == 0;
    uint64_t asked_bytes = 0;
    streams_->ForEachSession([&](uint64_t, const Session& session) {
      idle = false;
      asked_bytes = std::max(asked_bytes, session.ram_bytes());
    });
    const uint64_t capacity = std::max(options_.cache_bytes, std::min(asked_bytes, options_.max_cache_bytes));
    if (capacity != cache_capacity_) {
      cache_capacity_ = capacity;
      ResizeCache();
    }
    if (options_.idle_exit.count() > 0) {
      loop_.SetTimer(options_.idle_exit, [this, idle] {
        if (idle) Stop("idle");
      });
    }
  }

  // Growing is immediate. Shrinking may free gigabytes, which is no work for the loop.
  void ResizeCache() {
    if (cache_capacity_ >= cache_.stats().capacity_bytes) return cache_.SetCapacity(cache_capacity_);
    loop_.Offload(
        [this, capacity = cache_capacity_] {
          cache_.SetCapacity(capacity);
          os::TrimMemory();
        },
        [this] { ResizeCache(); });
  }

  void Stop(const char* reason) {
    if (stopper_.joinable()) return;
    Log(LogLevel::kInfo, "Stopping", {{"reason", reason}});
    if (!options_.on_demand) os::NotifySupervisor("STOPPING=1");
    left_token_.reset();  // While the port is ours, so the file is no successor's.
    streams_->Stop();
    // A collection would hold up the import that started it, and so the shutdown.
    no_collection_ = world_.collector().Pause();
    // The shutdown waits for calls that need the loop to end.
    stopper_ = std::thread([this] {
      server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
      loop_.Post([this] { loop_.Quit(); });
    });
  }

  const DaemonOptions& options_;
  World& world_;
  const std::string pack_id_ = world_.store().pack() != nullptr ? world_.store().pack()->files().Id() : "";
  uint64_t cache_capacity_ = options_.cache_bytes;
  PayloadCache cache_{world_.store(), cache_capacity_};
  BatchCache batches_{world_.store(), options_.batch_cache_bytes};
  Loop loop_{[this](std::chrono::duration<double> lag) { metrics_.ObserveLoopLag(lag); }};
  Metrics metrics_{[this] {
    DaemonState state = ReadState();
    state.store = ReadFigures(world_.store());
    return state;
  }};
  Upkeep upkeep_{world_, options_.scratch_lease, options_.page_out};
  ObjectHub hub_{loop_, world_.objects(), options_.page_out};
  Baker baker_;
  const Services services_{loop_,
                           baker_,
                           hub_,
                           world_,
                           cache_,
                           batches_,
                           metrics_,
                           options_.on_demand,
                           [this] { ActivityChanged(); }};
  CallLimits call_limits_{options_.max_clients};
  std::atomic<bool> token_known_ = false;  // Read on gRPC's threads.
  std::vector<std::unique_ptr<grpc::Service>> requests_;
  std::unique_ptr<StreamService> streams_;
  std::unique_ptr<grpc::Server> server_;
  std::shared_ptr<void> no_collection_;
  std::shared_ptr<void> left_token_;
  std::thread stopper_;
  std::string address_;
  std::string metrics_url_;
  int requests_under_way_ = 0;
};

}  // namespace

absl::Status RunDaemon(World& world, const DaemonOptions& options,
                       const std::function<void(const std::string&, const std::string&)>& on_ready) {
  Daemon daemon(world, options);
  VIC_RETURN_IF_ERROR(daemon.Listen());
  on_ready(daemon.address(), daemon.metrics_url());
  daemon.Run();
  return absl::OkStatus();
}

}  // namespace vicinity
