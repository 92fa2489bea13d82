// Between the protocol's messages and the structs of vicinity.h.
#pragma once

#include <memory_resource>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "sdk/src/item_table.h"

namespace vicinity::v1 {
class Area;
class Node;
}  // namespace vicinity::v1

namespace vicinity::sdk {

// Fills in the item's name, and its object or details, from its header. `take_piece` gives it `data.bytes` of
// the arena. False if the header is not one of its kind and size.
bool LayOut(const std::string& header, ItemData& data, absl::FunctionRef<std::byte*()> take_piece);

// Without its pose, state, objects and attachments. It points into `memory`.
vic_area LayOut(const v1::Area& area, std::pmr::memory_resource& memory);

// For a game's node, of any version.
absl::Status ReadNode(const vic_node& given, v1::Node& node);

}  // namespace vicinity::sdk
