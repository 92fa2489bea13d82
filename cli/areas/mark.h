// What a command, a recipe and a glTF node all say of an area. docs/scenes.md describes the fields.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "proto/area.h"
#include "proto/object.h"

namespace vicinity::cli {

inline constexpr char kAutoStandIn[] = "auto";

struct Mark {
  std::string name;
  std::string parent;
  std::string file;
  std::string scene;
  Pose pose;
  glm::dvec3 scale{1};
  std::optional<Extent> open;
  std::optional<Extent> close;
  std::vector<std::string> groups;
  // A path or kAutoStandIn. If only its scene is given, that is one of `file`.
  std::string stand_in;
  std::string stand_in_scene;
  // One that the world has, for a mark that gives neither of those.
  std::optional<ItemKey> stored_stand_in;
  std::optional<double> stand_in_distance;
  std::string properties;
  // Where it is written, to begin a message with: "town.toml:3: ".
  std::string place;
};

// Each is empty unless the numbers have the form that its constant describes.
inline constexpr char kExtentForm[] = "a radius, or a box's three half extents, in metres above 0";
std::optional<Extent> ExtentOf(std::span<const double> numbers);
inline constexpr char kPositionForm[] = "three numbers within 1e10 of zero";
std::optional<glm::dvec3> PositionOf(std::span<const double> numbers);
inline constexpr char kRotationForm[] = "degrees about Y, or a quaternion's x, y, z and w";
std::optional<std::array<float, 4>> RotationOf(std::span<const double> numbers);
inline constexpr char kScaleForm[] = "one factor or three, each from 1e-6 to 1e6 or the negative of that";
std::optional<glm::dvec3> ScaleOf(std::span<const double> numbers);
inline constexpr char kDistanceForm[] = "metres above 0, up to 1e9";
std::optional<double> DistanceOf(std::span<const double> numbers);

// "day, market" has two. Empty ones are dropped.
std::vector<std::string> SplitNames(const std::string& text);

// `name` itself if it is fit to be an id, and otherwise one that is, ending in a hash of it.
std::string ValidName(const std::string& name);

}  // namespace vicinity::cli
