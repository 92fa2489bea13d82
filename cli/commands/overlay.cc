#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/terrain_report.h"
#include "common/overlay_name.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

struct Arguments {
  std::string name;
  std::string other;  // A second name, or a file.
  bool force = false;
  bool all = false;
};

using Action = absl::Status (*)(const Globals&, const Arguments&);

absl::Status CheckName(const std::string& name) {
  const absl::Status valid = ValidateOverlayName(name);
  return valid.ok() ? valid : UsageError(std::string(valid.message()));
}

absl::Status Report(const Globals& globals, const Json& json, const std::string& text) {
  return Print(globals.json ? json.Line() : text + "\n");
}

absl::Status List(const Globals& globals, const Arguments& arguments) {
  v1::ListOverlaysRequest request;
  request.set_scratch(arguments.all);
  v1::ListOverlaysResponse list;
  VIC_RETURN_IF_ERROR(WithEditClient(globals, [&](EditClient& daemon, const v1::Attempt&) -> absl::Status {
    VIC_ASSIGN_OR_RETURN(list, daemon.List(request));
    return absl::OkStatus();
  }));
  Json overlays = Json::Array();
  std::string text = list.overlays().empty() ? "There are no overlays."
                                             : absl::StrFormat("%-19s  %14s  %14s  %12s  %16s  %7s  Name",
                                                               "Modified", "Edited samples", "Edited objects",
                                                               "Edited areas", "Edited instances", "Clients");
  for (const v1::Overlay& overlay : list.overlays()) {
    const absl::Time modified = absl::FromUnixSeconds(overlay.modified());
    overlays.Append(
        Json::Object({{"name", overlay.name()},
                      {"scratch", IsScratch(overlay.name())},
                      {"modified", absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", modified, absl::UTCTimeZone())},
                      {"edited_samples", overlay.edited_samples()},
                      {"edited_objects", overlay.edited_objects()},
                      {"edited_areas", overlay.edited_areas()},
                      {"edited_instances", overlay.edited_instances()},
                      {"clients", overlay.clients()}}));
    absl::StrAppendFormat(&text, "\n%s  %14d  %14d  %12d  %16d  %7d  %s",
                          absl::FormatTime("%Y-%m-%d %H:%M:%S", modified, absl::LocalTimeZone()),
                          overlay.edited_samples(), overlay.edited_objects(), overlay.edited_areas(),
                          overlay.edited_instances(), overlay.clients(), PlainText(overlay.name()));
  }
  return Report(globals, Json::Object({{"overlays", overlays}}), text);
}

std::string ChangesText(const v1::CommitOverlayResponse& response) {
  std::vector<std::string> parts;
  for (const auto& [count, noun] :
       {std::pair(response.changed_regions(), "region"), std::pair(response.changed_objects(), "object"),
        std::pair(response.changed_areas(), "area"), std::pair(response.changed_instances(), "instance")}) {
    if (count > 0) parts.push_back(FormatCount(count, noun));
  }
  if (parts.size() < 2) return parts.empty() ? FormatCount(0, "region") : parts[0];
  return absl::StrCat(absl::StrJoin(parts.begin(), parts.end() - 1, ", "), " and ", parts.back());
}

absl::Status Commit(const Globals& globals, const Arguments& arguments) {
  v1::CommitOverlayRequest request;
  request.set_name(arguments.name);
  request.set_force(arguments.force);
  v1::CommitOverlayResponse response;
  VIC_RETURN_IF_ERROR(
      WithEditClient(globals, [&](EditClient& daemon, const v1::Attempt& attempt) -> absl::Status {
        *request.mutable_attempt() = attempt;
        VIC_ASSIGN_OR_RETURN(response, daemon.Commit(request));
        return absl::OkStatus();
      }));
  return Report(
      globals,
      Json::Object({{"overlay", arguments.name},
                    {"changed_regions", response.changed_regions()},
                    {"changed_objects", response.changed_objects()},
                    {"changed_areas", response.changed_areas()},
                    {"changed_instances", response.changed_instances()},
                    {"extended", response.extended()}}),
      absl::StrCat("Committed ", OverlayName(arguments.name), ", which changed ", ChangesText(response),
                   " of the base", response.extended() ? " and extended it." : "."));
}

absl::Status Discard(const Globals& globals, const Arguments& arguments) {
  v1::DiscardOverlayRequest request;
  request.set_name(arguments.name);
  VIC_RETURN_IF_ERROR(WithEditClient(globals, [&](EditClient& daemon, const v1::Attempt& attempt) {
    *request.mutable_attempt() = attempt;
    return daemon.Discard(request);
  }));
  return Report(globals, Json::Object({{"overlay", arguments.name}}),
                absl::StrCat("Discarded ", OverlayName(arguments.name), "."));
}

absl::Status Copy(const Globals& globals, const Arguments& arguments) {
  VIC_RETURN_IF_ERROR(CheckName(arguments.other));
  v1::CopyOverlayRequest request;
  request.set_from(arguments.name);
  request.set_to(arguments.other);
  request.set_force(arguments.force);
  VIC_RETURN_IF_ERROR(WithEditClient(globals, [&](EditClient& daemon, const v1::Attempt& attempt) {
    *request.mutable_attempt() = attempt;
    return daemon.Copy(request);
  }));
  return Report(
      globals, Json::Object({{"from", arguments.name}, {"overlay", arguments.other}}),
      absl::StrCat("Copied ", OverlayName(arguments.name), " to ", OverlayName(arguments.other), "."));
}

absl::Status Export(const Globals& globals, const Arguments& arguments) {
  VIC_RETURN_IF_ERROR(WithEditClient(globals, [&](EditClient& daemon, const v1::Attempt&) {
    return daemon.Export(arguments.name, arguments.other);
  }));
  return Report(globals, Json::Object({{"overlay", arguments.name}, {"file", arguments.other}}),
                absl::StrCat("Wrote ", OverlayName(arguments.name), " to ", arguments.other, "."));
}

absl::Status Import(const Globals& globals, const Arguments& arguments) {
  v1::ImportOverlayStart start;
  start.set_name(arguments.name);
  start.set_force(arguments.force);
  v1::ImportOverlayResponse response;
  const auto import = [&](EditClient& daemon, const v1::Attempt& attempt) -> absl::Status {
    *start.mutable_attempt() = attempt;
    VIC_ASSIGN_OR_RETURN(response, daemon.Import(start, arguments.other));
    return absl::OkStatus();
  };
  VIC_RETURN_IF_ERROR(WithEditClient(globals, import));
  if (response.moved()) {
    Warn(arguments.other +
         " is from a terrain with another origin or spacing. Its edits keep their sample indices, so they "
         "stand elsewhere in this world.");
  }
  if (response.hidden()) Warn(HiddenEditsWarning(arguments.name));
  return Report(globals,
                Json::Object({{"overlay", arguments.name},
                              {"file", arguments.other},
                              {"moved", response.moved()},
                              {"hidden", response.hidden()}}),
                absl::StrCat("Read ", OverlayName(arguments.name), " from ", arguments.other, "."));
}

}  // namespace

void AddOverlay(Command& program, const Globals& globals) {
  const auto arguments = std::make_shared<Arguments>();
  Command overlay = program.Subcommand("overlay", "Manage sets of edits: save games and drafts",
                                       "vicinity -w island overlay list");
  // `rest` is the example's arguments, and `second` names the command's second one, if it has one.
  const auto add = [&](const std::string& name, const char* description, const std::string& rest,
                       Action action, const char* second = nullptr, const char* second_help = nullptr) {
    Command command = overlay.Subcommand(name, description, "vicinity -w island overlay " + name + rest);
    command.Option("NAME", "TEXT", arguments->name, "The overlay");
    command.Require("NAME");
    if (second != nullptr) {
      command.Option(second, "TEXT", arguments->other, second_help);
      command.Require(second);
    }
    command.Action([&globals, arguments, action] {
      VIC_RETURN_IF_ERROR(CheckName(arguments->name));
      return action(globals, *arguments);
    });
    return command;
  };
  constexpr char kReplace[] = "Replace an overlay that has edits";

  Command list = overlay.Subcommand("list", "Show the overlays", "vicinity -w island overlay list --json");
  list.Flag("--all", arguments->all, "Include the scratch overlays of games");
  list.Action([&globals, arguments] { return List(globals, *arguments); });
  add("commit", "Fold an overlay into the base, and delete it", " draft", Commit)
      .Flag("--force", arguments->force, "Overwrite newer changes to the same samples, objects or marks");
  add("discard", "Delete an overlay", " draft", Discard);
  add("copy", "Copy an overlay to another name", " draft draft-2", Copy, "TO", "The copy's name")
      .Flag("--force", arguments->force, kReplace);
  add("export", "Write an overlay to a file", " draft draft.overlay", Export, "FILE", "The file to write");
  add("import", "Read an overlay from an exported file", " draft draft.overlay", Import, "FILE",
      "The file to read")
      .Flag("--force", arguments->force, kReplace);
}

}  // namespace vicinity::cli
