#include "sdk/src/viewers.h"

#include <algorithm>

namespace vicinity::sdk {
namespace {

uint64_t IdOf(vic_viewer viewer) { return uint64_t{viewer.generation} << 32 | viewer.index; }

}  // namespace

Viewers::Viewers(Requests& requests, uint32_t count, const Reach& reach, std::pmr::memory_resource* memory)
    : requests_(requests), states_(count, memory), to_check_(memory) {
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
  const vic_viewer viewer = {seat, state.generation};
  SetReach(viewer, reach);
  return viewer;
}

bool Viewers::Valid(vic_viewer viewer) const {
  return viewer.index < states_.size() && states_[viewer.index].live &&
         states_[viewer.index].generation == viewer.generation;
}

void Viewers::Remove(vic_viewer viewer) {
  states_[viewer.index].live = false;
  requests_.seats[viewer.index].id = 0;
  --count_;
  Changed(viewer.index);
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

void Viewers::SetBounds(uint64_t id, const Box& bounds) {
  const auto seat = static_cast<uint32_t>(id);
  if (seat >= states_.size() || IdOf({seat, states_[seat].generation}) != id) return;
  states_[seat].bounds = bounds;
  Check(seat);
}

void Viewers::VoidBounds() {
  for (State& state : states_) state.bounds = {};
  CheckAll();
}

void Viewers::CheckAll() {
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
