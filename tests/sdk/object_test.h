#pragma once

#include <string>

#include "tests/sdk/game.h"

namespace vicinity::test {

// Far beyond the default rule.
inline constexpr Vec3 kAfar = {5000, 0, 5000};

// A world without terrain, and a client that edits its base and has no viewers.
class ObjectTest : public testing::Test {
 protected:
  void Put(const std::vector<ObjectSpec>& objects) {
    Edit edit;
    for (const ObjectSpec& object : objects) edit.PutObject(object);
    editor.Apply(edit);
  }

  // "PREFIX0" and so on, a metre apart along X.
  static std::vector<ObjectSpec> Row(const std::string& prefix, int count, const Vec3& first = {}) {
    std::vector<ObjectSpec> row(count);
    for (int i = 0; i < count; ++i)
      row[i] = {.id = prefix + std::to_string(i), .position = {first.x + i, first.y, first.z}};
    return row;
  }
  static Names NamesOf(const std::vector<ObjectSpec>& objects) {
    Names names;
    for (const ObjectSpec& object : objects) names.insert(object.id);
    return names;
  }

  // As a new client on `overlay` finds it; without an id if there is no such object.
  ObjectSpec Stored(const std::string& id, const std::string& overlay = "base") const {
    Game visitor(world, {.overlay = overlay});
    visitor.client->Claim(ObjectId(id));
    visitor.Settle();
    return visitor.Find(id).Copy();
  }

  TestWorld world;
  const std::string address = world.Address();
  Game editor{world, {.overlay = "base"}};
};

}  // namespace vicinity::test
