#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>
#include <vector>
#include <vicinity/vicinity.hpp>

#include "tests/sdk/object_watch.h"
#include "tests/support/test_world.h"

namespace vicinity::test {

using Regions = std::set<RegionId>;

// The level-0 regions from (x0, z0) to (x1, z1).
Regions Block(int x0, int z0, int x1, int z1);
// The middle of a region of 32 cells.
inline Vec3 Middle(int x, int z) { return {x * 32.0 + 16, 0, z * 32.0 + 16}; }

// Heights that hardly compress.
inline float Noise(int64_t i, int64_t j) {
  return static_cast<float>(Control(i * i + j, j * j * i) % 999983);
}

// An edit that sets `side` x `side` samples to one height.
Edit Square(const Sample& first, int side, float height);

// A game on the public SDK. Every poll checks that loads and unloads alternate, that slots stay put and
// within the pool, and that the poll kept its budget.
class Game {
 public:
  struct Seen : vic_event {
    std::string text;
    std::vector<vic_overlay> listed;
  };

  explicit Game(const TestWorld& world, ClientOptions options = {});

  void Poll();
  // Polls until `done`; fails the test if it never is.
  void PollUntil(const std::function<bool()>& done);
  void Settle();
  // Polls until the request, which must have been accepted, is done.
  Seen Await(const Request& request);
  // Submits an edit that must succeed, and settles.
  void Apply(Edit& edit);
  Viewer Place(const ViewerSettings& settings, const Vec3& position);

  Regions resident(int level = -1) const;
  Region At(const RegionId& id) const { return client->Region(items_.at(id)); }
  // False if it is not resident.
  Object Find(const std::string& id) const {
    return client->Object(client->FindObject(ObjectId(id)).value_or(vic_item{}));
  }
  // Events since the last Forget().
  std::vector<Seen> Events(uint32_t type) const;
  size_t Count(uint32_t type) const { return Events(type).size(); }
  void Forget() {
    seen_.clear();
    objects.Forget();
  }
  // Compares every sample of every resident level-0 region with what TestWorld::Import() wrote.
  void ExpectSamples(const HeightFunction& height = Ramp) const;

  std::unique_ptr<Client> client;
  uint32_t slot_count = 0;  // Of regions.
  ObjectWatch objects;

 private:
  std::map<RegionId, vic_item> items_;
  std::set<uint32_t> slots_;
  std::vector<Seen> seen_;
};

}  // namespace vicinity::test
