#include "cli/recipe/plot_table.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "cli/import/formats/file_checks.h"
#include "cli/population/projection.h"
#include "cli/recipe/table_values.h"
#include "cli/suggestion.h"
#include "proto/object.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr char kPolygonForm[] =
    "rings of [x, z], as in [[[0, 0], [900, 0], [900, 700]]], or the path of a GeoJSON file";

// Of lists in lists: 1 for a corner, 2 for a ring, 3 for a polygon.
int DepthOf(const Value& value) {
  if (value.type != Value::Type::kList) return 0;
  return value.items.empty() ? 1 : 1 + DepthOf(value.items[0]);
}

// Empty unless there are `count` of them, each within kMaxCoordinate.
std::vector<double> CoordinatesOf(const Value& value, size_t count) {
  std::vector<double> numbers = NumbersOf(value).value_or(std::vector<double>());
  const auto near = [](double number) { return std::abs(number) <= kMaxCoordinate; };
  if (numbers.size() != count || !std::ranges::all_of(numbers, near)) numbers.clear();
  return numbers;
}

absl::StatusOr<glm::dvec2> CornerOf(const Value& value) {
  const std::vector<double> numbers = CoordinatesOf(value, 2);
  if (numbers.empty()) return value.Expected("corners of two numbers, [x, z], within 1e10");
  return glm::dvec2(numbers[0], numbers[1]);
}

absl::Status AddPolygon(std::span<const Value> rings, std::string name, Shapes& shapes) {
  Shapes::Polygon& polygon = shapes.polygons.emplace_back(Shapes::Polygon{.name = std::move(name)});
  for (const Value& ring : rings) {
    if (ring.type != Value::Type::kList) return ring.Expected(kPolygonForm);
    Shapes::Ring& corners = polygon.rings.emplace_back();
    for (const Value& corner : ring.items) {
      VIC_ASSIGN_OR_RETURN(corners.emplace_back(), CornerOf(corner));
    }
  }
  return absl::OkStatus();
}

absl::Status SetPolygon(const Value& value, PlotTable& plot) {
  if (value.type == Value::Type::kText) return SetPath(value, plot.geojson);
  plot.shapes.crs = kWorldCrs;
  const int depth = DepthOf(value);
  if (depth == 2) return AddPolygon({&value, 1}, "the polygon", plot.shapes);
  if (depth == 3) return AddPolygon(value.items, "the polygon", plot.shapes);
  if (depth != 4) return value.Expected(kPolygonForm);
  for (const Value& polygon : value.items) {
    VIC_RETURN_IF_ERROR(AddPolygon(ItemsOf(&polygon),
                                   absl::StrCat("polygon ", plot.shapes.polygons.size() + 1), plot.shapes));
  }
  return absl::OkStatus();
}

absl::Status SetCircles(const Value& value, PlotTable& plot) {
  for (const Value& item : DepthOf(value) == 2 ? std::span(value.items) : std::span(&value, 1)) {
    const std::vector<double> numbers = CoordinatesOf(item, 3);
    if (numbers.empty() || numbers[2] < 1e-3 || numbers[2] > kMaxObjectExtent)
      return item.Expected("[x, z, radius] with a radius above 0, or a list of those");
    v1::Circle& circle = plot.circles.emplace_back();
    circle.set_x(numbers[0]);
    circle.set_z(numbers[1]);
    circle.set_radius(numbers[2]);
  }
  return absl::OkStatus();
}

absl::Status SetColour(const Value& value, std::vector<double>& colour) {
  colour = NumbersOf(value).value_or(std::vector<double>());
  if (const std::string digits = value.text.substr(value.text.starts_with('#') ? 1 : 0);
      value.type == Value::Type::kText && digits.size() % 2 == 0 &&
      std::ranges::all_of(digits, absl::ascii_isxdigit)) {
    for (const char byte : absl::HexStringToBytes(digits)) colour.push_back(static_cast<uint8_t>(byte));
  } else if (value.type == Value::Type::kNumber && !colour.empty()) {
    colour.assign(3, value.number);
  }
  const auto fits = [](double number) { return number >= 0 && number <= 255; };
  if ((colour.size() == 3 || colour.size() == 4) && std::ranges::all_of(colour, fits))
    return absl::OkStatus();
  return value.Expected(
      R"(red, green, blue and perhaps alpha from 0 to 255, as in [0, 255, 0] or "#00ff00")");
}

absl::Status SetBounds(const Value& value, MaskSpec& mask) {
  constexpr char kForm[] = "its least and its greatest [x, z], as in [[0, 0], [900, 700]]";
  if (DepthOf(value) != 2 || value.items.size() != 2) return value.Expected(kForm);
  VIC_ASSIGN_OR_RETURN(const glm::dvec2 min, CornerOf(value.items[0]));
  VIC_ASSIGN_OR_RETURN(const glm::dvec2 max, CornerOf(value.items[1]));
  mask.bounds = {min, max};
  return min.x < max.x && min.y < max.y ? absl::OkStatus() : value.Expected(kForm);
}

absl::Status ParseMaskKey(const Value& value, MaskSpec& mask) {
  if (value.key == "file") return SetPath(value, mask.file);
  if (value.key == "color" || value.key == "colour") return SetColour(value, mask.colour);
  if (value.key == "bounds") return SetBounds(value, mask);
  if (value.key == "tolerance") {
    mask.tolerance = value.AsNumber().value_or(-1);
    return mask.tolerance >= 0 && mask.tolerance <= 255 ? absl::OkStatus()
                                                        : value.Expected("a number from 0 to 255");
  }
  if (value.key == "flip_rows") {
    mask.flip_rows = value.AsBoolean().value_or(false);
    return value.AsBoolean() ? absl::OkStatus() : value.Expected("true or false");
  }
  return UnknownKey("A mask", value, {"file", "color", "tolerance", "bounds", "flip_rows"});
}

absl::Status SetMask(const Value& value, PlotTable& plot) {
  MaskSpec& mask = plot.mask.emplace();
  if (value.type == Value::Type::kText) return SetPath(value, mask.file);
  if (value.type == Value::Type::kTable) {
    if (value.Find("color") != nullptr || value.Find("colour") != nullptr) mask.tolerance = 0;
    for (const Value& item : value.items) VIC_RETURN_IF_ERROR(ParseMaskKey(item, mask));
  }
  if (!mask.file.empty()) return absl::OkStatus();
  return value.place.Error(
      R"(A mask needs a file, as in mask = {file = "splat.png", color = [0, 255, 0], tolerance = 64}.)");
}

absl::Status SetFilter(const Value& value, FeatureFilter& filter) {
  if (value.type != Value::Type::kTable)
    return value.Expected(R"(properties and their values, as in {name = "Lake Superior"})");
  for (const Value& property : value.items) {
    if (DepthOf(property) > 1 || ItemsOf(&property).empty() || property.type == Value::Type::kTable)
      return property.Expected("a value, or a list of values");
    for (const Value& item : ItemsOf(&property)) filter[property.key].push_back(item.text);
  }
  return absl::OkStatus();
}

absl::StatusOr<PlotTable> ParseNamed(const Value& value, const std::vector<std::string>& placements) {
  PlotTable plot = {.place = value.place};
  const std::string extension = ExtensionOf(value.text);
  if (std::ranges::count(placements, value.text) > 0) {
    plot.placement = value.text;
  } else if (extension == ".json" || extension == ".geojson") {
    VIC_RETURN_IF_ERROR(SetPolygon(value, plot));
  } else if (extension == ".png") {
    VIC_RETURN_IF_ERROR(SetMask(value, plot));
  } else {
    const std::optional<std::string> near = Suggest(value.text, placements);
    return value.place.Error(
        absl::StrCat("There is no other scatter or district \"", value.text, "\" to exclude. ",
                     near ? absl::StrCat("Did you mean \"", *near, "\"?")
                          : R"(For a file, write {polygon = "FILE"} or {mask = "FILE"}.)"));
  }
  return plot;
}

absl::StatusOr<PlotTable> ParseExclusion(const Value& value, const std::vector<std::string>& placements) {
  if (value.type == Value::Type::kText) return ParseNamed(value, placements);
  if (value.type == Value::Type::kTable) {
    for (const Value& item : value.items) {
      if (std::ranges::count(kPlotKeys, item.key) == 0)
        return UnknownKey("An exclusion", item, {kPlotKeys.begin(), kPlotKeys.end()});
    }
    return ParsePlot(value, "exclusion");
  }
  if (DepthOf(value) < 2)
    return value.Expected(R"(names, files, polygons or tables, as in ["town", {circle = [10, 20, 5]}])");
  PlotTable plot = {.place = value.place};
  VIC_RETURN_IF_ERROR(SetPolygon(value, plot));
  return plot;
}

}  // namespace

absl::StatusOr<PlotTable> ParsePlot(const Value& table, const std::string& subject) {
  const Value* shape = nullptr;
  for (const Value& value : table.items) {
    if (value.key != "polygon" && value.key != "circle" && value.key != "mask") continue;
    if (std::exchange(shape, &value) == nullptr) continue;
    return value.place.Error(absl::StrCat(
        "The ", subject,
        " takes only one of polygon, circle and mask. To cut one shape out of another, use exclude."));
  }
  if (shape == nullptr) {
    return table.place.Error(absl::StrCat(
        "The ", subject,
        " needs a polygon, a circle or a mask, as in polygon = [[0, 0], [900, 0], [900, 700]]."));
  }
  PlotTable plot = {.place = shape->place};
  const auto set = shape->key == "polygon" ? SetPolygon : shape->key == "circle" ? SetCircles : SetMask;
  VIC_RETURN_IF_ERROR(set(*shape, plot));
  if (const Value* where = table.Find("where")) {
    if (plot.geojson.empty())
      return where->place.Error(
          R"(where picks the features of a GeoJSON file, so it needs polygon = "FILE".)");
    VIC_RETURN_IF_ERROR(SetFilter(*where, plot.where));
  }
  if (const Value* crs = table.Find("crs")) {
    if (shape->key != "polygon")
      return crs->place.Error("crs names the coordinates of a polygon, and there is none.");
    if (crs->type != Value::Type::kText || crs->text.empty())
      return crs->Expected(R"("world", "terrain" or a code such as "EPSG:4326")");
    plot.crs = crs->text;
  }
  return plot;
}

absl::StatusOr<std::vector<PlotTable>> ParseExclusions(const Value& value,
                                                       const std::vector<std::string>& placements) {
  const bool one_ring = DepthOf(value) == 2;
  std::vector<PlotTable> plots;
  for (const Value& item : one_ring ? std::span(&value, 1) : ItemsOf(&value)) {
    VIC_ASSIGN_OR_RETURN(plots.emplace_back(), ParseExclusion(item, placements));
  }
  return plots;
}

}  // namespace vicinity::cli
