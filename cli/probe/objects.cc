// The lines of the probe that are about one object.
#include <algorithm>

#include "cli/probe/probe.h"
#include "cli/probe/replies.h"
#include "cli/sdk_client.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

Probe::Reply Probe::Put(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const Vec3 position, ParseVector(arguments.subspan(1, 3)));
  const ObjectSpec object = {
      .id = arguments[0], .position = position, .dependencies = {arguments.begin() + 4, arguments.end()}};
  constexpr uint32_t kFields = VIC_OBJECT_CREATE | VIC_OBJECT_POSITION | VIC_OBJECT_DEPENDENCIES;
  return Await(client_->Submit(Edit().ChangeObject(object, kFields)));
}

Probe::Reply Probe::Remove(Arguments arguments) {
  return Await(client_->Submit(Edit().RemoveObject(arguments[0])));
}

Probe::Reply Probe::Move(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const Vec3 position, ParseVector(arguments.subspan(1)));
  const Id id = ObjectId(arguments[0]);
  const std::optional<vic_item> item = client_->FindObject(id);
  const Quat orientation = item ? client_->Object(*item).orientation : Quat{};
  VIC_RETURN_IF_ERROR(FromSdk(client_->MoveObject(id, position, orientation)));
  return Json::Object();
}

Probe::Reply Probe::FlushMoves(Arguments /*arguments*/) { return Await(client_->Flush()); }

Probe::Reply Probe::Claim(Arguments arguments) {
  NamedViewer& named = viewers_[current_];
  const Id id = ObjectId(arguments[0]);
  VIC_RETURN_IF_ERROR(FromSdk(named.position ? named.viewer.Claim(id) : client_->Claim(id)));
  if (!named.position) named.early_claims.insert(arguments[0]);
  return Json::Object();
}

Probe::Reply Probe::Release(Arguments arguments) {
  NamedViewer& named = viewers_[current_];
  VIC_RETURN_IF_ERROR(named.position ? FromSdk(named.viewer.Release(ObjectId(arguments[0])))
                                     : DropEarlyClaim(named, arguments[0]));
  return Json::Object();
}

Probe::Reply Probe::ShowObject(Arguments arguments) {
  Poll();
  const std::optional<vic_item> item = client_->FindObject(ObjectId(arguments[0]));
  Json json = Json::Object({{"resident", item.has_value()}});
  if (!item) return json;
  std::vector<vic_viewer> handles;
  VIC_RETURN_IF_ERROR(FromSdk(client_->Holders(*item, handles)));
  std::set<std::string> names;
  for (const vic_viewer& handle : handles) names.insert(NameOf(handle));
  Json holders = Json::Array();
  for (const std::string& name : names) holders.Append(name);
  json.SetAll(ObjectJson(client_->Object(*item)));
  json.SetAll(Json::Object({{"slot", item->slot}, {"holders", holders}}));
  return json;
}

Probe::Reply Probe::Follow(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(NamedViewer* const named, Placed());
  VIC_RETURN_IF_ERROR(FromSdk(named->viewer.Follow(ObjectId(arguments[0]))));
  return Json::Object();
}

Probe::Reply Probe::Unfollow(Arguments /*arguments*/) {
  VIC_ASSIGN_OR_RETURN(NamedViewer* const named, Placed());
  VIC_RETURN_IF_ERROR(FromSdk(named->viewer.Follow({})));
  return Json::Object();
}

absl::Status Probe::AdoptEarlyClaims(NamedViewer& named) {
  while (!named.early_claims.empty()) {
    const std::string id = *named.early_claims.begin();
    VIC_RETURN_IF_ERROR(FromSdk(named.viewer.Claim(ObjectId(id))));
    VIC_RETURN_IF_ERROR(DropEarlyClaim(named, id));
  }
  return absl::OkStatus();
}

absl::Status Probe::DropEarlyClaim(NamedViewer& named, const std::string& id) {
  named.early_claims.erase(id);
  const auto has_it = [&](const auto& other) { return other.second.early_claims.contains(id); };
  return std::ranges::any_of(viewers_, has_it) ? absl::OkStatus() : FromSdk(client_->Release(ObjectId(id)));
}

}  // namespace vicinity::cli
