#include "daemon/server/call_limits.h"

#include <gmock/gmock.h>

namespace vicinity {
namespace {

// Makes calls inside each other until one is refused, and returns how many were served.
size_t FillUp(CallLimits& limits, CallKind kind, const std::function<void(const absl::Status&)>& when_full) {
  size_t served = 0;
  const absl::Status status = limits.Serve(kind, [&] {
    served = 1 + FillUp(limits, kind, when_full);
    return absl::OkStatus();
  });
  if (!status.ok()) when_full(status);
  return served;
}

TEST(CallLimits, EachKindIsRefusedAtItsDocumentedLimitAndKeepsNoOtherOut) {
  struct Expected {
    CallKind kind;
    size_t most;
    absl::StatusCode code;
  };
  const std::array<Expected, 3> all = {{{CallKind::kQuestion, 256, absl::StatusCode::kAborted},
                                        {CallKind::kEdit, 10 + 64, absl::StatusCode::kUnavailable},
                                        {CallKind::kJob, 32, absl::StatusCode::kAborted}}};
  CallLimits limits(/*max_clients=*/10);
  for (const Expected& full : all) {
    const auto when_full = [&](const absl::Status& refusal) {
      EXPECT_EQ(refusal.code(), full.code);
      EXPECT_THAT(refusal.ToString(), testing::HasSubstr("busy with " + std::to_string(full.most)));
      for (const Expected& other : all)
        EXPECT_EQ(limits.Serve(other.kind, absl::OkStatus).ok(), other.kind != full.kind);
    };
    EXPECT_EQ(FillUp(limits, full.kind, when_full), full.most);
    EXPECT_EQ(FillUp(limits, full.kind, when_full), full.most) << "a refusal took a place for good";
  }
}

}  // namespace
}  // namespace vicinity
