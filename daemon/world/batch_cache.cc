#include "daemon/world/batch_cache.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "daemon/areas/asset_table.h"
#include "daemon/instances/terrain_ground.h"
#include "daemon/monitor/instruments.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// Roughly what an entry takes besides its header and payloads.
constexpr uint64_t kEntryBytes = 768;

// All that one batch is made from.
struct Inputs {
  Inputs(const View& world, const Family& own, const BatchId& batch)
      : view(world),
        population(*world.instances.population),
        family(own),
        id(batch),
        square(own.Square(batch)),
        edits(world.instances.EditsIn(square)) {
    for (const Population::Rule& rule : population.rules()) {
      if (std::ranges::count(rule.families, index()) > 0 && rule.site->Covers(square) != Coverage::kNone)
        rules.push_back(&rule);
    }
  }

  uint32_t index() const { return &family - population.families().data(); }

  uint64_t Digest() const {
    const std::array world = {population.digest(),
                              GroundDigest(view.terrain.get(), square.Grown(population.ground_reach()))};
    std::string bytes(AsBytes(std::span(world)));
    for (const InstanceEdit* edit : edits) {
      const std::optional<uint32_t> model = population.FindModel(edit->model);
      if (!model || population.models()[*model].family == index())
        bytes += ToProto(*edit).SerializeAsString();
    }
    // A new layout takes a lot, and its id, away from where its building was removed.
    for (const Population::Rule* rule : rules) {
      if (!rule->site->placement().has_district()) continue;
      for (const InstanceEdit* edit : view.instances.EditsIn(rule->site->bounds())) {
        if (edit->state == v1::InstanceEdit::STATE_REMOVED) bytes += AsBytes(std::span(&edit->id, 1));
      }
    }
    return Hash64(bytes);
  }

  const View& view;
  const Population& population;
  const Family& family;
  const BatchId id;
  const MapRect square;
  const std::vector<const InstanceEdit*> edits;
  std::vector<const Population::Rule*> rules;
};

absl::StatusOr<std::vector<Instance>> Gather(const Inputs& inputs) {
  TerrainGround ground(inputs.view.terrain.get());
  std::vector<Instance> own;
  std::vector<Instance> placed;
  const auto is_own = [&](const Instance& instance) {
    return inputs.population.models()[instance.model].family == inputs.index();
  };
  for (const Population::Rule* rule : inputs.rules) {
    rule->ForEachTile(inputs.square, kTileInstances, [&](const MapRect& tile) {
      placed.clear();
      inputs.view.instances.Place(*rule, tile, ground, placed);
      std::ranges::copy_if(placed, std::back_inserter(own), is_own);
    });
  }
  for (const InstanceEdit* edit : inputs.edits) {
    if (const std::optional<Instance> put = inputs.view.instances.Put(*edit, ground); put && is_own(*put))
      own.push_back(*put);
  }
  VIC_RETURN_IF_ERROR(ground.status());
  return own;
}

std::string NameOf(const Description& own, const ItemKey& wanted) {
  v1::Batch named;
  if (wanted.kind != ItemKind::kBatch || !named.ParseFromString(own.header)) return ItemName(wanted);
  return absl::StrFormat("a batch%s%s near x %.0f, z %.0f",
                         named.runs().empty() ? "" : " of \"" + named.runs(0).model() + "\"",
                         named.runs_size() > 1 ? " and others" : "", named.origin().x(), named.origin().z());
}

// The batches under one parent need one another, and so replace it as one. That is why an empty one exists
// too.
void Link(const Inputs& inputs, const v1::Batch& header, Description& description) {
  std::vector<ItemKey>& needs = description.dependencies;
  for (const v1::Batch::Run& run : header.runs()) {
    for (int lod = static_cast<int>(header.lod()); lod < run.lods_size(); ++lod)
      needs.push_back(FromProto(run.lods(lod).mesh()));
  }
  std::ranges::sort(needs);
  needs.erase(std::ranges::unique(needs).begin(), needs.end());
  if (inputs.id.tier == 0) return;
  const BatchId parent = inputs.family.Parent(inputs.id);
  needs.push_back(description.replaces.emplace_back(parent.key()));
  for (const BatchId& sibling : inputs.family.Children(parent)) {
    if (sibling.key() != inputs.id.key()) needs.push_back(sibling.key());
  }
}

absl::StatusOr<BakedPtr> Bake(const Inputs& inputs, const Store& store) {
  VIC_ASSIGN_OR_RETURN(const std::vector<Instance> instances, Gather(inputs));
  auto baked = std::make_shared<BakedBatch>();
  if (instances.empty() && inputs.id.tier == 0) return baked;
  const auto read = [&](const v1::Asset& mesh) -> absl::StatusOr<std::string> {
    std::string data;
    VIC_RETURN_IF_ERROR(ReadAssetData(store, mesh, [&](const std::string& part) {
      data += part;
      return absl::OkStatus();
    }));
    if (data.size() != mesh.size()) return absl::DataLossError("The data of a model is damaged.");
    return data;
  };
  VIC_ASSIGN_OR_RETURN(const BuiltBatch built,
                       BuildBatch(instances, inputs.square, inputs.family.tiers[inputs.id.tier].lod,
                                  inputs.population.models(), read));

  const auto description = std::make_shared<BatchDescription>();
  v1::Asset parts;
  for (std::string& part : SetAssetData(built.data, parts)) {
    part.shrink_to_fit();
    baked->payloads.push_back(std::make_shared<const std::string>(std::move(part)));
  }
  description->header = built.header.SerializeAsString();
  description->revision = Hash64(description->header + parts.parts()) | 1;
  description->bytes = PaddedBytes(built.data.size());
  description->parts = SplitHashes(parts.parts());
  description->lasting_links = true;
  description->name = NameOf;
  Link(inputs, built.header, *description);
  if (const glm::dvec3 origin = FromProto(built.header.origin()); !instances.empty())
    description->bounds = {origin + FromProto(built.header.min()), origin + FromProto(built.header.max())};
  baked->description = description;
  return baked;
}

}  // namespace

absl::StatusOr<std::vector<Payload>> BakedBatch::Choose(std::span<const ContentHash> hashes) const {
  const std::span<const ContentHash> parts =
      description != nullptr ? description->parts : std::span<const ContentHash>();
  std::vector<Payload> chosen;
  for (const ContentHash& hash : hashes) {
    const auto found = std::ranges::find(parts, hash);
    if (found == parts.end()) return absl::NotFoundError("It has changed since it was baked.");
    chosen.push_back(payloads[found - parts.begin()]);
  }
  return chosen;
}

absl::StatusOr<BakedPtr> BatchCache::Get(const View& view, const BatchId& id, bool may_bake) {
  const Family* family = FamilyOf(view.instances.population->families(), id);
  if (family == nullptr) return std::make_shared<const BakedBatch>();
  const Inputs inputs(view, *family, id);
  if (inputs.rules.empty() && inputs.edits.empty()) return Bake(inputs, store_);
  const Key key(id.key(), inputs.Digest());
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = index_.find(key); found != index_.end()) {
      order_.splice(order_.begin(), order_, found->second);
      return found->second->batch;
    }
  }
  if (!may_bake) return BakedPtr();
  const Timed timed(Activity::kBakeBatch);
  VIC_ASSIGN_OR_RETURN(BakedPtr batch, Bake(inputs, store_));
  Insert(key, batch);
  return batch;
}

void BatchCache::Insert(const Key& key, const BakedPtr& batch) {
  uint64_t bytes = kEntryBytes + (batch->description != nullptr ? batch->description->header.size() : 0);
  for (const Payload& payload : batch->payloads) bytes += payload->size();
  std::list<Entry> evicted;  // Freed without the lock, which the loop takes too.
  const std::lock_guard lock(mutex_);
  ++stats_.baked;
  if (index_.contains(key)) return;
  index_[key] = order_.insert(order_.begin(), {key, batch, bytes});
  for (stats_.bytes += bytes; stats_.bytes > capacity_bytes_;
       evicted.splice(evicted.end(), order_, std::prev(order_.end()))) {
    stats_.bytes -= order_.back().bytes;
    index_.erase(order_.back().key);
  }
}

BakedPtr BatchCache::Find(const ItemKey& key, std::span<const ContentHash> hashes) const {
  const std::lock_guard lock(mutex_);
  for (auto next = index_.lower_bound({key, 0}); next != index_.end() && next->first.first == key; ++next) {
    if (next->second->batch->Choose(hashes).ok()) return next->second->batch;
  }
  return nullptr;
}

BatchCache::Stats BatchCache::stats() const {
  const std::lock_guard lock(mutex_);
  return stats_;
}

}  // namespace vicinity
