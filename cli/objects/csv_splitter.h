#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

struct csv_parser;  // NOLINT(readability-identifier-naming)

namespace vicinity::cli {

// A narrow face on libcsv: takes lines, and gives the cells of one row at a time.
class CsvSplitter {
 public:
  enum class Outcome { kRow, kInQuotes, kStrayQuote };

  // A run of spaces is one separator. Blanks around a cell that is not quoted are dropped.
  explicit CsvSplitter(char separator);
  CsvSplitter(const CsvSplitter&) = delete;
  CsvSplitter& operator=(const CsvSplitter&) = delete;
  ~CsvSplitter();

  // Appends the cells that end on `line`. After kInQuotes the row goes on in the next line. After kStrayQuote
  // the splitter is of no more use.
  Outcome Split(absl::string_view line, std::vector<std::string>& cells);

 private:
  std::unique_ptr<csv_parser> parser_;
};

}  // namespace vicinity::cli
