// The lines of the probe that are about areas.

#include "cli/probe/probe.h"
#include "cli/probe/replies.h"
#include "cli/sdk_client.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

absl::StatusOr<Area> Probe::FetchArea(const std::string& name) {
  VIC_RETURN_IF_ERROR(Await(client_->ListAreas(name.c_str())).status());
  return client_->ListedArea(0);
}

Probe::Reply Probe::Control(const std::string& name, Status (Client::*control)(const std::string&)) {
  VIC_RETURN_IF_ERROR(FetchArea(name).status());
  VIC_RETURN_IF_ERROR(FromSdk((*client_.*control)(name)));
  return Json::Object();
}

Probe::Reply Probe::SetGroup(Arguments arguments) {
  if (arguments[1] != "on" && arguments[1] != "off")
    return absl::InvalidArgumentError("A group is `on` or `off`, not \"" + arguments[1] + "\".");
  VIC_RETURN_IF_ERROR(FromSdk(client_->SetAreaGroup(arguments[0], arguments[1] == "on")));
  return Json::Object();
}

Probe::Reply Probe::Assign(Arguments arguments) {
  const ObjectSpec object = {.id = arguments[0], .area = arguments[1] == "-" ? "" : arguments[1]};
  return Await(client_->Submit(Edit().ChangeObject(object, VIC_OBJECT_AREA)));
}

Probe::Reply Probe::MoveArea(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const Vec3 position, ParseVector(arguments.subspan(1)));
  VIC_ASSIGN_OR_RETURN(const Area area, FetchArea(arguments[0]));
  return Await(client_->Submit(Edit().MoveArea(arguments[0], position, area.orientation)));
}

Probe::Reply Probe::ShowArea(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const Area area, FetchArea(arguments[0]));
  return AreaJson(*client_, area);
}

Probe::Reply Probe::ShowAreas(Arguments /*arguments*/) {
  VIC_RETURN_IF_ERROR(Await(client_->ListAreas()).status());
  Json areas = Json::Array();
  for (uint32_t index = 0; index < client_->stats().listed_areas; ++index)
    areas.Append(AreaJson(*client_, client_->ListedArea(index)));
  return Json::Object({{"areas", areas}});
}

}  // namespace vicinity::cli
