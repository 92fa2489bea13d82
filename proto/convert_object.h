// As convert.h, for objects and their moves.
#pragma once

#include <cstdint>
#include <glm/mat3x3.hpp>

#include "absl/status/status.h"
#include "proto/object.h"
#include "vicinity/v1/world.pb.h"

namespace vicinity {

namespace v1 {
class Node;
class ObjectRule;
}  // namespace v1

// Neither is checked.
Pose FromProto(const v1::Pose& pose);
ObjectRule FromProto(const v1::ObjectRule& rule);

void ToProto(const Pose& pose, v1::Pose& message);
void ToProto(const ObjectRule& rule, v1::ObjectRule& message);

// InvalidArgument, naming the object and the field, unless it keeps the limits in world.proto.
absl::Status ValidateObject(const v1::Object& object);

// Item.bytes of an object: room for its text with a zero after each piece, a pointer to each tag and
// dependency, and its two runs of bytes, each on a multiple of 16. A node adds kNodeBytes and its text, a
// light or a camera kNodePartBytes, and an attachment 16. It is a multiple of 16 itself.
uint64_t ObjectBytes(const v1::Object& object);
inline constexpr size_t kNodeBytes = 104;
inline constexpr size_t kNodePartBytes = 48;

// Node.basis, which must be valid.
glm::dmat3 BasisOf(const v1::Node& node);

void AddMove(const ItemKey& key, const Pose& pose, v1::Moves& moves);
// -1 if the lists differ in length.
int CountMoves(const v1::Moves& moves);
ItemKey KeyAt(const v1::Moves& moves, int index);
Pose PoseAt(const v1::Moves& moves, int index);

}  // namespace vicinity
