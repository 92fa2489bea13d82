#include "sdk/src/mailbox.h"

#include <utility>

namespace vicinity::sdk {

void Requests::PassTo(Requests& next) {
  if (next.seats.size() < seats.size()) next.Reserve(seats.size());
  next.command = command;
  next.overlay = overlay;
  if (std::exchange(settings_changed, false)) {
    next.settings = settings;
    next.settings_changed = true;
  }
  next.sizing_changed |= std::exchange(sizing_changed, false);
  for (const uint32_t index : changed_seats) {
    next.MarkChanged(index);
    next.seats[index] = seats[index];
    seats[index].changed = false;
  }
  changed_seats.clear();
  next.wishes.splice(next.wishes.end(), wishes);
}

void Requests::MarkChanged(uint32_t seat) {
  if (!std::exchange(seats[seat].changed, true)) changed_seats.push_back(seat);
}

void Requests::Reserve(size_t seat_count) {
  if (changed_seats.capacity() < seat_count) changed_seats.reserve(2 * seat_count);
  if (seats.size() < seat_count) seats.resize(seat_count);
}

std::pmr::vector<Reach> Requests::Reaches() const {
  std::pmr::vector<Reach> reaches(seats.get_allocator());
  for (const Seat& seat : seats) reaches.push_back(seat.reach);
  return reaches;
}

}  // namespace vicinity::sdk
