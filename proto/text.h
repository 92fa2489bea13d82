#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace vicinity {

// "512 B", "3.1 MiB".
std::string FormatBytes(uint64_t bytes);

// At most `max_bytes` of `text` that are safe in a terminal and in a Protobuf string: each control character,
// and each byte that is not part of valid UTF-8, becomes '?'.
std::string PlainText(std::string_view text, size_t max_bytes = SIZE_MAX);

}  // namespace vicinity
