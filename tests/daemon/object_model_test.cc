// Random edits, moves, imports and overlay calls on a real RocksDB, against maps. What is read by chunk, what
// is read by key, and what a listener has been told must all agree with them.
#include "tests/daemon/object_fixture.h"
#include "tests/daemon/sim/dice.h"
#include "tests/support/seeds.h"

namespace vicinity::test {
namespace {

const std::array<std::string, 3> kOverlays = {"base", "a", "b"};
constexpr int kIds = 12;

class ObjectModel : public ObjectWorld, public Dice {
 public:
  explicit ObjectModel(uint64_t seed) : Dice(seed) { Listen(); }

  void Change() {
    const std::string& overlay = kOverlays[Below(3)];
    const std::string& other = kOverlays[1 + Below(2)];
    const std::string id = std::to_string(Below(kIds));
    ObjectsById view = ViewOf(overlay);
    const int choice = Below(100);
    if (choice < 35) {
      const double x = Between(-300, 300);
      ASSERT_THAT(Move(overlay, id, {x, 0, 0}).status(), IsOk());
      if (!view.contains(id)) return;
      view[id].mutable_pose()->mutable_position()->set_x(x);
      edits_[overlay][id] = view[id];
    } else if (choice < 55) {
      const v1::Object object = AnyObject(id);
      ASSERT_THAT(Apply(overlay, {Put(object)}), IsOk());
      edits_[overlay][id] = object;
    } else if (choice < 65) {
      const v1::Object object = AnyObject(id);
      ASSERT_EQ(Apply(overlay, {Set(object, kBoundsField)}).ok(), view.contains(id));
      if (!view.contains(id)) return;
      view[id].set_radius(object.radius());
      edits_[overlay][id] = view[id];
    } else if (choice < 75) {
      ASSERT_EQ(Apply(overlay, {Remove(id)}).ok(), view.contains(id));
      if (!view.contains(id)) return;
      edits_[overlay][id].reset();
      if (!ViewOf("base").contains(id)) edits_[overlay].erase(id);
    } else if (choice < 80) {
      const v1::Object object = AnyObject(id);
      ASSERT_THAT(ImportObjects({object}, true).status(), IsOk());
      edits_["base"][id] = object;
    } else if (choice < 92) {
      ChangeOverlay(other, choice % 3);
    } else {
      ASSERT_THAT(world->objects().Tidy({}), IsOk());
      if (choice < 97) return;
      Reopen();
      Listen();
    }
  }

  void Check() {
    for (const std::string& overlay : kOverlays) {
      SCOPED_TRACE(overlay);
      const ObjectsById view = ViewOf(overlay);
      if (reload_.erase(overlay) > 0) told_[overlay] = All(overlay);
      ObjectsById by_key;
      for (int i = 0; i < kIds; ++i) {
        if (const auto object = Get(overlay, std::to_string(i))) by_key[object->id()] = *object;
      }
      ASSERT_EQ(Text(by_key), Text(view));
      ASSERT_EQ(Text(All(overlay)), Text(view));
      ASSERT_EQ(Text(told_[overlay]), Text(view));
      for (const auto& [id, object] : view) ASSERT_TRUE(ReadTiles(overlay, {ChunkOf(object)}).contains(id));
    }
    ASSERT_EQ(world->objects().Table("base").Summary()->count(), ViewOf("base").size());
  }

 private:
  static std::vector<std::string> Text(const ObjectsById& objects) {
    std::vector<std::string> lines;
    for (const auto& [id, object] : objects)
      lines.push_back(id + " at " + std::to_string(object.pose().position().x()) + " of " +
                      std::to_string(object.radius()));
    return lines;
  }

  v1::Object AnyObject(const std::string& id) {
    v1::Object object = MakeObject(id, Between(-300, 300));
    object.set_radius(Between(0, Below(3) == 0 ? 500 : 8));
    return object;
  }

  void ChangeOverlay(const std::string& overlay, int how) {
    ASSERT_THAT(world->CreateOverlay(overlay), IsOk());
    if (how == 0) {
      const std::string target = overlay == "a" ? "b" : "a";
      ASSERT_THAT(Copy(overlay, target, true), IsOk());
      edits_[target] = edits_[overlay];
      return;
    }
    ASSERT_THAT(how == 1 ? Commit(overlay, true) : Discard(overlay), IsOk());
    for (const auto& [id, object] : std::exchange(edits_[overlay], {})) {
      if (how == 1) edits_["base"][id] = object;
    }
  }

  ObjectsById ViewOf(const std::string& overlay) {
    ObjectsById view;
    for (const std::string& layer : {kOverlays[0], overlay}) {
      for (const auto& [id, object] : edits_[layer]) {
        view.erase(id);
        if (object) view[id] = *object;
      }
    }
    return view;
  }

  void Listen() {
    for (const std::string& overlay : kOverlays) {
      reload_.insert(overlay);
      world->objects().SetListener(
          overlay, [this, overlay](const std::optional<std::vector<ObjectState>>& changes) {
            if (!changes) reload_.insert(overlay);
            for (const ObjectState& state : changes.value_or(std::vector<ObjectState>())) {
              std::erase_if(told_[overlay],
                            [&](const auto& entry) { return ObjectKey(entry.first) == state.key; });
              if (state.body != nullptr) told_[overlay][ToObject(state).id()] = ToObject(state);
            }
          });
    }
  }

  std::map<std::string, std::map<std::string, std::optional<v1::Object>>> edits_;
  std::map<std::string, ObjectsById> told_;
  std::set<std::string> reload_;
};

TEST(ObjectModelTest, EveryOverlayShowsWhatMapsDo) {
  for (uint64_t seed = 1; seed <= SeedCount(3); ++seed) {
    ObjectModel model(seed);
    for (int step = 0; step < 250; ++step) {
      SCOPED_TRACE("seed " + std::to_string(seed) + " step " + std::to_string(step));
      ASSERT_NO_FATAL_FAILURE(model.Change());
      ASSERT_NO_FATAL_FAILURE(model.Check());
    }
  }
}

}  // namespace
}  // namespace vicinity::test
