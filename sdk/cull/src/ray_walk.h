// Rays through the eight-way trees. Each walk is compiled whole for the processor's SIMD instructions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "sdk/cull/src/range_trees.h"
#include "sdk/cull/src/wide_tree.h"

namespace vicinity::culling {

// Refers to a function object, which must outlive it.
template <typename... Args>
class Visitor {
 public:
  template <typename Function>
  Visitor(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function),
        call_([](const void* f, Args... args) { (*static_cast<const Function*>(f))(args...); }) {}

  void operator()(Args... args) const { call_(function_, args...); }

 private:
  const void* function_;
  void (*call_)(const void*, Args...);
};

struct FloatRay {
  std::array<float, 3> from;
  std::array<float, 3> inverse;
  std::array<uint32_t, 3> enters;  // The side through which it enters each slab,
  std::array<uint32_t, 3> leaves;  // and the other.
};

inline FloatRay ToFloats(const Vector& from, const Vector& inverse) {
  FloatRay ray{};
  Store(from, ray.from.data());
  Store(inverse, ray.inverse.data());
  for (uint32_t axis = 0; axis < 3; ++axis) {
    ray.enters[axis] = axis + (ray.inverse[axis] < 0 ? 3 : 0);
    ray.leaves[axis] = 2 * axis + 3 - ray.enters[axis];
  }
  return ray;
}

// An item of a RangeTree whose box a ray enters.
struct Entered {
  uint32_t tree;  // The lane of its root in WalkInTurns().
  uint32_t item;
  const WideNode* node;  // Its box is in this node's lane.
  uint32_t lane;
  float distance;
};

// As the limit of a FloatRay.
inline float ToLimit(double distance) { return static_cast<float>(std::min<double>(distance, kFar)); }

// Each walk visits the items that the ray enters within `limit`, roughly nearest first. The visitor may lower
// the limit.
void Walk(const RangeTrees& trees, uint32_t root, Span span, const FloatRay& ray, const float& limit,
          Visitor<const Entered&> visit);

// Walks the trees whose roots are the children of `roots`, and whose items are the runs in the same order.
void WalkInTurns(const RangeTrees& trees, const WideNode& roots, const vic_run* runs, const FloatRay& ray,
                 const float& limit, Visitor<const Entered&> visit);

// Calls visit(item, distance).
void Walk(const WideTree& tree, const Ray& ray, const double& limit, Visitor<uint32_t, double> visit);

}  // namespace vicinity::culling
