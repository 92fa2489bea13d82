#include "sdk/src/object_pool.h"

#include <cstring>

#include "proto/convert.h"
#include "proto/convert_object.h"
#include "vicinity/v1/stream.pb.h"

namespace vicinity::sdk {
namespace {

// Fills a piece of ObjectBytes(): the two lists, the text, and then the two runs of bytes.
vic_object LayOut(const v1::Object& message, std::byte* piece) {
  auto* const tags = reinterpret_cast<const char**>(piece);
  const char** const dependencies = tags + message.tags_size();
  auto* next = reinterpret_cast<char*>(dependencies + message.dependencies_size());
  const auto add = [&](const std::string& text, size_t size) -> const char* {
    std::memcpy(next, text.c_str(), size);
    return std::exchange(next, next + size);
  };
  const auto add_name = [&](const std::string& name) { return add(name, name.size() + 1); };
  const auto add_bytes = [&](const std::string& bytes) {
    next += -reinterpret_cast<uintptr_t>(next) % 16;
    return add(bytes, bytes.size());
  };
  std::ranges::transform(message.tags(), tags, add_name);
  std::ranges::transform(message.dependencies(), dependencies, add_name);
  const v1::Vec3& half = message.half_extents();
  return {.size = sizeof(vic_object),
          .id = add_name(message.id()),
          .type = add_name(message.type()),
          .radius = message.radius(),
          .half_extents = {half.x(), half.y(), half.z()},
          .tags = tags,
          .dependencies = dependencies,
          .tag_count = static_cast<uint32_t>(message.tags_size()),
          .dependency_count = static_cast<uint32_t>(message.dependencies_size()),
          .persistent = add_bytes(message.persistent()),
          .transient = add_bytes(message.transient()),
          .persistent_size = static_cast<uint32_t>(message.persistent().size()),
          .transient_size = static_cast<uint32_t>(message.transient().size())};
}

}  // namespace

void ObjectPool::SetCapacity(const Room& capacity) {
  const uint32_t old_count = slots_.count();
  try {
    slots_.Grow(capacity.slots);
    arena_.Resize(capacity.bytes);
  } catch (const std::bad_alloc&) {
    slots_.Trim(old_count);
    throw;
  }
  capacity_ = capacity;
}

void ObjectPool::GiveSlot(uint32_t slot) {
  slots_.Give(slot);
  ++released_.slots;
}

ObjectData* ObjectPool::Decode(const v1::Item& item) {
  v1::Object message;
  if (!message.ParseFromString(item.header()) || ObjectBytes(message) != item.bytes()) return nullptr;
  auto* data = allocator().new_object<ObjectData>(&nodes_);
  try {
    data->dependencies.reserve(item.dependencies_size());
    data->piece = arena_.Take(item.bytes());
  } catch (const std::bad_alloc&) {
    allocator().delete_object(data);
    throw;
  }
  data->object = LayOut(message, data->piece);
  data->object.revision = item.revision();
  data->key = FromProto(item.key());
  data->bytes = item.bytes();
  for (const v1::ItemKey& key : item.dependencies()) data->dependencies.push_back(FromProto(key));
  used_bytes_ += data->bytes;
  return data;
}

void ObjectPool::Give(ObjectData* data) {
  arena_.Give(data->piece, data->bytes);
  used_bytes_ -= data->bytes;
  released_.bytes += data->bytes;
  allocator().delete_object(data);
}

}  // namespace vicinity::sdk
