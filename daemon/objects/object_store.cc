#include "daemon/objects/object_store.h"

#include <random>
#include <set>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "common/overlay_name.h"
#include "daemon/objects/object_pages.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/prefetch.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

using Clock = std::chrono::steady_clock;

// A stored object that has moved stays in memory this long, in case it moves again.
constexpr std::chrono::seconds kLinger(5);

// `state`, with the transient bytes of `own` if that has any.
ObjectState WithTransient(const ObjectState& state, const ObjectState& own) {
  if (!own.body->has_transient) return state;
  v1::Object object = ToObject(state);
  object.set_transient(ToObject(own).transient());
  return ToState(state.key, std::move(object));
}

absl::Status ValidateMoves(const v1::MoveObjectsRequest& request) {
  const int count = CountMoves(request.moves());
  if (count < 0 || (request.stamps_size() != 0 && request.stamps_size() != count))
    return absl::InvalidArgumentError("The lists of a request to move objects differ in length.");
  if (count > 0 && FromProto(request.moves().kind()) != ItemKind::kObject)
    return absl::InvalidArgumentError("Only objects can be moved.");
  for (int i = 0; i < count; ++i) {
    if (!PoseAt(request.moves(), i).valid())
      return absl::InvalidArgumentError("A move must be finite, and to within 1e10 metres of zero.");
  }
  return absl::OkStatus();
}

uint64_t RandomId() {
  std::random_device device;
  return uint64_t{device()} << 32 | device() | 1;
}

}  // namespace

ObjectStore::ObjectStore(Store& store, std::mutex& write_mutex, AreaHooks areas)
    : store_(store), write_mutex_(write_mutex), areas_(std::move(areas)), daemon_(RandomId()) {}

void ObjectStore::SetListener(const std::string& overlay, Listener listener) {
  const std::lock_guard lock(listeners_mutex_);
  new_listeners_[overlay] = std::move(listener);
}

void ObjectStore::AdoptListeners() {
  const std::lock_guard lock(listeners_mutex_);
  for (auto& [overlay, listener] : std::exchange(new_listeners_, {}))
    layers_[overlay].listener = std::move(listener);
}

uint64_t ObjectStore::NextStamp() {
  const auto now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  return last_stamp_ = std::max<uint64_t>(last_stamp_ + 1, now);
}

uint64_t ObjectStore::NewStamp() {
  const std::lock_guard lock(mutex_);
  return NextStamp();
}

absl::StatusOr<ObjectStore::Live> ObjectStore::ReadUnder(const ObjectTable& table, const ItemKey& key) const {
  VIC_ASSIGN_OR_RETURN(StoredObject stored, table.Get(key));
  if (!stored.entry && !table.is_base()) {
    if (const auto base = layers_.find(kBaseOverlay); base != layers_.end()) {
      if (const auto live = base->second.live.find(key); live != base->second.live.end())
        return Live{{key, live->second.body, live->second.pose}};
    }
    VIC_ASSIGN_OR_RETURN(stored.object, table.Base().GetObject(key));
  }
  if (!stored.object) return Live{{.key = key}};
  if (stored.entry) table.Refresh(key, *stored.object);
  return Live{ToState(key, *std::move(stored.object)), stored.entry ? stored.entry->stamp() : 0};
}

absl::StatusOr<ObjectState> ObjectStore::Read(const std::string& overlay, const ItemKey& key) {
  const std::lock_guard lock(mutex_);
  const Layer& layer = layers_[overlay];
  if (const auto live = layer.live.find(key); live != layer.live.end()) return ObjectState(live->second);
  VIC_ASSIGN_OR_RETURN(const Live stored, ReadUnder(Table(overlay), key));
  return ObjectState(stored);
}

Page ObjectStore::ReadPage(const std::string& overlay, const PageRequest& request) {
  const std::shared_lock reading(reading_);
  const ObjectTable table = Table(overlay);
  Page page = ReadStoredPage(table, request);
  MergeLive(table, request, page);
  return page;
}

void ObjectStore::MergeLive(const ObjectTable& table, const PageRequest& request, Page& page) {
  const absl::flat_hash_set<Tile> tiles(request.tiles.begin(), request.tiles.end());
  std::set<std::pair<int, int>> sizes;
  for (const Tile& tile : request.tiles) sizes.emplace(tile.level, tile.shift);
  const auto asked_for = [&](const Live& live) {
    return std::ranges::any_of(sizes, [&](const auto& size) {
      // No move takes an object into another area.
      return size.first != kAreaLevel &&
             tiles.contains(Tile::ChunkAt(size.first, live.pose.position).Within(size.second)) &&
             live.body->Level() == size.first;
    });
  };
  const std::lock_guard lock(mutex_);
  const Layer& own = layers_[table.overlay()];
  const auto merge = [&](const Layer& layer) {
    if (layer.live.empty()) return;
    const auto shows = [&](const ItemKey& key) {
      return &layer == &own || !table.Mentions(key).value_or(true);
    };
    absl::flat_hash_set<ItemKey> listed;
    for (ObjectState& state : page.objects) {
      const auto live = layer.live.find(state.key);
      if (live == layer.live.end() || !shows(state.key)) continue;
      state = live->second;
      listed.insert(state.key);
    }
    for (const auto& [key, live] : layer.live) {
      if (live.taken != 0 && asked_for(live) && !listed.contains(key) && shows(key))
        page.objects.push_back(live);
    }
  };
  if (!table.is_base()) merge(layers_[kBaseOverlay]);
  merge(own);
}

absl::StatusOr<v1::MoveObjectsResponse> ObjectStore::Move(const v1::MoveObjectsRequest& request) {
  const std::string& overlay = request.overlay();
  VIC_RETURN_IF_ERROR(ValidateOverlayName(overlay));
  VIC_RETURN_IF_ERROR(ValidateMoves(request));
  v1::MoveObjectsResponse response;
  response.set_daemon(daemon_);
  std::unique_lock lock(mutex_);
  response.set_stamp(NextStamp());
  VIC_RETURN_IF_ERROR(ApplyMoves(request, overlay, response.stamp()));
  if (request.flush() && layers_[overlay].unstored_from != 0) {
    lock.unlock();
    {
      const std::lock_guard writing(write_mutex_);
      VIC_RETURN_IF_ERROR(StoreMoves(overlay));
    }
    lock.lock();
  }
  const uint64_t unstored = layers_[overlay].unstored_from;
  response.set_stored(unstored == 0 ? last_stamp_ : unstored - 1);
  return response;
}

void ObjectStore::FetchAhead(const Layer& layer, const v1::Moves& moves, int begin, int end) {
  for (int i = begin; i < end; ++i) PrefetchKey(layer.live, KeyAt(moves, i));
  absl::InlinedVector<const Live*, 32> lives;
  for (int i = begin; i < end; ++i) {
    if (const auto found = layer.live.find(KeyAt(moves, i)); found != layer.live.end())
      Prefetch(lives.emplace_back(&found->second));
  }
  // Its count of owners is mostly in the same line.
  for (const Live* live : lives) PrefetchBytes(live->body.get(), 1);
}

absl::Status ObjectStore::ApplyMoves(const v1::MoveObjectsRequest& request, const std::string& overlay,
                                     uint64_t stamp) {
  Layer& layer = layers_[overlay];
  const ObjectTable table = Table(overlay);
  const Time now = Clock::now();
  const int count = CountMoves(request.moves());
  std::vector<ObjectState> moved;
  moved.reserve(count);
  absl::StatusOr<std::shared_ptr<const AreaView>> areas = nullptr;
  absl::Status status;
  constexpr int kBlock = 32;
  for (int i = 0; i < count; ++i) {
    if (i % kBlock == 0) FetchAhead(layer, request.moves(), i, std::min(i + kBlock, count));
    const ItemKey key = KeyAt(request.moves(), i);
    auto found = layer.live.find(key);
    if (found == layer.live.end()) {
      absl::StatusOr<Live> stored = ReadUnder(table, key);
      status.Update(stored.status());
      if (!stored.ok() || stored->body == nullptr) continue;
      found = layer.live.emplace(key, *std::move(stored)).first;
    }
    Live& live = found->second;
    live.used = now;
    const uint64_t first_stamp = request.stamps().empty() ? 0 : request.stamps(i);
    Pose pose = PoseAt(request.moves(), i).Normalised();
    if (live.body->area) {
      if (areas.ok() && *areas == nullptr) areas = areas_.view(overlay);
      status.Update(areas.status());
      const PlacedArea* area = areas.ok() ? (*areas)->Find(*live.body->area) : nullptr;
      if (area == nullptr) continue;
      pose = area->pose.ToLocal(pose).Normalised();
    }
    if ((first_stamp != 0 && live.stamp >= first_stamp) ||
        (first_stamp == 0 && pose == live.pose && !live.unstored))
      continue;
    live.pose = pose;
    live.stamp = first_stamp == 0 ? stamp : std::min(first_stamp, stamp);
    live.taken = stamp;
    live.unstored = true;
    moved.push_back(live);
  }
  if (moved.empty()) return status;
  if (layer.unstored_from == 0) layer.unstored_from = stamp;
  Announce(overlay, std::move(moved));
  return status;
}

void ObjectStore::Announce(const std::string& overlay, std::vector<ObjectState> states) {
  AdoptListeners();
  for (auto& [name, layer] : layers_) {
    if (overlay != kBaseOverlay || name == overlay || (!layer.listener && layer.live.empty())) continue;
    std::vector<ObjectState> inherited = Inherit(name, layer, states);
    if (layer.listener && !inherited.empty()) layer.listener(std::move(inherited));
  }
  if (const Listener& listener = layers_[overlay].listener) listener(std::move(states));
}

std::vector<ObjectState> ObjectStore::Inherit(const std::string& overlay, Layer& layer,
                                              std::span<const ObjectState> states) {
  const ObjectTable table = Table(overlay);
  const absl::StatusOr<store::ObjectSummary> summary = table.Summary();
  const bool has_edits = !summary.ok() || summary->count() > 0;
  std::vector<ObjectState> inherited;
  for (const ObjectState& state : states) {
    if (has_edits && table.Mentions(state.key).value_or(true)) continue;
    const auto found = layer.live.find(state.key);
    if (found == layer.live.end() || state.body == nullptr) {
      layer.live.erase(state.key);
      inherited.push_back(state);
      continue;
    }
    Live& live = found->second;
    Rehome(overlay, live, WithTransient(state, live).body);
    if (!live.unstored) live.pose = state.pose;
    inherited.push_back(live);
  }
  return inherited;
}

void ObjectStore::Rehome(const std::string& overlay, Live& live,
                         std::shared_ptr<const ObjectBody> body) const {
  const std::optional<ItemKey> left = std::exchange(live.body, std::move(body))->area;
  const std::shared_ptr<const AreaView> view =
      left == live.body->area ? nullptr : areas_.view(overlay).value_or(nullptr);
  if (view == nullptr) return;
  const auto mark = [&](const std::optional<ItemKey>& key) {
    const PlacedArea* area = key ? view->Find(*key) : nullptr;
    return area != nullptr ? area->pose : Pose();
  };
  live.pose = mark(live.body->area).ToLocal(mark(left).ToWorld(live.pose)).Normalised();
}

bool ObjectStore::MovedLately(const std::string& overlay, const ItemKey& key) {
  const std::lock_guard lock(mutex_);
  const Layer& layer = layers_[overlay];
  const auto found = layer.live.find(key);
  return found != layer.live.end() && found->second.taken != 0;
}

void ObjectStore::Edited(const std::string& overlay, uint64_t stamp, std::vector<ObjectState> states) {
  const std::lock_guard lock(mutex_);
  Layer& layer = layers_[overlay];
  for (ObjectState& state : states) {
    const auto found = layer.live.find(state.key);
    if (state.body != nullptr && found != layer.live.end() && found->second.taken > stamp) {
      Rehome(overlay, found->second, state.body);
      found->second.filed.reset();
      state.pose = found->second.pose;
    } else if (state.body != nullptr && state.body->has_transient) {
      layer.live[state.key] = {state, stamp, 0, false, Clock::now()};
    } else {
      layer.live.erase(state.key);
    }
  }
  Announce(overlay, std::move(states));
}

void ObjectStore::Replaced(const std::string& overlay, uint64_t stamp, bool continues) {
  const std::lock_guard lock(mutex_);
  AdoptListeners();
  Layer& own = layers_[overlay];
  absl::erase_if(own.live, [&](auto& entry) {
    Live& live = entry.second;
    live.unstored = live.unstored && live.taken > stamp;
    if (!continues && live.unstored) {
      v1::Object object = ToObject(live);
      object.clear_transient();
      live.body = ToState(live.key, std::move(object)).body;
    }
    return !continues && !live.unstored;
  });
  Refresh(overlay, own);
  for (auto& [name, layer] : layers_) {
    if (overlay == kBaseOverlay && name != overlay) Refresh(name, layer);
  }
}

void ObjectStore::Refresh(const std::string& overlay, Layer& layer) {
  const ObjectTable table = Table(overlay);
  absl::erase_if(layer.live, [&](auto& entry) {
    Live& live = entry.second;
    live.filed.reset();
    if (!live.unstored && !live.body->has_transient) return true;
    const absl::StatusOr<Live> stored = ReadUnder(table, live.key);
    if (!stored.ok() || stored->body == nullptr) return true;
    Rehome(overlay, live, WithTransient(*stored, live).body);
    if (!live.unstored) live.pose = stored->pose;
    live.used = Clock::now();
    return false;
  });
  if (layer.listener) layer.listener(std::nullopt);
}

absl::Status ObjectStore::Tidy(Clock::duration idle, const Pause& pause) {
  absl::Status status;
  const std::vector<std::string> names = OverlaysWithUnstored();
  for (const std::string& name : names)
    status.Update(StoreInSlices(name, [&](size_t slices) { pause(slices * names.size()); }));
  const std::unique_lock no_reads(reading_, std::chrono::milliseconds(100));
  if (!no_reads) return status;
  const std::lock_guard lock(mutex_);
  const Time now = Clock::now();
  for (auto& [name, layer] : layers_) {
    absl::erase_if(layer.live, [&](const auto& entry) {
      const Live& live = entry.second;
      if (live.unstored) return false;
      return live.body->has_transient ? live.body.use_count() == 1 && now - live.used > idle
                                      : now - live.used > kLinger;
    });
    if (layer.live.size() < layer.live.capacity() / 8) layer.live.rehash(0);
  }
  AdoptListeners();
  std::erase_if(layers_,
                [](const auto& entry) { return entry.second.live.empty() && !entry.second.listener; });
  return status;
}

}  // namespace vicinity
