#include "cli/objects/number_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/objects/text_reader.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using enum DecimalMark;

constexpr size_t kMaxQuotedBytes = 60;

std::optional<double> ParsePlain(absl::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

absl::string_view TakeDigits(absl::string_view& text) {
  const absl::string_view digits =
      text.substr(0, std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

bool TakeThousandsMark(absl::string_view& text, DecimalMark mark) {
  if (text.empty() || text[0] == static_cast<char>(mark)) return false;
  for (const char* other : {".", ",", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (absl::ConsumePrefix(&text, other)) return true;
  }
  return false;
}

std::optional<double> Parse(absl::string_view text, DecimalMark mark) {
  if (mark == kPoint) {
    if (const std::optional<double> number = ParsePlain(text)) return number;
  }
  text = Trim(absl::StripSuffix(Trim(text), "m"));
  const bool negative = absl::ConsumePrefix(&text, "-") || absl::ConsumePrefix(&text, "\u2212");
  if (!negative) absl::ConsumePrefix(&text, "+");
  std::string plain(TakeDigits(text));
  const bool may_group = !plain.empty() && plain.size() <= 3 && plain[0] != '0';
  bool grouped = false;
  for (; may_group && TakeThousandsMark(text, mark); grouped = true) {
    const absl::string_view group = TakeDigits(text);
    if (group.size() != 3) return std::nullopt;
    plain.append(group.data(), group.size());
  }
  if (!text.empty() && text[0] == static_cast<char>(mark)) {
    text.remove_prefix(1);
    absl::StrAppend(&plain, ".", TakeDigits(text));
  }
  if (!text.empty() && (grouped || absl::ascii_tolower(text[0]) != 'e')) return std::nullopt;
  const std::optional<double> number = ParsePlain(plain.append(text.data(), text.size()));
  return number && negative ? -*number : number;
}

const char* NameOf(DecimalMark mark) { return mark == kPoint ? "point" : "comma"; }

}  // namespace

std::string Quoted(absl::string_view text) {
  return absl::StrCat("\"", PlainText({text.data(), text.size()}, kMaxQuotedBytes),
                      text.size() > kMaxQuotedBytes ? "...\"" : "\"");
}

void NumberReader::Preview(absl::string_view text, uint64_t line) {
  if (mark_known() || text.find_first_of(".,") == absl::string_view::npos) return;
  const bool point = Parse(text, kPoint).has_value();
  if (point != Parse(text, kComma).has_value()) Settle(point ? kPoint : kComma, text, line);
}

absl::StatusOr<double> NumberReader::Read(absl::string_view text, uint64_t line) {
  Preview(text, line);
  const DecimalMark mark = mark_known() ? mark_ : kPoint;
  const std::optional<double> number = Parse(text, mark);
  if (number && (mark_known() || text.find_first_of(".,") == absl::string_view::npos)) return *number;

  const auto refuse = [&](const auto&... words) {
    return absl::InvalidArgumentError(absl::StrCat("is ", Quoted(text), ", ", words...));
  };
  if (number && text.find(',') == absl::string_view::npos) {
    Settle(kPoint, text, line);
    assumed_ = true;
    return *number;
  }
  if (number) {
    return refuse("whose comma may mark decimals or thousands. Give --decimal comma or --decimal point.");
  }
  if (!Parse(text, mark == kPoint ? kComma : kPoint)) return refuse("which is not a finite number.");
  if (given_) return refuse("but the decimal mark was given as a ", NameOf(mark), ".");
  return refuse(
      "but ", evidence_, " was read with a decimal ", NameOf(mark), ". ",
      assumed_ ? "If that point marks thousands, give --decimal comma." : "Use one mark throughout.");
}

void NumberReader::Settle(DecimalMark mark, absl::string_view text, uint64_t line) {
  mark_ = mark;
  evidence_ = absl::StrCat("line ", line, "'s ", Quoted(text));
}

}  // namespace vicinity::cli
