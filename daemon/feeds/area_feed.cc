#include "daemon/feeds/area_feed.h"

#include <algorithm>

#include "daemon/interest/area_policy.h"
#include "daemon/interest/attachment_policy.h"
#include "daemon/interest/stand_in_policy.h"
#include "daemon/stream/client_stream.h"

namespace vicinity {

// Keeps the objects of one area in memory, and hears of changes to them.
class AreaFeed::Contents final : private Watcher {
 public:
  Contents(AreaFeed& feed, const ItemKey& area) : feed_(feed), area_(area) { space_.Pin(*this, area_); }
  Contents(const Contents&) = delete;
  Contents& operator=(const Contents&) = delete;
  ~Contents() override { space_.Unpin(*this, area_); }

  bool Awaited() const {
    bool awaited = false;
    space_.tiles().ForEachUnread(*this, [&](const Tile&, bool failed) { awaited = !failed; });
    return awaited;
  }
  const absl::Status& error() const { return error_; }

  // Whether Keys() has an answer.
  bool Known() const { return !Awaited() && (keys_ || !space_.reloading()); }

  // In order.
  const std::vector<ItemKey>& Keys() {
    std::vector<ItemKey> keys;
    space_.grid().ForEachBin(TileRange::ChunksOf(Tile::OfArea(area_)), [&](const Tile&, const Bin& bin) {
      for (const auto& [bounds, node] : bin.objects) {
        if (node->body->area == area_) keys.push_back(node->key);
      }
    });
    std::ranges::sort(keys);
    // A reload adds objects in slices and removes others only at its end, so until then none joins.
    if (space_.reloading())
      std::erase_if(keys, [&](const ItemKey& key) { return !std::ranges::binary_search(*keys_, key); });
    return keys_.emplace(std::move(keys));
  }

 private:
  void Moved(const ObjectNode& /*node*/, const Box& /*before*/, bool /*was_moving*/) override {}
  void Changed(const ItemKey& /*key*/, const Box& /*bounds*/) override { Tell(); }
  void Paged(const absl::Status& status) override {
    error_ = status;
    Tell();
  }
  void Tell() const {
    feed_.stream_->Invalidate(area_);
    feed_.wake_();
  }

  AreaFeed& feed_;
  ObjectSpace& space_ = feed_.objects_.space();
  const ItemKey area_;
  absl::Status error_;
  std::optional<std::vector<ItemKey>> keys_;  // The last answer.
};

AreaFeed::AreaFeed(ObjectFeed& objects, std::shared_ptr<const AreaView> view, AssetFilter filter,
                   const std::optional<Grid>& grid, std::function<void()> wake)
    : objects_(objects), filter_(std::move(filter)), wake_(std::move(wake)), gate_(std::move(view), grid) {}

AreaFeed::~AreaFeed() = default;

std::vector<Policy> AreaFeed::policies() {
  std::vector<Policy> policies = {AreaPolicy(gate_), OpenedAreaPolicy(gate_)};
  if (filter_.renders()) policies.push_back(StandInPolicy(gate_));
  return policies;
}

Policy AreaFeed::WithAttachments(Policy terrain) const {
  absl::flat_hash_map<ItemKey, std::vector<ItemKey>> assets;
  for (const auto& [owner, attached] : view().catalog()->attachments()) {
    if (owner.kind == terrain.kind) assets[owner] = filter_.Choose(attached);
  }
  return vicinity::WithAttachments(std::move(terrain), std::move(assets));
}

void AreaFeed::Attach(ClientStream& stream) {
  stream_ = &stream;
  objects_.Attach(stream, [this](const ObjectNode& node) {
    // If it has just come into an area, it is about to be looked up again.
    const auto found = followed_.find(node.key);
    return found == followed_.end() ? node.pose : found->second.pose = found->second.mark.ToWorld(node.pose);
  });
}

void AreaFeed::SetView(std::shared_ptr<const AreaView> next) {
  if (next == gate_.view()) return;
  const std::shared_ptr<const AreaCatalog> old = view().catalog();
  gate_.SetView(std::move(next));
  gate_.Changed();
  const bool all = view().catalog() != old;
  Refresh(all);
  if (!all) return;
  stream_->InvalidateMissing(ItemKind::kAsset);
  for (const AreaCatalog* catalog : {old.get(), view().catalog().get()}) {
    for (const auto& [owner, attached] : catalog->attachments()) {
      if (objects_.Serves(owner)) stream_->Invalidate(owner);
    }
  }
}

void AreaFeed::GateChanged() {
  gate_.Changed();
  Refresh(false);
  stream_->RenewBounds();
}

void AreaFeed::Refresh(bool all) {
  for (auto& [key, followed] : followed_) {
    const PlacedArea* area = Admit(followed.area, key.kind);
    const bool is_object = objects_.Serves(key);
    if ((area != nullptr) != followed.present || (all && !is_object) ||
        (key == followed.area && followed.modified != view().edits().contains(key))) {
      stream_->Invalidate(key);
    } else if (area != nullptr && area->pose != followed.mark) {
      const ObjectNode* node = is_object ? objects_.space().Find(key) : nullptr;
      followed.mark = area->pose;
      followed.pose = node != nullptr ? area->pose.ToWorld(node->pose) : area->pose;
      stream_->Moved(stream_->TrackOf(key), followed.pose);
    }
  }
  wake_();
}

void AreaFeed::NoteClaims() {
  absl::flat_hash_set<ItemKey> claimed;
  if (stream_->viewers().claims() > 0) {
    for (const auto& [key, contents] : contents_) {
      if (stream_->NeededBy(ItemKind::kObject, key)) claimed.insert(key);
    }
  }
  gate_.SetClaimed(std::move(claimed));
}

std::vector<AreaStatus> AreaFeed::Statuses(bool open_too) const {
  constexpr size_t kMostPending = 1024;
  std::vector<AreaStatus> statuses;
  for (const auto& [key, contents] : contents_) {
    const bool open = stream_->IsComplete(key);
    const PlacedArea* area = open && !open_too ? nullptr : Admit(key, key.kind);
    if (area == nullptr) continue;
    const AreaMark& mark = *area->mark;
    statuses.push_back(
        {mark.name, open, !mark.error.empty() ? mark.error : std::string(stream_->FailureOf(key).message())});
    if (!open_too && statuses.size() == kMostPending) break;
  }
  return statuses;
}

const PlacedArea* AreaFeed::Admit(const ItemKey& area, ItemKind kind) const {
  const PlacedArea* placed = view().Find(area);
  if (placed == nullptr) return nullptr;
  const AreaMark& mark = *placed->mark;
  if (kind == ItemKind::kBatch) return mark.stand_in && filter_.renders() ? placed : nullptr;
  return gate_.Barred(mark) || (kind != ItemKind::kArea && !mark.error.empty()) ? nullptr : placed;
}

const PlacedArea* AreaFeed::Follow(const ItemKey& key, const ItemKey& area, const Pose& local) {
  const PlacedArea* placed = Admit(area, key.kind);
  const Pose mark = placed != nullptr ? placed->pose : Pose();
  followed_[key] = {area, placed != nullptr, key == area && view().edits().contains(key), mark,
                    local == Pose() ? mark : mark.ToWorld(local)};
  return placed;
}

std::optional<Sighting> AreaFeed::Peek(const ItemKey& key) {
  if (objects_.Serves(key)) return PeekObject(key);
  if (key.kind == ItemKind::kArea) return PeekArea(key);
  const PlacedArea* area = Follow(key, AreaOfStandIn(key), {});
  return Sighting{area != nullptr ? DescribeStandIn(*area->mark) : nullptr, &followed_[key].pose};
}

std::optional<Sighting> AreaFeed::PeekArea(const ItemKey& key) {
  const PlacedArea* area = Follow(key, key, {});
  if (area == nullptr) return Sighting{.lookup = DescriptionPtr()};
  std::unique_ptr<Contents>& contents = contents_[key];

  const AreaMark& mark = *area->mark;
  const auto fail = [&](const absl::Status& cause) {
    return Sighting{.lookup = cause, .name = AreaName(mark.name)};
  };
  if (!mark.error.empty()) {
    // The import that mends it is heard of before its objects are, so none may be in memory by then.
    contents.reset();
    return fail(absl::NotFoundError(mark.error));
  }
  if (contents == nullptr) contents = std::make_unique<Contents>(*this, key);
  if (!contents->Known()) return std::nullopt;
  if (!contents->error().ok()) return fail(contents->error());
  return Sighting{DescribeArea(view(), mark, contents->Keys(), filter_), &followed_[key].pose};
}

std::optional<Sighting> AreaFeed::PeekObject(const ItemKey& key) {
  std::optional<Sighting> sighting = objects_.Peek(key);
  if (!sighting) return sighting;
  const ObjectNode* node = sighting->lookup.ok() ? objects_.space().Find(key) : nullptr;
  if (node == nullptr || !node->body->area) followed_.erase(key);
  if (node == nullptr) return sighting;
  const ObjectBody& body = *node->body;
  if (body.area) {
    if (Follow(key, *body.area, node->pose) == nullptr) return Sighting{.lookup = DescriptionPtr()};
    sighting->pose = &followed_[key].pose;
  }
  const std::span<const Attached> attached = view().catalog()->AttachedTo(key);
  if (body.area || body.mesh || !attached.empty()) sighting->lookup = DescribeObject(body, attached, filter_);
  return sighting;
}

void AreaFeed::Forget(const ItemKey& key) {
  followed_.erase(key);
  if (objects_.Serves(key)) return objects_.Forget(key);
  contents_.erase(key);
}

bool AreaFeed::Pending() const {
  return objects_.Pending() || (!contents_.empty() && objects_.space().reloading()) ||
         std::ranges::any_of(
             contents_, [](const auto& entry) { return entry.second != nullptr && entry.second->Awaited(); });
}

void AreaFeed::Resume(const ItemKey& key) {
  if (objects_.Serves(key)) return objects_.Resume(key);
  gate_.resumed.insert(key);
}

void AreaFeed::EndResume() {
  objects_.EndResume();
  gate_.resumed = {};
}

}  // namespace vicinity
