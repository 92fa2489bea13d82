// Keeps typed arrays in step with a client's objects. Header-only; it needs vicinity::arrays beside
// vicinity::sdk. See docs/typed-arrays.md.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vicinity/arrays.hpp"
#include "vicinity/vicinity.hpp"

namespace vicinity::arrays {

// What a component may have, each with a `const Object&`. Copy what you need: the object's text and bytes
// do not last.
VICINITY_METHOD(OnChange);  // The object is shown or updated.
VICINITY_METHOD(OnMove);    // After each OnChange, and when only its position or orientation has changed.
VICINITY_METHOD(OnHide);    // It is about to leave the arrays.

// A component that names the object, for Client::MoveObject() and the like.
struct Streamed {
  Id key{};
  vic_item item{};
};

// Holds each shown object whose type is bound in the array of that type's combination. An object whose type
// changes is converted. The game may remove and convert these objects too, and add others; that lasts until
// their type next changes or they are hidden. One client, and the thread that polls it.
template <typename Arrays>
class ObjectAdapter {
 public:
  explicit ObjectAdapter(Arrays& arrays) : arrays_(arrays) {}
  ObjectAdapter(const ObjectAdapter&) = delete;
  ObjectAdapter& operator=(const ObjectAdapter&) = delete;

  // It applies to an object from when that is next shown or updated. Several types may share a combination.
  template <typename Combination>
  ObjectAdapter& Bind(std::string type) {
    bindings_[std::move(type)] = [](Arrays& arrays, Handle handle) {
      return arrays.template convert<Combination>(handle) != nullptr ? handle : arrays.add(Combination());
    };
    return *this;
  }

  // Give it every event, in order. It allocates only when an array or its own table has to grow.
  void Apply(const Event& event) {
    if (event.item.kind != VIC_KIND_OBJECT || !event.HasObject()) return;
    if (event.type == VIC_EVENT_SHOW) {
      if (event.item.slot >= slots_.size()) slots_.resize(event.item.slot + 1);
      slots_[event.item.slot].generation = event.item.generation;
    }
    if (!IsShown(event.item)) return;
    Slot& slot = slots_[event.item.slot];
    if (event.type == VIC_EVENT_SHOW || event.type == VIC_EVENT_UPDATE) {
      Change(slot, event);
    } else if (event.type == VIC_EVENT_MOVE) {
      arrays_.visit(slot.handle, OnMove, event.object());
    } else if (event.type == VIC_EVENT_HIDE) {
      Drop(slot, event.object());
      slot = {};
    }
  }

  // The default handle if the object is not in the arrays.
  Handle Find(vic_item item) const {
    if (!IsShown(item) || !arrays_.contains(slots_[item.slot].handle)) return {};
    return slots_[item.slot].handle;
  }

 private:
  // Converts the object if there is one, and else adds one.
  using Binding = Handle (*)(Arrays& arrays, Handle handle);

  struct Slot {
    std::optional<uint32_t> generation;  // That of the item, while it is shown.
    const Binding* binding = nullptr;
    Handle handle;
  };

  bool IsShown(vic_item item) const {
    return item.kind == VIC_KIND_OBJECT && item.slot < slots_.size() &&
           slots_[item.slot].generation == item.generation;
  }

  void Change(Slot& slot, const Event& event) {
    const Object& object = event.object();
    const auto found = bindings_.find(std::string_view(object.type));
    if (found == bindings_.end()) return Drop(slot, object);
    if (std::exchange(slot.binding, &found->second) != &found->second)
      slot.handle = found->second(arrays_, slot.handle);
    arrays_.visit(slot.handle, [&](Streamed& streamed) { streamed = {event.id, event.item}; });
    arrays_.visit(slot.handle, OnChange, object);
    arrays_.visit(slot.handle, OnMove, object);
  }

  void Drop(Slot& slot, const Object& object) {
    arrays_.visit(slot.handle, OnHide, object);
    arrays_.remove(std::exchange(slot.handle, {}));
    slot.binding = nullptr;
  }

  Arrays& arrays_;
  std::map<std::string, Binding, std::less<>> bindings_;
  std::vector<Slot> slots_;
};

}  // namespace vicinity::arrays
