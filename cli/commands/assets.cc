// `import asset`, `remove asset` and `remove area`.
#include <memory>

#include "absl/strings/str_cat.h"
#include "cli/areas/area_report.h"
#include "cli/areas/attachment.h"
#include "cli/arguments.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/daemon_imports.h"
#include "cli/output.h"
#include "proto/convert.h"
#include "proto/object.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// No import lists it, so only `remove asset` takes these away.
constexpr char kOrigin[] = "asset";

struct AssetArguments {
  std::string file;
  std::string tag;
  std::string area;
  std::string object;
  std::string region;
};

void AddOwnerOptions(Command& command, AssetArguments& arguments) {
  command.Option("--tag", "NAME", arguments.tag, "What it is, for clients to choose by: collision, audio");
  command.Require("--tag");
  command.Option("--area", "NAME", arguments.area, "The area that it belongs to");
  command.Option("--object", "ID", arguments.object, "Or the object");
  command.Option("--region", "LEVEL/X/Z", arguments.region, "Or the region");
}

absl::StatusOr<AttachedFile> Parse(const AssetArguments& arguments) {
  if (arguments.file.empty()) return UsageError("Name a file.");
  VIC_RETURN_IF_ERROR(AsUsageError(CheckTag(arguments.tag)));
  if (int{arguments.area.empty()} + int{arguments.object.empty()} + int{arguments.region.empty()} != 2)
    return UsageError("Give one of --area, --object and --region.");
  AttachedFile attached = {.file = arguments.file, .tag = arguments.tag};
  if (!arguments.area.empty()) {
    VIC_RETURN_IF_ERROR(AsUsageError(ValidateObjectName(arguments.area, "The area's name")));
    attached.owner = AreaKey(arguments.area);
    attached.owner_name = AreaName(arguments.area);
  } else if (!arguments.object.empty()) {
    VIC_RETURN_IF_ERROR(AsUsageError(ValidateObjectName(arguments.object, "The object's id")));
    attached.owner = ObjectKey(arguments.object);
    attached.owner_name = ObjectName(arguments.object);
  } else if (const std::optional<RegionId> region = RegionOf(ParseNumbers(arguments.region, '/'))) {
    attached.owner = region->key();
    attached.owner_name = ItemName(attached.owner);
  } else {
    return UsageError(
        absl::StrCat("--region takes LEVEL/X/Z, as in 0/3/-2, not \"", arguments.region, "\"."));
  }
  return attached;
}

absl::Status Report(const Globals& globals, const v1::ImportAreasResponse& response) {
  return Print(globals.json ? ChangesJson(response).Line() : ChangesText(response));
}

absl::Status ImportAsset(const Globals& globals, const AssetArguments& arguments) {
  VIC_ASSIGN_OR_RETURN(const AttachedFile attached, Parse(arguments));
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  AssetSet assets;
  v1::ImportAreasRequest request;
  VIC_ASSIGN_OR_RETURN(*request.mutable_areas()->add_attachments(),
                       ReadAttachment(attached, kOrigin, assets));
  const auto fill = [&](const AreaWriter& write) {
    VIC_RETURN_IF_ERROR(assets.Write(write));
    return write(request);
  };
  VIC_ASSIGN_OR_RETURN(const v1::ImportAreasResponse response, ChangeAreas(globals, {}, fill));
  if (!arguments.area.empty()) {
    VIC_ASSIGN_OR_RETURN(const std::optional<v1::Area> area, FindArea(globals, arguments.area));
    if (!area) Warn(absl::StrCat("There is no ", attached.owner_name, " yet, so no client gets the file."));
  }
  return Report(globals, response);
}

absl::Status RemoveAsset(const Globals& globals, const AssetArguments& arguments) {
  VIC_ASSIGN_OR_RETURN(const AttachedFile attached, Parse(arguments));
  v1::ImportAreasStart start;
  v1::Attachment& attachment = *start.add_removed_attachments();
  *attachment.mutable_owner() = ToProto(attached.owner);
  attachment.set_tag(attached.tag);
  attachment.set_name(attached.name());
  const absl::StatusOr<v1::ImportAreasResponse> response = ChangeAreas(globals, start, nullptr);
  if (response.ok()) return Report(globals, *response);
  VIC_ASSIGN_OR_RETURN(const bool exists, HasWorld(globals));
  if (!exists || !absl::IsNotFound(response.status())) return response.status();
  return absl::NotFoundError(absl::StrCat("The ", attached.owner_name, " has no file called ",
                                          attached.name(), " with the tag \"", attached.tag, "\"."));
}

absl::Status RemoveArea(const Globals& globals, const std::string& name, bool force) {
  VIC_RETURN_IF_ERROR(AsUsageError(ValidateObjectName(name, "The area's name")));
  v1::ImportAreasStart start;
  start.add_removed_areas(name);
  start.set_force(force);
  VIC_ASSIGN_OR_RETURN(const v1::ImportAreasResponse response, ChangeAreas(globals, start, nullptr));
  return Report(globals, response);
}

}  // namespace

void AddImportAsset(Command& import, const Globals& globals) {
  const auto arguments = std::make_shared<AssetArguments>();
  Command command =
      import.Subcommand("asset", "Attach any file to an area, an object or a region",
                        "vicinity -w island import asset inn.navmesh --tag navigation --area inn");
  command.Option("FILE", "PATH", arguments->file, "It replaces one of the same name, tag and owner");
  command.Require("FILE");
  AddOwnerOptions(command, *arguments);
  command.Action([&globals, arguments] { return ImportAsset(globals, *arguments); });
}

void AddRemove(Command& program, const Globals& globals) {
  const auto arguments = std::make_shared<AssetArguments>();
  const auto force = std::make_shared<bool>();
  constexpr char kExample[] = "vicinity -w island remove area inn";
  Command remove = program.Subcommand("remove", "Take areas and attached files out of the world", kExample);

  Command area = remove.Subcommand("area", "Remove an area, its objects and the areas inside it", kExample);
  area.Option("NAME", "TEXT", arguments->area, "The area");
  area.Require("NAME");
  area.Flag("--force", *force, "Remove it even if it has committed edits, which are lost");
  area.Action([&globals, arguments, force] { return RemoveArea(globals, arguments->area, *force); });

  Command asset = remove.Subcommand(
      "asset", "Detach a file", "vicinity -w island remove asset inn.navmesh --tag navigation --area inn");
  asset.Option("NAME", "TEXT", arguments->file, "The file's name");
  asset.Require("NAME");
  AddOwnerOptions(asset, *arguments);
  asset.Action([&globals, arguments] { return RemoveAsset(globals, *arguments); });
}

}  // namespace vicinity::cli
