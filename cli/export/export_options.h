#pragma once

#include <string>

#include "common/overlay_name.h"
#include "proto/layers.h"

namespace vicinity::cli {

enum class ExportFormat { kTiff, kR32 };

// The options of `export terrain`, checked. docs/cli.md describes them.
struct ExportOptions {
  std::string file;
  ExportFormat format = ExportFormat::kTiff;
  std::string overlay = kBaseOverlay;
  std::string layer = kHeightLayer;
};

}  // namespace vicinity::cli
