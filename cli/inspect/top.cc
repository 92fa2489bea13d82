#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <memory>

#include "absl/strings/str_cat.h"
#include "cli/daemon_calls.h"
#include "cli/inspect/client_choice.h"
#include "cli/inspect/commands.h"
#include "cli/inspect/status_json.h"
#include "cli/inspect/terminal.h"
#include "cli/inspect/top_frame.h"
#include "cli/output.h"
#include "common/os_terminal.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPlainColumns = 100;
constexpr int kPlainRows = 50;
constexpr int kLevelsWithoutTerrain = 12;

struct Arguments {
  std::string client;
  std::string viewer;
  std::string kind = "region";
  int64_t level = 0;
  double interval = 0.5;
  bool once = false;
};

class Top {
 public:
  Top(Globals globals, const Arguments& arguments) : globals_(std::move(globals)), arguments_(arguments) {}

  absl::Status Start() {
    VIC_ASSIGN_OR_RETURN(state_.kind, ReadKind(arguments_.kind));
    if (state_.kind == ItemKind::kAsset) return UsageError("Assets have no place on the map.");
    state_.level = static_cast<int>(arguments_.level);
    VIC_ASSIGN_OR_RETURN(globals_, KeepToDaemon(globals_));
    VIC_ASSIGN_OR_RETURN(state_.status, GetStatus(globals_));
    if (!arguments_.client.empty()) {
      VIC_ASSIGN_OR_RETURN(state_.client, ChooseClient(state_.status, arguments_.client));
    }
    if (!arguments_.viewer.empty() && !ChooseViewer(arguments_.viewer))
      return absl::NotFoundError(absl::StrCat("There is no viewer \"", PlainText(arguments_.viewer), "\"."));
    return Refresh();
  }

  absl::Status PrintOnce() const {
    if (!globals_.json)
      return Print(
          PlainFrame(TopFrame(state_, kPlainColumns - 20, kPlainRows, /*live=*/false), kPlainColumns));
    Json items = Json::Array();
    for (const v1::ItemStatus& item : state_.items.items()) {
      items.Append(Json::Object({{"state", StateName(item.state())},
                                 {"level", item.level()},
                                 {"min", Json::Array({item.min().x(), item.min().z()})},
                                 {"max", Json::Array({item.max().x(), item.max().z()})}}));
    }
    Json json = StatusJson(state_.status);
    json.Set("map", state_.ChosenClient() == nullptr
                        ? Json(nullptr)
                        : Json::Object({{"client", state_.client},
                                        {"kind", KindName(state_.kind)},
                                        {"items", items},
                                        {"truncated", state_.items.truncated()}}));
    return Print(json.Line());
  }

  absl::Status Run() {
    VIC_ASSIGN_OR_RETURN(const std::unique_ptr<Terminal> terminal, Terminal::Open());
    const auto interval =
        std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(arguments_.interval));
    while (true) {
      terminal->Draw(TopFrame(state_, terminal->columns(), terminal->rows(), /*live=*/true));
      const int key = terminal->AwaitKey(interval);
      if (key == 'q' || key == 'Q') return absl::OkStatus();
      Press(key);
      const absl::Status fresh = Refresh();
      state_.trouble = absl::IsUnavailable(fresh) ? "The daemon is not running. Waiting for it."
                                                  : std::string(fresh.message());
      if (!fresh.ok()) state_.status.clear_clients();
    }
  }

 private:
  // Of the chosen client if there is one, and else of any.
  bool ChooseViewer(const std::string& name) {
    for (const v1::ClientStatus& client : state_.status.clients()) {
      const auto found = std::ranges::find(client.viewers(), name, &v1::ViewerStatus::name);
      if (found == client.viewers().end() || (state_.client != 0 && state_.client != client.id())) continue;
      state_.client = client.id();
      state_.viewer = static_cast<int>(found - client.viewers().begin());
      return true;
    }
    return false;
  }

  void Press(int key) {
    const auto& clients = state_.status.clients();
    if (key == Terminal::kUp) --state_.viewer;
    if (key == Terminal::kDown) ++state_.viewer;
    if (key == '+' || key == '=') --state_.level;
    if (key == '-') ++state_.level;
    if (key == 'k') {
      state_.kind =
          state_.kind == ItemKind::kBatch ? ItemKind::kRegion : kItemKinds[static_cast<size_t>(state_.kind)];
    }
    if (key == '\t' && !clients.empty()) {
      const auto next = std::ranges::upper_bound(clients, state_.client, {}, &v1::ClientStatus::id);
      state_.client = (next != clients.end() ? next : clients.begin())->id();
      state_.viewer = 0;
    }
  }

  absl::Status Refresh() {
    VIC_ASSIGN_OR_RETURN(state_.status, GetStatus(globals_));
    MeasureRates();
    VIC_ASSIGN_OR_RETURN(const v1::GetInfoResponse info, GetInfo(globals_));
    state_.grid = info.has_terrain() ? std::optional(FromProto(info.terrain().grid())) : std::nullopt;
    state_.level =
        std::clamp(state_.level, 0, (state_.grid ? state_.grid->LevelCount() : kLevelsWithoutTerrain) - 1);
    state_.items.Clear();
    if (state_.status.clients().empty()) return absl::OkStatus();
    if (state_.ChosenClient() == nullptr) state_.client = state_.status.clients(0).id();
    state_.viewer = std::clamp(state_.viewer, 0, std::max(0, state_.ChosenClient()->viewers_size() - 1));
    v1::ListItemsRequest request;
    request.set_client(state_.client);
    request.add_kinds(static_cast<v1::Kind>(state_.kind));
    VIC_ASSIGN_OR_RETURN(state_.items, ListItems(globals_, request));
    return absl::OkStatus();
  }

  void MeasureRates() {
    const double seconds = std::chrono::duration<double>(Clock::now() - measured_at_).count();
    // Keys come faster than a rate can be told.
    if (seconds < arguments_.interval / 2) return;
    measured_at_ = Clock::now();
    const std::map<uint64_t, uint64_t> before = std::exchange(sent_, {});
    state_.bytes_per_second.clear();
    for (const v1::ClientStatus& client : state_.status.clients()) {
      sent_[client.id()] = client.sent_bytes();
      if (const auto last = before.find(client.id());
          last != before.end() && last->second <= client.sent_bytes())
        state_.bytes_per_second[client.id()] =
            static_cast<double>(client.sent_bytes() - last->second) / seconds;
    }
  }

  Globals globals_;
  const Arguments& arguments_;
  TopState state_;
  std::map<uint64_t, uint64_t> sent_;
  Clock::time_point measured_at_;
};

absl::Status RunTop(const Globals& globals, const Arguments& arguments) {
  const char* kind = std::getenv("TERM");
  const bool live = !arguments.once && !globals.json && os::StandardOutputIsTerminal() && kind != nullptr &&
                    std::string_view(kind) != "dumb";
  // A plain frame is UTF-8, like all other output.
  static_cast<void>(std::setlocale(LC_CTYPE, live ? "" : "C.UTF-8"));
  Top top(globals, arguments);
  VIC_RETURN_IF_ERROR(top.Start());
  return live ? top.Run() : top.PrintOnce();
}

}  // namespace

void AddTop(Command& program, const Globals& globals) {
  const auto arguments = std::make_shared<Arguments>();
  Command command =
      program.Subcommand("top", "Watch clients, slots and queues live, with a map of what is resident",
                         "vicinity -w island top");
  command.Option("--client", "NAME|ID", arguments->client, "The client to start with (default: the first)");
  command.Option("--viewer", "NAME", arguments->viewer, "The viewer to start with (default: its first)");
  command.Option("--kind", "KIND", arguments->kind,
                 "What the map shows: region (the default), area, object or batch");
  command.Option("--level", "N", arguments->level, 0, 31,
                 "A cell of the map is one region of this level (default: 0)");
  command.Option("--interval", "SECONDS", arguments->interval, 0.05, 3600,
                 "Between two frames (default: 0.5)");
  command.Flag("--once", arguments->once, "Print one plain frame, as it does when piped");
  command.Action([&globals, arguments] { return RunTop(globals, *arguments); });
}

}  // namespace vicinity::cli
