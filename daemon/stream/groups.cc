#include "daemon/stream/groups.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

namespace vicinity {

// Tarjan's algorithm, without recursion: a chain of dependencies may be longer than the call stack is deep.
std::vector<GroupedKey> SortIntoGroups(
    std::span<const ItemKey> starts,
    absl::FunctionRef<std::span<const ItemKey>(const ItemKey&)> dependencies) {
  constexpr size_t kListed = SIZE_MAX;
  struct Visit {
    size_t depth;   // Its place in `open`.
    size_t lowest;  // The lowest place in `open` that it leads back to.
    std::span<const ItemKey> unvisited;
  };
  std::vector<GroupedKey> sorted;
  std::vector<ItemKey> open;
  std::vector<Visit> path;
  absl::flat_hash_map<ItemKey, size_t> depths;

  const auto reach = [&](const ItemKey& key) {
    const auto [known, fresh] = depths.try_emplace(key, open.size());
    if (fresh) {
      path.push_back({open.size(), open.size(), dependencies(key)});
      open.push_back(key);
    } else if (!path.empty()) {
      path.back().lowest = std::min(path.back().lowest, known->second);
    }
  };
  for (const ItemKey& start : starts) {
    reach(start);
    while (!path.empty()) {
      const Visit visit = path.back();
      if (!visit.unvisited.empty()) {
        path.back().unvisited = visit.unvisited.subspan(1);
        reach(visit.unvisited.front());
        continue;
      }
      path.pop_back();
      if (visit.lowest < visit.depth) {
        path.back().lowest = std::min(path.back().lowest, visit.lowest);
        continue;
      }
      const size_t first = sorted.size();
      const auto group_end = static_cast<uint32_t>(first + open.size() - visit.depth);
      for (; open.size() > visit.depth; open.pop_back()) {
        depths[open.back()] = kListed;
        sorted.push_back({open.back(), group_end});
      }
      if (const auto group = std::span(sorted).subspan(first); group.size() > 1)
        std::ranges::stable_sort(group, {}, [](const GroupedKey& member) { return member.key.kind; });
    }
  }
  return sorted;
}

}  // namespace vicinity
