// What `top` shows.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "cli/inspect/frame.h"
#include "proto/grid.h"
#include "vicinity/v1/inspect.pb.h"

namespace vicinity::cli {

struct TopState {
  // Null if the daemon has none.
  const v1::ClientStatus* ChosenClient() const;
  const v1::ViewerStatus* ChosenViewer() const;

  v1::GetStatusResponse status;
  std::map<uint64_t, double> bytes_per_second;  // By client; empty at first.
  std::optional<Grid> grid;
  v1::ListItemsResponse items;  // Of the chosen client and kind.
  std::string trouble;          // Why the rest is out of date.

  uint64_t client = 0;
  int viewer = 0;
  ItemKind kind = ItemKind::kRegion;
  int level = 0;  // A cell of the map is one region of it.
};

// A `live` one has exactly `rows` lines, and ends with the keys. Any other has every client and viewer.
Frame TopFrame(const TopState& state, int columns, int rows, bool live);

// The map around the chosen viewer with its heading and legend, in at most `rows` lines.
Frame TopMap(const TopState& state, int columns, int rows);

}  // namespace vicinity::cli
