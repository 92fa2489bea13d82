#include "daemon/server/world_source.h"

#include <map>
#include "daemon/areas/asset_table.h"
#include "daemon/interest/terrain_policy.h"
#include "proto/asset_codec.h"
#include "proto/status_macros.h"
#include "proto/strip_codec.h"

namespace vicinity {
namespace {

using Payloads = absl::StatusOr<std::vector<Payload>>;

std::optional<Grid> GridOf(const TerrainView* terrain) {
  return terrain == nullptr ? std::nullopt : std::optional(terrain->grid());
}

std::vector<Policy> PoliciesFor(const TerrainView* terrain, const ObjectFeed& objects, AreaFeed& areas,
                                BatchPolicy* batches) {
  std::vector<Policy> policies = areas.policies();
  if (batches != nullptr) policies.push_back(batches->policy());
  policies.push_back(objects.policy());
  if (terrain != nullptr) policies.push_back(areas.WithAttachments(TerrainPolicy(terrain->grid())));
  return policies;
}

absl::StatusOr<Payload> Unencode(const std::string& encoded) {
  if (IsAssetPart(encoded)) {
    VIC_ASSIGN_OR_RETURN(std::string data, DecodeAssetPart(encoded));
    return std::make_shared<const std::string>(std::move(data));
  }
  const StripShape shape = ReadStripShape(encoded).value_or(StripShape{});
  std::string rows(shape.bytes(), '\0');
  std::vector<std::byte> scratch(StripScratchBytes(shape));
  VIC_RETURN_IF_ERROR(
      DecodeStrip(encoded, shape, reinterpret_cast<std::byte*>(rows.data()), shape.row_bytes(), scratch));
  return std::make_shared<const std::string>(std::move(rows));
}

Payloads ReadPayloads(PayloadCache& cache, const std::vector<ContentHash>& hashes) {
  std::vector<Payload> payloads;
  for (const ContentHash& hash : hashes) {
    VIC_ASSIGN_OR_RETURN(payloads.emplace_back(), cache.Get(hash));
  }
  return payloads;
}

Payloads InForm(Payloads payloads, bool unencoded) {
  if (!payloads.ok() || !unencoded) return payloads;
  for (Payload& payload : *payloads) {
    VIC_ASSIGN_OR_RETURN(payload, Unencode(*payload));
  }
  return payloads;
}

// Empty if it has to be baked, and `may_bake` is false.
std::optional<Lookup> DescribeBatch(BatchCache& cache, const View& view, const BatchId& id, bool may_bake) {
  const absl::StatusOr<BakedPtr> batch = cache.Get(view, id, may_bake);
  if (!batch.ok()) return batch.status();
  return *batch != nullptr ? std::optional<Lookup>((*batch)->description) : std::nullopt;
}

// A coarse region that cannot be derived, for damage under it, is sent without the overlay's edits. Else
// there would be no ground at all.
Lookup Fallback(const TerrainView& view, const RegionId& id, const absl::Status& error,
                std::span<const uint32_t> layers) {
  if (id.level == 0 || !absl::IsDataLoss(error)) return error;
  const RecordPtr record = view.base().ReadRecord(id).value_or(nullptr);
  return record != nullptr ? Lookup(Describe(view.format(), record, layers)) : error;
}

}  // namespace

std::shared_ptr<const TerrainView> ClientView::terrain() const {
  const std::lock_guard lock(mutex_);
  return terrain_;
}

void ClientView::SetTerrain(std::shared_ptr<const TerrainView> terrain) {
  const std::lock_guard lock(mutex_);
  terrain_.swap(terrain);
}

std::optional<Lookup> ClientView::DescribeQuickly(const TerrainView* view, const ItemKey& key) const {
  const RegionId id = RegionId::FromKey(key);
  if (view == nullptr || id.key() != key) return DescriptionPtr();
  const absl::StatusOr<std::optional<RecordPtr>> record = view->ResolveQuickly(id);
  if (!record.ok()) return Fallback(*view, id, record.status(), layers_);
  if (!record->has_value()) return std::nullopt;
  return vicinity::Describe(view->format(), **record, layers_);
}

Lookup ClientView::Describe(const TerrainView& view, const RegionId& id) const {
  const absl::StatusOr<RecordPtr> record = view.Resolve(id, [this] { return terrain() == nullptr; });
  return record.ok() ? vicinity::Describe(view.format(), *record, layers_)
                     : Fallback(view, id, record.status(), layers_);
}

WorldSource::WorldSource(std::shared_ptr<ClientView> view, std::shared_ptr<const View> world,
                         const AssetFilter& filter, const Services& services, std::function<void()> on_answer)
    : view_(std::move(view)),
      services_(services),
      on_answer_(std::move(on_answer)),
      world_(std::move(world)),
      population_(world_->instances.population),
      batches_(population_->families(), GridOf(view_->terrain().get()),
               [this](const ItemKey& key) { return BoundsOfBatch(key); }),
      feed_(services.objects.SpaceOf(world_->edits.overlay), GridOf(view_->terrain().get()),
            [this] { Wake(); }),
      areas_(feed_, world_->areas, filter, GridOf(view_->terrain().get()), [this] { Wake(); }),
      stream_(PoliciesFor(view_->terrain().get(), feed_, areas_,
                          filter.renders() && has_models() ? &batches_ : nullptr),
              *this, &areas_) {
  areas_.Attach(stream_);
}

WorldSource::~WorldSource() { view_->SetTerrain(nullptr); }

void WorldSource::Wake() {
  if (std::exchange(wake_posted_, true)) return;
  services_.loop.Post([weak = weak_from_this()] {
    if (const std::shared_ptr<WorldSource> self = weak.lock()) {
      self->wake_posted_ = false;
      self->on_answer_();
    }
  });
}

void WorldSource::Step(size_t budget_bytes, ResponseWriter& output) {
  for (const absl::Status& failure : feed_.TakeFailures()) output.Fail({.kind = ItemKind::kObject}, failure);
  if (!population_->error().ok() && !std::exchange(told_of_damage_, true))
    output.Fail({.kind = ItemKind::kBatch}, population_->error());
  const Time now = std::chrono::steady_clock::now();
  stream_.Step(now, budget_bytes, output, [&] {
    areas_.NoteClaims();
    // The first is sent even if it is empty, as the client may have one from an earlier connection.
    if (!has_areas() && !pending_) return;
    std::vector<AreaStatus> pending = areas_.Statuses(/*open_too=*/false);
    if (pending != pending_) output.PendingAreas(pending_.emplace(std::move(pending)));
  });
  if (!stream_.resuming()) batches_.EndResume();
  const Time next = stream_.NextStep().value_or(Time::max());
  if (next >= alarm_) return;
  alarm_ = next;
  services_.loop.After(next - now, [weak = weak_from_this()] {
    if (const std::shared_ptr<WorldSource> self = weak.lock()) {
      self->alarm_ = Time::max();
      self->Wake();
    }
  });
}

template <typename Result>
std::pair<Loop::Task, Loop::Task> WorldSource::Ask(std::function<Result()> work,
                                                   std::function<void(WorldSource&, Result)> deliver) {
  ++unanswered_;
  auto result = std::make_shared<Result>();
  return {[result, work = std::move(work)] { *result = work(); },
          [result, deliver = std::move(deliver), weak = weak_from_this()] {
            const std::shared_ptr<WorldSource> self = weak.lock();
            if (self == nullptr) return;
            --self->unanswered_;
            deliver(*self, std::move(*result));
            self->on_answer_();
          }};
}

void WorldSource::Describe(Ticket ticket, std::vector<ItemKey> keys) {
  using Lookups = std::vector<std::optional<Lookup>>;
  const auto look_up = [view = view_, world = world_, keys, &services = services_] {
    Lookups lookups;
    for (const ItemKey& key : keys) {
      const std::optional<BatchId> batch = BatchId::FromKey(key);
      lookups.push_back(batch ? DescribeBatch(services.batches, *world, *batch, /*may_bake=*/false)
                        : key.kind == ItemKind::kAsset ? DescribeAsset(services.world.store(), key)
                                                       : view->DescribeQuickly(world->terrain.get(), key));
    }
    return lookups;
  };
  const auto deliver = [ticket, terrain = world_->terrain, keys = std::move(keys)](WorldSource& self,
                                                                                   Lookups lookups) {
    // Batches count as baked even if they are at hand, so that no update of the ground waits for theirs.
    std::map<ItemKey, std::optional<Lookup>> batches;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (BatchId::FromKey(keys[i])) batches[keys[i]] = std::exchange(lookups[i], std::nullopt);
    }
    std::vector<ItemKey> to_bake = self.stream_.Described(ticket, lookups);
    // Finer levels first, and all from one view, so that each finds its children baked.
    std::ranges::stable_sort(to_bake, {}, &ItemKey::high);
    for (const ItemKey& key : to_bake) {
      if (key.kind == ItemKind::kRegion) {
        self.Bake(ticket, key, terrain);
      } else if (const std::optional<Lookup>& known = batches[key]) {
        self.TakeBatch(ticket, key, *known);
      } else {
        self.batch_queue_.Add(ticket, key);
      }
    }
    self.BakeBatches();
  };
  auto [work, done] = Ask<Lookups>(look_up, deliver);
  services_.loop.Offload(std::move(work), std::move(done));
}

void WorldSource::Bake(Ticket ticket, const ItemKey& key, const std::shared_ptr<const TerrainView>& terrain) {
  RunOnBaker(Ask<Lookup>(
      [view = view_, terrain, key] { return view->Describe(*terrain, RegionId::FromKey(key)); },
      [ticket, key](WorldSource& self, const Lookup& lookup) { self.stream_.Baked(ticket, key, lookup); }));
}

void WorldSource::BakeBatches() {
  // The second keeps the baker busy while the loop takes the first.
  constexpr size_t kAtOnce = 2;
  for (; batches_baking_ < kAtOnce; ++batches_baking_) {
    const std::optional<BakeQueue::Job> job = batch_queue_.Take(stream_);
    if (!job) return;
    RunOnBaker(Ask<Lookup>(
        [&cache = services_.batches, world = world_, id = *BatchId::FromKey(job->key)] {
          return *DescribeBatch(cache, *world, id, /*may_bake=*/true);
        },
        [job](WorldSource& self, const Lookup& lookup) {
          --self.batches_baking_;
          self.TakeBatch(job->ticket, job->key, lookup);
          self.BakeBatches();
        }));
  }
}

void WorldSource::TakeBatch(Ticket ticket, const ItemKey& key, const Lookup& lookup) {
  stream_.Baked(ticket, key, lookup);
  batches_.BoundsChanged(key);
}

std::optional<Box> WorldSource::BoundsOfBatch(const ItemKey& key) const {
  const std::optional<DescriptionPtr> known = stream_.Known(key);
  if (!known) return std::nullopt;
  return *known != nullptr ? static_cast<const BatchDescription&>(**known).bounds : Box();
}

void WorldSource::RunOnBaker(std::pair<Loop::Task, Loop::Task> tasks) {
  services_.baker.Add([&loop = services_.loop, tasks = std::move(tasks)] {
    tasks.first();
    loop.Post(tasks.second);
  });
}

void WorldSource::Read(Ticket ticket, const ItemKey& key, std::vector<ContentHash> hashes) {
  const std::optional<BatchId> id = hashes.empty() ? std::nullopt : BatchId::FromKey(key);
  const BakedPtr cached = id ? services_.batches.Find(key, hashes) : nullptr;
  const auto read = [&services = services_, world = world_, id, cached,
                     hashes = std::move(hashes)]() -> Payloads {
    if (!id) return ReadPayloads(services.cache, hashes);
    VIC_ASSIGN_OR_RETURN(const BakedPtr batch,
                         cached != nullptr ? cached : services.batches.Get(*world, *id, /*may_bake=*/true));
    return batch->Choose(hashes);
  };
  auto tasks = Ask<Payloads>([read, unencoded = view_->unencoded()] { return InForm(read(), unencoded); },
                             [ticket](WorldSource& self, Payloads payloads) {
                               self.stream_.PayloadsRead(ticket, std::move(payloads));
                             });
  if (id && cached == nullptr) return RunOnBaker(std::move(tasks));
  services_.loop.Offload(std::move(tasks.first), std::move(tasks.second));
}

void WorldSource::Resume(std::span<const std::pair<ItemKey, Held>> held, const Rooms& retiring) {
  for (const auto& [key, item] : held) {
    if (BatchId::FromKey(key)) batches_.Resume(key);
  }
  stream_.Resume(held, retiring);
}

void WorldSource::Update(const ViewChange& change) {
  world_ = change.view;
  view_->SetTerrain(world_->terrain);
  areas_.SetView(world_->areas);
  for (const RegionId& id : *change.regions) stream_.Invalidate(id.key());
  for (const ItemKey& key : batches_.ClaimedOver(change.places)) stream_.Invalidate(key);
}

}  // namespace vicinity
