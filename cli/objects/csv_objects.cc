#include <algorithm>
#include <deque>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/objects/csv_header.h"
#include "cli/objects/csv_splitter.h"
#include "cli/objects/object_reader.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// How far it reads ahead for a number that shows the decimal mark.
constexpr size_t kMaxPreviewBytes = 1 << 20;

struct Row {
  uint64_t line = 0;
  size_t bytes = 0;
  std::vector<std::string> cells;
};

bool IsBlank(const std::string& cell) { return Trim(cell).empty(); }

bool NamesATotal(const std::string& id) {
  const auto is = [&](const char* word) { return absl::EqualsIgnoreCase(id, word); };
  return is("total") || is("totals") || is("grand total") || is("sum");
}

// `a;b`, `a|b` or `a, b`; or as JSON and Python write a list, where an item in quotes may hold those marks.
// Nothing if a quote is not closed.
std::optional<std::vector<std::string>> SplitList(absl::string_view text) {
  constexpr char kMarks[] = ",;|\n";
  const bool bracketed = absl::StartsWith(text, "[") && absl::EndsWith(text, "]");
  if (bracketed) text = text.substr(1, text.size() - 2);
  std::vector<std::string> items;
  while (!(text = Trim(text)).empty()) {
    const bool quoted = bracketed && (text[0] == '"' || text[0] == '\'');
    const size_t end = quoted ? text.find(text[0], 1) : std::min(text.find_first_of(kMarks), text.size());
    if (end == absl::string_view::npos) return std::nullopt;
    const absl::string_view item = quoted ? text.substr(1, end - 1) : Trim(text.substr(0, end));
    if (quoted && absl::StrContains(item, '\\')) return std::nullopt;
    items.emplace_back(item);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return items;
}

class CsvObjects final : public ObjectReader {
 public:
  CsvObjects(TextReader& text, CsvHeader header, DecimalMark mark)
      : text_(text), header_(std::move(header)), splitter_(header_.separator), numbers_(mark) {}

  // An error is kept for when the rows before it have been taken, as one of those may have an earlier one.
  void PreviewNumbers() {
    for (size_t bytes = 0; !numbers_.mark_known() && bytes < kMaxPreviewBytes; bytes += row_.bytes) {
      const absl::StatusOr<bool> found = ReadRow();
      preview_error_ = found.status();
      if (!found.value_or(false)) return;
      for (size_t i = 0; i < std::min(row_.cells.size(), header_.columns.size()); ++i) {
        if (header_.columns[i] && IsNumber(*header_.columns[i])) numbers_.Preview(row_.cells[i], row_.line);
      }
      previewed_.push_back(row_);
    }
  }

  absl::StatusOr<std::optional<uint64_t>> Next(v1::Object& object) override {
    if (previewed_.empty()) {
      VIC_RETURN_IF_ERROR(preview_error_);
      VIC_ASSIGN_OR_RETURN(const bool found, ReadRow());
      if (!found) return std::nullopt;
    } else {
      row_ = std::move(previewed_.front());
      previewed_.pop_front();
    }
    VIC_RETURN_IF_ERROR(CheckWidth());
    ObjectBuilder builder(object, numbers_, row_.line);
    for (size_t i = 0; i < std::min(row_.cells.size(), header_.columns.size()); ++i) {
      if (header_.columns[i]) VIC_RETURN_IF_ERROR(SetCell(*header_.columns[i], row_.cells[i], builder));
    }
    VIC_RETURN_IF_ERROR(builder.Finish());
    total_row_ = NamesATotal(object.id()) ? row_.line : 0;
    return row_.line;
  }

  std::vector<std::string> Warnings() const override {
    std::vector<std::string> warnings = header_.warnings;
    if (commented_row_ != 0) {
      warnings.push_back(absl::StrCat("Skipped line ", commented_row_,
                                      " as a comment, like any other that begins with # and a blank."));
    }
    if (total_row_ != 0) {
      warnings.push_back(
          absl::StrCat("Line ", total_row_, ": It looks like a row of totals, but is read as an object."));
    }
    // Semicolons come from the countries that group thousands with a point.
    if (const std::string number = numbers_.Assumption(); header_.separator == ';' && !number.empty()) {
      warnings.push_back(absl::StrCat("Took the point in ", number,
                                      " for a decimal point. If it marks thousands, give --decimal comma."));
    }
    return warnings;
  }

  const char* format() const override { return "csv"; }

 private:
  // The next one with an object in it.
  absl::StatusOr<bool> ReadRow() {
    while (true) {
      row_.line = text_.line();
      if (!text_.ReadLine(line_)) {
        VIC_RETURN_IF_ERROR(text_.status());
        return false;
      }
      if (SkipsAsComment()) continue;
      VIC_RETURN_IF_ERROR(SplitRow());
      if (!std::ranges::all_of(row_.cells, IsBlank) && !RepeatsHeader()) return true;
    }
  }

  // "#12" may be an id.
  bool SkipsAsComment() {
    if (!line_.starts_with('#')) return false;
    const bool like_row = std::ranges::count(line_, header_.separator) >= 3;
    const bool blank_follows = line_[1] == ' ';
    if (like_row && blank_follows && commented_row_ == 0 && header_.separator != ' ')
      commented_row_ = row_.line;
    return blank_follows || !absl::StrContains(line_, header_.separator);
  }

  absl::Status SplitRow() {
    row_.cells.clear();
    row_.bytes = 0;
    for (uint64_t line = row_.line;; ++line) {
      row_.bytes += line_.size() + 1;
      const CsvSplitter::Outcome outcome = splitter_.Split(line_, row_.cells);
      if (outcome == CsvSplitter::Outcome::kRow) return absl::OkStatus();
      if (outcome == CsvSplitter::Outcome::kStrayQuote && line == row_.line) {
        return LineError(line,
                         "A quoted cell goes on after its closing quote. Write a quote inside it as \"\".");
      }
      if (outcome == CsvSplitter::Outcome::kStrayQuote || row_.bytes > kMaxRecordBytes ||
          !text_.ReadLine(line_)) {
        VIC_RETURN_IF_ERROR(text_.status());
        return LineError(row_.line, "A cell opens a quote and does not close it.");
      }
    }
  }

  // As where two files were joined.
  bool RepeatsHeader() const {
    return std::ranges::equal(row_.cells, header_.headings, [](const std::string& a, const std::string& b) {
      return absl::EqualsIgnoreCase(Trim(a), Trim(b));
    });
  }

  // Cells past the header may be blank. Between commas, all rows must then be as wide, because a decimal
  // comma that pushes a blank cell out looks the same.
  absl::Status CheckWidth() {
    const size_t width = row_.cells.size();
    const size_t columns = header_.columns.size();
    if (first_line_ == 0) std::tie(first_line_, first_width_) = std::pair(row_.line, width);
    const bool uneven = header_.separator == ',' && width != first_width_;
    if (uneven && first_width_ > std::max(width, columns)) return TooWide(first_line_, first_width_);
    size_t named = columns;
    while (IsBlank(header_.headings[named - 1])) --named;
    if (width <= named) return absl::OkStatus();
    if ((uneven && width > columns) || !std::all_of(row_.cells.begin() + named, row_.cells.end(), IsBlank)) {
      return TooWide(row_.line, width);
    }
    return absl::OkStatus();
  }

  absl::Status TooWide(uint64_t line, size_t width) const {
    return LineError(
        line, absl::StrCat("The row has ", width, " cells, which is more than the header names. ",
                           "Put quotes around a number or a list that has ", Quoted({&header_.separator, 1}),
                           " in it."));
  }

  absl::Status SetCell(Column column, const std::string& cell, ObjectBuilder& builder) const {
    if (column == Column::kPersistent) return builder.SetText(column, cell);
    if (!IsList(column)) return builder.SetText(column, Trim(cell));
    const std::optional<std::vector<std::string>> items = SplitList(Trim(cell));
    if (!items) {
      return LineError(row_.line, absl::StrCat(NameOf(column), " is ", Quoted(cell),
                                               ", which has an open quote or an escape. Write it as a;b;c."));
    }
    for (const std::string& item : *items) VIC_RETURN_IF_ERROR(builder.SetText(column, item));
    return absl::OkStatus();
  }

  TextReader& text_;
  const CsvHeader header_;
  CsvSplitter splitter_;
  NumberReader numbers_;
  std::string line_;
  Row row_;
  std::deque<Row> previewed_;
  absl::Status preview_error_;
  // Of the first row.
  uint64_t first_line_ = 0;
  size_t first_width_ = 0;
  uint64_t commented_row_ = 0;
  uint64_t total_row_ = 0;  // Only if it is the last one so far.
};

}  // namespace

absl::StatusOr<std::unique_ptr<ObjectReader>> ReadCsvObjects(TextReader& text, DecimalMark mark) {
  VIC_ASSIGN_OR_RETURN(CsvHeader header, ReadCsvHeader(text));
  auto reader = std::make_unique<CsvObjects>(text, std::move(header), mark);
  reader->PreviewNumbers();
  return reader;
}

}  // namespace vicinity::cli
