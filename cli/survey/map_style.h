// How things look, on a map and in its legend alike.
#pragma once

#include <span>

#include "cli/survey/chart.h"
#include "vicinity/v1/inspect.pb.h"

namespace vicinity::cli {

inline const Paint kHole = Paint::Of(0x16161D);
inline const Paint kTree = Paint::Of(0x1D5A26);
inline const Paint kDistrict = Paint::Of(0xC98F62, 0.55);
inline const Paint kBuilding = Paint::Of(0x74391F);
inline const Paint kStreet = Paint::Of(0xF4F0E8);
inline const Paint kGridLine = Paint::Of(0x1C2128, 0.2);
// Of what no client holds or waits for.
inline const Paint kArea = Paint::Of(0x7B2D8E);
inline const Paint kObject = Paint::Of(0x3A3F47);

// In the order in which they are worth seeing.
enum class Residency : uint8_t { kNone, kRetained, kResident, kWaiting, kShutOut };

Residency ResidencyOf(v1::ItemState state);
// Not for kNone.
Paint PaintOf(Residency residency);
// Of pixel (x, y) of a square. `level` counts from the finest.
Paint TintOf(Residency residency, uint32_t level, int x, int y);

// `share` is from 0 at the lowest ground to 1 at the highest.
Paint GroundPaint(double share);
Paint NoGroundPaint(int x, int y);
// `share` is its density over that of the densest.
Paint ScatterPaint(double share);

// `open` and `close` are outlines, which may be empty.
void DrawTrigger(Canvas& canvas, const Point& mark, std::span<const Point> open, std::span<const Point> close,
                 const Paint& paint);
void DrawViewer(Canvas& canvas, const Point& at);

}  // namespace vicinity::cli
