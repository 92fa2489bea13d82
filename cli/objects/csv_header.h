#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/objects/object_fields.h"
#include "cli/objects/text_reader.h"

namespace vicinity::cli {

struct CsvHeader {
  char separator = ',';
  // For each cell, what it is; nothing if it is ignored.
  std::vector<std::optional<Column>> columns;
  std::vector<std::string> headings;
  std::vector<std::string> warnings;
};

// Reads up to the first line that has id, x, y and z between any of the usual separators, or between those
// that a spreadsheet's `sep=` line gives.
absl::StatusOr<CsvHeader> ReadCsvHeader(TextReader& text);

}  // namespace vicinity::cli
