#include "proto/text.h"

#include <gtest/gtest.h>

namespace vicinity {
namespace {

TEST(PlainText, KeepsUtf8AndReplacesControlsAndStrayBytes) {
  EXPECT_EQ(PlainText("Île 山 🌲"), "Île 山 🌲");
  EXPECT_EQ(PlainText("a\x1b[2J\n\xC2\x9B\xFF\xED\xA0\x80"), "a?[2J???????");
}

TEST(PlainText, NeverCutsACharacterInHalf) { EXPECT_EQ(PlainText("aé山", 5), "aé"); }

TEST(FormatBytes, UsesBinaryUnits) {
  EXPECT_EQ(FormatBytes(1023), "1023 B");
  EXPECT_EQ(FormatBytes(3 << 19), "1.5 MiB");
  EXPECT_EQ(FormatBytes(UINT64_MAX), "16.0 EiB");
}

}  // namespace
}  // namespace vicinity
