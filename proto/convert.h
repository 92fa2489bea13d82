// Between the protocol's messages and the plain types that the rest of the code uses.
#pragma once

#include <glm/ext/vector_double3.hpp>
#include <vector>

#include "proto/grid.h"
#include "proto/item_key.h"
#include "proto/layers.h"
#include "vicinity/v1/world.pb.h"

namespace vicinity {

inline constexpr uint32_t kProtocolVersion = 1;
// The longest name of a client or a viewer, in bytes.
inline constexpr size_t kMaxNameBytes = 128;
// For one client.
inline constexpr size_t kMaxViewers = 8192;
inline constexpr uint32_t kMaxConcurrentLoads = 64;

// FailedPrecondition, naming both versions, unless they are the same.
absl::Status CheckProtocolVersion(uint32_t client, uint32_t daemon);

// None of these validates: a value that does not fit becomes one that validation refuses.
ItemKind FromProto(v1::Kind kind);
ItemKey FromProto(const v1::ItemKey& key);
glm::dvec3 FromProto(const v1::Vec3& vector);
Grid FromProto(const v1::Grid& grid);
std::vector<LayerSpec> FromProto(const google::protobuf::RepeatedPtrField<v1::Layer>& layers);

v1::ItemKey ToProto(const ItemKey& key);
v1::Vec3 ToProto(const glm::dvec3& vector);
v1::Grid ToProto(const Grid& grid);
v1::Layer ToProto(const LayerSpec& layer);

absl::Status ValidateTerrain(const v1::Terrain& terrain);

}  // namespace vicinity
