// How `info`, `import terrain` and `generate` describe a terrain.
#pragma once

#include <string>
#include <vector>

#include "cli/json.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity::cli {

std::string TerrainText(const v1::Terrain& terrain);
Json TerrainJson(const v1::Terrain& terrain);

// The same, with what it takes to store.
std::string StoredText(const v1::ImportTerrainResponse& stored);
Json StoredJson(const v1::ImportTerrainResponse& stored);
// What replacing the terrain did to overlays.
std::vector<std::string> StoredWarnings(const v1::ImportTerrainResponse& stored);
std::string HiddenEditsWarning(const std::string& overlay);

}  // namespace vicinity::cli
