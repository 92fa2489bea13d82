// vicinity.h: batches and assets.
#include "sdk/src/api_support.h"

namespace sdk = vicinity::sdk;
using vicinity::ItemKind;

vic_result vic_get_batch(const vic_client* client, vic_item item, vic_batch* batch) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  const sdk::ItemTable::Slot* slot = client->impl.items(ItemKind::kBatch).Get(item);
  if (slot == nullptr)
    return client->Fail(VIC_ERROR_STALE_HANDLE,
                        "The item handle is stale: the batch was unloaded, or this is no batch.");
  vic_batch found = std::get<vic_batch>(slot->details->fields);
  found.shown = slot->object.shown;
  if (!slot->details->data) {
    found.position = slot->object.position;
    found.orientation = slot->object.orientation;
  }
  return sdk::WriteSized(*client, sdk::Localised(*client, found), batch);
}

vic_result vic_get_asset(const vic_client* client, vic_item item, vic_asset* asset) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  const sdk::ItemTable::Slot* slot = client->impl.items(ItemKind::kAsset).Get(item);
  if (slot == nullptr)
    return client->Fail(VIC_ERROR_STALE_HANDLE,
                        "The item handle is stale: the asset was unloaded, or this is no asset.");
  return sdk::WriteSized(*client, std::get<vic_asset>(slot->details->fields), asset);
}

vic_result vic_find_asset(const vic_client* client, vic_id id, vic_item* item) {
  return sdk::FindItem(client, ItemKind::kAsset, id, item, "The asset is not resident.");
}
