#include "cli/objects/import_objects.h"

#include <memory>

#include "absl/strings/str_cat.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr char kExample[] = R"(vicinity -w island import objects village.csv

village.csv:
  id,x,y,z,radius,type,depends_on
  horse,12,0,40,1.5,animal,
  cart,10,0,40,2,vehicle,horse

The same as JSON Lines:
  {"id": "horse", "x": 12, "y": 0, "z": 40, "radius": 1.5, "type": "animal"}
  {"id": "cart", "x": 10, "y": 0, "z": 40, "radius": 2, "type": "vehicle", "depends_on": ["horse"]})";

absl::Status Import(const Globals& globals, ObjectOptions options, const std::string& decimal) {
  if (options.file.empty()) return UsageError("Name a file.");
  if (!decimal.empty()) {
    const std::optional<DecimalMark> mark = ParseDecimalMark(decimal);
    if (!mark) return UsageError(absl::StrCat("--decimal takes point or comma, not \"", decimal, "\"."));
    options.decimal = *mark;
  }
  if (!options.dry_run) VIC_RETURN_IF_ERROR(globals.CheckTarget());
  VIC_ASSIGN_OR_RETURN(const ObjectReport report, ImportObjects(globals, options));
  return Print(globals.json ? report.json.Line() : report.text);
}

}  // namespace

void AddImportObjects(Command& import, const Globals& globals) {
  const auto options = std::make_shared<ObjectOptions>();
  const auto decimal = std::make_shared<std::string>();
  Command command = import.Subcommand("objects", "Add or replace objects from CSV or JSON Lines", kExample);
  command.Option("FILE", "PATH", options->file, "The file, or - for standard input");
  command.Require("FILE");
  command.Option("--decimal", "point|comma", *decimal, "The decimal mark (default: as the numbers show)");
  command.Option("--encoding", "NAME", options->encoding,
                 "Such as windows-1252 (default: UTF-8, or UTF-16 with a byte-order mark)");
  command.Flag("--dry-run", options->dry_run, "Check each object by itself, and change nothing");
  command.Flag("--force", options->force,
               "Replace objects even if they have committed edits, which are lost");
  command.Action([&globals, options, decimal] { return Import(globals, *options, *decimal); });
}

}  // namespace vicinity::cli
