#include "cli/survey/map_style.h"

#include <cmath>
#include <glm/common.hpp>

namespace vicinity::cli {

Residency ResidencyOf(v1::ItemState state) {
  switch (state) {
    case v1::ITEM_STATE_RESIDENT:
      return Residency::kResident;
    case v1::ITEM_STATE_RETAINED:
      return Residency::kRetained;
    case v1::ITEM_STATE_LOADING:
    case v1::ITEM_STATE_QUEUED:
      return Residency::kWaiting;
    case v1::ITEM_STATE_UNPLACED:
    case v1::ITEM_STATE_FAILED:
      return Residency::kShutOut;
    default:
      return Residency::kNone;
  }
}

Paint PaintOf(Residency residency) {
  return Paint::Of(residency == Residency::kShutOut   ? 0xE0202A
                   : residency == Residency::kWaiting ? 0xFFB000
                                                      : 0x1668E3);
}

Paint TintOf(Residency residency, uint32_t level, int x, int y) {
  const double fading = std::pow(0.45, level);
  if (residency == Residency::kResident) return PaintOf(residency).Faded(0.01 + 0.37 * fading);
  if (residency == Residency::kRetained)
    return PaintOf(residency).Faded((x + y) % 9 < 2 ? 0.2 + 0.55 * fading : 0);
  // What is amiss must show at any level.
  return PaintOf(residency).Faded(0.3 + 0.3 * fading);
}

Paint GroundPaint(double share) {
  return {glm::mix(Paint::Of(0xCFCBBB).rgb, Paint::Of(0xE0DCD1).rgb, glm::clamp(share, 0.0, 1.0))};
}

Paint NoGroundPaint(int x, int y) { return Paint::Of(x % 8 == 4 && y % 8 == 4 ? 0xC3C9D2 : 0xF6F8FB); }

Paint ScatterPaint(double share) { return Paint::Of(0x2F8436, 0.14 + 0.5 * std::sqrt(share)); }

void DrawTrigger(Canvas& canvas, const Point& mark, std::span<const Point> open, std::span<const Point> close,
                 const Paint& paint) {
  canvas.Outline(open, 4, kWhite.Faded(0.6));
  canvas.Outline(open, 2, paint);
  canvas.Outline(close, 1.2, paint, 4);
  canvas.Disc(mark, 4.5, kWhite);
  canvas.Disc(mark, 3.2, paint);
}

void DrawViewer(Canvas& canvas, const Point& at) {
  canvas.Disc(at, 8.5, kWhite);
  canvas.Disc(at, 7, kInk);
  canvas.Disc(at, 4, Paint::Of(0x19F0E0));
}

}  // namespace vicinity::cli
