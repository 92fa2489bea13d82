#include "proto/population.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "proto/object.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr int kMaxEntries = 4096;
constexpr size_t kMaxTextBytes = 4096;
constexpr uint32_t kMaxMaskSide = 32768;
// Instances times the square of their spacing. Random placement jams at 0.70, and slows down long before.
constexpr double kMaxPacking = 0.53;

bool Within(double value, double least, double most) { return value >= least && value <= most; }
bool IsCoordinate(double value) { return Within(value, -kMaxCoordinate, kMaxCoordinate); }

absl::Status Refuse(const std::string& subject, const std::string& fault) {
  return fault.empty()
             ? absl::OkStatus()
             : absl::InvalidArgumentError(absl::StrCat("The ", subject, " is refused: ", fault, "."));
}

// Keeps the first fault.
class Faults {
 public:
  void Unless(bool fine, std::string fault) {
    if (!fine && first_.empty()) first_ = std::move(fault);
  }
  void Range(const char* what, double value, double least, double most) {
    if (!Within(value, least, most))
      Unless(false, absl::StrFormat("%s must be from %g to %g, not %g", what, least, most, value));
  }
  void Range(const char* what, const v1::Interval& range, double least, double most) {
    Range(what, range.min(), least, most);
    Range(what, range.max(), least, most);
    Unless(range.min() <= range.max(),
           absl::StrFormat("%s runs from %g down to %g", what, range.min(), range.max()));
  }
  const std::string& first() const { return first_; }

 private:
  std::string first_;
};

void CheckPlot(const v1::Plot& plot, Faults& faults) {
  for (const v1::Ring& ring : plot.rings()) {
    faults.Unless(ring.points_size() >= 6 && ring.points_size() % 2 == 0,
                  "a ring has fewer than three corners");
    faults.Unless(std::ranges::all_of(ring.points(), IsCoordinate),
                  "a corner is not within 1e10 metres of zero");
  }
  for (const v1::Circle& circle : plot.circles()) {
    faults.Unless(IsCoordinate(circle.x()) && IsCoordinate(circle.z()),
                  "a circle is not within 1e10 metres of zero");
    faults.Range("a circle's radius", circle.radius(), 1e-3, kMaxObjectExtent);
  }
  if (!plot.has_mask()) return;
  const v1::Mask& mask = plot.mask();
  faults.Range("a mask's width", mask.width(), 1, kMaxMaskSide);
  faults.Range("a mask's depth", mask.depth(), 1, kMaxMaskSide);
  faults.Range("a mask's pixel size", mask.pixel_x(), 1e-3, 1e5);
  faults.Range("a mask's pixel size", mask.pixel_z(), 1e-3, 1e5);
  faults.Unless(IsCoordinate(mask.x()) && IsCoordinate(mask.z()), "a mask is not within 1e10 metres of zero");
  faults.Unless(mask.bits().size() == (size_t{mask.width()} + 7) / 8 * mask.depth(),
                "a mask's bits do not match its size");
}

void CheckDistrict(const v1::District& district, Faults& faults) {
  faults.Range("its angle", district.angle(), -360, 360);
  faults.Range("its block width", district.block_width(), 4, 2000);
  faults.Range("its block depth", district.block_depth(), 4, 2000);
  faults.Range("its street width", district.street_width(), 1, 200);
  faults.Range("its lot width", district.lot_width(), 1, 2000);
  faults.Range("its setback", district.setback(), 0, 500);
  faults.Range("its fill", district.fill(), 1e-3, 1);
}

// Twice the area, signed by the winding.
double Shoelace(const v1::Ring& ring) {
  const auto& points = ring.points();
  double sum = 0;
  for (int i = 2; i + 3 < points.size(); i += 2)
    sum += (points[i] - points[0]) * (points[i + 3] - points[1]) -
           (points[i + 2] - points[0]) * (points[i + 1] - points[1]);
  return sum;
}

}  // namespace

std::string PlacementName(const v1::Placement& placement) {
  return absl::StrCat(placement.has_district() ? "district" : "scatter", " \"", placement.name(), "\"");
}

double AreaOf(const v1::Plot& plot) {
  double area = 0;
  for (const v1::Ring& ring : plot.rings()) area += Shoelace(ring) / 2;
  area = std::abs(area);
  for (const v1::Circle& circle : plot.circles())
    area += std::numbers::pi * circle.radius() * circle.radius();
  uint64_t pixels = 0;
  for (const char byte : plot.mask().bits()) pixels += std::popcount(static_cast<uint8_t>(byte));
  return area + static_cast<double>(pixels) * plot.mask().pixel_x() * plot.mask().pixel_z();
}

double DensityOf(const v1::Placement& placement) {
  if (const v1::Scatter& scatter = placement.scatter(); placement.has_scatter())
    return scatter.spacing() > 0
               ? std::min(scatter.density(), kMaxPacking / (scatter.spacing() * scatter.spacing()))
               : scatter.density();
  const v1::District& district = placement.district();
  const double street = district.street_width();
  const double buildings =
      2 * std::max(district.block_width(), district.block_depth()) / district.lot_width() * district.fill();
  const double paving =
      district.street_model().empty() ? 0 : (district.block_width() + district.block_depth()) / street + 1;
  return (buildings + paving) / ((district.block_width() + street) * (district.block_depth() + street));
}

absl::Status ValidateModel(const v1::Model& model) {
  VIC_RETURN_IF_ERROR(ValidateObjectName(model.name(), "A model's name"));
  Faults faults;
  faults.Range("its number of LODs", model.lods_size(), 1, kMaxLods);
  const v1::Lod* finer = nullptr;
  for (const v1::Lod& lod : model.lods()) {
    faults.Range("the distance of an LOD", lod.distance(), 1, kMaxLodDistance);
    faults.Range("the least extent of a batch", lod.min_extent(), 0, 16384);
    faults.Range("the least count of a batch", lod.min_count(), 0, 1 << 20);
    faults.Unless(finer == nullptr || lod.distance() > finer->distance(),
                  "the distances of its LODs must rise");
    faults.Unless(finer == nullptr || lod.merged() || !finer->merged(),
                  "an LOD that is not merged follows one that is");
    finer = &lod;
  }
  return Refuse(absl::StrCat("model \"", model.name(), "\""), faults.first());
}

absl::Status ValidatePlacement(const v1::Placement& placement) {
  VIC_RETURN_IF_ERROR(ValidateObjectName(placement.name(), "The name of a scatter or a district"));
  Faults faults;
  CheckPlot(placement.plot(), faults);
  for (const v1::Plot& plot : placement.exclusions()) CheckPlot(plot, faults);
  faults.Unless(!placement.mix().empty(), "it has no models");
  for (const v1::Placement::Choice& choice : placement.mix())
    faults.Range("a weight", choice.weight(), 1e-9, 1e9);
  if (placement.has_scale())
    faults.Range("its scale", placement.scale(), kMinInstanceScale, kMaxInstanceScale);
  faults.Range("its rotation", placement.rotation(), -720, 720);
  faults.Range("its slope", placement.slope(), 0, 90);
  faults.Range("its altitude", placement.altitude(), -kInfinity, kInfinity);
  faults.Range("its height", placement.height(), -1e7, 1e7);
  faults.Range("its offset", placement.offset(), -1e5, 1e5);
  faults.Range("its alignment", placement.align(), 0, 1);
  if (placement.has_district()) {
    CheckDistrict(placement.district(), faults);
  } else {
    const double density = placement.scatter().density();
    faults.Unless(
        density > 0 && density <= kMaxDensity,
        absl::StrFormat(
            "its density is instances for each square metre, and must be above 0 and up to %g, not %g",
            kMaxDensity, density));
    faults.Range("its spacing", placement.scatter().spacing(), 0, 1e5);
  }
  if (faults.first().empty()) {
    const double expected = ExpectedInstances(placement);
    faults.Unless(expected <= kMaxExpectedInstances,
                  absl::StrFormat("%.3g instances for each square metre on %.3g km2 would be %.3g, and the "
                                  "limit is %.0f million. Lower the density",
                                  DensityOf(placement), AreaOf(placement.plot()) / 1e6, expected,
                                  kMaxExpectedInstances / 1e6));
  }
  return Refuse(PlacementName(placement), faults.first());
}

absl::Status ValidatePopulation(const v1::Population& population) {
  Faults faults;
  faults.Range("its number of models", population.models_size(), 0, kMaxEntries);
  faults.Range("its number of scatters and districts", population.placements_size(), 0, kMaxEntries);
  faults.Unless(population.origin().size() <= kMaxTextBytes && population.source().size() <= kMaxTextBytes,
                "its origin or source has more than 4,096 bytes");
  std::set<std::string> models;
  for (const v1::Model& model : population.models()) {
    VIC_RETURN_IF_ERROR(ValidateModel(model));
    faults.Unless(models.insert(model.name()).second,
                  absl::StrCat("two models are called \"", model.name(), "\""));
  }
  std::set<std::string> names;
  double expected = 0;
  for (const v1::Placement& placement : population.placements()) {
    VIC_RETURN_IF_ERROR(ValidatePlacement(placement));
    faults.Unless(names.insert(placement.name()).second,
                  absl::StrCat("two scatters or districts are called \"", placement.name(), "\""));
    const auto need = [&](const std::string& model) {
      faults.Unless(models.contains(model),
                    absl::StrCat("the ", PlacementName(placement), " names the model \"", model,
                                 "\", and there is none"));
    };
    for (const v1::Placement::Choice& choice : placement.mix()) need(choice.model());
    if (!placement.district().street_model().empty()) need(placement.district().street_model());
    expected += ExpectedInstances(placement);
  }
  faults.Unless(
      expected <= kMaxExpectedInstances,
      absl::StrFormat("it would have %.3g instances, and the limit is %.0f million. Lower the densities",
                      expected, kMaxExpectedInstances / 1e6));
  return Refuse("population", faults.first());
}

}  // namespace vicinity
