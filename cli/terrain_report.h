// How `info`, `import terrain` and `generate` describe a terrain.
#pragma once

#include <string>

#include "cli/json.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity::cli {

std::string TerrainText(const v1::Terrain& terrain);
Json TerrainJson(const v1::Terrain& terrain);

// The same, with what it takes to store.
std::string StoredText(const v1::ImportTerrainResponse& stored);
Json StoredJson(const v1::ImportTerrainResponse& stored);

}  // namespace vicinity::cli
