// What the inspecting commands share.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "cli/globals.h"
#include "proto/item_key.h"
#include "vicinity/v1/inspect.pb.h"

namespace vicinity::cli {

// With the address of the daemon in place of its world, so that no later call starts one that has been
// stopped.
absl::StatusOr<Globals> KeepToDaemon(const Globals& globals);

// The id of the client with this id or name; of the only one if `choice` is empty. NotFound if there is none.
absl::StatusOr<uint64_t> ChooseClient(const v1::GetStatusResponse& status, const std::string& choice);

// A usage error unless it is the name of one.
absl::StatusOr<ItemKind> ReadKind(const std::string& name);
const char* StateName(v1::ItemState state);

}  // namespace vicinity::cli
