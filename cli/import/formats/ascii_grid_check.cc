#include "cli/import/formats/ascii_grid_check.h"

#include <algorithm>
#include <array>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

bool IsHeaderKey(absl::string_view word) {
  constexpr std::array kKeys = {"ncols",     "nrows",    "xllcorner", "yllcorner", "xllcenter",
                                "yllcenter", "cellsize", "dx",        "dy",        "nodata_value"};
  return std::ranges::any_of(kKeys, [&](const char* key) { return absl::EqualsIgnoreCase(word, key); });
}

// GDAL also reads a decimal comma, and "null" as a void.
bool IsValue(absl::string_view word) {
  double number = 0;
  return absl::SimpleAtod(word, &number) || word == "null" ||
         absl::SimpleAtod(absl::StrReplaceAll(word, {{",", "."}}), &number);
}

}  // namespace

absl::Status CheckAsciiGrid(const std::string& path, int64_t columns, int64_t rows) {
  std::ifstream file(path, std::ios::binary);
  int64_t values = 0;
  int64_t line_number = 1;
  bool after_key = false;
  for (std::string line; std::getline(file, line); ++line_number) {
    for (const absl::string_view word :
         absl::StrSplit(line, absl::ByAnyChar(" \t\r\x1A"), absl::SkipEmpty())) {
      if (after_key || (values == 0 && IsHeaderKey(word))) {
        after_key = !after_key;
      } else if (IsValue(word)) {
        ++values;
      } else {
        return absl::InvalidArgumentError(
            absl::StrFormat("%s, line %d: \"%s\" is not a number. Write a void as the NODATA_value.", path,
                            line_number, PlainText(std::string(word), 40)));
      }
    }
  }
  if (values == columns * rows) return absl::OkStatus();
  if (values < columns * rows) {
    return absl::DataLossError(absl::StrFormat(
        "%s is truncated: it holds %d values, and its header says %d x %d. Download or export it again.",
        path, values, columns, rows));
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("%s holds %d values, and its header says %d x %d. Correct ncols and nrows.", path,
                      values, columns, rows));
}

}  // namespace vicinity::cli
