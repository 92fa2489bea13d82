#include "daemon/interest/area_gate.h"

#include <algorithm>

namespace vicinity {

void AreaGate::SetMode(const ItemKey& area, AreaMode mode) {
  opened_.erase(area);
  closed_.erase(area);
  if (mode == AreaMode::kOpen) opened_.insert(area);
  if (mode == AreaMode::kClosed) closed_.insert(area);
}

void AreaGate::SetGroup(const std::string& group, bool on) {
  groups_off_.erase(group);
  if (!on) groups_off_.insert(group);
}

void AreaGate::Changed() {
  for (GateInterest* interest : interests_) interest->Tell();
}

void AreaGate::Trigger(const ItemKey& area, bool inside) {
  uint32_t& count = triggers_[area];
  if (inside ? count++ > 0 : --count > 0) return;
  if (!inside) triggers_.erase(area);
  if (view_->catalog()->ChildrenOf(area).empty()) return;
  for (GateInterest* interest : leaning_) interest->Tell();
}

void AreaGate::SetClaimed(absl::flat_hash_set<ItemKey> areas) {
  if (areas == claimed_) return;
  claimed_ = std::move(areas);
  for (GateInterest* interest : leaning_) interest->Tell();
}

AreaMode AreaGate::ModeOf(const ItemKey& area) const {
  return opened_.contains(area)   ? AreaMode::kOpen
         : closed_.contains(area) ? AreaMode::kClosed
                                  : AreaMode::kAutomatic;
}

bool AreaGate::Any(const AreaMark& mark, absl::FunctionRef<bool(const AreaMark&)> test) const {
  for (const AreaMark* next = &mark; !test(*next);) {
    const PlacedArea* parent = view_->ParentOf(*next);
    if (parent == nullptr) return false;
    next = parent->mark;
  }
  return true;
}

bool AreaGate::SwitchedOff(const AreaMark& mark) const {
  return !groups_off_.empty() && Any(mark, [&](const AreaMark& each) {
    return !opened_.contains(each.key) && std::ranges::any_of(each.groups, [&](const std::string& group) {
      return groups_off_.contains(group);
    });
  });
}

bool AreaGate::Barred(const AreaMark& mark) const {
  return SwitchedOff(mark) || Any(mark, [&](const AreaMark& each) {
           return closed_.contains(each.key) || (&each != &mark && !each.error.empty());
         });
}

bool AreaGate::Due(const AreaMark& mark) const {
  return !Barred(mark) && !Any(mark, [&](const AreaMark& each) { return !Called(each.key); });
}

void GateInterest::Lean(bool leans) {
  if (leans) {
    gate_.leaning_.insert(this);
  } else {
    gate_.leaning_.erase(this);
  }
}

}  // namespace vicinity
