#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::cli {

// Where in a recipe something is written.
struct Place {
  std::string file;
  uint32_t line = 1;

  // "FILE:LINE: message".
  absl::Status Error(const std::string& message,
                     absl::StatusCode code = absl::StatusCode::kInvalidArgument) const;
};

// A table, a list or a single value of a recipe. The As...() calls return nothing for anything else.
struct Value {
  enum class Type { kTable, kList, kText, kNumber, kBoolean, kDate };

  Type type = Type::kTable;
  // An element of a list has the key of its list.
  std::string key;
  Place place;
  // What a kText holds; any other single value as it would be written.
  std::string text;
  double number = 0;
  // Of a table or a list, in the order of the file.
  std::vector<Value> items;

  // Null unless this is a table with that key.
  const Value* Find(std::string_view name) const;

  std::optional<bool> AsBoolean() const;
  // Finite, and written with or without a decimal point.
  std::optional<double> AsNumber() const;
  std::optional<int64_t> AsWholeNumber() const;
  bool IsText(std::string_view wanted) const { return type == Type::kText && text == wanted; }

  // The file that a text names, as a path from the working directory. Either slash separates folders.
  absl::StatusOr<std::string> Path() const;

  // The error that this key takes `form`, and not what it has.
  absl::Status Expected(const std::string& form) const;
};

// The error that the table with this heading has no such key, with a suggestion or else the `known` keys.
absl::Status UnknownKey(const char* heading, const Value& value, const std::vector<std::string>& known);

}  // namespace vicinity::cli
