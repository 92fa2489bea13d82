#include "daemon/server/recorder.h"

#include "proto/convert.h"

namespace vicinity {
namespace {

constexpr size_t kMostWaitingBytes = 16 << 20;

v1::RecordResponse ChangesOf(const v1::Command& command) {
  v1::RecordResponse record;
  v1::Command& changes = *record.mutable_command();
  if (command.has_settings()) *changes.mutable_settings() = command.settings();
  *changes.mutable_pools() = command.pools();
  *changes.mutable_removed_viewers() = command.removed_viewers();
  *changes.mutable_viewers() = command.viewers();
  *changes.mutable_rules() = command.rules();
  *changes.mutable_claims() = command.claims();
  *changes.mutable_controls() = command.controls();
  *changes.mutable_groups() = command.groups();
  return record;
}

}  // namespace

void Tap::Add(v1::RecordResponse record) {
  const std::lock_guard lock(mutex_);
  if (!end_.ok()) return;
  const auto now = std::chrono::steady_clock::now();
  // The first may be of any size.
  if (began_) bytes_ += record.ByteSizeLong();
  began_ = began_.value_or(now);
  record.set_seconds(std::chrono::duration<double>(now - *began_).count());
  records_.push_back(std::move(record));
  if (bytes_ > kMostWaitingBytes)
    end_ = absl::ResourceExhaustedError("The recording fell too far behind the client.");
  changed_.notify_one();
}

void Tap::Close() {
  const std::lock_guard lock(mutex_);
  end_.Update(absl::OutOfRangeError("The client has gone."));
  changed_.notify_one();
}

absl::StatusOr<std::deque<v1::RecordResponse>> Tap::Take(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [this] { return !records_.empty() || !end_.ok(); });
  if (records_.empty() && !end_.ok()) return end_;
  bytes_ = 0;
  return std::exchange(records_, {});
}

Recorder::~Recorder() {
  for (const std::weak_ptr<Tap>& weak : taps_) {
    if (const std::shared_ptr<Tap> tap = weak.lock()) tap->Close();
  }
}

void Recorder::Start(v1::RecordStart start) { state_ = State{.start = std::move(start)}; }

void Recorder::Note(const v1::Command& command) {
  if (!state_) return;
  State& state = *state_;
  if (command.has_settings()) state.settings = command.settings();
  for (const v1::Pool& pool : command.pools()) state.pools[pool.kind()] = pool;
  for (const uint64_t id : command.removed_viewers()) {
    state.rules.erase(id);
    if (state.viewers.erase(id) > 0) state.claims.erase(id);
  }
  for (const v1::Viewer& viewer : command.viewers()) state.viewers[viewer.id()] = viewer;
  for (const v1::ViewerRules& rules : command.rules()) {
    if (state.viewers.contains(rules.viewer())) state.rules[rules.viewer()] = rules;
  }
  for (const v1::Claim& claim : command.claims()) {
    if (claim.viewer() != 0 && !state.viewers.contains(claim.viewer())) continue;
    absl::flat_hash_set<ItemKey>& claims = state.claims[claim.viewer()];
    claims.erase(FromProto(claim.key()));
    if (!claim.release()) claims.insert(FromProto(claim.key()));
  }
  for (const v1::AreaControl& control : command.controls()) {
    state.controls[FromProto(control.area())] = control;
    if (control.mode() == v1::AreaControl::MODE_AUTOMATIC) state.controls.erase(FromProto(control.area()));
  }
  for (const v1::AreaGroup& group : command.groups()) {
    state.groups_off.erase(group.name());
    if (group.off()) state.groups_off.insert(group.name());
  }
  const bool was_whole = std::exchange(state.whole, state.whole || !command.more());
  if (taps_.empty() || !state.whole) return;
  if (!was_whole) return Publish(Everything());
  if (const v1::RecordResponse record = ChangesOf(command); record.command().ByteSizeLong() > 0)
    Publish(record);
}

std::shared_ptr<Tap> Recorder::Attach() {
  auto tap = std::make_shared<Tap>();
  std::erase_if(taps_, [](const std::weak_ptr<Tap>& weak) { return weak.expired(); });
  taps_.push_back(tap);
  if (state_ && state_->whole) tap->Add(Everything());
  return tap;
}

v1::RecordResponse Recorder::Everything() const {
  v1::RecordResponse record;
  *record.mutable_start() = state_->start;
  v1::Command& command = *record.mutable_command();
  if (state_->settings.ByteSizeLong() > 0) *command.mutable_settings() = state_->settings;
  for (const auto& [kind, pool] : state_->pools) *command.add_pools() = pool;
  for (const auto& [id, viewer] : state_->viewers) *command.add_viewers() = viewer;
  for (const auto& [id, rules] : state_->rules) *command.add_rules() = rules;
  for (const auto& [id, keys] : state_->claims) {
    for (const ItemKey& key : keys) {
      v1::Claim& claim = *command.add_claims();
      claim.set_viewer(id);
      *claim.mutable_key() = ToProto(key);
    }
  }
  for (const auto& [key, control] : state_->controls) *command.add_controls() = control;
  for (const std::string& name : state_->groups_off) {
    v1::AreaGroup& group = *command.add_groups();
    group.set_name(name);
    group.set_off(true);
  }
  return record;
}

void Recorder::Publish(const v1::RecordResponse& record) {
  std::erase_if(taps_, [&](const std::weak_ptr<Tap>& weak) {
    const std::shared_ptr<Tap> tap = weak.lock();
    if (tap != nullptr) tap->Add(record);
    return tap == nullptr;
  });
}

}  // namespace vicinity
