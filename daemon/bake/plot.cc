#include "daemon/bake/plot.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>

namespace vicinity {
namespace {

constexpr size_t kMaxBands = 2048;

using Quad = std::array<glm::dvec2, 4>;

Quad CornersOf(const MapRect& rect) {
  return {rect.min, {rect.max[0], rect.min[1]}, rect.max, {rect.min[0], rect.max[1]}};
}

double Cross(const glm::dvec2& a, const glm::dvec2& b) { return a[0] * b[1] - a[1] * b[0]; }

// Whether all of `points` lie strictly outside one side of the quadrilateral.
bool OutsideASide(const Quad& quad, std::span<const glm::dvec2> points) {
  const double winding = Cross(quad[2] - quad[0], quad[3] - quad[1]) < 0 ? -1 : 1;
  for (size_t side = 0; side < 4; ++side) {
    const glm::dvec2 along = quad[(side + 1) % 4] - quad[side];
    if (std::ranges::all_of(
            points, [&](const glm::dvec2& point) { return winding * Cross(along, point - quad[side]) < 0; }))
      return true;
  }
  return false;
}

bool Touches(const Quad& quad, const glm::dvec2& from, const glm::dvec2& to) {
  const auto [least, most] =
      std::minmax({Cross(to - from, quad[0] - from), Cross(to - from, quad[1] - from),
                   Cross(to - from, quad[2] - from), Cross(to - from, quad[3] - from)});
  return least <= 0 && most >= 0 && !OutsideASide(quad, std::array{from, to});
}

Coverage CircleCovers(const v1::Circle& circle, const Quad& quad) {
  const glm::dvec2 centre(circle.x(), circle.z());
  const auto inside = [&](const glm::dvec2& point) {
    return glm::distance(point, centre) <= circle.radius();
  };
  if (std::ranges::all_of(quad, inside)) return Coverage::kAll;
  for (size_t side = 0; side < 4; ++side) {
    const glm::dvec2 along = quad[(side + 1) % 4] - quad[side];
    const double share = glm::dot(centre - quad[side], along) / std::max(glm::dot(along, along), 1e-30);
    if (inside(quad[side] + along * std::clamp(share, 0.0, 1.0))) return Coverage::kSome;
  }
  return OutsideASide(quad, std::array{centre}) ? Coverage::kNone : Coverage::kSome;
}

MapRect BoundsOf(const Quad& quad) {
  MapRect bounds;
  for (const glm::dvec2& corner : quad) bounds = bounds.Union({corner, corner});
  return bounds;
}

bool Bit(const v1::Mask& mask, int64_t i, int64_t j) {
  return (mask.bits()[j * ((mask.width() + 7) / 8) + i / 8] >> i % 8 & 1) != 0;
}

// Along one axis. It may be one past either end.
int64_t PixelAt(double metres, double pixel, uint32_t count) {
  return static_cast<int64_t>(std::clamp<double>(std::floor(metres / pixel), -1, count));
}

}  // namespace

Plot::Plot(const v1::Plot& message) : message_(message) {
  std::vector<Edge> edges;
  for (const v1::Ring& ring : message.rings()) {
    const auto corner = [&](int index) {
      return glm::dvec2(ring.points(index % ring.points_size()),
                        ring.points((index + 1) % ring.points_size()));
    };
    for (int index = 0; index < ring.points_size(); index += 2) {
      edges.push_back({corner(index), corner(index + 2)});
      ring_bounds_ = ring_bounds_.Union({corner(index), corner(index)});
    }
  }
  if (!ring_bounds_.empty()) {
    // Fewer bands where edges are long, so that the lists stay in proportion.
    double rise = 0;
    for (const Edge& edge : edges) rise += std::abs(edge.to[1] - edge.from[1]) / ring_bounds_.size()[1];
    bands_.resize(std::clamp<size_t>(
        static_cast<size_t>(8.0 * static_cast<double>(edges.size()) / std::max(rise, 8.0)), 1, kMaxBands));
    for (const Edge& edge : edges) {
      const auto bands = Bands(std::min(edge.from[1], edge.to[1]), std::max(edge.from[1], edge.to[1]));
      for (auto& band : std::span(bands_).subspan(bands.data() - bands_.data(), bands.size()))
        band.push_back(edge);
    }
    bounds_ = ring_bounds_;
  }
  for (const v1::Circle& circle : message.circles())
    bounds_ = bounds_.Union(MapRect::Around({circle.x(), circle.z()}, circle.radius()));
  if (const v1::Mask& mask = message.mask(); message.has_mask()) {
    mask_bounds_ = {{mask.x(), mask.z()},
                    {mask.x() + mask.width() * mask.pixel_x(), mask.z() + mask.depth() * mask.pixel_z()}};
    bounds_ = bounds_.Union(mask_bounds_);
  }
}

std::span<const std::vector<Plot::Edge>> Plot::Bands(double low, double high) const {
  const auto band = [&](double z) {
    const auto count = static_cast<double>(bands_.size());
    return static_cast<size_t>(
        std::clamp((z - ring_bounds_.min[1]) / ring_bounds_.size()[1] * count, 0.0, count - 1));
  };
  return std::span(bands_).subspan(band(low), band(high) - band(low) + 1);
}

bool Plot::InRings(const glm::dvec2& point) const {
  if (!ring_bounds_.Contains(point)) return false;
  bool inside = false;
  for (const auto& [from, to] : Bands(point[1], point[1])[0]) {
    if ((from[1] > point[1]) != (to[1] > point[1]))
      inside ^= (Cross(to - from, point - from) > 0) == (to[1] > from[1]);
  }
  return inside;
}

bool Plot::InMask(const glm::dvec2& point) const {
  if (!mask_bounds_.Contains(point)) return false;
  const v1::Mask& mask = message_.mask();
  return Bit(mask, PixelAt(point[0] - mask.x(), mask.pixel_x(), mask.width() - 1),
             PixelAt(point[1] - mask.z(), mask.pixel_z(), mask.depth() - 1));
}

bool Plot::Contains(const glm::dvec2& point) const {
  return bounds_.Contains(point) &&
         (InRings(point) || InMask(point) ||
          std::ranges::any_of(message_.circles(), [&](const v1::Circle& circle) {
            return glm::distance(point, {circle.x(), circle.z()}) <= circle.radius();
          }));
}

Coverage Plot::MaskCovers(const MapRect& rect) const {
  if (!mask_bounds_.Overlaps(rect)) return Coverage::kNone;
  const v1::Mask& mask = message_.mask();
  const MapRect both = mask_bounds_.Intersect(rect);
  bool set = false;
  bool clear = both.min != rect.min || both.max != rect.max;
  const int64_t first = PixelAt(both.min[0] - mask.x(), mask.pixel_x(), mask.width() - 1);
  const int64_t last = PixelAt(both.max[0] - mask.x(), mask.pixel_x(), mask.width() - 1);
  const int64_t last_row = PixelAt(both.max[1] - mask.z(), mask.pixel_z(), mask.depth() - 1);
  for (int64_t j = PixelAt(both.min[1] - mask.z(), mask.pixel_z(), mask.depth() - 1); j <= last_row; ++j) {
    for (int64_t i = first; i <= last; ++i) (Bit(mask, i, j) ? set : clear) = true;
    if (set && clear) return Coverage::kSome;
  }
  return set ? Coverage::kAll : Coverage::kNone;
}

Coverage Plot::Covers(const MapRect& rect) const {
  return bounds_.Overlaps(rect) ? Covers(CornersOf(rect)) : Coverage::kNone;
}

Coverage Plot::Covers(const Quad& corners) const {
  const MapRect rect = BoundsOf(corners);
  if (!bounds_.Overlaps(rect)) return Coverage::kNone;
  Coverage most = MaskCovers(rect);
  for (const v1::Circle& circle : message_.circles()) most = std::max(most, CircleCovers(circle, corners));
  if (most == Coverage::kAll || !ring_bounds_.Overlaps(rect)) return most;
  for (const std::vector<Edge>& band : Bands(rect.min[1], rect.max[1])) {
    for (const auto& [from, to] : band) {
      if (std::max(from[0], to[0]) >= rect.min[0] && std::min(from[0], to[0]) <= rect.max[0] &&
          Touches(corners, from, to))
        return Coverage::kSome;
    }
  }
  return InRings(corners[0]) ? Coverage::kAll : most;
}

}  // namespace vicinity
