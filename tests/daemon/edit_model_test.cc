// Random edits, commits, discards, copies and imports against the model. Every level of every view must equal
// what importing the model's samples into another world gives. A failure names its seed; VICINITY_SEEDS=N
// tries more of them.
#include "tests/daemon/edit_model.h"

#include <bit>
#include <cstdlib>
#include <random>

#include "tests/daemon/world_fixture.h"
#include "tests/support/seeds.h"

namespace vicinity::test {
namespace {

Grid GridOver(const ModelBase& base) {
  return {.region_size = base.size,
          .first = {base.data.x.first, base.data.z.first},
          .size = {base.data.x.size(), base.data.z.size()}};
}

absl::StatusOr<v1::ImportTerrainResponse> ImportModel(OpenWorld& world, const ModelBase& base, bool force) {
  const auto source = [&](int x, int z) {
    std::array<std::string, 2> layers;
    if (!base.regions.contains({x, z})) return layers[0];
    ForEachPlace(SpanOf(GridOver(base), {0, x, z}), [&](Place place) {
      for (int layer = 0; layer < 2; ++layer) {
        const Bits bits = base.At(layer, place);
        layers[layer] += AsBytes(std::span(&bits, 1)).substr(0, layer == 0 ? 4 : 2);
      }
    });
    return layers[0] + layers[1];
  };
  return world.ImportRegions(GridOver(base), source, force);
}

class Play {
 public:
  explicit Play(uint64_t seed, std::set<std::string>& seen) : random_(seed), seen_(seen) { Reimport(); }

  void Run() {
    for (int step = 0; step < 30 && !testing::Test::HasFailure(); ++step) {
      const std::string name = RandomName();
      const int choice = Below(20);
      SCOPED_TRACE(testing::Message() << "step " << step << ", choice " << choice << " on " << name);
      Act(choice, name);
      if (Below(3) == 0) Check(Below(2) == 0 ? name : RandomName());
    }
    for (const char* name : {"base", "a", "b"}) Check(name);
  }

 private:
  int Below(int limit) { return static_cast<int>(random_() % limit); }
  std::string RandomName() { return std::array{"a", "a", "b", "b", "base"}[Below(5)]; }
  Bits RandomHeight() { return std::bit_cast<Bits>(static_cast<float>(Below(4000)) / 8); }
  // Often on or beside the edge of a region.
  int64_t RandomIndex() { return Below(2) == 0 ? Below(200) - 50 : (Below(6) - 1) * 32 + Below(3) - 1; }

  void Act(int choice, const std::string& name) {
    if (choice < 12) return Edit(name);
    if (choice < 15 && name != "base") return Commit(name);
    if (choice == 15 && name != "base") {
      EXPECT_EQ(world_.Discard(name).ok(), overlays_.erase(name) == 1);
    } else if (choice == 16 && overlays_.contains("a")) {
      Transfer();
    } else if (choice == 17) {
      Reimport();
    } else {
      ASSERT_THAT(world_.world->SaveDerived(), IsOk());
      world_.world->collector().Request();
      ASSERT_THAT(world_.world->collector().Run(), IsOk());
      if (choice == 18) world_.Reopen();
    }
  }

  void Reimport() {
    ModelBase base = base_;
    if (base.regions.empty() || Below(2) == 0) {
      base.size = 32 << Below(3);
      base.data = {{-Below(2) * Below(50), 20 + Below(130)}, {-Below(2) * Below(50), 20 + Below(130)}};
    }
    base.edited = false;
    base.regions.clear();
    base.samples.clear();
    const Grid grid = GridOver(base);
    const int hill = Below(100);
    ForEachPlace({grid.Regions(0, 0), grid.Regions(1, 0)}, [&](Place region) {
      if (!base.regions.empty() && Below(12) == 0) return;
      base.regions.insert(region);
      ForEachPlace(
          SpanOf(grid, RegionAt(0, region.first, region.second)).Intersect(base.data), [&](Place place) {
            const auto [x, z] = place;
            const float height =
                Ramp(x, z) + static_cast<float>(Control(x * z, z) % 7) + (x > hill && z > hill ? 9.0F : 0.0F);
            base.samples[place] = {std::bit_cast<Bits>(height), Control(x, z) & 0xFFFF};
          });
    });
    const bool force = Below(3) > 0;
    const absl::Status status = ImportModel(world_, base, force).status();
    if (base_.edited && !force) {
      seen_.insert("refused import");
      ASSERT_THAT(status, Fails(absl::StatusCode::kFailedPrecondition, "committed edits"));
      return;
    }
    ASSERT_THAT(status, IsOk());
    base_ = base;
  }

  // Makes the change in the model too, and clears `valid` if the whole edit must fail.
  v1::Change RandomChange(ModelView& view, bool& valid, bool& landed) {
    const int kind = Below(8);
    const int across = 192 / base_.size + 1;
    const Place region = {Below(across) - 1, Below(across) - 1};
    if (kind < 2) {
      const bool add = Below(5) == 0 ? view.Exists(region) : !view.Exists(region);

      landed = true;
      const Bits height = RandomHeight();
      valid = (add ? view.Add(region, height) : view.Exists(region)) && valid;
      if (!add) view.Remove(region);
      seen_.insert(add ? "add" : "remove");
      const RegionId id = RegionAt(0, region.first, region.second);
      return add ? AddChange(id.x, id.z, std::bit_cast<float>(height)) : RemoveChange(id.x, id.z);
    }
    const int64_t x = RandomIndex();
    const int64_t z = RandomIndex();
    const int most = Below(4) == 0 ? 80 : 4;
    const Rect rect = {{x, x + Below(most)}, {z, z + Below(most)}};
    const int layer = Below(3) == 0 ? 1 : 0;
    const bool masked = Below(3) == 0;
    const int holes = Below(4) == 0 ? Below(5) : 0;
    landed = landed || !rect.Intersect(view.data()).empty();
    std::string data;
    std::string mask;
    ForEachPlace(rect, [&](Place place) {
      const Bits value = layer == 1 ? Below(65536) : Below(4) < holes ? kHoleBits : RandomHeight();
      data += AsBytes(std::span(&value, 1)).substr(0, layer == 0 ? 4 : 2);
      if (masked) mask += static_cast<char>(Below(3));
      if (!masked || mask.back() != 0) view.Write(layer, place, value);
    });
    return WriteChange(layer == 0 ? "height" : "id", rect, data, mask);
  }

  void Edit(const std::string& name) {
    ModelOverlay overlay = overlays_.contains(name) ? overlays_[name] : ModelOverlay();
    ModelView view(base_, overlay);
    std::vector<v1::Change> changes;
    bool valid = true;
    bool landed = false;
    for (int count = 1 + Below(3); count > 0; --count) changes.push_back(RandomChange(view, valid, landed));
    const absl::Status status = world_.Apply(name, changes);
    ASSERT_EQ(status.ok(), valid && landed) << status;
    if (!status.ok()) {
      seen_.insert("refused edit");
    } else if (name == "base") {
      base_ = view.Flatten();
    } else {
      overlays_[name] = overlay;
    }
  }

  void Commit(const std::string& name) {
    const bool force = Below(2) == 0;
    const absl::Status status = world_.Commit(name, force);
    if (!overlays_.contains(name)) {
      EXPECT_THAT(status, Fails(absl::StatusCode::kNotFound, name));
      return;
    }
    const ModelView view(base_, overlays_[name]);
    if (view.HasConflicts() && !force) {
      seen_.insert("conflict");
      EXPECT_THAT(status, Fails(absl::StatusCode::kAborted, "conflict"));
      return;
    }
    seen_.insert(view.HasConflicts() ? "forced commit" : "commit");
    ASSERT_THAT(status, IsOk());
    base_ = view.Flatten();
    overlays_.erase(name);
  }

  // From "a" to "b", in either way.
  void Transfer() {
    overlays_["b"] = overlays_["a"];
    if (Below(2) == 0) {
      ASSERT_THAT(world_.Copy("a", "b", true), IsOk());
      return;
    }
    OverlayContent content;
    ASSERT_THAT(world_.editor().Export("a", [&](const v1::OverlayPart& part) { return content.Add(part); }),
                IsOk());
    v1::ImportOverlayStart start;
    start.set_name("b");
    start.set_force(true);
    ASSERT_THAT(world_.editor().Import(start, content).status(), IsOk());
  }

  void Check(const std::string& name) {
    SCOPED_TRACE("checking " + name);
    ModelOverlay overlay = overlays_.contains(name) ? overlays_[name] : ModelOverlay();
    const ModelBase flat = ModelView(base_, overlay).Flatten();
    const auto view = world_.View(name);
    const Grid grid = GridOver(flat);
    ASSERT_EQ(view->grid(), grid);
    uint64_t ground = 0;
    for (const auto& [place, samples] : flat.samples) ground += samples[0] != kHoleBits ? 1 : 0;
    if (ground == 0) return;
    const v1::Terrain expected = ImportModel(oracle_, flat, true).value().terrain();
    ASSERT_EQ(expected.holes(), flat.data.area() - ground);
    if (name == "base") {
      EXPECT_EQ(view->terrain().holes(), expected.holes());
      EXPECT_EQ(view->terrain().min_height(), expected.min_height());
      EXPECT_EQ(view->terrain().max_height(), expected.max_height());
      EXPECT_EQ(view->terrain().edited(), base_.edited);
    }
    for (int level = grid.LevelCount() - 1; level >= 0; --level) {
      ForEachPlace({grid.Regions(0, level), grid.Regions(1, level)}, [&](Place region) {
        const RegionId id = RegionAt(level, region.first, region.second);
        const uint64_t revision = RevisionOf(oracle_.View()->Resolve(id).value());
        ASSERT_EQ(RevisionOf(view->Resolve(id).value()), revision) << ItemName(id.key());
        if (revision == 0) return;
        ASSERT_TRUE(world_.Read(id, name).layers == oracle_.Read(id).layers) << ItemName(id.key());
      });
    }
  }

  std::mt19937_64 random_;
  std::set<std::string>& seen_;
  OpenWorld world_;
  OpenWorld oracle_;
  ModelBase base_;
  std::map<std::string, ModelOverlay> overlays_;
};

TEST(EditModel, EveryViewMatchesAtEveryLevel) {
  const uint64_t seeds = SeedCount(12);
  std::set<std::string> seen;
  for (uint64_t seed = 1; seed <= seeds && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Play(seed, seen).Run();
  }
  EXPECT_THAT(seen, testing::ElementsAre("add", "commit", "conflict", "forced commit", "refused edit",
                                         "refused import", "remove"));
}

}  // namespace
}  // namespace vicinity::test
