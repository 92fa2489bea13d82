// Between an object's message and its state in memory.
#pragma once

#include <cstdint>
#include <optional>

#include "daemon/space/object_state.h"
#include "vicinity/v1/world.pb.h"

namespace vicinity {

// Gives a valid object the one form that all equal ones have.
void Normalise(v1::Object& object);
// Covers all that is stored of a normalised object without transient bytes. Never 0.
uint64_t StoredHash(const v1::Object& object);
Tile ChunkOf(const v1::Object& object);
// Each once, and without the object itself.
std::vector<ItemKey> DependenciesOf(const v1::Object& object);
// The same and its mesh, in order.
std::vector<ItemKey> LinksOf(const v1::Object& object);

ObjectState ToState(const ItemKey& key, v1::Object object);
// It must exist.
v1::Object ToObject(const ObjectState& state);

}  // namespace vicinity
