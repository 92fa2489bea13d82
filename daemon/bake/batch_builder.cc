#include "daemon/bake/batch_builder.h"

#include <algorithm>
#include <cstring>
#include <glm/gtc/quaternion.hpp>
#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "proto/batch.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

constexpr uint64_t kMostMergedBytes = 32 << 20;
// The origin's Y is a multiple of this, so that an edit seldom moves it.
constexpr double kOriginStep = 1024;

uint32_t Spread(uint32_t bits) {
  bits = (bits | bits << 8) & 0x00FF00FF;
  bits = (bits | bits << 4) & 0x0F0F0F0F;
  bits = (bits | bits << 2) & 0x33333333;
  return (bits | bits << 1) & 0x55555555;
}

// By model, and then in Z-order.
std::vector<const Instance*> Sorted(std::span<const Instance> instances, const MapRect& square) {
  std::vector<std::tuple<uint64_t, uint64_t, const Instance*>> keyed;
  keyed.reserve(instances.size());
  for (const Instance& instance : instances) {
    const glm::uvec2 cell(glm::clamp((OnMap(instance.position) - square.min) / square.size(), 0.0, 1.0) *
                          65535.0);
    keyed.emplace_back(uint64_t{instance.model} << 32 | Spread(cell[0]) | Spread(cell[1]) << 1, instance.id,
                       &instance);
  }
  std::ranges::sort(keyed);
  std::vector<const Instance*> sorted(keyed.size());
  std::ranges::transform(keyed, sorted.begin(), [](const auto& each) { return std::get<2>(each); });
  return sorted;
}

glm::mat3 RotationOf(const PackedInstance& instance) {
  const auto& [x, y, z, w] = instance.orientation;
  return glm::mat3_cast(glm::quat(w, x, y, z));
}

glm::vec3 PositionOf(const PackedInstance& instance) {
  return {instance.position[0], instance.position[1], instance.position[2]};
}

Box BoundsOf(const PackedInstance& instance, const Box& model) {
  const glm::dmat3 basis(RotationOf(instance) * instance.scale);
  const glm::dvec3 centre = glm::dvec3(PositionOf(instance)) + basis * ((model.min + model.max) / 2.0);
  const glm::dvec3 half = glm::dmat3(glm::abs(basis[0]), glm::abs(basis[1]), glm::abs(basis[2])) *
                          ((model.max - model.min) / 2.0);
  // A millimetre more makes up for the rounding to floats.
  return {centre - half - 1e-3, centre + half + 1e-3};
}

// The primitives that one draw call can take, each with its run.
struct Draw {
  std::vector<std::pair<int, const v1::Primitive*>> sources;
  uint64_t vertices = 0;
  uint64_t indices = 0;
};

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

template <typename T>
void Store(const T& value, char* bytes) {
  std::memcpy(bytes, &value, sizeof(value));
}

// Appends copies of a primitive to `merged`, whose counts say how much of it is filled.
void AddCopies(const v1::Primitive& source, const std::string& mesh,
               std::span<const PackedInstance> instances, v1::Primitive& merged, std::string& data) {
  const size_t stride = VertexStride(source.attributes());
  const size_t bytes = source.vertex_count() * stride;
  const std::array directions = {AttributeOffset(source.attributes(), kNormal),
                                 AttributeOffset(source.attributes(), kTangent)};
  std::vector<uint32_t> indices(source.index_count());
  for (size_t i = 0; i < indices.size(); ++i) {
    const char* index = &mesh[source.index_offset() + i * source.index_bytes()];
    indices[i] = source.index_bytes() == 2 ? Load<uint16_t>(index) : Load<uint32_t>(index);
  }
  const bool wide = merged.index_bytes() == 4;
  for (const PackedInstance& instance : instances) {
    const glm::mat3 rotation = RotationOf(instance);
    const uint32_t base = merged.vertex_count();
    char* const vertices = &data[merged.vertex_offset() + base * stride];
    std::memcpy(vertices, &mesh[source.vertex_offset()], bytes);
    for (char* vertex = vertices; vertex < vertices + bytes; vertex += stride) {
      Store(PositionOf(instance) + rotation * Load<glm::vec3>(vertex) * instance.scale, vertex);
      for (const uint32_t offset : directions) {
        if (offset != 0) Store(rotation * Load<glm::vec3>(vertex + offset), vertex + offset);
      }
    }
    char* next = &data[merged.index_offset() + size_t{merged.index_count()} * merged.index_bytes()];
    for (const uint32_t index : indices) {
      wide ? Store(base + index, next) : Store(static_cast<uint16_t>(base + index), next);
      next += wide ? 4 : 2;
    }
    merged.set_vertex_count(base + source.vertex_count());
    merged.set_index_count(merged.index_count() + source.index_count());
  }
}

// Adds a primitive, still empty, for each draw call, and returns what goes into them. `size` grows to hold
// them.
std::vector<Draw> LayOutMerged(std::span<const ModelAssets* const> models, v1::Batch& header,
                               uint64_t& size) {
  std::map<std::tuple<ItemKey, uint32_t, uint32_t>, Draw> by_look;
  for (int run = 0; run < header.runs_size(); ++run) {
    for (const v1::Primitive& source : models[run]->meshes[header.lod()].mesh().primitives()) {
      Draw& draw = by_look[{FromProto(source.material()), source.attributes(), source.corners()}];
      draw.sources.emplace_back(run, &source);
      draw.vertices += uint64_t{source.vertex_count()} * header.runs(run).count();
      draw.indices += uint64_t{source.index_count()} * header.runs(run).count();
    }
  }
  std::vector<Draw> draws;
  for (auto& [look, draw] : by_look) {
    v1::Primitive& merged = *header.add_primitives() = *draw.sources[0].second;
    merged.clear_vertex_count();
    merged.clear_index_count();
    merged.set_index_bytes(draw.vertices <= UINT16_MAX ? 2 : 4);
    merged.set_vertex_offset(size);
    merged.set_index_offset(size += draw.vertices * VertexStride(merged.attributes()));
    size += (draw.indices * merged.index_bytes() + 3) / 4 * 4;
    draws.push_back(std::move(draw));
  }
  return draws;
}

}  // namespace

double ModelAssets::InstanceBytes(uint32_t lod) const {
  double bytes = sizeof(PackedInstance);
  if (!model->lods(static_cast<int>(lod)).merged()) return bytes;
  for (const v1::Primitive& primitive : meshes[lod].mesh().primitives())
    bytes +=
        1.0 * primitive.vertex_count() * VertexStride(primitive.attributes()) + 4.0 * primitive.index_count();
  return bytes;
}

absl::StatusOr<BuiltBatch> BuildBatch(std::span<const Instance> instances, const MapRect& square,
                                      uint32_t lod, std::span<const ModelAssets> models,
                                      absl::FunctionRef<absl::StatusOr<std::string>(const v1::Asset&)> read) {
  const std::vector<const Instance*> sorted = Sorted(instances, square);
  const double height =
      sorted.empty() ? 0 : std::round(sorted[0]->position.y / kOriginStep) * kOriginStep + 0.0;
  const glm::dvec3 origin(square.centre()[0], height, square.centre()[1]);
  BuiltBatch batch;
  v1::Batch& header = batch.header;
  header.set_lod(lod);
  *header.mutable_origin() = ToProto(origin);
  if (sorted.empty()) return batch;

  std::vector<PackedInstance> packed;
  std::vector<const ModelAssets*> used;  // One for each run.
  Box bounds;
  for (const Instance* instance : sorted) {
    const ModelAssets& model = models[instance->model];
    if (used.empty() || used.back() != &model) {
      used.push_back(&model);
      v1::Batch::Run& run = *header.add_runs();
      run.set_model(model.model->name());
      run.set_first(packed.size());
      *run.mutable_lods() = model.model->lods();
      *run.mutable_min() = ToProto(model.bounds.min);
      *run.mutable_max() = ToProto(model.bounds.max);
    }
    const glm::vec3 position(instance->position - origin);
    packed.push_back(
        {instance->id, {position.x, position.y, position.z}, instance->scale, instance->orientation});
    bounds = bounds.Union(BoundsOf(packed.back(), model.bounds));
    v1::Batch::Run& run = *header.mutable_runs()->rbegin();
    run.set_count(run.count() + 1);
  }
  *header.mutable_min() = ToProto(bounds.min);
  *header.mutable_max() = ToProto(bounds.max);

  uint64_t size = packed.size() * sizeof(PackedInstance);
  const v1::Lod& settings = header.runs(0).lods(static_cast<int>(lod));
  const std::vector<Draw> draws = settings.merged() ? LayOutMerged(used, header, size) : std::vector<Draw>();
  // Squares are sized for the recipe, and a game may put any number of instances in one.
  const bool sized_by_user = settings.min_extent() > 0 || settings.min_count() > 0;
  const bool merged = settings.merged() && size <= (sized_by_user ? kMaxBatchBytes : kMostMergedBytes);
  if (!merged) {
    header.clear_primitives();
    size = packed.size() * sizeof(PackedInstance);
  }
  if (size > kMaxBatchBytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("its ", packed.size(), " instances take ", FormatBytes(size), " at LOD ", lod,
                     ", and the limit is ", FormatBytes(kMaxBatchBytes), ". Give the model \"",
                     header.runs(0).model(), "\" a shorter distance."));
  }
  header.set_size(size);
  batch.data.resize(size);
  std::memcpy(batch.data.data(), packed.data(), packed.size() * sizeof(PackedInstance));
  std::vector<std::string> meshes;
  for (size_t run = 0; merged && run < used.size(); ++run) {
    VIC_ASSIGN_OR_RETURN(meshes.emplace_back(), read(used[run]->meshes[lod]));
  }
  for (int index = 0; index < header.primitives_size(); ++index) {
    for (const auto& [run, source] : draws[index].sources)
      AddCopies(*source, meshes[run],
                std::span(packed).subspan(header.runs(run).first(), header.runs(run).count()),
                *header.mutable_primitives(index), batch.data);
  }
  return batch;
}

}  // namespace vicinity
