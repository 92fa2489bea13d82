// Opens files with GDAL so that it stays off the network and hides no damage. One thread.
#pragma once

#include <gdal.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace vicinity::cli {

struct CloseDataset {
  void operator()(GDALDatasetH dataset) const { GDALClose(dataset); }
};
using Dataset = std::unique_ptr<void, CloseDataset>;

// For the whole process. Only the first call does anything.
void SetUpGdal();

// GDAL's first error during `call`, or warning of damage. Empty if there is none.
std::string ComplaintOf(const std::function<void()>& call);

// The result has at least one band. Errors begin with `path`, and an unknown format is Unimplemented.
absl::StatusOr<Dataset> OpenDataset(const std::string& path);

// GDAL's short name for the format.
std::string_view DriverOf(GDALDatasetH dataset);

// Fails if `read` does, or if GDAL reports damage meanwhile: some drivers only warn, and make up samples.
absl::Status CheckedRead(const std::string& path, const std::function<CPLErr()>& read);

}  // namespace vicinity::cli
