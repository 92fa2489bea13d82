// The formats of `export terrain`. One thread.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "proto/grid.h"
#include "proto/layers.h"

namespace vicinity::cli {

class RowWriter {
 public:
  virtual ~RowWriter() = default;

  // The next whole rows, from low z on.
  virtual absl::Status Append(std::span<const std::byte> rows) = 0;
  // The file is whole only if this succeeds.
  virtual absl::Status Close() = 0;
};

struct RowTarget {
  std::string path;
  std::string name;  // What errors call the file.
  Grid grid;
  LayerSpec layer;
};

// A GeoTIFF of the layer's own type, on a local map in metres whose east is +X and whose north is -Z.
absl::StatusOr<std::unique_ptr<RowWriter>> OpenTiffWriter(const RowTarget& target);
// Little-endian float32. Refuses a layer whose values that cannot hold.
absl::StatusOr<std::unique_ptr<RowWriter>> OpenR32Writer(const RowTarget& target);

}  // namespace vicinity::cli
