#include "sdk/cull/src/queries.h"

#include "sdk/cull/src/ray_walk.h"

namespace vicinity::culling {
namespace {

// Relative to `zero`.
Meshes::Pose PoseOf(const Entry& entry, uint32_t index, const Vector& zero) {
  const vic_instance& instance = entry.instances[index];
  return {entry.position - zero + ToVector(instance.position),
          Rotation(instance.orientation) * static_cast<double>(instance.scale)};
}

const vic_id& MeshOf(const Entry& entry, uint32_t run) { return entry.runs[run].lods[entry.lod].mesh; }

vic_cull_hit HitOn(const Entry& entry, uint32_t run, uint32_t instance, uint64_t instance_id) {
  return {.kind = entry.kind,
          .slot = entry.slot,
          .run = run,
          .instance = instance,
          .instance_id = instance_id,
          .object_id = entry.id};
}

// Keeps the nearest hit among the entries that it is shown.
class Caster {
 public:
  Caster(const Scene& scene, const vic_cull_ray& query, const Ray& ray, double limit)
      : scene_(scene), query_(query), ray_(ray), limit_(limit) {}

  void Search() {
    const auto visit = [&](uint32_t index, double start) {
      const Entry& entry = scene_.entry(index);
      if ((entry.kind & query_.skip) != 0) return;
      entry.has_runs() ? SearchRuns(entry, start) : TestWhole(entry);
    };
    Walk(scene_.wide_batches(), ray_, limit_, visit);
    if ((query_.skip & VIC_CULL_OBJECT) == 0) scene_.objects().Cast(ray_, limit_, visit);
  }

  double limit() const { return limit_; }

  vic_cull_hit Result() const {
    if (entry_ == nullptr) return {};
    vic_cull_hit hit = HitOn(*entry_, run_, instance_, instance_id_);
    hit.distance = limit_;
    hit.triangle = triangle_;
    Store(query_.triangles != 0 ? normal_ : EntryNormal(box_, RayFrom(ray_.from - entry_->position)),
          hit.normal);
    return hit;
  }

 private:
  Ray RayFrom(const Vector& from) const {
    Ray ray = ray_;
    ray.from = from;
    return ray;
  }

  bool TestMesh(const vic_id& mesh, const Meshes::Pose& pose) {
    const std::optional<Meshes::Hit> hit = scene_.meshes().Cast(mesh, pose, RayFrom(Vector(0)), limit_);
    if (!hit) return false;
    limit_ = hit->distance;
    triangle_ = hit->triangle;
    normal_ = hit->normal;
    return true;
  }

  void TestWhole(const Entry& entry) {
    const auto [start, end] = RayFrom(ray_.from - entry.position).Clip(entry.bounds, limit_);
    if (start > end) return;
    if (query_.triangles == 0) {
      limit_ = start;
      box_ = entry.bounds;
    } else if (!TestMesh(entry.mesh, {entry.position - ray_.from, entry.basis})) {
      return;
    }
    entry_ = &entry;
    run_ = instance_ = 0;
    instance_id_ = 0;
  }

  // The ray starts anew where it enters the batch, so that floats suffice however far it has come.
  void SearchRuns(const Entry& entry, double start) {
    const RangeTrees& trees = scene_.instances();
    const FloatRay ray = ToFloats(ray_.from - entry.position + ray_.direction * start, ray_.inverse);
    float limit = ToLimit(limit_ - start);
    for (uint32_t head = entry.head, first = 0; head != kNone; head = trees[head].next, first += kLanes) {
      const auto visit = [&](const Entered& box) {
        if (query_.triangles == 0) {
          limit_ = std::min(limit_, start + box.distance);
          box_ = box.node->BoxOf(box.lane);
        } else if (!TestMesh(MeshOf(entry, first + box.tree), PoseOf(entry, box.item, ray_.from))) {
          return;
        }
        limit = ToLimit(limit_ - start);
        entry_ = &entry;
        run_ = first + box.tree;
        instance_ = box.item;
        instance_id_ = WideNode::HasId(box.lane) ? box.node->IdOf(box.lane) : entry.instances[box.item].id;
      };
      trees[head].Prefetch();
      for (uint32_t run = first; run < std::min(first + kLanes, entry.run_count); ++run)
        __builtin_prefetch(&entry.runs[run].first);
      WalkInTurns(trees, trees[head], entry.runs + first, ray, limit, visit);
    }
  }

  const Scene& scene_;
  const vic_cull_ray& query_;
  const Ray& ray_;
  double limit_;
  const Entry* entry_ = nullptr;
  uint32_t run_ = 0;
  uint32_t instance_ = 0;
  uint64_t instance_id_ = 0;
  uint32_t triangle_ = 0;
  Vector normal_{0};
  Box box_;  // Relative to the entry.
};

// Lists what a shape touches.
class Collector {
 public:
  Collector(const Scene& scene, const vic_cull_shape& query, const Shape& shape, std::span<vic_cull_hit> hits)
      : scene_(scene), query_(query), shape_(shape), centre_(ToVector(query.centre)), hits_(hits) {}

  void Search(const BoxTree& tree) {
    tree.Overlap(shape_.bounds().Moved(centre_), [&](uint32_t index) {
      const Entry& entry = scene_.entry(index);
      const Vector offset = entry.position - centre_;
      if ((entry.kind & query_.skip) != 0 || !shape_.Touches(entry.bounds.Moved(offset))) return;
      if (entry.has_runs()) return SearchRuns(entry, offset);
      if (query_.triangles == 0 || scene_.meshes().Touches(entry.mesh, {offset, entry.basis}, shape_))
        Add(HitOn(entry, 0, 0, 0), entry.position);
    });
  }

  void SearchTerrain() {
    scene_.terrain().Overlap(shape_, centre_, [&](uint32_t slot, int32_t level, const Vector& corner) {
      Add({.kind = VIC_CULL_TERRAIN, .slot = slot, .level = level}, corner);
    });
  }

  size_t count() const { return count_; }

 private:
  void SearchRuns(const Entry& entry, const Vector& offset) {
    const RangeTrees& trees = scene_.instances();
    const Sides box = SidesOf(shape_.bounds().Moved(-offset));
    for (uint32_t head = entry.head, first = 0; head != kNone; head = trees[head].next, first += kLanes) {
      for (uint32_t rest = scene_.kernels().overlap(trees[head].boxes, box); rest != 0; rest &= rest - 1) {
        const uint32_t run = first + std::countr_zero(rest);
        trees.Overlap(trees[head].children[run - first], entry.SpanOf(run), box,
                      [&](uint32_t instance, const WideNode& node, int lane) {
                        if (shape_.Touches(node.BoxOf(lane).Moved(offset)))
                          TestInstance(entry, run, instance);
                        return false;
                      });
      }
    }
  }

  void TestInstance(const Entry& entry, uint32_t run, uint32_t instance) {
    const vic_instance& placed = entry.instances[instance];
    if (query_.triangles == 0 ||
        scene_.meshes().Touches(MeshOf(entry, run), PoseOf(entry, instance, centre_), shape_))
      Add(HitOn(entry, run, instance, placed.id), entry.position + ToVector(placed.position));
  }

  void Add(vic_cull_hit hit, const Vector& position) {
    Store(position - ToVector(query_.origin), hit.local);
    if (count_ < hits_.size()) hits_[count_] = hit;
    ++count_;
  }

  const Scene& scene_;
  const vic_cull_shape& query_;
  const Shape& shape_;
  Vector centre_;
  std::span<vic_cull_hit> hits_;
  size_t count_ = 0;
};

}  // namespace

Outcome Cast(const Scene& scene, const vic_cull_ray& query, vic_cull_hit& hit) {
  const double length = glm::length(ToVector(query.direction));
  if (!IsSane(ToVector(query.from)) || !IsSane(ToVector(query.origin)))
    return Invalid("The ray's start or origin is not finite.");
  if (!(length > 0 && length < kInfinity)) return Invalid("The ray's direction is zero or not finite.");
  if (!(query.max_distance >= 0)) return Invalid("The ray's max_distance is negative or NaN.");
  const Ray ray(ToVector(query.from), ToVector(query.direction) / length);

  Caster caster(scene, query, ray, query.max_distance == 0 ? kInfinity : query.max_distance);
  caster.Search();
  hit = caster.Result();
  if ((query.skip & VIC_CULL_TERRAIN) == 0) {
    if (const std::optional<Terrain::Hit> ground = scene.terrain().Cast(ray, caster.limit())) {
      hit = {.kind = VIC_CULL_TERRAIN,
             .slot = ground->slot,
             .distance = ground->distance,
             .level = ground->level};
      Store(ground->normal, hit.normal);
    }
  }
  if (hit.kind != 0) Store(ray.from - ToVector(query.origin) + ray.direction * hit.distance, hit.local);
  return {};
}

Outcome Overlap(const Scene& scene, const vic_cull_shape& query, std::span<vic_cull_hit> hits,
                size_t& count) {
  const Vector half = query.box != 0 ? ToVector(query.half_extents) : Vector(query.radius);
  const Matrix axes = Rotation(query.orientation);
  if (!IsSane(ToVector(query.centre)) || !IsSane(ToVector(query.origin)) || !IsSane(axes))
    return Invalid("The shape's centre, orientation or origin is not finite.");
  if (!IsSane(half) || std::min({half.x, half.y, half.z}) < 0)
    return Invalid("The shape's radius or half_extents is negative or not finite.");
  const Shape shape = query.box != 0 ? Shape(half, axes) : Shape(query.radius);

  Collector collector(scene, query, shape, hits);
  collector.Search(scene.batches());
  if ((query.skip & VIC_CULL_OBJECT) == 0) collector.Search(scene.objects());
  if ((query.skip & VIC_CULL_TERRAIN) == 0) collector.SearchTerrain();
  count = collector.count();
  return {};
}

}  // namespace vicinity::culling
