// The [[area]] and [[attachment]] tables of a recipe. Neither call opens a source.
#pragma once

#include "cli/areas/attachment.h"
#include "cli/areas/mark.h"
#include "cli/recipe/value.h"

namespace vicinity::cli {

absl::StatusOr<Mark> ParseAreaTable(const Value& table);
absl::StatusOr<AttachedFile> ParseAttachmentTable(const Value& table);

}  // namespace vicinity::cli
