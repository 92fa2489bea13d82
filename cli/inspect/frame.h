// A screenful of text with styles, which knows no terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vicinity::cli {

enum class Style : uint8_t { kPlain, kHeading, kChosen, kDim, kGood, kKept, kBusy, kBad };

struct Span {
  std::string text;
  Style style = Style::kPlain;
};
using Line = std::vector<Span>;
using Frame = std::vector<Line>;

// Cut or padded to exactly `columns`, as the locale shows it. What it cannot show becomes '?'.
std::string Fit(std::string_view text, int columns);

// Each line cut to `columns`, and without blanks at its end.
std::string PlainFrame(const Frame& frame, int columns);
Line Cut(const Line& line, int columns);

}  // namespace vicinity::cli
