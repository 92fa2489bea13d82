#include "daemon/objects/object_pages.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

absl::Status TooMany() {
  return absl::ResourceExhaustedError(
      absl::StrCat("A rule reaches more than ", kMaxTileObjects,
                   " objects, which is the limit. Use a sensor or chunk rule with a smaller radius."));
}

class PageReader {
 public:
  PageReader(const ObjectTable& table, Page& page) : table_(table), base_(table.Base()), page_(page) {}

  absl::Status Start() {
    VIC_ASSIGN_OR_RETURN(const store::ObjectSummary base, base_.Summary());
    page_.levels = base_levels_ = base.levels();
    base_count_ = base.count();
    if (table_.is_base()) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(const store::ObjectSummary own, table_.Summary());
    has_edits_ = own.count() > 0;
    page_.levels |= own.levels();
    return absl::OkStatus();
  }

  absl::Status ReadTile(const Tile& tile) {
    if (tile.shift == Tile::kWholeLevel && base_count_ > kMaxTileObjects) return TooMany();
    const size_t before = page_.objects.size();
    size_t& in_its_size = counts_[tile.shift];
    const auto add = [&](const ItemKey& key, v1::Object object) {
      if (tile.shift > 0 && in_its_size + page_.objects.size() - before >= kMaxTileObjects) return TooMany();
      page_.objects.push_back(ToState(key, std::move(object)));
      return absl::OkStatus();
    };
    absl::Status status = has_edits_ ? table_.ForEachIn(tile, add) : absl::OkStatus();
    if (status.ok() && (base_levels_ >> tile.level & 1) != 0) {
      status = base_.ForEachIn(tile, [&](const ItemKey& key, v1::Object object) -> absl::Status {
        VIC_ASSIGN_OR_RETURN(const bool hidden, has_edits_ ? table_.Mentions(key) : false);
        return hidden ? absl::OkStatus() : add(key, std::move(object));
      });
    }
    if (!status.ok()) page_.objects.resize(before);
    in_its_size += page_.objects.size() - before;
    return status;
  }

  absl::Status ReadKey(const ItemKey& key, std::vector<ItemKey>& dependencies) {
    VIC_ASSIGN_OR_RETURN(std::optional<v1::Object> object, (has_edits_ ? table_ : base_).GetObject(key));
    if (!object) return absl::OkStatus();
    dependencies =
        page_.objects.emplace_back(ToState(key, *std::move(object))).body->description.dependencies;
    return absl::OkStatus();
  }

 private:
  const ObjectTable& table_;
  const ObjectTable base_;
  Page& page_;
  uint32_t base_levels_ = 0;
  bool has_edits_ = false;
  uint64_t base_count_ = 0;
  // By shift: tiles of one size do not overlap.
  std::array<size_t, Tile::kWholeLevel + 1> counts_{};
};

}  // namespace

Page ReadStoredPage(const ObjectTable& table, const PageRequest& request) {
  Page page;
  PageReader reader(table, page);
  const absl::Status started = reader.Start();
  for (const Tile& tile : request.tiles) {
    if (const absl::Status status = started.ok() ? reader.ReadTile(tile) : started; !status.ok())
      page.failed_tiles.emplace_back(tile, status);
  }
  std::vector<ItemKey> keys = request.keys;
  absl::flat_hash_set<ItemKey> seen(keys.begin(), keys.end());
  for (size_t i = 0; i < keys.size(); ++i) {
    std::vector<ItemKey> dependencies;
    if (const absl::Status status = started.ok() ? reader.ReadKey(keys[i], dependencies) : started;
        !status.ok())
      page.failed_keys.emplace_back(keys[i], status);
    for (const ItemKey& dependency : dependencies) {
      if (seen.insert(dependency).second) keys.push_back(dependency);
    }
  }
  return page;
}

}  // namespace vicinity
