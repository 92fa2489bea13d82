#include "cli/areas/mark.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "proto/hash.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

bool IsLength(double metres) { return metres > 0 && metres <= kMaxObjectExtent; }

std::optional<glm::dvec3> OneOrThree(std::span<const double> numbers, bool (*fits)(double)) {
  if (!std::ranges::all_of(numbers, fits)) return std::nullopt;
  if (numbers.size() == 1) return glm::dvec3(numbers[0]);
  if (numbers.size() == 3) return glm::dvec3(numbers[0], numbers[1], numbers[2]);
  return std::nullopt;
}

}  // namespace

std::optional<Extent> ExtentOf(std::span<const double> numbers) {
  const std::optional<glm::dvec3> half = OneOrThree(numbers, IsLength);
  return half ? std::optional(Extent{numbers.size() == 3, *half}) : std::nullopt;
}

std::optional<glm::dvec3> PositionOf(std::span<const double> numbers) {
  if (numbers.size() != 3) return std::nullopt;
  return OneOrThree(numbers, [](double metres) { return std::abs(metres) <= kMaxCoordinate; });
}

std::optional<std::array<float, 4>> RotationOf(std::span<const double> numbers) {
  std::array<double, 4> parts = {};
  if (numbers.size() == 1) {
    const double half = std::remainder(numbers[0], 360) * std::numbers::pi / 360;
    parts = {0, std::sin(half), 0, std::cos(half)};
  } else if (numbers.size() == 4) {
    std::ranges::copy(numbers, parts.begin());
  }
  const double length = std::hypot(std::hypot(parts[0], parts[1]), std::hypot(parts[2], parts[3]));
  if (!std::isnormal(length)) return std::nullopt;
  std::array<float, 4> orientation = {};
  std::ranges::transform(parts, orientation.begin(),
                         [length](double part) { return static_cast<float>(part / length); });
  return orientation;
}

std::optional<glm::dvec3> ScaleOf(std::span<const double> numbers) {
  return OneOrThree(numbers,
                    [](double factor) { return std::abs(factor) >= 1e-6 && std::abs(factor) <= 1e6; });
}

std::optional<double> DistanceOf(std::span<const double> numbers) {
  return numbers.size() == 1 && IsLength(numbers[0]) ? std::optional(numbers[0]) : std::nullopt;
}

std::vector<std::string> SplitNames(const std::string& text) {
  std::vector<std::string> names = absl::StrSplit(text, ',', absl::SkipWhitespace());
  for (std::string& name : names) absl::StripAsciiWhitespace(&name);
  return names;
}

std::string ValidName(const std::string& name) {
  if (name.size() <= kMaxObjectNameBytes && PlainText(name) == name) return name;
  const std::string suffix = absl::StrCat("~", absl::Hex(Hash64(name), absl::kZeroPad16));
  return PlainText(name, kMaxObjectNameBytes - suffix.size()) + suffix;
}

}  // namespace vicinity::cli
