#include "cli/survey/map_picture.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <map>

#include "absl/strings/str_cat.h"
#include "cli/survey/map_legend.h"
#include "cli/survey/map_style.h"
#include "proto/area.h"
#include "proto/convert.h"
#include "proto/convert_object.h"

namespace vicinity::cli {
namespace {

constexpr int kTitleHeight = 48;
constexpr int kGap = 24;
// The least pixels between lines of the region grid.
constexpr double kLeastGridStep = 20;
constexpr int kMostLabelWidth = 220;
constexpr size_t kMostLabels = 400;

double Cross(const Point& a, const Point& b) { return a.x * b.y - a.y * b.x; }

std::vector<Point> ConvexHull(std::vector<Point> points) {
  std::ranges::sort(points, {}, [](const Point& point) { return std::pair(point.x, point.y); });
  std::vector<Point> hull;
  for (int half = 0; half < 2; ++half) {
    const size_t start = hull.size();
    for (const Point& point : points) {
      while (hull.size() >= start + 2 && Cross(hull.back() - hull[hull.size() - 2], point - hull.back()) <= 0)
        hull.pop_back();
      hull.push_back(point);
    }
    hull.pop_back();
    std::ranges::reverse(points);
  }
  return hull;
}

// The finest whose lines are far enough apart.
std::optional<int> GridLevel(const v1::WorldMap& world, const Frame& frame) {
  if (!world.has_terrain()) return std::nullopt;
  const Grid grid = FromProto(world.terrain().grid());
  for (int level = 0; level < grid.LevelCount(); ++level) {
    if (std::min(grid.RegionMetres(0, level), grid.RegionMetres(1, level)) >=
        kLeastGridStep * frame.metres_per_pixel())
      return level;
  }
  return std::nullopt;
}

// Draws within the frame, from the ground up.
class MapPainter {
 public:
  MapPainter(const MapContent& content, const Frame& frame, Canvas& canvas)
      : content_(content), world_(content.world), frame_(frame), canvas_(canvas) {}

  void Draw(std::optional<int> grid_level) {
    canvas_.Clip(frame_.rect());
    DrawGround();
    DrawInstances();
    if (grid_level) DrawGrid(*grid_level);
    DrawSquares();
    DrawObjects();
    DrawAreas();
    DrawViewers();
    NamePlacements();
    DrawLabels();
    canvas_.Unclip();
  }

 private:
  struct Label {
    Point at;
    std::string text;
    Paint paint;
    double weight = 0;  // The heavier is placed first.
    double gap = 0;     // Between it and `at`. With 0 it is centred there.
  };

  glm::ivec2 PixelOf(uint32_t index) const {
    return {frame_.rect().left + index % world_.width(), frame_.rect().top + index / world_.width()};
  }

  // Null where there is none.
  const v1::MapPlacement* CoverOf(int index) const {
    const auto cover = static_cast<int>(index < world_.cover_size() ? world_.cover(index) : 0);
    return cover > 0 && cover <= world_.placements_size() ? &world_.placements(cover - 1) : nullptr;
  }

  void DrawGround() {
    const auto [low, high] = HeightRange(world_);
    const std::vector<float> light = Hillshade(world_);
    double densest = 0;
    for (const v1::MapPlacement& each : world_.placements())
      densest = std::max(densest, each.district() ? 0 : each.density());
    for (int index = 0; index < world_.heights_size(); ++index) {
      const glm::ivec2 at = PixelOf(index);
      const double height = world_.heights(index);
      Paint paint = std::isnan(height) ? kHole
                    : std::isinf(height)
                        ? NoGroundPaint(at.x, at.y)
                        : GroundPaint(high > low ? (height - low) / (double{high} - low) : 0.6);
      if (const v1::MapPlacement* cover = CoverOf(index)) {
        const Paint tint = cover->district() ? kDistrict : ScatterPaint(cover->density() / densest);
        paint.rgb = glm::mix(paint.rgb, tint.rgb, tint.alpha);
      }
      canvas_.Blend(at.x, at.y, {paint.rgb * double{light[index]}});
    }
  }

  void DrawFootprints(const google::protobuf::RepeatedField<float>& numbers, const Paint& paint, bool round) {
    for (int i = 0; i + 5 <= numbers.size(); i += 5) {
      const Point middle = frame_.Corner() + Point(numbers[i], numbers[i + 1]) / frame_.metres_per_pixel();
      const Point half = Point(numbers[i + 2], numbers[i + 3]) / frame_.metres_per_pixel();
      if (round) {
        canvas_.Disc(middle, 0.4 * (half.x + half.y), paint);
        continue;
      }
      const double turn = numbers[i + 4];
      const Point right = Point(std::cos(turn), -std::sin(turn)) * half.x;
      const Point front = Point(std::sin(turn), std::cos(turn)) * half.y;
      canvas_.FillConvex(std::array{middle - right - front, middle + right - front, middle + right + front,
                                    middle - right + front},
                         paint);
    }
  }

  void DrawInstances() {
    for (const v1::MapPlacement& each : world_.placements()) DrawFootprints(each.streets(), kStreet, false);
    for (const v1::MapPlacement& each : world_.placements())
      DrawFootprints(each.instances(), each.district() ? kBuilding : kTree.Faded(0.7), !each.district());
  }

  // The pixels whose middles lie between these corners, cut off a little outside the frame.
  PixelRect RectOf(const Point& min, const Point& max) const {
    const Point low = frame_.Corner() - 4.0;
    const Point high = Point(frame_.rect().right, frame_.rect().bottom) + 4.0;
    const glm::ivec2 first(glm::round(glm::clamp(min, low, high)));
    const glm::ivec2 end(glm::round(glm::clamp(max, low, high)));
    return {first.x, first.y, end.x, end.y};
  }

  void DrawGrid(int level) {
    const Grid grid = FromProto(world_.terrain().grid());
    const auto edge = [&](int axis, int64_t sample) {
      return grid.origin[axis] + static_cast<double>(sample) * grid.spacing[axis];
    };
    const PixelRect data =
        RectOf(frame_.At(edge(0, grid.Samples(0, 0).first), edge(1, grid.Samples(1, 0).first)),
               frame_.At(edge(0, grid.Samples(0, 0).last), edge(1, grid.Samples(1, 0).last)));
    const glm::dvec2 min = frame_.Under({data.left, data.top});
    const glm::dvec2 max = frame_.Under({data.right, data.bottom});
    for (int axis = 0; axis < 2; ++axis) {
      for (int64_t region = grid.RegionAt(axis, level, min[axis]) + 1;
           region <= grid.RegionAt(axis, level, max[axis]); ++region) {
        const double start = grid.RegionStart(axis, level, region);
        const auto at = static_cast<int>(std::lround(frame_.At(start, start)[axis]));
        canvas_.Fill(axis == 0 ? PixelRect{at, data.top, at + 1, data.bottom}
                               : PixelRect{data.left, at, data.right, at + 1},
                     kGridLine);
      }
    }
  }

  // Each pixel shows the finest square over it, and of several clients' the one that is most worth seeing.
  void DrawSquares() {
    struct Square {
      uint32_t level = UINT32_MAX;
      Residency residency = Residency::kNone;

      bool operator==(const Square&) const = default;
    };
    const PixelRect& frame = frame_.rect();
    std::vector<Square> squares(world_.heights_size());
    const auto square_at = [&](int x, int y) -> Square& {
      return squares[static_cast<size_t>(y - frame.top) * frame.width() + x - frame.left];
    };
    // Many clients hold the same.
    std::map<std::tuple<uint32_t, int, int, int, int>, Residency> rects;
    for (const v1::ItemStatus& item : content_.items) {
      if (item.key().kind() != content_.square_kind || item.min().x() == item.max().x()) continue;
      const PixelRect rect = RectOf(frame_.At(item.min()), frame_.At(item.max()));
      Residency& residency = rects[{item.level(), rect.left, rect.top, rect.right, rect.bottom}];
      residency = std::max(residency, ResidencyOf(item.state()));
    }
    for (const auto& [rect, residency] : rects) {
      const auto& [level, left, top, right, bottom] = rect;
      if (residency == Residency::kNone) continue;
      for (int y = std::max(top, frame.top); y < std::min(std::max(bottom, top + 1), frame.bottom); ++y) {
        for (int x = std::max(left, frame.left); x < std::min(std::max(right, left + 1), frame.right); ++x) {
          Square& square = square_at(x, y);
          if (level <= square.level)
            square = {level, std::max(residency, level == square.level ? square.residency : residency)};
        }
      }
    }
    // Regions reach past the edge of the data, where there is nothing to hold.
    for (int index = 0; content_.square_kind == v1::KIND_REGION && index < world_.heights_size(); ++index) {
      if (!std::isfinite(world_.heights(index))) squares[index] = {};
    }
    for (int y = frame.top; y < frame.bottom; ++y) {
      for (int x = frame.left; x < frame.right; ++x) {
        const Square& own = square_at(x, y);
        if (own.residency == Residency::kNone) continue;
        const auto ends_at = [&](int other_x, int other_y) {
          if (!frame.Holds({other_x, other_y, other_x + 1, other_y + 1})) return false;
          const Square& other = square_at(other_x, other_y);
          return other != own && other.level >= own.level;
        };
        const int width = own.level == 0 ? 2 : 1;
        const bool rim =
            ends_at(x - width, y) || ends_at(x + width, y) || ends_at(x, y - width) || ends_at(x, y + width);
        canvas_.Blend(x, y,
                      rim ? PaintOf(own.residency).Faded(0.85) : TintOf(own.residency, own.level, x, y));
      }
    }
  }

  void DrawObjects() {
    for (const uint32_t index : world_.object_pixels())
      canvas_.Disc(Point(PixelOf(index)) + 0.5, 1.3, kObject);
    for (const Residency residency :
         {Residency::kRetained, Residency::kResident, Residency::kWaiting, Residency::kShutOut}) {
      for (const v1::ItemStatus& item : content_.items) {
        if (item.key().kind() == v1::KIND_OBJECT && ResidencyOf(item.state()) == residency)
          canvas_.Disc(frame_.At(item.min()), 2, PaintOf(residency));
      }
    }
  }

  // As seen from above. Empty if it would hide behind the mark.
  std::vector<Point> OutlineOf(const v1::Extent& extent, const Pose& pose) const {
    const glm::dvec3 half =
        extent.has_half_extents() ? FromProto(extent.half_extents()) : glm::dvec3(extent.radius());
    if (std::max({half.x, half.y, half.z}) < 5 * frame_.metres_per_pixel()) return {};
    if (!extent.has_half_extents())
      return CircleCorners(frame_.At(pose.position.x, pose.position.z), half.x / frame_.metres_per_pixel());
    std::vector<Point> corners;
    for (int corner = 0; corner < 8; ++corner) {
      const glm::dvec3 signs = glm::dvec3(corner & 1, corner >> 1 & 1, corner >> 2) * 2.0 - 1.0;
      const glm::dvec3 at = pose.ToWorld({.position = half * signs}).position;
      corners.push_back(frame_.At(at.x, at.z));
    }
    return ConvexHull(std::move(corners));
  }

  void DrawAreas() {
    std::map<ItemKey, Residency> held;
    for (const v1::ItemStatus& item : content_.items) {
      if (item.key().kind() != v1::KIND_AREA) continue;
      Residency& residency = held[FromProto(item.key())];
      residency = std::max(residency, ResidencyOf(item.state()));
    }
    for (const v1::MapArea& area : world_.areas()) {
      const Residency residency = area.broken() ? Residency::kShutOut : held[AreaKey(area.name())];
      const Paint paint = residency == Residency::kNone ? kArea : PaintOf(residency);
      const Pose pose = FromProto(area.pose()).Normalised();
      const Point mark = frame_.At(area.pose().position());
      DrawTrigger(canvas_, mark, OutlineOf(area.open(), pose), OutlineOf(area.close(), pose), paint);
      const double size = area.open().radius() + glm::length(FromProto(area.open().half_extents()));
      labels_.push_back({mark, area.name(), {paint.rgb * 0.6}, size, 8});
    }
  }

  void DrawViewers() {
    for (const v1::ClientStatus& client : content_.clients) {
      for (const v1::ViewerStatus& viewer : client.viewers()) {
        const Point at = frame_.At(viewer.position());
        if (!frame_.Shows(at)) continue;
        DrawViewer(canvas_, at);
        taken_.push_back(RectOf(at - 8.0, at + 8.0));
        const bool ambiguous = content_.clients.size() > 1 || viewer.name().empty();
        labels_.push_back({at,
                           ambiguous
                               ? absl::StrCat(client.name(), viewer.name().empty() ? "" : ": ", viewer.name())
                               : viewer.name(),
                           kInk, kInfinity, 12});
      }
    }
  }

  // Each at the pixel of its own that is nearest to the middle of them all.
  void NamePlacements() {
    struct Patch {
      Point sum{0};
      double count = 0;
      Point best{kInfinity};
    };
    std::vector<Patch> patches(world_.placements_size());
    const auto for_each_pixel = [&](auto visit) {
      for (int index = 0; index < world_.cover_size(); ++index) {
        if (CoverOf(index) != nullptr) visit(patches[world_.cover(index) - 1], Point(PixelOf(index)));
      }
    };
    for_each_pixel([](Patch& patch, const Point& at) {
      patch.sum += at;
      ++patch.count;
    });
    for_each_pixel([](Patch& patch, const Point& at) {
      const Point middle = patch.sum / patch.count;
      if (glm::distance(at, middle) < glm::distance(patch.best, middle)) patch.best = at;
    });
    for (int i = 0; i < world_.placements_size(); ++i) {
      const v1::MapPlacement& placement = world_.placements(i);
      if (patches[i].count == 0) continue;
      labels_.push_back({patches[i].best,
                         placement.name(),
                         {(placement.district() ? kBuilding : kTree).rgb * 0.8},
                         -1 / patches[i].count,
                         0});
    }
  }

  // One that finds no free place around its point is left out.
  void DrawLabels() {
    std::erase_if(labels_, [&](const Label& label) { return !frame_.Shows(label.at); });
    std::ranges::stable_sort(labels_, std::greater(), &Label::weight);
    labels_.resize(std::min(labels_.size(), kMostLabels));
    for (const Label& label : labels_) {
      if (label.gap > 0) taken_.push_back(RectOf(label.at - 3.0, label.at + 3.0));
    }
    for (const Label& label : labels_) {
      const std::string text = canvas_.Shortened(label.text, kUsualText, kMostLabelWidth);
      const Point half = Point(canvas_.TextWidth(text, kUsualText), kUsualText) / 2.0;
      const Point away = half + std::max(label.gap, 6.0);
      for (const Point side :
           {Point(0, 0), {1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {1, 1}, {-1, -1}, {-1, 1}}) {
        const Point middle = label.at + side * away;
        const PixelRect rect = RectOf(middle - half - 1.0, middle + half + 1.0);
        const auto in_the_way = [&](const PixelRect& other) { return other.Overlaps(rect); };
        if (!frame_.rect().Holds(rect) || std::ranges::any_of(taken_, in_the_way)) continue;
        canvas_.Label({middle.x - half.x, middle.y}, text, kUsualText, label.paint);
        taken_.push_back(rect);
        break;
      }
    }
  }

  const MapContent& content_;
  const v1::WorldMap& world_;
  const Frame& frame_;
  Canvas& canvas_;
  std::vector<Label> labels_;
  std::vector<PixelRect> taken_;
};

}  // namespace

MapPicture DrawMap(const MapContent& content) {
  const Frame frame(content.world, AxisMargin(content.world), kTitleHeight);
  const std::optional<int> grid_level = GridLevel(content.world, frame);
  const MapLegend legend(content, grid_level);
  const int legend_left = frame.rect().right + kGap;
  MapPicture picture = {
      frame, Canvas(legend_left + MapLegend::kWidth,
                    std::max(frame.rect().bottom + kAxisHeight, kTitleHeight + legend.height()) + 6)};
  Canvas& canvas = picture.canvas;
  canvas.Text({frame.rect().left, kTitleHeight / 2.0},
              canvas.Shortened(content.title, kTitleText, canvas.width() - frame.rect().left), kTitleText,
              kInk);
  MapPainter(content, frame, canvas).Draw(grid_level);
  frame.DrawAxes(canvas);
  legend.Draw(canvas, frame, legend_left);
  return picture;
}

}  // namespace vicinity::cli
