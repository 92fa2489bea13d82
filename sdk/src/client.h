#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "sdk/src/area_book.h"
#include "sdk/src/link.h"
#include "sdk/src/move_sync.h"
#include "sdk/src/viewers.h"
#include "sdk/src/writer.h"

namespace vicinity::sdk {

inline constexpr uint32_t kMaxEventsPerPoll = 65536;

// A client as its game sees it, from poll to poll. Game thread only. Arguments have been checked, as far as
// that is possible without the terrain.
class Client {
 public:
  Client(const vic_client_options& options, const vic_settings& settings, const Reach& default_reach);

  // These may allocate, and wait for a moment.
  absl::Status SetSettings(const vic_settings& settings);
  absl::StatusOr<vic_viewer> AddViewer(const char* name, const Reach& reach);
  absl::Status SetReach(vic_viewer viewer, const Reach& reach);
  void RemoveViewer(vic_viewer viewer);
  void SetRules(vic_viewer viewer, std::vector<ObjectRule> rules);
  absl::Status SetClaim(vic_viewer viewer, const ItemKey& key, bool claimed);
  absl::Status Follow(vic_viewer viewer, const std::optional<ItemKey>& object);
  absl::Status SetAreaMode(const ItemKey& area, AreaMode mode);
  absl::Status SetAreaGroup(const std::string& group, bool on);
  void Wait(std::chrono::milliseconds timeout);
  Writer& writer() { return writer_; }

  // The rest is frame-safe.
  void Move(vic_viewer viewer, const glm::dvec3& position, const glm::dvec3& velocity);
  void SetZoom(vic_viewer viewer, double zoom);
  void Sync();
  std::span<const vic_event> Poll();

  bool Ready(vic_viewer viewer) const;
  vic_stats stats() const;
  const vic_settings& settings() const { return requests_.settings; }
  const Host& host() const { return host_; }
  const Reach& default_reach() const { return default_reach_; }
  const Viewers& viewers() const { return viewers_; }
  const RegionTable& regions() const { return *table_; }
  const ItemTable& items(ItemKind kind) const { return *items_[kind]; }
  const AreaBook& areas() const { return areas_; }
  bool terrain_known() const { return terrain_known_; }
  // Null if the terrain is not known yet, or the world has none.
  const Layout* layout() const { return layout_.get(); }

 private:
  // Whether the pool could follow if `seat`, which may be the next new one, had this reach.
  absl::Status CheckSeat(uint32_t seat, const Reach& reach) const;
  // Makes room for the events of polls, and for moves.
  void Reserve(const vic_settings& settings);
  // Both leave the requests in the mailbox. The first waits for its lock; the second may leave it to the next
  // poll.
  void PublishNow();
  void TryPublish();
  // Needs the mailbox's lock. Returns whether the link has to be woken.
  bool Publish();
  // Needs the mailbox's lock.
  void TakeReport();
  void Apply(Notice& notice);
  void ApplyChanges(Notice& notice);
  void ReportPool(ItemKind kind);
  void MoveFollowers();
  // Whether a viewer that has its ground is ready, whatever its bounds say.
  bool GroundSuffices() const {
    return layout_ != nullptr && (!has_objects_ || requests_.settings.object_slots == 0);
  }
  void ReportDone();
  // Adds the events that follow from the state, not from one notice.
  void ReportChanges();

  bool BudgetNews() const;
  vic_event& AddEvent(uint32_t type);
  vic_event& AddRegionEvent(uint32_t type, const RegionData& region);

  const Host host_;
  const Reach default_reach_;
  Mailbox mailbox_;
  Requests requests_;
  Viewers viewers_;
  uint64_t published_command_ = 0;
  bool urgent_ = false;  // What is not published yet should not wait for the link's next look.

  bool news_since_wait_ = false;  // For the link.

  uint64_t polls_ = 0;
  Notices aging_;          // Applied, and kept until nothing can be reading what they retire.
  size_t aging_room_ = 0;  // Those among them that free room.
  std::pmr::vector<vic_event> events_;
  std::pmr::vector<vic_event> larger_events_;  // For the next poll, if it is larger.
  MoveSync move_sync_;

  bool terrain_known_ = false;
  std::shared_ptr<const Layout> layout_;
  std::shared_ptr<RegionTable> table_;
  uint32_t last_generation_ = 0;
  ByKind<std::shared_ptr<ItemTable>> items_;
  AreaBook areas_;
  bool has_objects_ = false;
  vic_stats stats_{};
  Report report_;
  bool drained_ = false;  // The last poll left the inbox empty.
  Message advice_{};
  uint32_t told_advice_ = 0;

  // Last, so that their threads end first. The writer's last requests may need the link to start a daemon.
  std::optional<Link> link_;
  Writer writer_{host_, mailbox_.game_signal};
};

}  // namespace vicinity::sdk
