#pragma once

#include "tests/cli/cli_test.h"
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
};

// Those of an import, as one text.
inline std::string Warnings(const Json& imported) {
  std::string text;
  for (const Json& warning : imported.at("warnings")) text += warning.get<std::string>() + "\n";
  return text;
}

}  // namespace vicinity::test
