#include "cli/survey/heat_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/output.h"
#include "cli/survey/budget_report.h"
#include "proto/convert.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

constexpr int kColumns = 3;
constexpr int kTitleHeight = 76;
constexpr int kCaptionHeight = 46;
constexpr int kKeyHeight = 50;
constexpr int kLeastPanelWidth = 320;

struct Panel {
  std::string name;
  std::string heading;
  const v1::Budget::Figure* figure = nullptr;
  bool bytes = false;
};

// Darker is more, so it reads in grey too.
Paint HeatPaint(double share) {
  constexpr std::array<uint32_t, 5> kStops = {0xFBF6E4, 0xFDCB6B, 0xF2803C, 0xC22B48, 0x531060};
  const double scaled = std::clamp(share, 0.0, 1.0) * (kStops.size() - 1);
  const size_t stop = std::min(static_cast<size_t>(scaled), kStops.size() - 2);
  return {glm::mix(Paint::Of(kStops[stop]).rgb, Paint::Of(kStops[stop + 1]).rgb,
                   scaled - static_cast<double>(stop))};
}

void DrawWorstMark(Canvas& canvas, const Point& at) {
  const std::vector<Point> ring = CircleCorners(at, 9);
  canvas.Outline(ring, 5, kWhite);
  canvas.Outline(ring, 2.4, Paint::Of(0x0B63F6));
}

void DrawPanel(Canvas& canvas, const Frame& frame, const Panel& panel, const v1::Budget& budget,
               const std::vector<float>& light) {
  const auto format = [&](uint64_t amount) {
    return panel.bytes ? FormatBytes(amount) : absl::StrCat(amount);
  };
  const auto& heat = panel.figure->heat();
  const v1::Budget::Peak& worst = panel.figure->with_hysteresis();
  const uint64_t high = worst.amount();
  uint64_t low = *std::ranges::min_element(heat);
  if (low == high) low = 0;

  const PixelRect& rect = frame.rect();
  const v1::MapBounds& bounds = budget.bounds();
  const glm::dvec2 min(bounds.min_x(), bounds.min_z());
  const glm::dvec2 max(bounds.max_x(), bounds.max_z());
  const glm::dvec2 last(budget.columns() - 1, budget.rows() - 1);
  for (int y = rect.top; y < rect.bottom; ++y) {
    for (int x = rect.left; x < rect.right; ++x) {
      const glm::dvec2 at = frame.Under(Point(x, y) + 0.5);
      if (glm::clamp(at, min, max) != at) continue;
      const glm::ivec2 point(glm::min(glm::round((at - min) / budget.step()), last));
      const uint64_t amount = heat[point.y * static_cast<int>(budget.columns()) + point.x];
      const Paint paint =
          HeatPaint(high > low ? static_cast<double>(amount - low) / static_cast<double>(high - low) : 0);
      // Faint, or the ground would pass for heat.
      const double shade = std::lerp(1.0, light[(y - rect.top) * rect.width() + x - rect.left], 0.3);
      canvas.Blend(x, y, {paint.rgb * shade});
    }
  }
  frame.DrawAxes(canvas);
  if (high > 0 && frame.Shows(frame.At(worst.position()))) DrawWorstMark(canvas, frame.At(worst.position()));

  const int width = std::max(rect.width(), kLeastPanelWidth);
  canvas.Text({rect.left, rect.top - 34}, panel.heading, kUsualText + 2, kInk);
  const std::string caption =
      high > 0 ? absl::StrCat(format(high), " at ", FormatPlace(worst)) : "None anywhere";
  canvas.Text({rect.left, rect.top - 14}, canvas.Shortened(caption, kSmallText + 1, width), kSmallText + 1,
              kFaintInk);
  if (high == 0) return;

  const int top = rect.bottom + kAxisHeight + 4;
  const PixelRect bar = {rect.left, top, rect.left + width, top + 10};
  for (int x = 0; x < width; ++x)
    canvas.Fill({bar.left + x, bar.top, bar.left + x + 1, bar.bottom}, HeatPaint(x / (width - 1.0)));
  canvas.Border(bar, kFaintInk.Faded(0.5));
  const double y = bar.bottom + 11;
  canvas.Text({bar.left, y}, format(low), kSmallText, kInk);
  canvas.Text({bar.right, y}, format(high), kSmallText, kInk, Canvas::Align::kRight);
  if (high - low > 9 || (high - low) % 2 == 0)
    canvas.Text({bar.left + width / 2, y}, format((low + high) / 2), kSmallText, kInk,
                Canvas::Align::kMiddle);
}

}  // namespace

HeatMap DrawHeatMap(const std::string& title, const v1::Budget& budget, const v1::WorldMap& ground) {
  std::vector<Panel> panels = {{"memory", "Memory", &budget.memory(), true}};
  for (const v1::Budget::OfKind& own : budget.kinds()) {
    const std::string name = KindName(FromProto(own.kind()));
    panels.push_back(
        {name, absl::AsciiStrToUpper(name.substr(0, 1)) + name.substr(1) + " slots", &own.slots()});
  }
  const int margin = AxisMargin(ground);
  const int cell_width = margin + std::max(static_cast<int>(ground.width()), kLeastPanelWidth) + 12;
  const int cell_height = kCaptionHeight + static_cast<int>(ground.height()) + kAxisHeight + kKeyHeight;
  const int rows = (static_cast<int>(panels.size()) + kColumns - 1) / kColumns;
  HeatMap map = {Canvas(kColumns * cell_width + 16, kTitleHeight + rows * cell_height - 10)};
  Canvas& canvas = map.canvas;

  const std::vector<float> light = Hillshade(ground);
  for (int i = 0; i < std::ssize(panels); ++i) {
    const Frame frame(ground, i % kColumns * cell_width + margin,
                      kTitleHeight + i / kColumns * cell_height + kCaptionHeight);
    DrawPanel(canvas, frame, panels[i], budget, light);
    map.panels.emplace_back(panels[i].name, frame);
  }

  const double key = (kColumns - 1) * cell_width + margin;
  canvas.Text({margin, 26}, canvas.Shortened(title, kTitleText, static_cast<int>(key) - 2 * margin),
              kTitleText, kInk);
  canvas.Text({margin, 52},
              absl::StrCat("The most that one viewer holds, with hysteresis, on a grid of ",
                           FormatMetres(budget.step()), ". Metres; +X is right and +Z is down."),
              kSmallText + 1, kFaintInk);
  DrawWorstMark(canvas, {key + 10, 26});
  canvas.Text({key + 28, 26}, "The worst place", kSmallText + 1, kInk);
  map.panels.front().second.DrawScale(canvas, {key, 52}, 160);
  return map;
}

}  // namespace vicinity::cli
