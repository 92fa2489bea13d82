#include "sdk/src/area_book.h"

#include "absl/strings/str_cat.h"

namespace vicinity::sdk {

void PendingAreas::Add(const std::string& name, bool failed, const std::string& error) {
  areas_.emplace(AreaKey(name), Area{failed ? VIC_AREA_ERROR : VIC_AREA_LOADING,
                                     std::pmr::string(error, areas_.get_allocator())});
}

const PendingAreas::Area* PendingAreas::Find(const ItemKey& key) const {
  const auto found = areas_.find(key);
  return found == areas_.end() ? nullptr : &found->second;
}

absl::StatusOr<bool> AreaBook::SetMode(const ItemKey& area, AreaMode mode) {
  if (mode == AreaMode::kAutomatic) return modes_.erase(area) > 0;
  if (modes_.size() == kMaxControlledAreas && !modes_.contains(area))
    return absl::ResourceExhaustedError(
        absl::StrCat("A client may control at most ", kMaxControlledAreas, " areas."));
  return std::exchange(modes_[area], mode) != mode;
}

absl::StatusOr<bool> AreaBook::SetGroup(const std::string& group, bool on) {
  if (on) return groups_off_.erase(group) > 0;
  if (groups_off_.size() == kMaxGroupsOff && !groups_off_.contains(group))
    return absl::ResourceExhaustedError(
        absl::StrCat("A client may have at most ", kMaxGroupsOff, " groups off."));
  return groups_off_.insert(group).second;
}

vic_area AreaBook::Describe(const vic_id& id, const ItemTable::Slot* slot, vic_area known) const {
  const ItemKey key = ToKey(id, ItemKind::kArea);
  const PendingAreas::Area* pending = pending_ != nullptr ? pending_->Find(key) : nullptr;
  if (slot != nullptr) {
    known = std::get<vic_area>(slot->details->fields);
    known.position = slot->object.position;
    known.orientation = slot->object.orientation;
    known.state = slot->object.shown != 0 ? VIC_AREA_OPEN
                  : slot->was_shown       ? VIC_AREA_UNLOADING
                                          : VIC_AREA_LOADING;
  } else if (pending != nullptr) {
    known.state = pending->state;
    known.error = pending->error.c_str();
  } else {
    known.state = *known.error != '\0' ? VIC_AREA_ERROR : VIC_AREA_CLOSED;
  }
  known.automatic = modes_.contains(key) ? 0 : 1;
  return known;
}

}  // namespace vicinity::sdk
