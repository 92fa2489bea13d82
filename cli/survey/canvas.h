#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/survey/font.h"

namespace vicinity::cli {

// In pixels from the top left corner, so the middle of the first pixel is (0.5, 0.5).
using Point = glm::dvec2;

struct Paint {
  static Paint Of(uint32_t rgb, double alpha = 1) {
    return {{rgb >> 16 & 0xFF, rgb >> 8 & 0xFF, rgb & 0xFF}, alpha};
  }
  Paint Faded(double share) const { return {rgb, alpha * share}; }

  glm::dvec3 rgb{0};  // From 0 to 255.
  double alpha = 1;
};

// From the first two up to but not including the last two.
struct PixelRect {
  int width() const { return right - left; }
  int height() const { return bottom - top; }
  bool Overlaps(const PixelRect& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
  bool Holds(const PixelRect& other) const {
    return left <= other.left && other.right <= right && top <= other.top && other.bottom <= bottom;
  }

  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;
};

// A white picture to draw on. Shapes have smooth edges, and may lie any distance outside it.
class Canvas {
 public:
  enum class Align : uint8_t { kLeft, kMiddle, kRight };

  Canvas(int width, int height);

  int width() const { return width_; }
  int height() const { return height_; }
  // Nothing is drawn outside it until Unclip().
  void Clip(const PixelRect& rect) { clip_ = rect; }
  void Unclip() { clip_ = {0, 0, width_, height_}; }

  void Blend(int x, int y, const Paint& paint);
  void Fill(const PixelRect& rect, const Paint& paint);
  // One pixel wide, just inside.
  void Border(const PixelRect& rect, const Paint& paint);
  // With a `dash` above 0, gaps and strokes of that length take turns.
  void Line(Point from, Point to, double thickness, const Paint& paint, double dash = 0);
  void Outline(std::span<const Point> corners, double thickness, const Paint& paint, double dash = 0);
  void FillConvex(std::span<const Point> corners, const Paint& paint);
  void Disc(const Point& centre, double radius, const Paint& paint);

  // `at` is halfway up the line, which is `size` pixels high.
  void Text(const Point& at, std::string_view text, int size, const Paint& paint, Align align = Align::kLeft);
  // The same from the left, with a white rim that keeps it legible on anything.
  void Label(const Point& at, std::string_view text, int size, const Paint& paint);
  int TextWidth(std::string_view text, int size) const { return font_.Render(text, size).width; }
  // With "..." for what does not fit.
  std::string Shortened(std::string_view text, int size, int width) const;

  // Empty if memory has run out.
  std::string Png() const;

 private:
  // The pixels within the clip that lie between these corners.
  PixelRect Within(const Point& min, const Point& max) const;
  void Stamp(const Lettering& lettering, int left, int top, const Paint& paint);

  int width_;
  int height_;
  PixelRect clip_;
  std::vector<uint8_t> rgb_;
  Font font_;
};

// Of a regular polygon that looks like a circle.
std::vector<Point> CircleCorners(const Point& centre, double radius);

}  // namespace vicinity::cli
