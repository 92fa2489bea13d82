#include "proto/strip_codec.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cmath>
#include <cstring>
#include <random>

#include "proto/hash.h"

namespace vicinity {
namespace {

// Smooth enough for the filter to win, or noise with every bit pattern, NaNs included.
std::vector<std::byte> Samples(const StripShape& shape, bool smooth, std::mt19937& random) {
  std::vector<uint32_t> row(shape.width);
  for (uint32_t& sample : row) sample = random();
  std::vector<std::byte> bytes(shape.bytes());
  for (size_t i = 0; i < shape.width * shape.rows; ++i) {
    uint32_t& sample = row[i % shape.width];
    sample = smooth ? sample + (random() % 16 == 0 ? random() % 7 - 3 : 0) : random();
    std::memcpy(&bytes[i * shape.sample_bytes], &sample, shape.sample_bytes);
  }
  return bytes;
}

TEST(StripCodec, RestoresEveryBitOnEveryInstructionSetAndLeavesPaddingAlone) {
  std::mt19937 random(1);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const size_t sample_bytes : {1, 2, 4}) {
      for (const size_t width : {33, 65, 257}) {
        for (const bool smooth : {true, false}) {
          const StripShape shape = {width, 65, sample_bytes};
          const std::vector<std::byte> samples = Samples(shape, smooth, random);
          const std::string encoded = EncodeStrip(samples.data(), shape);
          EXPECT_EQ(encoded[0], smooth ? 1 : 0) << "filter";

          const size_t pitch = shape.row_bytes() + 12;
          std::vector<std::byte> expected(pitch * shape.rows, std::byte{0xAB});
          for (size_t row = 0; row < shape.rows; ++row)
            std::memcpy(&expected[row * pitch], &samples[row * shape.row_bytes()], shape.row_bytes());
          std::vector<std::byte> scratch(StripScratchBytes(shape));
          for (const ReadBack read_back : {ReadBack::kAtOnce, ReadBack::kLater}) {
            std::vector<std::byte> decoded(expected.size(), std::byte{0xAB});
            ASSERT_TRUE(DecodeStrip(encoded, shape, decoded.data(), pitch, scratch, read_back).ok());
            ASSERT_TRUE(decoded == expected)
                << hwy::TargetName(target) << ", " << width << " x " << sample_bytes;
          }
        }
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(StripCodec, ReadsBytesWrittenByHandFromTheFormatPage) {
  // Rows (1, 300) and (0, 301) of uint16: deltas 1, 300, -1, 1; zigzag 2, 600, 1, 2; then a block of 8 LZ4
  // literals.
  const std::string encoded("\x01\x02\x02\x00\x02\x00\x80\x02\x58\x01\x02\x00\x02\x00\x00", 15);
  std::array<uint16_t, 4> samples{};
  std::vector<std::byte> scratch(64);
  ASSERT_TRUE(DecodeStrip(encoded, {2, 2, 2}, reinterpret_cast<std::byte*>(samples.data()), 4, scratch).ok());
  EXPECT_EQ(samples, (std::array<uint16_t, 4>{1, 300, 0, 301}));
}

TEST(StripCodec, RefusesATruncatedStripAndOneOfAnotherShape) {
  std::mt19937 random(2);
  const StripShape shape = {33, 33, 4};
  const std::string encoded = EncodeStrip(Samples(shape, true, random).data(), shape);
  std::vector<std::byte> decoded(shape.bytes());
  std::vector<std::byte> scratch(StripScratchBytes(shape));
  for (size_t length = 0; length < encoded.size(); ++length) {
    ASSERT_TRUE(absl::IsDataLoss(
        DecodeStrip(encoded.substr(0, length), shape, decoded.data(), shape.row_bytes(), scratch)))
        << length;
  }
  EXPECT_TRUE(
      absl::IsDataLoss(DecodeStrip(encoded, {33, 32, 4}, decoded.data(), shape.row_bytes(), scratch)));
}

TEST(ContentHash, IsCanonicalXxh3) { EXPECT_EQ(ToHex(HashContent("")), "99aa06d3014798d86001c324468d497f"); }

TEST(StripShape, OneWithoutSamplesIsRefused) {
  EXPECT_TRUE(ReadStripShape({"\1\2\1\0\1\0", 6}).has_value());
  EXPECT_FALSE(ReadStripShape({"\1\2\0\0\1\0", 6}).has_value());
  EXPECT_FALSE(ReadStripShape({"\1\2\1\0\0\0", 6}).has_value());
}

}  // namespace
}  // namespace vicinity
