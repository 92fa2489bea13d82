#include "sdk/cull/src/meshes.h"

#include <cstring>
#include <glm/matrix.hpp>
#include <span>

#include "sdk/cull/src/ray_walk.h"

namespace vicinity::culling {
namespace {

constexpr uint32_t kLeafSize = 16;

uint32_t TrianglesOf(const vic_primitive& primitive) {
  return primitive.corners == 3 ? primitive.index_count / 3 : 0;
}

bool LiesWithin(const vic_primitive& primitive, uint64_t size) {
  const auto fits = [&](uint64_t offset, uint64_t bytes) { return offset <= size && bytes <= size - offset; };
  return (primitive.index_bytes == 2 || primitive.index_bytes == 4) &&
         primitive.stride >= 3 * sizeof(float) &&
         fits(primitive.vertex_offset, uint64_t{primitive.vertex_count} * primitive.stride) &&
         fits(primitive.index_offset, uint64_t{primitive.index_count} * primitive.index_bytes);
}

template <typename T>
T Read(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

class Triangles final : public RangeTrees::Items {
 public:
  explicit Triangles(const Meshes::Mesh& mesh) : mesh_(mesh) {}

  void Locate(Span span, RangeTrees::Point* points) const override {
    for (uint32_t index = span.first; index < span.end; ++index) {
      const Triangle t = mesh_.TriangleAt(index);
      const glm::vec3 sum(t[0] + t[1] + t[2]);
      *points++ = {{sum.x, sum.y, sum.z, 0}};
    }
  }
  void Bound(Span span, WideNode& node) const override {
    for (uint32_t lane = 0; lane < span.size(); ++lane) {
      const Triangle t = mesh_.TriangleAt(span.first + lane);
      const Box box = {glm::min(glm::min(t[0], t[1]), t[2]), glm::max(glm::max(t[0], t[1]), t[2])};
      node.Set(lane, SidesAround(box.centre(), box.half()));
    }
  }

 private:
  const Meshes::Mesh& mesh_;
};

Triangle Placed(const Triangle& t, const Meshes::Pose& pose) {
  return {pose.position + pose.basis * t[0], pose.position + pose.basis * t[1],
          pose.position + pose.basis * t[2]};
}

// Empty if the mesh has no tree, or is flattened so that there is no way back into its space.
std::optional<Matrix> WayIntoTree(const Meshes::Mesh& mesh, const Meshes::Pose& pose) {
  if (mesh.root == kNone) return std::nullopt;
  const Matrix& m = pose.basis;
  const double volume = glm::length(m[0]) * glm::length(m[1]) * glm::length(m[2]);
  if (!(std::abs(glm::determinant(m)) > 1e-6 * volume)) return std::nullopt;
  return glm::inverse(m);
}

}  // namespace

Triangle Meshes::Mesh::TriangleAt(uint32_t index) const {
  const vic_primitive* primitive = primitives;
  for (; index >= TrianglesOf(*primitive); ++primitive) index -= TrianglesOf(*primitive);
  const std::byte* at = data + primitive->index_offset + size_t{index} * 3 * primitive->index_bytes;
  Triangle triangle;
  for (Vector& corner : triangle) {
    const size_t vertex = primitive->index_bytes == 2 ? Read<uint16_t>(at) : Read<uint32_t>(at);
    if (vertex >= primitive->vertex_count) return {Vector(NAN), Vector(NAN), Vector(NAN)};
    corner = ToVector(
        Read<std::array<float, 3>>(data + primitive->vertex_offset + vertex * primitive->stride).data());
    at += primitive->index_bytes;
  }
  return triangle;
}

Meshes::Meshes(Memory& memory, const Kernels& kernels, uint32_t max_meshes, uint32_t max_triangles)
    : max_meshes_(max_meshes),
      max_triangles_(max_triangles),
      table_(memory, std::bit_ceil(2 * size_t{max_meshes}), Mesh{}),
      trees_(memory, kernels, max_triangles, kLeafSize) {}

Outcome Meshes::Put(const vic_id& id, const vic_asset& asset) {
  if (asset.type != VIC_ASSET_MESH) return Invalid("The asset is no mesh.");
  if (asset.primitive_count > 0 && (asset.primitives == nullptr || asset.data == nullptr))
    return Invalid("The mesh has primitives, but `primitives` or `data` is NULL.");
  const Box bounds = {ToVector(asset.min), ToVector(asset.max)};
  if (bounds.empty() || !IsSane(bounds.min) || !IsSane(bounds.max))
    return Invalid("The mesh's bounds are not finite, or `min` is above `max`.");
  uint64_t triangles = 0;
  for (const vic_primitive& primitive : std::span(asset.primitives, asset.primitive_count)) {
    if (TrianglesOf(primitive) > 0 && !LiesWithin(primitive, asset.data_size))
      return Invalid("A primitive does not lie within the mesh's data, or has a bad stride or index size.");
    triangles += TrianglesOf(primitive);
  }
  if (triangles > INT32_MAX) return Invalid("The mesh has 2^31 triangles or more.");
  if (count_ == max_meshes_ && Find(id) == nullptr)
    return Full("The scene has no room for another mesh. Raise max_meshes.");

  Remove(id);
  ++count_;
  Mesh& mesh = table_[PlaceOf(id)];
  mesh = {true,
          id,
          bounds,
          static_cast<const std::byte*>(asset.data),
          asset.primitives,
          static_cast<uint32_t>(triangles)};
  if (triangles > kLanes && triangles <= max_triangles_ - triangles_) {
    triangles_ += mesh.triangle_count;
    mesh.root = trees_.Build(Triangles(mesh), {0, mesh.triangle_count}, mesh.nodes);
  }
  return {};
}

void Meshes::Remove(const vic_id& id) {
  size_t gap = PlaceOf(id);
  if (!table_[gap].present) return;
  --count_;
  if (table_[gap].root != kNone) triangles_ -= table_[gap].triangle_count;
  trees_.Release(table_[gap].nodes);
  // Those that were pushed past the gap move back, so that no search stops short of them.
  const size_t mask = table_.size() - 1;
  for (size_t place = (gap + 1) & mask; table_[place].present; place = (place + 1) & mask) {
    if (((place - HomeOf(table_[place].id)) & mask) < ((place - gap) & mask)) continue;
    table_[gap] = table_[place];
    gap = place;
  }
  table_[gap] = {};
}

const Meshes::Mesh* Meshes::Find(const vic_id& id) const {
  const Mesh& mesh = table_[PlaceOf(id)];
  return mesh.present ? &mesh : nullptr;
}

std::optional<Meshes::Hit> Meshes::Cast(const vic_id& id, const Pose& pose, const Ray& ray,
                                        double limit) const {
  const Mesh* const mesh = Find(id);
  if (mesh == nullptr) return std::nullopt;
  std::optional<Hit> nearest;
  const auto test = [&](uint32_t index) {
    const Triangle triangle = Placed(mesh->TriangleAt(index), pose);
    const std::optional<double> distance = ray.Hit(triangle, limit);
    if (!distance) return;
    limit = *distance;
    nearest = {limit, index, FacingNormal(triangle, ray.direction)};
  };
  const std::optional<Matrix> inverse = WayIntoTree(*mesh, pose);
  if (!inverse) {
    for (uint32_t index = 0; index < mesh->triangle_count; ++index) test(index);
    return nearest;
  }
  // It starts near the mesh, where floats are precise.
  const double start =
      std::max(0.0, glm::dot(pose.position + pose.basis * mesh->bounds.centre() - ray.from, ray.direction) -
                        glm::length(TurnedExtents(pose.basis, mesh->bounds.half())));
  const Ray inner(*inverse * (ray.At(start) - pose.position), *inverse * ray.direction);
  const auto remaining = [&] { return ToLimit((limit - start) * (1 + 1e-6)); };
  float inner_limit = remaining();
  const FloatRay floats = ToFloats(inner.from, inner.inverse);
  Walk(trees_, mesh->root, {0, mesh->triangle_count}, floats, inner_limit, [&](const Entered& box) {
    test(box.item);
    inner_limit = remaining();
  });
  return nearest;
}

bool Meshes::Touches(const vic_id& id, const Pose& pose, const Shape& shape) const {
  const Mesh* const mesh = Find(id);
  if (mesh == nullptr) return false;
  const auto test = [&](uint32_t index) { return shape.Touches(Placed(mesh->TriangleAt(index), pose)); };
  if (const std::optional<Matrix> inverse = WayIntoTree(*mesh, pose)) {
    const Box box = shape.bounds().Moved(-pose.position).Transformed(*inverse);
    return trees_.Overlap(
        mesh->root, {0, mesh->triangle_count}, SidesOf(box),
        [&](uint32_t index, const WideNode& /*node*/, int /*lane*/) { return test(index); });
  }
  for (uint32_t index = 0; index < mesh->triangle_count; ++index) {
    if (test(index)) return true;
  }
  return false;
}

size_t Meshes::HomeOf(const vic_id& id) const {
  // A game's own ids may be small numbers and not hashes.
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  return ((id.high * kOdd + id.low) * kOdd >> 32) & (table_.size() - 1);
}

size_t Meshes::PlaceOf(const vic_id& id) const {
  size_t place = HomeOf(id);
  while (table_[place].present && (table_[place].id.high != id.high || table_[place].id.low != id.low))
    place = (place + 1) & (table_.size() - 1);
  return place;
}

}  // namespace vicinity::culling
