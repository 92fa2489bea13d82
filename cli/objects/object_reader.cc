#include "cli/objects/object_reader.h"

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace vicinity::cli {
namespace {

bool BeginsAsJson(absl::string_view text) {
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = Trim(line);
    if (line.empty() || line[0] == '#' || absl::StartsWith(line, "//")) continue;
    // A table's title or heading may be in brackets too.
    line = Trim(absl::StripPrefix(line, "["));
    return line.empty() || line[0] == '{' || line[0] == ']';
  }
  return false;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ObjectReader>> ReadObjects(TextReader& text, DecimalMark mark) {
  if (BeginsAsJson(text.Ahead())) return ReadJsonObjects(text, mark);
  return ReadCsvObjects(text, mark);
}

}  // namespace vicinity::cli
