#include "bench/forest_world.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "bench/layout.h"
#include "common/channel.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "vicinity/v1/edit.grpc.pb.h"

namespace vicinity::bench {
namespace {

using Requests = std::vector<v1::ImportPopulationRequest>;

template <typename T>
std::string BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

v1::ItemKey AddAsset(v1::Asset asset, const std::string& data, Requests& requests) {
  asset.set_tag(kRenderTag);
  for (const std::string& part : SetAssetData(data, asset)) requests.emplace_back().set_part(part);
  *requests.emplace_back().mutable_asset() = asset;
  return ToProto(AssetKey(asset));
}

v1::ItemKey AddCone(int sides, const v1::ItemKey& material, Requests& requests) {
  std::vector<float> vertices = {0, 8, 0};
  std::vector<uint16_t> indices;
  for (int side = 0; side < sides; ++side) {
    const auto angle = static_cast<float>(2 * std::numbers::pi * side / sides);
    vertices.insert(vertices.end(), {std::cos(angle), 0, std::sin(angle)});
    for (const int corner : {0, 1 + (side + 1) % sides, 1 + side})
      indices.push_back(static_cast<uint16_t>(corner));
  }
  v1::Asset asset;
  *asset.mutable_mesh()->mutable_min() = ToProto(glm::dvec3(-1, 0, -1));
  *asset.mutable_mesh()->mutable_max() = ToProto(glm::dvec3(1, 8, 1));
  v1::Primitive& primitive = *asset.mutable_mesh()->add_primitives();
  primitive.set_corners(3);
  *primitive.mutable_material() = material;
  primitive.set_vertex_count(sides + 1);
  primitive.set_index_offset(vertices.size() * sizeof(float));
  primitive.set_index_count(indices.size());
  primitive.set_index_bytes(sizeof(uint16_t));
  return AddAsset(asset, BytesOf(vertices) + BytesOf(indices), requests);
}

void AddTree(v1::Model& model, Requests& requests) {
  v1::Asset needles;
  needles.mutable_material()->set_roughness(1);
  const v1::ItemKey material = AddAsset(needles, "", requests);
  model.set_name("tree");
  for (const auto& [sides, distance] : {std::pair(32, 100), {8, 400}, {3, 1200}}) {
    v1::Lod& lod = *model.add_lods();
    *lod.mutable_mesh() = AddCone(sides, material, requests);
    lod.set_distance(distance);
  }
  model.mutable_lods()->rbegin()->set_merged(true);
}

void Scatter(v1::Placement& placement) {
  constexpr double kWidth = kColumns * kRegionSize;
  constexpr double kDepth = kRows * kRegionSize;
  placement.set_name("forest");
  v1::Ring& outline = *placement.mutable_plot()->add_rings();
  for (const double value : {0.0, 0.0, kWidth, 0.0, kWidth, kDepth, 0.0, kDepth}) outline.add_points(value);
  v1::Placement::Choice& choice = *placement.add_mix();
  choice.set_model("tree");
  choice.set_weight(1);
  placement.set_height(0);
  placement.mutable_scatter()->set_density(1.0 / 200);
}

}  // namespace

absl::Status ImportForest(const std::string& address) {
  Requests requests;
  requests.emplace_back().mutable_start()->set_protocol_version(kProtocolVersion);
  v1::Population population;
  AddTree(*population.add_models(), requests);
  Scatter(*population.add_placements());
  requests.emplace_back().set_population(population.SerializeAsString());
  requests.emplace_back().mutable_commit();

  const auto stub = v1::Edit::NewStub(OpenChannel(address));
  grpc::ClientContext context;
  v1::ImportPopulationResponse response;
  const auto writer = stub->ImportPopulation(&context, &response);
  for (const v1::ImportPopulationRequest& request : requests) {
    if (!writer->Write(request)) break;
  }
  writer->WritesDone();
  return FromGrpc(writer->Finish());
}

}  // namespace vicinity::bench
