#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cli/json.h"
#include "proto/item_key.h"
#include "vicinity/v1/survey.pb.h"

namespace vicinity::cli {

// The pools to ship with.
struct Pools {
  // `budget` has all kinds. `headroom` is a share.
  Pools(const v1::Budget& budget, double headroom);

  // Named as the fields of vic_settings, and in their order.
  std::vector<std::pair<const char*, uint64_t>> settings;
  // Of the region buffers, the spare ones too, and the arenas.
  uint64_t bytes = 0;
};

struct Limit {
  enum class Of : uint8_t { kMemory, kPools, kSlots, kBytes };

  Of what = Of::kMemory;
  ItemKind kind{};  // For the last two.
  uint64_t most = 0;
};

// What `budget` prints.
class BudgetReport {
 public:
  // `budget` must outlive it.
  BudgetReport(const v1::Budget& budget, uint32_t viewers, double headroom, const std::vector<Limit>& limits);

  std::string Text() const;
  Json ToJson() const;
  std::vector<std::string> Warnings() const;
  // A sentence for each limit that is exceeded, or nothing.
  std::string Verdict() const;

 private:
  struct Excess {
    std::string figure;
    uint64_t amount = 0;
    uint64_t limit = 0;
    const v1::Budget::Peak* place = nullptr;  // Null for the pools.
    std::string message;
  };

  void Check(const Limit& limit);
  std::string Table() const;

  const v1::Budget& budget_;
  const uint32_t viewers_;
  const double headroom_;
  const Pools pools_;
  std::vector<Excess> excesses_;
};

// With the area, if it is in one: 10, 2, -5 in area "inn".
std::string FormatPlace(const v1::Budget::Peak& peak);

}  // namespace vicinity::cli
