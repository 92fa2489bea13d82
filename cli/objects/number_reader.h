#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"

namespace vicinity::cli {

enum class DecimalMark : char { kUnknown = 0, kPoint = '.', kComma = ',' };

// Reads the numbers of one file as spreadsheets write them: "-1234.5", "1.234,5", "1 234,5 m". A file has one
// decimal mark, and the first number that can be read only one way shows which.
class NumberReader {
 public:
  explicit NumberReader(DecimalMark mark) : mark_(mark), given_(mark != DecimalMark::kUnknown) {}

  bool mark_known() const { return mark_ != DecimalMark::kUnknown; }
  // Learns from a number that will be read later.
  void Preview(absl::string_view text, uint64_t line);
  // While the mark is not known, "1.234" makes it a point, and "1,234" is an error. The message of an error
  // goes on from the name of the field.
  absl::StatusOr<double> Read(absl::string_view text, uint64_t line);

  // `line 2's "1.234"` if the mark was taken from such a number; else empty.
  std::string Assumption() const { return assumed_ ? evidence_ : ""; }

 private:
  void Settle(DecimalMark mark, absl::string_view text, uint64_t line);

  DecimalMark mark_;
  bool given_;
  bool assumed_ = false;
  std::string evidence_;
};

// For messages: in quotes, shortened and safe to print.
std::string Quoted(absl::string_view text);

}  // namespace vicinity::cli
