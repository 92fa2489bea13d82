#include "daemon/server/commands.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

// Keeps every sum of sizes within 64 bits.
constexpr uint64_t kMaxItemBytes = uint64_t{1} << 40;

absl::StatusOr<ItemKind> ReadKind(v1::Kind kind) {
  if (FromProto(kind) == ItemKind{})
    return absl::InvalidArgumentError(absl::StrCat("There is no kind ", kind, "."));
  return FromProto(kind);
}

absl::StatusOr<std::vector<ItemKey>> ReadKeys(const google::protobuf::RepeatedPtrField<v1::ItemKey>& keys) {
  std::vector<ItemKey> read;
  for (const v1::ItemKey& key : keys) {
    VIC_RETURN_IF_ERROR(ReadKind(key.kind()).status());
    read.push_back(FromProto(key));
  }
  return read;
}

absl::StatusOr<Viewer> ReadViewer(const v1::Viewer& message, const TerrainView* terrain) {
  if (IsStandIn(message.id())) return absl::InvalidArgumentError("A viewer's id must not be 0 or 2^64 - 1.");
  Viewer viewer = {.name = PlainText(message.name(), kMaxNameBytes),
                   .position = FromProto(message.position()),
                   .velocity = FromProto(message.velocity()),
                   .reach = {.distance = message.distance(),
                             .hysteresis = message.hysteresis(),
                             .circle = message.shape() == v1::SHAPE_CIRCLE,
                             .levels = message.levels(),
                             .required_radius = message.required_radius(),
                             .lookahead_seconds = message.lookahead_seconds(),
                             .opens_areas = !message.ignores_areas(),
                             .lod_scale = message.lod_scale(),
                             .lod_interval = message.lod_interval(),
                             .lod_hysteresis = message.lod_hysteresis()},
                   .zoom = message.zoom() == 0 ? 1 : message.zoom()};
  if (!(viewer.zoom >= 1 / kMaxZoom && viewer.zoom <= kMaxZoom))
    return absl::InvalidArgumentError(
        absl::StrCat("A viewer's zoom must be from 1e-6 to 1e6, not ", viewer.zoom, "."));
  if (!IsFinite(viewer.position) || !IsFinite(viewer.velocity)) {
    return absl::InvalidArgumentError(
        absl::StrCat("Viewer ", message.id(), " has a position or velocity that is not finite."));
  }
  VIC_RETURN_IF_ERROR(viewer.reach.Validate());
  // Settings that suited one terrain may be too much for the one that replaces it, and the game must stream
  // on.
  if (terrain != nullptr && !viewer.reach.ValidateFor(terrain->grid()).ok()) {
    viewer.reach.distance = MaxDistance(terrain->grid(), viewer.reach, kMaxRegionSlots);
  }
  return viewer;
}

absl::Status ApplySettings(const v1::Settings& settings, const TerrainView* terrain, ClientStream& stream) {
  if (settings.concurrent_loads() > kMaxConcurrentLoads) {
    return absl::InvalidArgumentError(absl::StrCat("At most ", kMaxConcurrentLoads,
                                                   " concurrent loads are allowed, not ",
                                                   settings.concurrent_loads(), "."));
  }
  stream.SetConcurrentLoads(settings.concurrent_loads() == 0 ? kDefaultConcurrentLoads
                                                             : settings.concurrent_loads());
  stream.credit().SetLimit(settings.max_unpolled());
  stream.light_credit().SetLimit(settings.max_unpolled_light());
  const bool fits = terrain == nullptr || WholeWorldSlots(terrain->grid()) <= kMaxRegionSlots;
  stream.SetStreaming(settings.streaming() == v1::STREAMING_PAUSED        ? StreamingState::kPaused
                      : settings.streaming() == v1::STREAMING_OFF && fits ? StreamingState::kOff
                                                                          : StreamingState::kOn);
  return absl::OkStatus();
}

absl::Status ApplyRules(const v1::ViewerRules& message, ClientStream& stream) {
  if (static_cast<size_t>(message.rules_size()) > kMaxRules)
    return absl::InvalidArgumentError(absl::StrCat("A viewer may have at most ", kMaxRules, " rules."));
  std::vector<ObjectRule> rules;
  for (const v1::ObjectRule& rule : message.rules())
    VIC_RETURN_IF_ERROR(rules.emplace_back(FromProto(rule)).Validate());
  if (!IsStandIn(message.viewer())) stream.SetRules(message.viewer(), std::move(rules));
  return absl::OkStatus();
}

absl::Status ApplyClaims(const v1::Command& command, ClientStream& stream) {
  for (const v1::Claim& claim : command.claims()) {
    VIC_RETURN_IF_ERROR(ReadKind(claim.key().kind()).status());
    if (claim.viewer() == kClientViewer) continue;
    stream.SetClaim(claim.viewer() == 0 ? kClientViewer : claim.viewer(), FromProto(claim.key()),
                    !claim.release());
  }
  // The releases that make room may be in the rest of the command.
  if (stream.viewers().claims() <= (command.more() ? 2 : 1) * kMaxClaims) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("A client may have at most ", kMaxClaims, " claims."));
}

}  // namespace

absl::Status ReadHeld(const v1::Resume& resume, Brought& brought) {
  auto& held = brought.held;
  if (held.size() + resume.held_size() > kMaxHeldItems) {
    return absl::InvalidArgumentError(absl::StrCat("A client may hold at most ", kMaxHeldItems, " items."));
  }
  for (const v1::Held& message : resume.held()) {
    const v1::Item& item = message.item();
    VIC_RETURN_IF_ERROR(ReadKind(item.key().kind()).status());
    Description description = {.revision = item.revision(),
                               .bytes = std::min(item.bytes(), kMaxItemBytes),
                               .parts = SplitHashes(item.parts())};
    VIC_ASSIGN_OR_RETURN(description.dependencies, ReadKeys(item.dependencies()));
    VIC_ASSIGN_OR_RETURN(description.replaces, ReadKeys(item.replaces()));
    held.emplace_back(FromProto(item.key()),
                      Held{.description = std::make_shared<const Description>(std::move(description)),
                           .shown = message.shown(),
                           .pose = FromProto(item.pose())});
    std::vector<ViewerId> holders(message.holders().begin(), message.holders().end());
    std::ranges::sort(holders);
    holders.erase(std::ranges::unique(holders).begin(), holders.end());
    if (!holders.empty()) brought.holders.emplace_back(held.back().first, std::move(holders));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<uint32_t>> ReadLayers(const v1::Resume& resume, const TerrainView* terrain) {
  std::vector<uint32_t> layers(resume.layers().begin(), resume.layers().end());
  for (const uint32_t layer : layers) {
    if (terrain == nullptr || layer >= terrain->format().layers.size() ||
        std::ranges::count(layers, layer) > 1) {
      return absl::InvalidArgumentError(
          absl::StrCat("Layer ", layer, " does not exist, or was chosen twice."));
    }
  }
  return layers;
}

absl::StatusOr<Rooms> ReadRooms(const google::protobuf::RepeatedPtrField<v1::Room>& rooms) {
  Rooms read;
  for (const v1::Room& room : rooms) {
    VIC_ASSIGN_OR_RETURN(const ItemKind kind, ReadKind(room.kind()));
    read[kind] += {room.slots(), std::min(room.bytes(), kMaxItemBytes)};
  }
  return read;
}

AssetFilter ReadFilter(const v1::Hello& hello) {
  if (!hello.has_assets()) return {};
  return {std::vector<std::string>(hello.assets().tags().begin(), hello.assets().tags().end())};
}

absl::Status ApplyAreaCommand(const v1::Command& command, AreaFeed& areas) {
  if (command.controls().empty() && command.groups().empty()) return absl::OkStatus();
  AreaGate& gate = areas.gate();
  for (const v1::AreaControl& control : command.controls()) {
    if (!v1::AreaControl::Mode_IsValid(control.mode()) || control.area().kind() != v1::KIND_AREA)
      return absl::InvalidArgumentError("A control needs the key of an area, and a known mode.");
    gate.SetMode(FromProto(control.area()), static_cast<AreaMode>(control.mode()));
  }
  for (const v1::AreaGroup& group : command.groups()) {
    VIC_RETURN_IF_ERROR(ValidateObjectName(group.name(), "A group's name"));
    gate.SetGroup(group.name(), !group.off());
  }
  if (gate.controlled() > kMaxControlledAreas || gate.groups_off() > kMaxGroupsOff) {
    return absl::InvalidArgumentError(absl::StrCat("A client may control at most ", kMaxControlledAreas,
                                                   " areas, and have at most ", kMaxGroupsOff,
                                                   " groups off."));
  }
  areas.GateChanged();
  return absl::OkStatus();
}

absl::Status ApplyCommand(const v1::Command& command, const TerrainView* terrain, ClientStream& stream) {
  if (command.has_settings()) VIC_RETURN_IF_ERROR(ApplySettings(command.settings(), terrain, stream));
  for (const v1::Pool& pool : command.pools()) {
    VIC_ASSIGN_OR_RETURN(const ItemKind kind, ReadKind(pool.kind()));
    stream.SetPool(kind, {pool.slots(), pool.bytes() == 0 ? UINT64_MAX : pool.bytes()});
    if (pool.holders()) stream.ReportHolders(kind);
  }
  for (const uint64_t id : command.removed_viewers()) {
    if (!IsStandIn(id)) stream.RemoveViewer(id);
  }
  for (const v1::Viewer& message : command.viewers()) {
    VIC_ASSIGN_OR_RETURN(Viewer viewer, ReadViewer(message, terrain));
    stream.SetViewer(message.id(), std::move(viewer));
  }
  // Removed viewers count until the next step, and so do the two that stand in.
  if (stream.viewers().size() > 2 * kMaxViewers + 2) {
    return absl::InvalidArgumentError(absl::StrCat("A client may have at most ", kMaxViewers, " viewers."));
  }
  for (const v1::ViewerRules& rules : command.rules()) VIC_RETURN_IF_ERROR(ApplyRules(rules, stream));
  VIC_RETURN_IF_ERROR(ApplyClaims(command, stream));
  VIC_ASSIGN_OR_RETURN(const Rooms released, ReadRooms(command.released()));
  for (const ItemKind kind : kItemKinds) stream.Release(kind, released[kind]);
  stream.credit().Polled(command.polled());
  stream.light_credit().Polled(command.polled_light());
  stream.SetCommand(command.number());
  return absl::OkStatus();
}

}  // namespace vicinity
