#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "daemon/feeds/area_items.h"
#include "daemon/feeds/object_feed.h"
#include "daemon/interest/area_gate.h"
#include "proto/batch_id.h"

namespace vicinity {

// An area that is not closed. It is loading unless it is open or has an error.
struct AreaStatus {
  std::string name;
  bool open = false;
  std::string error;

  friend bool operator==(const AreaStatus&, const AreaStatus&) = default;
};

// Adds areas and their stand-ins to the objects that one client's stream is fed, and places the objects of
// areas in the world. An area's list of objects is read off the same space that describes them, so the two
// never disagree. It must outlive the stream. Loop thread only.
//
//   AreaFeed areas(objects, view, filter, grid, wake);
//   ClientStream stream(areas.policies(), source, &areas);
//   areas.Attach(stream);
class AreaFeed final : public Feed {
 public:
  // `objects` must outlive it. The last two are as for that.
  AreaFeed(ObjectFeed& objects, std::shared_ptr<const AreaView> view, AssetFilter filter,
           const std::optional<Grid>& grid, std::function<void()> wake);
  AreaFeed(const AreaFeed&) = delete;
  AreaFeed& operator=(const AreaFeed&) = delete;
  ~AreaFeed() override;

  std::vector<Policy> policies();
  // The terrain's policy, with what is attached to regions now.
  Policy WithAttachments(Policy terrain) const;
  // Attaches the objects too.
  void Attach(ClientStream& stream);

  const AreaView& view() const { return *gate_.view(); }
  void SetView(std::shared_ptr<const AreaView> next);
  // Call GateChanged() after setting its modes or groups.
  AreaGate& gate() { return gate_; }
  void GateChanged();
  // Call it as each step concludes. An area that the claim on an object holds open lets its children open.
  void NoteClaims();

  // In key order. Without `open_too`, at most 1,024.
  std::vector<AreaStatus> Statuses(bool open_too) const;

  bool Serves(const ItemKey& key) const override {
    return key.kind == ItemKind::kArea || (key.kind == ItemKind::kBatch && !BatchId::FromKey(key)) ||
           objects_.Serves(key);
  }
  std::optional<Sighting> Peek(const ItemKey& key) override;
  void Forget(const ItemKey& key) override;
  void Prefetch(const ItemKey& key) const override { objects_.Prefetch(key); }
  bool Pending() const override;
  void Resume(const ItemKey& key) override;
  void EndResume() override;

 private:
  class Contents;

  // An area, a stand-in or an object of an area, as the stream was last told of it.
  struct Followed {
    ItemKey area;
    bool present = false;
    bool modified = false;  // Of an area itself.
    Pose mark;
    Pose pose;
  };

  // Null if the client cannot have an item of this kind that belongs to that area.
  const PlacedArea* Admit(const ItemKey& area, ItemKind kind) const;
  // Returns the area.
  const PlacedArea* Follow(const ItemKey& key, const ItemKey& area, const Pose& local);
  std::optional<Sighting> PeekArea(const ItemKey& key);
  std::optional<Sighting> PeekObject(const ItemKey& key);
  // Tells the stream what has changed. With `all`, the marks themselves may have.
  void Refresh(bool all);

  ObjectFeed& objects_;
  const AssetFilter filter_;
  const std::function<void()> wake_;
  AreaGate gate_;
  ClientStream* stream_ = nullptr;
  absl::node_hash_map<ItemKey, Followed> followed_;
  std::map<ItemKey, std::unique_ptr<Contents>> contents_;  // Null for an area with an error.
};

}  // namespace vicinity
