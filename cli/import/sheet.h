#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "cli/import/sample_store.h"
#include "proto/rect.h"

namespace vicinity::cli {

// What the sheets of an import share, so that its memory and descriptors do not grow with their number.
struct SheetResources {
  SampleStore store;
  int files_left = 16;  // That may stay open between calls.
};

struct SheetPlace {
  std::string name;
  Rect window;   // Of samples, by the indices of Grid.
  Range layers;  // Indices among the terrain's layers.
};

// The samples that one file gives to a terrain, as they will be stored. One thread.
class Sheet {
 public:
  explicit Sheet(SheetPlace place) : place_(std::move(place)) {}
  virtual ~Sheet() = default;

  const SheetPlace& place() const { return place_; }

  // Makes some of its rows ready for Copy(). Those that are held already are not read again.
  virtual absl::Status Hold(const Range& rows) = 0;
  // Gives back all that it holds.
  virtual void Release() = 0;
  // Fills `samples` from a held row, from `column` on.
  virtual absl::Status Copy(int64_t layer, int64_t column, int64_t row,
                            std::span<std::byte> samples) const = 0;

 private:
  SheetPlace place_;
};

}  // namespace vicinity::cli
