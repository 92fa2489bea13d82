#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "daemon/bake/map_rect.h"
#include "vicinity/v1/population.pb.h"

namespace vicinity {

enum class Coverage : uint8_t { kNone, kSome, kAll };

// Answers where a v1::Plot is. Any thread.
class Plot {
 public:
  // `message` must be valid, and outlive it.
  explicit Plot(const v1::Plot& message);

  const MapRect& bounds() const { return bounds_; }
  bool Contains(const glm::dvec2& point) const;
  // It may say kSome where one of the others is true.
  Coverage Covers(const MapRect& rect) const;
  // The same for a convex quadrilateral, whose corners come in order.
  Coverage Covers(const std::array<glm::dvec2, 4>& corners) const;

 private:
  struct Edge {
    glm::dvec2 from;
    glm::dvec2 to;
  };

  // The edges that touch each of some equal bands along Z.
  std::span<const std::vector<Edge>> Bands(double low, double high) const;
  bool InRings(const glm::dvec2& point) const;
  bool InMask(const glm::dvec2& point) const;
  Coverage MaskCovers(const MapRect& rect) const;

  const v1::Plot& message_;
  MapRect bounds_;
  MapRect ring_bounds_;
  MapRect mask_bounds_;
  std::vector<std::vector<Edge>> bands_;
};

}  // namespace vicinity
