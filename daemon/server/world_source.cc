#include "daemon/server/world_source.h"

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

std::vector<Policy> PoliciesFor(const TerrainView* terrain, const ObjectFeed& objects, AreaFeed& areas) {
  std::vector<Policy> policies = areas.policies();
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

Payloads ReadPayloads(PayloadCache& cache, const std::vector<ContentHash>& hashes, bool unencoded) {
  std::vector<Payload> payloads;
  for (const ContentHash& hash : hashes) {
    VIC_ASSIGN_OR_RETURN(Payload payload, cache.Get(hash));
    if (unencoded) {
      VIC_ASSIGN_OR_RETURN(payload, Unencode(*payload));
    }
    payloads.push_back(std::move(payload));
  }
  return payloads;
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
  if (!record.ok()) return record.status();
  if (!record->has_value()) return std::nullopt;
  return vicinity::Describe(view->format(), **record, layers_);
}

Lookup ClientView::Describe(const TerrainView& view, const RegionId& id) const {
  VIC_ASSIGN_OR_RETURN(const RecordPtr record, view.Resolve(id, [this] { return terrain() == nullptr; }));
  return vicinity::Describe(view.format(), record, layers_);
}

WorldSource::WorldSource(std::shared_ptr<ClientView> view, const View& world, AssetFilter filter,
                         const Services& services, std::function<void()> on_answer)
    : view_(std::move(view)),
      services_(services),
      on_answer_(std::move(on_answer)),
      feed_(services.objects.SpaceOf(world.edits.overlay), GridOf(view_->terrain().get()),
            [this] { Wake(); }),
      areas_(feed_, world.areas, std::move(filter), GridOf(view_->terrain().get()), [this] { Wake(); }),
      stream_(PoliciesFor(view_->terrain().get(), feed_, areas_), *this, &areas_) {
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
  const Time now = std::chrono::steady_clock::now();
  stream_.Step(now, budget_bytes, output, [&] {
    areas_.NoteClaims();
    // The first is sent even if it is empty, as the client may have one from an earlier connection.
    if (!has_areas() && !pending_) return;
    std::vector<AreaStatus> pending = areas_.Statuses(/*open_too=*/false);
    if (pending != pending_) output.PendingAreas(pending_.emplace(std::move(pending)));
  });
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
  const std::shared_ptr<const TerrainView> terrain = view_->terrain();
  auto [work, done] = Ask<Lookups>(
      [view = view_, terrain, keys, &store = services_.world.store()] {
        Lookups lookups;
        for (const ItemKey& key : keys)
          lookups.push_back(key.kind == ItemKind::kAsset ? DescribeAsset(store, key)
                                                         : view->DescribeQuickly(terrain.get(), key));
        return lookups;
      },
      [ticket, terrain](WorldSource& self, const Lookups& lookups) {
        std::vector<ItemKey> to_bake = self.stream_.Described(ticket, lookups);
        // Finer levels first, and all from one view, so that each finds its children baked.
        std::ranges::stable_sort(to_bake, {},
                                 [](const ItemKey& key) { return RegionId::FromKey(key).level; });
        for (const ItemKey& key : to_bake) self.Bake(ticket, key, terrain);
      });
  services_.loop.Offload(std::move(work), std::move(done));
}

void WorldSource::Bake(Ticket ticket, const ItemKey& key, const std::shared_ptr<const TerrainView>& terrain) {
  auto tasks = Ask<Lookup>(
      [view = view_, terrain, key] { return view->Describe(*terrain, RegionId::FromKey(key)); },
      [ticket, key](WorldSource& self, const Lookup& lookup) { self.stream_.Baked(ticket, key, lookup); });
  services_.baker.Add([&loop = services_.loop, tasks = std::move(tasks)] {
    tasks.first();
    loop.Post(tasks.second);
  });
}

void WorldSource::Read(Ticket ticket, const ItemKey& /*key*/, std::vector<ContentHash> hashes) {
  auto [work, done] =
      Ask<Payloads>([&cache = services_.cache, unencoded = view_->unencoded(),
                     hashes = std::move(hashes)] { return ReadPayloads(cache, hashes, unencoded); },
                    [ticket](WorldSource& self, Payloads payloads) {
                      self.stream_.PayloadsRead(ticket, std::move(payloads));
                    });
  services_.loop.Offload(std::move(work), std::move(done));
}

void WorldSource::Update(const View& world, std::span<const RegionId> regions) {
  view_->SetTerrain(world.terrain);
  areas_.SetView(world.areas);
  for (const RegionId& id : regions) stream_.Invalidate(id.key());
}

}  // namespace vicinity
