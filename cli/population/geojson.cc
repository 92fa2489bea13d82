#include "cli/population/geojson.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/import/formats/file_checks.h"
#include "cli/objects/text_reader.h"
#include "cli/output.h"
#include "cli/suggestion.h"
#include "proto/object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using Node = nlohmann::json;

constexpr uint64_t kMaxBytes = 256 << 20;
constexpr int kMaxDepth = 16;
constexpr size_t kMaxShownBytes = 200;

absl::Status Fault(const std::string& message) { return absl::InvalidArgumentError(message); }

// Null if there is none, also in what is no object.
const Node& Member(const Node& node, const std::string& name) {
  static const Node none;
  const auto found = node.find(name);
  return found != node.end() ? *found : none;
}

// Empty for a list or an object.
std::string TextOf(const Node& node) {
  if (node.is_structured() || node.is_null()) return "";
  return node.is_string() ? node.get<std::string>() : node.dump();
}

absl::StatusOr<Node> Parse(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<TextReader> reader, TextReader::Open(path, ""));
  std::string text;
  for (; !reader->AtEnd(); reader->Advance()) text += reader->Peek();
  if (!reader->status().ok())
    return LineError(reader->line(), "This is not UTF-8 text. Save the file as GeoJSON, in UTF-8.");
  try {
    return Node::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Node::exception& error) {
    const std::string_view message = error.what();
    return Fault(
        absl::StrCat("This is not JSON: ", PlainText(message.substr(message.find(' ') + 1), kMaxShownBytes),
                     ". Save the shapes as GeoJSON, as with `ogr2ogr shapes.geojson FILE`."));
  }
}

absl::StatusOr<std::string> SystemOf(const Node& crs) {
  if (crs.is_null() || crs.is_string()) return TextOf(crs);
  const Node& properties = Member(crs, "properties");
  if (std::string name = TextOf(Member(properties, "name")); !name.empty()) return name;
  if (const std::string code = TextOf(Member(properties, "code")); !code.empty()) return "EPSG:" + code;
  return Fault(
      R"(Its "crs" gives no name. Take it out, and name the system in the recipe: crs = "EPSG:4326".)");
}

absl::StatusOr<Shapes::Ring> ReadRing(const Node& positions, const std::string& name) {
  const auto is_coordinate = [](const Node& number) {
    return number.is_number() && std::abs(number.get<double>()) <= kMaxCoordinate;
  };
  Shapes::Ring ring;
  for (const Node& position : positions) {
    if (!position.is_array() || position.size() < 2 || !is_coordinate(position[0]) ||
        !is_coordinate(position[1])) {
      return Fault(
          absl::StrCat("Corner ", ring.size() + 1, " of a ring of ", name,
                       " is not two numbers within 1e10. A Polygon's coordinates are written as "
                       "[[[0, 0], [9, 0], [9, 7], [0, 0]]], and a MultiPolygon's are a list of those."));
    }
    ring.emplace_back(position[0].get<double>(), position[1].get<double>());
  }
  return ring;
}

bool Equals(const Node& value, const std::string& wanted) {
  double number = 0;
  if (value.is_number()) return absl::SimpleAtod(wanted, &number) && number == value.get<double>();
  return value.is_primitive() && TextOf(value) == wanted;
}

class Collector {
 public:
  explicit Collector(const FeatureFilter& filter) : filter_(filter) {}

  // `passed` says that the filter has no more to ask of it.
  absl::Status Add(const Node& node, const std::string& name, bool passed, int depth) {
    if (depth > kMaxDepth) return Fault("Its collections are nested too deeply.");
    const std::string type = TextOf(Member(node, "type"));
    const auto is = [&](const char* wanted) { return absl::EqualsIgnoreCase(type, wanted); };
    if (is("Feature")) {
      const Node& geometry = Member(node, "geometry");
      const Node& properties = Member(node, "properties");
      if (!Passes(properties) || geometry.is_null()) return absl::OkStatus();
      const std::string label = PlainText(TextOf(Member(properties, "name")), kMaxShownBytes);
      return Add(geometry, label.empty() ? name : absl::StrCat(name, " (", label, ")"), true, depth + 1);
    }
    if (is("FeatureCollection") || is("GeometryCollection")) {
      const bool features = is("FeatureCollection");
      size_t number = 0;
      for (const Node& member : Member(node, features ? "features" : "geometries")) {
        VIC_RETURN_IF_ERROR(
            Add(member, features ? absl::StrCat("feature ", ++number) : name, passed, depth + 1));
      }
      return absl::OkStatus();
    }
    if (is("Point") || is("MultiPoint") || is("LineString") || is("MultiLineString")) {
      others_ += passed ? 1 : 0;
      return absl::OkStatus();
    }
    if (!is("Polygon") && !is("MultiPolygon")) {
      return Fault(absl::StrCat("The \"type\" of ", depth == 0 ? "the file" : name, " is \"",
                                PlainText(type, kMaxShownBytes),
                                "\", and not Polygon, MultiPolygon, Feature, FeatureCollection or "
                                "GeometryCollection. Save the shapes as GeoJSON."));
    }
    if (!passed) return absl::OkStatus();
    const Node& coordinates = Member(node, "coordinates");
    if (!coordinates.is_array())
      return Fault(absl::StrCat("There is no list of \"coordinates\" in ", name, "."));
    if (is("Polygon")) return AddPolygon(coordinates, name);
    for (const Node& part : coordinates) VIC_RETURN_IF_ERROR(AddPolygon(part, name));
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Shapes::Polygon>> Finish() {
    if (!polygons_.empty()) return std::move(polygons_);
    if (others_ > 0)
      return Fault(
          "It has only points and lines there, which cover no ground. Draw polygons, or buffer them.");
    return Fault(filter_.empty() ? "It has no polygon." : "No polygon's feature matches `where`." + Advice());
  }

  size_t others() const { return others_; }

 private:
  absl::Status AddPolygon(const Node& rings, const std::string& name) {
    if (rings.empty()) return absl::OkStatus();
    Shapes::Polygon& polygon = polygons_.emplace_back(Shapes::Polygon{.name = name});
    for (const Node& ring : rings) {
      VIC_ASSIGN_OR_RETURN(polygon.rings.emplace_back(), ReadRing(ring, name));
    }
    return absl::OkStatus();
  }

  bool Passes(const Node& properties) {
    if (properties.is_object() && !filter_.empty()) {
      for (const auto& [key, value] : properties.items()) {
        std::set<std::string>& values = seen_[key];
        if (filter_.contains(key)) values.insert(TextOf(value));
      }
    }
    return std::ranges::all_of(filter_, [&](const auto& test) {
      const Node& value = Member(properties, test.first);
      return std::ranges::any_of(test.second,
                                 [&](const std::string& wanted) { return Equals(value, wanted); });
    });
  }

  std::string Advice() const {
    const auto suggest = [](const std::string& typed, const std::vector<std::string>& known) {
      if (const std::optional<std::string> near = Suggest(typed, known))
        return absl::StrCat(" Did you mean \"", *near, "\"?");
      if (known.empty()) return std::string();
      return absl::StrCat(" There are: ", PlainText(absl::StrJoin(known, ", "), kMaxShownBytes), ".");
    };
    std::vector<std::string> keys;
    keys.reserve(seen_.size());
    for (const auto& [key, values] : seen_) keys.push_back(key);
    for (const auto& [key, wanted] : filter_) {
      const auto found = seen_.find(key);
      if (found == seen_.end())
        return absl::StrCat(" None has the property \"", key, "\".", suggest(key, keys));
      if (found->second.contains(wanted[0])) continue;
      return absl::StrCat(" None has ", key, " = \"", wanted[0], "\".",
                          suggest(wanted[0], {found->second.begin(), found->second.end()}));
    }
    return "";
  }

  const FeatureFilter& filter_;
  std::vector<Shapes::Polygon> polygons_;
  size_t others_ = 0;  // Points and lines.
  // Every property, with the values of those that the filter names.
  std::map<std::string, std::set<std::string>> seen_;
};

absl::StatusOr<Shapes> Read(const std::string& path, const FeatureFilter& filter, size_t& others) {
  VIC_ASSIGN_OR_RETURN(const Node top, Parse(path));
  Collector collector(filter);
  VIC_RETURN_IF_ERROR(collector.Add(top, "the polygon", filter.empty(), 0));
  others = collector.others();
  Shapes shapes;
  VIC_ASSIGN_OR_RETURN(shapes.polygons, collector.Finish());
  const Node& crs = Member(top, "crs");
  VIC_ASSIGN_OR_RETURN(shapes.crs, SystemOf(crs.is_null() ? Member(Member(top, "geometry"), "crs") : crs));
  return shapes;
}

}  // namespace

absl::StatusOr<Shapes> ReadGeoJson(const std::string& path, const FeatureFilter& filter,
                                   std::vector<std::string>& warnings) {
  VIC_ASSIGN_OR_RETURN(const uint64_t size, CheckFile(path));
  if (size > kMaxBytes) {
    return Fault(absl::StrCat(path, " has ", FormatBytes(size), ", and the limit is ", FormatBytes(kMaxBytes),
                              ". Cut it to the terrain, as with `ogr2ogr -clipsrc`."));
  }
  size_t others = 0;
  absl::StatusOr<Shapes> shapes = Read(path, filter, others);
  if (!shapes.ok()) return Fault(absl::StrCat(path, ": ", shapes.status().message()));
  if (others > 0) {
    warnings.push_back(absl::StrCat(path, ": Points and lines cover no ground, so it is read without ",
                                    FormatCount(others, "such shape"), "."));
  }
  return shapes;
}

}  // namespace vicinity::cli
