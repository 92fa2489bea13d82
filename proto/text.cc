#include "proto/text.h"

#include <array>
#include <bit>

#include "absl/strings/str_format.h"

namespace vicinity {
namespace {

// The length of the printable character at the start of `text`, or 0 if there is none.
size_t PrintableLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  constexpr std::array<uint32_t, 5> kLeast = {0, 0, 0xA0, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= kLeast[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

}  // namespace

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return absl::StrFormat("%d B", bytes);
  constexpr std::array<const char*, 6> kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const int unit = (static_cast<int>(std::bit_width(bytes)) - 1) / 10;
  return absl::StrFormat("%.1f %s",
                         static_cast<double>(bytes) / static_cast<double>(uint64_t{1} << (10 * unit)),
                         kUnits[unit - 1]);
}

std::string PlainText(std::string_view text, size_t max_bytes) {
  std::string plain;
  while (!text.empty()) {
    const size_t length = PrintableLength(text);
    const std::string_view next = length > 0 ? text.substr(0, length) : "?";
    if (plain.size() + next.size() > max_bytes) break;
    plain += next;
    text.remove_prefix(next.size());
  }
  return plain;
}

}  // namespace vicinity
