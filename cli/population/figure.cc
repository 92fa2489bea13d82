#include "cli/population/figure.h"

#include <ogr_geometry.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/import/formats/gdal_file.h"
#include "proto/object.h"

namespace vicinity::cli {
namespace {

using Geometry = std::unique_ptr<OGRGeometry>;

// Takes the polygons out of whatever GEOS has answered, which may be null.
void Gather(const OGRGeometry* geometry, OGRMultiPolygon& parts) {
  if (geometry == nullptr || geometry->IsEmpty() != 0) return;
  const OGRwkbGeometryType type = wkbFlatten(geometry->getGeometryType());
  if (type == wkbPolygon) parts.addGeometry(geometry);
  if (type != wkbMultiPolygon && type != wkbGeometryCollection) return;
  for (const OGRGeometry* member : *geometry->toGeometryCollection()) Gather(member, parts);
}

// By structure, a loop that winds twice stays filled, where the default would make it a hole.
OGRMultiPolygon Repaired(const OGRGeometry& geometry) {
  constexpr std::array<const char*, 2> kOptions = {"METHOD=STRUCTURE", nullptr};
  OGRMultiPolygon parts;
  Gather(Geometry(geometry.MakeValid(kOptions.data())).get(), parts);
  return parts;
}

OGRPolygon PolygonOf(const Shapes::Ring& corners) {
  OGRLinearRing ring;
  for (const glm::dvec2& corner : corners) ring.addPoint(corner.x, corner.y);
  ring.closeRings();
  OGRPolygon polygon;
  polygon.addRing(&ring);
  return polygon;
}

// Whether its corners stand on one line, but for rounding.
bool IsFlat(const Shapes::Ring& ring) {
  if (ring.size() < 3) return true;
  const auto reach = [&](const glm::dvec2& corner) { return glm::distance(corner, ring[0]); };
  const glm::dvec2 along = std::ranges::max(ring, {}, reach) - ring[0];
  return std::ranges::all_of(ring, [&](const glm::dvec2& corner) {
    return std::abs(glm::determinant(glm::dmat2(along, corner - ring[0]))) <= 1e-10 * glm::dot(along, along);
  });
}

// One warning for each kind of flaw, however many polygons have it.
class Flaw {
 public:
  void Note(const std::string& name) {
    if (count_++ == 0) first_ = name;
  }
  void Warn(const absl::FormatSpec<std::string>& format, std::vector<std::string>& warnings) const {
    if (count_ > 0) warnings.push_back(absl::StrFormat(format, Names()));
  }
  std::string Names() const {
    return count_ > 1 ? absl::StrCat(first_, " and ", count_ - 1, " more") : first_;
  }
  bool any() const { return count_ > 0; }

 private:
  std::string first_;
  size_t count_ = 0;
};

struct Flaws {
  Flaw flat;
  Flaw flat_hole;
  Flaw crossed;
  Flaw stray_hole;
  Flaw covered;
};

void AddMended(const Shapes::Polygon& polygon, OGRMultiPolygon& parts, Flaws& flaws) {
  if (polygon.rings.empty() || IsFlat(polygon.rings[0])) return flaws.flat.Note(polygon.name);
  const OGRPolygon outline = PolygonOf(polygon.rings[0]);
  OGRPolygon whole = outline;
  std::vector<OGRPolygon> holes;
  for (size_t i = 1; i < polygon.rings.size(); ++i) {
    if (IsFlat(polygon.rings[i])) {
      flaws.flat_hole.Note(polygon.name);
    } else {
      whole.addRing(holes.emplace_back(PolygonOf(polygon.rings[i])).getExteriorRing());
    }
  }
  if (whole.IsValid() != 0) return Gather(&whole, parts);

  bool crossed = outline.IsValid() == 0;
  const OGRMultiPolygon filled = Repaired(outline);
  OGRMultiPolygon rest = filled;
  for (const OGRPolygon& hole : holes) {
    const OGRMultiPolygon cut = Repaired(hole);
    if (filled.Intersects(&cut) == 0 || filled.Touches(&cut) != 0) {
      flaws.stray_hole.Note(polygon.name);
      continue;
    }
    crossed = crossed || hole.IsValid() == 0 || rest.Contains(&cut) == 0;
    const Geometry less(rest.Difference(&cut));
    rest.empty();
    Gather(less.get(), rest);
  }
  if (crossed) flaws.crossed.Note(polygon.name);
  if (rest.IsEmpty() != 0) (holes.empty() ? flaws.flat : flaws.covered).Note(polygon.name);
  Gather(&rest, parts);
}

}  // namespace

Figure::Figure() : parts_(std::make_unique<OGRMultiPolygon>()) {}
Figure::Figure(Figure&& other) noexcept = default;
Figure& Figure::operator=(Figure&& other) noexcept = default;
Figure::~Figure() = default;

absl::StatusOr<Figure> Figure::Of(const std::vector<Shapes::Polygon>& polygons,
                                  std::vector<std::string>& warnings) {
  SetUpGdal();
  Figure figure;
  Flaws flaws;
  for (const Shapes::Polygon& polygon : polygons) AddMended(polygon, *figure.parts_, flaws);
  if (figure.parts_->IsEmpty() != 0) {
    return absl::InvalidArgumentError(
        flaws.covered.any()
            ? absl::StrCat(
                  "The holes of ", flaws.covered.Names(),
                  " leave it no area. The first ring is the outline, and the others are holes in it.")
            : absl::StrCat("The outline of ", flaws.flat.Names(),
                           " is degenerate: it has no area. Give at least three corners that are not on one "
                           "line."));
  }
  flaws.flat.Warn("The outline of %s has no area, and is left out.", warnings);
  flaws.covered.Warn("The holes of %s leave it no area.", warnings);
  flaws.flat_hole.Warn("A hole of %s has no area, and is left out.", warnings);
  flaws.crossed.Warn("The edge of %s crosses itself, and was repaired. Check the order of its corners.",
                     warnings);
  flaws.stray_hole.Warn(
      "A hole of %s lies outside its outline, and is left out. Every ring but the first is a hole: give a "
      "second outline a polygon of its own.",
      warnings);
  figure.Unite();
  return figure;
}

void Figure::Unite() {
  if (parts_->IsEmpty() != 0 || parts_->IsValid() != 0) return;
  *parts_ = Repaired(*parts_);
}

Figure Figure::Within(const Bounds& bounds) const {
  const OGRPolygon window =
      PolygonOf({bounds.min, {bounds.max.x, bounds.min.y}, bounds.max, {bounds.min.x, bounds.max.y}});
  Figure inside;
  Gather(Geometry(parts_->Intersection(&window)).get(), *inside.parts_);
  return inside;
}

absl::StatusOr<Figure> Figure::Moved(const std::function<glm::dvec2(const glm::dvec2&)>& move,
                                     double step) const {
  Figure moved;
  *moved.parts_ = *parts_;
  if (step > 0) moved.parts_->segmentize(step);
  for (OGRPolygon* polygon : *moved.parts_) {
    for (OGRLinearRing* ring : *polygon) {
      for (int i = 0; i < ring->getNumPoints(); ++i) {
        const glm::dvec2 to = move({ring->getX(i), ring->getY(i)});
        if (!(std::abs(to.x) <= kMaxCoordinate && std::abs(to.y) <= kMaxCoordinate)) {
          return absl::InvalidArgumentError(absl::StrFormat(
              "The corner (%.10g, %.10g) has no place in the world. Check its coordinate system, or name it "
              "with the key crs.",
              ring->getX(i), ring->getY(i)));
        }
        ring->setPoint(i, to.x, to.y);
      }
    }
  }
  moved.Unite();
  return moved;
}

void Figure::Add(const Figure& other) {
  if (other.parts_->IsEmpty() != 0) return;
  Gather(other.parts_.get(), *parts_);
  Unite();
}

double Figure::Area() const { return parts_->get_Area(); }

std::vector<Shapes::Ring> Figure::Rings() const {
  std::vector<Shapes::Ring> rings;
  for (const OGRPolygon* polygon : *parts_) {
    for (const OGRLinearRing* ring : *polygon) {
      Shapes::Ring& corners = rings.emplace_back();
      for (int i = 0; i + 1 < ring->getNumPoints(); ++i) corners.emplace_back(ring->getX(i), ring->getY(i));
      if ((ring->isClockwise() != 0) == (ring == polygon->getExteriorRing())) std::ranges::reverse(corners);
    }
  }
  return rings;
}

}  // namespace vicinity::cli
