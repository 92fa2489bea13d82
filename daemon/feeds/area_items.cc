#include "daemon/feeds/area_items.h"

#include <algorithm>

#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/hash.h"
#include "vicinity/v1/population.pb.h"

namespace vicinity {
namespace {

// Item.bytes of an area or a stand-in, which have no data.
constexpr uint64_t kNominalBytes = 16;

uint64_t RevisionOf(const Description& description) {
  std::string bytes = description.header;
  for (const ItemKey& key : description.dependencies) {
    for (const uint64_t word : {key.high, key.low})
      bytes.append(reinterpret_cast<const char*>(&word), sizeof(word));
  }
  return std::max<uint64_t>(1, Hash64(bytes));
}

}  // namespace

bool AssetFilter::Takes(std::string_view tag) const { return !tags || std::ranges::count(*tags, tag) > 0; }

bool AssetFilter::renders() const { return Takes(kRenderTag); }

std::vector<ItemKey> AssetFilter::Choose(std::span<const Attached> attached) const {
  std::vector<ItemKey> keys;
  for (const Attached& each : attached) {
    if (Takes(each.tag)) keys.push_back(each.asset);
  }
  return keys;
}

DescriptionPtr DescribeArea(const AreaView& view, const AreaMark& mark, std::span<const ItemKey> objects,
                            const AssetFilter& filter) {
  Description description = {.bytes = kNominalBytes, .swaps_members = true};
  v1::Area area;
  area.ParseFromString(mark.message);
  area.clear_pose();
  area.clear_origin();
  area.set_modified(view.edits().contains(mark.key));
  std::vector<ItemKey>& needs = description.dependencies;
  if (mark.parent) needs.push_back(*mark.parent);
  if (mark.stand_in && filter.renders())
    needs.push_back(description.replaces.emplace_back(StandInKey(mark.key)));
  for (const ItemKey& key : filter.Choose(view.catalog()->AttachedTo(mark.key)))
    *area.add_attachments() = ToProto(needs.emplace_back(key));
  needs.insert(needs.end(), objects.begin(), objects.end());
  description.header = area.SerializeAsString();
  description.revision = RevisionOf(description);
  description.name = [](const Description& own, const ItemKey& wanted) {
    v1::Area named;
    named.ParseFromString(own.header);
    for (const std::string& name : {named.name(), named.parent()}) {
      if (AreaKey(name) == wanted) return AreaName(name);
    }
    return ItemName(wanted);
  };
  return std::make_shared<const Description>(std::move(description));
}

DescriptionPtr DescribeStandIn(const AreaMark& mark) {
  v1::Batch batch;
  batch.set_area(mark.name);
  *batch.mutable_mesh() = ToProto(*mark.stand_in);
  Description description = {.bytes = kNominalBytes,
                             .header = batch.SerializeAsString(),
                             .dependencies = {*mark.stand_in},
                             .replaced_by = mark.key};
  description.revision = RevisionOf(description);
  description.name = [](const Description& own, const ItemKey& wanted) {
    v1::Batch named;
    named.ParseFromString(own.header);
    return wanted.kind == ItemKind::kBatch ? "the stand-in of " + AreaName(named.area()) : ItemName(wanted);
  };
  return std::make_shared<const Description>(std::move(description));
}

DescriptionPtr DescribeObject(const ObjectBody& body, std::span<const Attached> attached,
                              const AssetFilter& filter) {
  Description description = body.description;
  if (body.area) description.dependencies.push_back(*body.area);
  if (body.mesh && filter.renders()) description.dependencies.push_back(*body.mesh);
  if (const std::vector<ItemKey> keys = filter.Choose(attached); !keys.empty()) {
    // Messages that follow one another read as one.
    v1::Object more;
    more.set_revision(description.revision);
    for (const ItemKey& key : keys)
      *more.add_attachments() = ToProto(description.dependencies.emplace_back(key));
    more.AppendToString(&description.header);
    description.bytes += 16 * keys.size();
    description.revision = RevisionOf(description);
  }
  return std::make_shared<const Description>(std::move(description));
}

}  // namespace vicinity
