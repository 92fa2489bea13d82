#include "cli/survey/map_legend.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/output.h"
#include "cli/survey/map_style.h"
#include "proto/convert.h"

namespace vicinity::cli {
namespace {

constexpr int kRowHeight = 23;
constexpr int kGapAboveHeading = 10;
constexpr int kSignWidth = 30;
constexpr int kScaleHeight = 64;
// Coarser levels than this many look alike.
constexpr uint32_t kDistinctLevels = 4;

Point MiddleOf(const PixelRect& rect) { return Point(rect.left + rect.right, rect.top + rect.bottom) / 2.0; }

// `paint` is given a pixel of the swatch, and is laid over plain ground.
auto Swatch(std::invocable<int, int> auto paint) {
  return [paint](Canvas& canvas, const PixelRect& rect) {
    canvas.Fill(rect, GroundPaint(0.6));
    for (int y = 0; y < rect.height(); ++y) {
      for (int x = 0; x < rect.width(); ++x) canvas.Blend(rect.left + x, rect.top + y, paint(x, y));
    }
    canvas.Border(rect, kFaintInk.Faded(0.6));
  };
}

auto Swatch(const Paint& paint) {
  return Swatch([paint](int /*x*/, int /*y*/) { return paint; });
}

auto Tint(Residency residency, uint32_t level) {
  return Swatch([=](int x, int y) { return TintOf(residency, level, x, y); });
}

auto Dot(const Paint& paint, double radius) {
  return [=](Canvas& canvas, const PixelRect& rect) { canvas.Disc(MiddleOf(rect), radius, paint); };
}

auto Stroke(const Paint& paint, double thickness, double dash) {
  return [=](Canvas& canvas, const PixelRect& rect) {
    const double y = std::floor(MiddleOf(rect).y) + 0.5;
    canvas.Line({rect.left, y}, {rect.right, y}, thickness, paint, dash);
  };
}

}  // namespace

MapLegend::MapLegend(const MapContent& content, std::optional<int> grid_level) {
  AddGround(content.world, grid_level);
  AddContent(content.world);
  AddClients(content);
}

void MapLegend::AddGround(const v1::WorldMap& world, std::optional<int> grid_level) {
  rows_.push_back({"Terrain"});
  if (!world.has_terrain()) return rows_.push_back({"The world has none", Swatch(NoGroundPaint)});
  const auto [low, high] = HeightRange(world);
  if (low <= high) {
    rows_.push_back({absl::StrFormat("Ground, %.0f to %.0f m", low, high),
                     Swatch([](int x, int /*y*/) { return GroundPaint(x / double{kSignWidth}); })});
  }
  if (std::ranges::any_of(world.heights(), [](float height) { return std::isnan(height); }))
    rows_.push_back({"Hole", Swatch(kHole)});
  if (std::ranges::any_of(world.heights(), [](float height) { return std::isinf(height); }))
    rows_.push_back({"No region", Swatch(NoGroundPaint)});
  if (!grid_level) return;
  const Grid grid = FromProto(world.terrain().grid());
  std::string size = FormatMetres(grid.RegionMetres(0, *grid_level));
  if (grid.spacing[0] != grid.spacing[1]) size += " x " + FormatMetres(grid.RegionMetres(1, *grid_level));
  rows_.push_back({absl::StrCat("Level-", *grid_level, " regions, ", size), Swatch([](int x, int y) {
                     return x % 10 == 9 || y == 7 ? kGridLine : kGridLine.Faded(0);
                   })});
}

void MapLegend::AddContent(const v1::WorldMap& world) {
  const auto has = [&](bool district) {
    return std::ranges::count(world.placements(), district, &v1::MapPlacement::district) > 0;
  };
  rows_.push_back({"Content"});
  if (has(false)) {
    rows_.push_back({"Scatter, sparse to dense", Swatch([](int x, int /*y*/) {
                       return ScatterPaint(std::pow(x / double{kSignWidth}, 2));
                     })});
  }
  if (has(true)) rows_.push_back({"District", Swatch(kDistrict)});
  const auto drawn = [&](bool district) {
    return std::ranges::any_of(world.placements(), [&](const v1::MapPlacement& placement) {
      return placement.district() == district && !placement.instances().empty();
    });
  };
  if (drawn(false)) rows_.push_back({"Scattered instance", Dot(kTree, 4)});
  if (drawn(true)) {
    rows_.push_back(
        {"Buildings and streets", Swatch([](int x, int y) {
           return y >= 10 && y < 14 ? kStreet : y >= 3 && y < 9 && x % 9 > 2 ? kBuilding : kDistrict;
         })});
  }
  if (!world.object_pixels().empty() || world.objects_left_out()) {
    rows_.push_back({world.objects_left_out() ? "Objects: too many to draw" : "Object", Dot(kObject, 1.8)});
  }
  if (!world.areas().empty()) {
    rows_.push_back({"Area", [](Canvas& canvas, const PixelRect& rect) {
                       DrawTrigger(canvas, MiddleOf(rect), {}, {}, kArea);
                     }});
    rows_.push_back({"It opens within", Stroke(kArea, 2, 0)});
    rows_.push_back({"It closes beyond", Stroke(kArea, 1.2, 4)});
  }
  if (rows_.back().sign == nullptr) rows_.pop_back();
}

void MapLegend::AddClients(const MapContent& content) {
  if (content.clients.empty()) return;
  const v1::ClientStatus& first = content.clients.front();
  rows_.push_back({content.clients.size() > 1 ? FormatCount(content.clients.size(), "client")
                                              : absl::StrCat("Client ", first.id(), ": ", first.name())});
  rows_.push_back(
      {"Viewer", [](Canvas& canvas, const PixelRect& rect) { DrawViewer(canvas, MiddleOf(rect)); }});
  if (content.square_kind == v1::KIND_UNSPECIFIED) return;
  std::set<uint32_t> levels;
  for (const v1::ItemStatus& item : content.items) {
    if (item.key().kind() == content.square_kind && item.min().x() < item.max().x())
      levels.insert(std::min(item.level(), kDistinctLevels - 1));
  }
  for (const uint32_t level : levels) {
    const std::string name = level < content.batch_sides.size() ? FormatMetres(content.batch_sides[level])
                                                                : absl::StrCat("level ", level);
    rows_.push_back({absl::StrCat("Resident, ", name, level + 1 == kDistinctLevels ? " and up" : ""),
                     Tint(Residency::kResident, level)});
  }
  if (levels.empty()) rows_.push_back({"Resident", Tint(Residency::kResident, 0)});
  if (!content.world.areas().empty() || !content.world.object_pixels().empty())
    rows_.push_back({"Resident area or object", Dot(PaintOf(Residency::kResident), 3.2)});
  rows_.push_back({"Retained", Tint(Residency::kRetained, 0)});
  rows_.push_back({"Loading or queued", Tint(Residency::kWaiting, 0)});
  rows_.push_back({"Unplaced or failed", Tint(Residency::kShutOut, 0)});
}

int MapLegend::height() const {
  int height = kScaleHeight;
  for (const Row& row : rows_) height += kRowHeight + (row.sign == nullptr ? kGapAboveHeading : 0);
  return height;
}

void MapLegend::Draw(Canvas& canvas, const Frame& frame, int left) const {
  int top = frame.rect().top - kGapAboveHeading;
  for (const Row& row : rows_) {
    const bool heading = row.sign == nullptr;
    top += heading ? kGapAboveHeading : 0;
    const int indent = heading ? 0 : kSignWidth + 10;
    const int size = heading ? kUsualText + 1 : kUsualText - 1;
    if (!heading) row.sign(canvas, {left, top + 1, left + kSignWidth, top + 17});
    canvas.Text({left + indent, top + 9}, canvas.Shortened(row.text, size, kWidth - indent - 4), size, kInk);
    top += kRowHeight;
  }
  frame.DrawScale(canvas, {left, top + 20}, 160);
  canvas.Text({left, top + 44}, "Metres. +X is right and +Z is down.", kSmallText, kFaintInk);
}

}  // namespace vicinity::cli
