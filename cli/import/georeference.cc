#include "cli/import/georeference.h"

#include <cpl_conv.h>
#include <ogr_srs_api.h>

#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"

namespace vicinity::cli {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

// In map coordinates: the raster's centre, and the steps to the next column and the next row.
struct Frame {
  glm::dvec2 centre;
  glm::dvec2 column;
  glm::dvec2 row;
};

Frame FrameOf(const Placement& placement, glm::i64vec2 size) {
  const std::array<double, 6>& transform = placement.transform;
  Frame frame = {{transform[0], transform[3]}, {transform[1], transform[4]}, {transform[2], transform[5]}};
  frame.centre +=
      (frame.column * static_cast<double>(size.x) + frame.row * static_cast<double>(size.y)) / 2.0;
  return frame;
}

using System = std::unique_ptr<void, decltype(&OSRRelease)>;

// Null if there is none.
System Parse(const std::string& wkt) {
  System system(wkt.empty() ? nullptr : OSRNewSpatialReference(wkt.c_str()), OSRRelease);
  if (system == nullptr) return system;
  if (OSRIsCompound(system.get()) != 0) OSRStripVertical(system.get());
  OSRSetAxisMappingStrategy(system.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return system;
}

struct Ellipsoid {
  double equatorial = SRS_WGS84_SEMIMAJOR;
  double polar = SRS_WGS84_SEMIMAJOR * (1 - 1 / SRS_WGS84_INVFLATTENING);
};

Ellipsoid EllipsoidOf(OGRSpatialReferenceH system) {
  return {OSRGetSemiMajor(system, nullptr), OSRGetSemiMinor(system, nullptr)};
}

// For a frame in longitude and latitude. Empty if its centre is not between the poles.
std::optional<glm::dvec2> AngularSpacing(const Frame& frame, double radians_per_unit, const Ellipsoid& body) {
  const double latitude = frame.centre.y * radians_per_unit;
  if (!(std::abs(latitude) < std::numbers::pi / 2)) return std::nullopt;
  const double eccentricity2 = 1 - std::pow(body.polar / body.equatorial, 2);
  const double w = std::sqrt(1 - eccentricity2 * std::pow(std::sin(latitude), 2));
  const glm::dvec2 metres_per_unit = radians_per_unit * body.equatorial *
                                     glm::dvec2(std::cos(latitude) / w, (1 - eccentricity2) / (w * w * w));
  return glm::dvec2(glm::length(frame.column * metres_per_unit), glm::length(frame.row * metres_per_unit));
}

// Whether the projection's metres are ground metres only near one latitude, as with Web Mercator.
bool Stretches(OGRSpatialReferenceH system) {
  char* text = nullptr;
  OSRExportToProj4(system, &text);
  const std::string projection = text != nullptr ? text : "";
  CPLFree(text);
  return absl::StrContains(projection, "+proj=merc") || absl::StrContains(projection, "+proj=webmerc") ||
         absl::StrContains(projection, "+proj=eqc");
}

std::optional<glm::dvec2> UnprojectedSpacing(const Frame& frame, OGRSpatialReferenceH system) {
  OGRSpatialReferenceH angles = OSRCloneGeogCS(system);
  if (angles == nullptr) return std::nullopt;
  OSRSetAxisMappingStrategy(angles, OAMS_TRADITIONAL_GIS_ORDER);
  const double radians_per_unit = OSRGetAngularUnits(angles, nullptr);
  OGRCoordinateTransformationH transform = OCTNewCoordinateTransformation(system, angles);
  OSRRelease(angles);
  if (transform == nullptr) return std::nullopt;

  bool valid = true;
  const auto unproject = [&](glm::dvec2 point) {
    valid = OCTTransform(transform, 1, &point.x, &point.y, nullptr) != 0 && valid;
    return point * radians_per_unit;
  };
  const auto step = [&](glm::dvec2 along) {
    const glm::dvec2 change = unproject(frame.centre + along / 2.0) - unproject(frame.centre - along / 2.0);
    return glm::dvec2(std::remainder(change.x, 2 * std::numbers::pi), change.y);
  };
  const Frame in_radians = {unproject(frame.centre), step(frame.column), step(frame.row)};
  OCTDestroyCoordinateTransformation(transform);
  return valid ? AngularSpacing(in_radians, 1, EllipsoidOf(system)) : std::nullopt;
}

// Grids in degrees often come without their .prj file, and hardly any terrain has millimetre cells.
bool LooksLikeDegrees(const Frame& frame) {
  return glm::length(frame.column) < 0.01 && std::abs(frame.centre.x) <= 360 && std::abs(frame.centre.y) < 90;
}

}  // namespace

Orientation OrientationOf(const std::optional<Placement>& placement) {
  if (!placement) return {};
  const Frame frame = FrameOf(*placement, {0, 0});
  const bool rotated = std::abs(frame.column.y) > 1e-6 * std::abs(frame.column.x) ||
                       std::abs(frame.row.x) > 1e-6 * std::abs(frame.row.y);
  // A rotated map keeps its rotation, but must not come out as its mirror image.
  return {
      .south_first = rotated ? frame.column.x * frame.row.y > frame.column.y * frame.row.x : frame.row.y > 0,
      .east_first = !rotated && frame.column.x < 0,
      .rotated = rotated};
}

GroundScale MeasureGround(const Placement& placement, glm::i64vec2 size) {
  const Frame frame = FrameOf(placement, size);
  const System parsed = Parse(placement.system);
  OGRSpatialReferenceH system = parsed.get();
  GroundScale result;
  if (system == nullptr && LooksLikeDegrees(frame)) {
    result.spacing = AngularSpacing(frame, kRadiansPerDegree, {});
    result.spacing_warning = absl::StrFormat(
        "it names no coordinate system, and its cell size of %g was taken as degrees. If that is wrong, give "
        "--spacing.",
        glm::length(frame.column));
  } else if (system != nullptr && OSRIsGeographic(system) != 0) {
    result.spacing = AngularSpacing(frame, OSRGetAngularUnits(system, nullptr), EllipsoidOf(system));
  } else if (system != nullptr && Stretches(system)) {
    result.spacing = UnprojectedSpacing(frame, system);
  } else {
    if (system != nullptr) result.metres_per_map_unit = OSRGetLinearUnits(system, nullptr);
    result.spacing =
        result.metres_per_map_unit * glm::dvec2(glm::length(frame.column), glm::length(frame.row));
  }
  if (!result.spacing || !(result.spacing->x > 0 && result.spacing->y > 0)) {
    result.spacing.reset();
    result.spacing_warning = "its georeferencing makes no sense, so the spacing is 1 m. Give --spacing.";
  }
  return result;
}

Placement PlaceSamples(const Placement& placement, glm::i64vec2 size, glm::i64vec2 first, bool flip_rows) {
  const Frame frame = FrameOf(placement, size);
  const Orientation orientation = OrientationOf(placement);
  const glm::dvec2 column = orientation.east_first ? -frame.column : frame.column;
  const glm::dvec2 row = orientation.south_first != flip_rows ? -frame.row : frame.row;
  const glm::dvec2 middle = glm::dvec2(first) + (glm::dvec2(size) - 1.0) / 2.0;
  const glm::dvec2 start = frame.centre - middle.x * column - middle.y * row;
  Placement samples = {{start.x, column.x, row.x, start.y, column.y, row.y}, placement.system};
  const System system = Parse(placement.system);
  if (system == nullptr && LooksLikeDegrees(frame)) samples.system = Wgs84();
  if (system != nullptr && OSRIsLocal(system.get()) != 0) samples.system.clear();
  return samples;
}

std::string Wgs84() { return SRS_WKT_WGS84_LAT_LONG; }

bool AreSameSystem(const std::string& first, const std::string& second) {
  if (first == second) return true;
  const System one = Parse(first);
  const System other = Parse(second);
  constexpr std::array<const char*, 2> kOptions = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", nullptr};
  return one != nullptr && other != nullptr && OSRIsSameEx(one.get(), other.get(), kOptions.data()) != 0;
}

bool IsInDegrees(const std::string& system) {
  const System parsed = Parse(system);
  return parsed != nullptr && OSRIsGeographic(parsed.get()) != 0 &&
         std::abs(OSRGetAngularUnits(parsed.get(), nullptr) / kRadiansPerDegree - 1) < 1e-9;
}

std::string SystemName(const std::string& system) {
  const System parsed = Parse(system);
  const char* name = parsed != nullptr ? OSRGetName(parsed.get()) : nullptr;
  return name != nullptr ? name : "no coordinate system";
}

}  // namespace vicinity::cli
