// Areas, their stand-ins and their objects as one client gets them, which depends on the assets that it
// takes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "daemon/space/area_view.h"
#include "daemon/space/object_state.h"

namespace vicinity {

// See Hello.assets in stream.proto.
struct AssetFilter {
  bool Takes(std::string_view tag) const;
  bool renders() const;
  std::vector<ItemKey> Choose(std::span<const Attached> attached) const;

  std::optional<std::vector<std::string>> tags;  // Without a value, all.
};

// `objects` is in order.
DescriptionPtr DescribeArea(const AreaView& view, const AreaMark& mark, std::span<const ItemKey> objects,
                            const AssetFilter& filter);
// It must have one.
DescriptionPtr DescribeStandIn(const AreaMark& mark);
// Adds its area, its mesh and its attachments to what it depends on.
DescriptionPtr DescribeObject(const ObjectBody& body, std::span<const Attached> attached,
                              const AssetFilter& filter);

}  // namespace vicinity
