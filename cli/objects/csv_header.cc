#include "cli/objects/csv_header.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/objects/csv_splitter.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// Of lines that are neither blank nor comments.
constexpr int kMaxTitleLines = 20;
constexpr size_t kMaxHeaderBytes = 64 << 10;

CsvHeader Split(const std::string& line, char separator) {
  CsvHeader header = {.separator = separator};
  if (CsvSplitter(separator).Split(line, header.headings) != CsvSplitter::Outcome::kRow) header.headings = {};
  // The mark of a comment, which some tools write the header as.
  if (separator == ' ' && !header.headings.empty() && header.headings[0] == "#") {
    header.headings.erase(header.headings.begin());
  }
  for (const std::string& heading : header.headings) header.columns.push_back(ColumnNamed(heading));
  return header;
}

std::vector<std::string> Missing(const CsvHeader& header) {
  std::vector<std::string> names;
  for (const Column column : kRequiredColumns) {
    if (std::ranges::count(header.columns, column) == 0) names.emplace_back(NameOf(column));
  }
  return names;
}

std::optional<char> DeclaredSeparator(absl::string_view line) {
  if (absl::StartsWith(line, "\"")) line.remove_prefix(1);
  if (!absl::StartsWithIgnoreCase(line, "sep=") || line.size() < 5) return std::nullopt;
  return line[4];
}

// Whether the line goes on the next one, as a heading that was wrapped in a spreadsheet does.
bool EndsInQuotes(const std::string& line, const std::string& separators) {
  return std::ranges::count(line, '"') % 2 == 1 && std::ranges::any_of(separators, [&](char separator) {
           std::vector<std::string> cells;
           return separator != ' ' &&
                  CsvSplitter(separator).Split(line, cells) == CsvSplitter::Outcome::kInQuotes;
         });
}

absl::Status CheckHeadings(CsvHeader& header, uint64_t line) {
  std::vector<std::string> ignored;
  for (size_t i = 0; i < header.columns.size(); ++i) {
    const std::optional<Column> column = header.columns[i];
    if (!column) {
      if (!Trim(header.headings[i]).empty()) ignored.push_back(header.headings[i]);
    } else if (std::ranges::count(header.columns, column) > 1) {
      return LineError(line, absl::StrCat("Two columns are ", NameOf(*column), ". Rename or remove one."));
    }
  }
  if (!ignored.empty()) header.warnings.push_back(IgnoredWarning("column", ignored));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CsvHeader> ReadCsvHeader(TextReader& text) {
  std::string separators = ",;\t| ";
  // About the line that is most like a header.
  absl::Status nearest = absl::InvalidArgumentError("There are no objects in it.");
  size_t fewest_missing = SIZE_MAX;
  int titles = 0;
  std::string first_title;
  std::string line;
  for (uint64_t number = text.line(); titles <= kMaxTitleLines && text.ReadLine(line); number = text.line()) {
    if (const std::optional<char> declared = DeclaredSeparator(line)) {
      separators.insert(0, 1, *declared);
      continue;
    }
    const absl::string_view content = Trim(line);
    if (content.find_first_not_of(separators) == absl::string_view::npos) continue;
    const bool comment = content[0] == '#';
    for (std::string more; !comment && line.size() < kMaxHeaderBytes && EndsInQuotes(line, separators) &&
                           text.ReadLine(more);) {
      absl::StrAppend(&line, " ", more);
    }
    for (const char separator : separators) {
      CsvHeader header = Split(line.substr(0, kMaxHeaderBytes), separator);
      const std::vector<std::string> missing = Missing(header);
      if (missing.empty()) {
        if (titles > 0) {
          header.warnings.push_back(absl::StrCat("Skipped what is above the header on line ", number,
                                                 ", from ", first_title, " on."));
        }
        VIC_RETURN_IF_ERROR(CheckHeadings(header, number));
        return header;
      }
      if (comment || missing.size() >= fewest_missing) continue;
      fewest_missing = missing.size();
      nearest = LineError(
          number, missing.size() == kRequiredColumns.size()
                      ? absl::StrCat(Quoted(line), " is neither a JSON object nor a header such as id,x,y,z.")
                      : absl::StrCat("The header ", Quoted(line), " has no column ",
                                     absl::StrJoin(missing, " or "), ". Every object needs id, x, y and z."));
    }
    if (!comment && titles++ == 0) first_title = Quoted(line);
  }
  VIC_RETURN_IF_ERROR(text.status());
  return nearest;
}

}  // namespace vicinity::cli
