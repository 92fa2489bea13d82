#include "sdk/cull/src/ray_walk.h"

#include <array>
#include <bit>

// Highway compiles this file once for each instruction set and picks one at run time.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sdk/cull/src/ray_walk.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "sdk/cull/src/lanes_inl.h"

HWY_BEFORE_NAMESPACE();
namespace vicinity::culling::HWY_NAMESPACE {  // NOLINT(readability-identifier-naming)

// A box's rank is the bits of its distance with its lane in the lowest three, so the least is the nearest.
constexpr int32_t kLaneBits = kLanes - 1;
constexpr int32_t kNoRank = INT32_MAX;

// Which of the boxes from `lane` on the ray enters within `limit`, and where.
HWY_INLINE hn::Mask<Floats> Clip(const Boxes& boxes, size_t lane, const FloatRay& ray, float limit,
                                 hn::Vec<Floats>& enters) {
  const Floats d;
  enters = hn::Zero(d);
  auto leaves = hn::Set(d, limit);
  HWY_UNROLL(3)
  for (int axis = 0; axis < 3; ++axis) {
    const auto from = hn::Set(d, ray.from[axis]);
    const auto inverse = hn::Set(d, ray.inverse[axis]);
    enters = hn::Max(enters, hn::Mul(hn::Sub(hn::LoadU(d, &boxes[ray.enters[axis]][lane]), from), inverse));
    leaves = hn::Min(leaves, hn::Mul(hn::Sub(hn::LoadU(d, &boxes[ray.leaves[axis]][lane]), from), inverse));
  }
  return hn::Le(enters, leaves);
}

// A bit for each lane that the ray enters within `limit`.
HWY_INLINE uint32_t Enter(const Boxes& boxes, const FloatRay& ray, float limit, PerLane<float>& distances) {
  const Floats d;
  uint32_t entered = 0;
  for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    auto enters = hn::Zero(d);
    entered |= Bits(Clip(boxes, lane, ray, limit, enters)) << lane;
    hn::StoreU(enters, d, &distances[lane]);
  }
  return entered;
}

// Lanes that the ray does not enter within `limit` get kNoRank.
HWY_INLINE void Rank(const Boxes& boxes, const FloatRay& ray, float limit, PerLane<int32_t>& ranks) {
  static constexpr PerLane<int32_t> kNumbers = {0, 1, 2, 3, 4, 5, 6, 7};
  const Ints di;
  for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(di)) {
    auto enters = hn::Zero(Floats());
    const auto hit = hn::RebindMask(di, Clip(boxes, lane, ray, limit, enters));
    // The sign goes too, as a distance may be -0.
    const auto bits = hn::And(hn::BitCast(di, enters), hn::Set(di, INT32_MAX - kLaneBits));
    hn::StoreU(hn::IfThenElse(hit, hn::Or(bits, hn::LoadU(di, &kNumbers[lane])), hn::Set(di, kNoRank)), di,
               &ranks[lane]);
  }
}

// Takes the nearest lane within `limit` out of `ranks`. kNone if there is none.
HWY_INLINE uint32_t TakeNearest(PerLane<int32_t>& ranks, float limit) {
  const Ints di;
  auto least = hn::LoadU(di, ranks.data());
  for (size_t lane = hn::Lanes(di); lane < kLanes; lane += hn::Lanes(di))
    least = hn::Min(least, hn::LoadU(di, &ranks[lane]));
  least = hn::MinOfLanes(di, least);
  const int32_t rank = hn::GetLane(least);
  if ((rank & ~kLaneBits) > std::bit_cast<int32_t>(limit)) return kNone;
  for (size_t lane = 0; lane < kLanes; lane += hn::Lanes(di)) {
    const auto some = hn::LoadU(di, &ranks[lane]);
    hn::StoreU(hn::IfThenElse(hn::Eq(some, least), hn::Set(di, kNoRank), some), di, &ranks[lane]);
  }
  return rank & kLaneBits;
}

// One ray's way through one RangeTree. It spends most of its time waiting for nodes to come from memory, so
// it takes one node at a time and asks for its next, and the walks of several trees can take turns.
class RangeWalk {
 public:
  HWY_INLINE void Start(const RangeTrees& trees, uint32_t tree, uint32_t root, Span span) {
    tree_ = tree;
    depth_ = 0;
    GoTo(trees, root, span);
  }

  // Tests one inner node or one leaf, and returns whether any is left.
  HWY_INLINE bool Step(const RangeTrees& trees, const FloatRay& ray, const float& limit,
                       const Visitor<const Entered&>& visit) {
    if (trees.IsLeaf({first_, end_})) {
      TestLeaf(trees, ray, limit, visit);
    } else {
      Fork& fork = path_[depth_++];
      fork.node = &trees[index_];
      fork.first = first_;
      fork.end = end_;
      Rank(fork.node->boxes, ray, limit, fork.ranks);
    }
    for (; depth_ > 0; --depth_) {
      Fork& fork = path_[depth_ - 1];
      const uint32_t lane = TakeNearest(fork.ranks, limit);
      if (lane == kNone) continue;
      GoTo(trees, fork.node->children[lane], fork.node->SpanOf(lane, {fork.first, fork.end}));
      return true;
    }
    return false;
  }

 private:
  // An inner node, and the children that are still to be tried. It has no Span, whose zeros would be written
  // all along the path for every ray.
  struct Fork {
    alignas(32) PerLane<int32_t> ranks;
    const WideNode* node;
    uint32_t first, end;
  };

  HWY_INLINE void GoTo(const RangeTrees& trees, uint32_t index, Span span) {
    index_ = index;
    first_ = span.first;
    end_ = span.end;
    trees[index].Prefetch();
    // The second node of a leaf nearly always lies right after its first.
    if (trees.IsLeaf(span) && index + 1 < trees.capacity())
      trees[index + (span.size() > kLanes ? 1 : 0)].Prefetch();
  }

  HWY_INLINE void TestLeaf(const RangeTrees& trees, const FloatRay& ray, const float& limit,
                           const Visitor<const Entered&>& visit) const {
    for (uint32_t first = first_, index = index_; first < end_; first += kLanes, index = trees[index].next) {
      PerLane<float> distances;
      for (uint32_t rest = Enter(trees[index].boxes, ray, limit, distances); rest != 0; rest &= rest - 1) {
        const uint32_t lane = std::countr_zero(rest);
        if (distances[lane] <= limit) visit({tree_, first + lane, &trees[index], lane, distances[lane]});
      }
    }
  }

  uint32_t tree_;
  uint32_t index_, first_, end_;  // What the next step tests.
  uint32_t depth_;
  std::array<Fork, RangeTrees::kMaxDepth> path_;
};

void WalkOne(const RangeTrees& trees, uint32_t root, Span span, const FloatRay& ray, const float& limit,
             const Visitor<const Entered&>& visit) {
  RangeWalk walk;
  walk.Start(trees, 0, root, span);
  for (bool going = true; going;) going = walk.Step(trees, ray, limit, visit);
}

void WalkRuns(const RangeTrees& trees, const WideNode& roots, const vic_run* runs, const FloatRay& ray,
              const float& limit, const Visitor<const Entered&>& visit) {
  constexpr uint32_t kWalks = 4;
  PerLane<int32_t> ranks;
  Rank(roots.boxes, ray, limit, ranks);
  std::array<RangeWalk, kWalks> walks;
  for (uint32_t count = kWalks; count == kWalks;) {
    for (count = 0; count < kWalks; ++count) {
      const uint32_t lane = TakeNearest(ranks, limit);
      if (lane == kNone) break;
      walks[count].Start(trees, lane, roots.children[lane], SpanOf(runs[lane]));
    }
    for (uint32_t going = (1U << count) - 1; going != 0;) {
      for (uint32_t rest = going; rest != 0; rest &= rest - 1) {
        const int walk = std::countr_zero(rest);
        if (!walks[walk].Step(trees, ray, limit, visit)) going &= ~(1U << walk);
      }
    }
  }
}

void WalkWide(const WideTree& tree, uint32_t index, const Ray& ray, FloatRay& floats, const double& limit,
              const Visitor<uint32_t, double>& visit) {
  const BoxTree::Node& node = tree.binary()[index];
  const auto [start, end] = ray.Clip(node.box, limit);
  if (start > end) return;
  if (node.item != kNone) return visit(node.item, start);
  Store(ray.from - node.box.min + ray.direction * start, floats.from.data());
  PerLane<int32_t> ranks;
  Rank(tree[index].boxes, floats, ToLimit(limit - start), ranks);
  for (;;) {
    const uint32_t lane = TakeNearest(ranks, ToLimit(limit - start));
    if (lane == kNone) return;
    WalkWide(tree, tree[index].children[lane], ray, floats, limit, visit);
  }
}

}  // namespace vicinity::culling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace vicinity::culling {

HWY_EXPORT(WalkOne);
HWY_EXPORT(WalkRuns);
HWY_EXPORT(WalkWide);

void Walk(const RangeTrees& trees, uint32_t root, Span span, const FloatRay& ray, const float& limit,
          Visitor<const Entered&> visit) {
  HWY_DYNAMIC_DISPATCH(WalkOne)(trees, root, span, ray, limit, visit);
}

void WalkInTurns(const RangeTrees& trees, const WideNode& roots, const vic_run* runs, const FloatRay& ray,
                 const float& limit, Visitor<const Entered&> visit) {
  HWY_DYNAMIC_DISPATCH(WalkRuns)(trees, roots, runs, ray, limit, visit);
}

void Walk(const WideTree& tree, const Ray& ray, const double& limit, Visitor<uint32_t, double> visit) {
  if (tree.binary().root() == kNone) return;
  FloatRay floats = ToFloats(Vector(0), ray.inverse);
  HWY_DYNAMIC_DISPATCH(WalkWide)(tree, tree.binary().root(), ray, floats, limit, visit);
}

}  // namespace vicinity::culling
#endif
