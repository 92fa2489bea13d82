#include "cli/recipe/terrain_step.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/daemon_calls.h"
#include "cli/import/import_terrain.h"
#include "cli/output.h"
#include "cli/recipe/fingerprint.h"
#include "cli/recipe/terrain_table.h"
#include "cli/terrain_report.h"
#include "common/world_folder.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

// Why a terrain is imported: for scripts, and for people.
struct Reason {
  const char* name;
  const char* text;
};

std::optional<Reason> WhyImport(const std::optional<v1::Terrain>& current, const Fingerprint& wanted,
                                bool force) {
  if (!current) return Reason{"new", "the world has none"};
  const std::optional<Fingerprint> made = Fingerprint::FromSource(current->source());
  if (!made) return Reason{"no_recipe", "the world's did not come from a recipe"};
  if (made->importer != wanted.importer) return Reason{"importer", "another version of the importer made it"};
  if (made->options != wanted.options) return Reason{"options", "its options have changed"};
  if (made->sources != wanted.sources) return Reason{"sources", "its source files have changed"};
  if (force && current->edited()) return Reason{"edited", "it has committed edits and --force was given"};
  return std::nullopt;
}

// Creates no world.
absl::StatusOr<std::optional<v1::Terrain>> CurrentTerrain(const Globals& globals) {
  if (globals.target().empty()) return std::nullopt;
  if (!globals.world.empty()) {
    VIC_ASSIGN_OR_RETURN(const FolderState state, InspectFolder(globals.world));
    if (state == FolderState::kVacant) return std::nullopt;
  }
  VIC_ASSIGN_OR_RETURN(const v1::GetInfoResponse info, GetInfo(globals));
  if (!info.has_terrain()) return std::nullopt;
  VIC_RETURN_IF_ERROR(ValidateTerrain(info.terrain()));
  return info.terrain();
}

// A path that is in only one of the two, or differs.
template <typename Map>
std::optional<std::string> FirstDifference(const Map& before, const Map& after) {
  const auto [a, b] = std::ranges::mismatch(before, after);
  if (a != before.end() && (b == after.end() || a->first < b->first)) return a->first;
  return b != after.end() ? std::optional(b->first) : std::nullopt;
}

class TerrainStep final : public Step {
 public:
  explicit TerrainStep(TerrainTable table) : table_(std::move(table)) {}

  std::vector<std::string> Sources() const override { return SourceFiles(table_.options); }

  absl::StatusOr<ApplyReport> Apply(const Globals& globals, const ApplyOptions& options) const override {
    VIC_RETURN_IF_ERROR(CheckFilesExist());
    const std::vector<std::string> sources = Sources();
    const Stamps stamps = StampsOf(sources);
    const Digests digests = DigestsOf(sources);
    const Fingerprint fingerprint = Fingerprint::Of(table_.options, digests);
    VIC_ASSIGN_OR_RETURN(const std::optional<v1::Terrain> current, CurrentTerrain(globals));
    const std::optional<Reason> reason = WhyImport(current, fingerprint, options.force);
    if (!reason) return UpToDate(*current);
    const bool edited = current && current->edited();
    // The daemon would refuse too, but only after the files have been read, and not in a dry run.
    if (edited && !options.force) {
      return table_.place.Error(
          absl::StrCat("The terrain must be imported, as ", reason->text,
                       ", but that would overwrite its committed edits. Run `apply --force` to go ahead; "
                       "`export terrain` saves a copy of the heights first."),
          absl::StatusCode::kFailedPrecondition);
    }

    TerrainOptions import = table_.options;
    import.dry_run = options.dry_run;
    import.force = options.force;
    import.source = fingerprint.ToSource();
    Globals guarded = globals;
    guarded.before_commit = [&] { return CheckUnchanged(stamps, digests); };
    const absl::StatusOr<ImportReport> imported = ImportTerrain(guarded, import);
    if (!imported.ok()) return Locate(imported.status());
    return Imported(*imported, *reason, edited, options.dry_run);
  }

 private:
  absl::Status CheckFilesExist() const {
    for (const NamedFile& file : table_.files) {
      std::error_code error;
      if (std::filesystem::exists(std::filesystem::status(file.path, error))) continue;
      return file.place.Error(absl::StrCat("Cannot read ", file.path, ": ", error.message(),
                                           ". Paths start from the recipe's folder."),
                              absl::StatusCode::kNotFound);
    }
    return absl::OkStatus();
  }

  // Stamps show a file that was changed and changed back, and digests one whose file system keeps coarse
  // times.
  absl::Status CheckUnchanged(const Stamps& stamps, const Digests& digests) const {
    const std::vector<std::string> sources = Sources();
    std::optional<std::string> changed = FirstDifference(digests, DigestsOf(sources));
    if (!changed) changed = FirstDifference(stamps, StampsOf(sources));
    return changed ? ChangedWhileRead(*changed) : absl::OkStatus();
  }

  // Puts an error of the importer at the key of the file that it names first, else at that of the heights.
  absl::Status Locate(const absl::Status& error) const {
    const std::string message(error.message());
    const auto blamed = std::ranges::min_element(table_.files, {}, [&](const NamedFile& file) {
      const size_t position = message.find(file.path);
      return std::pair(position, position == std::string::npos ? 0 : SIZE_MAX - file.path.size());
    });
    const std::string advice = AdviceForRecipe(message);
    return blamed->place.Error(absl::StrCat(message, advice.empty() ? "" : " ", advice), error.code());
  }

  ApplyReport UpToDate(const v1::Terrain& terrain) const {
    return {.json = Json::Object({{"reason", nullptr},
                                  {"edited", terrain.edited()},
                                  {"terrain", TerrainJson(terrain)},
                                  {"warnings", Json::Array()}}),
            .text = Headline(absl::StrCat(
                "The terrain is up to date, so there is nothing to do.",
                terrain.edited() ? " It keeps its committed edits, which --force would discard." : ""))};
  }

  ApplyReport Imported(const ImportReport& imported, const Reason& reason, bool edited, bool dry_run) const {
    // The importer has printed its warnings, and the report repeats them.
    if (const std::string advice = AdviceForRecipe(imported.json.Line()); !advice.empty()) {
      Warn(std::string(table_.place.Error(advice).message()));
    }
    Json json = Json::Object({{"reason", reason.name}, {"edited", edited}});
    json.SetAll(imported.json);
    const char* loss = dry_run ? " Its committed edits would be lost." : " Its committed edits are gone.";
    return {.changed = true,
            .json = json,
            .text = Headline(absl::StrCat(dry_run ? "Would import" : "Imported", " the terrain, as ",
                                          reason.text, ".", edited ? loss : "")) +
                    imported.text};
  }

  std::string Headline(const std::string& text) const {
    return absl::StrCat(PlainText(table_.place.file), ": ", text, "\n");
  }

  TerrainTable table_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Step>> MakeTerrainStep(const Value& table) {
  VIC_ASSIGN_OR_RETURN(TerrainTable terrain, ParseTerrainTable(table));
  return std::make_unique<TerrainStep>(std::move(terrain));
}

}  // namespace vicinity::cli
