#include "cli/recipe/population_tables.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/recipe/table_values.h"
#include "proto/hash.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

std::string Canonical(const Value& value) {
  // The text of a larger number has digits that its double lacks.
  if (value.type == Value::Type::kNumber && std::abs(value.number) < 0x1p53)
    return absl::StrFormat("%.17g", value.number + 0.0);
  std::vector<std::string> items;
  items.reserve(value.items.size());
  const bool table = value.type == Value::Type::kTable;
  for (const Value& item : value.items)
    items.push_back(table ? absl::StrCat(item.key.size(), ":", item.key, Canonical(item)) : Canonical(item));
  if (table) std::ranges::sort(items);
  return absl::StrCat("(", static_cast<int>(value.type), " ", value.text.size(), ":", value.text,
                      absl::StrJoin(items, ","), ")");
}

absl::Status AddName(const Value& table, const char* what, std::vector<std::string>& names) {
  const Value* name = table.Find("name");
  if (name == nullptr) return absl::OkStatus();
  if (std::ranges::count(names, name->text) > 0)
    return name->place.Error(
        absl::StrCat("There is already ", what, " called \"", name->text, "\". Rename one."));
  names.push_back(name->text);
  return absl::OkStatus();
}

void AddFile(const PlotTable& plot, std::vector<NamedFile>& files) {
  if (!plot.geojson.empty()) files.push_back({plot.geojson, plot.place});
  if (plot.mask) files.push_back({plot.mask->file, plot.place});
}

}  // namespace

absl::StatusOr<PopulationTables> PopulationTables::Parse(const Value& recipe) {
  PopulationTables tables;
  KnownNames known;
  std::string canonical;
  for (const Value& table : ItemsOf(recipe.Find("model"))) {
    VIC_ASSIGN_OR_RETURN(tables.models.emplace_back(), ParseModelTable(table));
    if (tables.models.back().spec.name == kBuiltInStreet)
      return table.place.Error(absl::StrCat("The name \"", kBuiltInStreet, "\" is taken. Choose another."));
    VIC_RETURN_IF_ERROR(AddName(table, "a model", known.models));
    canonical += Canonical(table);
  }
  std::vector<const Value*> placements;
  for (const char* key : {"scatter", "district"}) {
    for (const Value& table : ItemsOf(recipe.Find(key))) placements.push_back(&table);
  }
  std::ranges::stable_sort(placements, {}, [](const Value* table) { return table->place.line; });
  for (const Value* table : placements)
    VIC_RETURN_IF_ERROR(AddName(*table, "a scatter or district", known.placements));
  for (const Value* table : placements) {
    VIC_ASSIGN_OR_RETURN(tables.placements.emplace_back(), ParsePlacementTable(*table, known));
    absl::StrAppend(&canonical, table->key, Canonical(*table));
  }
  tables.written = recipe.Find("model") != nullptr || recipe.Find("scatter") != nullptr ||
                   recipe.Find("district") != nullptr;
  tables.digest = ToHex(HashContent(canonical));
  return tables;
}

std::vector<NamedFile> PopulationTables::Files() const {
  std::vector<NamedFile> files;
  files.reserve(models.size());
  for (const ModelTable& model : models) files.push_back({model.spec.file, model.place});
  for (const PlacementTable& table : placements) {
    AddFile(table.plot, files);
    for (const PlotTable& plot : table.exclusions) AddFile(plot, files);
  }
  return files;
}

}  // namespace vicinity::cli
