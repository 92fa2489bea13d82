#include <cerrno>
#include <fstream>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/commands/commands.h"
#include "cli/daemon_calls.h"
#include "cli/export/instance_csv.h"
#include "cli/export/pending_file.h"
#include "cli/json.h"
#include "cli/output.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

struct Options {
  std::string file;
  std::string overlay = kBaseOverlay;
};

struct Written {
  uint64_t instances = 0;
  uint64_t bytes = 0;
};

absl::StatusOr<Written> WriteFile(const Globals& globals, const Options& options) {
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<PendingFile> pending, PendingFile::Create(options.file));
  std::ofstream file(pending->path(), std::ios::binary);
  const auto check = [&] {
    return file ? absl::OkStatus() : CannotWrite(options.file, std::generic_category().message(errno));
  };
  Written written;
  std::string text = InstanceCsv::kHeader;
  const auto write = [&] {
    file.write(text.data(), std::ssize(text));
    written.bytes += text.size();
    text.clear();
    return check();
  };
  VIC_RETURN_IF_ERROR(write());
  v1::ReadInstancesRequest request;
  request.set_overlay(options.overlay);
  InstanceCsv csv;
  ProgressLine progress;
  const auto take = [&](const v1::ReadInstancesResponse& response) {
    VIC_RETURN_IF_ERROR(csv.Append(response, text));
    written.instances += response.ids_size();
    if (progress.Due()) progress.Show("Exporting: " + FormatCount(written.instances, "instance"));
    return write();
  };
  VIC_RETURN_IF_ERROR(ReadInstances(globals, request, take));
  file.close();
  VIC_RETURN_IF_ERROR(check());
  VIC_RETURN_IF_ERROR(pending->Commit());
  return written;
}

absl::Status Export(const Globals& globals, const Options& options) {
  if (!absl::EndsWithIgnoreCase(options.file, ".csv"))
    return UsageError(absl::StrCat("The ending of \"", options.file, "\" names no format. Use .csv."));
  if (const absl::Status valid = ValidateOverlayName(options.overlay); !valid.ok())
    return UsageError(std::string(valid.message()));
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  VIC_ASSIGN_OR_RETURN(const Written written, WriteFile(globals, options));
  if (globals.json) {
    return Print(
        Json::Object({{"file", options.file}, {"bytes", written.bytes}, {"instances", written.instances}})
            .Line());
  }
  return Print(absl::StrCat("Wrote ", FormatCount(written.instances, "instance"), " to ",
                            PlainText(options.file), " (", FormatBytes(written.bytes), ").\n"));
}

}  // namespace

void AddExportInstances(Command& parent, const Globals& globals) {
  const auto options = std::make_shared<Options>();
  Command command = parent.Subcommand("instances", "Write every tree, rock and building as a row of CSV",
                                      "vicinity -w island export instances trees.csv --overlay save1");
  command.Option("FILE", "PATH", options->file, "Ends in .csv");
  command.Require("FILE");
  command.Option("--overlay", "NAME", options->overlay,
                 "With this overlay's edits (default: the base alone)");
  command.Action([&globals, options] { return Export(globals, *options); });
}

}  // namespace vicinity::cli
