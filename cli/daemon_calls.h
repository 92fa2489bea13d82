// The daemon's Inspect and Edit services but for imports, without their gRPC headers. Every call blocks.
// Given a world, all but StopDaemon() start its daemon if need be, and once more if it was just exiting.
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

// False if none is named, or its folder holds none yet.
absl::StatusOr<bool> HasWorld(const Globals& globals);

absl::StatusOr<std::vector<v1::AreaInfo>> ListAreas(const Globals& globals,
                                                    const v1::ListAreasRequest& request);
// In the base. Empty if there is no such area, or no world.
absl::StatusOr<std::optional<v1::Area>> FindArea(const Globals& globals, const std::string& name);
// `calls` may have to start again.
absl::Status WithAreaClient(const Globals& globals, const std::function<absl::Status(AreaClient&)>& calls);

// Makes one call. If that has to be made again, it gets the same attempt.
absl::Status WithEditClient(const Globals& globals,
                            const std::function<absl::Status(EditClient&, const v1::Attempt&)>& call);

// Both are as in edit.proto. An error from `take` ends the call and is returned.
absl::Status ReadTerrain(const Globals& globals, const v1::ReadTerrainRequest& request,
                         const std::function<absl::Status(const v1::ReadTerrainResponse&)>& take);
absl::Status ReadInstances(const Globals& globals, const v1::ReadInstancesRequest& request,
                           const std::function<absl::Status(const v1::ReadInstancesResponse&)>& take);

}  // namespace vicinity::cli
