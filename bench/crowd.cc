// crowd: the flat, spread-out scene of object_scene.h through the daemon, on one named overlay. Each of 20
// clients has a thread, 50 viewers with a sensor of 100 m and the default hysteresis, and 500 of the moving
// objects. At every tick it moves all of those, and it polls whenever something arrives.
//
// Each time runs from when a tick was due until a client has polled an event that the tick caused:
// - An object's move, at each client that holds it. Y, which the sensors ignore, carries the tick. If several
//   moves come as one, each counts with its own time.
// - A static object's entering or leaving a viewer, from the tick at which that crossed the line.
// After each run the clients settle, and what each viewer holds, and where, is compared with brute force.
// There is no peer; the ratio is to one tick.

#include <algorithm>
#include <array>
#include <cmath>
#include <future>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "bench/daemon_process.h"
#include "bench/object_client.h"
#include "bench/object_scene.h"
#include "bench/object_world.h"
#include "bench/scenarios.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr int kClients = 20;
constexpr int kViewersEach = ObjectScene::kViewers / kClients;
constexpr int kMovingEach = ObjectScene::kMoving / kClients;
constexpr int kRuns = 5;
constexpr uint32_t kSlots = 32768;
constexpr int kTicksInRun = 100;
constexpr std::chrono::milliseconds kTick(50);
static_assert(kTick == std::chrono::duration<double>(ObjectScene::kTickSeconds));
constexpr double kHysteresis = 0.25;
constexpr double kOuterRadius = ObjectScene::kRadius * (1 + kHysteresis);
constexpr double kMetresUpPerTick = 1.0 / 1024;
constexpr char kOverlay[] = "crowd";

struct Run {
  int first_tick = 0;
  Clock::time_point start;

  int last_tick() const { return first_tick + kTicksInRun - 1; }
  Clock::time_point Due(int tick) const { return start + (tick - first_tick) * kTick; }
};

struct Times {
  Samples moves;
  Samples crossings;
};

// One client and its share of the scene.
class Server {
 public:
  Server(const ObjectScene& scene, int number) : scene_(scene), number_(number) {}

  absl::Status Start(const std::string& address) {
    VIC_ASSIGN_OR_RETURN(client_, Connect({.address = address,
                                           .name = absl::StrCat("server ", number_),
                                           .overlay = kOverlay,
                                           .viewer_count = kViewersEach,
                                           .settings = {.events_per_poll = 16384, .object_slots = kSlots}}));
    for (int i = 0; i < kViewersEach; ++i) {
      Viewer& viewer = viewers_.emplace_back(client_->AddViewer());
      VIC_RETURN_IF_ERROR(FromSdk(viewer.status()));
      VIC_RETURN_IF_ERROR(FromSdk(
          viewer.SetRule({.dimensions = 2, .radius = ObjectScene::kRadius, .hysteresis = kHysteresis})));
      viewer_of_handle_.resize(std::max<size_t>(viewer_of_handle_.size(), viewer.handle().index + 1));
      viewer_of_handle_[viewer.handle().index] = i;
    }
    for (int i = 0; i < kMovingEach; ++i) ids_.push_back(ObjectId(std::to_string(number_ * kMovingEach + i)));
    return Move(0);
  }

  absl::Status Play(const Run& run) {
    run_ = run;
    move_times_.clear();
    crossing_times_ = {};
    for (int tick = run.first_tick; tick <= run.last_tick() + 1;) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(run.Due(tick) - Clock::now());
      if (left.count() > 0) {
        client_->Wait(left);
      } else {
        if (tick <= run.last_tick()) VIC_RETURN_IF_ERROR(Move(tick));
        ++tick;
      }
      VIC_RETURN_IF_ERROR(Poll());
    }
    return Settle();
  }

  absl::Status Settle() {
    client_->Sync();
    return PollUntilSettled(*client_, [this] { return Poll(); });
  }

  absl::Status Check() const {
    if (!fault_.ok()) return fault_;
    std::vector<glm::dvec3> objects(ObjectScene::kObjects);
    for (int object = 0; object < ObjectScene::kObjects; ++object)
      objects[object] = scene_.ObjectAt(object, tick_);
    for (int i = 0; i < kViewersEach; ++i) {
      const glm::dvec3 viewer = ViewerAt(i, tick_);
      for (int object = 0; object < ObjectScene::kObjects; ++object) {
        if (ObjectScene::Distance(viewer, objects[object]) <= ObjectScene::kRadius &&
            !held_[i].contains(object))
          return Fault(i, "lacks", object);
      }
      for (const int object : held_[i]) {
        if (ObjectScene::Distance(viewer, objects[object]) > kOuterRadius)
          return Fault(i, "still holds", object);
        const Object held =
            client_->Object(client_->FindObject(ObjectId(std::to_string(object))).value_or(vic_item{}));
        if (!held || held.position.x != objects[object].x || held.position.z != objects[object].z)
          return Fault(i, "has the wrong position for", object);
      }
    }
    return absl::OkStatus();
  }

  Times times() const {
    Times times = {.crossings = crossing_times_};
    for (const auto& [milliseconds, count] : move_times_) times.moves.Add(milliseconds, count);
    return times;
  }

 private:
  glm::dvec3 ViewerAt(int viewer, int tick) const {
    return scene_.ViewerAt(number_ * kViewersEach + viewer, tick);
  }

  absl::Status Fault(int viewer, const char* verb, int object) const {
    return absl::InternalError(absl::StrCat("At tick ", tick_, ", viewer ", number_ * kViewersEach + viewer,
                                            " ", verb, " object ", object, "."));
  }

  absl::Status Move(int tick) {
    tick_ = tick;
    for (int i = 0; i < kViewersEach; ++i) {
      const glm::dvec3 at = ViewerAt(i, tick);
      const glm::dvec3 velocity = (ViewerAt(i, tick + 1) - at) / ObjectScene::kTickSeconds;
      VIC_RETURN_IF_ERROR(FromSdk(viewers_[i].MoveTo({at.x, 0, at.z}, {velocity.x, 0, velocity.z})));
    }
    for (int i = 0; i < kMovingEach; ++i) {
      const glm::dvec3 at = scene_.ObjectAt(number_ * kMovingEach + i, tick);
      VIC_RETURN_IF_ERROR(FromSdk(client_->MoveObject(ids_[i], {at.x, tick * kMetresUpPerTick, at.z})));
    }
    return absl::OkStatus();
  }

  void Handle(const Event& event) {
    if (event.type == VIC_EVENT_LOAD) in_slot_[event.item.slot] = NumberOf(event.object());
    if (event.type == VIC_EVENT_ENTER || event.type == VIC_EVENT_LEAVE) {
      const int object = in_slot_[event.item.slot];
      const int viewer = viewer_of_handle_[event.viewer.index];
      const bool enters = event.type == VIC_EVENT_ENTER;
      if (enters ? !held_[viewer].insert(object).second : held_[viewer].erase(object) == 0)
        fault_.Update(Fault(viewer, "got the same event twice for", object));
      if (tick_ > 0 && object >= ObjectScene::kMoving) TimeCrossing(viewer, object, enters);
    } else if (event.type == VIC_EVENT_LOAD || event.type == VIC_EVENT_MOVE) {
      const auto tick = static_cast<int>(event.object().position.y / kMetresUpPerTick);
      const int seen = std::exchange(seen_[event.item.slot], static_cast<int16_t>(tick));
      for (int moved = seen + 1; event.type == VIC_EVENT_MOVE && moved <= tick; ++moved)
        ++polled_moves_.at(moved - run_.first_tick);
    }
  }

  // Counts the moves of a poll as of its end.
  void TimeMoves() {
    for (int tick = 0; tick < kTicksInRun; ++tick) {
      if (const size_t count = std::exchange(polled_moves_[tick], 0))
        move_times_.emplace_back(MillisecondsSince(run_.Due(run_.first_tick + tick)), count);
    }
  }

  absl::Status Poll() {
    absl::Status status = PollObjects(*client_, handler_);
    TimeMoves();
    return status;
  }

  void TimeCrossing(int viewer, int object, bool enters) {
    const glm::dvec3 position = scene_.ObjectAt(object, 0);
    const auto crossed = [&](int tick) {
      const double distance = ObjectScene::Distance(ViewerAt(viewer, tick), position);
      return enters ? distance <= ObjectScene::kRadius : distance > kOuterRadius;
    };
    for (int tick = tick_; tick >= run_.first_tick; --tick) {
      if (crossed(tick) && !crossed(tick - 1)) return crossing_times_.Add(MillisecondsSince(run_.Due(tick)));
    }
    fault_.Update(Fault(viewer, "had no reason to gain or lose", object));
  }

  const ObjectScene& scene_;
  const int number_;
  const EventHandler handler_ = [this](const Event& event) { Handle(event); };
  std::unique_ptr<Client> client_;
  std::vector<Viewer> viewers_;
  std::vector<int> viewer_of_handle_;
  std::vector<Id> ids_;
  std::array<int, kSlots> in_slot_{};
  std::array<absl::flat_hash_set<int>, kViewersEach> held_;
  std::array<int16_t, kSlots> seen_{};              // The tick of the last pose polled.
  std::array<size_t, kTicksInRun> polled_moves_{};  // In this poll, by tick.
  Run run_;
  int tick_ = 0;
  std::vector<std::pair<double, size_t>> move_times_;  // With how many took that long.
  Samples crossing_times_;
  absl::Status fault_;
};

using Servers = std::vector<std::unique_ptr<Server>>;

absl::Status OnEveryThread(const Servers& servers, const std::function<absl::Status(Server&)>& work) {
  std::vector<std::future<absl::Status>> results;
  for (const auto& server : servers)
    results.push_back(std::async(std::launch::async, work, std::ref(*server)));
  absl::Status status;
  for (auto& result : results) status.Update(result.get());
  return status;
}

// Drops the moves that an earlier benchmark left.
absl::Status DiscardOverlay(const std::string& address) {
  VIC_ASSIGN_OR_RETURN(const auto client, Connect({.address = address, .overlay = kOverlay}));
  VIC_RETURN_IF_ERROR(FromSdk(client->DiscardOverlay(kOverlay)));
  return SettleObjects(*client, [](const Event& /*event*/) {});
}

}  // namespace

absl::StatusOr<Report> RunCrowd(const Workspace& workspace) {
  const ObjectScene scene(2, ObjectScene::Viewers::kSpread);
  const auto position = [&](int object) { return scene.ObjectAt(object, 0); };
  VIC_ASSIGN_OR_RETURN(const CachedWorld world,
                       OpenObjectWorld(workspace, {"crowd", ObjectScene::kObjects, position}));
  VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(world.path));
  VIC_RETURN_IF_ERROR(DiscardOverlay(daemon->address()));

  Servers servers;
  const Clock::time_point connecting = Clock::now();
  for (int number = 0; number < kClients; ++number)
    VIC_RETURN_IF_ERROR(
        servers.emplace_back(std::make_unique<Server>(scene, number))->Start(daemon->address()));
  VIC_RETURN_IF_ERROR(OnEveryThread(servers, &Server::Settle));
  const double fill = MillisecondsSince(connecting);
  VIC_RETURN_IF_ERROR(OnEveryThread(servers, &Server::Check));

  Samples p99s;
  Samples daemon_cpu;
  Samples client_cpu;
  Times total;
  for (int number = 0; number < kRuns; ++number) {
    const Run run = {1 + number * kTicksInRun, Clock::now() + 2 * kTick};
    const double daemon_before = CpuMilliseconds(daemon->pid());
    const double clients_before = CpuMilliseconds();
    VIC_RETURN_IF_ERROR(OnEveryThread(servers, [&](Server& server) { return server.Play(run); }));
    // Only now have all the moves been acknowledged.
    VIC_RETURN_IF_ERROR(OnEveryThread(servers, &Server::Settle));
    daemon_cpu.Add((CpuMilliseconds(daemon->pid()) - daemon_before) / kTicksInRun);
    client_cpu.Add((CpuMilliseconds() - clients_before) / kTicksInRun);
    VIC_RETURN_IF_ERROR(OnEveryThread(servers, &Server::Check));
    Samples all;
    for (const auto& server : servers) {
      const Times times = server->times();
      all.Add(times.moves);
      all.Add(times.crossings);
      total.moves.Add(times.moves);
      total.crossings.Add(times.crossings);
    }
    p99s.Add(all.Percentile(99));
  }
  const auto each_tick = [](const Samples& samples) {
    return std::round(static_cast<double>(samples.size()) / (kRuns * kTicksInRun));
  };
  return Report{"ms",
                p99s.Median(),
                static_cast<double>(kTick.count()),
                {{"runs", "runs", kRuns},
                 {"ours_best", "p99 of the best run", p99s.Min(), "ms"},
                 {"ours_worst", "p99 of the worst run", p99s.Max(), "ms"},
                 {"moves", "moves that reach a client, each tick", each_tick(total.moves)},
                 {"move_median", "their median", total.moves.Median(), "ms"},
                 {"move_p99", "their p99", total.moves.Percentile(99), "ms"},
                 {"crossings", "static objects that enter or leave, each tick", each_tick(total.crossings)},
                 {"crossing_median", "their median", total.crossings.Median(), "ms"},
                 {"crossing_p99", "their p99", total.crossings.Percentile(99), "ms"},
                 {"daemon_cpu", "CPU time a tick, the daemon", daemon_cpu.Median(), "ms"},
                 {"client_cpu", "CPU time a tick, all clients", client_cpu.Median(), "ms"},
                 {"fill", "from connecting until all are settled", fill, "ms"},
                 {"daemon_memory", "the daemon's peak memory", PeakMegabytes(daemon->pid()), "MB"}},
                "one tick"};
}

}  // namespace vicinity::bench
