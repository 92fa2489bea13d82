// The formats of docs/disk-format.md. A target adds the checksum itself, as a fuzzer would never find it.
#include <filesystem>
#include <span>

#include "common/file_set.h"
#include "common/overlay_file.h"
#include "common/token.h"
#include "proto/asset_codec.h"
#include "proto/hash.h"
#include "proto/strip_codec.h"
#include "proto/text.h"
#include "tests/fuzz/target.h"

namespace vicinity::fuzz {
namespace {

using Seeds = std::vector<std::string>;

Seeds StripSeeds() {
  Seeds seeds;
  for (const size_t sample_bytes : {1, 2, 4}) {
    const StripShape shape = ShapeOfStrip(32, 0, sample_bytes);
    std::vector<std::byte> samples(shape.bytes());
    seeds.push_back(EncodeStrip(samples.data(), shape));
    for (size_t i = 0; i < samples.size(); ++i)
      samples[i] = static_cast<std::byte>(i / shape.row_bytes() + i % 251);
    seeds.push_back(EncodeStrip(samples.data(), shape));
  }
  return seeds;
}

bool RunStrip(std::string_view input) {
  const std::optional<StripShape> shape = ReadStripShape(input);
  if (!shape) return false;
  std::vector<std::byte> scratch(StripScratchBytes(*shape));
  std::vector<std::byte> rows(shape->bytes());
  if (!DecodeStrip(input, *shape, rows.data(), shape->row_bytes(), scratch).ok()) return false;
  std::vector<std::byte> again(rows.size());
  const std::string encoded = EncodeStrip(rows.data(), *shape, Effort::kQuickest);
  Require(DecodeStrip(encoded, *shape, again.data(), shape->row_bytes(), scratch).ok() && again == rows,
          "a strip changes when it is encoded again");
  return true;
}

bool RunAssetPart(std::string_view input) {
  const absl::StatusOr<std::string> data = DecodeAssetPart(input);
  if (data.ok())
    Require(DecodeAssetPart(EncodeAssetPart(*data)) == data, "a part changes when it is encoded again");
  return data.ok();
}

Seeds OverlayFileSeeds() {
  const std::string path = WriteScratch("seed.overlay", "");
  Require(WriteOverlayFile(path, {"first", "", "third"}).ok(), "cannot write an overlay");
  const std::string whole = ReadWhole(path);
  return {whole.substr(0, whole.size() - sizeof(ContentHash))};
}

bool RunOverlayFile(std::string_view input) {
  return ReadOverlayFile(WriteScratch("save.overlay", std::string(input).append(AsBytes(HashContent(input)))))
      .ok();
}

bool RunFileList(std::string_view input) {
  WriteScratch("a.sst", "abc");
  const std::filesystem::path list =
      WriteScratch("VICINITY-PACK", std::string(input) + "end " + ToHex(HashContent(input)) + "\n");
  const absl::StatusOr<FileSet> set = FileSet::Read(list.parent_path(), FileSet::Kind::kPack);
  if (!set.ok()) return false;
  for (const FileSet::File& file : set->files)
    Require(file.name.find('/') == std::string::npos, "a list leads to another folder");
  return true;
}

bool RunToken(std::string_view input) {
  const absl::StatusOr<std::string> token = ReadTokenFile(WriteScratch("token", input));
  if (token.ok()) Require(PlainText(*token) == *token, "a token is not fit for metadata");
  return token.ok();
}

}  // namespace

Targets CodecTargets() {
  return {
      {"strip", {StripSeeds, RunStrip}},
      {"asset_part",
       {[] { return Seeds{EncodeAssetPart("one, two, one, two, one, two, three")}; }, RunAssetPart}},
      {"overlay_file", {OverlayFileSeeds, RunOverlayFile}},
      {"file_list",
       {[] { return Seeds{"vicinity pack format 1\n" + ToHex(HashContent("abc")) + " 3 a.sst\n"}; },
        RunFileList}},
      {"token", {[] { return Seeds{"\xEF\xBB\xBF" + std::string(20, 'k') + "\r\n"}; }, RunToken}},
  };
}

}  // namespace vicinity::fuzz
