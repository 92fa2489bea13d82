#include "cli/recipe/population_step.h"

#include <chrono>
#include <cmath>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/daemon_calls.h"
#include "cli/daemon_imports.h"
#include "cli/import/import_terrain.h"
#include "cli/import/source_files.h"
#include "cli/output.h"
#include "cli/population_report.h"
#include "cli/recipe/fingerprint.h"
#include "cli/recipe/population_plan.h"
#include "cli/scene/gltf_file.h"
#include "proto/convert.h"
#include "proto/hash.h"
#include "proto/population.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

// Raise this whenever the same tables and files make another population, as with kImporterVersion.
constexpr int kPlannerVersion = 1;

// Its file's name without the folder, so that a moved or fresh clone is the same recipe.
std::string OriginOf(const std::string& recipe) {
  std::error_code error;
  const fs::path target = fs::canonical(recipe, error);
  return PlainText((error ? fs::path(recipe) : target).filename().string());
}

std::optional<Site> SiteOf(const v1::Terrain& terrain) {
  if (!terrain.has_grid()) return std::nullopt;
  Site site = {FromProto(terrain.grid())};
  const auto& t = terrain.georeference().transform();
  if (t.size() == 6 && std::isnormal(t[1] * t[5] - t[2] * t[4]))
    site.map = {terrain.georeference().crs(), {t[0], t[3]}, {t[1], t[4], t[2], t[5]}};
  return site;
}

// Empty where there is no world, and creates none.
absl::StatusOr<v1::GetInfoResponse> CurrentWorld(const Globals& globals) {
  VIC_ASSIGN_OR_RETURN(const bool exists, HasWorld(globals));
  if (!exists) return v1::GetInfoResponse();
  VIC_ASSIGN_OR_RETURN(v1::GetInfoResponse info, GetInfo(globals));
  if (info.has_terrain()) VIC_RETURN_IF_ERROR(ValidateTerrain(info.terrain()));
  return info;
}

v1::PopulationSummary Estimate(const PopulationPlan& plan) {
  v1::PopulationSummary summary;
  for (const v1::Model& model : plan.population.models()) summary.add_models(model.name());
  for (int i = 0; i < plan.population.placements_size(); ++i) {
    v1::PopulationSummary::Count& count = *summary.add_placements();
    count.set_placement(plan.population.placements(i).name());
    count.set_instances(std::llround(plan.outlooks[i].instances));
    summary.set_instances(summary.instances() + count.instances());
  }
  return summary;
}

// What only the plan knows: the LODs of the models, and the sizes of the plots.
void AddDetails(const PopulationPlan& plan, ApplyReport& report) {
  Json models = Json::Object();
  for (const auto& [model, sizes] : plan.models) {
    Json lods = Json::Array();
    std::string text;
    for (int i = 0; i < model.lods_size(); ++i) {
      const v1::Lod& lod = model.lods(i);
      lods.Append(Json::Object({{"distance", lod.distance()},
                                {"triangles", sizes[i].triangles},
                                {"vertices", sizes[i].vertices},
                                {"parts", sizes[i].parts},
                                {"generated", sizes[i].generated},
                                {"merged", lod.merged()}}));
      absl::StrAppend(
          &text,
          i == 0 ? FormatCount(sizes[i].triangles, "triangle") : absl::StrCat(", ", sizes[i].triangles),
          lod.merged() ? " merged" : "", " to ", FormatMetres(lod.distance()));
    }
    report.text +=
        Field(&model == &plan.models[0].model ? "LODs" : "", absl::StrCat(model.name(), ": ", text));
    models.Set(model.name(), lods);
  }
  Json plots = Json::Object();
  for (const v1::Placement& placement : plan.population.placements()) {
    const v1::Plot& plot = placement.plot();
    plots.Set(placement.name(),
              Json::Object({{"area", AreaOf(plot)},
                            {"pixels", plot.has_mask() ? Json(CountPixels(plot.mask())) : nullptr}}));
  }
  report.json.SetAll(Json::Object({{"lods", models}, {"plots", plots}}));
}

class PopulationStep final : public Step {
 public:
  PopulationStep(std::string recipe, PopulationTables tables, std::optional<TerrainOptions> terrain)
      : recipe_(std::move(recipe)), tables_(std::move(tables)), terrain_(std::move(terrain)) {}

  // Only opening the models tells which buffers and images they name.
  std::vector<std::string> Sources() const override {
    std::vector<std::string> files;
    for (const NamedFile& file : tables_.Files()) files.push_back(file.path);
    for (const auto& [file, stamp] : read_) files.push_back(file);
    return files;
  }

  Stamps Discovered() const override { return read_; }

  absl::Status Prepare(const Globals& globals, const ApplyOptions& options) const override {
    prepared_.reset();
    if (!tables_.written) return absl::OkStatus();
    // If the recipe's terrain cannot be read, its own step says why, and with the line.
    const absl::StatusOr<v1::Terrain> outline = terrain_ ? OutlineTerrain(*terrain_) : v1::Terrain();
    if (!outline.ok()) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(const v1::GetInfoResponse world, CurrentWorld(globals));
    VIC_ASSIGN_OR_RETURN(prepared_, Read(world, terrain_ ? *outline : world.terrain(), options));
    return absl::OkStatus();
  }

  absl::StatusOr<ApplyReport> Apply(const Globals& globals, const ApplyOptions& options) const override {
    VIC_ASSIGN_OR_RETURN(const v1::GetInfoResponse world, CurrentWorld(globals));
    if (!tables_.written) return Remove(globals, options, world.population());
    if (!prepared_) VIC_RETURN_IF_ERROR(Prepare(globals, options));
    const std::optional<Prepared> prepared = std::exchange(prepared_, std::nullopt);
    if (!prepared) return ChangedWhileRead("The terrain");
    const Clock::time_point start = Clock::now() - prepared->took;
    if (prepared->plan == nullptr && prepared->terrain_source == world.terrain().source())
      return Report(false, "The population is up to date.");

    VIC_ASSIGN_OR_RETURN(ApplyReport report, prepared->plan != nullptr
                                                 ? Store(globals, options, world, *prepared->plan)
                                                 : Recount(globals));
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    report.json.Set("seconds", seconds);
    report.text += Field("Time", absl::StrFormat("%.2f s", seconds));
    return report;
  }

 private:
  struct Prepared {
    std::unique_ptr<PopulationPlan> plan;  // Null if the world has it already, unless it is a dry run.
    std::string terrain_source;            // Of the world, before any step.
    Clock::duration took{};
  };

  // Stamps every source before it is read, and returns all that decides the population.
  absl::StatusOr<std::string> DigestAll(const v1::Terrain& terrain) const {
    std::vector<std::string> files;
    for (const NamedFile& file : tables_.Files()) files.push_back(file.path);
    read_ = StampsOf(files);
    for (const NamedFile& file : tables_.Files()) {
      std::error_code error;
      if (fs::exists(fs::status(file.path, error))) continue;
      return file.place.Error(absl::StrCat("Cannot read ", file.path, ": ", error.message(),
                                           ". Paths start from the recipe's folder."),
                              absl::StatusCode::kNotFound);
    }
    for (size_t i = 0, named = files.size(); i < named; ++i) {
      std::vector<std::string> more;
      if (i >= tables_.models.size()) {
        more = WithSidecars({files[i]});
      } else if (const absl::StatusOr<scene::GltfFile> gltf = scene::GltfFile::Open(files[i]); gltf.ok()) {
        more = gltf->NamedFiles();
      }
      files.insert(files.end(), more.begin(), more.end());
    }
    read_.merge(StampsOf(files));
    Digests digests = DigestsOf(files);
    std::string all = absl::StrCat(kPlannerVersion, tables_.digest, terrain.grid().SerializeAsString(),
                                   terrain.georeference().SerializeAsString());
    for (const std::string& file : files) absl::StrAppend(&all, ",", digests[file]);
    return ToHex(HashContent(all));
  }

  absl::StatusOr<Prepared> Read(const v1::GetInfoResponse& world, const v1::Terrain& terrain,
                                const ApplyOptions& options) const {
    const Clock::time_point start = Clock::now();
    VIC_ASSIGN_OR_RETURN(const std::string source, DigestAll(terrain));
    const std::string origin = OriginOf(recipe_);
    Prepared prepared = {.terrain_source = world.terrain().source()};
    if (options.dry_run || world.population().source() != source || world.population().origin() != origin) {
      VIC_ASSIGN_OR_RETURN(prepared.plan, PopulationPlan::Make(tables_, SiteOf(terrain)));
      prepared.plan->population.set_origin(origin);
      prepared.plan->population.set_source(source);
    }
    prepared.took = Clock::now() - start;
    return prepared;
  }

  // Whether the world's terrain is the one that the population would stand on.
  bool HasWantedTerrain(const v1::Terrain& terrain, const ApplyOptions& options) const {
    if (!terrain_) return true;
    const auto wanted = Fingerprint::Of(*terrain_, DigestsOf(SourceFiles(*terrain_)));
    return terrain.source() == wanted.ToSource() && !(options.force && terrain.edited());
  }

  absl::StatusOr<ApplyReport> Store(const Globals& globals, const ApplyOptions& options,
                                    const v1::GetInfoResponse& world, const PopulationPlan& plan) const {
    const v1::PopulationSummary& before = world.population();
    std::vector<std::string> warnings = plan.warnings;
    if (!before.models().empty() && before.origin() != plan.population.origin()) {
      warnings.push_back(absl::StrCat(recipe_, ": The world's models, scatters and districts came from ",
                                      before.origin().empty() ? "elsewhere" : before.origin(),
                                      ". A world has one population, so this recipe's takes their place."));
    }
    for (const std::string& warning : warnings) Warn(warning);

    VIC_ASSIGN_OR_RETURN(const bool exists, HasWorld(globals));
    const bool estimated = options.dry_run && !(exists && HasWantedTerrain(world.terrain(), options));
    v1::ImportPopulationResponse response;
    if (estimated) {
      *response.mutable_summary() = Estimate(plan);
      response.set_changed(before.source() != plan.population.source());
    } else {
      VIC_ASSIGN_OR_RETURN(response, Send(globals, plan, options.dry_run));
      WarnOfEmpty(response.summary(), &plan, warnings);
    }
    ApplyReport report = Report(response.changed(),
                                !response.changed() ? "The population is up to date."
                                : options.dry_run   ? "Would update the population."
                                                    : "Updated the population.",
                                warnings);
    AddCounts(response.summary(), estimated, report);
    AddDetails(plan, report);
    return report;
  }

  absl::StatusOr<v1::ImportPopulationResponse> Send(const Globals& globals, const PopulationPlan& plan,
                                                    bool dry_run) const {
    Globals guarded = globals;
    guarded.before_commit = [this] {
      for (const auto& [file, stamp] : StampsOf(Sources())) {
        if (stamp != read_.at(file)) return ChangedWhileRead(file);
      }
      return absl::OkStatus();
    };
    ProgressLine progress;
    if (progress.Due()) progress.Show("Placing instances");
    return ReplacePopulation(
        guarded, plan.population, [&](const AreaWriter& write) { return plan.assets.Write(write); }, dry_run);
  }

  absl::StatusOr<ApplyReport> Recount(const Globals& globals) const {
    VIC_ASSIGN_OR_RETURN(const v1::GetInfoResponse world, GetCountedInfo(globals));
    std::vector<std::string> warnings;
    WarnOfEmpty(world.population(), nullptr, warnings);
    ApplyReport report =
        Report(false, "The population is up to date, and follows the new terrain.", warnings);
    AddCounts(world.population(), /*estimated=*/false, report);
    return report;
  }

  absl::StatusOr<ApplyReport> Remove(const Globals& globals, const ApplyOptions& options,
                                     const v1::PopulationSummary& before) const {
    if (before.origin() != OriginOf(recipe_)) return ApplyReport{.silent = true};
    const auto no_assets = [](const AreaWriter&) { return absl::OkStatus(); };
    if (!options.dry_run)
      VIC_RETURN_IF_ERROR(ReplacePopulation(globals, {}, no_assets, /*dry_run=*/false).status());
    return Report(true, options.dry_run ? "Would remove the population." : "Removed the population.");
  }

  void WarnOfEmpty(const v1::PopulationSummary& summary, const PopulationPlan* plan,
                   std::vector<std::string>& warnings) const {
    for (size_t i = 0; i < tables_.placements.size(); ++i) {
      const PlacementTable& table = tables_.placements[i];
      const auto count = std::ranges::find(summary.placements(), table.placement.name(),
                                           &v1::PopulationSummary::Count::placement);
      if (count == summary.placements().end() || count->instances() > 0 ||
          (plan != nullptr && plan->outlooks[i].barren))
        continue;
      const char* advice =
          table.placement.has_scatter()
              ? "Check its density, slope, altitude and exclusions."
              : "Check that it has room for a block, and its slope, altitude and exclusions.";
      warnings.emplace_back(
          table.place.Error(absl::StrCat("The ", PlacementName(table.placement), " places nothing. ", advice))
              .message());
      Warn(warnings.back());
    }
  }

  ApplyReport Report(bool changed, const char* headline,
                     const std::vector<std::string>& warnings = {}) const {
    Json list = Json::Array();
    for (const std::string& warning : warnings) list.Append(warning);
    return {.changed = changed,
            .json = Json::Object({{"warnings", list}}),
            .text = absl::StrCat(PlainText(recipe_), ": ", headline, "\n")};
  }

  static void AddCounts(const v1::PopulationSummary& summary, bool estimated, ApplyReport& report) {
    report.json.Set("estimated", estimated);
    report.json.SetAll(PopulationJson(summary));
    report.text += PopulationText(summary, estimated);
  }

  std::string recipe_;
  PopulationTables tables_;
  std::optional<TerrainOptions> terrain_;  // The recipe's own.
  mutable Stamps read_;
  mutable std::optional<Prepared> prepared_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Step>> MakePopulationStep(const Value& recipe) {
  VIC_ASSIGN_OR_RETURN(PopulationTables tables, PopulationTables::Parse(recipe));
  std::optional<TerrainOptions> terrain;
  if (const Value* table = recipe.Find("terrain")) {
    VIC_ASSIGN_OR_RETURN(TerrainTable parsed, ParseTerrainTable(*table));
    terrain = std::move(parsed.options);
  }
  return std::make_unique<PopulationStep>(recipe.place.file, std::move(tables), std::move(terrain));
}

}  // namespace vicinity::cli
