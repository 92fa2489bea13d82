#pragma once

#include <array>
#include <cstdint>

#include "sdk/cull/src/scene.h"

namespace vicinity::culling {

// A view's output for this frame and the last, and the difference between them. What does not fit is left
// out.
class DrawList {
 public:
  DrawList(Memory& memory, const Scene& scene, uint32_t max_draws, uint32_t max_ranges);

  void BeginFrame(const Vector& origin);
  // Sets the frame's draws and changes.
  Outcome EndFrame(vic_cull_frame& frame);

  // Copies some of the last frame's draws, whose entries must not have changed.
  void Repeat(Span draws);

  // The calls that follow are about this entry.
  void BeginEntry(uint32_t index);
  // For any but an instanced batch.
  void AddWhole();

  // Runs come in order, and so do the spans of each.
  void BeginRun(uint32_t run);
  void Add(uint32_t lod, Span instances) {
    if (last_piece_[lod] != kNone && pieces_[last_piece_[lod]].span.end == instances.first) {
      pieces_[last_piece_[lod]].span.end = instances.end;
    } else if (piece_count_ < pieces_.size()) {
      pieces_[piece_count_] = {instances, lod};
      last_piece_[lod] = piece_count_++;
    } else {
      OutOfRanges();
    }
  }
  // Adds what the last frame drew of these.
  void AddAsBefore(Span instances);
  void EndRun();

  uint32_t draw_count() const { return now_->draw_count; }
  // Whether the last frame to end lacks nothing.
  bool complete() const { return complete_; }

 private:
  struct Source {
    uint32_t entry;
    bool kept;  // The next frame has the draw too.
    uint64_t revision;
  };

  struct Page {
    Page(Memory& memory, uint32_t max_draws, uint32_t max_ranges)
        : draws(memory, max_draws), sources(memory, max_draws), ranges(memory, max_ranges) {}

    Array<vic_cull_draw> draws;
    Array<Source> sources;
    Array<vic_cull_range> ranges;
    uint32_t draw_count = 0;
    uint32_t range_count = 0;
  };

  struct Piece {
    Span span;
    uint32_t lod;
  };

  void OutOfRanges() { outcome_ = Full("The frame has more ranges than the view holds. Raise max_ranges."); }
  // Appends a draw whose ranges are already written, past the end of the frame's. Null if there is no room.
  const vic_cull_draw* Append(uint32_t entry, const vic_cull_draw& draw);
  // Appends a draw of the current run, and notes how it differs from the last frame's.
  void AppendAndCompare(const vic_cull_draw& draw);

  const Scene& scene_;
  std::array<Page, 2> pages_;
  Page* now_ = &pages_[0];
  Page* before_ = &pages_[1];
  Array<vic_cull_change> changes_;
  uint32_t change_count_ = 0;
  Array<uint32_t> first_draws_;  // In the last frame, by entry. Stale for those that it did not draw.
  Vector origin_{0};
  Outcome outcome_;
  bool complete_ = true;

  uint32_t entry_ = 0;
  uint32_t run_ = 0;
  Span earlier_;  // The last frame's draws of the run.
  Array<Piece> pieces_;
  uint32_t piece_count_ = 0;
  std::array<uint32_t, VIC_CULL_MAX_LODS> last_piece_{};
};

}  // namespace vicinity::culling
