#include "common/terrain_upload.h"

#include "common/channel.h"
#include "common/import_call.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "vicinity/v1/edit.grpc.pb.h"

namespace vicinity {
namespace {

using Writer = grpc::ClientWriter<v1::ImportTerrainRequest>;

constexpr size_t kMessageBytes = 1 << 20;

// False if the call has ended; Finish() then says why.
bool WriteRegion(Writer& writer, int32_t x, int32_t z, std::span<const std::byte> samples) {
  v1::ImportTerrainRequest request;
  request.mutable_rows()->set_x(x);
  request.mutable_rows()->set_z(z);
  for (size_t offset = 0; offset < samples.size(); offset += kMessageBytes) {
    request.mutable_rows()->set_samples(&samples[offset], std::min(kMessageBytes, samples.size() - offset));
    if (!writer.Write(request)) return false;
  }
  return true;
}

// Returns only errors from `fill`.
absl::Status WriteTerrain(Writer& writer, const Grid& grid, const std::vector<LayerSpec>& layers,
                          const RegionFiller& fill, const UploadOptions& options) {
  v1::ImportTerrainRequest request;
  request.mutable_start()->set_protocol_version(kProtocolVersion);
  request.mutable_start()->set_force(options.force);
  request.mutable_start()->set_source(options.source);
  if (options.georeference) *request.mutable_start()->mutable_georeference() = *options.georeference;
  *request.mutable_start()->mutable_grid() = ToProto(grid);
  for (const LayerSpec& layer : layers) *request.mutable_start()->add_layers() = ToProto(layer);
  if (!writer.Write(request)) return absl::OkStatus();

  const size_t count = static_cast<size_t>(grid.side()) * grid.side();
  std::vector<std::vector<std::byte>> buffers;
  std::vector<std::span<std::byte>> spans;
  spans.reserve(layers.size());
  for (const LayerSpec& layer : layers)
    spans.emplace_back(buffers.emplace_back(count * SampleBytes(layer.type)));

  const Range columns = grid.Regions(0, 0);
  const Range rows = grid.Regions(1, 0);
  for (int64_t row = 0; row < rows.size(); ++row) {
    const auto z =
        static_cast<int32_t>(options.order == RowOrder::kLowZFirst ? rows.first + row : rows.last - row);
    for (auto x = static_cast<int32_t>(columns.first); x <= columns.last; ++x) {
      VIC_ASSIGN_OR_RETURN(const bool present, fill(x, z, spans));
      if (!present) continue;
      for (const auto samples : spans) {
        if (!WriteRegion(writer, x, z, samples)) return absl::OkStatus();
      }
    }
  }
  request.mutable_commit();
  writer.WriteLast(request, {});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ImportTerrainResponse> UploadTerrain(const std::string& address, const Grid& grid,
                                                        const std::vector<LayerSpec>& layers,
                                                        const RegionFiller& fill,
                                                        const UploadOptions& options) {
  VIC_RETURN_IF_ERROR(grid.Validate());
  VIC_RETURN_IF_ERROR(ValidateLayers(layers));
  const auto stub = v1::Edit::NewStub(OpenChannel(address));
  grpc::ClientContext context;
  v1::ImportTerrainResponse response;
  const auto writer = stub->ImportTerrain(&context, &response);
  const absl::Status filled = WriteTerrain(*writer, grid, layers, fill, options);
  VIC_RETURN_IF_ERROR(FinishImport(*writer, filled));
  return response;
}

}  // namespace vicinity
