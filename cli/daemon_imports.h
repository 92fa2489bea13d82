// The imports of the Edit service. They block, and start a world's daemon if need be.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "cli/globals.h"
#include "common/area_client.h"
#include "common/object_upload.h"
#include "common/terrain_upload.h"

namespace vicinity::cli {

// UploadTerrain() with a progress bar. Creates the world if need be.
absl::StatusOr<v1::ImportTerrainResponse> ReplaceTerrain(const Globals& globals, const Grid& grid,
                                                         const std::vector<LayerSpec>& layers,
                                                         const RegionFiller& fill,
                                                         const UploadOptions& options);

// UploadObjects(), which creates the world if need be. `fill` is never asked to start again.
absl::StatusOr<v1::ImportObjectsResponse> AddObjects(const Globals& globals, const ObjectFiller& fill,
                                                     bool force);

// AreaClient::Import(), which creates the world if need be. Without `fill` it only removes, and creates none.
absl::StatusOr<v1::ImportAreasResponse> ChangeAreas(const Globals& globals, const v1::ImportAreasStart& start,
                                                    const AreaFiller& fill);

// Creates the world if need be, unless it is a dry run. `assets` writes those that the models need.
absl::StatusOr<v1::ImportPopulationResponse> ReplacePopulation(const Globals& globals,
                                                               const v1::Population& population,
                                                               const AreaFiller& assets, bool dry_run);

}  // namespace vicinity::cli
