#include "sdk/cull/src/view.h"

#include <bit>
#include <span>
#include <utility>

namespace vicinity::culling {
namespace {

constexpr uint32_t kAllLanes = (1U << kLanes) - 1;

uint32_t FirstLanes(uint32_t count) { return count >= kLanes ? kAllLanes : (1U << count) - 1; }

}  // namespace

View::View(const Scene& scene, const vic_cull_view_options& options)
    : scene_(scene),
      trees_(scene.instances()),
      options_(options),
      memory_(scene.memory().allocator()),
      list_(memory_, scene, options.max_draws, options.max_ranges),
      batches_(memory_, scene.batches()),
      objects_(memory_, scene.objects()),
      entry_states_(memory_, options.lod == VIC_CULL_OFF ? 0 : scene.entry_count(), {}),
      node_states_(memory_, options.lod == VIC_CULL_OFF ? 0 : trees_.capacity()) {}

Outcome View::Run(const vic_cull_camera& camera, vic_cull_frame& frame) {
  ++frame_;
  camera_ = camera;
  work_ = {};
  // Floats must be able to hold them, whatever their scale was.
  for (auto& plane : std::span(camera_.planes, camera.plane_count)) {
    const double length = glm::length(Vector(plane[0], plane[1], plane[2]));
    for (double& term : plane) term /= length > 0 ? length : 1;
  }
  const Vector eye = ToVector(camera.eye);
  const bool new_epoch =
      options_.lod != VIC_CULL_OFF && (camera.refresh_lod != 0 || camera.lod_scale != lod_scale_ ||
                                       glm::distance(eye, anchor_) > options_.lod_interval);
  if (new_epoch) {
    ++epoch_;
    anchor_ = eye;
    lod_scale_ = camera.lod_scale;
  }
  objects_.steady = list_.complete();
  batches_.steady = list_.complete() && !new_epoch;

  list_.BeginFrame(ToVector(camera.origin));
  const uint32_t doubt = options_.culling == VIC_CULL_OFF ? 0 : (1U << camera.plane_count) - 1;
  for (TreeWalk* walk : {&batches_, &objects_}) {
    if (walk->tree.root() != kNone) WalkTree(*walk, walk->tree.root(), doubt);
    walk->revision = walk->tree.revision();
  }
  frame = work_;
  return list_.EndFrame(frame);
}

bool View::Cull(const Box& box, uint32_t& doubt) {
  const Vector centre = box.centre();
  const Vector half = box.half();
  for (uint32_t rest = doubt; rest != 0; rest &= rest - 1) {
    ++work_.plane_tests;
    const int index = std::countr_zero(rest);
    const double* const plane = camera_.planes[index];
    const double height = plane[0] * centre.x + plane[1] * centre.y + plane[2] * centre.z + plane[3];
    const double reach =
        std::abs(plane[0]) * half.x + std::abs(plane[1]) * half.y + std::abs(plane[2]) * half.z;
    if (height < -reach) return false;
    if (height >= reach) doubt &= ~(1U << index);
  }
  return true;
}

uint32_t View::Cull(const WideNode& node, uint32_t lanes, uint32_t doubt, PerLane<int32_t>& crossed) {
  ++work_.nodes_visited;
  if (doubt == 0) return lanes;
  work_.plane_tests += static_cast<uint64_t>(std::popcount(lanes)) * std::popcount(doubt);
  return lanes & scene_.kernels().cull(node.boxes, planes_, doubt, crossed);
}

void View::WalkTree(TreeWalk& walk, uint32_t index, uint32_t doubt) {
  ++work_.nodes_visited;
  const BoxTree::Node& node = walk.tree[index];
  if (doubt != 0) {
    const Vector origin = ToVector(camera_.origin);
    // The box of an object's leaf has a margin, and that of its entry has none.
    const Box box = node.item == kNone
                        ? node.box.Moved(-origin)
                        : scene_.entry(node.item).bounds.Moved(scene_.entry(node.item).position - origin);
    if (!Cull(box, doubt)) return;
  }
  TreeState& state = walk.states[index];
  const uint32_t first = list_.draw_count();
  if (doubt == 0 && walk.steady && state.frame == frame_ - 1 && node.revision <= walk.revision) {
    ++work_.subtrees_reused;
    list_.Repeat(state.draws);
  } else if (node.item != kNone) {
    VisitEntry(node.item, doubt);
  } else {
    for (const uint32_t child : node.children) WalkTree(walk, child, doubt);
  }
  if (doubt == 0) state = {frame_, {first, list_.draw_count()}};
}

void View::VisitEntry(uint32_t index, uint32_t doubt) {
  const Entry& entry = scene_.entry(index);
  list_.BeginEntry(index);
  if (options_.lod != VIC_CULL_OFF && entry.has_runs()) {
    EntryState& state = entry_states_[index];
    if (state.revision != entry.revision) {
      state = {.revision = entry.revision, .epoch = epoch_ - 1};
      Reset(entry.head, kUnset);
    }
    Store(anchor_ - entry.position, eye_.data());
    if (entry.kind == VIC_CULL_MERGED && !MergedIsInRange(entry, state)) return;
  }
  entry.kind == VIC_CULL_INSTANCED ? VisitRuns(entry, doubt) : list_.AddWhole();
}

bool View::MergedIsInRange(const Entry& entry, EntryState& state) {
  if (std::exchange(state.epoch, epoch_) == epoch_) return state.in_range;
  ++work_.lod_tests;
  double reach = entry.run_count == 0 ? kInfinity : 0;
  for (const vic_run& run : std::span(entry.runs, entry.run_count))
    reach = std::max(reach, run.lods[run.lod_count - 1].distance);
  const Box box = entry.bounds.Moved(entry.position - anchor_);
  auto nearest = static_cast<float>(glm::length(glm::clamp(Vector(0), box.min, box.max)));
  if (options_.measure != nullptr) {
    const Sides sides = SidesOf(box);
    float farthest = 0;
    options_.measure(options_.user, sides.data(), sides.data() + 3, &nearest, &farthest);
  }
  return state.in_range = nearest <= reach * lod_scale_ * (state.in_range ? 1 + options_.lod_hysteresis : 1);
}

void View::VisitRuns(const Entry& entry, uint32_t doubt) {
  for (uint32_t rest = doubt; rest != 0; rest &= rest - 1) {
    const int index = std::countr_zero(rest);
    const double* const plane = camera_.planes[index];
    const Vector normal(plane[0], plane[1], plane[2]);
    Store(normal, planes_[index].data());
    planes_[index][3] =
        static_cast<float>(plane[3] + glm::dot(normal, entry.position - ToVector(camera_.origin)));
  }
  for (uint32_t head = entry.head, first = 0; head != kNone; head = trees_[head].next, first += kLanes) {
    const WideNode& node = trees_[head];
    PerLane<int32_t> crossed{};
    const uint32_t inside = options_.lod == VIC_CULL_OFF ? 0 : Turn(node_states_[head]);
    for (uint32_t rest = Cull(node, FirstLanes(entry.run_count - first), doubt, crossed); rest != 0;
         rest &= rest - 1) {
      const uint32_t lane = std::countr_zero(rest);
      Task task = {node.children[lane], entry.SpanOf(first + lane), static_cast<uint32_t>(crossed[lane]),
                   static_cast<uint8_t>(entry.lod)};
      if (task.span.size() == 0) continue;
      if (SetLadder(entry, entry.runs[first + lane])) {
        const bool whole = options_.lod == VIC_CULL_PER_NODE && IsGroup(node, lane, task.span);
        Refresh(head, 1U << lane, whole ? kAllLanes : 0);
        task.lod = node_states_[head].lods[lane];
      }
      if (task.lod == ladder_.count) continue;
      list_.BeginRun(first + lane);
      VisitLane(head, lane, task, inside);
      list_.EndRun();
    }
  }
}

bool View::SetLadder(const Entry& entry, const vic_run& run) {
  ladder_.count = run.lod_count;
  if (options_.lod == VIC_CULL_OFF || run.lods[entry.lod].distance == kInfinity) return false;
  ladder_.finest = entry.lod;
  ladder_.stretch = static_cast<float>(1 + options_.lod_hysteresis);
  for (uint32_t lod = entry.lod; lod < run.lod_count; ++lod)
    ladder_.reach[lod] = static_cast<float>(std::min<double>(run.lods[lod].distance * lod_scale_, kFar));
  return true;
}

void View::VisitLane(uint32_t index, uint32_t lane, Task task, uint32_t inside) {
  if (task.lod == ladder_.count) return;
  if (task.doubt != 0 && options_.culling == VIC_CULL_PER_NODE && IsGroup(trees_[index], lane, task.span))
    task.doubt = 0;
  if (task.doubt == 0) {
    if (task.lod != kMixed) return list_.Add(task.lod, task.span);
    node_states_[index].inside |= 1U << lane;
    if ((inside >> lane & 1) != 0) {
      ++work_.subtrees_reused;
      return list_.AddAsBefore(task.span);
    }
  }
  trees_.IsLeaf(task.span) ? VisitLeaf(task) : VisitInner(task);
}

void View::VisitInner(const Task& task) {
  const WideNode& node = trees_[task.node];
  uint32_t lanes = 1;
  for (uint32_t lane = 1; lane < kLanes; ++lane)
    lanes |= (node.splits[lane - 1] < task.span.end ? 1U : 0U) << lane;
  PerLane<int32_t> crossed{};
  lanes = Cull(node, lanes, task.doubt, crossed);

  PerLane<uint8_t> lods;
  lods.fill(task.lod);
  uint32_t inside = 0;
  if (task.lod == kMixed) {
    uint32_t whole = 0;
    for (uint32_t rest = options_.lod == VIC_CULL_PER_NODE ? lanes : 0; rest != 0; rest &= rest - 1) {
      const uint32_t lane = std::countr_zero(rest);
      whole |= (IsGroup(node, lane, node.SpanOf(lane, task.span)) ? 1U : 0U) << lane;
    }
    Refresh(task.node, lanes, whole);
    lods = node_states_[task.node].lods;
    inside = Turn(node_states_[task.node]);
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint32_t lane = std::countr_zero(lanes);
    VisitLane(
        task.node, lane,
        {node.children[lane], node.SpanOf(lane, task.span), static_cast<uint32_t>(crossed[lane]), lods[lane]},
        inside);
  }
}

void View::VisitLeaf(const Task& task) {
  for (uint32_t index = task.node, first = task.span.first; index != kNone;
       index = trees_[index].next, first += kLanes) {
    PerLane<int32_t> crossed;
    uint32_t lanes = Cull(trees_[index], FirstLanes(task.span.end - first), task.doubt, crossed);
    if (task.lod == kMixed) Refresh(index, lanes, kAllLanes);
    for (; lanes != 0; lanes &= lanes - 1) {
      const uint32_t lane = std::countr_zero(lanes);
      const uint8_t lod = task.lod == kMixed ? node_states_[index].lods[lane] : task.lod;
      if (lod != ladder_.count) list_.Add(lod, {first + lane, first + lane + 1});
    }
  }
}

bool View::IsGroup(const WideNode& node, uint32_t lane, const Span& span) const {
  if (span.size() <= options_.group_size || trees_.IsLeaf(span)) return true;
  const Vector half = node.BoxOf(lane).half();
  return 2 * std::max({half.x, half.y, half.z}) < options_.group_extent;
}

uint32_t View::Turn(NodeState& state) const {
  const auto frame = static_cast<uint32_t>(frame_);
  const uint32_t inside = std::exchange(state.inside, 0);
  return std::exchange(state.frame, frame) == frame - 1 && batches_.steady ? inside : 0;
}

void View::Refresh(uint32_t index, uint32_t lanes, uint32_t whole) {
  NodeState& state = node_states_[index];
  if (std::exchange(state.epoch, epoch_) != epoch_) state.fresh = 0;
  lanes &= ~uint32_t{state.fresh};
  if (lanes == 0) return;
  state.fresh |= lanes;

  const WideNode& node = trees_[index];
  PerLane<float> nearest{};
  PerLane<float> farthest{};
  if (options_.measure == nullptr) scene_.kernels().measure(node.boxes, eye_, nearest, farthest);
  for (uint32_t rest = options_.measure != nullptr ? lanes : 0; rest != 0; rest &= rest - 1) {
    const uint32_t lane = std::countr_zero(rest);
    const Sides sides = SidesOf(node.BoxOf(lane).Moved(-ToVector(eye_.data())));
    options_.measure(options_.user, sides.data(), sides.data() + 3, &nearest[lane], &farthest[lane]);
  }
  for (uint32_t rest = whole == kAllLanes ? 0 : whole; rest != 0; rest &= rest - 1)
    farthest[std::countr_zero(rest)] = nearest[std::countr_zero(rest)];
  PerLane<int32_t> lods;
  scene_.kernels().choose(ladder_, nearest, whole == kAllLanes ? nearest : farthest, state.lods, lods);
  for (; lanes != 0; lanes &= lanes - 1) {
    ++work_.lod_tests;
    const uint32_t lane = std::countr_zero(lanes);
    if (lods[lane] == kMixed && state.lods[lane] != kMixed) Reset(node.children[lane], state.lods[lane]);
    state.lods[lane] = static_cast<uint8_t>(lods[lane]);
  }
}

void View::Reset(uint32_t index, uint8_t lod) {
  for (; index != kNone; index = trees_[index].next) {
    node_states_[index] = {};
    node_states_[index].lods.fill(lod);
  }
}

}  // namespace vicinity::culling
