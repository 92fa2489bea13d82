// vicinity.h: objects, rules and claims.
#include "proto/status_macros.h"
#include "sdk/src/api_support.h"
#include "sdk/src/options.h"

namespace {

namespace sdk = vicinity::sdk;
using vicinity::ItemKind;

constexpr char kStaleObject[] = "The item handle is stale: the object was unloaded, or this is no object.";

vic_result SetClaim(vic_client* client, vic_viewer viewer, vic_id id, bool claimed) {
  if (sdk::IdOf(viewer) != 0) {
    if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  }
  return sdk::Guarded(client,
                      [&] { return client->Finish(client->impl.SetClaim(viewer, sdk::ToKey(id), claimed)); });
}

}  // namespace

vic_result vic_set_viewer_rules(vic_client* client, vic_viewer viewer, const vic_rule* rules, size_t count) {
  if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  return sdk::Guarded(client, [&] {
    absl::StatusOr<std::vector<vicinity::ObjectRule>> read = sdk::ReadRules(rules, count);
    if (!read.ok()) return client->Finish(read.status());
    client->impl.SetRules(viewer, *std::move(read));
    return vic_result{VIC_OK};
  });
}

vic_result vic_set_viewer_zoom(vic_client* client, vic_viewer viewer, double zoom) {
  if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  if (!(zoom >= 1 / vicinity::kMaxZoom && zoom <= vicinity::kMaxZoom))
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT, "The zoom must be from 1e-6 to 1e6.");
  client->impl.SetZoom(viewer, zoom);
  return VIC_OK;
}

vic_id vic_object_id(const char* id) {
  const vicinity::ItemKey key = vicinity::ObjectKey(id != nullptr ? id : "");
  return {key.high, key.low};
}

vic_result vic_get_object(const vic_client* client, vic_item item, vic_object* object) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  const sdk::ItemTable::Slot* slot = client->impl.items(ItemKind::kObject).Get(item);
  if (slot == nullptr) return client->Fail(VIC_ERROR_STALE_HANDLE, kStaleObject);
  return sdk::WriteSized(*client, sdk::Localised(*client, slot->object), object);
}

vic_result vic_find_object(const vic_client* client, vic_id id, vic_item* item) {
  return sdk::FindItem(client, ItemKind::kObject, id, item, "The object is not resident.");
}

vic_result vic_get_holders(const vic_client* client, vic_item item, vic_viewer* viewers, size_t capacity,
                           size_t* count) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (count == nullptr || (viewers == nullptr && capacity > 0))
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
  if (!client->impl.host().holders)
    return client->Fail(VIC_ERROR_REFUSED, "The client connected with the option `holders` off.");
  const sdk::ItemTable::Slot* slot =
      client->impl.items(item.kind == VIC_KIND_AREA ? ItemKind::kArea : ItemKind::kObject).Get(item);
  if (slot == nullptr) return client->Fail(VIC_ERROR_STALE_HANDLE, kStaleObject);
  *count = 0;
  for (const sdk::Holder* holder = slot->holders; holder != nullptr; holder = holder->next, ++*count) {
    if (*count < capacity) viewers[*count] = sdk::HandleOf(holder->viewer);
  }
  return VIC_OK;
}

vic_result vic_claim_object(vic_client* client, vic_viewer viewer, vic_id id) {
  return SetClaim(client, viewer, id, true);
}

vic_result vic_release_object(vic_client* client, vic_viewer viewer, vic_id id) {
  return SetClaim(client, viewer, id, false);
}

vic_result vic_follow_object(vic_client* client, vic_viewer viewer, vic_id id) {
  if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  return sdk::Guarded(client, [&] {
    return client->Finish(
        client->impl.Follow(viewer, (id.high | id.low) == 0 ? std::nullopt : std::optional(sdk::ToKey(id))));
  });
}

vic_result vic_move_object(vic_client* client, vic_id id, vic_vec3 position, vic_quat orientation) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  const vicinity::Pose pose = sdk::ToPose(position, orientation);
  if (!pose.valid()) {
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT,
                        "The position and the orientation must be finite, and within 1e10 of zero, so the "
                        "object stays where it was.");
  }
  if (client->impl.writer().AddMove({sdk::ToKey(id), pose})) return VIC_OK;
  return client->Fail(VIC_ERROR_OUT_OF_MEMORY,
                      "Too many objects have moves that wait for the daemon. Raise object_slots, or make "
                      "this move later.");
}

vic_result vic_flush(vic_client* client, vic_request* request) {
  return sdk::Submit(client, request, [&] {
    return client->impl.writer().Submit([](const sdk::Writer::Call& call) {
      VIC_RETURN_IF_ERROR(call.moves.Flush(call.daemon, call.overlay));
      return call.moves.TakeLoss();
    });
  });
}
