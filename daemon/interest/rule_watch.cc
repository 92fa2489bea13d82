#include "daemon/interest/rule_watch.h"

#include <bit>
#include <span>

namespace vicinity {
namespace {

// At this pace a rim would not last long enough to pay for its listing.
constexpr double kLongStep = Rim::kWidth / 3;

Zone ZoneOf(const ObjectRule& rule, const glm::dvec3& position, double scale) {
  Zone zone = kZoneFunctions[static_cast<size_t>(rule.policy)](rule, position, scale);
  if (rule.flat) {
    zone.core.min.y = -kInfinity;
    zone.core.max.y = kInfinity;
  }
  return zone;
}

bool Crosses(const Zone& in, const Zone& out, const Box& bounds) {
  return static_cast<int>(in.Touches(bounds)) > static_cast<int>(out.Touches(bounds));
}

// A bin in which objects may touch `in` and not `out`.
struct Scan {
  std::span<const Bin::Placed> objects;
  const Zone* in;
  const Zone* out;
};

void Collect(const Scan& scan, std::vector<const ObjectNode*>& found) {
  const Zone in = *scan.in;
  const Zone out = *scan.out;
  for (const auto& [bounds, node] : scan.objects) {
    if (Crosses(in, out, bounds)) found.push_back(node);
  }
}

}  // namespace

void RuleWatch::Place(const glm::dvec3& position, double zoom, std::vector<const ObjectNode*>& crossed) {
  const Zone was_inner = std::exchange(inner_, ZoneOf(rule_, position, 1 / zoom));
  const Zone was_outer = std::exchange(outer_, ZoneOf(rule_, position, (1 + rule_.hysteresis) / zoom));
  if (inner_ == was_inner && outer_ == was_outer) return;

  double was_drift = std::exchange(drift_, rim_.Drift(inner_, outer_));
  if (!rim_.listed() || drift_ > Rim::kWidth) {
    rim_.Anchor(inner_, outer_);
    space_.Watch(*this, rim_.Bounds(), rim_.Outline());
    drift_ = 0;
    was_drift = rim_.Drift(was_inner, was_outer);
    if (was_drift > kLongStep) return ScanChunks(was_inner, was_outer, crossed);
    rim_.List(space_);
  }
  rim_.ForEach(std::max(was_drift, drift_), [&](const Box& bounds, const ObjectNode* node) {
    if (Crosses(inner_, was_inner, bounds) || Crosses(was_outer, outer_, bounds)) crossed.push_back(node);
  });
}

void RuleWatch::ScanChunks(const Zone& was_inner, const Zone& was_outer,
                           std::vector<const ObjectNode*>& crossed) const {
  // All bins are found before any is scanned, so that their memory is on its way meanwhile.
  absl::InlinedVector<Scan, 96> scans;
  const auto consider = [&](const Bin& bin, const Zone& in, const Zone& out) {
    if (!in.Touches(bin.bounds) || out.Holds(bin.bounds)) return;
    scans.push_back({bin.objects, &in, &out});
    __builtin_prefetch(bin.objects.data());
  };
  for (uint32_t levels = space_.tiles().levels(); levels != 0; levels &= levels - 1) {
    const TileRange now = TileRange::Around(std::countr_zero(levels), inner_.Bounds());
    const TileRange was = TileRange::Around(now.level, was_outer.Bounds());
    const bool all_in_was = was.first_x <= now.first_x && now.last_x <= was.last_x &&
                            was.first_z <= now.first_z && now.last_z <= was.last_z;
    space_.grid().ForEachBin(was, [&](const Tile&, const Bin& bin) {
      consider(bin, was_outer, outer_);
      if (all_in_was) consider(bin, inner_, was_inner);
    });
    if (all_in_was) continue;
    space_.grid().ForEachBin(now, [&](const Tile&, const Bin& bin) { consider(bin, inner_, was_inner); });
  }
  for (size_t i = 0; i < scans.size(); ++i) {
    for (const Bin::Placed& next : scans[std::min(i + 1, scans.size() - 1)].objects)
      __builtin_prefetch(&next);
    Collect(scans[i], crossed);
  }
}

void RuleWatch::ForEachNear(Visit visit) const {
  for (uint32_t levels = space_.tiles().levels(); levels != 0; levels &= levels - 1) {
    space_.grid().ForEachBin(TileRange::Around(std::countr_zero(levels), outer_.Bounds()),
                             [&](const Tile&, const Bin& bin) {
                               for (const auto& [bounds, node] : bin.objects) {
                                 if (outer_.Touches(bounds)) visit(*node);
                               }
                             });
  }
}

void RuleWatch::Moved(const ObjectNode& node, const Box& before, bool was_moving) {
  if (rim_.OnOneSide(node.bounds, before)) return;
  rim_.Moved(node, before, was_moving);
  const bool crossed = inner_.Touches(node.bounds) ? !inner_.Touches(before)
                                                   : !outer_.Touches(node.bounds) && outer_.Touches(before);
  if (crossed) owner_.Doubt(node.key);
}

void RuleWatch::Changed(const ItemKey& key, const Box& bounds) {
  rim_.Changed(bounds);
  if (outer_.Touches(bounds)) owner_.Doubt(key);
}

bool RuleWatch::Accepts(const ObjectBody& body) const {
  if (body.area) return false;
  if (rule_.tags.empty() && rule_.without_tags.empty()) return true;
  const auto has_one_of = [&](const std::vector<std::string>& tags) {
    return std::ranges::find_first_of(tags, body.tags) != tags.end();
  };
  return (rule_.tags.empty() || has_one_of(rule_.tags)) && !has_one_of(rule_.without_tags);
}

}  // namespace vicinity
