#include "sdk/src/viewers.h"
#include "absl/strings/str_cat.h"
#include "sdk/src/options.h"

#include <algorithm>

namespace vicinity::sdk {

Viewers::Viewers(Requests& requests, uint32_t count, const Reach& reach, std::pmr::memory_resource* memory)
    : requests_(requests), states_(count, memory), to_check_(memory), claims_(memory), following_(memory) {
  to_check_.reserve(count);
  requests_.Reserve(count);
  for (uint32_t seat = 0; seat < count; ++seat) {
    requests_.seats[seat].reach = reach;
    requests_.MarkChanged(seat);
  }
}

uint32_t Viewers::ChooseSeat(const Reach& reach) const {
  auto chosen = static_cast<uint32_t>(states_.size());
  if (count_ == states_.size()) return chosen;
  for (uint32_t seat = 0; seat < states_.size(); ++seat) {
    if (states_[seat].live) continue;
    if (requests_.seats[seat].reach == reach) return seat;
    chosen = std::min(chosen, seat);
  }
  return chosen;
}

vic_viewer Viewers::Add(uint32_t seat, const std::string& name, const Reach& reach) {
  if (seat == states_.size()) {
    if (to_check_.capacity() <= seat) to_check_.reserve(2 * seat + 1);
    if (states_.capacity() <= seat) states_.reserve(2 * seat + 1);
    requests_.Reserve(seat + 1);
    states_.emplace_back();
    requests_.sizing_changed = true;
  }
  State& state = states_[seat];
  state = {.generation = std::max(1U, state.generation + 1), .live = true, .queued = state.queued};
  ++count_;
  Seat& taken = requests_.seats[seat];
  taken.name = {};
  name.copy(taken.name.data(), taken.name.size() - 1);
  taken.position = taken.velocity = glm::dvec3(0);
  taken.zoom = 1;
  const vic_viewer viewer = {seat, state.generation};
  SetReach(viewer, reach);
  return viewer;
}

bool Viewers::Valid(vic_viewer viewer) const {
  return viewer.index < states_.size() && states_[viewer.index].live &&
         states_[viewer.index].generation == viewer.generation;
}

void Viewers::Remove(vic_viewer viewer) {
  Unfollow(viewer);
  states_[viewer.index].live = false;
  requests_.seats[viewer.index].id = 0;
  --count_;
  if (const auto node = claims_.extract(IdOf(viewer))) claim_count_ -= node.mapped().size();
  Changed(viewer.index);
}

void Viewers::SetRules(vic_viewer viewer, std::vector<ObjectRule> rules) {
  State& state = states_[viewer.index];
  if (state.rules != nullptr ? *state.rules == rules : rules == std::vector{DefaultObjectRule()}) return;
  requests_.wishes.push_back({IdOf(viewer), std::make_shared<std::vector<ObjectRule>>(std::move(rules))});
  state.rules = requests_.wishes.back().rules;
  state.needs_command = ++requests_.command;
  Check(viewer.index);
}

absl::Status Viewers::SetClaim(vic_viewer viewer, const ItemKey& key, bool claimed) {
  Claims& claims = claims_[IdOf(viewer)];
  if (claims.contains(key) == claimed) return absl::OkStatus();
  if (claimed && claim_count_ == kMaxClaims)
    return absl::ResourceExhaustedError(absl::StrCat("A client may have at most ", kMaxClaims, " claims."));
  Wishes wish({{.viewer = IdOf(viewer), .key = key, .release = !claimed}}, requests_.wishes.get_allocator());
  if (claimed) {
    claims.insert(key);
    ++claim_count_;
  } else {
    claim_count_ -= claims.erase(key);
  }
  if (IdOf(viewer) == 0 && Followed(key)) return absl::OkStatus();
  requests_.wishes.splice(requests_.wishes.end(), wish);
  ++requests_.command;
  // A release makes no bounds untrue.
  if (!claimed) return absl::OkStatus();
  (IdOf(viewer) == 0 ? all_need_command_ : states_[viewer.index].needs_command) = requests_.command;
  IdOf(viewer) == 0 ? CheckAll() : Check(viewer.index);
  return absl::OkStatus();
}

absl::Status Viewers::Follow(vic_viewer viewer, const std::optional<ItemKey>& object) {
  Wishes follow(following_.get_allocator());
  Wishes claim(following_.get_allocator());
  if (object) {
    if (claim_count_ == kMaxClaims)
      return absl::ResourceExhaustedError(absl::StrCat("A client may have at most ", kMaxClaims, " claims."));
    follow.push_back({.viewer = IdOf(viewer), .key = *object});
    claim.push_back({.key = *object});
  }
  Unfollow(viewer);
  if (!object) return absl::OkStatus();
  following_.splice(following_.end(), follow);
  ++claim_count_;
  Send(std::move(claim), /*awaited=*/true);
  return absl::OkStatus();
}

bool Viewers::Followed(const ItemKey& object) const {
  return std::ranges::count(following_, object, &Wish::key) > 0;
}

void Viewers::Unfollow(vic_viewer viewer) {
  const auto found = std::ranges::find(following_, IdOf(viewer), &Wish::viewer);
  if (found == following_.end()) return;
  Wishes release(following_.get_allocator());
  release.splice(release.end(), following_, found);
  --claim_count_;
  const auto own = claims_.find(0);
  if (Followed(found->key) || (own != claims_.end() && own->second.contains(found->key))) return;
  found->viewer = 0;
  found->release = true;
  requests_.wishes.splice(requests_.wishes.end(), release);
  ++requests_.command;
}

void Viewers::Send(Wishes wish, bool awaited) {
  requests_.wishes.splice(requests_.wishes.end(), wish);
  ++requests_.command;
  if (!awaited) return;
  all_need_command_ = requests_.command;
  CheckAll();
}

void Viewers::SetZoom(vic_viewer viewer, double zoom) {
  if (std::exchange(requests_.seats[viewer.index].zoom, zoom) != zoom) Changed(viewer.index);
}

void Viewers::SetReach(vic_viewer viewer, const Reach& reach) {
  requests_.sizing_changed |= std::exchange(requests_.seats[viewer.index].reach, reach) != reach;
  Changed(viewer.index);
}

bool Viewers::Move(vic_viewer viewer, const glm::dvec3& position, const glm::dvec3& velocity) {
  Seat& seat = requests_.seats[viewer.index];
  if (seat.id != 0 && seat.position == position && seat.velocity == velocity) return false;
  seat.id = IdOf(viewer);
  seat.position = position;
  seat.velocity = velocity;
  Changed(viewer.index);
  return true;
}

void Viewers::SetBounds(uint64_t id, const Box& bounds, uint64_t command) {
  const auto seat = static_cast<uint32_t>(id);
  if (seat >= states_.size() || IdOf({seat, states_[seat].generation}) != id) return;
  states_[seat].bounds = bounds;
  states_[seat].bounds_command = command;
  Check(seat);
}

Box Viewers::BoundsOf(vic_viewer viewer) const {
  const State& state = states_[viewer.index];
  return state.bounds_command >= std::max(state.needs_command, all_need_command_) ? state.bounds : Box{};
}

void Viewers::VoidBounds() {
  for (State& state : states_) state.bounds = {};
  CheckAll();
}

void Viewers::CheckAll() {
  if (to_check_.size() == states_.size()) return;
  for (uint32_t seat = 0; seat < states_.size(); ++seat) Check(seat);
}

std::optional<vic_viewer> Viewers::NextToCheck() {
  while (!to_check_.empty()) {
    const uint32_t seat = to_check_.back();
    to_check_.pop_back();
    states_[seat].queued = false;
    if (states_[seat].live) return vic_viewer{seat, states_[seat].generation};
  }
  return std::nullopt;
}

void Viewers::Changed(uint32_t seat) {
  ++requests_.command;
  requests_.MarkChanged(seat);
  Check(seat);
}

void Viewers::Check(uint32_t seat) {
  if (!std::exchange(states_[seat].queued, true)) to_check_.push_back(seat);
}

}  // namespace vicinity::sdk
