#pragma once

#include <memory>
#include <optional>
#include <string>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "daemon/interest/interest.h"
#include "daemon/space/area_view.h"
#include "proto/grid.h"

namespace vicinity {

class GateInterest;

// Decides which of one client's areas are due to open, from what its viewers have triggered, its controls and
// its groups. It must outlive its interests. Loop thread only.
class AreaGate {
 public:
  // `grid` is the terrain's, which limits a viewer's required radius.
  AreaGate(std::shared_ptr<const AreaView> view, const std::optional<Grid>& grid)
      : view_(std::move(view)), grid_(grid) {}

  // Changed() must follow any of these three.
  void SetView(std::shared_ptr<const AreaView> view) { view_ = std::move(view); }
  void SetMode(const ItemKey& area, AreaMode mode);
  void SetGroup(const std::string& group, bool on);
  void Changed();

  // A viewer has come into its open extent, or has left its close extent.
  void Trigger(const ItemKey& area, bool inside);
  // Those that claims on objects hold open.
  void SetClaimed(absl::flat_hash_set<ItemKey> areas);

  const std::shared_ptr<const AreaView>& view() const { return view_; }
  double RequiredRadiusOf(const Reach& reach) const {
    return grid_ ? RequiredRadius(*grid_, reach) : reach.required_radius;
  }
  AreaMode ModeOf(const ItemKey& area) const;
  const absl::btree_set<ItemKey>& opened() const { return opened_; }
  size_t controlled() const { return opened_.size() + closed_.size(); }
  size_t groups_off() const { return groups_off_.size(); }

  // Whether no viewer can open it: it or an area around it is held closed or switched off, or one around it
  // has an error.
  bool Barred(const AreaMark& mark) const;
  // Whether it or an area around it is automatic and in a group that is off.
  bool SwitchedOff(const AreaMark& mark) const;
  // Whether it is held open, claimed or triggered, whatever its parent.
  bool Called(const ItemKey& area) const {
    return triggers_.contains(area) || opened_.contains(area) || claimed_.contains(area);
  }
  bool Due(const AreaMark& mark) const;

  // What the client brought from an earlier connection. It counts as triggered before, for hysteresis.
  absl::flat_hash_set<ItemKey> resumed;

 private:
  friend class GateInterest;

  // Whether `test` holds for the area or one around it.
  bool Any(const AreaMark& mark, absl::FunctionRef<bool(const AreaMark&)> test) const;

  std::shared_ptr<const AreaView> view_;
  const std::optional<Grid> grid_;
  absl::btree_set<ItemKey> opened_;
  absl::flat_hash_set<ItemKey> closed_;
  absl::flat_hash_set<ItemKey> claimed_;
  absl::flat_hash_set<std::string> groups_off_;
  absl::flat_hash_map<ItemKey, uint32_t> triggers_;
  absl::flat_hash_set<GateInterest*> interests_;
  absl::flat_hash_set<GateInterest*> leaning_;
};

// An interest that is woken when the gate changes.
class GateInterest : public Interest {
 public:
  explicit GateInterest(AreaGate& gate) : gate_(gate) { gate_.interests_.insert(this); }
  GateInterest(const GateInterest&) = delete;
  GateInterest& operator=(const GateInterest&) = delete;
  ~GateInterest() override {
    gate_.interests_.erase(this);
    gate_.leaning_.erase(this);
  }

  bool Pending() const final { return news_; }
  void Tell() {
    if (!std::exchange(news_, true)) Wake();
  }

 protected:
  AreaGate& gate() const { return gate_; }
  // Whether the gate has changed since the last call, or this is the first.
  bool TakeNews() { return std::exchange(news_, false); }
  // While it leans, what it claims hangs on what other viewers trigger, and that counts as news.
  void Lean(bool leans);

 private:
  AreaGate& gate_;
  bool news_ = true;
};

}  // namespace vicinity
