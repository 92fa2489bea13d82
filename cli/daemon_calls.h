// The daemon's Inspect and Edit services, without their gRPC headers. Every call blocks. Given a world, all
// but StopDaemon() start its daemon if need be, and once more if it was just exiting.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/globals.h"
#include "common/area_client.h"
#include "common/edit_client.h"
#include "common/object_upload.h"
#include "common/terrain_upload.h"
#include "vicinity/v1/inspect.pb.h"

namespace vicinity::cli {

// For calls of other services, to a daemon that has just answered. `calls` may have to start again.
absl::Status WithAddress(const Globals& globals,
                         const std::function<absl::Status(const std::string&)>& calls);

absl::StatusOr<v1::GetInfoResponse> GetInfo(const Globals& globals);
// With the instances counted, for as long as that takes.
absl::StatusOr<v1::GetInfoResponse> GetCountedInfo(const Globals& globals);
absl::StatusOr<v1::GetStatusResponse> GetStatus(const Globals& globals);
absl::StatusOr<v1::ListItemsResponse> ListItems(const Globals& globals, const v1::ListItemsRequest& request);
absl::StatusOr<v1::ExplainResponse> Explain(const Globals& globals, const v1::ExplainRequest& request);
// In the Prometheus text format.
absl::StatusOr<std::string> GetMetrics(const Globals& globals);

// Returns the daemon's process id once it is gone, or nothing if there was no daemon.
absl::StatusOr<std::optional<uint32_t>> StopDaemon(const Globals& globals);

// UploadTerrain() with a progress bar. Creates the world if need be.
absl::StatusOr<v1::ImportTerrainResponse> ReplaceTerrain(const Globals& globals, const Grid& grid,
                                                         const std::vector<LayerSpec>& layers,
                                                         const RegionFiller& fill,
                                                         const UploadOptions& options);

// UploadObjects(), which creates the world if need be. `fill` is never asked to start again.
absl::StatusOr<v1::ImportObjectsResponse> AddObjects(const Globals& globals, const ObjectFiller& fill,
                                                     bool force);

// False if none is named, or its folder holds none yet.
absl::StatusOr<bool> HasWorld(const Globals& globals);

// AreaClient::Import(), which creates the world if need be. Without `fill` it only removes, and creates none.
absl::StatusOr<v1::ImportAreasResponse> ChangeAreas(const Globals& globals, const v1::ImportAreasStart& start,
                                                    const AreaFiller& fill);
absl::StatusOr<std::vector<v1::AreaInfo>> ListAreas(const Globals& globals,
                                                    const v1::ListAreasRequest& request);
// In the base. Empty if there is no such area, or no world.
absl::StatusOr<std::optional<v1::Area>> FindArea(const Globals& globals, const std::string& name);
// `calls` may have to start again.
absl::Status WithAreaClient(const Globals& globals, const std::function<absl::Status(AreaClient&)>& calls);

// Creates the world if need be, unless it is a dry run. `assets` writes those that the models need.
absl::StatusOr<v1::ImportPopulationResponse> ReplacePopulation(const Globals& globals,
                                                               const v1::Population& population,
                                                               const AreaFiller& assets, bool dry_run);

// Makes one call. If that has to be made again, it gets the same attempt.
absl::Status WithEditClient(const Globals& globals,
                            const std::function<absl::Status(EditClient&, const v1::Attempt&)>& call);

// Both are as in edit.proto. An error from `take` ends the call and is returned.
absl::Status ReadTerrain(const Globals& globals, const v1::ReadTerrainRequest& request,
                         const std::function<absl::Status(const v1::ReadTerrainResponse&)>& take);
absl::Status ReadInstances(const Globals& globals, const v1::ReadInstancesRequest& request,
                           const std::function<absl::Status(const v1::ReadInstancesResponse&)>& take);

}  // namespace vicinity::cli
