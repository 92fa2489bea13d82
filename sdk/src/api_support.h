// What the files that implement vicinity.h share.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstring>

#include "sdk/src/client.h"

struct vic_client {
  vic_client(const vic_client_options& options, const vic_settings& settings, const vicinity::Reach& reach)
      : allocator(options.allocator), impl(options, settings, reach) {}

  // `text` must last for good. Read calls may fail at the same time, and may not allocate, so they use this
  // one.
  vic_result Fail(vic_result result, const char* text) const {
    last_error.store(text, std::memory_order_relaxed);
    return result;
  }
  vic_result Finish(const absl::Status& status) const;

  const vic_allocator allocator;
  vicinity::sdk::Client impl;
  glm::dvec3 origin{0};
  mutable std::atomic<const char*> last_error = "";
  mutable vicinity::sdk::Message message{};
};

namespace vicinity::sdk {

inline constexpr char kNoTerrain[] = "There is no terrain: none has been polled yet, or the world has none.";
inline constexpr char kBadResult[] = "A pointer for the result is NULL, or the struct's `size` is not set.";

inline constexpr char kOutOfMemory[] = "The SDK is out of memory.";

// For the calls that may allocate: no exception crosses the boundary.
template <typename Function>
vic_result Guarded(const vic_client* client, const Function& function) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  try {
    return function();
  } catch (const std::exception&) {
    return client->Fail(VIC_ERROR_OUT_OF_MEMORY, kOutOfMemory);
  }
}

// For the calls that make a request. `submit` returns its id.
template <typename Function>
vic_result Submit(vic_client* client, vic_request* request, const Function& submit) {
  if (request != nullptr) *request = 0;
  return Guarded(client, [&] {
    const absl::StatusOr<uint64_t> id = submit();
    if (request != nullptr) *request = id.value_or(0);
    return client->Finish(id.status());
  });
}

inline glm::dvec3 ToVector(const vic_vec3& vector) { return {vector.x, vector.y, vector.z}; }

inline Pose ToPose(const vic_vec3& position, const vic_quat& turn) {
  return {ToVector(position), {turn.x, turn.y, turn.z, turn.w}};
}

// Whether a caller's list of strings has no NULL in it.
inline bool AreNames(const char* const* names, uint32_t count) {
  return count == 0 || (names != nullptr && std::count(names, names + count, nullptr) == 0);
}

inline vic_result CheckViewer(const vic_client* client, vic_viewer viewer) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (client->impl.viewers().Valid(viewer)) return VIC_OK;
  return client->Fail(VIC_ERROR_STALE_HANDLE,
                      "The viewer handle is stale: the viewer was removed, or never added.");
}

// For the vic_find_ functions. `absent` must last for good.
inline vic_result FindItem(const vic_client* client, ItemKind kind, vic_id id, vic_item* item,
                           const char* absent) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (item == nullptr) return client->Fail(VIC_ERROR_INVALID_ARGUMENT, kBadResult);
  const vic_item found = client->impl.items(kind).Find(id);
  if (found.generation == 0) return client->Fail(VIC_ERROR_NOT_FOUND, absent);
  *item = found;
  return VIC_OK;
}

// Sets `local` from `position`.
template <typename T>
T Localised(const vic_client& client, T value) {
  const glm::dvec3 local = ToVector(value.position) - client.origin;
  for (int axis = 0; axis < 3; ++axis) value.local[axis] = static_cast<float>(local[axis]);
  return value;
}

// For structs that begin with their size. A caller that was built against another version has more or fewer
// fields.
template <typename T>
bool Sized(const T* value) {
  return value != nullptr && value->size > sizeof(value->size);
}

template <typename T>
T ReadSized(const T& given, T defaults) {
  std::memcpy(&defaults, &given, std::min<size_t>(given.size, sizeof(T)));
  return defaults;
}

template <typename T>
vic_result WriteSized(const vic_client& client, T value, T* out) {
  if (!Sized(out)) return client.Fail(VIC_ERROR_INVALID_ARGUMENT, kBadResult);
  value.size = out->size;
  std::memcpy(out, &value, std::min<size_t>(out->size, sizeof(T)));
  return VIC_OK;
}

}  // namespace vicinity::sdk
