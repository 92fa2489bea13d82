// What the columns of a CSV file and the keys of a JSON one mean.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/objects/number_reader.h"
#include "vicinity/v1/world.pb.h"

namespace vicinity::cli {

// The numbers are kX to kQw, with the parts of a vector next to each other.
enum class Column : uint8_t {
  kId,
  kX,
  kY,
  kZ,
  kRadius,
  kHalfX,
  kHalfY,
  kHalfZ,
  kQx,
  kQy,
  kQz,
  kQw,
  kType,
  kTags,
  kDependsOn,
  kPersistent
};
inline constexpr size_t kColumnCount = static_cast<size_t>(Column::kPersistent) + 1;
inline constexpr std::array kRequiredColumns = {Column::kId, Column::kX, Column::kY, Column::kZ};

inline bool IsNumber(Column column) { return column >= Column::kX && column <= Column::kQw; }
inline bool IsList(Column column) { return column == Column::kTags || column == Column::kDependsOn; }
const char* NameOf(Column column);

// A heading in lower case, without punctuation, blanks or a closing "(m)".
std::string PlainName(absl::string_view heading);
std::optional<Column> ColumnNamed(absl::string_view heading);

// The warning about headings that name no column. `noun` is "column" or "key".
std::string IgnoredWarning(const char* noun, const std::vector<std::string>& headings);

// Puts one object together. Errors name its line.
class ObjectBuilder {
 public:
  // `object` is empty. It and `numbers` must outlive this.
  ObjectBuilder(v1::Object& object, NumberReader& numbers, uint64_t line)
      : object_(object), numbers_(numbers), line_(line) {}

  // Empty text is no value. A list gets one more item.
  absl::Status SetText(Column column, absl::string_view text);
  void SetNumber(Column column, double number);
  // Checks that the object is complete and within the limits.
  absl::Status Finish();

 private:
  bool Has(Column column) const { return given_[static_cast<size_t>(column)]; }
  double Number(Column column) const { return values_[static_cast<size_t>(column)]; }
  void SetVector(Column first, v1::Vec3& vector) const;

  v1::Object& object_;
  NumberReader& numbers_;
  uint64_t line_;
  std::bitset<kColumnCount> given_;
  std::array<double, kColumnCount> values_{};
};

}  // namespace vicinity::cli
