#include "cli/survey/chart.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

#include "absl/strings/str_format.h"
#include "cli/output.h"

namespace vicinity::cli {
namespace {

// The largest of 1, 2 or 5 times a power of ten that is no more than `most`.
double RoundLength(double most) {
  const double power = std::pow(10, std::floor(std::log10(most)));
  return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

std::string FormatCoordinate(double metres) { return absl::StrFormat("%.13g", metres + 0.0); }

double MetresPerPixel(const v1::WorldMap& map) {
  return (map.bounds().max_x() - map.bounds().min_x()) / map.width();
}

// No less than the width of any coordinate on the axes.
int LabelWidth(double farthest, double metres_per_pixel) {
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(100 * metres_per_pixel))));
  return 7 * static_cast<int>(absl::StrFormat("%.*f", decimals, -farthest).size());
}

}  // namespace

Frame::Frame(const v1::WorldMap& map, int left, int top)
    : rect_{left, top, left + static_cast<int>(map.width()), top + static_cast<int>(map.height())},
      min_(map.bounds().min_x(), map.bounds().min_z()),
      metres_(MetresPerPixel(map)) {}

void Frame::DrawAxes(Canvas& canvas) const {
  canvas.Border({rect_.left - 1, rect_.top - 1, rect_.right + 1, rect_.bottom + 1}, kFaintInk);
  const glm::dvec2 max = Under({rect_.right, rect_.bottom});
  const int widest = LabelWidth(std::max(std::abs(min_.x), std::abs(max.x)), metres_);
  const double step = RoundLength(std::max(160.0, 2.5 * (widest + 16)) * metres_);
  for (int axis = 0; axis < 2; ++axis) {
    for (auto tick = static_cast<int64_t>(std::ceil(min_[axis] / step - 1e-9));
         static_cast<double>(tick) <= max[axis] / step + 1e-9; ++tick) {
      const double metres = static_cast<double>(tick) * step;
      const auto at = static_cast<int>(At(metres, metres)[axis]);
      if (axis == 0) {
        canvas.Fill({at, rect_.bottom, at + 1, rect_.bottom + 5}, kFaintInk);
        canvas.Text({at, rect_.bottom + 14}, FormatCoordinate(metres), kSmallText, kFaintInk,
                    Canvas::Align::kMiddle);
      } else {
        canvas.Fill({rect_.left - 5, at, rect_.left, at + 1}, kFaintInk);
        canvas.Text({rect_.left - 8, at}, FormatCoordinate(metres), kSmallText, kFaintInk,
                    Canvas::Align::kRight);
      }
    }
  }
}

void Frame::DrawScale(Canvas& canvas, const Point& start, double most) const {
  const double metres = RoundLength(most * metres_);
  const glm::ivec2 at(start);
  const auto length = static_cast<int>(std::lround(metres / metres_));
  canvas.Fill({at.x, at.y - 3, at.x + length / 2, at.y + 3}, kInk);
  canvas.Border({at.x, at.y - 3, at.x + length, at.y + 3}, kInk);
  canvas.Text({at.x + length + 8, at.y}, FormatMetres(metres), kSmallText, kInk);
}

Json Frame::ToJson() const {
  const glm::dvec2 max = Under({rect_.right, rect_.bottom});
  return Json::Object({{"left", rect_.left},
                       {"top", rect_.top},
                       {"width", rect_.width()},
                       {"height", rect_.height()},
                       {"min", Json::Array({min_.x, min_.y})},
                       {"max", Json::Array({max.x, max.y})},
                       {"metres_per_pixel", metres_}});
}

int AxisMargin(const v1::WorldMap& map) {
  return 22 + LabelWidth(std::max(std::abs(map.bounds().min_z()), std::abs(map.bounds().max_z())),
                         MetresPerPixel(map));
}

std::pair<float, float> HeightRange(const v1::WorldMap& map) {
  std::pair<float, float> range(INFINITY, -INFINITY);
  for (const float height : map.heights()) {
    if (std::isfinite(height)) range = {std::min(range.first, height), std::max(range.second, height)};
  }
  return range;
}

std::vector<float> Hillshade(const v1::WorldMap& map) {
  const auto width = static_cast<int>(map.width());
  const auto height = static_cast<int>(map.height());
  const double metres = MetresPerPixel(map);
  const auto rise_at = [&](int x, int z) {
    const auto along = [&](int dx, int dz) {
      double rise = 0;
      int steps = 0;
      for (const int sign : {-1, 1}) {
        const int other_x = x + sign * dx;
        const int other_z = z + sign * dz;
        if (other_x < 0 || other_z < 0 || other_x >= width || other_z >= height) continue;
        const double change = double{map.heights(other_z * width + other_x)} - map.heights(z * width + x);
        if (!std::isfinite(change)) continue;
        rise += sign * change;
        ++steps;
      }
      return steps > 0 ? rise / (steps * metres) : 0;
    };
    return glm::dvec2(along(1, 0), along(0, 1));
  };

  // Slopes are scaled so that a plain, or a whole continent, shows its shape too.
  double sum = 0;
  double sloping = 0;
  for (int z = 0; z < height; z += 4) {
    for (int x = 0; x < width; x += 4) {
      const double slope = std::min(glm::length(rise_at(x, z)), 4.0);
      sum += slope;
      sloping += slope > 0 ? 1 : 0;
    }
  }
  const double scale = sum > 0 ? std::clamp(0.4 * sloping / sum, 0.5, 12.0) : 1;
  const glm::dvec3 sun = glm::normalize(glm::dvec3(-1, 1.4, -1));
  std::vector<float> light;
  light.reserve(map.heights_size());
  for (int z = 0; z < height; ++z) {
    for (int x = 0; x < width; ++x) {
      const glm::dvec2 rise = rise_at(x, z) * scale;
      const double direct = glm::dot(glm::normalize(glm::dvec3(-rise.x, 1, -rise.y)), sun) / sun.y;
      light.push_back(static_cast<float>(0.5 + 0.5 * std::max(direct, 0.0)));
    }
  }
  return light;
}

Json BoundsJson(const v1::MapBounds& bounds) {
  return Json::Object({{"min", Json::Array({bounds.min_x(), bounds.min_z()})},
                       {"max", Json::Array({bounds.max_x(), bounds.max_z()})}});
}

std::string FormatPosition(const v1::Vec3& position) {
  return absl::StrFormat("%s, %s, %s", FormatCoordinate(position.x()), FormatCoordinate(position.y()),
                         FormatCoordinate(position.z()));
}

}  // namespace vicinity::cli
