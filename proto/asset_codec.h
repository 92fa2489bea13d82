// The lossless codec for the parts of an asset's data. docs/disk-format.md gives the bytes. Any thread.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace vicinity {

// Of data, in each part but the last.
inline constexpr size_t kAssetPartBytes = 512 << 10;

// `data` has at most kAssetPartBytes.
std::string EncodeAssetPart(std::string_view data);

// False for a strip.
bool IsAssetPart(std::string_view encoded);

// DataLoss unless it fills `data` exactly. Nothing outside that is written.
absl::Status DecodeAssetPart(std::string_view encoded, std::span<std::byte> data);
absl::StatusOr<std::string> DecodeAssetPart(std::string_view encoded);

}  // namespace vicinity
