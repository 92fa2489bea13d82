#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/inspect/top_frame.h"
#include "cli/output.h"
#include "proto/convert.h"

namespace vicinity::cli {
namespace {

struct Look {
  v1::ItemState state;
  const char* cell;
  Style style;
  const char* name;
};
// A cell with several items shows the last of these.
constexpr std::array<Look, 6> kLooks = {{{v1::ITEM_STATE_RETAINED, "~~", Style::kKept, "retained"},
                                         {v1::ITEM_STATE_RESIDENT, "##", Style::kGood, "resident"},
                                         {v1::ITEM_STATE_QUEUED, "::", Style::kBusy, "queued"},
                                         {v1::ITEM_STATE_LOADING, "++", Style::kBusy, "loading"},
                                         {v1::ITEM_STATE_UNPLACED, "!!", Style::kBad, "no room"},
                                         {v1::ITEM_STATE_FAILED, "XX", Style::kBad, "failed"}}};

// For a world without terrain.
constexpr double kCellMetres = 64;

// A window of cells, each one region of a level, with north up.
class Cells {
 public:
  struct Cell {
    int look = -1;
    int coarser = -1;  // The finest level above the map's that is resident there.
    const char* viewer = nullptr;
  };

  Cells(const TopState& state, const v1::Vec3& centre, int columns, int rows)
      : origin_(state.grid ? state.grid->origin : glm::dvec2(0)),
        size_(state.grid ? glm::dvec2(state.grid->RegionMetres(0, state.level),
                                      state.grid->RegionMetres(1, state.level))
                         : glm::dvec2(std::ldexp(kCellMetres, state.level))),
        count_(columns, rows),
        first_(glm::floor((glm::dvec2(centre.x(), centre.z()) - origin_) / size_) - glm::dvec2(count_ / 2)),
        cells_(static_cast<size_t>(columns) * rows) {}

  const glm::dvec2& size() const { return size_; }
  glm::dvec2 Index(int column, int row) const { return first_ + glm::dvec2(column, row); }
  Cell& At(int column, int row) { return cells_[static_cast<size_t>(row) * count_.x + column]; }

  // Those that a point is in, or that a square overlaps by more than an edge.
  template <typename Visit>
  void ForEach(const v1::Vec3& min, const v1::Vec3& max, const Visit& visit) {
    const double margin = min.x() < max.x() ? 1e-4 : 0;
    const auto cell_of = [&](const v1::Vec3& point, double shift) {
      return glm::floor((glm::dvec2(point.x(), point.z()) - origin_) / size_ + shift) - first_;
    };
    const glm::ivec2 low(glm::clamp(cell_of(min, margin), glm::dvec2(0), glm::dvec2(count_)));
    const glm::ivec2 high(glm::clamp(cell_of(max, -margin), glm::dvec2(-1), glm::dvec2(count_ - 1)));
    for (int row = low.y; row <= high.y; ++row) {
      for (int column = low.x; column <= high.x; ++column) visit(At(column, row));
    }
  }

 private:
  const glm::dvec2 origin_;
  const glm::dvec2 size_;
  const glm::ivec2 count_;
  const glm::dvec2 first_;
  std::vector<Cell> cells_;
};

void Mark(const TopState& state, const v1::ItemStatus& item, Cells& cells) {
  const auto look = static_cast<int>(std::ranges::find(kLooks, item.state(), &Look::state) - kLooks.begin());
  const int level = state.kind == ItemKind::kRegion ? static_cast<int>(item.level()) : state.level;
  if (look == std::ssize(kLooks) || !item.has_min() || level < state.level) return;
  const bool held = item.state() == v1::ITEM_STATE_RESIDENT || item.state() == v1::ITEM_STATE_RETAINED;
  cells.ForEach(item.min(), item.max(), [&](Cells::Cell& cell) {
    if (level == state.level) cell.look = std::max(cell.look, look);
    if (level > state.level && held && (cell.coarser < 0 || level < cell.coarser)) cell.coarser = level;
  });
}

bool OnTerrain(const TopState& state, const glm::dvec2& index) {
  const auto holds = [&](int axis) {
    const Range regions = state.grid->Regions(axis, state.level);
    return index[axis] >= static_cast<double>(regions.first) &&
           index[axis] <= static_cast<double>(regions.last);
  };
  return !state.grid || (holds(0) && holds(1));
}

Span SpanOf(const Cells::Cell& cell, bool on_terrain) {
  if (cell.viewer != nullptr) return {cell.viewer, Style::kChosen};
  if (cell.look >= 0) return {kLooks[cell.look].cell, kLooks[cell.look].style};
  if (!on_terrain) return {"  "};
  return {cell.coarser >= 0 ? absl::StrFormat("%-2d", cell.coarser) : ". ", Style::kDim};
}

}  // namespace

Frame TopMap(const TopState& state, int columns, int rows) {
  const v1::ViewerStatus* chosen = state.ChosenViewer();
  if (chosen == nullptr || rows < 3 || columns < 2) return {};
  Cells cells(state, chosen->position(), columns / 2, rows - 2);
  for (const v1::ItemStatus& item : state.items.items()) Mark(state, item, cells);
  for (const v1::ViewerStatus& viewer : state.ChosenClient()->viewers())
    cells.ForEach(viewer.position(), viewer.position(), [](Cells::Cell& cell) { cell.viewer = "()"; });
  cells.At(columns / 2 / 2, (rows - 2) / 2).viewer = "@@";

  const glm::dvec2 middle = cells.Index(columns / 2 / 2, (rows - 2) / 2);
  Frame frame = {
      {{absl::StrFormat("MAP of each %s around %d/%.0f/%.0f; a cell is %s, +X is right, +Z is down%s",
                        KindName(state.kind), state.level, middle.x + 0.0, middle.y + 0.0,
                        FormatMetres(cells.size().x), state.items.truncated() ? " (cut short)" : ""),
        Style::kHeading}}};
  for (int row = 0; row < rows - 2; ++row) {
    Line& line = frame.emplace_back();
    for (int column = 0; column < columns / 2; ++column)
      line.push_back(SpanOf(cells.At(column, row), OnTerrain(state, cells.Index(column, row))));
  }
  Line& legend = frame.emplace_back();
  for (const Look& look : kLooks)
    legend.insert(legend.end(), {{look.cell, look.style}, {absl::StrCat(" ", look.name, " ")}});
  if (state.kind == ItemKind::kRegion) legend.push_back({"2 coarser", Style::kDim});
  return frame;
}

}  // namespace vicinity::cli
