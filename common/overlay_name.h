#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace vicinity {

// The world itself.
inline constexpr char kBaseOverlay[] = "base";
inline constexpr char kScratchMark = '~';
inline constexpr size_t kMaxOverlayName = 128;

inline bool IsScratch(std::string_view name) { return name.starts_with(kScratchMark); }

// As Overlay in edit.proto describes.
absl::Status ValidateOverlayName(std::string_view name);

// For an Attempt of edit.proto. A client names its scratch overlay after it.
std::string NewWriterId();

// For messages: `overlay "save 1"`, `the scratch overlay` or `the base`.
std::string OverlayName(std::string_view name);

}  // namespace vicinity
