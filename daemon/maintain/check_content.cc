// CheckAssets(), CheckAreas() and CheckObjects().
#include "absl/strings/str_cat.h"
#include "daemon/areas/asset_table.h"
#include "daemon/maintain/findings.h"
#include "daemon/store/keys.h"
#include "proto/area.h"
#include "proto/convert.h"
#include "proto/convert_area.h"
#include "proto/convert_asset.h"

namespace vicinity {
namespace {

absl::Status Damaged() { return absl::DataLossError("Its record is damaged."); }

absl::Status Need(const Checking& check, const std::string& key, const char* complaint) {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> record, check.moment.snapshot->Get(key));
  return record ? absl::OkStatus() : absl::DataLossError(complaint);
}

absl::Status NeedAsset(const Checking& check, const ItemKey& asset) {
  return Need(check, AssetRecordKey(asset), "An asset that it needs is missing.");
}

// `examine` may give the subject a better name. Returns how many records there are.
uint64_t CheckEach(
    const Checking& check, const std::string& prefix, const std::string& overlay, const char* table,
    absl::FunctionRef<absl::Status(std::string_view key, const std::string& bytes, std::string& subject)>
        examine) {
  uint64_t count = 0;
  const auto visit = [&](std::string_view key, std::string_view bytes) {
    ++count;
    std::string subject = absl::StrCat("one of the ", table);
    const absl::Status status = examine(key, std::string(bytes), subject);
    check.findings.Note(status, subject, overlay);
    return check.pace.Check();
  };
  check.findings.Note(check.moment.snapshot->Scan(prefix, visit), absl::StrCat("the ", table), overlay);
  return count;
}

// The records beside its entry.
absl::Status CheckFiling(const Checking& check, const ObjectTable& table, const ItemKey& key,
                         const store::ObjectEntry& entry, const v1::Object& object) {
  const Tile chunk = ChunkOf(object);
  if (ObjectKey(object.id()) != key || static_cast<uint32_t>(chunk.level) != entry.level() ||
      chunk.Order().first != entry.chunk())
    return absl::DataLossError("It is not filed where it is.");
  for (const ItemKey& target : LinksOf(object))
    VIC_RETURN_IF_ERROR(
        Need(check, ObjectLinkKey(table.overlay(), target, key), "A link to what it needs is missing."));
  // An overlay outlives what a newer base has dropped.
  if (!table.is_base()) return absl::OkStatus();
  if (!object.area().empty())
    VIC_RETURN_IF_ERROR(Need(check, AreaRecordKey(object.area()), "Its area is missing."));
  return object.node().has_mesh() ? NeedAsset(check, FromProto(object.node().mesh())) : absl::OkStatus();
}

}  // namespace

void CheckAssets(const Checking& check) {
  check.pace.Note("Checking assets", 0);
  const auto examine = [&](std::string_view key, const std::string& bytes,
                           std::string& subject) -> absl::Status {
    store::AssetRecord record;
    if (!record.ParseFromString(bytes) || !ValidateAsset(record.asset()).ok()) return Damaged();
    const v1::Asset& asset = record.asset();
    subject = asset.name().empty() ? ItemName(AssetKey(asset)) : "asset \"" + asset.name() + "\"";
    if (AssetRecordKey(AssetKey(asset)) != key) return Damaged();
    for (const ItemKey& dependency : DependenciesOf(asset)) VIC_RETURN_IF_ERROR(NeedAsset(check, dependency));
    return ReadAssetData(check.world.store(), asset, [&](const std::string&) { return check.pace.Check(); });
  };
  check.findings.report.set_assets(CheckEach(check, AssetRecordKey({}), kBaseOverlay, "assets", examine));
}

void CheckAreas(const Checking& check) {
  check.pace.Note("Checking areas", 0);
  const auto examine = [&](std::string_view key, const std::string& bytes,
                           std::string& subject) -> absl::Status {
    subject = AreaName(std::string(key.substr(AreaRecordKey("").size())));
    store::AreaRecord record;
    if (!record.ParseFromString(bytes) || !ValidateArea(record.area()).ok() ||
        AreaRecordKey(record.area().name()) != key)
      return Damaged();
    const v1::Area& area = record.area();
    if (!area.parent().empty())
      VIC_RETURN_IF_ERROR(Need(check, AreaRecordKey(area.parent()), "Its parent is missing."));
    return area.has_stand_in() ? NeedAsset(check, FromProto(area.stand_in())) : absl::OkStatus();
  };
  check.findings.report.set_areas(CheckEach(check, AreaRecordKey(""), kBaseOverlay, "areas", examine));

  CheckEach(check, AttachmentPrefix(), kBaseOverlay, "attachments",
            [&](std::string_view, const std::string& bytes, std::string& subject) {
              v1::Attachment attachment;
              if (!attachment.ParseFromString(bytes)) return Damaged();
              subject = "attachment \"" + attachment.name() + "\"";
              return NeedAsset(check, FromProto(attachment.asset()));
            });
}

void CheckObjects(const Checking& check, const std::string& overlay) {
  const ObjectTable table(check.moment.snapshot, overlay);
  const absl::StatusOr<store::ObjectSummary> summary = table.Summary();
  const uint64_t problems = check.findings.report.problem_count();
  uint64_t present = 0;
  uint64_t outside_areas = 0;
  const auto examine = [&](std::string_view name, const std::string&, std::string& subject) -> absl::Status {
    const ItemKey key = TrailingObjectKey(name);
    VIC_ASSIGN_OR_RETURN(const StoredObject stored, table.Get(key));
    if (!stored.entry || !stored.object) return absl::OkStatus();
    ++present;
    if (stored.object->area().empty()) ++outside_areas;
    if (table.is_base() && summary.ok())
      check.pace.Note("Checking objects",
                      static_cast<double>(outside_areas) / static_cast<double>(summary->count() + 1));
    subject = ObjectName(stored.object->id());
    return CheckFiling(check, table, key, *stored.entry, *stored.object);
  };
  const uint64_t entries = CheckEach(check, ObjectEntryPrefix(overlay), overlay, "objects", examine);
  check.findings.report.set_objects(check.findings.report.objects() + present);
  if (check.findings.report.problem_count() > problems) return;

  const auto compare = [&]() -> absl::Status {
    VIC_RETURN_IF_ERROR(summary.status());
    VIC_RETURN_IF_ERROR(check.pace.Check());
    uint64_t filed = 0;
    VIC_RETURN_IF_ERROR(check.moment.snapshot->Scan(ChunkPrefix(overlay, 0, 0),
                                                    ChunkPrefix(overlay, kAreaLevel, UINT64_MAX),
                                                    [&](std::string_view, std::string_view) {
                                                      ++filed;
                                                      return check.pace.Check();
                                                    }));
    if (filed != present)
      return absl::DataLossError(absl::StrCat(filed, " are filed by place, but ", present, " by id."));
    const uint64_t counted = table.is_base() ? outside_areas : entries;
    if (summary->count() == counted) return absl::OkStatus();
    return absl::DataLossError(
        absl::StrCat("There should be ", summary->count(), ", but there are ", counted, "."));
  };
  check.findings.Note(compare(), "the objects", overlay);
}

}  // namespace vicinity
