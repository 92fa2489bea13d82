#include "cli/import/formats/exr_raster.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>

#include <algorithm>
#include <bit>
#include <exception>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "cli/import/formats/file_checks.h"

namespace vicinity::cli {
namespace {

using Names = std::vector<std::string>;

absl::Status Failed(const std::string& path, const std::exception& error) {
  // OpenEXR first repeats the path, in quotes.
  absl::string_view detail = error.what();
  if (const size_t end = detail.find(path + "\". "); end != absl::string_view::npos) {
    detail.remove_prefix(end + path.size() + 3);
  }
  return Damaged(path, std::string(absl::StripSuffix(detail, ".")));
}

// Empty if it is not clear which are meant.
Names ChooseChannels(const Names& all) {
  const auto has = [&](const std::string& name) { return std::ranges::count(all, name) > 0; };
  // Renderers put their layer's name in front, as in "ViewLayer.Combined.R".
  const std::string layer = all.empty() ? "" : all[0].substr(0, all[0].rfind('.') + 1);
  const bool one_layer = std::ranges::all_of(all, [&](const auto& name) { return name.starts_with(layer); });
  const std::string prefix = one_layer ? layer : "";
  if (has(prefix + "Y")) return {prefix + "Y"};
  Names colours;
  for (const char* colour : {"R", "G", "B", "A"}) {
    if (!has(prefix + colour)) break;
    colours.push_back(prefix + colour);
  }
  if (colours.size() == 2) colours.pop_back();
  return colours.empty() && all.size() == 1 ? all : colours;
}

class ExrRaster final : public Raster {
 public:
  ExrRaster(std::string path, std::unique_ptr<Imf::InputFile> file, Names channels, size_t all_channels)
      : path_(std::move(path)), file_(std::move(file)), channels_(std::move(channels)) {
    const Imf::Header& header = file_->header();
    window_ = header.dataWindow();
    info_.width = int64_t{window_.max.x} - window_.min.x + 1;
    info_.height = int64_t{window_.max.y} - window_.min.y + 1;
    info_.channels = static_cast<int>(channels_.size());
    info_.has_other_channels = all_channels > channels_.size();
    if (header.channels()[channels_[0]].type == Imf::UINT) type_ = Imf::UINT;
    info_.integer_bits = type_ == Imf::UINT ? 32 : 0;
    info_.single_precision = type_ == Imf::FLOAT;
    if (info_.channels == 1 && channels_[0] != "A" && header.channels().findChannel("A") != nullptr) {
      channels_.emplace_back("A");
    }
  }

  const RasterInfo& info() const override { return info_; }

  absl::Status Read(int64_t first_row, int64_t count, RasterRows& rows) override {
    const size_t samples = info_.width * count;
    const size_t stride = channels_.size();
    const Imath::V2i corner(window_.min.x, static_cast<int>(window_.min.y + first_row));
    words_.resize(samples * stride);
    try {
      Imf::FrameBuffer buffer;
      for (size_t i = 0; i < stride; ++i) {
        buffer.insert(channels_[i],
                      Imf::Slice::Make(type_, &words_[i], corner, info_.width, count,
                                       stride * sizeof(uint32_t), stride * sizeof(uint32_t) * info_.width));
      }
      file_->setFrameBuffer(buffer);
      file_->readPixels(corner.y, static_cast<int>(corner.y + count - 1));
    } catch (const std::exception& error) {
      return Failed(path_, error);
    }
    const bool alpha = stride % 2 == 0;
    rows.values.resize(samples * info_.channels);
    rows.valid.resize(samples);
    for (size_t i = 0; i < samples; ++i) {
      for (int channel = 0; channel < info_.channels; ++channel) {
        rows.values[i * info_.channels + channel] = Value(words_[i * stride + channel]);
      }
      rows.valid[i] = alpha && Value(words_[(i + 1) * stride - 1]) == 0 ? 0 : 1;
    }
    return absl::OkStatus();
  }

 private:
  double Value(uint32_t word) const {
    return type_ == Imf::UINT ? static_cast<double>(word) : std::bit_cast<float>(word);
  }

  std::string path_;
  std::unique_ptr<Imf::InputFile> file_;
  Names channels_;  // Those of `info_`, and then any alpha that they lack.
  Imath::Box2i window_;
  Imf::PixelType type_ = Imf::FLOAT;
  std::vector<uint32_t> words_;
  RasterInfo info_;
};

}  // namespace

bool IsExr(const std::string& path) { return FirstBytes(path, 4) == "\x76\x2F\x31\x01"; }

absl::StatusOr<std::unique_ptr<Raster>> OpenExrRaster(const std::string& path) {
  try {
    auto file = std::make_unique<Imf::InputFile>(path.c_str());
    if (!file->isComplete()) return Damaged(path, "some of its rows were never written");
    const Imf::ChannelList& list = file->header().channels();
    Names all;
    for (auto channel = list.begin(); channel != list.end(); ++channel) all.emplace_back(channel.name());
    Names chosen = ChooseChannels(all);
    if (chosen.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, " has the channels ", absl::StrJoin(all, ", "),
                       ", and it is not clear which to read. Save that one alone, or name it Y or R."));
    }
    return std::make_unique<ExrRaster>(path, std::move(file), std::move(chosen), all.size());
  } catch (const std::exception& error) {
    return Failed(path, error);
  }
}

}  // namespace vicinity::cli
