#include "daemon/transfer/instance_reader.h"

#include <atomic>
#include <thread>

#include "common/overlay_name.h"
#include "daemon/bake/bake_pool.h"
#include "daemon/bake/pyramid.h"
#include "daemon/instances/terrain_ground.h"
#include "daemon/store/keys.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "vicinity/store/records.pb.h"

namespace vicinity {
namespace {

constexpr int kEachMessage = 16384;
// Large enough that few strips of terrain are read by two jobs.
constexpr double kJobInstances = 64 * kTileInstances;

v1::PopulationSummary Outline(const Population& population) {
  v1::PopulationSummary summary;
  summary.set_origin(population.message().origin());
  summary.set_source(population.message().source());
  for (const v1::Model& model : population.message().models()) summary.add_models(model.name());
  for (const v1::Placement& placement : population.message().placements())
    summary.add_placements()->set_placement(placement.name());
  return summary;
}

MapRect WhereItCanBe(const Population::Rule& rule, const TerrainView* terrain) {
  if (rule.site->placement().has_height()) return rule.site->bounds();
  return terrain != nullptr
             ? rule.site->bounds().Intersect(GroundOver(terrain->grid(), DataOf(terrain->grid())))
             : MapRect();
}

absl::StatusOr<uint64_t> Count(const View& view, const Population::Rule& rule,
                               const std::function<bool()>& cancelled) {
  std::atomic<uint64_t> count = 0;
  const auto bake = [&](const MapRect& part) {
    TerrainGround ground(view.terrain.get());
    std::vector<Instance> instances;
    rule.ForEachTile(part, kTileInstances, [&](const MapRect& tile) {
      instances.clear();
      view.instances.Place(rule, tile, ground, instances);
      count += instances.size();
    });
    return ground.status();
  };
  BakePool pool(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  absl::Status status;
  rule.ForEachTile(WhereItCanBe(rule, view.terrain.get()), kJobInstances, [&](const MapRect& part) {
    if (status.ok())
      status = cancelled() ? absl::CancelledError("The baking was cancelled.")
                           : pool.Run([&bake, part] { return bake(part); });
  });
  VIC_RETURN_IF_ERROR(pool.Drain());
  VIC_RETURN_IF_ERROR(status);
  return count.load();
}

void Add(const Instance& instance, v1::ReadInstancesResponse& response) {
  response.add_ids(instance.id);
  response.add_models(instance.model);
  for (int axis = 0; axis < 3; ++axis) response.add_positions(instance.position[axis]);
  for (const float part : instance.orientation) response.add_orientations(part);
  response.add_scales(instance.scale);
}

}  // namespace

absl::StatusOr<v1::PopulationSummary> CountInstances(const View& view, const Store& store, Batch& batch,
                                                     const std::function<bool()>& cancelled) {
  const Population& population = *view.instances.population;
  v1::PopulationSummary summary = Outline(population);
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, store.GetRecord(CountKey()));
  store::CountRecord known;
  if (!known.ParseFromString(bytes.value_or("")) || known.inputs_size() != known.counts_size()) known.Clear();

  TerrainGround ground(view.terrain.get());
  Dice removed(kBakerVersion);
  uint64_t total = 0;
  for (const InstanceEdit* edit : view.instances.EditsIn(MapRect::Everywhere())) {
    if (edit->state == v1::InstanceEdit::STATE_REMOVED)
      removed = removed.With(static_cast<int64_t>(edit->id));
    total += view.instances.Put(*edit, ground) ? 1 : 0;
  }
  VIC_RETURN_IF_ERROR(ground.status());
  const uint64_t world = removed.Next() ^ GroundDigest(view.terrain.get(), MapRect::Everywhere());

  store::CountRecord record;
  for (const Population::Rule& rule : population.rules()) {
    const uint64_t inputs = Dice(world).With(static_cast<int64_t>(rule.digest)).Next();
    const auto index = static_cast<int>(std::ranges::find(known.inputs(), inputs) - known.inputs().begin());
    VIC_ASSIGN_OR_RETURN(const uint64_t count,
                         index < known.inputs_size() ? known.counts(index) : Count(view, rule, cancelled));
    summary.mutable_placements(record.inputs_size())->set_instances(count);
    record.add_inputs(inputs);
    record.add_counts(count);
    total += count;
  }
  summary.set_instances(total);
  if (!std::ranges::equal(record.inputs(), known.inputs())) batch.Put(CountKey(), record.SerializeAsString());
  return summary;
}

absl::StatusOr<v1::PopulationSummary> SummarisePopulation(World& world, bool count,
                                                          const std::function<bool()>& cancelled) {
  const std::shared_ptr<const Population> population = world.population();
  if (!count || (population->empty() && population->error().ok())) return Outline(*population);
  const std::shared_ptr<void> no_collection = world.collector().Pause();
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<Overlay> base, world.OpenOverlay(kBaseOverlay));
  const std::shared_ptr<const View> view = base->view();
  VIC_RETURN_IF_ERROR(view->instances.population->error());
  Batch batch;
  VIC_ASSIGN_OR_RETURN(v1::PopulationSummary summary, CountInstances(*view, world.store(), batch, cancelled));
  // It is only a cache, so a full disk is no reason to fail.
  world.store().Write(batch, Store::Durability::kLazy).IgnoreError();
  return summary;
}

absl::Status ReadInstances(World& world, const v1::ReadInstancesRequest& request,
                           const std::function<absl::Status(const v1::ReadInstancesResponse&)>& send) {
  const std::shared_ptr<void> no_collection = world.collector().Pause();
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const View> view, world.ViewToRead(request.overlay()));
  const Population& population = *view->instances.population;
  VIC_RETURN_IF_ERROR(population.error());
  const MapRect rect = request.has_min() && request.has_max()
                           ? MapRect{OnMap(FromProto(request.min())), OnMap(FromProto(request.max()))}
                           : MapRect::Everywhere();

  v1::ReadInstancesResponse response;
  *response.mutable_model_names() = Outline(population).models();
  VIC_RETURN_IF_ERROR(send(response));
  if (rect.empty()) return absl::OkStatus();
  response.Clear();
  TerrainGround ground(view->terrain.get());
  absl::Status status;
  const auto flush = [&](const std::string& placement, int least) {
    status.Update(ground.status());
    if (response.ids_size() < least) return;
    response.set_placement(placement);
    if (status.ok()) status = send(response);
    response.Clear();
  };
  std::vector<Instance> instances;
  for (const Population::Rule& rule : population.rules()) {
    const std::string& name = rule.site->placement().name();
    rule.ForEachTile(rect.Intersect(WhereItCanBe(rule, view->terrain.get())), kTileInstances,
                     [&](const MapRect& tile) {
                       instances.clear();
                       if (status.ok()) view->instances.Place(rule, tile, ground, instances);
                       for (const Instance& instance : instances) {
                         Add(instance, response);
                         flush(name, kEachMessage);
                       }
                     });
    flush(name, 1);
  }
  for (const InstanceEdit* edit : view->instances.EditsIn(rect)) {
    if (const std::optional<Instance> instance = view->instances.Put(*edit, ground)) Add(*instance, response);
    flush("", kEachMessage);
  }
  flush("", 1);
  return status;
}

}  // namespace vicinity
