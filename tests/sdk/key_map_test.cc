#include "sdk/src/key_map.h"

#include <gtest/gtest.h>

#include <map>

#include "tests/daemon/sim/dice.h"

namespace vicinity::test {
namespace {

struct Pair {
  ItemKey key;
  int value = 0;
};

ItemKey KeyOf(int number) {
  return {ItemKind::kObject, static_cast<uint64_t>(number % 7), static_cast<uint64_t>(number / 7)};
}

TEST(KeyMapTest, HoldsWhatAStandardMapDoes) {
  constexpr int kKeys = 1000;
  Dice dice(1);
  sdk::KeyMap<Pair> map(std::pmr::get_default_resource());
  std::map<ItemKey, int> expected;
  for (int step = 0; step < 40000; ++step) {
    const ItemKey key = KeyOf(dice.Below(kKeys));
    Pair* found = map.Find(key);
    ASSERT_EQ(found != nullptr, expected.contains(key)) << step;
    if (found == nullptr) {
      expected[key] = map.Add({key, step}).value;
    } else {
      ASSERT_EQ(found->value, expected.extract(key).mapped()) << step;
      map.Erase(*found);
    }
    if (step % 5000 == 4999) {
      map.EraseIf([](const Pair& pair) { return pair.value % 3 == 0; });
      std::erase_if(expected, [](const auto& entry) { return entry.second % 3 == 0; });
    }
    ASSERT_EQ(map.size(), expected.size()) << step;
  }
}

TEST(KeyMapTest, StaysWholeWhenMemoryRunsOut) {
  for (const size_t bytes : {3000, 20000, 40000, 70000}) {
    std::vector<std::byte> buffer(bytes);
    std::pmr::monotonic_buffer_resource memory(buffer.data(), bytes, std::pmr::null_memory_resource());
    sdk::KeyMap<Pair> map(&memory);
    int added = 0;
    EXPECT_THROW(for (;; ++added) map.Add({KeyOf(added), added}), std::bad_alloc);
    ASSERT_EQ(map.size(), static_cast<size_t>(added));
    EXPECT_EQ(map.Find(KeyOf(added)), nullptr);
    for (int number = 0; number < added; ++number) ASSERT_EQ(map.Find(KeyOf(number))->value, number);
  }
}

}  // namespace
}  // namespace vicinity::test
