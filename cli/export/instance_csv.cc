#include "cli/export/instance_csv.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

constexpr int kPositionDecimals = 4;
constexpr int kOtherDecimals = 6;
// With its decimals, such a number still fits 63 bits.
constexpr double kLargest = 1e12;

std::string Cell(const std::string& name) {
  std::string text = PlainText(name);
  // A spreadsheet would run it as a formula, quoted or not.
  if (text.find_first_of("=+-@") == 0) text.insert(0, "'");
  const bool plain =
      text.find_first_of(",\"\r\n") == std::string::npos && !text.starts_with(' ') && !text.ends_with(' ');
  return plain ? text : absl::StrCat("\"", absl::StrReplaceAll(text, {{"\"", "\"\""}}), "\"");
}

// With the comma before it. A general formatter would take most of an export's time.
template <int kDecimals>
void AppendNumber(double number, std::string& text) {
  const int64_t units = std::llrint(number * std::pow(10.0, kDecimals));
  std::array<char, 24> digits{};
  size_t first = digits.size();
  uint64_t rest = std::abs(units);
  for (int place = 0; place <= kDecimals || rest > 0; ++place, rest /= 10) {
    if (place == kDecimals) digits[--first] = '.';
    digits[--first] = static_cast<char>('0' + rest % 10);
  }
  if (units < 0) digits[--first] = '-';
  digits[--first] = ',';
  text.append(&digits[first], digits.size() - first);
}

bool IsSound(const v1::ReadInstancesResponse& response, size_t models) {
  const int64_t count = response.ids_size();
  const auto printable = [](double number) { return std::abs(number) < kLargest; };
  return response.models_size() == count && response.positions_size() == 3 * count &&
         response.orientations_size() == 4 * count && response.scales_size() == count &&
         std::ranges::all_of(response.models(), [&](uint32_t model) { return model < models; }) &&
         std::ranges::all_of(response.positions(), printable) &&
         std::ranges::all_of(response.orientations(), printable) &&
         std::ranges::all_of(response.scales(), printable);
}

}  // namespace

absl::Status InstanceCsv::Append(const v1::ReadInstancesResponse& response, std::string& text) {
  for (const std::string& name : response.model_names()) models_.push_back(Cell(name));
  if (!IsSound(response, models_.size()))
    return absl::DataLossError("The daemon sent instances that make no sense. Is it of another version?");
  const std::string ending = absl::StrCat(",", Cell(response.placement()), "\n");
  for (int i = 0; i < response.ids_size(); ++i) {
    absl::StrAppend(&text, absl::Hex(response.ids(i), absl::kZeroPad16), ",", models_[response.models(i)]);
    for (int axis = 0; axis < 3; ++axis)
      AppendNumber<kPositionDecimals>(response.positions(3 * i + axis), text);
    for (int axis = 0; axis < 4; ++axis)
      AppendNumber<kOtherDecimals>(response.orientations(4 * i + axis), text);
    AppendNumber<kOtherDecimals>(response.scales(i), text);
    text += ending;
  }
  return absl::OkStatus();
}

}  // namespace vicinity::cli
