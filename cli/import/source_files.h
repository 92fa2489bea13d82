// Which files the paths of an import stand for. Nothing here fails, or opens a file.
#pragma once

#include <string>
#include <vector>

namespace vicinity::cli {

bool IsFolder(const std::string& path);

// What a folder argument means: its Terrain3D regions, or else its elevation tiles. Sorted.
std::vector<std::string> HeightmapsIn(const std::string& folder);

// `paths`, and the files beside them that would change how they are read, whether those exist or not. Sorted.
std::vector<std::string> WithSidecars(const std::vector<std::string>& paths);

}  // namespace vicinity::cli
