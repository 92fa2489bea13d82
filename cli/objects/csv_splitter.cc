#include "cli/objects/csv_splitter.h"

#include <csv.h>

namespace vicinity::cli {
namespace {

constexpr unsigned char kLenient = CSV_REPALL_NL | CSV_EMPTY_IS_NULL;
constexpr unsigned char kStrict = kLenient | CSV_STRICT;

struct Sink {
  std::vector<std::string>& cells;
  bool skip_empty;
  bool ended = false;
};

void AddCell(void* text, size_t size, void* data) {
  Sink& sink = *static_cast<Sink*>(data);
  if (text != nullptr) {
    sink.cells.emplace_back(static_cast<const char*>(text), size);
  } else if (!sink.skip_empty) {
    sink.cells.emplace_back();
  }
}

void EndRow(int /*letter*/, void* data) { static_cast<Sink*>(data)->ended = true; }

}  // namespace

CsvSplitter::CsvSplitter(char separator) : parser_(std::make_unique<csv_parser>()) {
  csv_init(parser_.get(), kStrict);
  csv_set_delim(parser_.get(), separator);
  csv_set_blk_size(parser_.get(), 16 << 10);
}

CsvSplitter::~CsvSplitter() { csv_free(parser_.get()); }

CsvSplitter::Outcome CsvSplitter::Split(absl::string_view line, std::vector<std::string>& cells) {
  Sink sink = {cells, csv_get_delim(parser_.get()) == ' '};
  const auto parse = [&](absl::string_view text) {
    return csv_parse(parser_.get(), text.data(), text.size(), AddCell, EndRow, &sink);
  };
  for (line.remove_prefix(parse(line)); !line.empty(); line.remove_prefix(parse(line))) {
    // Letting one pass in a quoted cell would hide a missing closing quote, and the rows that it swallows.
    if (parser_->quoted != 0) return Outcome::kStrayQuote;
    csv_set_opts(parser_.get(), kLenient);
    parse(line.substr(0, 1));
    line.remove_prefix(1);
    csv_set_opts(parser_.get(), kStrict);
  }
  parse("\n");
  return sink.ended ? Outcome::kRow : Outcome::kInQuotes;
}

}  // namespace vicinity::cli
