#include "cli/import/source_files.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "cli/import/formats/file_checks.h"
#include "cli/import/terrain3d_source.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array kTileEndings = {".tif", ".tiff", ".geotiff", ".hgt", ".hgt.gz", ".zip", ".asc",
                                     ".dem", ".dt0",  ".dt1",     ".dt2", ".img",    ".bil", ".flt"};
constexpr std::array kSelfContained = {".res", ".exr", ".zip", ".gz"};

// Without hidden files, which editors and macOS leave beside the real ones.
std::vector<std::string> NamesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string name = entry->path().filename();
    if (!name.starts_with('.')) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> SidecarsOf(const std::string& path) {
  const std::string extension = ExtensionOf(path);
  if (std::ranges::count(kSelfContained, extension) > 0) return {};
  const std::string stem = path.substr(0, path.size() - extension.size());
  std::vector<std::string> sidecars = {path + ".aux.xml", path + ".msk", path + ".hdr", stem + ".hdr",
                                       stem + ".prj",     stem + ".wld", stem + ".aux", stem + ".tab"};
  if (extension.size() > 2) {
    sidecars.push_back(stem + extension + "w");
    sidecars.push_back(stem + extension.substr(0, 2) + extension.back() + "w");
  }
  // Formats that come as a pair of files.
  for (const auto& [one, other] :
       {std::pair(".sdat", ".sgrd"), {".rst", ".rdc"}, {".grd", ".gri"}, {".img", ".ige"}}) {
    if (extension == one) sidecars.push_back(stem + other);
  }
  return sidecars;
}

}  // namespace

bool IsFolder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

std::vector<std::string> HeightmapsIn(const std::string& folder) {
  std::vector<std::string> regions;
  std::vector<std::string> tiles;
  for (const std::string& name : NamesIn(folder)) {
    const std::string path = fs::path(folder) / name;
    const auto ends = [&](const char* ending) { return absl::EndsWithIgnoreCase(name, ending); };
    if (Terrain3dLocation(name)) regions.push_back(path);
    if (std::ranges::any_of(kTileEndings, ends) && !IsFolder(path)) tiles.push_back(path);
  }
  return regions.empty() ? tiles : regions;
}

std::vector<std::string> WithSidecars(const std::vector<std::string>& paths) {
  std::set<std::string> files(paths.begin(), paths.end());
  std::set<std::string> in_lower_case;
  std::set<fs::path> folders;
  for (const std::string& path : paths) {
    if (IsFolder(path)) continue;
    folders.insert(fs::path(path).parent_path());
    for (const std::string& sidecar : SidecarsOf(path)) {
      files.insert(sidecar);
      in_lower_case.insert(absl::AsciiStrToLower(sidecar));
    }
  }
  // GDAL finds a sidecar whatever the case of its name.
  for (const fs::path& folder : folders) {
    for (const std::string& name : NamesIn(folder)) {
      const std::string path = folder / name;
      if (in_lower_case.contains(absl::AsciiStrToLower(path))) files.insert(path);
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace vicinity::cli
