#pragma once

#include <optional>
#include <string>

#include "cli/file_state.h"
#include "cli/import/terrain_options.h"

namespace vicinity::cli {

// Raise this whenever the importer makes another terrain of the same files and options, so that `apply`
// rebuilds the worlds that an older one made.
inline constexpr int kImporterVersion = 2;

// All that decides what an import makes. It is the same wherever the files lie and whatever their dates.
// Their names count, as those can give a format or a tile's place.
struct Fingerprint {
  std::string importer;
  std::string options;
  std::string sources;

  // `digests` are those of SourceFiles(options).
  static Fingerprint Of(const TerrainOptions& options, const Digests& digests);

  // To and from Terrain.source. Nothing if no recipe wrote it.
  std::string ToSource() const;
  static std::optional<Fingerprint> FromSource(const std::string& source);
};

}  // namespace vicinity::cli
