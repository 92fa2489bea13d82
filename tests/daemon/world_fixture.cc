#include "tests/daemon/world_fixture.h"

#include "proto/convert.h"
#include "proto/convert_edit.h"
#include "proto/status_macros.h"

namespace vicinity::test {

void OpenWorld::Reopen() {
  world.reset();
  world = World::Open(folder.path()).value();
}

absl::StatusOr<std::unique_ptr<TerrainImport>> OpenWorld::TryStart(const Grid& grid, bool force) {
  v1::ImportTerrainStart start;
  start.set_protocol_version(kProtocolVersion);
  start.set_force(force);
  *start.mutable_grid() = ToProto(grid);
  *start.add_layers() = ToProto(LayerSpec{"height", SampleType::kFloat32});
  *start.add_layers() = ToProto(LayerSpec{"id", SampleType::kUint16});
  return TerrainImport::Start(*world, start);
}

std::string OpenWorld::Region(int x, int z, const HeightFunction& height, int size) {
  std::string heights;
  std::string ids;
  for (int j = z * size; j <= z * size + size; ++j) {
    for (int i = x * size; i <= x * size + size; ++i) {
      const float sample = height(i, j);
      const auto id = static_cast<uint16_t>(Control(i, j));
      heights += AsBytes(std::span(&sample, 1));
      ids += AsBytes(std::span(&id, 1));
    }
  }
  return heights + ids;
}

absl::StatusOr<v1::ImportTerrainResponse> OpenWorld::ImportRegions(const Grid& grid,
                                                                   const RegionSource& source, bool force) {
  VIC_ASSIGN_OR_RETURN(const auto import, TryStart(grid, force));
  for (auto z = static_cast<int>(grid.Regions(1, 0).first); z <= grid.Regions(1, 0).last; ++z) {
    for (auto x = static_cast<int>(grid.Regions(0, 0).first); x <= grid.Regions(0, 0).last; ++x) {
      if (const std::string samples = source(x, z); !samples.empty())
        VIC_RETURN_IF_ERROR(import->AddSamples(x, z, samples));
    }
  }
  return import->Commit([] { return false; });
}

absl::Status OpenWorld::Import(const Grid& grid, const HeightFunction& height, bool force) {
  return ImportRegions(
             grid, [&](int x, int z) { return Region(x, z, height, grid.region_size); }, force)
      .status();
}

absl::Status OpenWorld::Stage(const ContentHash& hash, const std::string& bytes) {
  PayloadStage stage(world->store());
  VIC_RETURN_IF_ERROR(stage.Add(hash, bytes));
  return stage.Finish();
}

std::shared_ptr<const TerrainView> OpenWorld::View(const std::string& overlay) {
  return world->OpenOverlay(overlay).value()->view()->terrain;
}

RegionSamples OpenWorld::Read(const RegionId& id, const std::string& overlay) {
  const auto view = View(overlay);
  const RecordPtr record = view->Resolve(id).value();
  if (record == nullptr) throw std::runtime_error("There is no " + ItemName(id.key()));
  return DecodeRegion(view->format(), *record, std::array{0U, 1U}, view->base().payloads()).value();
}

float OpenWorld::Height(const std::string& overlay, int64_t x, int64_t z) {
  return View(overlay)->ReadSamples(0, {{x, x}, {z, z}}).value().Height(x, z);
}

absl::Status OpenWorld::Apply(const std::string& overlay, const std::vector<v1::Change>& changes) {
  v1::ApplyRequest request;
  request.set_overlay(overlay);
  request.mutable_changes()->Add(changes.begin(), changes.end());
  return editor().Apply({&request, 1});
}

absl::Status OpenWorld::Commit(const std::string& overlay, bool force) {
  v1::CommitOverlayRequest request;
  request.set_name(overlay);
  request.set_force(force);
  return editor().Commit(request, [] { return false; }).status();
}

absl::Status OpenWorld::Discard(const std::string& overlay) {
  v1::DiscardOverlayRequest request;
  request.set_name(overlay);
  return editor().Discard(request);
}

absl::Status OpenWorld::Copy(const std::string& from, const std::string& to, bool replace) {
  v1::CopyOverlayRequest request;
  request.set_from(from);
  request.set_to(to);
  request.set_force(replace);
  return editor().Copy(request);
}

std::vector<std::string> OpenWorld::Overlays() {
  const v1::ListOverlaysResponse list = editor().List(/*scratch=*/true).value();
  std::vector<std::string> names;
  for (const v1::Overlay& overlay : list.overlays()) names.push_back(overlay.name());
  return names;
}

v1::Change WriteChange(const std::string& layer, const Rect& rect, std::string data, std::string mask) {
  v1::Change change;
  v1::Samples& samples = *change.mutable_write_samples()->mutable_samples();
  samples.mutable_layer()->set_name(layer);
  *samples.mutable_rectangle() = ToProto(rect);
  samples.set_data(std::move(data));
  change.mutable_write_samples()->set_mask(std::move(mask));
  return change;
}

v1::Change Fill(const Rect& rect, float height) {
  const std::vector<float> heights(rect.area(), height);
  return WriteChange("height", rect, std::string(AsBytes(std::span(heights))));
}

v1::Change AddChange(int x, int z, float height) {
  v1::Change change;
  change.mutable_add_region()->set_x(x);
  change.mutable_add_region()->set_z(z);
  change.mutable_add_region()->set_height(height);
  return change;
}

v1::Change RemoveChange(int x, int z) {
  v1::Change change;
  change.mutable_remove_region()->set_x(x);
  change.mutable_remove_region()->set_z(z);
  return change;
}

}  // namespace vicinity::test
