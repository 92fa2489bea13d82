#include "cli/recipe/recipe.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/output.h"
#include "cli/recipe/areas_step.h"
#include "cli/recipe/objects_step.h"
#include "cli/recipe/population_step.h"
#include "cli/recipe/terrain_step.h"
#include "cli/recipe/toml_file.h"
#include "cli/suggestion.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

struct Table {
  const char* name;
  const char* heading;
  // Is given a list if the heading has double brackets. Null for tables that share a step.
  absl::StatusOr<std::unique_ptr<Step>> (*make_step)(const Value&);
};

// In the order in which they are applied.
constexpr auto kTables = std::to_array<Table>({
    {"terrain", "[terrain]", MakeTerrainStep},
    {"objects", "[[objects]]", MakeObjectsStep},
    {"area", "[[area]]", nullptr},
    {"attachment", "[[attachment]]", nullptr},
    {"model", "[[model]]", nullptr},
    {"scatter", "[[scatter]]", nullptr},
    {"district", "[[district]]", nullptr},
});

absl::Status UnknownTable(const Value& value) {
  std::vector<std::string> names;
  std::vector<std::string> headings;
  for (const Table& table : kTables) {
    names.emplace_back(table.name);
    headings.emplace_back(table.heading);
  }
  const Value& first = value.type == Value::Type::kList && !value.items.empty() ? value.items[0] : value;
  if (first.type != Value::Type::kTable) {
    return value.place.Error(absl::StrCat("The key \"", value.key, "\" is in no table. Put it below ",
                                          absl::StrJoin(headings, " or "), "."));
  }
  std::string advice = absl::StrCat("It takes ", absl::StrJoin(headings, ", "), ".");
  if (const std::optional<std::string> near = Suggest(value.key, names)) {
    advice = absl::StrCat("Did you mean ", std::ranges::find(kTables, *near, &Table::name)->heading, "?");
  }
  return value.place.Error(absl::StrCat("A recipe has no table \"", value.key, "\". ", advice));
}

}  // namespace

absl::StatusOr<Recipe> Recipe::Read(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(const Value top, ReadTomlFile(path));
  if (top.items.empty()) {
    return top.place.Error(R"(The recipe is empty. Begin with [terrain], and file = "island.tif" below it.)");
  }
  for (const Value& value : top.items) {
    if (std::ranges::count(kTables, value.key, &Table::name) == 0) return UnknownTable(value);
  }
  Recipe recipe;
  for (const Table& table : kTables) {
    const Value* value = top.Find(table.name);
    if (value == nullptr || table.make_step == nullptr) continue;
    VIC_ASSIGN_OR_RETURN(std::unique_ptr<Step> step, table.make_step(*value));
    recipe.steps_.emplace_back(table.name, std::move(step));
  }
  VIC_ASSIGN_OR_RETURN(std::unique_ptr<Step> areas, MakeAreasStep(top));
  recipe.steps_.emplace_back("area", std::move(areas));
  VIC_ASSIGN_OR_RETURN(std::unique_ptr<Step> population, MakePopulationStep(top));
  recipe.steps_.emplace_back("population", std::move(population));
  return recipe;
}

std::vector<std::string> Recipe::Sources() const {
  std::vector<std::string> sources;
  for (const auto& [name, step] : steps_) std::ranges::copy(step->Sources(), std::back_inserter(sources));
  return sources;
}

Stamps Recipe::Discovered() const {
  Stamps stamps;
  for (const auto& [name, step] : steps_) stamps.merge(step->Discovered());
  return stamps;
}

absl::StatusOr<ApplyReport> Recipe::Apply(const Globals& globals, const ApplyOptions& options) const {
  for (const auto& [name, step] : steps_) VIC_RETURN_IF_ERROR(step->Prepare(globals, options));
  ApplyReport whole;
  Json tables = Json::Object();
  for (const auto& [name, step] : steps_) {
    VIC_ASSIGN_OR_RETURN(const ApplyReport part, step->Apply(globals, options));
    if (part.silent) continue;
    Json json = Json::Object({{"changed", part.changed}});
    json.SetAll(part.json);
    tables.Set(name, json);
    whole.changed |= part.changed;
    whole.text += part.text;
  }
  whole.json = Json::Object(
      {{"ok", true}, {"changed", whole.changed}, {"dry_run", options.dry_run}, {"tables", tables}});
  return whole;
}

absl::Status ApplyOnce(const Globals& globals, const ApplyOptions& options) {
  VIC_ASSIGN_OR_RETURN(const Recipe recipe, Recipe::Read(options.recipe));
  VIC_ASSIGN_OR_RETURN(const ApplyReport report, recipe.Apply(globals, options));
  return Print(globals.json ? report.json.Line() : report.text);
}

}  // namespace vicinity::cli
