#include "sdk/src/viewer_sender.h"

#include "proto/convert.h"
#include "proto/convert_object.h"
#include "sdk/src/options.h"

namespace vicinity::sdk {
namespace {

void AddViewer(const Seat& seat, CommandList& commands) {
  v1::Viewer& viewer = *commands.Room(256).add_viewers();
  viewer.set_id(seat.id);
  viewer.set_name(seat.name.data());
  *viewer.mutable_position() = ToProto(seat.position);
  *viewer.mutable_velocity() = ToProto(seat.velocity);
  viewer.set_distance(seat.reach.distance);
  viewer.set_shape(seat.reach.circle ? v1::SHAPE_CIRCLE : v1::SHAPE_SQUARE);
  viewer.set_hysteresis(seat.reach.hysteresis);
  viewer.set_levels(seat.reach.levels);
  viewer.set_required_radius(seat.reach.required_radius);
  viewer.set_lookahead_seconds(seat.reach.lookahead_seconds);
  viewer.set_zoom(seat.zoom);
  viewer.set_ignores_areas(!seat.reach.opens_areas);
  viewer.set_lod_scale(seat.reach.lod_scale);
  viewer.set_lod_interval(seat.reach.lod_interval);
  viewer.set_lod_hysteresis(seat.reach.lod_hysteresis);
}

void AddRules(uint64_t viewer, const Rules& rules, CommandList& commands) {
  v1::ViewerRules message;
  message.set_viewer(viewer);
  if (rules == nullptr) {
    ToProto(DefaultObjectRule(), *message.add_rules());
  } else {
    for (const ObjectRule& rule : *rules) ToProto(rule, *message.add_rules());
  }
  v1::Command& command = commands.Room(message.ByteSizeLong());
  *command.add_rules() = std::move(message);
}

void AddClaim(uint64_t viewer, const ItemKey& key, bool release, CommandList& commands) {
  v1::Claim& claim = *commands.Room(48).add_claims();
  claim.set_viewer(viewer);
  *claim.mutable_key() = ToProto(key);
  claim.set_release(release);
}

void AddControl(const ItemKey& area, AreaMode mode, CommandList& commands) {
  v1::AreaControl& control = *commands.Room(48).add_controls();
  *control.mutable_area() = ToProto(area);
  control.set_mode(static_cast<v1::AreaControl::Mode>(mode));
}

void AddGroup(const std::string& name, bool off, CommandList& commands) {
  v1::AreaGroup& group = *commands.Room(name.size() + 16).add_groups();
  group.set_name(name);
  group.set_off(off);
}

void AddWish(const Wish& wish, CommandList& commands) {
  if (wish.rules != nullptr) return AddRules(wish.viewer, wish.rules, commands);
  if (wish.mode) return AddControl(wish.key, *wish.mode, commands);
  if (!wish.group.empty()) return AddGroup(wish.group, wish.release, commands);
  AddClaim(wish.viewer, wish.key, wish.release, commands);
}

}  // namespace

void ViewerSender::TakeWishes() {
  while (records_.size() < requests_.seats.size()) records_.push_back({.claims = Claims(memory_)});
  for (Wishes& wishes = requests_.wishes; !wishes.empty();
       unsent_.splice(unsent_.end(), wishes, wishes.begin()))
    Remember(wishes.front());
}

void ViewerSender::Remember(const Wish& wish) {
  Claims& claims = wish.viewer == 0 ? own_claims_ : RecordOf(wish.viewer).claims;
  if (wish.rules != nullptr) {
    RecordOf(wish.viewer).rules = wish.rules;
  } else if (wish.mode) {
    modes_.erase(wish.key);
    if (*wish.mode != AreaMode::kAutomatic) modes_[wish.key] = *wish.mode;
  } else if (!wish.group.empty()) {
    groups_off_.erase(wish.group);
    if (wish.release) groups_off_.insert(wish.group);
  } else if (wish.release) {
    claims.erase(wish.key);
  } else {
    claims.insert(wish.key);
  }
}

void ViewerSender::StartOver() {
  unsent_.clear();
  own_claims_sent_ = false;
  for (uint32_t seat = 0; seat < records_.size(); ++seat) {
    records_[seat].sent = 0;
    requests_.MarkChanged(seat);
  }
}

// Removals come first and new viewers last, so no part of a command exceeds a limit that the whole keeps.
void ViewerSender::Send(CommandList& commands) {
  for (const uint32_t seat : requests_.changed_seats) {
    Record& record = records_[seat];
    if (record.sent == 0 || record.sent == requests_.seats[seat].id) continue;
    commands.Room(16).add_removed_viewers(record.sent);
    if (record.owner == std::exchange(record.sent, 0)) record.claims.clear();
  }
  for (const Wish& wish : unsent_) {
    if (wish.viewer == 0 ? !own_claims_sent_ : records_[HandleOf(wish.viewer).index].sent != wish.viewer)
      continue;
    AddWish(wish, commands);
  }
  unsent_.clear();
  if (!std::exchange(own_claims_sent_, true)) {
    for (const ItemKey& key : own_claims_) AddClaim(0, key, false, commands);
    for (const auto& [area, mode] : modes_) AddControl(area, mode, commands);
    for (const std::string& group : groups_off_) AddGroup(group, true, commands);
  }
  for (const uint32_t index : requests_.changed_seats) {
    const Seat& seat = requests_.seats[index];
    if (seat.id == 0) continue;
    AddViewer(seat, commands);
    Record& record = RecordOf(seat.id);
    if (std::exchange(record.sent, seat.id) == seat.id) continue;
    AddRules(seat.id, record.rules, commands);
    for (const ItemKey& key : record.claims) AddClaim(seat.id, key, false, commands);
  }
  for (const uint32_t seat : requests_.changed_seats) requests_.seats[seat].changed = false;
  requests_.changed_seats.clear();
}

ViewerSender::Record& ViewerSender::RecordOf(uint64_t viewer) {
  Record& record = records_[HandleOf(viewer).index];
  if (std::exchange(record.owner, viewer) != viewer) {
    record.rules = nullptr;
    record.claims.clear();
  }
  return record;
}

}  // namespace vicinity::sdk
