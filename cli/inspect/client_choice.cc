#include "cli/inspect/client_choice.h"

#include <array>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/daemon_calls.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {

absl::StatusOr<Globals> KeepToDaemon(const Globals& globals) {
  Globals kept = {.json = globals.json};
  VIC_RETURN_IF_ERROR(WithAddress(globals, [&](const std::string& address) {
    kept.address = address;
    return absl::OkStatus();
  }));
  return kept;
}

absl::StatusOr<uint64_t> ChooseClient(const v1::GetStatusResponse& status, const std::string& choice) {
  std::vector<uint64_t> matches;
  std::vector<std::string> all;
  for (const v1::ClientStatus& client : status.clients()) {
    if (absl::StrCat(client.id()) == choice) return client.id();
    if (choice.empty() || client.name() == choice) matches.push_back(client.id());
    all.push_back(absl::StrCat(client.id(), " (", client.name(), ")"));
  }
  if (matches.size() == 1) return matches[0];
  if (all.empty()) return absl::NotFoundError("No client is connected.");
  const std::string list = absl::StrCat(" Give --client one of: ", absl::StrJoin(all, ", "), ".");
  if (matches.empty())
    return absl::NotFoundError(absl::StrCat("There is no client \"", PlainText(choice), "\".", list));
  return absl::FailedPreconditionError(
      absl::StrCat("That could be any of ", matches.size(), " clients.", list));
}

absl::StatusOr<ItemKind> ReadKind(const std::string& name) {
  for (const ItemKind kind : kItemKinds) {
    if (name == KindName(kind)) return kind;
  }
  return UsageError(
      absl::StrCat("A kind is region, area, object, batch or asset, not \"", PlainText(name), "\"."));
}

const char* StateName(v1::ItemState state) {
  constexpr std::array kNames = {"unclaimed", "resident", "retained", "loading",
                                 "queued",    "unplaced", "failed",   "absent"};
  return static_cast<size_t>(state) < kNames.size() ? kNames[state] : "unknown";
}

}  // namespace vicinity::cli
