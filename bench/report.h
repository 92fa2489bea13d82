#pragma once

#include <string>
#include <vector>

#include "bench/bench_world.h"
#include "bench/measure.h"

namespace vicinity::bench {

// What a scenario found. Lower is better. No text in it may need escaping in JSON.
struct Report {
  struct Figure {
    std::string key;  // In JSON, followed by the unit.
    std::string label;
    double value = 0;
    std::string unit{};
  };

  std::string unit;
  double ours = 0;
  double peer = 0;
  std::vector<Figure> figures{};
  std::string peer_name = "the in-process streamer";
};

// The medians, with the number of runs and the range of each side.
Report CompareMedians(const Samples& ours, const Samples& peer, const std::string& unit);

// `world` is null if the scenario does not use the 700 world. The JSON is one line.
std::string ToJson(const std::string& name, const Report& report, const BenchWorld* world);
std::string ToText(const std::string& title, const Report& report, const BenchWorld* world);

}  // namespace vicinity::bench
