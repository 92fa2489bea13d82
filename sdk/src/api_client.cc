// vicinity.h: connecting, settings, viewers and polling.
#include <new>

#include "proto/convert.h"
#include "proto/status_macros.h"
#include "sdk/src/api_support.h"
#include "sdk/src/options.h"

namespace {

namespace sdk = vicinity::sdk;
using sdk::Guarded;
using sdk::kOutOfMemory;
using vicinity::Reach;

void CopyMessage(absl::string_view text, char* message) {
  if (message != nullptr) message[text.copy(message, VIC_MESSAGE_SIZE - 1)] = '\0';
}

template <typename T>
void FillDefaults(T defaults, T* out, size_t size) {
  if (out == nullptr) return;
  defaults.size = static_cast<uint32_t>(size);
  std::memset(out, 0, size);
  std::memcpy(out, &defaults, std::min(size, sizeof(T)));
}

absl::StatusOr<Reach> ReachOrDefault(const vic_client& client, const vic_viewer_settings* settings) {
  return settings != nullptr ? sdk::ReadViewerSettings(settings) : client.impl.default_reach();
}

absl::Status Connect(const vic_client_options* given, vic_client** client) {
  if (client == nullptr) return absl::InvalidArgumentError("The pointer for the client is NULL.");
  *client = nullptr;
  VIC_ASSIGN_OR_RETURN(const vic_client_options options, sdk::ReadClientOptions(given));
  const vic_settings default_settings = sdk::DefaultSettings();
  const vic_viewer_settings default_viewer = sdk::DefaultViewerSettings();
  VIC_ASSIGN_OR_RETURN(const vic_settings settings,
                       sdk::ReadSettings(options.settings != nullptr ? options.settings : &default_settings));
  VIC_ASSIGN_OR_RETURN(const Reach reach,
                       sdk::ReadViewerSettings(options.viewer != nullptr ? options.viewer : &default_viewer));
  sdk::HookedMemory memory(options.allocator);
  *client = std::pmr::polymorphic_allocator<>(&memory).new_object<vic_client>(options, settings, reach);
  return absl::OkStatus();
}

// Checks what vic_required_slots() and vic_max_distance() have in common, and then calls `answer`.
template <typename Function>
vic_result AboutReach(const vic_client* client, const vic_viewer_settings* settings, const void* result,
                      const Function& answer) {
  return Guarded(client, [&] {
    if (result == nullptr) return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
    if (client->impl.layout() == nullptr) return client->Fail(VIC_ERROR_NOT_FOUND, sdk::kNoTerrain);
    const absl::StatusOr<Reach> reach = ReachOrDefault(*client, settings);
    if (reach.ok()) answer(client->impl.layout()->grid, *reach);
    return client->Finish(reach.status());
  });
}

}  // namespace

vic_result vic_client::Finish(const absl::Status& status) const {
  if (status.ok()) return VIC_OK;
  CopyMessage(status.message(), message.data());
  return Fail(sdk::ToResult(status.code()), message.data());
}

const char* vic_version() { return VICINITY_VERSION; }

const char* vic_last_error(const vic_client* client) {
  return client != nullptr ? client->last_error.load(std::memory_order_relaxed) : "The client is NULL.";
}

void vic_default_client_options(vic_client_options* options, size_t size) {
  FillDefaults(sdk::DefaultClientOptions(), options, size);
}

void vic_default_settings(vic_settings* settings, size_t size) {
  FillDefaults(sdk::DefaultSettings(), settings, size);
}

void vic_default_viewer_settings(vic_viewer_settings* settings, size_t size) {
  FillDefaults(sdk::DefaultViewerSettings(), settings, size);
}

void vic_default_rule(vic_rule* rule, size_t size) { FillDefaults(sdk::DefaultRule(), rule, size); }

vic_result vic_connect(const vic_client_options* options, vic_client** client, char* message) {
  try {
    const absl::Status status = Connect(options, client);
    CopyMessage(status.message(), message);
    return sdk::ToResult(status.code());
  } catch (const std::exception&) {
    CopyMessage(kOutOfMemory, message);
    return VIC_ERROR_OUT_OF_MEMORY;
  }
}

void vic_close(vic_client* client) {
  if (client == nullptr) return;
  sdk::HookedMemory memory(client->allocator);
  std::pmr::polymorphic_allocator<>(&memory).delete_object(client);
}

vic_result vic_set_settings(vic_client* client, const vic_settings* settings) {
  return Guarded(client, [&] {
    const absl::StatusOr<vic_settings> read = sdk::ReadSettings(settings);
    return client->Finish(read.ok() ? client->impl.SetSettings(*read) : read.status());
  });
}

vic_result vic_get_settings(const vic_client* client, vic_settings* settings) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  return sdk::WriteSized(*client, client->impl.settings(), settings);
}

vic_result vic_add_viewer(vic_client* client, const char* name, const vic_viewer_settings* settings,
                          vic_viewer* viewer) {
  return Guarded(client, [&] {
    if (viewer == nullptr) return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
    const absl::StatusOr<Reach> reach = ReachOrDefault(*client, settings);
    const absl::StatusOr<vic_viewer> added =
        reach.ok() ? client->impl.AddViewer(name, *reach) : reach.status();
    *viewer = added.value_or(vic_viewer{});
    return client->Finish(added.status());
  });
}

vic_result vic_remove_viewer(vic_client* client, vic_viewer viewer) {
  if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  client->impl.RemoveViewer(viewer);
  return VIC_OK;
}

vic_result vic_set_viewer_settings(vic_client* client, vic_viewer viewer,
                                   const vic_viewer_settings* settings) {
  if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  return Guarded(client, [&] {
    const absl::StatusOr<Reach> reach = sdk::ReadViewerSettings(settings);
    return client->Finish(reach.ok() ? client->impl.SetReach(viewer, *reach) : reach.status());
  });
}

vic_result vic_get_viewer_settings(const vic_client* client, vic_viewer viewer,
                                   vic_viewer_settings* settings) {
  if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  return sdk::WriteSized(*client, sdk::ToViewerSettings(client->impl.viewers().SeatOf(viewer).reach),
                         settings);
}

vic_result vic_move_viewer(vic_client* client, vic_viewer viewer, vic_vec3 position, vic_vec3 velocity) {
  if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  if (!vicinity::IsFinite(sdk::ToVector(position))) {
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT,
                        "The position is NaN or infinite, so the viewer stays where it was.");
  }
  if (!vicinity::IsFinite(sdk::ToVector(velocity))) {
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT,
                        "The velocity is NaN or infinite, so the viewer stays where it was.");
  }
  client->impl.Move(viewer, sdk::ToVector(position), sdk::ToVector(velocity));
  return VIC_OK;
}

vic_result vic_viewer_ready(const vic_client* client, vic_viewer viewer, int* ready) {
  if (ready != nullptr) *ready = 0;
  if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  if (ready == nullptr) return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
  *ready = client->impl.Ready(viewer) ? 1 : 0;
  return VIC_OK;
}

vic_result vic_required_slots(const vic_client* client, const vic_viewer_settings* settings,
                              uint32_t viewer_count, uint64_t* slots) {
  if (client != nullptr && viewer_count > vicinity::kMaxViewers)
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT, "That is more viewers than a client may have.");
  return AboutReach(client, settings, slots, [&](const vicinity::Grid& grid, const Reach& reach) {
    *slots = RequiredSlots(grid, std::vector<Reach>(viewer_count, reach));
  });
}

vic_result vic_max_distance(const vic_client* client, const vic_viewer_settings* settings, uint32_t slots,
                            int32_t* distance) {
  return AboutReach(client, settings, distance, [&](const vicinity::Grid& grid, const Reach& reach) {
    *distance = MaxDistance(grid, reach, slots);
  });
}

vic_result vic_poll(vic_client* client, const vic_event** events, size_t* count) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (events == nullptr || count == nullptr) return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
  const std::span<const vic_event> polled = client->impl.Poll();
  *events = polled.data();
  *count = polled.size();
  return VIC_OK;
}

vic_result vic_wait(vic_client* client, uint32_t timeout_ms) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  client->impl.Wait(std::chrono::milliseconds(timeout_ms));
  return VIC_OK;
}

vic_result vic_sync(vic_client* client) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  client->impl.Sync();
  return VIC_OK;
}

vic_result vic_get_stats(const vic_client* client, vic_stats* stats) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  return sdk::WriteSized(*client, client->impl.stats(), stats);
}

vic_result vic_find_slot(const vic_client* client, vic_kind kind, uint32_t slot, vic_item* item) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (item == nullptr) return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
  if (kind < VIC_KIND_REGION || kind > VIC_KIND_ASSET)
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT, "There is no such kind.");
  const vic_item found = kind == VIC_KIND_REGION
                             ? client->impl.regions().InSlot(slot)
                             : client->impl.items(static_cast<vicinity::ItemKind>(kind)).InSlot(slot);
  if (found.generation == 0) return client->Fail(VIC_ERROR_NOT_FOUND, "The slot is empty.");
  *item = found;
  return VIC_OK;
}
