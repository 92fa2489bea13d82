#include "cli/globals.h"

#include "common/launcher.h"

namespace vicinity::cli {

absl::Status Globals::CheckTarget() const {
  if (world.empty() && address.empty()) return UsageError("Name the world's folder with -w DIR.");
  if (address.empty()) return absl::OkStatus();
  if (!world.empty()) return UsageError("Give either --world or --address, not both.");
  const absl::Status valid = ValidateAddress(address);
  return valid.ok() ? valid : UsageError(std::string(valid.message()));
}

Command MakeProgram(Globals& globals) {
  Command program = Command::Program("vicinity", "Builds open worlds and shows how they stream.",
                                     "vicinity -w island generate --regions 8x8\n  vicinity -w island fly");
  program.Option("-w,--world", "DIR", globals.world, "The world's folder; its daemon is started if need be");
  program.Option("--address", "ADDRESS", globals.address,
                 "A running daemon instead: unix:PATH or a loopback HOST:PORT");
  program.Flag("--json", globals.json, "Print the result as one JSON object");
  return program;
}

}  // namespace vicinity::cli
