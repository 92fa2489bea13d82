#include "sdk/cull/src/scene.h"

#include <span>
#include <utility>

namespace vicinity::culling {
namespace {

class Instances final : public RangeTrees::Items {
 public:
  Instances(const vic_instance* instances, const vic_run& run)
      : instances_(instances),
        centre_((ToVector(run.min) + ToVector(run.max)) * 0.5),
        half_((ToVector(run.max) - ToVector(run.min)) * 0.5) {}

  void Locate(Span span, RangeTrees::Point* points) const override {
    for (const vic_instance& instance : std::span(instances_ + span.first, span.size()))
      *points++ = {{instance.position[0], instance.position[1], instance.position[2], 0}};
  }
  void Bound(Span span, WideNode& node) const override {
    for (uint32_t lane = 0; lane < span.size(); ++lane) {
      const vic_instance& instance = instances_[span.first + lane];
      const glm::mat3 turn = Rotation<float>(instance.orientation);
      const glm::vec3 position(instance.position[0], instance.position[1], instance.position[2]);
      node.Set(lane, SidesAround(position + turn * (centre_ * instance.scale),
                                 TurnedExtents(turn, half_ * std::abs(instance.scale))));
      if (WideNode::HasId(lane)) node.SetId(lane, instance.id);
    }
  }

 private:
  const vic_instance* instances_;
  glm::vec3 centre_;
  glm::vec3 half_;
};

bool IsBox(const float* min, const float* max) {
  return IsSane(ToVector(min)) && IsSane(ToVector(max)) && !Box{ToVector(min), ToVector(max)}.empty();
}

Outcome CheckRuns(const vic_batch& batch) {
  if (!IsSane(ToVector(batch.position))) return Invalid("The batch's position is not finite.");
  if ((batch.run_count > 0 && batch.runs == nullptr) ||
      (batch.instance_count > 0 && batch.instances == nullptr))
    return Invalid("The batch counts runs or instances, but points at none.");
  if (batch.primitive_count > 0 && !IsBox(batch.min, batch.max))
    return Invalid("The merged batch's bounds are not finite, or `min` is above `max`.");
  if (batch.instance_count > INT32_MAX) return Invalid("The batch has 2^31 instances or more.");
  for (const vic_run& run : std::span(batch.runs, batch.run_count)) {
    if (uint64_t{run.first} + run.count > batch.instance_count)
      return Invalid("A run reaches past the batch's instances.");
    if (run.lods == nullptr || run.lod_count <= batch.lod || run.lod_count > VIC_CULL_MAX_LODS)
      return Invalid("A run lacks the batch's LOD, or has more than VIC_CULL_MAX_LODS.");
    if (!IsBox(run.min, run.max)) return Invalid("A run's bounds are not finite, or `min` is above `max`.");
    for (uint32_t lod = 0; lod < run.lod_count; ++lod) {
      if (!(run.lods[lod].distance >= (lod == 0 ? 0 : run.lods[lod - 1].distance)))
        return Invalid("The distances of a run's LODs are negative, NaN or out of order.");
    }
  }
  return {};
}

// The box in the world, with room for the rounding of its corners there.
Box WorldBounds(const Entry& entry) {
  const Box box = entry.bounds.Moved(entry.position);
  return box.Grown(1e-15 * (glm::length(box.min) + glm::length(box.max)));
}

}  // namespace

Scene::Scene(const vic_cull_scene_options& options)
    : options_(options),
      memory_(options.allocator),
      kernels_(ChooseKernels()),
      entries_(memory_, size_t{options.batch_slots} + options.object_slots, Entry{}),
      batches_(memory_, options.batch_slots),
      wide_batches_(memory_, batches_),
      objects_(memory_, options.object_slots),
      instances_(memory_, kernels_, options.max_instances, options.leaf_size),
      meshes_(memory_, kernels_, options.max_meshes, options.max_triangles),
      terrain_(memory_, options.region_slots) {}

Outcome Scene::PutBatch(uint32_t slot, const vic_batch& batch) {
  if (slot >= options_.batch_slots) return Full("The batch's slot is beyond the scene's. Raise batch_slots.");
  Entry entry = {.kind = VIC_CULL_STAND_IN, .slot = slot};
  if (batch.area != nullptr && *batch.area != '\0') {
    const Outcome placed = Place(batch.mesh, batch.position, Rotation(batch.orientation), entry);
    if (!placed.ok()) return placed;
  } else {
    if (const Outcome checked = CheckRuns(batch); !checked.ok()) return checked;
    uint64_t room = 0;
    for (const vic_run& run : std::span(batch.runs, batch.run_count))
      room += uint64_t{run.count} + RangeTrees::kItemsPerTree;
    if (room_taken_ - entries_[slot].room + room > options_.max_instances)
      return Full("The scene has no room for the batch's instances. Raise max_instances.");
    entry = {.kind = batch.primitive_count > 0 ? VIC_CULL_MERGED : VIC_CULL_INSTANCED,
             .slot = slot,
             .position = ToVector(batch.position),
             .lod = batch.lod,
             .runs = batch.runs,
             .instances = batch.instances,
             .run_count = batch.run_count,
             .instance_count = batch.instance_count,
             .room = static_cast<uint32_t>(room)};
    if (entry.kind == VIC_CULL_MERGED) entry.bounds = {ToVector(batch.min), ToVector(batch.max)};
  }
  RemoveBatch(slot);
  BuildRuns(entry);
  entry.revision = ++revision_;
  entries_[slot] = entry;
  room_taken_ += entry.room;
  ++batch_count_;
  return ShowBatch(slot, batch.shown != 0);
}

Outcome Scene::ShowBatch(uint32_t slot, bool shown) {
  if (slot >= options_.batch_slots || entries_[slot].kind == 0)
    return {VIC_ERROR_NOT_FOUND, "The scene has no batch in that slot."};
  Entry& entry = entries_[slot];
  if (shown && entry.leaf == kNone && !entry.bounds.empty())
    entry.leaf = batches_.Insert(WorldBounds(entry), slot);
  if (!shown && entry.leaf != kNone) batches_.Remove(std::exchange(entry.leaf, kNone));
  wide_batches_.Follow();
  return {};
}

void Scene::RemoveBatch(uint32_t slot) {
  if (!ShowBatch(slot, false).ok()) return;
  instances_.Release(entries_[slot].nodes);
  room_taken_ -= entries_[slot].room;
  entries_[slot] = {};
  --batch_count_;
}

Outcome Scene::PutObject(uint32_t slot, const vic_cull_object& object) {
  if (slot >= options_.object_slots)
    return Full("The object's slot is beyond the scene's. Raise object_slots.");
  Matrix basis(ToVector(object.basis), ToVector(object.basis + 3), ToVector(object.basis + 6));
  if (basis == Matrix(0.0)) basis = Matrix(1.0);
  const uint32_t index = options_.batch_slots + slot;
  Entry entry = {.kind = VIC_CULL_OBJECT, .slot = slot, .leaf = entries_[index].leaf, .id = object.id};
  const Outcome placed = Place(object.mesh, object.position, Rotation(object.orientation) * basis, entry);
  if (!placed.ok()) return placed;

  const Box box = WorldBounds(entry);
  if (entry.leaf != kNone && objects_[entry.leaf].box.Contains(box)) {
    objects_.Touch(entry.leaf);
  } else {
    RemoveObject(slot);
    entry.leaf = objects_.Insert(box.Grown(options_.object_margin), index);
    ++object_count_;
  }
  entry.revision = ++revision_;
  entries_[index] = entry;
  return {};
}

void Scene::RemoveObject(uint32_t slot) {
  if (slot >= options_.object_slots) return;
  Entry& entry = entries_[options_.batch_slots + slot];
  if (entry.kind == 0) return;
  objects_.Remove(entry.leaf);
  entry = {};
  --object_count_;
}

vic_cull_stats Scene::stats() const {
  return {.batches = batch_count_,
          .objects = object_count_,
          .regions = terrain_.count(),
          .meshes = meshes_.count(),
          .instances = room_taken_,
          .triangles = meshes_.triangles(),
          .reserved_bytes = memory_.bytes(),
          .tree_writes = batches_.writes() + objects_.writes()};
}

Outcome Scene::Place(const vic_id& mesh, const vic_vec3& position, const Matrix& basis, Entry& entry) const {
  if (!IsSane(ToVector(position)) || !IsSane(basis))
    return Invalid("The position, the orientation or the basis is not finite.");
  const Meshes::Mesh* const found = meshes_.Find(mesh);
  if (found == nullptr)
    return {VIC_ERROR_NOT_FOUND, "The mesh of the stand-in or the object is not in the scene. Put it first."};
  entry.position = ToVector(position);
  entry.mesh = mesh;
  entry.basis = basis;
  // A ray along a side of the box must still reach the triangles there.
  entry.bounds = found->bounds.Transformed(basis).Grown(1e-9);
  return {};
}

void Scene::BuildRuns(Entry& entry) {
  if (entry.run_count == 0) return;
  uint32_t* link = &entry.head;
  for (uint32_t first = 0; first < entry.run_count; first += kLanes) {
    *link = instances_.Add(entry.nodes);
    WideNode& head = instances_[*link];
    for (uint32_t run = first; run < std::min(first + kLanes, entry.run_count); ++run) {
      if (entry.runs[run].count == 0) continue;
      const Instances items(entry.instances, entry.runs[run]);
      head.children[run - first] = instances_.Build(items, entry.SpanOf(run), entry.nodes);
      head.Set(run - first, instances_.BoundsOf(head.children[run - first]));
    }
    link = &head.next;
  }
  const Sides sides = instances_.BoundsOf(entry.head);
  entry.bounds = entry.bounds.Joined({ToVector(sides.data()), ToVector(sides.data() + 3)});
}

}  // namespace vicinity::culling
