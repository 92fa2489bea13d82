#pragma once

#include <functional>
#include <glm/vec3.hpp>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "options.h"
#include "vicinity/cull.hpp"

namespace game {

// The connection to a world: the client, the player's viewer, and the scene for culling and rays.
class World {
 public:
  // `listener` gets the events of every poll.
  World(const Options& options, std::function<void(std::span<const vicinity::Event>)> listener);

  vicinity::Client& client() const { return *client_; }
  const vicinity::cull::Scene& scene() const { return scene_; }
  vicinity::Viewer& viewer() { return viewer_; }
  const vicinity::Viewer& viewer() const { return viewer_; }

  // For the slot of a draw or a hit.
  vicinity::Batch BatchIn(uint32_t slot) const {
    return client_->Batch(client_->InSlot(vicinity::Kind::kBatch, slot));
  }
  vicinity::Object ObjectIn(uint32_t slot) const {
    return client_->Object(client_->InSlot(vicinity::Kind::kObject, slot));
  }
  // The slots of the shown objects that come from no scene, and so have no mesh.
  const std::set<uint32_t>& bare_objects() const { return bare_objects_; }

  // Once a frame. Never waits. Throws if the world cannot be opened at all.
  void Poll();
  // Polls until nothing is left to load, as behind a loading screen.
  void Settle();

  // A second viewer loads the destination while the player stays.
  void BeginTeleport(const glm::dvec3& destination);
  bool teleporting() const { return static_cast<bool>(scout_); }
  // Once the destination is ready, makes that viewer the player's and returns true.
  bool FinishTeleport();

  void SetDistance(uint32_t distance);
  // Keeps the pool of regions within what the renderer can hold.
  void LimitRegionSlots(uint32_t limit);

  // Prints a problem, and keeps it for the screen.
  void Report(const std::string& problem);
  void Check(const vicinity::Status& status);
  void ClearProblem() { problem_.clear(); }
  const std::string& problem() const { return problem_; }

 private:
  void Track(const vicinity::Event& event);

  std::function<void(std::span<const vicinity::Event>)> listener_;
  std::unique_ptr<vicinity::Client> client_;
  vicinity::cull::Scene scene_;
  vicinity::Viewer viewer_;
  vicinity::Viewer scout_;
  std::set<uint32_t> bare_objects_;
  uint64_t event_count_ = 0;
  std::string problem_;
};

}  // namespace game
