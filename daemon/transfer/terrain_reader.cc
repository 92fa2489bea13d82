#include "daemon/transfer/terrain_reader.h"

#include "daemon/terrain/terrain_draft.h"
#include "proto/convert.h"
#include "proto/convert_edit.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

using Send = std::function<absl::Status(const v1::ReadTerrainResponse&)>;

// With a band's rows, at most 1 MiB.
constexpr int64_t kColumns = 4096;

absl::Status SendRevisions(const TerrainView& view, const Rect& rect, const Send& send) {
  const Rect regions = RegionsHolding(view.grid(), 0, rect);
  v1::ReadTerrainResponse response;
  for (int64_t z = regions.z.first; z <= regions.z.last; ++z) {
    for (int64_t x = regions.x.first; x <= regions.x.last; ++x) {
      const RegionId id = RegionAt(0, x, z);
      VIC_ASSIGN_OR_RETURN(const RecordPtr record, view.Resolve(id));
      response.mutable_revision()->set_x(id.x);
      response.mutable_revision()->set_z(id.z);
      response.mutable_revision()->set_revision(RevisionOf(record));
      VIC_RETURN_IF_ERROR(send(response));
    }
  }
  return absl::OkStatus();
}

absl::Status SendBand(const TerrainView& view, size_t layer, const Rect& band, const Send& send) {
  v1::ReadTerrainResponse response;
  v1::Samples& samples = *response.mutable_samples();
  *samples.mutable_layer() = ToProto(view.format().layers[layer]);
  for (int64_t x = band.x.first; x <= band.x.last; x += kColumns) {
    VIC_ASSIGN_OR_RETURN(const Plane plane,
                         view.ReadSamples(layer, band.Intersect({{x, x + kColumns - 1}, band.z})));
    *samples.mutable_rectangle() = ToProto(plane.rect);
    samples.set_data(plane.bytes.data(), plane.bytes.size());
    VIC_RETURN_IF_ERROR(send(response));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ReadTerrain(World& world, const v1::ReadTerrainRequest& request, const Send& send) {
  const std::shared_ptr<void> pause = world.collector().Pause();
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const View> whole, world.ViewToRead(request.overlay()));
  const std::shared_ptr<const TerrainView>& view = whole->terrain;
  if (view == nullptr)
    return absl::FailedPreconditionError("The world has no terrain. Import or generate one first.");
  std::vector<size_t> layers;
  for (const std::string& name : request.layers()) {
    VIC_ASSIGN_OR_RETURN(layers.emplace_back(), FindLayer(view->format(), name));
  }
  Rect rect = DataOf(view->grid());
  if (request.has_rectangle()) {
    VIC_ASSIGN_OR_RETURN(const Rect wanted, FromProto(request.rectangle()));
    rect = rect.Intersect(wanted);
  }

  v1::ReadTerrainResponse response;
  *response.mutable_terrain() = view->terrain();
  VIC_RETURN_IF_ERROR(send(response));
  if (request.revisions()) VIC_RETURN_IF_ERROR(SendRevisions(*view, rect, send));
  if (rect.empty() || layers.empty()) return absl::OkStatus();
  const Range bands = TilesHolding(rect).z;
  for (int64_t z = bands.first; z <= bands.last; ++z) {
    const Rect band = rect.Intersect({rect.x, SamplesOfTiles({{0, 0}, {z, z}}).z});
    for (const size_t layer : layers) VIC_RETURN_IF_ERROR(SendBand(*view, layer, band, send));
  }
  return absl::OkStatus();
}

}  // namespace vicinity
