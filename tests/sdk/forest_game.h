#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/sdk/game.h"
#include "tests/support/forest.h"

namespace vicinity::test {

// Rolling ground, a few metres high.
float Hills(int64_t i, int64_t j);

inline Vec3 ToVec3(const glm::dvec3& point) { return {point.x, point.y, point.z}; }

// A game with one viewer among instances. Every poll checks that none is shown twice, that meshes are
// resident before their batches, and that none which stays within `range` of the viewer goes missing.
class ForestGame {
 public:
  struct Shown : Planted {
    uint32_t lod = 0;
    bool merged = false;
  };

  ForestGame(const TestWorld& world, const glm::dvec3& position, ClientOptions options = {},
             const ViewerSettings& settings = {});

  void Poll();
  void PollUntil(const std::function<bool()>& done);
  void Settle();
  void MoveTo(const glm::dvec3& position);
  // Settles too. Returns the message of a failure, or "".
  std::string Await(const Request& request);
  std::string Apply(Edit& edit) { return Await(client->Submit(edit)); }

  // All of `planted` within `distance` on the map are shown, and all that are shown are among them, in place.
  void ExpectShown(const PlantedById& planted, double distance) const;
  std::vector<Batch> Batches() const;
  // Events about batches, since the last Forget().
  size_t Count(uint32_t type) const { return counts_.contains(type) ? counts_.at(type) : 0; }
  void Forget() { counts_.clear(); }

  std::unique_ptr<Client> client;
  Viewer viewer;
  double range = 0;
  std::map<uint64_t, Shown> shown;
  std::vector<std::string> errors;
  std::string advice;

 private:
  void Look();

  glm::dvec3 position_;
  std::map<uint32_t, vic_item> batches_;
  uint32_t slot_count_ = 0;
  bool in_two_places_ = false;
  std::map<uint32_t, size_t> counts_;
  std::map<vic_request, std::string> done_;
};

}  // namespace vicinity::test
