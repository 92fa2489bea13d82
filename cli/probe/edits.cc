// The lines of the probe that change the world, or its overlay.
#include <chrono>
#include <cmath>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/arguments.h"
#include "cli/probe/probe.h"
#include "cli/sdk_client.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

absl::StatusOr<float> ParseHeight(const std::string& word) {
  if (absl::EqualsIgnoreCase(word, "nan") || word == "hole") return NAN;
  const std::optional<double> height = ParseFinite(word);
  if (height && std::abs(*height) <= std::numeric_limits<float>::max()) return static_cast<float>(*height);
  return absl::InvalidArgumentError(absl::StrCat("\"", word, "\" is not a height in metres, or `hole`."));
}

absl::StatusOr<std::array<int32_t, 2>> ParseRegion(std::span<const std::string> words) {
  std::array<int32_t, 2> place{};
  if (absl::SimpleAtoi(words[0], place.data()) && absl::SimpleAtoi(words[1], &place[1])) return place;
  return absl::InvalidArgumentError("A region is named by two whole numbers.");
}

}  // namespace

Probe::Reply Probe::EditHeight(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const auto place, ParseNumbers(arguments.first(2)));
  VIC_ASSIGN_OR_RETURN(const float height, ParseHeight(arguments[2]));
  Poll();
  const std::optional<Terrain> terrain = client_->terrain();
  if (!terrain) return absl::FailedPreconditionError("The world has no terrain to edit.");
  const Sample sample = terrain->SampleAt(place[0], place[1]);
  return Await(client_->Submit(Edit().WriteHeights(sample, 1, {&height, 1})));
}

Probe::Reply Probe::AddRegion(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const auto place, ParseRegion(arguments));
  VIC_ASSIGN_OR_RETURN(const float height, ParseHeight(arguments[2]));
  return Await(client_->Submit(Edit().AddRegion(place[0], place[1], height)));
}

Probe::Reply Probe::RemoveRegion(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const auto place, ParseRegion(arguments));
  return Await(client_->Submit(Edit().RemoveRegion(place[0], place[1])));
}

Probe::Reply Probe::Switch(Arguments arguments) {
  return Await(client_->SwitchOverlay(arguments[0].c_str(), VIC_OVERLAY_CREATE));
}

Probe::Reply Probe::Await(const Request& request) {
  VIC_RETURN_IF_ERROR(FromSdk(request));
  awaited_ = request.id;
  outcome_.reset();
  if (!PollUntil([&] { return outcome_.has_value(); })) {
    return absl::DeadlineExceededError(
        absl::StrCat("No answer after ", kPatience.count(), " s; it may still be applied. ", lost_because_));
  }
  VIC_RETURN_IF_ERROR(*outcome_);
  return Json::Object();
}

}  // namespace vicinity::cli
