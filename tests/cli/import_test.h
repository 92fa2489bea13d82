#pragma once

#include <cstring>

#include "tests/cli/cli_test.h"
#include "tests/cli/engine_files.h"
#include "tests/cli/heightmap_files.h"

namespace vicinity::test {

class ImportTest : public CliTest {
 protected:
  Json Import(const std::string& file, Arguments options = {}) const {
    options.insert(options.begin(), {"import", "terrain", file});
    return Run(options);
  }
  Json Import(const Png& png, const Arguments& options = {}) const {
    return Import(Write("map.png", Encode(png)), options);
  }
  Json Import(const GeoTiff& tiff, const Arguments& options = {}) const {
    return Import(Save(Path("map.tif"), tiff), options);
  }

  // These two give every sample, row by row.
  std::vector<float> ExportedHeights() const {
    Run({"export", "terrain", Path("exported.r32")});
    const std::string bytes = ReadFile(Path("exported.r32"));
    std::vector<float> heights(bytes.size() / sizeof(float));
    std::memcpy(heights.data(), bytes.data(), heights.size() * sizeof(float));
    return heights;
  }
  StoredTiff ExportedLayer(const std::string& layer) const {
    Run({"export", "terrain", Path("exported.tif"), "--layer", layer});
    return LoadTiff(Path("exported.tif"));
  }

  // Runs `vicinity` under `ulimit LIMIT`. A file that grows too large fails as on a full disk.
  Outcome RunLimited(const std::string& limit, Arguments arguments) const {
    arguments.insert(arguments.begin(), {"sh", "-c", "trap '' XFSZ; ulimit " + limit + "; exec \"$@\"", "sh",
                                         Program("vicinity"), "-w", world_.path()});
    return RunProgram(arguments);
  }
};

// Those of an import, as one text.
inline std::string Warnings(const Json& imported) {
  std::string text;
  for (const Json& warning : imported.at("warnings")) text += warning.get<std::string>() + "\n";
  return text;
}

}  // namespace vicinity::test
