#include "cli/recipe/objects_step.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/file_state.h"
#include "cli/objects/import_objects.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

struct ObjectsTable {
  ObjectOptions options;
  Place place;  // Of its `file`.
};

absl::Status ParseKey(const Value& value, ObjectsTable& table) {
  if (value.key == "file") {
    VIC_ASSIGN_OR_RETURN(table.options.file, value.Path());
    if (table.options.file == "-") table.options.file = "./-";
    table.place = value.place;
  } else if (value.key == "decimal") {
    const std::optional<DecimalMark> mark = ParseDecimalMark(value.text);
    if (!mark) return value.Expected(R"("point" or "comma")");
    table.options.decimal = *mark;
  } else if (value.key == "encoding") {
    if (value.type != Value::Type::kText) return value.Expected(R"(a name, as in "windows-1252")");
    table.options.encoding = value.text;
  } else {
    return UnknownKey("[[objects]]", value, {"file", "decimal", "encoding"});
  }
  return absl::OkStatus();
}

absl::StatusOr<ObjectsTable> ParseTable(const Value& value) {
  if (value.type != Value::Type::kTable) {
    return value.place.Error(R"(Write [[objects]], and file = "village.csv" below it.)");
  }
  ObjectsTable table;
  for (const Value& item : value.items) VIC_RETURN_IF_ERROR(ParseKey(item, table));
  if (table.options.file.empty()) {
    return value.place.Error(R"([[objects]] needs a file, as in file = "village.csv".)");
  }
  return table;
}

absl::StatusOr<ObjectReport> Import(const Globals& globals, const ApplyOptions& options,
                                    const ObjectsTable& table) {
  ObjectOptions import = table.options;
  import.dry_run = options.dry_run;
  import.force = options.force;
  const Stamps stamps = StampsOf({import.file});
  Globals guarded = globals;
  guarded.before_commit = [&] {
    return StampsOf({import.file}) == stamps ? absl::OkStatus() : ChangedWhileRead(import.file);
  };
  absl::StatusOr<ObjectReport> report = ImportObjects(guarded, import);
  if (report.ok()) return report;
  std::string message(report.status().message());
  for (const char* key : {"decimal", "encoding"}) {
    if (!absl::StrContains(message, absl::StrCat(" --", key))) continue;
    absl::StrAppend(&message, " Under [[objects]], --", key, " is ", key, R"( = "...".)");
  }
  return table.place.Error(message, report.status().code());
}

class ObjectsStep final : public Step {
 public:
  explicit ObjectsStep(std::vector<ObjectsTable> tables) : tables_(std::move(tables)) {}

  std::vector<std::string> Sources() const override {
    std::vector<std::string> files;
    files.reserve(tables_.size());
    for (const ObjectsTable& table : tables_) files.push_back(table.options.file);
    return files;
  }

  absl::StatusOr<ApplyReport> Apply(const Globals& globals, const ApplyOptions& options) const override {
    ApplyReport whole;
    Json files = Json::Array();
    for (const ObjectsTable& table : tables_) {
      VIC_ASSIGN_OR_RETURN(const ObjectReport report, Import(globals, options, table));
      const std::string& file = table.options.file;
      Json json = Json::Object({{"file", file}, {"changed", report.changed}});
      json.SetAll(report.json);
      files.Append(json);
      whole.changed |= report.changed;
      const std::string headline =
          options.dry_run  ? absl::StrCat("Would import those objects of ", file, " that differ.")
          : report.changed ? absl::StrCat("Imported the objects of ", file, ".")
                           : absl::StrCat("The objects of ", file, " are up to date.");
      absl::StrAppend(&whole.text, PlainText(table.place.file + ": " + headline), "\n",
                      report.changed ? report.text : "");
    }
    whole.json.Set("files", files);
    return whole;
  }

 private:
  std::vector<ObjectsTable> tables_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Step>> MakeObjectsStep(const Value& tables) {
  std::vector<ObjectsTable> parsed;
  for (const Value& table : tables.type == Value::Type::kList ? tables.items : std::vector{tables}) {
    VIC_ASSIGN_OR_RETURN(parsed.emplace_back(), ParseTable(table));
  }
  return std::make_unique<ObjectsStep>(std::move(parsed));
}

}  // namespace vicinity::cli
