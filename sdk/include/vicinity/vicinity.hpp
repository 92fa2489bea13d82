// The C++20 layer over vicinity.h: ownership, spans and defaults. Header-only; it throws nothing of its own.
// Fields, thread rules and lifetimes are those of the C functions and structs that it wraps.
#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vicinity/area.hpp"
#include "vicinity/edit.hpp"
#include "vicinity/object.hpp"
#include "vicinity/options.hpp"
#include "vicinity/vicinity.h"

namespace vicinity {

using Stats = vic_stats;
using Patch = vic_patch;

enum class Kind : vic_kind { kRegion = VIC_KIND_REGION, kArea, kObject, kBatch, kAsset };

// The outcome of a call. The message is valid until the next call on the same client.
struct Status {
  vic_result code = VIC_OK;
  const char* message = "";

  bool ok() const { return code == VIC_OK; }
};

// The outcome of submitting an edit or an overlay call. If it is ok(), an event with IsDone(*this) follows.
struct Request : Status {
  vic_request id = 0;
};

namespace detail {

// Calls a C getter on a T, which is a C struct or derives from one and adds no fields.
template <typename T, typename Getter, typename... Arguments>
std::optional<T> Get(Getter getter, Arguments... arguments) {
  T value{};
  value.size = sizeof(T);
  if (getter(arguments..., &value) != VIC_OK) return std::nullopt;
  return value;
}

inline Status Check(const vic_client* client, vic_result code) {
  return {code, code == VIC_OK ? "" : vic_last_error(client)};
}

}  // namespace detail

struct Event : vic_event {
  uint32_t slot() const { return item.slot; }
  bool IsLoad(Kind kind) const { return Is(VIC_EVENT_LOAD, kind); }
  bool IsUpdate(Kind kind) const { return Is(VIC_EVENT_UPDATE, kind); }
  bool IsUnload(Kind kind) const { return Is(VIC_EVENT_UNLOAD, kind); }
  bool IsDone(const Request& submitted) const { return type == VIC_EVENT_DONE && request == submitted.id; }
  std::span<const vic_overlay> overlays() const { return {vic_event::overlays, overlay_count}; }
  // Only for an event that has one: any about Kind::kObject but an error or a new pool.
  const Object& object() const { return *static_cast<const Object*>(vic_event::object); }
  bool HasObject() const { return vic_event::object != nullptr; }
  bool Is(uint32_t event_type, Kind kind) const {
    return type == event_type && item.kind == static_cast<vic_kind>(kind);
  }
};
static_assert(sizeof(Event) == sizeof(vic_event));

struct Terrain : vic_terrain {
  // Null if the client has no such layer.
  const vic_layer* FindLayer(std::string_view name) const {
    for (const vic_layer& layer : std::span(layers, layer_count)) {
      if (name == layer.name) return &layer;
    }
    return nullptr;
  }
  // The level-0 sample nearest to a world position, which may lie outside the terrain.
  Sample SampleAt(double x, double z) const {
    const auto index = [](double steps) {
      return std::llround(std::fmin(std::fmax(steps, -0x1p60), 0x1p60));
    };
    return {index((x - origin_x) / spacing_x), index((z - origin_z) / spacing_z)};
  }
};

// False, with empty spans, if it was asked for with a stale handle.
struct Region : vic_region {
  explicit operator bool() const { return side != 0; }
  // `side` rows, `height_pitch` floats apart.
  std::span<const float> heights() const { return {vic_region::heights, side * height_pitch}; }
  // `side` rows, layer.row_pitch bytes apart.
  template <typename T = std::byte>
  std::span<const T> samples(const vic_layer& layer) const {
    if (side == 0) return {};
    const void* start = static_cast<const std::byte*>(buffer) + layer.offset;
    return {static_cast<const T*>(start), side * layer.row_pitch / sizeof(T)};
  }
};

struct Ground : vic_ground {
  bool found() const { return state == VIC_GROUND_FOUND; }
};

// Keep one for each viewer and pass it to Viewer::Refresh() every frame.
struct RegionMap {
  vic_region_map info{.size = sizeof(vic_region_map),
                      .side = 0,
                      .levels = 0,
                      .changed = 0,
                      .revision = 0,
                      .first_x = {},
                      .first_z = {}};
  std::vector<uint32_t> cells;
};

// Leaves the world when destroyed. It must not outlive its client.
class Viewer {
 public:
  Viewer() = default;
  Viewer(Viewer&& other) noexcept
      : client_(std::exchange(other.client_, nullptr)), handle_(other.handle_), status_(other.status_) {}
  Viewer& operator=(Viewer other) noexcept {
    std::swap(client_, other.client_);
    std::swap(handle_, other.handle_);
    std::swap(status_, other.status_);
    return *this;
  }
  ~Viewer() {
    if (client_ != nullptr) vic_remove_viewer(client_, handle_);
  }

  // False if Client::AddViewer() failed; status() then says why.
  explicit operator bool() const { return client_ != nullptr; }
  Status status() const { return status_; }
  vic_viewer handle() const { return handle_; }

  Status MoveTo(const Vec3& position, const Vec3& velocity = {}) {
    return detail::Check(client_, vic_move_viewer(client_, handle_, position, velocity));
  }
  Status Set(const ViewerSettings& settings) {
    const vic_viewer_settings plain = settings.ToC();
    return detail::Check(client_, vic_set_viewer_settings(client_, handle_, &plain));
  }
  ViewerSettings settings() const {
    const auto plain = detail::Get<vic_viewer_settings>(vic_get_viewer_settings, client_, handle_);
    if (!plain) return {};
    return {plain->distance,         static_cast<Shape>(plain->shape),
            plain->hysteresis,       plain->levels,
            plain->required_radius,  plain->lookahead_seconds,
            plain->opens_areas != 0, plain->lod_scale,
            plain->lod_interval,     plain->lod_hysteresis};
  }
  // None means that it needs only what it claims.
  Status SetRules(const std::vector<Rule>& rules) {
    return Rule::WithC(rules, [&](std::span<const vic_rule> plain) {
      return detail::Check(client_, vic_set_viewer_rules(client_, handle_, plain.data(), plain.size()));
    });
  }
  Status SetRule(const Rule& rule) { return SetRules(std::vector<Rule>(1, rule)); }
  Status SetZoom(double zoom) { return detail::Check(client_, vic_set_viewer_zoom(client_, handle_, zoom)); }
  Status Claim(const Id& object) {
    return detail::Check(client_, vic_claim_object(client_, handle_, object));
  }
  Status Release(const Id& object) {
    return detail::Check(client_, vic_release_object(client_, handle_, object));
  }
  // An all-zero id ends it.
  Status Follow(const Id& object) {
    return detail::Check(client_, vic_follow_object(client_, handle_, object));
  }

  bool Is(const vic_viewer& other) const {
    return other.index == handle_.index && other.generation == handle_.generation;
  }
  bool ready() const {
    int is_ready = 0;
    return vic_viewer_ready(client_, handle_, &is_ready) == VIC_OK && is_ready != 0;
  }
  // Returns whether the map changed. Allocates only when the map's size does.
  bool Refresh(RegionMap& map) const {
    vic_region_map shape = map.info;
    if (vic_get_region_map(client_, handle_, &shape, nullptr, 0) != VIC_OK) return false;
    map.cells.resize(size_t{shape.levels} * shape.side * shape.side);
    return vic_get_region_map(client_, handle_, &map.info, map.cells.data(), map.cells.size()) == VIC_OK &&
           map.info.changed != 0;
  }

 private:
  friend class Client;

  vic_client* client_ = nullptr;
  vic_viewer handle_{};
  Status status_;
};

class Client {
 public:
  // Returns at once. Null only if the options are bad; `error` then says why.
  static std::unique_ptr<Client> Connect(const ClientOptions& options, std::string* error = nullptr) {
    const auto text = [](const std::string& value) { return value.empty() ? nullptr : value.c_str(); };
    std::vector<const char*> layers;
    layers.reserve(options.layers.size());
    for (const std::string& layer : options.layers) layers.push_back(layer.c_str());
    const vic_settings settings = options.settings.ToC();
    const vic_viewer_settings viewer = options.viewer.ToC();

    vic_client_options plain = detail::ClientDefaults();
    plain.viewer_count = options.viewer_count;
    plain.world = text(options.world);
    plain.address = text(options.address);
    plain.name = text(options.name);
    plain.overlay = text(options.overlay);
    plain.daemon_path = text(options.daemon_path);
    plain.base = text(options.base);
    plain.token = text(options.token);
    plain.layers = layers.empty() ? nullptr : layers.data();
    plain.layer_count = static_cast<uint32_t>(layers.size());
    plain.row_alignment = options.row_alignment;
    plain.retire_polls = options.retire_polls;
    plain.decode_threads = options.decode_threads;
    plain.max_pool_bytes = options.max_pool_bytes;
    plain.settings = &settings;
    plain.viewer = &viewer;
    plain.allocator = options.allocator;
    plain.pool_allocator = options.pool_allocator;
    plain.log = options.log;
    plain.thread_start = options.thread_start;
    plain.user = options.user;
    plain.holders = options.holders ? 1 : 0;
    std::vector<const char*> tags;
    if (options.asset_tags) {
      tags = detail::NamesToC(*options.asset_tags);
      plain.asset_tag_count = static_cast<uint32_t>(tags.size());
      tags.push_back(nullptr);  // An empty list is not NULL.
      plain.asset_tags = tags.data();
    }

    vic_client* client = nullptr;
    char message[VIC_MESSAGE_SIZE] = "";
    if (vic_connect(&plain, &client, message) == VIC_OK) return std::make_unique<Client>(client);
    if (error != nullptr) *error = message;
    return nullptr;
  }

  // Takes ownership.
  explicit Client(vic_client* client) : client_(client) {}
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() { vic_close(client_); }

  vic_client* handle() const { return client_; }

  // With the settings of ClientOptions::viewer.
  Viewer AddViewer() { return Add(nullptr, nullptr); }
  Viewer AddViewer(const ViewerSettings& settings, const char* name = nullptr) {
    const vic_viewer_settings plain = settings.ToC();
    return Add(name, &plain);
  }

  std::span<const Event> Poll() {
    const vic_event* events = nullptr;
    size_t count = 0;
    vic_poll(client_, &events, &count);
    return {static_cast<const Event*>(events), count};
  }
  void Wait(std::chrono::milliseconds timeout) { vic_wait(client_, static_cast<uint32_t>(timeout.count())); }
  void Sync() { vic_sync(client_); }

  Status Set(const Settings& settings) {
    const vic_settings plain = settings.ToC();
    return detail::Check(client_, vic_set_settings(client_, &plain));
  }
  Settings settings() const {
    const auto plain = detail::Get<vic_settings>(vic_get_settings, client_).value_or(vic_settings{});
    return {static_cast<Streaming>(plain.streaming),
            static_cast<Mode>(plain.mode),
            plain.region_slots,
            plain.concurrent_loads,
            plain.loads_per_poll,
            plain.events_per_poll,
            plain.object_slots,
            plain.bytes_per_poll,
            plain.ram_bytes,
            plain.object_bytes,
            plain.area_slots,
            plain.batch_slots,
            plain.asset_slots,
            plain.max_region_slots,
            plain.asset_bytes,
            plain.batch_bytes};
  }
  Status SetOrigin(const Vec3& origin) { return detail::Check(client_, vic_set_origin(client_, origin)); }

  Stats stats() const { return detail::Get<Stats>(vic_get_stats, client_).value_or(Stats{}); }
  // A stale handle if the slot is empty.
  vic_item InSlot(Kind kind, uint32_t slot) const {
    vic_item item{};
    vic_find_slot(client_, static_cast<vic_kind>(kind), slot, &item);
    return item;
  }
  std::optional<Terrain> terrain() const { return detail::Get<Terrain>(vic_get_terrain, client_); }

  // Both are empty until the terrain is known.
  std::optional<uint64_t> RequiredSlots(const ViewerSettings& settings, uint32_t viewer_count = 1) const {
    const vic_viewer_settings plain = settings.ToC();
    uint64_t slots = 0;
    if (vic_required_slots(client_, &plain, viewer_count, &slots) != VIC_OK) return std::nullopt;
    return slots;
  }
  std::optional<int32_t> MaxDistance(const ViewerSettings& settings, uint32_t slots) const {
    const vic_viewer_settings plain = settings.ToC();
    int32_t distance = 0;
    if (vic_max_distance(client_, &plain, slots, &distance) != VIC_OK) return std::nullopt;
    return distance;
  }

  vicinity::Region Region(const Event& event) const { return Region(event.item); }
  vicinity::Region Region(vic_item item) const {
    return detail::Get<vicinity::Region>(vic_get_region, client_, item).value_or(vicinity::Region{});
  }
  std::optional<vic_item> FindRegion(vic_region_id id) const {
    vic_item item{};
    if (vic_find_region(client_, id, &item) != VIC_OK) return std::nullopt;
    return item;
  }
  // Replaces the contents of `patches`. Allocates only if it must grow.
  Status Uncovered(vic_item item, std::vector<Patch>& patches) const {
    size_t count = 0;
    vic_get_uncovered(client_, item, nullptr, 0, &count);
    patches.resize(count);
    return detail::Check(client_, vic_get_uncovered(client_, item, patches.data(), patches.size(), &count));
  }
  // Not loaded if the query fails, as it does for a position that is not finite.
  Ground GroundAt(double x, double z) const {
    Ground none{};
    none.state = VIC_GROUND_NOT_LOADED;
    return detail::Get<Ground>(vic_query_ground, client_, x, z).value_or(none);
  }

  vicinity::Object Object(const Event& event) const { return Object(event.item); }
  vicinity::Object Object(vic_item item) const {
    return detail::Get<vicinity::Object>(vic_get_object, client_, item).value_or(vicinity::Object{});
  }
  std::optional<vic_item> FindObject(const Id& id) const { return Find(vic_find_object, id); }
  // Replaces the contents of `viewers`. Allocates only if it must grow.
  Status Holders(vic_item item, std::vector<vic_viewer>& viewers) const {
    size_t count = 0;
    vic_get_holders(client_, item, nullptr, 0, &count);
    viewers.resize(count);
    return detail::Check(client_, vic_get_holders(client_, item, viewers.data(), viewers.size(), &count));
  }
  // The client's own claims, which every viewer waits for.
  Status Claim(const Id& object) { return detail::Check(client_, vic_claim_object(client_, {}, object)); }
  Status Release(const Id& object) { return detail::Check(client_, vic_release_object(client_, {}, object)); }
  Status MoveObject(const Id& object, const Vec3& position, const Quat& orientation = {}) {
    return detail::Check(client_, vic_move_object(client_, object, position, orientation));
  }
  Request Flush() { return Send(vic_flush); }

  vicinity::Area Area(vic_item item) const {
    return detail::Get<vicinity::Area>(vic_get_area, client_, item).value_or(vicinity::Area{});
  }
  std::optional<vic_item> FindArea(const Id& id) const { return Find(vic_find_area, id); }
  AreaState StateOf(const Id& area) const {
    uint32_t state = VIC_AREA_CLOSED;
    vic_get_area_state(client_, area, &state, nullptr);
    return static_cast<AreaState>(state);
  }
  // Replaces the contents of `items`. Allocates only if it must grow.
  Status OpenAreas(std::vector<vic_item>& items) const {
    size_t count = 0;
    vic_get_open_areas(client_, nullptr, 0, &count);
    items.resize(count);
    return detail::Check(client_, vic_get_open_areas(client_, items.data(), items.size(), &count));
  }
  // Once it is done, ListedArea() has stats().listed_areas of them.
  Request ListAreas(const char* name = nullptr) { return Send(vic_list_areas, name); }
  vicinity::Area ListedArea(size_t index) const {
    return detail::Get<vicinity::Area>(vic_get_listed_area, client_, index).value_or(vicinity::Area{});
  }
  Status OpenArea(const std::string& name) {
    return detail::Check(client_, vic_open_area(client_, detail::NameToC(name)));
  }
  Status CloseArea(const std::string& name) {
    return detail::Check(client_, vic_close_area(client_, detail::NameToC(name)));
  }
  Status AutoArea(const std::string& name) {
    return detail::Check(client_, vic_auto_area(client_, detail::NameToC(name)));
  }
  Status SetAreaGroup(const std::string& group, bool on) {
    return detail::Check(client_, vic_set_area_group(client_, detail::NameToC(group), on ? 1 : 0));
  }

  vicinity::Batch Batch(vic_item item) const {
    return detail::Get<vicinity::Batch>(vic_get_batch, client_, item).value_or(vicinity::Batch{});
  }
  vicinity::Asset Asset(vic_item item) const {
    return detail::Get<vicinity::Asset>(vic_get_asset, client_, item).value_or(vicinity::Asset{});
  }
  std::optional<vic_item> FindAsset(const Id& id) const { return Find(vic_find_asset, id); }

  // Both leave `edit` empty, and ready for the next changes.
  Request Submit(Edit& edit) { return Send(vic_submit_edit, std::exchange(edit, {}).release()); }
  Request Submit(Edit&& edit) { return Submit(edit); }

  // A null name is the client's own overlay, or for SwitchOverlay() its scratch one.
  Request ListOverlays() { return Send(vic_list_overlays); }
  Request SwitchOverlay(const char* name, uint32_t flags = 0) {
    return Send(vic_switch_overlay, name, flags);
  }
  Request CommitOverlay(const char* name, uint32_t flags = 0) {
    return Send(vic_commit_overlay, name, flags);
  }
  Request DiscardOverlay(const char* name) { return Send(vic_discard_overlay, name); }
  Request CopyOverlay(const char* from, const char* to, uint32_t flags = 0) {
    return Send(vic_copy_overlay, from, to, flags);
  }
  Request ExportOverlay(const char* name, const char* path) { return Send(vic_export_overlay, name, path); }
  Request ImportOverlay(const char* name, const char* path, uint32_t flags = 0) {
    return Send(vic_import_overlay, name, path, flags);
  }

 private:
  template <typename Function, typename... Arguments>
  Request Send(Function function, Arguments... arguments) {
    vic_request id = 0;
    const Status status = detail::Check(client_, function(client_, arguments..., &id));
    return {status, id};
  }

  std::optional<vic_item> Find(decltype(vic_find_object)* find, const Id& id) const {
    vic_item item{};
    if (find(client_, id, &item) != VIC_OK) return std::nullopt;
    return item;
  }

  Viewer Add(const char* name, const vic_viewer_settings* settings) {
    Viewer viewer;
    viewer.status_ = detail::Check(client_, vic_add_viewer(client_, name, settings, &viewer.handle_));
    if (viewer.status_.ok()) viewer.client_ = client_;
    return viewer;
  }

  vic_client* client_;
};

}  // namespace vicinity
