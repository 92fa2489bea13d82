#pragma once

#include <string>
#include <vector>

#include "cli/survey/chart.h"
#include "vicinity/v1/inspect.pb.h"

namespace vicinity::cli {

// All that a map shows.
struct MapContent {
  std::string title;
  v1::WorldMap world;
  std::vector<v1::ClientStatus> clients;
  // The kind whose squares are tinted: regions or batches.
  v1::Kind square_kind = v1::KIND_REGION;
  // Those squares, and areas and objects, of all the clients.
  std::vector<v1::ItemStatus> items;
  // Rising. A batch's level is the index of its own.
  std::vector<double> batch_sides;
};

struct MapPicture {
  Frame frame;
  Canvas canvas;
};

// With its title, axes and legend.
MapPicture DrawMap(const MapContent& content);

}  // namespace vicinity::cli
