#include "daemon/interest/rule_watch.h"

#include <bit>

namespace vicinity {
namespace {

Zone ZoneOf(const ObjectRule& rule, const glm::dvec3& position, double scale) {
  Zone zone = kZoneFunctions[static_cast<size_t>(rule.policy)](rule, position, scale);
  if (rule.flat) {
    zone.core.min.y = -kInfinity;
    zone.core.max.y = kInfinity;
  }
  return zone;
}

// Adds the objects that touch `in` and not `out`.
void Collect(const ChunkGrid::Bin& bin, const Zone& in, const Zone& out,
             std::vector<const ObjectNode*>& found) {
  if (!in.Touches(bin.bounds) || out.Holds(bin.bounds)) return;
  for (const auto& [bounds, node] : bin.objects) {
    if (in.Touches(bounds) && !out.Touches(bounds)) found.push_back(node);
  }
}

}  // namespace

void RuleWatch::Place(const glm::dvec3& position, double zoom, std::vector<const ObjectNode*>& crossed) {
  const Zone was_inner = std::exchange(inner_, ZoneOf(rule_, position, 1 / zoom));
  const Zone was_outer = std::exchange(outer_, ZoneOf(rule_, position, (1 + rule_.hysteresis) / zoom));
  if (inner_ == was_inner && outer_ == was_outer) return;

  for (uint32_t levels = space_.tiles().levels(); levels != 0; levels &= levels - 1) {
    const int level = std::countr_zero(levels);
    if (inner_ != was_inner) {
      space_.grid().ForEachBin(TileRange::Around(level, inner_.Bounds()), [&](const Tile&, const auto& bin) {
        Collect(bin, inner_, was_inner, crossed);
      });
    }
    if (outer_ != was_outer) {
      space_.grid().ForEachBin(
          TileRange::Around(level, was_outer.Bounds()),
          [&](const Tile&, const auto& bin) { Collect(bin, was_outer, outer_, crossed); });
    }
  }
  if (outer_ != was_outer) space_.Watch(*this, outer_.Bounds());
}

void RuleWatch::ForEachNear(Visit visit) const {
  for (uint32_t levels = space_.tiles().levels(); levels != 0; levels &= levels - 1) {
    space_.grid().ForEachBin(TileRange::Around(std::countr_zero(levels), outer_.Bounds()),
                             [&](const Tile&, const ChunkGrid::Bin& bin) {
                               for (const auto& [bounds, node] : bin.objects) {
                                 if (outer_.Touches(bounds)) visit(*node);
                               }
                             });
  }
}

void RuleWatch::Moved(const ObjectNode& node, const Box& before) {
  const bool crossed = inner_.Touches(node.bounds) ? !inner_.Touches(before)
                                                   : !outer_.Touches(node.bounds) && outer_.Touches(before);
  if (crossed) owner_.Doubt(node.key);
}

void RuleWatch::Changed(const ItemKey& key, const Box& bounds) {
  if (outer_.Touches(bounds)) owner_.Doubt(key);
}

bool RuleWatch::Accepts(const ObjectBody& body) const {
  const auto has_one_of = [&](const std::vector<std::string>& tags) {
    return std::ranges::find_first_of(tags, body.tags) != tags.end();
  };
  return (rule_.tags.empty() || has_one_of(rule_.tags)) && !has_one_of(rule_.without_tags);
}

}  // namespace vicinity
