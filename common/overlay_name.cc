#include "common/overlay_name.h"

#include <array>
#include <random>

#include "absl/strings/str_cat.h"
#include "proto/text.h"

namespace vicinity {

absl::Status ValidateOverlayName(std::string_view name) {
  const std::string plain = PlainText(name, kMaxOverlayName);
  const std::string_view id = name.substr(IsScratch(name) ? 1 : 0);
  if (IsScratch(name) &&
      (id.size() != 32 || id.find_first_not_of("0123456789abcdef") != std::string_view::npos)) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", plain, "\" is no scratch overlay's name, and no other may begin with '~'."));
  }
  if (!name.empty() && plain == name) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("An overlay's name is 1 to ", kMaxOverlayName,
                                                 " bytes of UTF-8 without control characters, and \"", plain,
                                                 "\" is not."));
}

std::string NewWriterId() {
  std::random_device random;
  const std::array<uint32_t, 4> words = {random(), random(), random(), random()};
  return {reinterpret_cast<const char*>(words.data()), sizeof(words)};
}

std::string OverlayName(std::string_view name) {
  if (name == kBaseOverlay) return "the base";
  return IsScratch(name) ? "the scratch overlay" : absl::StrCat("overlay \"", PlainText(name), "\"");
}

}  // namespace vicinity
