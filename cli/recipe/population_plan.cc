#include "cli/recipe/population_plan.h"

#include <algorithm>
#include <map>
#include <numbers>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/population/projection.h"
#include "proto/population.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

// A plot, and what is known of where it lies.
struct LaidPlot {
  v1::Plot plot;
  double area_on_terrain = 0;
  std::string extent;  // For messages. Empty if it is not known.
};

std::string Describe(const Bounds& bounds) {
  return absl::StrFormat("x %.9g to %.9g and z %.9g to %.9g", bounds.min.x, bounds.max.x, bounds.min.y,
                         bounds.max.y);
}

absl::StatusOr<Figure> ReadFigure(const PlotTable& table, const std::optional<Site>& site,
                                  std::vector<std::string>& warnings) {
  Shapes shapes = table.shapes;
  if (!table.geojson.empty()) {
    VIC_ASSIGN_OR_RETURN(shapes, ReadGeoJson(table.geojson, table.where, warnings));
  }
  if (!table.crs.empty()) shapes.crs = table.crs;
  const std::string prefix = table.geojson.empty() ? "" : table.geojson + ": ";
  std::vector<std::string> doubts;
  absl::StatusOr<Figure> figure = LayInWorld(shapes, site, doubts);
  for (const std::string& doubt : doubts) warnings.push_back(prefix + doubt);
  return figure.ok() ? std::move(figure)
                     : absl::InvalidArgumentError(absl::StrCat(prefix, figure.status().message()));
}

// For the measure of a circle that the terrain's edge may cut.
Shapes::Polygon PolygonOf(const v1::Circle& circle) {
  constexpr int kCorners = 256;
  Shapes::Ring ring;
  for (int i = 0; i < kCorners; ++i) {
    const double angle = 2 * std::numbers::pi * i / kCorners;
    ring.emplace_back(circle.x() + circle.radius() * std::cos(angle),
                      circle.z() + circle.radius() * std::sin(angle));
  }
  return {{ring}, "the circle"};
}

absl::StatusOr<LaidPlot> Lay(const PlotTable& table, const std::optional<Site>& site,
                             std::vector<std::string>& warnings) {
  LaidPlot laid;
  if (table.mask) {
    v1::Mask& mask = *laid.plot.mutable_mask();
    VIC_ASSIGN_OR_RETURN(mask, ReadMask(*table.mask, site, warnings));
    if (site)
      laid.area_on_terrain =
          static_cast<double>(CountPixels(mask, site->bounds())) * mask.pixel_x() * mask.pixel_z();
    return laid;
  }
  std::vector<Shapes::Polygon> circles;
  for (const v1::Circle& circle : table.circles) {
    *laid.plot.add_circles() = circle;
    circles.push_back(PolygonOf(circle));
  }
  VIC_ASSIGN_OR_RETURN(const Figure figure,
                       circles.empty() ? ReadFigure(table, site, warnings) : Figure::Of(circles, warnings));
  Bounds bounds = {glm::dvec2(kInfinity), glm::dvec2(-kInfinity)};
  for (const Shapes::Ring& corners : figure.Rings()) {
    v1::Ring ring;
    for (const glm::dvec2& corner : corners) {
      ring.add_points(corner.x);
      ring.add_points(corner.y);
      bounds.Include(corner);
    }
    if (circles.empty()) *laid.plot.add_rings() = std::move(ring);
  }
  if (bounds.min.x < bounds.max.x) laid.extent = Describe(bounds);
  if (site) laid.area_on_terrain = figure.Within(site->bounds()).Area();
  return laid;
}

class Planner {
 public:
  Planner(const PopulationTables& tables, const std::optional<Site>& site, PopulationPlan& plan)
      : tables_(tables), site_(site), plan_(plan), library_(plan.assets) {}

  // Plots come first: they are quicker to read than models, and more often refused.
  absl::Status Run() {
    for (const PlacementTable& table : tables_.placements) VIC_RETURN_IF_ERROR(AddPlacement(table));
    for (int i = 0; i < plan_.population.placements_size(); ++i)
      VIC_RETURN_IF_ERROR(AddExclusions(tables_.placements[i], *plan_.population.mutable_placements(i)));
    for (const ModelTable& table : tables_.models) {
      absl::StatusOr<ModelLibrary::Made> made = library_.Add(table.spec);
      for (const std::string& warning : library_.TakeWarnings()) Warn(table.place, warning);
      if (!made.ok()) return Locate(table.place, made.status());
      AddModel(*std::move(made));
    }
    VIC_RETURN_IF_ERROR(AddPaving());
    return CheckWhole();
  }

 private:
  static absl::Status Locate(const Place& place, const absl::Status& error) {
    return error.ok() ? error : place.Error(std::string(error.message()), error.code());
  }

  void Warn(const Place& place, const std::string& message) {
    plan_.warnings.emplace_back(place.Error(message).message());
  }

  absl::StatusOr<LaidPlot> LayFor(const v1::Placement& placement, const PlotTable& table) {
    const std::string which = absl::StrCat(" This is the ", PlacementName(placement), ".");
    std::vector<std::string> warnings;
    absl::StatusOr<LaidPlot> laid = Lay(table, site_, warnings);
    for (const std::string& warning : warnings) Warn(table.place, warning + which);
    if (laid.ok()) return laid;
    return table.place.Error(absl::StrCat(laid.status().message(), which), laid.status().code());
  }

  absl::Status AddPlacement(const PlacementTable& table) {
    v1::Placement& placement = *plan_.population.add_placements() = table.placement;
    VIC_ASSIGN_OR_RETURN(const LaidPlot laid, LayFor(placement, table.plot));
    *placement.mutable_plot() = laid.plot;
    VIC_RETURN_IF_ERROR(Locate(table.place, ValidatePlacement(placement)));
    by_name_[placement.name()] = &placement;
    const double density = DensityOf(placement);
    if (const v1::Scatter& scatter = placement.scatter(); density < scatter.density()) {
      Warn(table.place,
           absl::StrFormat("A spacing of %g m leaves room for a density of %.3g, not %g, so the %s is "
                           "thinner than asked. Lower either.",
                           scatter.spacing(), density, scatter.density(), PlacementName(placement)));
    }
    plan_.outlooks.push_back(Foresee(table, placement, laid));
    return absl::OkStatus();
  }

  PopulationPlan::Outlook Foresee(const PlacementTable& table, const v1::Placement& placement,
                                  const LaidPlot& laid) {
    // ReadMask() has warned.
    if (laid.plot.has_mask() && AreaOf(laid.plot) == 0) return {.barren = true};
    const bool needs_ground = !placement.has_height() || placement.has_slope() || placement.has_altitude();
    if (!needs_ground) return {ExpectedInstances(placement)};
    const std::string subject = "The " + PlacementName(placement);
    if (!site_) {
      Warn(table.plot.place,
           subject + " needs ground, and there is no terrain. Add a [terrain], or give it a fixed height.");
      return {ExpectedInstances(placement), true};
    }
    if (laid.area_on_terrain > 0) return {laid.area_on_terrain * DensityOf(placement)};
    const bool mapped = !table.plot.geojson.empty() || !table.plot.crs.empty();
    Warn(
        table.plot.place,
        absl::StrCat(subject, " misses the terrain, which covers ", Describe(site_->bounds()),
                     ", so nothing is placed.",
                     laid.extent.empty() ? "" : absl::StrCat(" It covers ", laid.extent, "."),
                     mapped ? R"( Check its coordinate system: crs = "world" reads metres of [x, z].)" : ""));
    return {.barren = true};
  }

  absl::Status AddExclusions(const PlacementTable& table, v1::Placement& placement) {
    for (const PlotTable& exclusion : table.exclusions) {
      if (!exclusion.placement.empty()) {
        *placement.add_exclusions() = by_name_.at(exclusion.placement)->plot();
        continue;
      }
      VIC_ASSIGN_OR_RETURN(LaidPlot laid, LayFor(placement, exclusion));
      if (site_ && laid.area_on_terrain == 0 && !placement.has_height() && !laid.plot.has_mask())
        Warn(exclusion.place,
             absl::StrCat("An exclusion of the ", PlacementName(placement), " misses the terrain."));
      *placement.add_exclusions() = std::move(laid.plot);
    }
    return Locate(table.place, ValidatePlacement(placement));
  }

  void AddModel(ModelLibrary::Made made) {
    reaches_[made.model.name()] = made.model.lods().rbegin()->distance();
    *plan_.population.add_models() = made.model;
    plan_.models.push_back(std::move(made));
  }

  absl::Status AddPaving() {
    double distance = 0;
    for (const v1::Placement& placement : plan_.population.placements()) {
      if (placement.district().street_model() != kBuiltInStreet) continue;
      for (const v1::Placement::Choice& choice : placement.mix())
        distance = std::max(distance, reaches_.at(choice.model()));
    }
    if (distance == 0) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(ModelLibrary::Made paving, library_.AddPaving(kBuiltInStreet, distance));
    AddModel(std::move(paving));
    return absl::OkStatus();
  }

  absl::Status CheckWhole() const {
    if (tables_.models.empty()) return absl::OkStatus();
    const Place& last =
        tables_.placements.empty() ? tables_.models.back().place : tables_.placements.back().place;
    if (const size_t bytes = plan_.population.ByteSizeLong(); bytes > kMaxPopulationBytes) {
      return last.Error(absl::StrCat("The polygons and masks take ", FormatBytes(bytes),
                                     ", and the limit is ", FormatBytes(kMaxPopulationBytes),
                                     ". Use smaller masks."));
    }
    return Locate(last, ValidatePopulation(plan_.population));
  }

  const PopulationTables& tables_;
  const std::optional<Site>& site_;
  PopulationPlan& plan_;
  ModelLibrary library_;
  std::map<std::string, const v1::Placement*> by_name_;
  std::map<std::string, double> reaches_;  // How far each model is seen.
};

}  // namespace

absl::StatusOr<std::unique_ptr<PopulationPlan>> PopulationPlan::Make(const PopulationTables& tables,
                                                                     const std::optional<Site>& site) {
  auto plan = std::make_unique<PopulationPlan>();
  VIC_RETURN_IF_ERROR(Planner(tables, site, *plan).Run());
  return plan;
}

}  // namespace vicinity::cli
