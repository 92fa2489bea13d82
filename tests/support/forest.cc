#include "tests/support/forest.h"

#include <gtest/gtest.h>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/channel.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"
#include "vicinity/v1/edit.grpc.pb.h"

namespace vicinity::test {

void AddRectangle(v1::Plot& plot, double x0, double z0, double x1, double z1) {
  v1::Ring& ring = *plot.add_rings();
  for (const double value : {x0, z0, x1, z0, x1, z1, x0, z1}) ring.add_points(value);
}

v1::ItemKey Forest::AddAsset(v1::Asset asset, const std::string& data) {
  asset.set_tag(kRenderTag);
  for (const std::string& part : SetAssetData(data, asset)) assets_.emplace_back().set_part(part);
  *assets_.emplace_back().mutable_asset() = asset;
  return ToProto(AssetKey(asset));
}

v1::Model& Forest::AddModel(const std::string& name, const std::vector<double>& distances,
                            size_t merge_from) {
  v1::Asset needles;
  needles.mutable_material()->set_roughness(1);
  const v1::ItemKey material = AddAsset(needles, "");
  v1::Model& model = *population.add_models();
  model.set_name(name);
  for (int index = 0; index < std::ssize(distances); ++index) {
    const int sides = std::max(3, 12 - 4 * index);
    std::vector<float> vertices = {0, 4, 0, 0, 1, 0};
    std::vector<uint16_t> indices;
    for (int side = 0; side < sides; ++side) {
      const float angle =
          2 * std::numbers::pi_v<float> * static_cast<float>(side) / static_cast<float>(sides);
      vertices.insert(vertices.end(),
                      {std::cos(angle), 0, std::sin(angle), std::cos(angle), 0, std::sin(angle)});
      for (const int corner : {0, 1 + (side + 1) % sides, 1 + side})
        indices.push_back(static_cast<uint16_t>(corner));
    }
    v1::Asset mesh;
    mesh.set_name(name + std::to_string(index));
    *mesh.mutable_mesh()->mutable_min() = ToProto(glm::dvec3(-1, 0, -1));
    *mesh.mutable_mesh()->mutable_max() = ToProto(glm::dvec3(1, 4, 1));
    v1::Primitive& primitive = *mesh.mutable_mesh()->add_primitives();
    primitive.set_corners(3);
    *primitive.mutable_material() = material;
    primitive.set_attributes(kNormal);
    primitive.set_vertex_count(sides + 1);
    primitive.set_index_offset(4 * vertices.size());
    primitive.set_index_count(indices.size());
    primitive.set_index_bytes(2);
    v1::Lod& lod = *model.add_lods();
    *lod.mutable_mesh() =
        AddAsset(mesh, std::string(reinterpret_cast<const char*>(vertices.data()), 4 * vertices.size()) +
                           std::string(reinterpret_cast<const char*>(indices.data()), 2 * indices.size()));
    lod.set_distance(distances[index]);
    lod.set_merged(static_cast<size_t>(index) >= merge_from);
  }
  return model;
}

v1::Placement& Forest::AddScatter(const std::string& name, const std::vector<std::string>& models,
                                  double side, double density) {
  v1::Placement& placement = *population.add_placements();
  placement.set_name(name);
  AddRectangle(*placement.mutable_plot(), 0, 0, side, side);
  for (const std::string& model : models) {
    v1::Placement::Choice& choice = *placement.add_mix();
    choice.set_model(model);
    choice.set_weight(1);
  }
  placement.mutable_scatter()->set_density(density);
  return placement;
}

std::vector<v1::ImportPopulationRequest> Forest::Requests() const {
  std::vector<v1::ImportPopulationRequest> requests = assets_;
  requests.emplace_back().set_population(population.SerializeAsString());
  return requests;
}

absl::StatusOr<v1::ImportPopulationResponse> Forest::Import(const TestWorld& world, bool dry_run) const {
  const auto stub = v1::Edit::NewStub(OpenChannel(world.Address()));
  grpc::ClientContext context;
  v1::ImportPopulationResponse response;
  const auto writer = stub->ImportPopulation(&context, &response);
  v1::ImportPopulationRequest request;
  request.mutable_start()->set_protocol_version(kProtocolVersion);
  request.mutable_start()->set_dry_run(dry_run);
  writer->Write(request);
  for (const v1::ImportPopulationRequest& each : Requests()) writer->Write(each);
  request.mutable_commit();
  writer->WriteLast(request, {});
  VIC_RETURN_IF_ERROR(FromGrpc(writer->Finish()));
  return response;
}

PlantedById ReadPlanted(const TestWorld& world, const std::string& overlay) {
  const auto stub = v1::Edit::NewStub(OpenChannel(world.Address()));
  grpc::ClientContext context;
  v1::ReadInstancesRequest request;
  request.set_overlay(overlay);
  const auto reader = stub->ReadInstances(&context, request);
  std::vector<std::string> models;
  PlantedById planted;
  size_t count = 0;
  for (v1::ReadInstancesResponse part; reader->Read(&part);) {
    models.insert(models.end(), part.model_names().begin(), part.model_names().end());
    for (int i = 0; i < part.ids_size(); ++i, ++count)
      planted[part.ids(i)] = {models.at(part.models(i)),
                              {part.positions(3 * i), part.positions(3 * i + 1), part.positions(3 * i + 2)}};
  }
  EXPECT_EQ(FromGrpc(reader->Finish()), absl::OkStatus());
  EXPECT_EQ(planted.size(), count);
  return planted;
}

}  // namespace vicinity::test
