#include "cli/arguments.h"

#include <bit>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "proto/grid.h"

namespace vicinity::cli {

std::optional<double> ParseFinite(std::string_view text) {
  double number = 0;
  if (!absl::SimpleAtod({text.data(), text.size()}, &number) || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::vector<double> ParseNumbers(const std::string& text, char separator) {
  std::vector<double> numbers;
  for (const absl::string_view piece : absl::StrSplit(text, separator))
    numbers.push_back(ParseFinite({piece.data(), piece.size()}).value_or(NAN));
  return numbers;
}

absl::Status AsUsageError(const absl::Status& status) {
  return status.ok() ? status : UsageError(std::string(status.message()));
}

void AddRegionSize(Command& command, int64_t& region_size) {
  command.Option(
      "--region-size", "N", region_size, kMinRegionSize, kMaxRegionSize,
      absl::StrCat("Cells along a region's side, a power of two (default ", kDefaultRegionSize, ")"));
}

absl::Status CheckRegionSize(int64_t region_size) {
  const auto size = static_cast<uint64_t>(region_size);
  if (std::has_single_bit(size)) return absl::OkStatus();
  return UsageError(absl::StrCat("--region-size takes a power of two, not ", size, ". Try ",
                                 std::bit_floor(size), " or ", std::bit_ceil(size), "."));
}

void AddForce(Command& command, bool& force) {
  command.Flag("--force", force, "Replace the terrain even if it has committed edits, which are lost");
}

}  // namespace vicinity::cli
