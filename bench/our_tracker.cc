// The daemon's object space and one object interest for each viewer, driven as the daemon drives them. The
// store is a list in memory. Looking objects up in it is not timed, as the daemon reads on other threads;
// paging them in and out is.

#include <algorithm>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "bench/measure.h"
#include "bench/tracker.h"
#include "daemon/interest/object_interest.h"

namespace vicinity::bench {
namespace {

constexpr int kTicksInSecond = 20;
constexpr std::chrono::seconds kIdleTime(30);

class OurTracker final : public Tracker {
 public:
  OurTracker(const ObjectScene& scene, const ObjectRule& rule, int viewers) : followers_(viewers) {
    for (int object = 0; object < ObjectScene::kObjects; ++object) {
      auto body = std::make_shared<ObjectBody>();
      body->half_extents = glm::dvec3(ObjectScene::kHalfExtent);
      const ObjectState state = {ObjectKey(std::to_string(object)), body, {scene.ObjectAt(object, 0)}};
      numbers_[state.key] = object;
      if (object < ObjectScene::kMoving) {
        moving_.push_back(state);
      } else {
        at_rest_.emplace(state.chunk().Order().first, state);
      }
    }

    const auto rules = std::make_shared<const std::vector<ObjectRule>>(1, rule);
    for (Follower& follower : followers_) {
      follower.viewer.rules = rules;
      follower.interest = ObjectRulesPolicy(scope_).make_interest();
      follower.interest->SetWake([&follower] { follower.due = true; });
    }
  }

  double Step(const Tick& tick) override {
    const Clock::time_point start = Clock::now();
    for (size_t object = 0; object < moving_.size(); ++object)
      moving_[object].pose.position = tick.objects[object];
    space_.Apply(moving_);
    for (size_t viewer = 0; viewer < followers_.size(); ++viewer) {
      followers_[viewer].viewer.position = tick.viewers[viewer];
      followers_[viewer].due = true;
    }
    UpdateInterests();
    double reading = 0;
    while (const std::optional<PageRequest> request = space_.TakeRequest()) {
      const Clock::time_point asked = Clock::now();
      const Page page = Read(*request);
      reading += MillisecondsSince(asked);
      space_.Loaded(page);
      UpdateInterests();
    }
    if (tick.number % kTicksInSecond == 0)
      space_.Expire(Time() + std::chrono::seconds(tick.number / kTicksInSecond), kIdleTime);
    return MillisecondsSince(start) - reading;
  }

  std::vector<Crossing> TakeCrossings(bool /*last*/) override {
    std::vector<Crossing> crossings;
    crossings.reserve(claims_.size());
    for (const auto& [viewer, key, wanted] : claims_) crossings.push_back({viewer, numbers_.at(key), wanted});
    claims_.clear();
    return crossings;
  }

 private:
  struct Follower {
    Viewer viewer;
    std::unique_ptr<Interest> interest;
    bool due = false;
  };
  struct Claim {
    int viewer;
    ItemKey key;
    bool wanted;
  };

  void UpdateInterests() {
    for (int viewer = 0; viewer < std::ssize(followers_); ++viewer) {
      Follower& follower = followers_[viewer];
      if (!std::exchange(follower.due, false)) continue;
      follower.interest->Update(follower.viewer, [&](const ItemKey& key, Strength strength) {
        claims_.push_back({viewer, key, strength != Strength::kNone});
      });
    }
  }

  // Every object is on level 0.
  Page Read(const PageRequest& request) const {
    Page page = {.levels = 1};
    absl::flat_hash_set<int> shifts;
    for (const Tile& tile : request.tiles) {
      shifts.insert(tile.shift);
      const auto [first, last] = tile.Order();
      std::for_each(at_rest_.lower_bound(first), at_rest_.upper_bound(last),
                    [&](const auto& entry) { page.objects.push_back(entry.second); });
    }
    const absl::flat_hash_set<Tile> tiles(request.tiles.begin(), request.tiles.end());
    for (const ObjectState& state : moving_) {
      const Tile chunk = Tile::ChunkAt(0, state.pose.position);
      if (std::ranges::any_of(shifts, [&](int shift) { return tiles.contains(chunk.Within(shift)); }))
        page.objects.push_back(state);
    }
    return page;
  }

  std::vector<ObjectState> moving_;
  std::multimap<uint64_t, ObjectState> at_rest_;  // By chunk.
  absl::flat_hash_map<ItemKey, int> numbers_;
  ObjectSpace space_;
  ObjectScope scope_{space_};
  std::vector<Follower> followers_;
  std::vector<Claim> claims_;
};

}  // namespace

std::unique_ptr<Tracker> MakeOurTracker(const ObjectScene& scene, const ObjectRule& rule, int viewers) {
  return std::make_unique<OurTracker>(scene, rule, viewers);
}

}  // namespace vicinity::bench
