#include <algorithm>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/arguments.h"
#include "cli/output.h"
#include "cli/survey/budget_report.h"
#include "cli/survey/each_command.h"
#include "cli/survey/heat_map.h"
#include "cli/survey/options.h"
#include "cli/survey/survey_calls.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/reach.h"
#include "proto/status_macros.h"
#include "vicinity/vicinity.h"

namespace vicinity::cli {
namespace {

template <typename T>
T SdkDefaults(void (*fill)(T*, size_t)) {
  T values{};
  fill(&values, sizeof(values));
  return values;
}

struct BudgetOptions {
  const vic_viewer_settings viewer = SdkDefaults(vic_default_viewer_settings);
  const vic_rule rule = SdkDefaults(vic_default_rule);

  int64_t distance = viewer.distance;
  std::string shape = "square";
  int64_t hysteresis = viewer.hysteresis;
  int64_t levels = viewer.levels;
  std::string layers;
  double lod_scale = viewer.lod_scale;
  double lod_interval = viewer.lod_interval;
  double lod_hysteresis = viewer.lod_hysteresis;
  bool ignore_areas = false;
  std::string interest = "sensor";
  double radius = rule.radius;
  double object_hysteresis = rule.hysteresis;
  int64_t dimensions = rule.dimensions;
  std::string tags;
  std::string without_tags;
  std::vector<std::string> asset_tags;
  int64_t viewers = 1;

  std::string overlay;
  std::string bounds;
  double step = 0;
  double height = 2;
  double effort = 1;

  double headroom = 25;
  std::string heat_map;
  // Lists, so that an empty value, as from a variable that CI has not set, does not pass for no limit.
  std::vector<std::string> max_memory;
  std::vector<std::string> max_pools;
  std::vector<std::string> max_slots;
  std::vector<std::string> max_bytes;
};

std::vector<std::string> Names(const std::string& list) {
  return absl::StrSplit(list, ',', absl::SkipEmpty());
}

// Its index in `words`.
absl::StatusOr<int> ParseChoice(const char* option, const std::string& text, const char* words) {
  const std::vector<std::string> choices = absl::StrSplit(words, '|');
  const auto found = std::ranges::find(choices, text);
  if (found != choices.end()) return found - choices.begin();
  return UsageError(absl::StrCat(option, " takes ", words, ", not \"", text, "\"."));
}

// In the order of the protocol's values.
constexpr char kShapes[] = "square|circle";
constexpr char kPolicies[] = "sensor|chunk|all";

absl::StatusOr<v1::GetBudgetRequest> MakeRequest(const BudgetOptions& options) {
  v1::GetBudgetRequest request;
  VIC_ASSIGN_OR_RETURN(const int shape, ParseChoice("--shape", options.shape, kShapes));
  v1::Viewer& viewer = *request.mutable_viewer();
  viewer.set_distance(options.distance);
  viewer.set_shape(shape == 0 ? v1::SHAPE_SQUARE : v1::SHAPE_CIRCLE);
  viewer.set_hysteresis(options.hysteresis);
  viewer.set_levels(options.levels);
  viewer.set_ignores_areas(options.ignore_areas);
  viewer.set_lod_scale(options.lod_scale);
  viewer.set_lod_interval(options.lod_interval);
  viewer.set_lod_hysteresis(options.lod_hysteresis);

  VIC_ASSIGN_OR_RETURN(const int policy, ParseChoice("--interest", options.interest, kPolicies));
  const ObjectRule rule = {.policy = static_cast<ObjectPolicy>(policy),
                           .flat = options.dimensions == 2,
                           .radius = options.radius,
                           .hysteresis = options.object_hysteresis,
                           .tags = Names(options.tags),
                           .without_tags = Names(options.without_tags)};
  VIC_RETURN_IF_ERROR(AsUsageError(rule.Validate()));
  ToProto(rule, *request.add_rules());

  for (const std::string& layer : Names(options.layers)) {
    VIC_RETURN_IF_ERROR(AsUsageError(ValidateObjectName(layer, "A layer's name")));
    request.add_layers(layer);
  }
  for (const std::string& list : options.asset_tags) {
    v1::AssetFilter& filter = *request.mutable_assets();
    for (const std::string& tag : Names(list == "-" ? "" : list)) {
      VIC_RETURN_IF_ERROR(AsUsageError(ValidateObjectName(tag, "An asset tag")));
      filter.add_tags(tag);
    }
  }
  if (!options.bounds.empty()) {
    VIC_ASSIGN_OR_RETURN(*request.mutable_bounds(), ParseBounds(options.bounds));
  }
  request.set_overlay(options.overlay);
  request.set_viewers(options.viewers);
  request.set_step(options.step);
  request.set_height(options.height);
  request.set_effort(options.effort);
  return request;
}

// "KIND=AMOUNT".
absl::StatusOr<Limit> ParseKindLimit(Limit::Of what, const std::string& text) {
  const std::string option = what == Limit::Of::kSlots ? "--max-slots" : "--max-bytes";
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  const auto* kind = std::ranges::find(kItemKinds, parts.first, KindName);
  Limit limit = {what, kind != kItemKinds.end() ? *kind : ItemKind{}};
  if (limit.kind != ItemKind{} && what == Limit::Of::kBytes) {
    VIC_ASSIGN_OR_RETURN(limit.most, ParseBytes(option, parts.second));
    return limit;
  }
  if (limit.kind != ItemKind{} && absl::SimpleAtoi(parts.second, &limit.most)) return limit;
  return UsageError(absl::StrCat(option, " takes region, area, object, batch or asset and a limit, as in ",
                                 what == Limit::Of::kSlots ? "object=5000" : "asset=256M", ", not \"", text,
                                 "\"."));
}

absl::StatusOr<std::vector<Limit>> ParseLimits(const BudgetOptions& options) {
  std::vector<Limit> limits;
  for (const auto& [what, option, texts] :
       {std::tuple(Limit::Of::kMemory, "--max-memory", options.max_memory),
        std::tuple(Limit::Of::kPools, "--max-pools", options.max_pools)}) {
    for (const std::string& text : texts) {
      VIC_ASSIGN_OR_RETURN(const uint64_t most, ParseBytes(option, text));
      limits.push_back({.what = what, .most = most});
    }
  }
  for (const Limit::Of what : {Limit::Of::kSlots, Limit::Of::kBytes}) {
    for (const std::string& list : what == Limit::Of::kSlots ? options.max_slots : options.max_bytes) {
      for (const std::string& text : std::vector<std::string>(absl::StrSplit(list, ','))) {
        VIC_ASSIGN_OR_RETURN(limits.emplace_back(), ParseKindLimit(what, text));
      }
    }
  }
  return limits;
}

// Returns where its panels lie.
absl::StatusOr<Json> WriteHeatMap(const Globals& globals, const BudgetOptions& options,
                                  const v1::Budget& budget, PictureFile& file) {
  v1::GetMapRequest request;
  request.set_overlay(options.overlay);
  *request.mutable_bounds() = budget.bounds();
  request.set_size(kHeatPanelSize);
  request.set_terrain_only(true);
  VIC_ASSIGN_OR_RETURN(const v1::WorldMap ground, GetMap(globals, request));
  const HeatMap map = DrawHeatMap(TitleOf(globals, options.overlay), budget, ground);
  VIC_RETURN_IF_ERROR(file.Write(map.canvas));
  Json panels = Json::Object();
  for (const auto& [name, frame] : map.panels) panels.Set(name, frame.ToJson());
  return Json::Object({{"file", options.heat_map}, {"panels", panels}});
}

absl::Status RunBudget(const Globals& globals, const BudgetOptions& options) {
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  VIC_ASSIGN_OR_RETURN(const v1::GetBudgetRequest request, MakeRequest(options));
  VIC_ASSIGN_OR_RETURN(const std::vector<Limit> limits, ParseLimits(options));
  std::optional<PictureFile> file;
  if (!options.heat_map.empty()) {
    VIC_ASSIGN_OR_RETURN(file, PictureFile::Create(options.heat_map));
  }

  VIC_ASSIGN_OR_RETURN(const v1::Budget budget, GetBudget(globals, request));
  const BudgetReport report(budget, request.viewers(), options.headroom / 100, limits);
  VIC_ASSIGN_OR_RETURN(const Json heat_map,
                       file ? WriteHeatMap(globals, options, budget, *file) : Json(nullptr));
  for (const std::string& warning : report.Warnings()) Warn(warning);
  Json json = report.ToJson();
  json.Set("heat_map", heat_map);
  VIC_RETURN_IF_ERROR(Print(
      globals.json ? json.Line() : report.Text() + (file ? "\n" + Field("Heat map", options.heat_map) : "")));
  const std::string verdict = report.Verdict();
  return verdict.empty() ? absl::OkStatus() : absl::ResourceExhaustedError(verdict);
}

std::string WithDefault(const char* help, double value) {
  return absl::StrCat(help, " (default: ", value, ")");
}

void AddGameOptions(Command& command, BudgetOptions& options) {
  const auto count = [&](const char* name, int64_t& value, int64_t least, int64_t most, const char* help) {
    command.Option(name, "N", value, least, most, WithDefault(help, static_cast<double>(value)));
  };
  const auto number = [&](const char* name, const char* placeholder, double& value, double most,
                          const char* help) {
    command.Option(name, placeholder, value, 0, most, WithDefault(help, value));
  };
  count("--distance", options.distance, 0, kMaxDistance, "Level-0 regions wanted around the viewer's own");
  command.Option("--shape", kShapes, options.shape, "Of those regions (default: square)");
  count("--hysteresis", options.hysteresis, 0, kMaxHysteresis, "Regions beyond that which stay once loaded");
  count("--levels", options.levels, 0, kMaxLevels, "Pyramid levels in use; 0 is all");
  command.Option("--layers", "NAME,...", options.layers,
                 "The terrain's layers that the game takes (default: all)");
  command.Option("--interest", kPolicies, options.interest,
                 "The policy that chooses objects (default: sensor)");
  number("--radius", "M", options.radius, kMaxCoordinate, "Of that policy");
  number("--object-hysteresis", "SHARE", options.object_hysteresis, 10, "Objects stay this much further out");
  count("--dimensions", options.dimensions, 2, 3, "2 ignores Y in choosing objects");
  command.Option("--tags", "TAG,...", options.tags, "Objects must have one of these");
  command.Option("--without-tags", "TAG,...", options.without_tags, "Objects must have none of these");
  number("--lod-scale", "S", options.lod_scale, 8, "Multiplies the distances of LODs; 0 loads no instances");
  number("--lod-interval", "M", options.lod_interval, 1000, "The move after which LODs are chosen again");
  number("--lod-hysteresis", "SHARE", options.lod_hysteresis, 1,
         "Batches keep their LOD this much further out");
  command.Flag("--ignore-areas", options.ignore_areas, "Viewers open no areas, and only see their stand-ins");
  command.Option("--asset-tags", "TAG,...", options.asset_tags,
                 "The assets that the game takes; - is none (default: all)");
  count("--viewers", options.viewers, 1, kMaxViewers, "Viewers of one client, each anywhere");
}

}  // namespace

void AddBudget(Command& program, const Globals& globals) {
  const auto options = std::make_shared<BudgetOptions>();
  Command command = program.Subcommand(
      "budget", "Find the worst places for memory and slots, and the pool sizes to ship with",
      "vicinity -w island budget --distance 6 --max-memory 512M --max-slots object=5000 --heat-map "
      "budget.png");
  AddGameOptions(command, *options);
  command.Option("--overlay", "NAME", options->overlay,
                 "See the world through this overlay (default: the base)");
  command.Option("--bounds", "X0,Z0,X1,Z1", options->bounds,
                 "Where viewers may go (default: the whole world)");
  command.Option("--step", "M", options->step, 0.01, kMaxCoordinate,
                 "Visit a grid of this step in full (default: as fine as the effort allows)");
  command.Option("--height", "M", options->height, -1e6, 1e6,
                 WithDefault("Of a viewer above the ground", options->height));
  command.Option("--effort", "X", options->effort, 0.001, 10000,
                 "Multiplies the work that the survey may do (default: 1)");
  command.Option("--headroom", "PERCENT", options->headroom, 0, 1000,
                 WithDefault("Added to the pools, except that of regions", options->headroom));
  command.Option("--heat-map", "FILE.png", options->heat_map,
                 "Draw memory and each kind's slots over the map");
  command.Option("--max-memory", "SIZE", options->max_memory,
                 "Exit with 1 if the viewers can hold more than this");
  command.Option("--max-slots", "KIND=N", options->max_slots,
                 "The same for the slots of one kind; repeat it for more");
  command.Option("--max-bytes", "KIND=SIZE", options->max_bytes, "The same for the bytes of one kind");
  command.Option("--max-pools", "SIZE", options->max_pools, "The same for the pools to ship with, together");
  command.Action([&globals, options] { return RunBudget(globals, *options); });
}

}  // namespace vicinity::cli
