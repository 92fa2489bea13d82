#pragma once

#include <gmock/gmock.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "tests/sdk/game.h"
#include "tests/support/level.h"

namespace vicinity::test {

// A game that also checks, in every poll, that areas are whole, nested and never beside their stand-ins.
class AreaGame {
 public:
  explicit AreaGame(const TestWorld& world, ClientOptions options = {});

  void Poll();
  void PollUntil(const std::function<bool()>& done);
  void Settle();
  void Go(const Vec3& position);
  // Waits until it is done, and settles. Returns the message of its failure.
  std::string Finish(const Request& request);
  std::string Apply(Edit& edit) { return Finish(client->Submit(edit)); }

  // By name.
  Names Open() const;
  Names Resident(Kind kind) const;
  Object Find(const std::string& id) const {
    return client->Object(client->FindObject(ObjectId(id)).value_or(vic_item{}));
  }
  // Fails the test, and is empty, if there is none.
  vic_node NodeOf(const std::string& id) const;
  Asset FindAsset(const Id& id) const { return client->Asset(client->FindAsset(id).value_or(vic_item{})); }
  // Makes a round trip.
  Area Listed(const std::string& name);
  // The lines of the log with one of these verbs, which it then forgets.
  std::vector<std::string> Take(const Names& verbs);

  std::unique_ptr<Client> client;
  Viewer viewer;
  // As in "load area town", each with the number of its poll.
  std::vector<std::pair<std::string, int>> log;
  std::vector<std::string> errors;

 private:
  void CheckWhatIsShown(const Names& just_shown) const;

  ObjectWatch objects_;
  std::map<std::pair<vic_kind, uint32_t>, std::pair<std::string, vic_item>> resident_;
  std::map<vic_request, std::string> done_;
  int polls_ = 0;
};

MATCHER_P3(IsAt, x, y, z, "") {
  *result_listener << arg.position.x << " " << arg.position.y << " " << arg.position.z;
  return std::abs(arg.position.x - x) + std::abs(arg.position.y - y) + std::abs(arg.position.z - z) < 1e-4;
}

// A quarter turn about Y, which takes +X to -Z.
inline constexpr Quat kQuarterTurn = {0, 1, 0, 1};

}  // namespace vicinity::test
