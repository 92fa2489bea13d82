#include "cli/survey/font.h"

#include <stb_truetype.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_easy_font.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <fstream>
#include <sstream>

#include "proto/text.h"

namespace vicinity::cli {
namespace {

const std::array<std::string, 4> kSystemFonts = {
    "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
    "/usr/share/fonts/TTF/DejaVuSans.ttf", "/usr/share/fonts/dejavu/DejaVuSans.ttf"};

std::vector<int> CodePoints(std::string_view text) {
  std::vector<int> points;
  for (const unsigned char byte : PlainText(text)) {
    const int ones = std::countl_one(byte);
    if (ones == 1) {
      points.back() = points.back() << 6 | (byte & 0x3F);
    } else {
      points.push_back(byte & (0x7F >> ones));
    }
  }
  return points;
}

Lettering Blank(int width, int height) {
  return {width, height, std::vector<uint8_t>(static_cast<size_t>(width) * height)};
}

void Cover(Lettering& lettering, int x, int y, uint8_t coverage) {
  if (x < 0 || y < 0 || x >= lettering.width || y >= lettering.height) return;
  uint8_t& pixel = lettering.coverage[y * lettering.width + x];
  pixel = std::max(pixel, coverage);
}

// Its glyphs are rectangles on whole pixels, so it has one size.
Lettering RenderBuiltIn(const std::vector<int>& points, int height) {
  struct Vertex {
    float x, y, z;
    uint32_t colour;
  };
  constexpr size_t kMostQuads = 32;
  constexpr int kCapitalHeight = 8;
  std::string ascii;
  for (const int point : points) ascii += point < 0x7F ? static_cast<char>(point) : '?';
  std::vector<std::array<Vertex, 4>> quads(kMostQuads * (ascii.size() + 1));
  quads.resize(stb_easy_font_print(0, 0, ascii.data(), nullptr, quads.data(),
                                   static_cast<int>(quads.size() * sizeof(quads[0]))));
  Lettering lettering = Blank(stb_easy_font_width(ascii.data()), height);
  for (const auto& quad : quads) {
    for (auto y = static_cast<int>(quad[0].y); y < static_cast<int>(quad[2].y); ++y) {
      for (auto x = static_cast<int>(quad[0].x); x < static_cast<int>(quad[2].x); ++x)
        Cover(lettering, x, y + (height - kCapitalHeight) / 2, UINT8_MAX);
    }
  }
  return lettering;
}

}  // namespace

Font::Font() : Font(kSystemFonts) {}

Font::Font(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    std::ostringstream content;
    content << std::ifstream(path, std::ios::binary).rdbuf();
    file_ = std::move(content).str();
    if (!file_.starts_with(std::string_view("\0\1\0\0", 4))) continue;
    info_ = std::make_unique<stbtt_fontinfo>();
    if (stbtt_InitFont(info_.get(), reinterpret_cast<const unsigned char*>(file_.data()), 0) != 0) return;
  }
  info_.reset();
}

Font::Font(Font&& other) noexcept = default;
Font::~Font() = default;

Lettering Font::Render(std::string_view text, int height) const {
  const std::vector<int> points = CodePoints(text);
  if (info_ == nullptr) return RenderBuiltIn(points, height);
  const float scale = stbtt_ScaleForPixelHeight(info_.get(), static_cast<float>(height));
  int ascent = 0;
  stbtt_GetFontVMetrics(info_.get(), &ascent, nullptr, nullptr);
  const auto baseline = static_cast<int>(std::lround(static_cast<float>(ascent) * scale));

  std::vector<float> starts = {0};
  for (const int point : points) {
    int advance = 0;
    stbtt_GetCodepointHMetrics(info_.get(), point, &advance, nullptr);
    starts.push_back(starts.back() + static_cast<float>(advance) * scale);
  }
  Lettering lettering = Blank(static_cast<int>(starts.back()) + 1, height);
  for (size_t i = 0; i < points.size(); ++i) {
    const auto start = static_cast<int>(starts[i]);
    int width = 0, rows = 0, left = 0, top = 0;
    unsigned char* glyph =
        stbtt_GetCodepointBitmapSubpixel(info_.get(), scale, scale, starts[i] - static_cast<float>(start), 0,
                                         points[i], &width, &rows, &left, &top);
    for (int y = 0; glyph != nullptr && y < rows; ++y) {
      for (int x = 0; x < width; ++x)
        Cover(lettering, start + left + x, baseline + top + y, glyph[y * width + x]);
    }
    stbtt_FreeBitmap(glyph, nullptr);
  }
  return lettering;
}

}  // namespace vicinity::cli
