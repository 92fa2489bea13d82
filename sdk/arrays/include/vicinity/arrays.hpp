// A container with one contiguous array for each type of object. See docs/typed-arrays.md.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "vicinity/components.hpp"

namespace vicinity::arrays {

// Names an object until it is removed, wherever it moves and whatever it converts to. The default names none.
struct Handle {
  uint32_t index = 0;
  uint32_t generation = 0;

  explicit operator bool() const { return generation != 0; }
  friend bool operator==(const Handle&, const Handle&) = default;
};

namespace detail {

inline constexpr uint32_t kNone = UINT32_MAX;

// What a handle stands for. The generation is odd while there is an object.
struct Entry {
  uint32_t generation = 0;
  uint32_t array = 0;
  uint32_t row = kNone;  // Without an object, the next free entry.
};

// The objects of one type. During an iteration none of them moves: new ones wait beside the array, and
// removed ones stay in it without an owner, until Settle().
template <typename T>
class Array {
 public:
  size_t size() const { return owners_.size() - removed_.size(); }
  std::span<T> objects() { return objects_; }
  std::span<const T> objects() const { return objects_; }
  T& at(size_t row) { return row < objects_.size() ? objects_[row] : waiting_[row - objects_.size()]; }
  const T& at(size_t row) const { return const_cast<Array*>(this)->at(row); }
  uint32_t owner(size_t row) const { return owners_[row]; }

  // kNone unless `part` is one of these objects, or a component of one.
  template <typename Part>
  uint32_t OwnerOf(const Part& part) const {
    const auto offset = reinterpret_cast<uintptr_t>(&part) - reinterpret_cast<uintptr_t>(objects_.data());
    if (const size_t row = offset / sizeof(T); row < objects_.size()) return owners_[row];
    for (size_t row = objects_.size(); row < owners_.size(); ++row) {
      if (&Get<Part>(at(row)) == &part) return owners_[row];
    }
    return kNone;
  }

  void Reserve(size_t count) {
    objects_.reserve(count);
    owners_.reserve(count);
  }

  // Returns its row.
  uint32_t Add(T&& object, uint32_t entry, bool iterating) {
    if (owners_.size() == owners_.capacity()) owners_.reserve(2 * owners_.size() + 1);
    if (iterating) {
      waiting_.push_back(std::move(object));
    } else {
      objects_.push_back(std::move(object));
    }
    owners_.push_back(entry);
    return static_cast<uint32_t>(owners_.size() - 1);
  }

  void Remove(uint32_t row, std::vector<Entry>& entries, bool iterating) {
    if (!iterating) return Erase(row, entries);
    removed_.push_back(row);
    owners_[row] = kNone;
    run_end_ = objects_.data();
  }

  void Settle(std::vector<Entry>& entries) {
    for (; !waiting_.empty(); waiting_.pop_front()) objects_.push_back(std::move(waiting_.front()));
    // From the back, so that a removed object never fills a gap.
    std::sort(removed_.begin(), removed_.end());
    for (; !removed_.empty(); removed_.pop_back()) Erase(removed_.back(), entries);
  }

  // Calls `visit` with each object from `first` on that has not been removed, while it returns true. Until
  // something is removed the inner loop is the whole walk, and compiles to a plain loop over the array.
  template <typename Self, typename Visit>
  static void Walk(Self& self, size_t first, Visit visit) {
    auto* const begin = self.objects_.data();
    auto* const end = begin + self.objects_.size();
    for (auto* object = begin + first; object != end;) {
      if (self.owners_[object - begin] == kNone) {
        ++object;
        continue;
      }
      const T* run_end = self.removed_.empty() ? end : begin;
      if constexpr (!std::is_const_v<Self>) self.run_end_ = run_end;
      do {
        if (!visit(*object)) return;
      } while (++object < (std::is_const_v<Self> ? run_end : self.run_end_));
    }
  }

  bool Removed(const T& object) const {
    return !removed_.empty() && owners_[&object - objects_.data()] == kNone;
  }

 private:
  void Erase(uint32_t row, std::vector<Entry>& entries) {
    if (row + 1 != objects_.size()) {
      objects_[row] = std::move(objects_.back());
      owners_[row] = owners_.back();
      entries[owners_[row]].row = row;
    }
    objects_.pop_back();
    owners_.pop_back();
  }

  std::vector<T> objects_;
  std::deque<T> waiting_;
  std::vector<uint32_t> owners_;  // The entry of each object, then of each that waits.
  std::vector<uint32_t> removed_;
  // Where the inner loop of Walk() stops. A removal cuts it short, so that loop needs no second test.
  const T* run_end_ = nullptr;
};

template <typename T, typename... Listed>
constexpr bool CheckListed() {
  static_assert(
      kCount<T, Listed...> == 1,
      "vicinity: T is not one of the Listed types of these arrays. List it, or check the order of its "
      "components.");
  return kCount<T, Listed...> == 1;
}

}  // namespace detail

// Objects of the listed types, which are usually combinations but may be any movable structs. The order
// within an array is that of adding, except that the last object takes the place of a removed one.
//
// A function given to for_each(), the pair loops or visit() may add, remove and convert any object, and may
// iterate again. A removed object is not visited again. One that is added or converted can be found at once,
// and is visited after the outermost iteration has ended. Until then all references stay valid; otherwise one
// lasts until the next change. Any number of threads may use a const container, which nothing may change.
template <typename... Types>
class TypedArrays {
  static_assert(((detail::kCount<Types, Types...> == 1) && ...),
                "vicinity: the arrays may list each type only once.");

 public:
  TypedArrays() = default;
  TypedArrays(const TypedArrays&) = default;
  TypedArrays(TypedArrays&& other) noexcept { swap(other); }
  TypedArrays& operator=(TypedArrays other) noexcept {
    swap(other);
    return *this;
  }

  size_t size() const { return (size<Types>() + ... + 0); }
  template <typename T>
  size_t size() const {
    return ArrayOf<T>().size();
  }
  bool empty() const { return size() == 0; }

  // During an iteration, it is as long as when that began.
  template <typename T>
  std::span<T> array() {
    return ArrayOf<T>().objects();
  }
  template <typename T>
  std::span<const T> array() const {
    return ArrayOf<T>().objects();
  }

  // Does nothing during an iteration.
  template <typename T>
  void reserve(size_t count) {
    if (depth_ == 0) ArrayOf<T>().Reserve(count);
  }

  template <typename T>
  Handle add(T object) {
    if constexpr (detail::CheckListed<T, Types...>()) {
      if (free_ == detail::kNone) {
        entries_.emplace_back();
        free_ = static_cast<uint32_t>(entries_.size() - 1);
      }
      const uint32_t index = free_;
      const uint32_t row = ArrayOf<T>().Add(std::move(object), index, depth_ != 0);
      detail::Entry& entry = entries_[index];
      free_ = entry.row;
      entry = {entry.generation + 1, NumberOf<T>(), row};
      return {index, entry.generation};
    } else {
      return {};
    }
  }
  // Adds the combination of these components, in this order.
  template <typename First, typename Second, typename... Rest>
  Handle add(First first, Second second, Rest... rest) {
    return add(Combined<First, Second, Rest...>(std::move(first), std::move(second), std::move(rest)...));
  }

  bool contains(Handle handle) const {
    return handle.generation % 2 == 1 && handle.index < entries_.size() &&
           entries_[handle.index].generation == handle.generation;
  }

  // The handle of an object in the arrays, given by itself or by one of its components. Otherwise the
  // default.
  template <typename Part>
  Handle handle_of(const Part& part) const {
    static_assert((Has<Types, Part> || ...), "vicinity: no listed type is or has this Part.");
    uint32_t index = detail::kNone;
    EachArray(*this, [&]<typename T>(const detail::Array<T>& array) {
      if constexpr (Has<T, Part>) {
        if (index == detail::kNone) index = array.OwnerOf(part);
      }
    });
    return index == detail::kNone ? Handle{} : Handle{index, entries_[index].generation};
  }

  // The object as a listed type, or one of its components. Null if it has been removed, or is something else.
  template <typename Part>
  const Part* find(Handle handle) const {
    static_assert((Has<Types, Part> || ...), "vicinity: no listed type is or has this Part.");
    const Part* found = nullptr;
    WithObject(*this, handle, [&]<typename T>(const T& object) {
      if constexpr (Has<T, Part>) found = &object;
    });
    return found;
  }
  template <typename Part>
  Part* find(Handle handle) {
    return const_cast<Part*>(std::as_const(*this).template find<Part>(handle));
  }

  // Calls function(object, arguments...) if the object is there and that is valid, and returns whether it
  // did.
  template <typename Function, typename... Arguments>
  bool visit(Handle handle, Function function, Arguments&&... arguments) {
    const Iteration iteration(*this);
    bool visited = false;
    WithObject(*this, handle, [&]<typename T>(T& object) {
      if constexpr (std::invocable<Function&, T&, Arguments&...>) {
        function(object, arguments...);
        visited = true;
      }
    });
    return visited;
  }

  // Both return whether it was there.
  bool remove(Handle handle) {
    if (!contains(handle)) return false;
    Vacate(entries_[handle.index]);
    detail::Entry& entry = entries_[handle.index];
    // An entry whose generations have run out is not used again.
    if (++entry.generation != 0) entry.row = std::exchange(free_, handle.index);
    return true;
  }
  template <typename Part>
  bool remove(const Part& part) {
    return remove(handle_of(part));
  }

  void clear() {
    for (auto index = static_cast<uint32_t>(entries_.size()); index-- > 0;)
      remove(Handle{index, entries_[index].generation});
  }

  // Moves an object to the array of the combination `To`, as Convert() makes it. It keeps its handle. Both
  // return null if it is not there.
  template <typename To, typename... Given>
  To* convert(Handle handle, Given... given) {
    return ConvertAs<To, void>(handle, given...);
  }
  template <typename To, typename Part, typename... Given>
  To* convert(const Part& part, Given... given) {
    return ConvertAs<To, Part>(handle_of(part), given...);
  }

  // Calls function(object, arguments...) for the objects of each array for which that is valid, in the order
  // of the list. The other arrays have no code.
  template <typename Function, typename... Arguments>
  void for_each(Function function, Arguments&&... arguments) {
    const Iteration iteration(*this);
    ForEach(*this, function, arguments...);
  }
  template <typename Function, typename... Arguments>
  void for_each(Function function, Arguments&&... arguments) const {
    ForEach(*this, function, arguments...);
  }

  // Calls function(a, b) once for each two different objects, whichever way round is valid. A pair of arrays
  // for which neither is has no code.
  template <typename Function>
  void for_each_pair(Function function) {
    const Iteration iteration(*this);
    ForEachPair<false>(*this, function);
  }
  template <typename Function>
  void for_each_pair(Function function) const {
    ForEachPair<false>(*this, function);
  }

  // The same, but both ways round where both are valid.
  template <typename Function>
  void for_each_ordered_pair(Function function) {
    const Iteration iteration(*this);
    ForEachPair<true>(*this, function);
  }
  template <typename Function>
  void for_each_ordered_pair(Function function) const {
    ForEachPair<true>(*this, function);
  }

 private:
  class Iteration {
   public:
    explicit Iteration(TypedArrays& arrays) : arrays_(arrays) { ++arrays_.depth_; }
    Iteration(const Iteration&) = delete;
    Iteration& operator=(const Iteration&) = delete;
    ~Iteration() noexcept(false) {
      if (--arrays_.depth_ == 0) EachArray(arrays_, [&](auto& array) { array.Settle(arrays_.entries_); });
    }

   private:
    TypedArrays& arrays_;
  };

  template <typename T>
  static constexpr uint32_t NumberOf() {
    uint32_t number = 0;
    static_cast<void>(((std::is_same_v<T, Types> || (++number, false)) || ...));
    return number;
  }

  template <typename T>
  detail::Array<T>& ArrayOf() {
    if constexpr (detail::CheckListed<T, Types...>()) return std::get<detail::Array<T>>(arrays_);
  }
  template <typename T>
  const detail::Array<T>& ArrayOf() const {
    return const_cast<TypedArrays*>(this)->ArrayOf<T>();
  }

  template <typename Self, typename Function>
  static void EachArray(Self& self, Function function) {
    (function(self.template ArrayOf<Types>()), ...);
  }

  template <typename Self, typename Function>
  static void WithObject(Self& self, Handle handle, Function function) {
    if (!self.contains(handle)) return;
    const detail::Entry entry = self.entries_[handle.index];
    ((entry.array == NumberOf<Types>() ? function(self.template ArrayOf<Types>().at(entry.row)) : void()),
     ...);
  }

  void Vacate(detail::Entry entry) {
    EachArray(*this, [&]<typename T>(detail::Array<T>& array) {
      if (entry.array == NumberOf<T>()) array.Remove(entry.row, entries_, depth_ != 0);
    });
  }

  // The object is known to have `Part`, unless that is void.
  template <typename To, typename Part, typename... Given>
  To* ConvertAs(Handle handle, Given&... given) {
    if constexpr (detail::CheckListed<To, Types...>()) {
      WithObject(*this, handle, [&]<typename From>(From& from) {
        if constexpr (std::is_void_v<Part> || Has<From, Part>) {
          To to = Convert<To>(std::move(from), std::move(given)...);
          if constexpr (std::is_same_v<From, To>) {
            from = std::move(to);
          } else {
            const uint32_t row = ArrayOf<To>().Add(std::move(to), handle.index, depth_ != 0);
            Vacate(std::exchange(entries_[handle.index], {handle.generation, NumberOf<To>(), row}));
          }
        }
      });
      return find<To>(handle);
    } else {
      return nullptr;
    }
  }

  template <typename Self, typename Function, typename... Arguments>
  static void ForEach(Self& self, Function& function, Arguments&... arguments) {
    static_assert((std::invocable<Function&, detail::ConstLike<Self, Types>&, Arguments&...> || ...),
                  "vicinity: the function is valid for none of the listed types.");
    (WalkArray<Types>(self, function, arguments...), ...);
  }

  template <typename T, typename Self, typename Function, typename... Arguments>
  static void WalkArray(Self& self, Function& function, Arguments&... arguments) {
    using Object = detail::ConstLike<Self, T>;
    if constexpr (std::invocable<Function&, Object&, Arguments&...>) {
      detail::Array<T>::Walk(self.template ArrayOf<T>(), 0, [&](Object& object) {
        function(object, arguments...);
        return true;
      });
    }
  }

  template <typename Self, typename Function, typename A, typename B>
  static constexpr bool kTakesPair =
      std::invocable<Function&, detail::ConstLike<Self, A>&, detail::ConstLike<Self, B>&>;
  template <typename Self, typename Function, typename A>
  static constexpr bool kTakesFirst = (kTakesPair<Self, Function, A, Types> || ...);

  template <bool kOrdered, typename Self, typename Function>
  static void ForEachPair(Self& self, Function& function) {
    static_assert((kTakesFirst<Self, Function, Types> || ...),
                  "vicinity: the function is valid for no pair of the listed types.");
    (WalkPairsFrom<kOrdered, Types>(self, function), ...);
  }

  template <bool kOrdered, typename A, typename Self, typename Function>
  static void WalkPairsFrom(Self& self, Function& function) {
    (WalkPairs<kOrdered, A, Types>(self, function), ...);
  }

  template <bool kOrdered, typename A, typename B, typename Self, typename Function>
  static void WalkPairs(Self& self, Function& function) {
    if constexpr (kTakesPair<Self, Function, A, B> &&
                  (kOrdered || NumberOf<A>() <= NumberOf<B>() || !kTakesPair<Self, Function, B, A>)) {
      constexpr bool kSame = std::is_same_v<A, B>;
      auto& firsts = self.template ArrayOf<A>();
      detail::Array<A>::Walk(firsts, 0, [&](auto& a) {
        const size_t from = kSame && !kOrdered ? &a - firsts.objects().data() + 1 : 0;
        detail::Array<B>::Walk(self.template ArrayOf<B>(), from, [&](auto& b) {
          if constexpr (kSame && kOrdered) {
            if (&a == &b) return true;
          }
          function(a, b);
          return !firsts.Removed(a);
        });
        return true;
      });
    }
  }

  void swap(TypedArrays& other) noexcept {
    std::swap(arrays_, other.arrays_);
    std::swap(entries_, other.entries_);
    std::swap(free_, other.free_);
  }

  std::tuple<detail::Array<Types>...> arrays_;
  std::vector<detail::Entry> entries_;
  uint32_t free_ = detail::kNone;
  uint32_t depth_ = 0;  // Iterations under way.
};

}  // namespace vicinity::arrays
