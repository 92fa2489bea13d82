#include "cli/globals.h"

#include "common/launcher.h"
#include "common/token.h"

namespace vicinity::cli {

absl::Status Globals::CheckTarget() const {
  if (world.empty() && address.empty()) return UsageError("Name the world's folder with -w DIR.");
  if (address.empty()) return absl::OkStatus();
  if (!base.empty()) return UsageError("--base needs --world. At an address, the daemon chooses the base.");
  if (!world.empty()) return UsageError("Give either --world or --address, not both.");
  const absl::Status valid = ValidateAddress(address);
  if (!valid.ok()) return UsageError(std::string(valid.message()));
  return address.starts_with("unix:") ? absl::OkStatus() : FindToken(address).status();
}

Command MakeProgram(Globals& globals) {
  Command program = Command::Program("vicinity", "Builds open worlds and shows how they stream.",
                                     "vicinity -w island generate --regions 8x8\n  vicinity -w island fly");
  program.Option("-w,--world", "DIR", globals.world, "The world's folder; its daemon is started if need be");
  program.Option("--address", "ADDRESS", globals.address,
                 "A running daemon instead: unix:PATH or a loopback HOST:PORT");
  program.Option("--base", "PACK", globals.base, "A pack for the world to play on, from now on");
  program.Flag("--json", globals.json, "Print the result as one JSON object");
  return program;
}

}  // namespace vicinity::cli
