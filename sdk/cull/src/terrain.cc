#include "sdk/cull/src/terrain.h"

namespace vicinity::culling {
namespace {

// As in vic_query_ground(), a position this near to a sample is on it.
constexpr double kSnap = 1e-6;
constexpr double kMaxSample = 0x1p52;

}  // namespace

Outcome Terrain::Set(const vic_terrain* terrain) {
  if (terrain == nullptr) {
    region_size_ = 0;
    return {};
  }
  const Vector origin(terrain->origin_x, 0, terrain->origin_z);
  const Vector spacing(terrain->spacing_x, 1, terrain->spacing_z);
  const Vector first = glm::round((ToVector(terrain->min) - origin) / spacing);
  const Vector last = glm::round((ToVector(terrain->max) - origin) / spacing);
  for (const int axis : {0, 2}) {
    if (!(spacing[axis] > 0 && -kMaxSample < first[axis] && first[axis] < last[axis] &&
          last[axis] < kMaxSample))
      return Invalid("The terrain needs a spacing above 0, and finite bounds at least one cell apart.");
  }
  if (terrain->region_size < 1 || terrain->region_size > 2048)
    return Invalid("The terrain's region_size must be from 1 to 2048.");
  region_size_ = terrain->region_size;
  origin_ = origin;
  spacing_ = spacing;
  first_ = {static_cast<int64_t>(first.x), static_cast<int64_t>(first.z)};
  last_ = {static_cast<int64_t>(last.x), static_cast<int64_t>(last.z)};
  return {};
}

Outcome Terrain::Put(uint32_t slot, const vic_region& region) {
  if (region_size_ == 0)
    return {VIC_ERROR_NOT_FOUND, "The scene has no terrain. Call vic_cull_set_terrain()."};
  if (slot >= regions_.size()) return Full("The region's slot is beyond the scene's. Raise region_slots.");
  if (region.heights == nullptr || region.side != region_size_ + 1 || region.height_pitch < region.side)
    return Invalid(
        "The region needs `heights`, with region_size + 1 samples a side and a pitch of at least that.");
  const vic_region_id& id = region.id;
  const double width = std::ldexp(region_size_, std::clamp(id.level, 0, VIC_MAX_LEVELS));
  Box box = {{id.x * width, 0, id.z * width}, {(id.x + 1.0) * width, 0, (id.z + 1.0) * width}};
  if (id.level < 0 || id.level >= VIC_MAX_LEVELS || !IsSane(box.min))
    return Invalid("The region's id is beyond every terrain.");
  // One without ground is still in the tree, because it hides those above it.
  if (region.min_height <= region.max_height) {
    const double error = std::isnan(region.error) ? kInfinity : std::abs(region.error);
    const double slack = 1e-6 * std::max(std::abs(region.min_height), std::abs(region.max_height));
    box.min.y = std::fmax(region.min_height - error - slack, -1e39);
    box.max.y = std::fmin(region.max_height + error + slack, 1e39);
  }
  Remove(slot);
  ++count_;
  regions_[slot] = {.leaf = tree_.Insert(box.Grown(kSnap), slot),
                    .level = id.level,
                    .first = {int64_t{id.x} * region_size_, int64_t{id.z} * region_size_},
                    .cells = region_size_,
                    .heights = region.heights,
                    .pitch = region.height_pitch};
  return {};
}

void Terrain::Remove(uint32_t slot) {
  if (slot >= regions_.size() || regions_[slot].leaf == kNone) return;
  tree_.Remove(regions_[slot].leaf);
  regions_[slot] = {};
  --count_;
}

std::optional<Terrain::Hit> Terrain::Cast(const Ray& ray, double limit) const {
  if (region_size_ == 0) return std::nullopt;
  const Ray scaled(ToSamples(ray.from), ray.direction / spacing_);
  if (std::abs(scaled.direction.x) + std::abs(scaled.direction.z) < 1e-20) return CastUpright(scaled, limit);
  std::optional<Hit> nearest;
  tree_.Cast(scaled, limit, [&](uint32_t slot, double /*entry*/) {
    const std::optional<Hit> hit = CastAcross(slot, scaled, limit);
    if (!hit) return;
    nearest = hit;
    limit = hit->distance;
  });
  return nearest;
}

Terrain::Pair Terrain::CellsAlong(const Region& region, int axis, double low, double high) const {
  const auto cell = [&](double sample) {
    return static_cast<int64_t>(std::floor(std::clamp(sample, -kMaxSample, kMaxSample))) >> region.level;
  };
  return {std::max({cell(low - kSnap), region.first[axis], first_[axis] >> region.level}),
          std::min({cell(high + kSnap), region.first[axis] + region.cells - 1,
                    (last_[axis] - 1) >> region.level})};
}

double Terrain::EdgeOf(const Region& region, int axis, int64_t cell) const {
  return static_cast<double>(std::clamp(cell << region.level, first_[axis], last_[axis]));
}

std::array<Triangle, 2> Terrain::TrianglesOf(const Region& region, const Pair& cell) const {
  const auto corner = [&](int64_t x, int64_t z) {
    const float height = region.heights[(z - region.first[1]) * region.pitch + (x - region.first[0])];
    return Vector(EdgeOf(region, 0, x), height, EdgeOf(region, 1, z));
  };
  const auto [x, z] = cell;
  const Vector start = corner(x, z);
  const Vector end = corner(x + 1, z + 1);
  return {{{start, corner(x + 1, z), end}, {start, corner(x, z + 1), end}}};
}

uint32_t Terrain::FinestAt(const Vector& point) const {
  uint32_t finest = kNone;
  tree_.Overlap({{point.x, -kInfinity, point.z}, {point.x, kInfinity, point.z}}, [&](uint32_t slot) {
    if (finest == kNone || regions_[slot].level < regions_[finest].level) finest = slot;
  });
  return finest;
}

bool Terrain::IsCovered(const Region& region, const Vector& point) const {
  const uint32_t finest = region.level == 0 ? kNone : FinestAt(point);
  return finest != kNone && regions_[finest].level < region.level;
}

// This follows vic_query_ground() to the letter: a sample or an edge between holes is ground, though no
// triangle.
std::optional<Terrain::Hit> Terrain::CastUpright(const Ray& ray, double limit) const {
  Vector point = ray.from;
  for (int axis = 0; axis < 2; ++axis) {
    double& sample = point[2 * axis];
    if (std::abs(sample - std::round(sample)) < kSnap) sample = std::round(sample);
    if (sample < static_cast<double>(first_[axis]) || sample > static_cast<double>(last_[axis]))
      return std::nullopt;
  }
  const uint32_t slot = FinestAt(point);
  if (slot == kNone) return std::nullopt;
  const Region& region = regions_[slot];
  const Pair columns = CellsAlong(region, 0, point.x, point.x);
  const Pair rows = CellsAlong(region, 1, point.z, point.z);
  if (columns[0] > columns[1] || rows[0] > rows[1]) return std::nullopt;

  const std::array<Triangle, 2> triangles = TrianglesOf(region, {columns[1], rows[1]});
  const Vector& start = triangles[0][0];
  const double u = (point.x - start.x) / (triangles[0][2].x - start.x);
  const double v = (point.z - start.z) / (triangles[0][2].z - start.z);
  const Triangle& triangle = triangles[u >= v ? 0 : 1];
  const Vector weights(1 - std::max(u, v), std::abs(u - v), std::min(u, v));
  double height = 0;
  for (int corner = 0; corner < 3; ++corner)
    height += weights[corner] > 0 ? weights[corner] * triangle[corner].y : 0;
  const double distance = (height - point.y) / ray.direction.y;
  if (!(distance >= 0 && distance <= limit)) return std::nullopt;
  const Vector normal = NormalOf(triangle, ray);
  return Hit{slot, region.level, distance, std::isnan(normal.y) ? -ray.direction : normal};
}

// Takes one row of cells at a time, along the axis on which the ray is fastest.
std::optional<Terrain::Hit> Terrain::CastAcross(uint32_t slot, const Ray& ray, double limit) const {
  const Region& region = regions_[slot];
  const auto [entry, exit] = ray.Clip(tree_[region.leaf].box, limit);
  const int along = std::abs(ray.direction.x) >= std::abs(ray.direction.z) ? 0 : 1;
  const int across = 1 - along;
  const auto cells = [&](int axis, double from, double to) {
    const auto [low, high] = std::minmax({ray.At(from)[2 * axis], ray.At(to)[2 * axis]});
    return CellsAlong(region, axis, low, high);
  };
  const Pair rows = cells(along, entry, exit);
  std::optional<Hit> nearest;
  for (int64_t step = 0; step <= rows[1] - rows[0] && !nearest; ++step) {
    Pair cell{};
    cell[along] = ray.direction[2 * along] > 0 ? rows[0] + step : rows[1] - step;
    const auto reaches = [&](double edge) { return (edge - ray.from[2 * along]) * ray.inverse[2 * along]; };
    const double a = reaches(EdgeOf(region, along, cell[along]) - kSnap);
    const double b = reaches(EdgeOf(region, along, cell[along] + 1) + kSnap);
    const double from = std::max(entry, std::min(a, b));
    const double to = std::min(exit, std::max(a, b));
    const double lowest = std::min(ray.At(from).y, ray.At(to).y) - kSnap;
    const Pair columns = cells(across, from, to);
    for (cell[across] = columns[0]; cell[across] <= columns[1]; ++cell[across]) {
      const float* upper =
          region.heights + (cell[1] - region.first[1]) * region.pitch + (cell[0] - region.first[0]);
      const float* lower = upper + region.pitch;
      if (upper[0] < lowest && upper[1] < lowest && lower[0] < lowest && lower[1] < lowest) continue;
      for (const Triangle& triangle : TrianglesOf(region, cell)) {
        const std::optional<double> distance = ray.Hit(triangle, limit);
        if (!distance || IsCovered(region, ray.At(*distance))) continue;
        limit = *distance;
        nearest = {slot, region.level, limit, NormalOf(triangle, ray)};
      }
    }
  }
  return nearest;
}

Vector Terrain::NormalOf(const Triangle& triangle, const Ray& ray) const {
  return FacingNormal(
      {Vector(0), (triangle[1] - triangle[0]) * spacing_, (triangle[2] - triangle[0]) * spacing_},
      ray.direction * spacing_);
}

std::optional<Vector> Terrain::Touch(const Region& region, const Box& box, const Shape& shape,
                                     const Vector& centre) const {
  const Pair columns = CellsAlong(region, 0, box.min.x, box.max.x);
  const Pair rows = CellsAlong(region, 1, box.min.z, box.max.z);
  const Vector offset = origin_ - centre;
  for (int64_t z = rows[0]; z <= rows[1]; ++z) {
    for (int64_t x = columns[0]; x <= columns[1]; ++x) {
      for (const Triangle& t : TrianglesOf(region, {x, z})) {
        const auto [low, high] = std::minmax({t[0].y, t[1].y, t[2].y});
        if (low > box.max.y || high < box.min.y) continue;
        const Triangle placed = {offset + t[0] * spacing_, offset + t[1] * spacing_,
                                 offset + t[2] * spacing_};
        if (shape.Touches(placed) && !IsCovered(region, (t[0] + t[2]) * 0.5)) return centre + placed[0];
      }
    }
  }
  return std::nullopt;
}

}  // namespace vicinity::culling
