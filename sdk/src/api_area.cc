// vicinity.h: areas.
#include "common/edit_client.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"
#include "sdk/src/api_support.h"
#include "sdk/src/item_layout.h"

namespace v1 = vicinity::v1;
namespace sdk = vicinity::sdk;
using vicinity::AreaMode;
using vicinity::ItemKind;

namespace {

std::string Text(const char* text) { return text != nullptr ? text : ""; }

vic_area Describe(const vic_client& client, const vic_id& id, const vic_area& known) {
  const sdk::ItemTable& table = client.impl.items(ItemKind::kArea);
  return sdk::Localised(client, client.impl.areas().Describe(id, table.Get(table.Find(id)), known));
}

vic_result SetMode(vic_client* client, const char* name, AreaMode mode) {
  return sdk::Guarded(client, [&] {
    const absl::Status valid = vicinity::ValidateObjectName(Text(name), "An area's name");
    return client->Finish(valid.ok() ? client->impl.SetAreaMode(vicinity::AreaKey(name), mode) : valid);
  });
}

absl::Status List(const sdk::Host& host, const std::string& name, const sdk::Writer::Call& call) {
  v1::ListAreasRequest request;
  request.set_overlay(call.overlay);
  request.set_name(name);
  VIC_ASSIGN_OR_RETURN(const std::vector<v1::AreaInfo> areas, call.daemon.ListAreas(request));
  const auto listing = host.Make<sdk::AreaListing>(&host.memory);
  listing->areas.reserve(areas.size());
  for (const v1::AreaInfo& info : areas) {
    vic_area& area = listing->areas.emplace_back(sdk::LayOut(info.area(), listing->memory));
    const auto [position, turn] = vicinity::FromProto(info.pose());
    area.position = {position.x, position.y, position.z};
    area.orientation = {turn[0], turn[1], turn[2], turn[3]};
  }
  call.request.areas = listing;
  return absl::OkStatus();
}

}  // namespace

vic_id vic_area_id(const char* name) {
  const vicinity::ItemKey key = vicinity::AreaKey(name != nullptr ? name : "");
  return {key.high, key.low};
}

vic_result vic_get_area(const vic_client* client, vic_item item, vic_area* area) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  const sdk::ItemTable::Slot* slot = client->impl.items(ItemKind::kArea).Get(item);
  if (slot == nullptr)
    return client->Fail(VIC_ERROR_STALE_HANDLE,
                        "The item handle is stale: the area was unloaded, or this is no area.");
  return sdk::WriteSized(*client, Describe(*client, slot->id, {}), area);
}

vic_result vic_find_area(const vic_client* client, vic_id id, vic_item* item) {
  return sdk::FindItem(client, ItemKind::kArea, id, item, "The area is not resident.");
}

vic_result vic_get_open_areas(const vic_client* client, vic_item* items, size_t capacity, size_t* count) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (count == nullptr || (items == nullptr && capacity > 0))
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
  *count = 0;
  client->impl.items(ItemKind::kArea).ForEach([&](const vic_item& item, const sdk::ItemTable::Slot& slot) {
    if (slot.object.shown == 0) return;
    if (*count < capacity) items[*count] = item;
    ++*count;
  });
  return VIC_OK;
}

vic_result vic_get_area_state(const vic_client* client, vic_id id, uint32_t* state, const char** error) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (state == nullptr) return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
  const vic_area area = Describe(*client, id, {.error = ""});
  *state = area.state;
  if (error != nullptr) *error = area.error;
  return VIC_OK;
}

vic_result vic_list_areas(vic_client* client, const char* name, vic_request* request) {
  return sdk::Submit(client, request, [&]() -> absl::StatusOr<uint64_t> {
    if (name != nullptr) VIC_RETURN_IF_ERROR(vicinity::ValidateObjectName(name, "An area's name"));
    return client->impl.writer().Ask([&host = client->impl.host(), only = Text(name)](
                                         const sdk::Writer::Call& call) { return List(host, only, call); });
  });
}

vic_result vic_get_listed_area(const vic_client* client, size_t index, vic_area* area) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  const std::span<const vic_area> listed = client->impl.areas().listed();
  if (index >= listed.size())
    return client->Fail(VIC_ERROR_NOT_FOUND, "The index is not below vic_stats.listed_areas.");
  return sdk::WriteSized(*client, Describe(*client, vic_area_id(listed[index].name), listed[index]), area);
}

vic_result vic_open_area(vic_client* client, const char* name) {
  return SetMode(client, name, AreaMode::kOpen);
}
vic_result vic_close_area(vic_client* client, const char* name) {
  return SetMode(client, name, AreaMode::kClosed);
}
vic_result vic_auto_area(vic_client* client, const char* name) {
  return SetMode(client, name, AreaMode::kAutomatic);
}

vic_result vic_set_area_group(vic_client* client, const char* group, int on) {
  return sdk::Guarded(client, [&] {
    const absl::Status valid = vicinity::ValidateObjectName(Text(group), "A group's name");
    return client->Finish(valid.ok() ? client->impl.SetAreaGroup(Text(group), on != 0) : valid);
  });
}
