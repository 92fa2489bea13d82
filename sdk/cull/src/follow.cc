#include "sdk/cull/src/follow.h"

#include <algorithm>

namespace vicinity::culling {
namespace {

// Whatever cannot be read or put is removed, because the client is about to reuse the memory of its old
// revision. An item that cannot be read was unloaded later in the same poll.

Outcome FollowRegion(const vic_client* client, const vic_event& event, Terrain& terrain) {
  if (event.type != VIC_EVENT_LOAD && event.type != VIC_EVENT_UPDATE && event.type != VIC_EVENT_UNLOAD)
    return {};
  terrain.Remove(event.item.slot);
  vic_region region = {.size = sizeof(region)};
  if (event.type == VIC_EVENT_UNLOAD || vic_get_region(client, event.item, &region) != VIC_OK) return {};
  return region.heights == nullptr ? Outcome{} : terrain.Put(event.item.slot, region);
}

Outcome FollowAsset(const vic_client* client, const vic_event& event, Meshes& meshes) {
  if (event.type != VIC_EVENT_LOAD && event.type != VIC_EVENT_UPDATE && event.type != VIC_EVENT_UNLOAD)
    return {};
  meshes.Remove(event.id);
  vic_asset asset = {.size = sizeof(asset)};
  if (event.type == VIC_EVENT_UNLOAD || vic_get_asset(client, event.item, &asset) != VIC_OK) return {};
  return asset.type == VIC_ASSET_MESH ? meshes.Put(event.id, asset) : Outcome{};
}

Outcome FollowBatch(const vic_client* client, const vic_event& event, Scene& scene) {
  const uint32_t slot = event.item.slot;
  switch (event.type) {
    case VIC_EVENT_HIDE:
      // If it is missing, its load has reported why.
      static_cast<void>(scene.ShowBatch(slot, false));
      return {};
    case VIC_EVENT_SHOW:
      if (scene.ShowBatch(slot, true).ok()) return {};
      [[fallthrough]];  // There may be room for it by now.
    case VIC_EVENT_LOAD:
    case VIC_EVENT_UPDATE:
    case VIC_EVENT_MOVE:
    case VIC_EVENT_UNLOAD: {
      scene.RemoveBatch(slot);
      vic_batch batch = {.size = sizeof(batch)};
      if (event.type == VIC_EVENT_UNLOAD || vic_get_batch(client, event.item, &batch) != VIC_OK) return {};
      return scene.PutBatch(slot, batch);
    }
    default:
      return {};
  }
}

Outcome FollowObject(const vic_event& event, Scene& scene) {
  const bool leaves = event.type == VIC_EVENT_HIDE || event.type == VIC_EVENT_UNLOAD;
  if (!leaves && event.type != VIC_EVENT_SHOW && event.type != VIC_EVENT_UPDATE &&
      event.type != VIC_EVENT_MOVE)
    return {};
  const vic_node* const node =
      event.object != nullptr && event.object->shown != 0 ? event.object->node : nullptr;
  // The client's asset tags may leave the mesh out.
  if (leaves || node == nullptr || node->hidden != 0 || scene.meshes().Find(node->mesh) == nullptr) {
    scene.RemoveObject(event.item.slot);
    return {};
  }
  vic_cull_object object = {.id = event.id,
                            .mesh = node->mesh,
                            .position = event.object->position,
                            .orientation = event.object->orientation};
  std::ranges::copy(node->basis, object.basis);
  const Outcome outcome = scene.PutObject(event.item.slot, object);
  if (!outcome.ok()) scene.RemoveObject(event.item.slot);
  return outcome;
}

Outcome FollowTerrain(const vic_client* client, Terrain& terrain) {
  vic_terrain now = {.size = sizeof(now)};
  return terrain.Set(vic_get_terrain(client, &now) == VIC_OK ? &now : nullptr);
}

}  // namespace

Outcome Follow(const vic_client* client, std::span<const vic_event> events, Scene& scene) {
  Outcome first;
  const auto note = [&](const Outcome& outcome) { first = first.ok() ? outcome : first; };
  // Items are read as of the end of the poll, so they may need a terrain or a mesh that a later event brings.
  for (const vic_event& event : events) {
    if (event.type == VIC_EVENT_TERRAIN) note(FollowTerrain(client, scene.terrain()));
    if (event.item.kind == VIC_KIND_ASSET) note(FollowAsset(client, event, scene.meshes()));
  }
  for (const vic_event& event : events) {
    if (event.item.kind == VIC_KIND_REGION) note(FollowRegion(client, event, scene.terrain()));
    if (event.item.kind == VIC_KIND_BATCH) note(FollowBatch(client, event, scene));
    if (event.item.kind == VIC_KIND_OBJECT) note(FollowObject(event, scene));
  }
  return first;
}

}  // namespace vicinity::culling
