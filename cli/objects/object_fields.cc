#include "cli/objects/object_fields.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "cli/objects/text_reader.h"
#include "proto/convert_object.h"

namespace vicinity::cli {
namespace {

using enum Column;

constexpr std::array<const char*, kColumnCount> kNames = {
    "id", "x",  "y",  "z",  "radius", "half_x", "half_y",     "half_z",
    "qx", "qy", "qz", "qw", "type",   "tags",   "depends_on", "persistent"};

// As PlainName() gives them.
constexpr auto kOtherNames = std::to_array<std::pair<const char*, Column>>({{"dependencies", kDependsOn},
                                                                            {"posx", kX},
                                                                            {"posy", kY},
                                                                            {"posz", kZ},
                                                                            {"positionx", kX},
                                                                            {"positiony", kY},
                                                                            {"positionz", kZ}});

constexpr size_t kMaxListed = 8;

}  // namespace

const char* NameOf(Column column) { return kNames[static_cast<size_t>(column)]; }

std::string PlainName(absl::string_view heading) {
  const std::string lower = absl::AsciiStrToLower(Trim(heading));
  std::string name(absl::StripSuffix(absl::StripSuffix(lower, "(m)"), "[m]"));
  for (size_t blank = 0; (blank = name.find("\u00A0")) != std::string::npos;) name.erase(blank, 2);
  std::erase_if(name, [](char letter) { return absl::ascii_ispunct(letter) || absl::ascii_isspace(letter); });
  return name;
}

std::optional<Column> ColumnNamed(absl::string_view heading) {
  const std::string name = PlainName(heading);
  for (size_t i = 0; i < kColumnCount; ++i) {
    if (name == PlainName(kNames[i])) return static_cast<Column>(i);
  }
  for (const auto& [other, column] : kOtherNames) {
    if (name == other) return column;
  }
  return std::nullopt;
}

std::string IgnoredWarning(const char* noun, const std::vector<std::string>& headings) {
  std::vector<std::string> listed;
  for (size_t i = 0; i < std::min(headings.size(), kMaxListed); ++i) listed.push_back(Quoted(headings[i]));
  return absl::StrCat("Ignored the ", noun, headings.size() == 1 ? " " : "s ", absl::StrJoin(listed, ", "),
                      headings.size() > kMaxListed ? " and more" : "", ". An object has ",
                      absl::StrJoin(kNames, ", "), ".");
}

absl::Status ObjectBuilder::SetText(Column column, absl::string_view text) {
  if (text.empty()) return absl::OkStatus();
  if (IsNumber(column)) {
    const absl::StatusOr<double> number = numbers_.Read(text, line_);
    if (!number.ok()) return LineError(line_, absl::StrCat(NameOf(column), " ", number.status().message()));
    SetNumber(column, *number);
    return absl::OkStatus();
  }
  std::string* target = column == kId          ? object_.mutable_id()
                        : column == kType      ? object_.mutable_type()
                        : column == kTags      ? object_.add_tags()
                        : column == kDependsOn ? object_.add_dependencies()
                                               : object_.mutable_persistent();
  target->assign(text.data(), text.size());
  given_.set(static_cast<size_t>(column));
  return absl::OkStatus();
}

void ObjectBuilder::SetNumber(Column column, double number) {
  given_.set(static_cast<size_t>(column));
  values_[static_cast<size_t>(column)] = number;
}

absl::Status ObjectBuilder::Finish() {
  for (const Column column : kRequiredColumns) {
    if (Has(column)) continue;
    return LineError(line_, absl::StrCat(NameOf(column), " is missing. Every object needs id, x, y and z."));
  }
  SetVector(kX, *object_.mutable_pose()->mutable_position());
  object_.set_radius(Number(kRadius));
  if (Has(kHalfX) || Has(kHalfY) || Has(kHalfZ)) SetVector(kHalfX, *object_.mutable_half_extents());
  if (Has(kQx) && Has(kQy) && Has(kQz) && Has(kQw)) {
    v1::Quaternion& turn = *object_.mutable_pose()->mutable_orientation();
    turn.set_x(static_cast<float>(Number(kQx)));
    turn.set_y(static_cast<float>(Number(kQy)));
    turn.set_z(static_cast<float>(Number(kQz)));
    turn.set_w(static_cast<float>(Number(kQw)));
  } else if (Has(kQx) || Has(kQy) || Has(kQz) || Has(kQw)) {
    return LineError(line_, "An orientation is a quaternion, and needs all of qx, qy, qz and qw.");
  }
  const absl::Status valid = ValidateObject(object_);
  return valid.ok() ? valid : LineError(line_, std::string(valid.message()));
}

void ObjectBuilder::SetVector(Column first, v1::Vec3& vector) const {
  const auto index = static_cast<size_t>(first);
  vector.set_x(values_[index]);
  vector.set_y(values_[index + 1]);
  vector.set_z(values_[index + 2]);
}

}  // namespace vicinity::cli
