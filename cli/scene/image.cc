#include "cli/scene/image.h"

#include <stb_image.h>

#include <climits>
#include <memory>

#include "absl/strings/str_cat.h"

namespace vicinity::scene {

absl::StatusOr<Pixels> DecodeImage(std::string_view encoded) {
  if (encoded.starts_with("version https://git-lfs"))
    return absl::InvalidArgumentError("is a Git LFS pointer");
  if (!encoded.starts_with("\x89PNG") && !encoded.starts_with("\xFF\xD8"))
    return absl::InvalidArgumentError("is neither a PNG nor a JPEG");
  const auto* bytes = reinterpret_cast<const stbi_uc*>(encoded.data());
  const auto size = static_cast<int>(std::min<size_t>(encoded.size(), INT_MAX));
  Pixels pixels;
  int channels = 0;
  if (stbi_info_from_memory(bytes, size, &pixels.width, &pixels.height, &channels) == 0)
    return absl::InvalidArgumentError("is damaged");
  if (std::max(pixels.width, pixels.height) > kMaxImageSide)
    return absl::InvalidArgumentError(absl::StrCat("is over ", kMaxImageSide, " pixels a side"));
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> rgba(
      stbi_load_from_memory(bytes, size, &pixels.width, &pixels.height, &channels, 4), stbi_image_free);
  if (rgba == nullptr) return absl::InvalidArgumentError("is damaged");
  pixels.rgba.assign(rgba.get(), rgba.get() + size_t{4} * pixels.width * pixels.height);
  return pixels;
}

}  // namespace vicinity::scene
