#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/globals.h"
#include "cli/json.h"
#include "cli/probe/settings.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::cli {

// A game client that is driven by lines of text, and prints events and replies as JSON lines. docs/cli.md has
// the language.
class Probe {
 public:
  // Prints nothing if it fails. An empty `overlay` is a scratch one.
  absl::Status Connect(const Globals& globals, const std::string& overlay);

  // `words` is not empty. A command that fails is a reply; this fails only if it cannot print.
  absl::Status Execute(const std::vector<std::string>& words);

 private:
  // The fields that a reply has besides "reply" and "ok".
  using Reply = absl::StatusOr<Json>;
  using Arguments = std::span<const std::string>;

  static constexpr std::chrono::seconds kPatience{30};
  static constexpr uint32_t kObjectSlots = 32768;
  static constexpr uint32_t kAreaSlots = 4096;
  static constexpr uint32_t kBatchSlots = 32768;

  struct NamedViewer {
    ViewerSetup setup;
    // Added to the client by the first `set` or `at`, so that the SDK checks each setting on its own line.
    Viewer viewer;
    std::optional<Vec3> position;
    // Made while it has no position. The client holds them for it until then.
    std::set<std::string> early_claims;
  };

  Reply Dispatch(const std::string& name, Arguments arguments);

  Reply Choose(Arguments arguments);
  Reply At(Arguments arguments);
  Reply Velocity(Arguments arguments);
  Reply Leave(Arguments arguments);
  Reply Set(Arguments arguments);
  Reply Settle(Arguments arguments);
  Reply Height(Arguments arguments);
  Reply Ready(Arguments arguments);
  Reply ShowStats(Arguments arguments);
  Reply ShowMap(Arguments arguments);
  Reply EditHeight(Arguments arguments);
  Reply AddRegion(Arguments arguments);
  Reply RemoveRegion(Arguments arguments);
  Reply Switch(Arguments arguments);
  Reply Put(Arguments arguments);
  Reply Remove(Arguments arguments);
  Reply Move(Arguments arguments);
  Reply FlushMoves(Arguments arguments);
  Reply Claim(Arguments arguments);
  Reply Release(Arguments arguments);
  Reply ShowObject(Arguments arguments);
  Reply Follow(Arguments arguments);
  Reply Unfollow(Arguments arguments);
  Reply Assign(Arguments arguments);
  Reply OpenArea(Arguments arguments) { return Control(arguments[0], &Client::OpenArea); }
  Reply CloseArea(Arguments arguments) { return Control(arguments[0], &Client::CloseArea); }
  Reply AutoArea(Arguments arguments) { return Control(arguments[0], &Client::AutoArea); }
  Reply SetGroup(Arguments arguments);
  Reply MoveArea(Arguments arguments);
  Reply ShowArea(Arguments arguments);
  Reply ShowAreas(Arguments arguments);
  Reply Fell(Arguments arguments);
  Reply Restore(Arguments arguments);
  Reply Plant(Arguments arguments);
  Reply ShowInstances(Arguments arguments);

  // Fails if there is no such area.
  absl::StatusOr<Area> FetchArea(const std::string& name);
  Reply Control(const std::string& name, Status (Client::*control)(const std::string&));

  // Those that are not given are 0.
  static absl::StatusOr<std::array<double, 3>> ParseNumbers(Arguments words);
  static absl::StatusOr<Vec3> ParseVector(Arguments words);
  // Polls until the request is done.
  Reply Await(const Request& request);
  // False if `done` still does not hold after kPatience.
  bool PollUntil(const std::function<bool()>& done);

  // Adds the viewer to the client, unless it is there.
  absl::Status Add(NamedViewer& named);
  absl::Status AdoptEarlyClaims(NamedViewer& named);
  absl::Status DropEarlyClaim(NamedViewer& named, const std::string& id);
  std::string NameOf(const vic_viewer& handle) const;
  // The current viewer, if it has a position.
  absl::StatusOr<NamedViewer*> Placed();
  void Poll();
  void Record(const Event& event);
  absl::Status Flush();

  std::unique_ptr<Client> client_;
  std::map<std::string, NamedViewer> viewers_;
  // By index and generation. Removed viewers stay, as events about them are still to come.
  std::map<std::pair<uint32_t, uint32_t>, std::string> names_;
  std::map<uint32_t, vic_item> shown_batches_;  // By slot.
  std::string current_ = "main";
  std::string unprinted_;
  vic_request awaited_ = 0;
  std::optional<absl::Status> outcome_;
  bool polled_ = false;       // During this command.
  std::string lost_because_;  // Empty while connected.
};

}  // namespace vicinity::cli
