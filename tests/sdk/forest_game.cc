#include "tests/sdk/forest_game.h"

#include <cmath>
#include <glm/geometric.hpp>

namespace vicinity::test {
namespace {

double MapDistance(const glm::dvec3& a, const glm::dvec3& b) { return std::hypot(a.x - b.x, a.z - b.z); }

}  // namespace

float Hills(int64_t i, int64_t j) {
  return static_cast<float>(20 + 4 * std::sin(static_cast<double>(i) / 23) +
                            3 * std::cos(static_cast<double>(j) / 17));
}

ForestGame::ForestGame(const TestWorld& world, const glm::dvec3& position, ClientOptions options,
                       const ViewerSettings& settings)
    : position_(position) {
  if (options.address.empty()) options.world = world.path();
  client = Client::Connect(options);
  viewer = client->AddViewer(settings);
  MoveTo(position);
  Settle();
}

void ForestGame::MoveTo(const glm::dvec3& position) {
  position_ = position;
  EXPECT_TRUE(viewer.MoveTo(ToVec3(position)).ok());
}

void ForestGame::Poll() {
  bool changed = false;
  for (const Event& event : client->Poll()) {
    if (event.type == VIC_EVENT_ERROR) errors.emplace_back(event.message);
    if (event.type == VIC_EVENT_OVER_BUDGET) advice = event.message;
    if (event.type == VIC_EVENT_DONE) done_[event.request] = event.message;
    if (event.item.kind != VIC_KIND_BATCH) continue;
    if (event.type == VIC_EVENT_POOL) slot_count_ = event.slot_count;
    changed = true;
    ++counts_[event.type];
    if (event.IsLoad(Kind::kBatch)) {
      ASSERT_LT(event.slot(), slot_count_);
      ASSERT_TRUE(batches_.emplace(event.slot(), event.item).second);
    } else if (event.IsUnload(Kind::kBatch)) {
      ASSERT_EQ(batches_.erase(event.slot()), 1U);
    }
  }
  if (changed) Look();
}

void ForestGame::Look() {
  const std::map<uint64_t, Shown> before = std::exchange(shown, {});
  in_two_places_ = false;
  for (const Batch& batch : Batches()) {
    for (const vic_run& run : batch.runs()) {
      for (uint32_t lod = batch.lod; lod < run.lod_count; ++lod)
        ASSERT_TRUE(client->FindAsset(run.lods[lod].mesh));
      if (batch.shown == 0) continue;
      for (const vic_instance& instance : batch.instances(run)) {
        const Vec3 at = batch.PositionOf(instance);
        const Shown here = {{run.model, {at.x, at.y, at.z}}, batch.lod, batch.merged()};
        const auto [first, only] = shown.emplace(instance.id, here);
        // One that is put again in another batch may be in both places for a few polls.
        const bool moving =
            !only && instance.id >> 63 == 0 && MapDistance(first->second.position, here.position) > 1e-3;
        in_two_places_ |= moving;
        ASSERT_TRUE(only || moving) << "an instance is shown twice";
      }
    }
  }
  for (const auto& [id, instance] : before)
    ASSERT_TRUE(MapDistance(instance.position, position_) >= range || shown.contains(id))
        << "an instance is missing";
}

void ForestGame::PollUntil(const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(120);
  for (Poll(); !done(); Poll()) {
    ASSERT_TRUE(std::chrono::steady_clock::now() < deadline && !testing::Test::HasFatalFailure())
        << "gave up polling";
    client->Wait(std::chrono::milliseconds(100));
  }
}

void ForestGame::Settle() {
  client->Sync();
  PollUntil([&] { return client->stats().settled != 0; });
  ASSERT_FALSE(in_two_places_);
}

std::string ForestGame::Await(const Request& request) {
  if (!request.ok()) return request.message;
  PollUntil([&] { return done_.contains(request.id); });
  Settle();
  return done_[request.id];
}

void ForestGame::ExpectShown(const PlantedById& planted, double distance) const {
  for (const auto& [id, instance] : planted)
    ASSERT_TRUE(MapDistance(instance.position, position_) >= distance || shown.contains(id))
        << id << " is not shown";
  for (const auto& [id, instance] : shown) {
    ASSERT_TRUE(planted.contains(id)) << id << " should not be there";
    ASSERT_EQ(instance.model, planted.at(id).model);
    ASSERT_LT(glm::distance(instance.position, planted.at(id).position), 1e-3);
  }
}

std::vector<Batch> ForestGame::Batches() const {
  std::vector<Batch> batches;
  batches.reserve(batches_.size());
  for (const auto& [slot, item] : batches_) batches.push_back(client->Batch(item));
  return batches;
}

}  // namespace vicinity::test
