// What the map and the heat map have in common.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/json.h"
#include "cli/survey/canvas.h"
#include "vicinity/v1/survey.pb.h"

namespace vicinity::cli {

inline const Paint kInk = Paint::Of(0x1C2128);
inline const Paint kFaintInk = Paint::Of(0x5A6470);
inline const Paint kWhite = Paint::Of(0xFFFFFF);
// The heights of lines of text.
inline constexpr int kSmallText = 13;
inline constexpr int kUsualText = 15;
inline constexpr int kTitleText = 21;

// Where a map lies in a picture. +X runs right and +Z down.
class Frame {
 public:
  Frame(const v1::WorldMap& map, int left, int top);

  const PixelRect& rect() const { return rect_; }
  double metres_per_pixel() const { return metres_; }
  Point At(double x, double z) const { return Corner() + (glm::dvec2(x, z) - min_) / metres_; }
  Point At(const v1::Vec3& position) const { return At(position.x(), position.z()); }
  // The x and z of a point of the picture.
  glm::dvec2 Under(const Point& point) const { return min_ + (point - Corner()) * metres_; }
  Point Corner() const { return {rect_.left, rect_.top}; }
  bool Shows(const Point& point) const {
    return point.x >= rect_.left && point.x <= rect_.right && point.y >= rect_.top && point.y <= rect_.bottom;
  }

  // A border, with coordinates below it and to its left.
  void DrawAxes(Canvas& canvas) const;
  // A bar of a round length, at most `most` pixels long, with that length beside it.
  void DrawScale(Canvas& canvas, const Point& start, double most) const;
  // What a script needs to find a place in the picture.
  Json ToJson() const;

 private:
  PixelRect rect_;
  glm::dvec2 min_;
  double metres_;
};

// The room that Frame::DrawAxes() needs.
int AxisMargin(const v1::WorldMap& map);
inline constexpr int kAxisHeight = 26;

// The lowest and the highest ground. The first is the greater if there is none.
std::pair<float, float> HeightRange(const v1::WorldMap& map);
// For each pixel, how much light the ground gets from the top left. Level ground, and no ground, get 1.
std::vector<float> Hillshade(const v1::WorldMap& map);

Json BoundsJson(const v1::MapBounds& bounds);
// "1200, 35.5, -80".
std::string FormatPosition(const v1::Vec3& position);

}  // namespace vicinity::cli
