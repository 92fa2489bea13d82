// Where an item stands with one client, read off its stream. Nothing here changes it. Loop thread only.
#pragma once

#include <string>

#include "daemon/stream/client_stream.h"
#include "vicinity/v1/inspect.pb.h"

namespace vicinity {

struct Standing {
  v1::ItemState state = v1::ITEM_STATE_UNCLAIMED;
  // Of the claimed items that lead to it, the one that has come furthest. May be null.
  const Root* root = nullptr;
};

Standing StandingOf(const ClientStream& stream, const ItemKey& key);

// Lower is further along.
int Backwardness(v1::ItemState state);

// For messages. ItemName() unless the stream has a description of it.
std::string NameIn(const ClientStream& stream, const ItemKey& key);

}  // namespace vicinity
