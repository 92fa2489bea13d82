#include "sdk/src/item_pool.h"

#include <memory>
#include "proto/convert.h"
#include "sdk/src/item_layout.h"
#include "vicinity/v1/stream.pb.h"

namespace vicinity::sdk {

void ItemPool::SetCapacity(const Room& capacity) {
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

void ItemPool::GiveSlot(uint32_t slot) {
  slots_.Give(slot);
  ++released_.slots;
}

ItemData* ItemPool::Decode(const v1::Item& item) {
  const auto discard = [this](ItemData* data) { Free(data); };
  std::unique_ptr<ItemData, decltype(discard)> data(allocator().new_object<ItemData>(&nodes_), discard);
  data->key = FromProto(item.key());
  data->revision = item.revision();
  data->bytes = item.bytes();
  data->dependencies.reserve(item.dependencies_size());
  for (const v1::ItemKey& key : item.dependencies()) data->dependencies.push_back(FromProto(key));
  if (!item.replaces().empty()) data->replaces = FromProto(item.replaces(0));
  if (data->key.kind != ItemKind::kObject) data->details = allocator().new_object<Details>(&nodes_);
  if (data->details != nullptr) data->details->parts = item.parts();
  if (!LayOut(item.header(), *data, [&] { return data->piece = arena_.Take(data->bytes); })) return nullptr;
  used_bytes_ += data->bytes;
  return data.release();
}

void ItemPool::Give(ItemData* data) {
  used_bytes_ -= data->bytes;
  released_.bytes += data->bytes;
  Free(data);
}

void ItemPool::Free(ItemData* data) {
  if (data->piece != nullptr) arena_.Give(data->piece, data->bytes);
  if (data->details != nullptr) allocator().delete_object(data->details);
  allocator().delete_object(data);
}

}  // namespace vicinity::sdk
