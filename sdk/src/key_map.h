#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "proto/item_key.h"
#include "proto/prefetch.h"

namespace vicinity::sdk {

// Entries with a `key`, in one array, for the lookups that every move needs. Unlike a standard map it can
// fetch them ahead, and unlike Abseil's it stays as it was if the allocator throws. Adding or erasing an
// entry may move the others.
template <typename Entry>
class KeyMap {
 public:
  explicit KeyMap(std::pmr::memory_resource* memory) : entries_(memory), places_(memory) {}

  // Null if there is none.
  Entry* Find(const ItemKey& key) {
    const uint32_t place = places_.empty() ? 0 : PlaceOf(key);
    return place == 0 ? nullptr : &entries_[place - 1];
  }

  // There must be none with its key.
  Entry& Add(const Entry& entry) {
    if (2 * entries_.size() >= places_.size()) Rehash(entries_.size() + 1);
    entries_.push_back(entry);
    PlaceOf(entry.key) = static_cast<uint32_t>(entries_.size());
    return entries_.back();
  }

  // One of its own.
  void Erase(Entry& entry) {
    size_t hole = &PlaceOf(entry.key) - places_.data();
    const uint32_t erased = places_[hole];
    // Those behind it move up, unless that would put them before where their search starts.
    for (size_t next = Wrap(hole + 1); places_[next] != 0; next = Wrap(next + 1)) {
      if (Wrap(next - Start(entries_[places_[next] - 1].key)) < Wrap(next - hole)) continue;
      places_[hole] = places_[next];
      hole = next;
    }
    places_[hole] = 0;
    if (erased != entries_.size()) PlaceOf(entries_.back().key) = erased;
    entry = entries_.back();
    entries_.pop_back();
  }

  // Neither allocates. They expect about as many entries again.
  template <typename Test>
  void EraseIf(Test test) {
    const size_t before = entries_.size();
    if (std::erase_if(entries_, test) > 0) Rehash(before);
  }
  void Clear() {
    EraseIf([](const Entry&) { return true; });
  }

  // Makes Add() free of allocation up to this many. The memory is touched only as they come.
  void Reserve(size_t count) {
    entries_.reserve(count);
    places_.reserve(PlacesFor(count));
  }

  // Call it before each lookup of a run. `key_at(index)` gives the keys, from 0 up to `count`.
  template <typename KeyAt>
  void LookAhead(size_t index, size_t count, KeyAt key_at) const {
    constexpr size_t kAhead = 8;
    if (places_.empty()) return;
    if (index + 2 * kAhead < count) Prefetch(&places_[Start(key_at(index + 2 * kAhead))]);
    if (const uint32_t place = index + kAhead < count ? places_[Start(key_at(index + kAhead))] : 0)
      Prefetch(&entries_[place - 1]);
  }

  std::span<const Entry> entries() const { return entries_; }
  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }

 private:
  static size_t PlacesFor(size_t count) { return std::bit_ceil(2 * std::max<size_t>(count, 256)); }

  size_t Wrap(size_t index) const { return index & (places_.size() - 1); }
  size_t Start(const ItemKey& key) const {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
    return (key.high * kOdd + key.low) * kOdd >> (64 - std::countr_zero(places_.size()));
  }
  uint32_t& PlaceOf(const ItemKey& key) {
    size_t index = Start(key);
    while (places_[index] != 0 && entries_[places_[index] - 1].key != key) index = Wrap(index + 1);
    return places_[index];
  }
  void Rehash(size_t count) {
    places_.assign(PlacesFor(count), 0);
    for (uint32_t index = 0; index < entries_.size(); ++index) PlaceOf(entries_[index].key) = index + 1;
  }

  std::pmr::vector<Entry> entries_;
  // An open hash table, at most half full, of indices into `entries_` plus 1. 0 is an empty place.
  std::pmr::vector<uint32_t> places_;
};

}  // namespace vicinity::sdk
