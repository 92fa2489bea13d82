#include "cli/inspect/top_frame.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/overlay_name.h"
#include "proto/convert.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using absl::StrCat;
using absl::StrFormat;

std::string Milliseconds(double seconds) {
  return seconds >= 10 ? StrFormat("%.0f s", seconds)
                       : StrFormat("%.*f ms", seconds < 0.01 ? 1 : 0, seconds * 1e3);
}

// Adds the rows around the chosen one, under a heading that says how many are left out.
void AddTable(Frame& frame, std::string heading, const Frame& rows, int chosen, int most) {
  const int count = static_cast<int>(rows.size());
  if (count > most) heading += StrFormat(" (%d of %d)", most, count);
  frame.push_back({{std::move(heading), Style::kHeading}});
  const int first = std::clamp(chosen - most / 2, 0, std::max(0, count - most));
  frame.insert(frame.end(), rows.begin() + first, rows.begin() + std::min(count, first + most));
}

Span Name(bool chosen, const std::string& text, int columns) {
  return {Fit((chosen ? "> " : "  ") + text, columns), chosen ? Style::kChosen : Style::kPlain};
}

void AddClients(Frame& frame, const TopState& state, int most) {
  Frame rows;
  int chosen = 0;
  for (const v1::ClientStatus& client : state.status.clients()) {
    if (client.id() == state.client) chosen = static_cast<int>(rows.size());
    const auto rate = state.bytes_per_second.find(client.id());
    rows.push_back(
        {Name(client.id() == state.client, StrCat(client.id(), " ", client.name()), 16),
         {StrFormat(" %7d %7d", client.queued(), client.loading()),
          client.queued() > 0 ? Style::kBusy : Style::kPlain},
         {StrFormat(" %7d", client.unplaced()), client.unplaced() > 0 ? Style::kBad : Style::kPlain},
         {StrFormat(" %8s %8s %11s  %s%s", Milliseconds(client.median_latency_seconds()),
                    Milliseconds(client.worst_latency_seconds()),
                    rate == state.bytes_per_second.end()
                        ? "-"
                        : FormatBytes(static_cast<uint64_t>(rate->second)) + "/s",
                    IsScratch(client.overlay()) ? "scratch" : client.overlay(),
                    client.paused() ? ", paused" : "")}});
  }
  AddTable(frame, "CLIENT            QUEUED LOADING NO ROOM  LATENCY    WORST        SENT  OVERLAY", rows,
           chosen, most);
}

void AddViewers(Frame& frame, const TopState& state, const v1::ClientStatus& client, int most) {
  Frame rows;
  for (const v1::ViewerStatus& viewer : client.viewers()) {
    const v1::Vec3& at = viewer.position();
    rows.push_back({Name(&viewer == state.ChosenViewer(), viewer.name(), 16),
                    {StrFormat(" %10.1f %8.1f %10.1f %6.1f %8d  ", at.x(), at.y(), at.z(),
                               glm::length(FromProto(viewer.velocity())), viewer.distance())},
                    viewer.ready()
                        ? Span{"ready", Style::kGood}
                        : Span{StrFormat("waits %.1f s", viewer.not_ready_seconds()), Style::kBad}});
  }
  AddTable(frame, "VIEWER                    X        Y          Z    M/S DISTANCE  STATE", rows,
           state.viewer, most);
}

void AddPools(Frame& frame, const v1::ClientStatus& client) {
  constexpr int kBar = 20;
  frame.push_back({{"POOL     USE                               SLOTS  BYTES", Style::kHeading}});
  for (const v1::PoolStatus& pool : client.pools()) {
    double use = static_cast<double>(pool.resident_items()) / std::max(1U, pool.slots());
    std::string bytes = FormatBytes(pool.resident_bytes());
    if (pool.capacity_bytes() > 0) {
      use = std::max(use,
                     static_cast<double>(pool.resident_bytes()) / static_cast<double>(pool.capacity_bytes()));
      bytes += " of " + FormatBytes(pool.capacity_bytes());
    }
    const int filled = static_cast<int>(std::ceil(std::min(use, 1.0) * kBar));
    frame.push_back({{StrFormat("  %-7s[", KindName(FromProto(pool.kind())))},
                     {Fit(std::string(filled, '|'), kBar), use > 0.9 ? Style::kBusy : Style::kGood},
                     {StrFormat("] %16s  %s", StrCat(pool.resident_items(), " of ", pool.slots()), bytes)}});
  }
}

}  // namespace

const v1::ClientStatus* TopState::ChosenClient() const {
  const auto found = std::ranges::find(status.clients(), client, &v1::ClientStatus::id);
  return found == status.clients().end() ? nullptr : &*found;
}

const v1::ViewerStatus* TopState::ChosenViewer() const {
  const v1::ClientStatus* chosen = ChosenClient();
  return chosen != nullptr && viewer < chosen->viewers_size() ? &chosen->viewers(viewer) : nullptr;
}

Frame TopFrame(const TopState& state, int columns, int rows, bool live) {
  const v1::GetStatusResponse& status = state.status;
  Frame frame = {{{status.world(), Style::kHeading}},
                 {{StrFormat("Daemon %d uses %s. Cache %s of %s, batches %s, %d objects.", status.pid(),
                             FormatBytes(status.memory_bytes()), FormatBytes(status.cache_bytes()),
                             FormatBytes(status.cache_capacity_bytes()),
                             FormatBytes(status.batch_cache_bytes()), status.objects_in_memory())}}};
  if (!state.trouble.empty()) frame[1] = {{state.trouble, Style::kBad}};
  const int body = live ? rows - 1 : rows;
  const int most = live ? std::max(1, (rows - 12) / 6) : rows;
  const auto add_gap = [&] {
    if (rows >= 32) frame.emplace_back();
  };
  add_gap();
  if (const v1::ClientStatus* client = state.ChosenClient()) {
    AddClients(frame, state, most);
    add_gap();
    AddViewers(frame, state, *client, most);
    add_gap();
    AddPools(frame, *client);
    add_gap();
    constexpr int kPlainMapRows = 19;
    const Frame map = TopMap(state, columns, live ? body - static_cast<int>(frame.size()) : kPlainMapRows);
    frame.insert(frame.end(), map.begin(), map.end());
  } else {
    frame.push_back({{"No client is connected."}});
  }
  if (!live) return frame;
  frame.resize(std::max(body, 0));
  frame.push_back({{"q quit   Up, Down viewer   Tab client   k kind   +, - zoom", Style::kDim}});
  return frame;
}

}  // namespace vicinity::cli
