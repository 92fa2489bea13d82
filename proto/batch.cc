#include "proto/batch.h"

#include <algorithm>

#include "proto/convert_asset.h"

namespace vicinity {

bool IsWellFormed(const v1::Batch& batch) {
  uint64_t count = 0;
  for (const v1::Batch::Run& run : batch.runs()) {
    if (run.first() != count || batch.lod() >= static_cast<uint32_t>(run.lods_size())) return false;
    count += run.count();
  }
  return batch.size() <= kMaxBatchBytes && count * sizeof(PackedInstance) <= batch.size() &&
         std::ranges::all_of(batch.primitives(), [&](const auto& each) { return Fits(each, batch.size()); });
}

}  // namespace vicinity
