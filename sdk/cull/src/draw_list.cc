#include "sdk/cull/src/draw_list.h"

#include <algorithm>
#include <utility>

namespace vicinity::culling {
namespace {

bool SameRanges(const vic_cull_draw& a, const vic_cull_draw& b) {
  return std::equal(a.ranges, a.ranges + a.range_count, b.ranges, b.ranges + b.range_count,
                    [](const auto& x, const auto& y) { return x.first == y.first && x.count == y.count; });
}

}  // namespace

DrawList::DrawList(Memory& memory, const Scene& scene, uint32_t max_draws, uint32_t max_ranges)
    : scene_(scene),
      pages_{Page(memory, max_draws, max_ranges), Page(memory, max_draws, max_ranges)},
      changes_(memory, 2 * size_t{max_draws}),
      first_draws_(memory, scene.entry_count(), 0),
      pieces_(memory, max_ranges) {}

void DrawList::BeginFrame(const Vector& origin) {
  std::swap(now_, before_);
  now_->draw_count = now_->range_count = change_count_ = 0;
  origin_ = origin;
  outcome_ = {};
  for (uint32_t draw = before_->draw_count; draw > 0; --draw)
    first_draws_[before_->sources[draw - 1].entry] = draw - 1;
}

Outcome DrawList::EndFrame(vic_cull_frame& frame) {
  for (uint32_t draw = 0; draw < before_->draw_count; ++draw) {
    if (!before_->sources[draw].kept)
      changes_[change_count_++] = {VIC_CULL_REMOVED, 0, &before_->draws[draw]};
  }
  frame.draws = now_->draws.data();
  frame.draw_count = now_->draw_count;
  frame.range_count = now_->range_count;
  frame.changes = changes_.data();
  frame.change_count = change_count_;
  complete_ = outcome_.ok();
  return outcome_;
}

void DrawList::Repeat(Span draws) {
  for (uint32_t index = draws.first; index < draws.end; ++index) {
    const vic_cull_draw& draw = before_->draws[index];
    if (draw.range_count > now_->ranges.size() - now_->range_count) return OutOfRanges();
    std::copy_n(draw.ranges, draw.range_count, now_->ranges.data() + now_->range_count);
    before_->sources[index].kept = Append(before_->sources[index].entry, draw) != nullptr;
  }
}

void DrawList::BeginEntry(uint32_t index) {
  entry_ = index;
  earlier_ = {first_draws_[index], first_draws_[index]};
}

void DrawList::AddWhole() {
  const Entry& entry = scene_.entry(entry_);
  BeginRun(0);
  AppendAndCompare({.kind = entry.kind,
                    .slot = entry.slot,
                    .lod = entry.lod,
                    .mesh = entry.mesh,
                    .instance_count = entry.has_runs() ? entry.instance_count : 1});
}

void DrawList::BeginRun(uint32_t run) {
  run_ = run;
  piece_count_ = 0;
  last_piece_.fill(kNone);
  const auto end_of_runs_below = [&](uint32_t draw, uint32_t limit) {
    while (draw < before_->draw_count && before_->sources[draw].entry == entry_ &&
           before_->draws[draw].run < limit)
      ++draw;
    return draw;
  };
  earlier_.first = end_of_runs_below(earlier_.end, run);
  earlier_.end = end_of_runs_below(earlier_.first, run + 1);
}

void DrawList::AddAsBefore(Span instances) {
  for (uint32_t index = earlier_.first; index < earlier_.end; ++index) {
    const vic_cull_draw& draw = before_->draws[index];
    const vic_cull_range* const end = draw.ranges + draw.range_count;
    const vic_cull_range* range = std::partition_point(draw.ranges, end, [&](const vic_cull_range& other) {
      return other.first + other.count <= instances.first;
    });
    for (; range != end && range->first < instances.end; ++range)
      Add(draw.lod,
          {std::max(range->first, instances.first), std::min(range->first + range->count, instances.end)});
  }
}

void DrawList::EndRun() {
  const Entry& entry = scene_.entry(entry_);
  const vic_run& run = entry.runs[run_];
  for (uint32_t lod = entry.lod; lod < run.lod_count; ++lod) {
    if (last_piece_[lod] == kNone) continue;
    vic_cull_draw draw = {
        .kind = entry.kind, .slot = entry.slot, .run = run_, .lod = lod, .mesh = run.lods[lod].mesh};
    for (uint32_t index = 0; index <= last_piece_[lod]; ++index) {
      const Piece& piece = pieces_[index];
      if (piece.lod != lod) continue;
      if (now_->range_count + draw.range_count == now_->ranges.size()) return OutOfRanges();
      now_->ranges[now_->range_count + draw.range_count++] = {piece.span.first, piece.span.size()};
      draw.instance_count += piece.span.size();
    }
    AppendAndCompare(draw);
  }
}

const vic_cull_draw* DrawList::Append(uint32_t entry, const vic_cull_draw& draw) {
  if (now_->draw_count == now_->draws.size()) {
    outcome_ = Full("The frame has more draws than the view holds. Raise max_draws.");
    return nullptr;
  }
  now_->sources[now_->draw_count] = {entry, false, scene_.entry(entry).revision};
  vic_cull_draw& added = now_->draws[now_->draw_count++] = draw;
  added.ranges = now_->ranges.data() + now_->range_count;
  now_->range_count += draw.range_count;
  Store(scene_.entry(entry).position - origin_, added.local);
  return &added;
}

void DrawList::AppendAndCompare(const vic_cull_draw& draw) {
  const vic_cull_draw* const added = Append(entry_, draw);
  if (added == nullptr) return;
  uint32_t type = VIC_CULL_ADDED;
  for (uint32_t index = earlier_.first; index < earlier_.end; ++index) {
    const vic_cull_draw& old = before_->draws[index];
    if (old.kind != draw.kind || old.lod != draw.lod) continue;
    before_->sources[index].kept = true;
    if (before_->sources[index].revision == scene_.entry(entry_).revision && SameRanges(old, *added)) return;
    type = VIC_CULL_CHANGED;
  }
  changes_[change_count_++] = {type, 0, added};
}

}  // namespace vicinity::culling
