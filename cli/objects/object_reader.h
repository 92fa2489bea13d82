#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/objects/number_reader.h"
#include "cli/objects/text_reader.h"
#include "vicinity/v1/world.pb.h"

namespace vicinity::cli {

// The objects of a file, one at a time and in bounded memory. Each is checked alone. Errors name the line, if
// there is one to blame, and not the file.
class ObjectReader {
 public:
  virtual ~ObjectReader() = default;

  // Fills an empty `object` and returns the line that it begins on, or nothing at the end of the file.
  virtual absl::StatusOr<std::optional<uint64_t>> Next(v1::Object& object) = 0;
  // About what has been read so far.
  virtual std::vector<std::string> Warnings() const = 0;
  // "csv" or "json".
  virtual const char* format() const = 0;
};

// `text` must outlive the reader. docs/cli.md describes both formats.
absl::StatusOr<std::unique_ptr<ObjectReader>> ReadCsvObjects(TextReader& text, DecimalMark mark);
std::unique_ptr<ObjectReader> ReadJsonObjects(TextReader& text, DecimalMark mark);
// Whichever the text begins as, whatever the file is called.
absl::StatusOr<std::unique_ptr<ObjectReader>> ReadObjects(TextReader& text, DecimalMark mark);

}  // namespace vicinity::cli
