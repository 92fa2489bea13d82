#include "daemon/areas/area_records.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/convert.h"
#include "proto/convert_area.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

std::optional<store::AreaRecord> ParseRecord(std::string_view name, std::string_view bytes) {
  store::AreaRecord record;
  const bool sound = record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
                     record.area().name() == name && ValidateArea(record.area()).ok();
  return sound ? std::optional(std::move(record)) : std::nullopt;
}

}  // namespace

AreaMark ToMark(const v1::Area& area) {
  return {.key = AreaKey(area.name()),
          .name = area.name(),
          .parent = area.parent().empty() ? std::nullopt : std::optional(AreaKey(area.parent())),
          .local = FromProto(area.pose()),
          .open = FromProto(area.open()),
          .close = FromProto(area.close()),
          .content = {FromProto(area.min()), FromProto(area.max())},
          .groups = {area.groups().begin(), area.groups().end()},
          .error = area.error(),
          .stand_in = area.has_stand_in() ? std::optional(FromProto(area.stand_in())) : std::nullopt,
          .stand_in_distance = area.stand_in_distance(),
          .message = area.SerializeAsString()};
}

absl::StatusOr<std::shared_ptr<const AreaCatalog>> LoadCatalog(const Snapshot& snapshot) {
  std::vector<AreaMark> marks;
  const std::string prefix = AreaRecordKey("");
  VIC_RETURN_IF_ERROR(snapshot.Scan(prefix, [&](std::string_view key, std::string_view bytes) {
    const std::string_view name = key.substr(prefix.size());
    std::optional<store::AreaRecord> record = ParseRecord(name, bytes);
    if (!record) {
      v1::Area& area = *record.emplace().mutable_area();
      area.set_name(PlainText(name));
      area.set_error("Its record is damaged. Import it again.");
    }
    marks.push_back(ToMark(record->area()));
    marks.back().edited = record->edited();
    return absl::OkStatus();
  }));
  marks.shrink_to_fit();
  Attachments attachments;
  VIC_RETURN_IF_ERROR(snapshot.Scan(AttachmentPrefix(), [&](std::string_view, std::string_view bytes) {
    v1::Attachment each;
    if (!each.ParseFromString(std::string(bytes)))
      return absl::DataLossError("The record of an attachment is damaged.");
    attachments[FromProto(each.owner())].push_back(
        {FromProto(each.asset()), each.tag(), each.name(), each.origin()});
    return absl::OkStatus();
  }));
  return std::make_shared<const AreaCatalog>(std::move(marks), std::move(attachments));
}

absl::StatusOr<AreaEdits> LoadAreaEdits(const Snapshot& snapshot, const std::string& overlay) {
  AreaEdits edits;
  VIC_RETURN_IF_ERROR(snapshot.Scan(AreaEditKey(overlay, ""), [&](std::string_view, std::string_view bytes) {
    v1::AreaEdit message;
    const bool parsed = message.ParseFromString(std::string(bytes));
    absl::StatusOr<AreaEdit> edit = FromProto(message);
    if (!parsed || !edit.ok())
      return absl::DataLossError(absl::StrCat("An area's record in ", OverlayName(overlay), " is damaged."));
    edits[AreaKey(message.name())] = *std::move(edit);
    return absl::OkStatus();
  }));
  return edits;
}

absl::StatusOr<std::optional<store::AreaRecord>> ReadAreaRecord(const Store& store, const std::string& name) {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, store.GetRecord(AreaRecordKey(name)));
  return bytes ? ParseRecord(name, *bytes) : std::nullopt;
}

absl::StatusOr<AreaEdit> FromProto(const v1::AreaEdit& message) {
  VIC_RETURN_IF_ERROR(ValidateObjectName(message.name(), "An area's name"));
  const Pose pose = FromProto(message.pose());
  if (!pose.valid()) {
    return absl::InvalidArgumentError(absl::StrCat("The position and orientation of ",
                                                   AreaName(message.name()), " must be finite, and within ",
                                                   kMaxCoordinate, " of zero."));
  }
  return AreaEdit{message.name(), message.has_pose() ? std::optional(pose.Normalised()) : std::nullopt,
                  FromProto(message.original()), message.parent()};
}

v1::AreaEdit ToProto(const AreaEdit& edit) {
  v1::AreaEdit message;
  message.set_name(edit.name);
  if (!edit.pose) return message;
  ToProto(*edit.pose, *message.mutable_pose());
  ToProto(edit.original, *message.mutable_original());
  message.set_parent(edit.parent);
  return message;
}

v1::Attachment ToProto(const ItemKey& owner, const Attached& attached) {
  v1::Attachment message;
  *message.mutable_owner() = ToProto(owner);
  *message.mutable_asset() = ToProto(attached.asset);
  message.set_origin(attached.origin);
  message.set_tag(attached.tag);
  message.set_name(attached.name);
  return message;
}

absl::Status NoSuchArea(const std::string& name) {
  return absl::NotFoundError(absl::StrCat("There is no ", AreaName(PlainText(name, kMaxObjectNameBytes)),
                                          ". `vicinity areas` shows those that there are."));
}

}  // namespace vicinity
