#include "cli/population/projection.h"

#include <ogr_spatialref.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "proto/box.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

constexpr char kDegrees[] = "OGC:CRS84";
constexpr char kDegreesAdvice[] =
    R"(Import the terrain from a georeferenced file, or write crs = "world" if they are metres of [x, z].)";
// A straight edge is curved on another map, so it is cut into pieces of this share of the terrain.
constexpr double kPieceShare = 1.0 / 256;

using Transform = std::unique_ptr<OGRCoordinateTransformation>;

// What the numbers themselves say about their unit.
struct Clues {
  explicit Clues(const Shapes& shapes) {
    std::vector<double> edges;
    for (const Shapes::Polygon& polygon : shapes.polygons) {
      for (const Shapes::Ring& ring : polygon.rings) {
        for (size_t i = 0; i < ring.size(); ++i) {
          bounds.Include(ring[i]);
          const glm::dvec2 millimetres = ring[i] * 1000.0;
          fine = fine || glm::distance(millimetres, glm::round(millimetres)) > 1e-6;
          if (i > 0) edges.push_back(glm::distance(ring[i], ring[i - 1]));
        }
      }
    }
    std::ranges::sort(edges);
    median_edge = edges.empty() ? 0 : edges[edges.size() / 2];
  }

  // Some maps count longitude from 0 to 360, and some overshoot a pole by a rounding error.
  bool MayBeDegrees() const {
    return bounds.min.x >= -180.001 && bounds.max.x <= 360.001 && bounds.min.y >= -90.001 &&
           bounds.max.y <= 90.001;
  }

  Bounds bounds = {glm::dvec2(kInfinity), glm::dvec2(-kInfinity)};
  double median_edge = 0;
  bool fine = false;  // There are more than three decimals.
};

// The terrain and a `margin` around it as a share of its size, after `move`. Points that are NaN are left
// out.
Bounds Footprint(const Site& site, double margin, const std::function<glm::dvec2(const glm::dvec2&)>& move) {
  constexpr int kSteps = 8;
  const Bounds terrain = site.bounds();
  Bounds moved = {glm::dvec2(kInfinity), glm::dvec2(-kInfinity)};
  for (int i = 0; i <= kSteps; ++i) {
    for (int j = 0; j <= kSteps; ++j) {
      const glm::dvec2 share = glm::dvec2(i, j) / double{kSteps} * (1 + 2 * margin) - margin;
      const glm::dvec2 point = move(glm::mix(terrain.min, terrain.max, share));
      if (std::isfinite(point.x + point.y)) moved.Include(point);
    }
  }
  return moved;
}

absl::StatusOr<std::string> InferSystem(const Shapes& shapes, const std::optional<Site>& site,
                                        std::vector<std::string>& warnings) {
  const Clues clues(shapes);
  if (site && site->map) {
    const Site::Map& map = *site->map;
    if (!map.crs.empty() && clues.MayBeDegrees()) return kDegrees;
    const Bounds on_map =
        Footprint(*site, 0, [&](const glm::dvec2& point) { return site->ToMap(map, point); });
    // A grid that names no system often has its corner at zero only because its format asks for one.
    if (clues.bounds.Touches(on_map) && (!map.crs.empty() || !clues.bounds.Touches(site->bounds())))
      return kTerrainCrs;
  }
  if (!clues.MayBeDegrees()) return kWorldCrs;
  const std::string doubt =
      "Its coordinates look like degrees of longitude and latitude, but the terrain has no coordinate "
      "system, so ";
  if (clues.median_edge < (clues.fine ? 2 : 0.5))
    return absl::InvalidArgumentError(absl::StrCat(doubt, "they would be read as metres. ", kDegreesAdvice));
  if (clues.fine) warnings.push_back(absl::StrCat(doubt, "they are read as metres. ", kDegreesAdvice));
  return kWorldCrs;
}

// It reads no file and asks no server.
absl::StatusOr<OGRSpatialReference> ParseSystem(const std::string& text) {
  OGRSpatialReference system;
  if (system.SetFromUserInput(text.c_str(), OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) !=
      OGRERR_NONE) {
    return absl::InvalidArgumentError(
        absl::StrCat("There is no coordinate system \"", PlainText(text, 80),
                     R"(". Write crs = "world" for metres of [x, z], or a code, as in crs = "EPSG:32616".)"));
  }
  system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return system;
}

glm::dvec2 Apply(OGRCoordinateTransformation& transform, glm::dvec2 point) {
  return transform.Transform(1, &point.x, &point.y) != 0 ? point : glm::dvec2(NAN);
}

// The longitude of `point` as it is counted around that of `centre`.
glm::dvec2 Around(const glm::dvec2& centre, const glm::dvec2& point) {
  return {centre.x + std::remainder(point.x - centre.x, 360), point.y};
}

absl::StatusOr<Figure> Reproject(const Figure& figure, const OGRSpatialReference& from, const Site& site,
                                 const Site::Map& map) {
  VIC_ASSIGN_OR_RETURN(const OGRSpatialReference to, ParseSystem(map.crs));
  const Transform forth(OGRCreateCoordinateTransformation(&from, &to));
  const Transform back(OGRCreateCoordinateTransformation(&to, &from));
  if (forth == nullptr || back == nullptr) {
    return absl::InvalidArgumentError(
        R"(Its coordinate system cannot be converted to the terrain's. Write crs = "terrain" if they are the same.)");
  }
  const bool from_angles = from.IsGeographic() != 0;
  const bool to_angles = to.IsGeographic() != 0;
  const glm::dvec2 centre = site.ToMap(map, (site.bounds().min + site.bounds().max) / 2.0);
  const glm::dvec2 source_centre = Apply(*back, centre);
  const Bounds window = Footprint(site, 0.25, [&](const glm::dvec2& world) {
    const glm::dvec2 on_map = site.ToMap(map, world);
    if (from_angles && to_angles) return on_map;
    return from_angles ? Around(source_centre, Apply(*back, on_map)) : Apply(*back, on_map);
  });
  Figure whole;
  if (!(window.min.x < window.max.x)) return whole;
  // The terrain may lie across the line where longitudes start again.
  for (const double turn : from_angles ? std::vector<double>{0, -360, 360} : std::vector<double>{0}) {
    const glm::dvec2 shift(turn, 0);
    const auto move = [&](const glm::dvec2& point) {
      const glm::dvec2 on_map = Apply(*forth, point);
      return site.ToWorld(map, to_angles ? Around(from_angles ? point - shift : centre, on_map) : on_map);
    };
    const double step = from_angles && to_angles ? 0 : kPieceShare * glm::distance(window.min, window.max);
    VIC_ASSIGN_OR_RETURN(const Figure part,
                         figure.Within({window.min + shift, window.max + shift}).Moved(move, step));
    whole.Add(part);
  }
  return whole;
}

}  // namespace

absl::StatusOr<Figure> LayInWorld(const Shapes& shapes, const std::optional<Site>& site,
                                  std::vector<std::string>& warnings) {
  VIC_ASSIGN_OR_RETURN(Figure figure, Figure::Of(shapes.polygons, warnings));
  std::string crs = shapes.crs;
  if (crs.empty()) {
    VIC_ASSIGN_OR_RETURN(crs, InferSystem(shapes, site, warnings));
  }
  if (crs == kWorldCrs) return figure;
  std::optional<OGRSpatialReference> system;
  if (crs != kTerrainCrs) {
    VIC_ASSIGN_OR_RETURN(system, ParseSystem(crs));
  }
  const bool angles = system && system->IsGeographic() != 0;
  if (angles && !Clues(shapes).MayBeDegrees()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "Its coordinates are not longitude and then latitude, as \"", PlainText(crs, 80),
        R"(" would have them. Name their system, as in crs = "EPSG:32616", or write crs = "world" for metres.)"));
  }
  if (site && site->map) {
    const Site::Map& map = *site->map;
    if (system && !map.crs.empty()) return Reproject(figure, *system, *site, map);
    if (!angles) return figure.Moved([&](const glm::dvec2& point) { return site->ToWorld(map, point); }, 0);
  }
  if (angles) {
    return absl::InvalidArgumentError(absl::StrCat(
        "Its coordinates are degrees of longitude and latitude, but the terrain has no coordinate system, so "
        "they would be read as metres. ",
        kDegreesAdvice));
  }
  if (!system) {
    return absl::InvalidArgumentError(
        R"(The terrain has no map coordinates. Import it from a georeferenced file, or write crs = "world".)");
  }
  const double metres = system->GetLinearUnits();
  return figure.Moved([&](const glm::dvec2& point) { return point * metres; }, 0);
}

}  // namespace vicinity::cli
