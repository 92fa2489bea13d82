// Goes through all the instances of a world, in bounded memory. Any thread.
#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "daemon/world/world.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// Edit.ReadInstances, until `send` fails.
absl::Status ReadInstances(World& world, const v1::ReadInstancesRequest& request,
                           const std::function<absl::Status(const v1::ReadInstancesResponse&)>& send);

// For Inspect.GetInfo.
absl::StatusOr<v1::PopulationSummary> SummarisePopulation(World& world, bool count,
                                                          const std::function<bool()>& cancelled);

// Of a view of the base, whose terrain no collection may take meanwhile. It bakes the placements whose counts
// the store lacks, on all cores, and adds to `batch` what saves that next time.
absl::StatusOr<v1::PopulationSummary> CountInstances(const View& view, const Store& store, Batch& batch,
                                                     const std::function<bool()>& cancelled);

}  // namespace vicinity
