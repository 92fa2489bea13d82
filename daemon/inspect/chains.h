#pragma once

#include <vector>

#include "daemon/stream/client_stream.h"
#include "vicinity/v1/inspect.pb.h"

namespace vicinity {

// Up to 16 claims that lead to an item, without their client: those on `lead` first, then the most direct.
// Loop thread only.
std::vector<v1::ClaimChain> ChainsTo(const ClientStream& stream, const ItemKey& key, const Root* lead);

}  // namespace vicinity
