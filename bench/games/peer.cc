// Usage: vicinity_bench_peer_game ROOT. Flies with the in-process streamer, and prints the digest.
#include <iostream>

#include "bench/games/flight.h"
#include "bench/in_process_streamer.h"

int main(int argc, char** argv) {
  namespace bench = vicinity::bench;
  if (argc != 2) return 2;
  const auto started = bench::InProcessStreamer::Start(argv[1], {});
  if (!started.ok()) return 1;
  bench::Streamer& streamer = **started;
  const auto frame = [&](bench::Point position, bench::Point velocity) {
    return streamer.MoveTo(position, velocity).ok() && streamer.Poll().ok();
  };
  if (!bench::Visit(streamer, bench::kFlightStart).ok() || !bench::Fly(frame) ||
      !bench::Settle(streamer).ok())
    return 1;
  std::cout << bench::DigestOfEnd([&](int layer, int x, int z) -> const std::byte* {
    const auto rows = streamer.Find({x / bench::kRegionSize, z / bench::kRegionSize}, 0);
    if (!rows) return nullptr;
    return (*rows)[layer].first + z % bench::kRegionSize * (*rows)[layer].pitch +
           x % bench::kRegionSize * sizeof(bench::Sample);
  });
}
