#include "cli/export/export_terrain.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "absl/strings/str_format.h"
#include "cli/daemon_calls.h"
#include "cli/export/pending_file.h"
#include "cli/export/row_writer.h"
#include "cli/json.h"
#include "cli/output.h"
#include "common/os.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

constexpr int64_t kBandRows = 64;  // The most that ReadTerrain sends at once.

absl::Status BadAnswer() {
  return absl::InternalError("The daemon's answer does not fit its terrain. Run the same version of both.");
}

// Joins the daemon's pieces into whole rows, and writes those.
class Exporter {
 public:
  Exporter(const ExportOptions& options, const std::string& path)
      : options_(&options), target_{.path = path, .name = options.file} {}

  const RowTarget& target() const { return target_; }

  absl::Status Take(const v1::ReadTerrainResponse& response) {
    if (response.has_terrain()) return Start(response.terrain());
    return response.has_samples() ? Add(response.samples()) : absl::OkStatus();
  }

  absl::Status Finish() {
    if (writer_ == nullptr) return BadAnswer();
    VIC_RETURN_IF_ERROR(WriteBand());
    return top_ == target_.grid.size.y ? writer_->Close() : BadAnswer();
  }

 private:
  size_t sample_bytes() const { return SampleBytes(target_.layer.type); }
  size_t row_bytes() const { return target_.grid.size.x * sample_bytes(); }

  absl::Status Start(const v1::Terrain& terrain) {
    VIC_RETURN_IF_ERROR(ValidateTerrain(terrain));
    const std::vector<LayerSpec> layers = FromProto(terrain.layers());
    const auto layer = std::ranges::find(layers, options_->layer, &LayerSpec::name);
    if (layer == layers.end() || writer_ != nullptr) return BadAnswer();
    target_.grid = FromProto(terrain.grid());
    target_.layer = *layer;
    if (kBandRows * row_bytes() > os::PhysicalMemoryBytes() / 2) {
      return absl::ResourceExhaustedError(absl::StrFormat(
          "The terrain is %d samples wide, which is too wide for one file.", target_.grid.size.x));
    }
    VIC_ASSIGN_OR_RETURN(
        writer_, options_->format == ExportFormat::kTiff ? OpenTiffWriter(target_) : OpenR32Writer(target_));
    return absl::OkStatus();
  }

  absl::Status Add(const v1::Samples& samples) {
    if (writer_ == nullptr) return BadAnswer();
    const Grid& grid = target_.grid;
    const v1::Rectangle& piece = samples.rectangle();
    if (!grid.Samples(0, 0).Contains(piece.x()) || !grid.Samples(1, 0).Contains(piece.z()))
      return BadAnswer();
    const uint64_t column = piece.x() - grid.first.x;
    if (column == 0) {
      VIC_RETURN_IF_ERROR(WriteBand());
      rows_ = static_cast<int64_t>(std::min<uint64_t>(piece.depth(), kBandRows));
      band_.resize(rows_ * row_bytes());
    }
    const size_t bytes = piece.width() * sample_bytes();
    if (piece.z() - grid.first.y != top_ || std::cmp_not_equal(piece.depth(), rows_) || column != columns_ ||
        piece.width() > grid.size.x - column || samples.data().size() != bytes * rows_) {
      return BadAnswer();
    }
    for (int64_t row = 0; row < rows_; ++row) {
      std::memcpy(&band_[row * row_bytes() + column * sample_bytes()], &samples.data()[row * bytes], bytes);
    }
    columns_ += piece.width();
    return absl::OkStatus();
  }

  absl::Status WriteBand() {
    if (rows_ == 0) return absl::OkStatus();
    if (std::cmp_not_equal(std::exchange(columns_, 0), target_.grid.size.x)) return BadAnswer();
    top_ += std::exchange(rows_, 0);
    progress_.ShowBar("Exporting",
                      std::min(1.0, static_cast<double>(top_) / static_cast<double>(target_.grid.size.y)));
    return writer_->Append(band_);
  }

  const ExportOptions* options_;
  RowTarget target_;
  std::unique_ptr<RowWriter> writer_;
  ProgressLine progress_;
  // `rows_` rows from the file's row `top_` on, of which the first `columns_` columns have come.
  std::vector<std::byte> band_;
  int64_t top_ = 0;
  int64_t rows_ = 0;
  uint64_t columns_ = 0;
};

absl::StatusOr<RowTarget> Write(const Globals& globals, const ExportOptions& options,
                                const std::string& path) {
  v1::ReadTerrainRequest request;
  request.set_overlay(options.overlay);
  request.add_layers(options.layer);
  Exporter exporter(options, path);
  VIC_RETURN_IF_ERROR(ReadTerrain(globals, request, std::bind_front(&Exporter::Take, &exporter)));
  VIC_RETURN_IF_ERROR(exporter.Finish());
  return exporter.target();
}

absl::Status Report(const Globals& globals, const RowTarget& target, uint64_t bytes) {
  const Grid& grid = target.grid;
  const glm::dvec2& origin = grid.origin;
  if (globals.json) {
    return Print(Json::Object({{"file", target.name},
                               {"bytes", bytes},
                               {"layer", target.layer.name},
                               {"type", SampleTypeName(target.layer.type)},
                               {"width", grid.size.x},
                               {"depth", grid.size.y},
                               {"spacing", Json::Array({grid.spacing.x, grid.spacing.y})},
                               {"origin", Json::Array({origin.x, origin.y})},
                               {"first", Json::Array({grid.first.x, grid.first.y})}})
                     .Line());
  }
  return Print(
      Field("Exported", absl::StrFormat("%s, %s", target.name, FormatBytes(bytes))) +
      Field("Layer", absl::StrFormat("%s (%s)", target.layer.name, SampleTypeName(target.layer.type))) +
      Field("Size", absl::StrFormat("%d x %d samples", grid.size.x, grid.size.y)) +
      Field("Spacing", absl::StrFormat("%.12g x %.12g m", grid.spacing.x, grid.spacing.y)) +
      Field("Origin", absl::StrFormat("%.12g, %.12g", origin.x, origin.y)) +
      Field("First sample", absl::StrFormat("%d, %d", grid.first.x, grid.first.y)));
}

}  // namespace

absl::Status ExportTerrain(const Globals& globals, const ExportOptions& options) {
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<PendingFile> file, PendingFile::Create(options.file));
  VIC_ASSIGN_OR_RETURN(const RowTarget written, Write(globals, options, file->path()));
  std::error_code ignored;
  const uint64_t bytes = std::filesystem::file_size(file->path(), ignored);
  VIC_RETURN_IF_ERROR(file->Commit());
  return Report(globals, written, bytes);
}

}  // namespace vicinity::cli
