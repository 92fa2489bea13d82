#include "cli/probe/probe.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/arguments.h"
#include "cli/output.h"
#include "cli/probe/events.h"
#include "cli/probe/replies.h"
#include "cli/probe/settings.h"
#include "cli/sdk_client.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

absl::StatusOr<std::array<double, 3>> Probe::ParseNumbers(Arguments words) {
  std::array<double, 3> numbers{};
  for (size_t i = 0; i < words.size(); ++i) {
    const std::optional<double> number = ParseFinite(words[i]);
    if (!number)
      return absl::InvalidArgumentError(absl::StrCat("\"", words[i], "\" is not a finite number."));
    numbers[i] = *number;
  }
  return numbers;
}

absl::StatusOr<Vec3> Probe::ParseVector(Arguments words) {
  VIC_ASSIGN_OR_RETURN(const auto numbers, ParseNumbers(words));
  return Vec3{numbers[0], numbers[1], numbers[2]};
}

absl::Status Probe::Connect(const Globals& globals, const std::string& overlay) {
  VIC_ASSIGN_OR_RETURN(client_, ConnectClient(globals, "probe", overlay, kObjectSlots,
                                              [this](const Event& event) { Record(event); }));
  Settings settings = client_->settings();
  settings.area_slots = kAreaSlots;
  settings.batch_slots = kBatchSlots;
  VIC_RETURN_IF_ERROR(FromSdk(client_->Set(settings)));
  return Flush();
}

absl::Status Probe::Execute(const std::vector<std::string>& words) {
  polled_ = false;
  const Reply reply = Dispatch(words[0], Arguments(words).subspan(1));
  // A question polls before it answers, so that the answer agrees with the events above it.
  if (!polled_) Poll();
  Json json = Json::Object({{"reply", words[0]}, {"ok", reply.ok()}});
  json.SetAll(reply.ok() ? *reply : Json::Object({{"error", std::string(reply.status().message())}}));
  unprinted_ += json.Line();
  return Flush();
}

Probe::Reply Probe::Dispatch(const std::string& name, Arguments arguments) {
  struct Form {
    std::string_view usage;
    Reply (Probe::*run)(Arguments);
    bool spaced = false;  // Its one argument may have spaces in it.
  };
  static constexpr auto kForms = std::to_array<Form>({{"viewer NAME", &Probe::Choose},
                                                      {"at X Y Z", &Probe::At},
                                                      {"velocity X Y Z", &Probe::Velocity},
                                                      {"leave", &Probe::Leave},
                                                      {"set NAME VALUE", &Probe::Set},
                                                      {"settle", &Probe::Settle},
                                                      {"height X Z", &Probe::Height},
                                                      {"ready", &Probe::Ready},
                                                      {"stats", &Probe::ShowStats},
                                                      {"map", &Probe::ShowMap},
                                                      {"edit X Z H", &Probe::EditHeight},
                                                      {"add-region X Z H", &Probe::AddRegion},
                                                      {"remove-region X Z", &Probe::RemoveRegion},
                                                      {"overlay NAME", &Probe::Switch, true},
                                                      {"put ID X Y Z [DEPENDENCY...]", &Probe::Put},
                                                      {"remove ID", &Probe::Remove, true},
                                                      {"move ID X Y Z", &Probe::Move},
                                                      {"flush", &Probe::FlushMoves},
                                                      {"claim ID", &Probe::Claim, true},
                                                      {"release ID", &Probe::Release, true},
                                                      {"object ID", &Probe::ShowObject, true},
                                                      {"follow ID", &Probe::Follow, true},
                                                      {"unfollow", &Probe::Unfollow},
                                                      {"assign ID AREA", &Probe::Assign},
                                                      {"open AREA", &Probe::OpenArea, true},
                                                      {"close AREA", &Probe::CloseArea, true},
                                                      {"auto AREA", &Probe::AutoArea, true},
                                                      {"group NAME on|off", &Probe::SetGroup},
                                                      {"move-area AREA X Y Z", &Probe::MoveArea},
                                                      {"area AREA", &Probe::ShowArea, true},
                                                      {"areas", &Probe::ShowAreas},
                                                      {"fell ID X Z", &Probe::Fell},
                                                      {"restore ID", &Probe::Restore},
                                                      {"plant ID MODEL X Y Z", &Probe::Plant},
                                                      {"instances", &Probe::ShowInstances}});
  std::string names;
  for (const auto& [usage, run, spaced] : kForms) {
    const std::string command(usage.substr(0, usage.find(' ')));
    absl::StrAppend(&names, names.empty() ? "" : ", ", command);
    if (command != name) continue;
    if (spaced && !arguments.empty()) return (this->*run)(std::array{absl::StrJoin(arguments, " ")});
    const auto listed = std::ranges::count(usage, ' ');
    if (usage.ends_with("...]") ? std::ssize(arguments) >= listed - 1 : std::ssize(arguments) == listed)
      return (this->*run)(arguments);
    return absl::InvalidArgumentError(absl::StrFormat("The form is `%s`, and this line has %s.",
                                                      std::string(usage),
                                                      FormatCount(arguments.size(), "argument")));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("Unknown command \"", name, "\". The commands are ", names, "."));
}

Probe::Reply Probe::Choose(Arguments arguments) {
  current_ = arguments[0];
  return Json::Object();
}

Probe::Reply Probe::At(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const Vec3 position, ParseVector(arguments));
  NamedViewer& named = viewers_[current_];
  VIC_RETURN_IF_ERROR(Add(named));
  VIC_RETURN_IF_ERROR(FromSdk(named.viewer.MoveTo(position)));
  named.position = position;
  VIC_RETURN_IF_ERROR(AdoptEarlyClaims(named));
  return Json::Object();
}

Probe::Reply Probe::Velocity(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const Vec3 velocity, ParseVector(arguments));
  VIC_ASSIGN_OR_RETURN(NamedViewer* const named, Placed());
  VIC_RETURN_IF_ERROR(FromSdk(named->viewer.MoveTo(*named->position, velocity)));
  return Json::Object();
}

Probe::Reply Probe::Leave(Arguments /*arguments*/) {
  VIC_ASSIGN_OR_RETURN(NamedViewer* const named, Placed());
  named->viewer = {};
  named->position.reset();
  return Json::Object();
}

Probe::Reply Probe::Set(Arguments arguments) {
  NamedViewer& named = viewers_[current_];
  ViewerSetup setup = named.setup;
  Settings of_client = client_->settings();
  VIC_ASSIGN_OR_RETURN(const SettingOwner owner, ParseSetting(absl::StrReplaceAll(arguments[0], {{"_", "-"}}),
                                                              arguments[1], setup, of_client));
  if (owner != SettingOwner::kClient) VIC_RETURN_IF_ERROR(Add(named));
  VIC_RETURN_IF_ERROR(FromSdk(owner == SettingOwner::kClient ? client_->Set(of_client)
                              : owner == SettingOwner::kRule ? named.viewer.SetRule(setup.rule)
                                                             : named.viewer.Set(setup.settings)));
  named.setup = std::move(setup);
  return Json::Object();
}

Probe::Reply Probe::Settle(Arguments /*arguments*/) {
  client_->Sync();
  if (!PollUntil([&] { return client_->stats().settled != 0; })) {
    const std::string reason =
        lost_because_.empty() ? absl::StrCat("The daemon has ", client_->stats().queued, " items queued.")
                              : lost_because_;
    return absl::DeadlineExceededError(absl::StrCat("Not settled after ", kPatience.count(), " s. ", reason));
  }
  return Json::Object({{"over_budget", client_->stats().over_budget != 0}});
}

Probe::Reply Probe::Height(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const auto place, ParseNumbers(arguments));
  Poll();
  return GroundJson(client_->GroundAt(place[0], place[1]));
}

Probe::Reply Probe::Ready(Arguments /*arguments*/) {
  VIC_ASSIGN_OR_RETURN(const NamedViewer* const named, Placed());
  Poll();
  return Json::Object({{"ready", named->viewer.ready()}});
}

Probe::Reply Probe::ShowStats(Arguments /*arguments*/) {
  Poll();
  return StatsJson(client_->stats());
}

Probe::Reply Probe::ShowMap(Arguments /*arguments*/) {
  VIC_ASSIGN_OR_RETURN(const NamedViewer* const named, Placed());
  Poll();
  RegionMap map;
  if (!named->viewer.Refresh(map)) return absl::FailedPreconditionError(vic_last_error(client_->handle()));
  return MapJson(map);
}

absl::Status Probe::Add(NamedViewer& named) {
  if (named.viewer) return absl::OkStatus();
  named.viewer = client_->AddViewer(named.setup.settings, current_.c_str());
  VIC_RETURN_IF_ERROR(FromSdk(named.viewer.status()));
  names_[{named.viewer.handle().index, named.viewer.handle().generation}] = current_;
  return FromSdk(named.viewer.SetRule(named.setup.rule));
}

std::string Probe::NameOf(const vic_viewer& handle) const {
  const auto found = names_.find({handle.index, handle.generation});
  return found == names_.end() ? "" : found->second;
}

absl::StatusOr<Probe::NamedViewer*> Probe::Placed() {
  NamedViewer& named = viewers_[current_];
  if (named.position) return &named;
  return absl::FailedPreconditionError(
      absl::StrCat("Viewer \"", current_, "\" is not in the world. Place it with `at X Y Z`."));
}

void Probe::Poll() {
  polled_ = true;
  for (const Event& event : client_->Poll()) Record(event);
}

bool Probe::PollUntil(const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  for (Poll(); !done(); Poll()) {
    // If the output is closed, printing the reply will fail too.
    if (std::chrono::steady_clock::now() > deadline || !Flush().ok()) return false;
    client_->Wait(std::chrono::milliseconds(50));
  }
  return true;
}

void Probe::Record(const Event& event) {
  if (event.type == VIC_EVENT_DONE) {
    if (event.request == awaited_) outcome_ = FromSdk({event.result, event.message});
    return;
  }
  if (event.type == VIC_EVENT_CONNECTED) lost_because_.clear();
  if (event.type == VIC_EVENT_DISCONNECTED) lost_because_ = event.message;
  Json json = EventJson(event, NameOf(event.viewer));
  if (event.item.kind == VIC_KIND_BATCH) {
    if (event.type == VIC_EVENT_SHOW) shown_batches_[event.slot()] = event.item;
    if (event.type == VIC_EVENT_HIDE) shown_batches_.erase(event.slot());
    if (event.type == VIC_EVENT_LOAD || event.type == VIC_EVENT_UPDATE)
      json.SetAll(BatchJson(client_->Batch(event.item)));
  }
  unprinted_ += json.Line();
}

absl::Status Probe::Flush() { return Print(std::exchange(unprinted_, {})); }

}  // namespace vicinity::cli
