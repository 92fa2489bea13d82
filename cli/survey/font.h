#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct stbtt_fontinfo;  // NOLINT(readability-identifier-naming): the library's name.

namespace vicinity::cli {

// One line of text, as the share of each pixel that it covers.
struct Lettering {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> coverage;
};

class Font {
 public:
  // DejaVu Sans, from where the common distributions put it.
  Font();
  // The first of these that is a TrueType font. Without one, it is a small built-in font that has only ASCII.
  explicit Font(std::span<const std::string> paths);
  Font(Font&& other) noexcept;
  ~Font();

  // `text` is UTF-8, and `height` that of the line in pixels.
  Lettering Render(std::string_view text, int height) const;

 private:
  std::string file_;
  std::unique_ptr<stbtt_fontinfo> info_;  // Null for the built-in one.
};

}  // namespace vicinity::cli
