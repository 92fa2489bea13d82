#include "cli/survey/canvas.h"

#include <stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>

#include "proto/text.h"

namespace vicinity::cli {
namespace {

double Cross(const Point& a, const Point& b) { return a.x * b.y - a.y * b.x; }

// Of a pixel whose middle is this far inside an edge.
double CoverageAt(double depth) { return std::clamp(depth + 0.5, 0.0, 1.0); }

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width),
      height_(height),
      clip_{0, 0, width, height},
      rgb_(size_t{3} * width * height, UINT8_MAX) {}

void Canvas::Blend(int x, int y, const Paint& paint) {
  if (paint.alpha <= 0 || !clip_.Holds({x, y, x + 1, y + 1})) return;
  uint8_t* pixel = &rgb_[3 * (static_cast<size_t>(y) * width_ + x)];
  for (int channel = 0; channel < 3; ++channel) {
    const double mixed = std::lerp(pixel[channel], paint.rgb[channel], paint.alpha);
    pixel[channel] = static_cast<uint8_t>(std::lround(std::clamp(mixed, 0.0, 255.0)));
  }
}

PixelRect Canvas::Within(const Point& min, const Point& max) const {
  const Point low(clip_.left, clip_.top);
  const Point high(clip_.right, clip_.bottom);
  const glm::ivec2 first(glm::clamp(glm::floor(min), low, high));
  const glm::ivec2 end(glm::clamp(glm::ceil(max), low, high));
  return {first.x, first.y, end.x, end.y};
}

void Canvas::Fill(const PixelRect& rect, const Paint& paint) {
  const PixelRect within = Within({rect.left, rect.top}, {rect.right, rect.bottom});
  for (int y = within.top; y < within.bottom; ++y) {
    for (int x = within.left; x < within.right; ++x) Blend(x, y, paint);
  }
}

void Canvas::Border(const PixelRect& rect, const Paint& paint) {
  const auto& [left, top, right, bottom] = rect;
  Fill({left, top, right, top + 1}, paint);
  Fill({left, bottom - 1, right, bottom}, paint);
  Fill({left, top + 1, left + 1, bottom - 1}, paint);
  Fill({right - 1, top + 1, right, bottom - 1}, paint);
}

void Canvas::Line(Point from, Point to, double thickness, const Paint& paint, double dash) {
  const double length = glm::distance(from, to);
  if (!(length > 0)) return;
  const Point along = (to - from) / length;
  const double reach = thickness / 2 + 1;
  const PixelRect rect = Within(glm::min(from, to) - reach, glm::max(from, to) + reach);
  for (int y = rect.top; y < rect.bottom; ++y) {
    // Only the part of the row that the line crosses.
    PixelRect row = rect;
    if (std::abs(along.y) > 1e-6) {
      const double middle = from.x + (y + 0.5 - from.y) * along.x / along.y;
      const double half = reach / std::abs(along.y);
      row = Within({middle - half, y}, {middle + half, y});
    }
    for (int x = std::max(row.left, rect.left); x < std::min(row.right, rect.right); ++x) {
      const Point offset = Point(x, y) + 0.5 - from;
      const double gone = glm::dot(offset, along);
      if (gone < 0 || (dash > 0 && std::fmod(gone, 2 * dash) >= dash)) continue;
      // A round end closes the corner with the next line.
      const double gap = glm::distance(offset, along * std::min(gone, length));
      Blend(x, y, paint.Faded(CoverageAt(thickness / 2 - gap)));
    }
  }
}

void Canvas::Outline(std::span<const Point> corners, double thickness, const Paint& paint, double dash) {
  double gone = 0;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Point& next = corners[(i + 1) % corners.size()];
    const double length = glm::distance(corners[i], next);
    // Sides that are shorter than a dash are drawn or left out whole.
    if (length > dash || std::fmod(gone + length / 2, 2 * dash) < dash)
      Line(corners[i], next, thickness, paint, length > dash ? dash : 0);
    gone += length;
  }
}

void Canvas::FillConvex(std::span<const Point> corners, const Paint& paint) {
  if (corners.size() < 3) return;
  Point min = corners[0];
  Point max = corners[0];
  double twice_area = 0;
  for (size_t i = 0; i < corners.size(); ++i) {
    min = glm::min(min, corners[i]);
    max = glm::max(max, corners[i]);
    twice_area += Cross(corners[i] - corners[0], corners[(i + 1) % corners.size()] - corners[0]);
  }
  const PixelRect rect = Within(min - 1.0, max + 1.0);
  for (int y = rect.top; y < rect.bottom; ++y) {
    for (int x = rect.left; x < rect.right; ++x) {
      double depth = 1;
      for (size_t i = 0; i < corners.size(); ++i) {
        const Point side = corners[(i + 1) % corners.size()] - corners[i];
        const double inward = Cross(side, Point(x, y) + 0.5 - corners[i]) * (twice_area < 0 ? -1 : 1);
        if (side != Point(0)) depth = std::min(depth, inward / glm::length(side));
      }
      Blend(x, y, paint.Faded(CoverageAt(depth)));
    }
  }
}

void Canvas::Disc(const Point& centre, double radius, const Paint& paint) {
  const PixelRect rect = Within(centre - (radius + 1), centre + (radius + 1));
  for (int y = rect.top; y < rect.bottom; ++y) {
    for (int x = rect.left; x < rect.right; ++x)
      Blend(x, y, paint.Faded(CoverageAt(radius - glm::distance(Point(x, y) + 0.5, centre))));
  }
}

void Canvas::Stamp(const Lettering& lettering, int left, int top, const Paint& paint) {
  for (int y = 0; y < lettering.height; ++y) {
    for (int x = 0; x < lettering.width; ++x)
      Blend(left + x, top + y, paint.Faded(lettering.coverage[y * lettering.width + x] / 255.0));
  }
}

void Canvas::Text(const Point& at, std::string_view text, int size, const Paint& paint, Align align) {
  const Lettering lettering = font_.Render(text, size);
  Stamp(lettering, static_cast<int>(at.x) - lettering.width * static_cast<int>(align) / 2,
        static_cast<int>(at.y) - size / 2, paint);
}

void Canvas::Label(const Point& at, std::string_view text, int size, const Paint& paint) {
  const Lettering lettering = font_.Render(text, size);
  const glm::ivec2 corner(at.x, at.y - size / 2.0);
  for (int y = -2; y <= 2; ++y) {
    for (int x = -2; x <= 2; ++x) {
      if (x * x + y * y <= 4) Stamp(lettering, corner.x + x, corner.y + y, Paint::Of(0xFFFFFF, 0.55));
    }
  }
  Stamp(lettering, corner.x, corner.y, paint);
}

std::string Canvas::Shortened(std::string_view text, int size, int width) const {
  std::string kept = PlainText(text);
  if (TextWidth(kept, size) <= width) return kept;
  kept.resize(std::min<size_t>(kept.size(), width));
  while (!kept.empty()) {
    // A whole character at a time.
    while ((kept.back() & 0xC0) == 0x80) kept.pop_back();
    kept.pop_back();
    if (TextWidth(kept + "...", size) <= width) break;
  }
  return kept + "...";
}

std::string Canvas::Png() const {
  std::string png;
  const auto append = [](void* bytes, void* data, int size) {
    static_cast<std::string*>(bytes)->append(static_cast<const char*>(data), size);
  };
  // Trying every filter on every row takes longer than the drawing.
  stbi_write_force_png_filter = 4;
  stbi_write_png_to_func(append, &png, width_, height_, 3, rgb_.data(), 3 * width_);
  return png;
}

std::vector<Point> CircleCorners(const Point& centre, double radius) {
  const auto count = static_cast<int>(std::clamp(2 * radius, 16.0, 1024.0));
  std::vector<Point> corners;
  for (int i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    corners.push_back(centre + radius * Point(std::cos(angle), std::sin(angle)));
  }
  return corners;
}

}  // namespace vicinity::cli
