#include "tests/daemon/sim/area_simulation.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

namespace vicinity::test {
namespace {

constexpr int kAreas = 24;
constexpr int kObjects = 120;
constexpr int kMeshes = 10;

// Assets 0 to 9 are meshes, the next five their materials, and the rest textures.
ItemKey Asset(uint64_t number) { return {ItemKind::kAsset, 0, number}; }

DescriptionPtr DescribeAsset(const ItemKey& key) {
  Description description = {.revision = 1, .bytes = 100, .parts = {HashContent("")}};
  if (key.low < kMeshes + 5)
    description.dependencies = {Asset(key.low < kMeshes ? kMeshes + key.low % 5 : kMeshes + 5 + key.low % 3)};
  return std::make_shared<const Description>(std::move(description));
}

glm::dmat4 MatrixOf(const Pose& pose) {
  const auto& [x, y, z, w] = pose.orientation;
  return glm::translate(glm::dmat4(1), pose.position) * glm::mat4_cast(glm::dquat(w, x, y, z));
}

bool IsAt(const Pose& pose, const glm::dmat4& expected) {
  const glm::dmat4 difference = MatrixOf(pose) - expected;
  return glm::length(difference[0]) + glm::length(difference[1]) + glm::length(difference[3]) < 1e-3;
}

}  // namespace

AreaSimulation::AreaSimulation(uint64_t seed, bool tight) : Dice(seed), tight_(tight) {
  for (int number = 0; number < kAreas; ++number) marks_.push_back(RandomMark(number));
  for (uint64_t number = 0; number < kObjects; ++number) PutObject({ItemKind::kObject, 0, number});
  client.limit[ItemKind::kArea] = {tight ? 4U : 100U, UINT64_MAX};
  client.limit[ItemKind::kObject] = {tight ? 25U : 1000U, UINT64_MAX};
  client.limit[ItemKind::kBatch] = {tight ? 6U : 100U, UINT64_MAX};
  client.limit[ItemKind::kAsset] = {100, tight ? 1600U : 100000U};
  view_ =
      std::make_shared<const AreaView>(std::make_shared<const AreaCatalog>(marks_, Attachments()), edits_);
  Connect();
}

Pose AreaSimulation::RandomPose(double reach) {
  const auto part = [&] { return static_cast<float>(Between(-1, 1)); };
  return Pose{{Between(-reach, reach), Between(-5, 5), Between(-reach, reach)},
              {part() / 4, part(), 0, part()}}
      .Normalised();
}

AreaMark AreaSimulation::RandomMark(int number) {
  const std::string name = std::to_string(number);
  AreaMark mark = {.key = AreaKey(name), .name = name, .content = {glm::dvec3(-10), glm::dvec3(10)}};
  if (number > 0 && Below(3) > 0) mark.parent = AreaKey(std::to_string(Below(number)));
  mark.local = RandomPose(mark.parent ? 40 : kSide / 2);
  mark.open = {Below(2) == 0, glm::dvec3(Between(20, 90))};
  if (mark.open.box) mark.open.half.x = Between(20, 90);
  mark.close = {mark.open.box, mark.open.half * Between(1, 1.5)};
  if (Below(4) == 0) mark.groups = {Below(2) == 0 ? "day" : "night"};
  if (Below(12) == 0) mark.error = "Its file is missing.";
  if (Below(2) == 0) mark.stand_in = Asset(Below(kMeshes));
  mark.stand_in_distance = Between(30, 250);
  return mark;
}

void AreaSimulation::PutObject(const ItemKey& key) {
  ObjectBody body = {.description = {.revision = ++revision_, .bytes = 32}, .area = AnyMark().key};
  if (Below(4) > 0) body.mesh = Asset(Below(kMeshes));
  space_->Apply(
      {&(objects_[key] = {key, std::make_shared<const ObjectBody>(std::move(body)), RandomPose(10)}), 1});
}

void AreaSimulation::Publish(bool imported) {
  view_ = std::make_shared<const AreaView>(
      imported ? std::make_shared<const AreaCatalog>(marks_, Attachments()) : view_->catalog(), edits_);
  feed_->SetView(view_);
}

void AreaSimulation::Place(ViewerId id) {
  const Player& player = players_[id];
  stream_->SetViewer(id, {.position = player.position,
                          .reach = {.required_radius = kRequiredRadius, .opens_areas = player.opens}});
}

void AreaSimulation::Connect() {
  client.Disconnect();
  answers_.clear();
  stream_.reset();
  feed_.reset();
  const auto wake = [this] { due_ = true; };
  object_feed_ = std::make_unique<ObjectFeed>(space_, std::nullopt, wake);
  feed_ = std::make_unique<AreaFeed>(*object_feed_, view_, AssetFilter(), std::nullopt, wake);
  stream_ = std::make_unique<ClientStream>(feed_->policies(), *this, feed_.get());
  feed_->Attach(*stream_);
  std::vector<std::pair<ItemKey, Held>> held;
  held.reserve(client.resident.size());
  for (const auto& [key, item] : client.resident)
    held.emplace_back(
        key, Held{.description = item, .shown = client.shown.contains(key), .pose = client.poses[key]});
  Rooms retiring;
  for (const auto& [kind, room] : client.retiring) retiring[kind] += room;
  stream_->Resume(held, retiring);
  for (const auto& [key, viewers] : client.holders)
    stream_->ResumeHolders(key, std::vector(viewers.begin(), viewers.end()));
  stream_->ReportHolders(ItemKind::kArea);
  stream_->ReportHolders(ItemKind::kObject);
  stream_->light_credit().SetLimit(4 + Below(60));
  for (const ItemKind kind : kItemKinds) stream_->SetPool(kind, client.limit[kind]);
  for (const auto& [key, mode] : modes_) feed_->gate().SetMode(key, mode);
  for (const std::string& group : groups_off_) feed_->gate().SetGroup(group, false);
  feed_->GateChanged();
  if (claim_ != ItemKey()) stream_->SetClaim(kClientViewer, claim_, true);
  for (const auto& [id, player] : players_) Place(id);
}

void AreaSimulation::Describe(Ticket ticket, std::vector<ItemKey> keys) {
  std::vector<std::optional<Lookup>> lookups;
  std::ranges::transform(keys, std::back_inserter(lookups), DescribeAsset);
  answers_.emplace_back([=, this] { stream_->Described(ticket, lookups); });
}

void AreaSimulation::Read(Ticket ticket, const ItemKey& /*key*/, std::vector<ContentHash> hashes) {
  answers_.emplace_back([=, this] {
    stream_->PayloadsRead(ticket,
                          std::vector<Payload>(hashes.size(), std::make_shared<const std::string>("data")));
  });
}

void AreaSimulation::Act() {
  due_ = true;
  const ViewerId id = 1 + Below(2);
  const ItemKey object = {ItemKind::kObject, 0, static_cast<uint64_t>(Below(kObjects))};
  const int choice = Below(43);
  if (choice < 20) {
    glm::dvec3& position = players_[id].position;
    position = choice < 5 ? RandomPose(kSide / 2).position
                          : position + RandomPose(12).position * glm::dvec3(1, 0, 1);
    if (choice == 0) players_[id].opens = Below(3) > 0;
    Place(id);
  } else if (choice < 21) {
    players_.erase(id);
    stream_->RemoveViewer(id);
  } else if (choice < 25) {
    const ItemKey area = AnyMark().key;
    feed_->gate().SetMode(area, modes_[area] = static_cast<AreaMode>(std::max(0, Below(5) - 2)));
    feed_->GateChanged();
  } else if (choice < 27) {
    const std::string group = Below(2) == 0 ? "day" : "night";
    const bool on = groups_off_.erase(group) > 0;
    if (!on) groups_off_.insert(group);
    feed_->gate().SetGroup(group, on);
    feed_->GateChanged();
  } else if (choice < 31) {
    PutObject(object);
  } else if (choice < 32) {
    objects_.erase(object);
    const ObjectState gone = {.key = object};
    space_->Apply({&gone, 1});
  } else if (choice < 35 && objects_.contains(object)) {
    objects_[object].pose = RandomPose(10);
    space_->Apply({&objects_[object], 1});
  } else if (choice < 37) {
    const AreaMark& mark = AnyMark();
    edits_[mark.key] = {mark.name, RandomPose(mark.parent ? 40 : kSide / 2), {}, ParentName(mark)};
    Publish(false);
  } else if (choice < 39) {
    const int number = Below(kAreas);
    marks_[number] = RandomMark(number);
    Publish(true);
  } else if (choice < 42) {
    stream_->SetClaim(kClientViewer, std::exchange(claim_, choice == 39 ? ItemKey() : object), false);
    if (claim_ != ItemKey()) stream_->SetClaim(kClientViewer, claim_, true);
  } else {
    Connect();
  }
}

void AreaSimulation::Tick() {
  now_ += std::chrono::milliseconds(1);
  if (Below(20) == 0) space_->Expire(now_, std::chrono::milliseconds(50));
  if (page_ && Below(3) == 0 && space_->Loaded(*page_, Below(20))) page_.reset();
  if (Below(2) == 0 && std::exchange(request_due_, false)) {
    if (const std::optional<PageRequest> request = space_->TakeRequest()) {
      page_.emplace().levels = 1U << kAreaLevel;
      for (const auto& [key, object] : objects_) {
        if (std::ranges::count(request->keys, key) + std::ranges::count(request->tiles, object.chunk()) > 0)
          page_->objects.push_back(object);
      }
    }
  }
  if (!answers_.empty() && Below(2) == 0) {
    std::swap(answers_[Below(static_cast<int>(answers_.size()))], answers_.back());
    const std::function<void()> answer = std::move(answers_.back());
    answers_.pop_back();
    answer();
    due_ = true;
  }
  due_ |= stream_->NextStep().value_or(Time::max()) <= now_;
  if (std::exchange(due_, false)) {
    const size_t before = client.ops;
    stream_->Step(now_, 1 + Below(3000), client, [this] { feed_->NoteClaims(); });
    due_ |= client.ops > before;
    if (const size_t idle_at = client.ops; client.progress.idle) {
      stream_->Step(now_, 3000, client);
      ASSERT_EQ(client.ops, idle_at) << "It was idle, and had more to send.";
    }
    client.CheckWhatIsShown();
  }
  if (Below(3) > 0) return;
  due_ |= client.ops > 0 || !client.retiring.empty();
  stream_->light_credit().Polled(std::exchange(client.ops, 0));
  for (; !client.retiring.empty(); client.retiring.pop_front())
    stream_->Release(client.retiring.front().first, client.retiring.front().second);
}

void AreaSimulation::Settle() {
  for (int tick = 0;
       due_ || page_ || request_due_ || !answers_.empty() || client.ops > 0 || !client.retiring.empty();
       ++tick) {
    ASSERT_LT(tick, 100000) << "It does not settle.";
    ASSERT_NO_FATAL_FAILURE(Tick());
  }
  ASSERT_TRUE(client.progress.idle) << "stalled with " << client.progress.queued << " queued";
}

const AreaMark* AreaSimulation::MarkOf(const ItemKey& key) const {
  return &*std::ranges::find(marks_, key, &AreaMark::key);
}

glm::dmat4 AreaSimulation::WorldOf(const AreaMark& mark) const {
  const glm::dmat4 local = MatrixOf(
      edits_.contains(mark.key) && edits_.at(mark.key).parent == ParentName(mark) ? *edits_.at(mark.key).pose
                                                                                  : mark.local);
  return mark.parent ? WorldOf(*MarkOf(*mark.parent)) * local : local;
}

bool AreaSimulation::Inside(const AreaMark& mark, const Extent& extent) const {
  return std::ranges::any_of(players_, [&](const auto& entry) {
    const glm::dvec3 local = glm::inverse(WorldOf(mark)) * glm::dvec4(entry.second.position, 1);
    return entry.second.opens && (extent.box ? glm::all(glm::lessThanEqual(glm::abs(local), extent.half))
                                             : glm::length(local) <= extent.half.x);
  });
}

bool AreaSimulation::SwitchedOn(const AreaMark& mark) const {
  const bool held_open = modes_.contains(mark.key) && modes_.at(mark.key) == AreaMode::kOpen;
  return (held_open || mark.groups.empty() || !groups_off_.contains(mark.groups[0])) &&
         (!mark.parent || SwitchedOn(*MarkOf(*mark.parent)));
}

bool AreaSimulation::HoldsClaim(const AreaMark& mark) const {
  if (!objects_.contains(claim_)) return false;
  bool within = false;
  for (std::optional<ItemKey> key = objects_.at(claim_).body->area; key; key = MarkOf(*key)->parent) {
    const bool closed = modes_.contains(*key) && modes_.at(*key) == AreaMode::kClosed;
    if (closed || !MarkOf(*key)->error.empty() || !SwitchedOn(*MarkOf(*key))) return false;
    within |= *key == mark.key;
  }
  return within;
}

bool AreaSimulation::Opens(const AreaMark& mark, Extent AreaMark::* extent) const {
  const AreaMode mode = modes_.contains(mark.key) ? modes_.at(mark.key) : AreaMode::kAutomatic;
  return mark.error.empty() && SwitchedOn(mark) &&
         (mode == AreaMode::kAutomatic ? Inside(mark, mark.*extent) || HoldsClaim(mark)
                                       : mode == AreaMode::kOpen) &&
         (!mark.parent || Opens(*MarkOf(*mark.parent), extent));
}

void AreaSimulation::Check() {
  ASSERT_TRUE(tight_ || client.progress.unplaced == 0);
  const bool whole = client.progress.unplaced == 0;
  std::set<ItemKey> expected;
  size_t open = 0;
  for (const AreaMark& mark : marks_) {
    SCOPED_TRACE("area " + mark.name);
    const bool is_open = client.shown.contains(mark.key);
    ASSERT_TRUE(is_open ? Opens(mark, &AreaMark::close) : !whole || !Opens(mark, &AreaMark::open));
    double nearest = kInfinity;
    for (const auto& [id, player] : players_)
      nearest = std::min(nearest, glm::distance(player.position, glm::dvec3(WorldOf(mark)[3])));
    const ItemKey stand_in = StandInKey(mark.key);
    const bool may_stand_in = mark.stand_in && !is_open && SwitchedOn(mark);
    ASSERT_TRUE(client.shown.contains(stand_in)
                    ? may_stand_in && nearest <= 1.1 * mark.stand_in_distance
                    : !whole || !may_stand_in || nearest > mark.stand_in_distance);
    if (client.shown.contains(stand_in) || (is_open && mark.stand_in)) {
      expected.insert({stand_in, *mark.stand_in});
      ASSERT_TRUE(IsAt(client.poses[stand_in], WorldOf(mark)));
    }
    if (!is_open) continue;
    ++open;
    expected.insert(mark.key);
    ASSERT_TRUE(IsAt(client.poses[mark.key], WorldOf(mark)));
  }
  most_open = std::max(most_open, open);
  for (const auto& [key, object] : objects_) {
    if (!client.shown.contains(*object.body->area)) continue;
    ASSERT_TRUE(client.shown.contains(key)) << ItemName(key);
    ASSERT_EQ(client.resident[key]->revision, object.body->description.revision) << ItemName(key);
    ASSERT_TRUE(IsAt(client.poses[key], WorldOf(*MarkOf(*object.body->area)) * MatrixOf(object.pose)))
        << ItemName(key);
    expected.insert({key, object.body->mesh.value_or(key)});
  }
  for (const ItemKey& key : expected) {
    if (key.kind != ItemKind::kAsset) continue;
    for (const ItemKey& needed : std::vector(DescribeAsset(key)->dependencies)) expected.insert(needed);
  }
  for (const auto& [key, item] : client.resident)
    ASSERT_EQ(expected.erase(key), 1U) << ItemName(key) << " is resident for no reason";
  ASSERT_TRUE(expected.empty());
  for (const auto& [id, player] : players_)
    ASSERT_TRUE(!whole || client.bounds.at(id).Contains(player.position, kRequiredRadius))
        << "viewer " << id << " is not ready";
}

}  // namespace vicinity::test
