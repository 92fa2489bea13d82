#pragma once

#include <glm/mat4x4.hpp>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "daemon/feeds/area_feed.h"
#include "daemon/stream/client_stream.h"
#include "tests/daemon/sim/area_client.h"
#include "tests/daemon/sim/dice.h"

namespace vicinity::test {

// A real space, feed and pipeline between a random world of nested areas and a model client. Pages, lookups
// and reads come late and in any order.
class AreaSimulation final : public Source, public Dice {
 public:
  static constexpr double kRequiredRadius = 8;
  static constexpr double kSide = 300;

  // `tight` pools hold only a few areas.
  AreaSimulation(uint64_t seed, bool tight);

  void Describe(Ticket ticket, std::vector<ItemKey> keys) override;
  void Read(Ticket ticket, const ItemKey& key, std::vector<ContentHash> hashes) override;

  // One random thing that a game, an editor or an importer does.
  void Act();
  void Tick();
  void Settle();
  // Of a settled client, against brute force.
  void Check();

  AreaModelClient client;
  size_t most_open = 0;

 private:
  struct Player {
    glm::dvec3 position{0};
    bool opens = true;
  };

  Pose RandomPose(double reach);
  AreaMark RandomMark(int number);
  const AreaMark& AnyMark() { return marks_[Below(static_cast<int>(marks_.size()))]; }
  void PutObject(const ItemKey& key);
  void Publish(bool imported);
  void Place(ViewerId id);
  void Connect();

  // The model, which shares no geometry with the daemon.
  const AreaMark* MarkOf(const ItemKey& key) const;
  std::string ParentName(const AreaMark& mark) const { return mark.parent ? MarkOf(*mark.parent)->name : ""; }
  glm::dmat4 WorldOf(const AreaMark& mark) const;
  bool Inside(const AreaMark& mark, const Extent& extent) const;
  bool SwitchedOn(const AreaMark& mark) const;
  bool HoldsClaim(const AreaMark& mark) const;
  bool Opens(const AreaMark& mark, Extent AreaMark::* extent) const;

  const bool tight_;
  Time now_ = Time() + std::chrono::hours(1);
  std::vector<AreaMark> marks_;
  AreaEdits edits_;
  std::shared_ptr<const AreaView> view_;
  std::map<ItemKey, ObjectState> objects_;
  uint64_t revision_ = 0;
  std::map<ViewerId, Player> players_;
  std::map<ItemKey, AreaMode> modes_;
  std::set<std::string> groups_off_;
  ItemKey claim_;  // On an object, if it has a kind.

  bool due_ = true;
  bool request_due_ = false;
  std::optional<Page> page_;
  std::vector<std::function<void()>> answers_;
  const std::shared_ptr<ObjectSpace> space_ = std::make_shared<ObjectSpace>([this] { request_due_ = true; });
  std::unique_ptr<ObjectFeed> object_feed_;
  std::unique_ptr<AreaFeed> feed_;
  std::unique_ptr<ClientStream> stream_;
};

}  // namespace vicinity::test
