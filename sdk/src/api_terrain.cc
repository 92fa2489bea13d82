// vicinity.h: terrain.
#include <cmath>

#include "sdk/src/api_support.h"
#include "sdk/src/terrain_queries.h"

namespace {

namespace sdk = vicinity::sdk;

constexpr char kStaleRegion[] = "The item handle is stale: the region was unloaded, or this is no region.";

bool SamePlace(const vic_region_map& a, const vic_region_map& b) {
  return a.revision == b.revision && a.side == b.side && a.levels == b.levels &&
         std::ranges::equal(a.first_x, b.first_x) && std::ranges::equal(a.first_z, b.first_z);
}

}  // namespace

vic_result vic_get_terrain(const vic_client* client, vic_terrain* terrain) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (client->impl.layout() == nullptr) return client->Fail(VIC_ERROR_NOT_FOUND, sdk::kNoTerrain);
  return sdk::WriteSized(*client, client->impl.layout()->info, terrain);
}

vic_result vic_set_origin(vic_client* client, vic_vec3 origin) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (!vicinity::IsFinite(sdk::ToVector(origin)))
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT, "The origin is NaN or infinite.");
  client->origin = sdk::ToVector(origin);
  return VIC_OK;
}

vic_result vic_get_region(const vic_client* client, vic_item item, vic_region* region) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  const sdk::RegionData* data = client->impl.regions().Get(item);
  if (data == nullptr) return client->Fail(VIC_ERROR_STALE_HANDLE, kStaleRegion);
  return sdk::WriteSized(
      *client, DescribeRegion(client->impl.regions(), *client->impl.layout(), *data, client->origin), region);
}

vic_result vic_find_region(const vic_client* client, vic_region_id id, vic_item* item) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (item == nullptr) return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
  const sdk::RegionData* data = client->impl.regions().Find({id.level, id.x, id.z});
  if (data == nullptr) return client->Fail(VIC_ERROR_NOT_FOUND, "The region is not resident.");
  *item = client->impl.regions().HandleOf(*data);
  return VIC_OK;
}

vic_result vic_get_uncovered(const vic_client* client, vic_item item, vic_patch* patches, size_t capacity,
                             size_t* count) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (count == nullptr || (patches == nullptr && capacity > 0))
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
  const sdk::RegionData* data = client->impl.regions().Get(item);
  if (data == nullptr) return client->Fail(VIC_ERROR_STALE_HANDLE, kStaleRegion);
  *count = client->impl.regions().Uncovered(*data, {patches, capacity});
  return VIC_OK;
}

vic_result vic_get_region_map(const vic_client* client, vic_viewer viewer, vic_region_map* map,
                              uint32_t* cells, size_t capacity) {
  if (const vic_result result = sdk::CheckViewer(client, viewer); result != VIC_OK) return result;
  if (!sdk::Sized(map)) return client->Fail(VIC_ERROR_INVALID_ARGUMENT, sdk::kBadResult);
  if (client->impl.layout() == nullptr) return client->Fail(VIC_ERROR_NOT_FOUND, sdk::kNoTerrain);
  const sdk::Seat& seat = client->impl.viewers().SeatOf(viewer);
  vic_region_map now =
      PlaceRegionMap(client->impl.regions(), *client->impl.layout(), seat.reach, seat.position);
  if (cells == nullptr)
    return sdk::WriteSized(*client, vic_region_map{.side = now.side, .levels = now.levels}, map);
  if (capacity < size_t{now.levels} * now.side * now.side) {
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT,
                        "The region map needs more cells. Call with NULL cells to learn its size.");
  }
  if (!SamePlace(now, sdk::ReadSized(*map, {}))) {
    FillRegionMap(client->impl.regions(), now, cells);
    now.changed = 1;
  }
  return sdk::WriteSized(*client, now, map);
}

vic_result vic_query_ground(const vic_client* client, double x, double z, vic_ground* ground) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (!std::isfinite(x) || !std::isfinite(z))
    return client->Fail(VIC_ERROR_INVALID_ARGUMENT, "The position is NaN or infinite.");
  const sdk::Layout* layout = client->impl.layout();
  if (layout != nullptr && layout->height_layer == nullptr)
    return client->Fail(VIC_ERROR_NOT_FOUND, "The client did not choose the layer \"height\".");
  vic_ground found = layout != nullptr ? QueryGround(client->impl.regions(), *layout, {x, z})
                                       : sdk::NoGround(client->impl.terrain_known() ? VIC_GROUND_OUTSIDE
                                                                                    : VIC_GROUND_NOT_LOADED);
  const glm::dvec3 local = glm::dvec3(x, found.height, z) - client->origin;
  for (int axis = 0; axis < 3; ++axis) found.local[axis] = static_cast<float>(local[axis]);
  return sdk::WriteSized(*client, found, ground);
}
