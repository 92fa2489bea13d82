#include "cli/maintain/commands.h"

#include <memory>

#include "absl/strings/str_cat.h"
#include "cli/json.h"
#include "cli/maintain/actions.h"
#include "cli/output.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

struct Flags {
  std::string folder;
  bool repair = false;
  bool force = false;
};

absl::Status Report(const Globals& globals, const char* verb, const std::string& folder,
                    const absl::StatusOr<FileSet>& set) {
  VIC_RETURN_IF_ERROR(set.status());
  uint64_t bytes = 0;
  for (const FileSet::File& file : set->files) bytes += file.bytes;
  if (globals.json)
    return Print(
        Json::Object({{"folder", folder}, {"files", set->files.size()}, {"bytes", bytes}, {"id", set->Id()}})
            .Line());
  return Print(absl::StrCat(verb, " ", PlainText(folder), ": ", FormatBytes(bytes), " in ",
                            FormatCount(set->files.size(), "file"), ".\n"));
}

}  // namespace

void AddMaintainCommands(Command& program, const Globals& globals) {
  const auto flags = std::make_shared<Flags>();
  const auto with_folder = [&](const char* name, const char* description, const char* example,
                               const char* help) {
    Command command = program.Subcommand(name, description, example);
    command.Option("folder", "DIR", flags->folder, help);
    command.Require("folder");
    return command;
  };
  const auto writes = [&globals, flags](FileSet::Kind kind, const char* verb) {
    return [&globals, flags, kind, verb] {
      if (flags->folder.empty()) return UsageError("Name a folder to write to.");
      return Report(globals, verb, flags->folder, WriteFileSet(globals, kind, flags->folder));
    };
  };

  with_folder("pack", "Write the base as read-only files to ship with a game",
              "vicinity -w island pack island.pack\n  vicinity -w saves --base island.pack info",
              "A new or empty folder, or a pack to replace")
      .Action(writes(FileSet::Kind::kPack, "Packed the base into"));

  Command check = program.Subcommand("check", "Read the whole world, and report what is damaged",
                                     "vicinity -w island check --repair");
  check.Flag("--repair", flags->repair, "Rebuild derived data that is damaged");
  check.Action([&globals, flags] { return Check(globals, flags->repair); });

  with_folder("backup", "Copy the world with all its overlays, while games play on",
              "vicinity -w island backup backups/monday", "A new or empty folder")
      .Action(writes(FileSet::Kind::kBackup, "Backed up to"));

  Command restore = with_folder("restore", "Make a world from a backup",
                                "vicinity -w island restore backups/monday", "The backup");
  restore.Flag("--force", flags->force, "Replace the world that is there");
  restore.Action([&globals, flags] {
    return Report(globals, "Restored", globals.world, Restore(globals, flags->folder, flags->force));
  });
}

}  // namespace vicinity::cli
