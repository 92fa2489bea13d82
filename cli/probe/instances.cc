// The lines of the probe that are about instances.
#include <charconv>

#include "absl/strings/str_cat.h"
#include "cli/probe/probe.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

absl::StatusOr<uint64_t> ParseInstanceId(std::string_view word) {
  const std::string_view digits = word.substr(word.starts_with("0x") ? 2 : 0);
  uint64_t id = 0;
  const char* end = std::to_address(digits.end());
  const auto [last, error] = std::from_chars(std::to_address(digits.begin()), end, id, 16);
  if (error == std::errc() && last == end) return id;
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", std::string(word), "\" is not the id of an instance: up to 16 hex digits, as in an export."));
}

}  // namespace

Probe::Reply Probe::Fell(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const uint64_t id, ParseInstanceId(arguments[0]));
  VIC_ASSIGN_OR_RETURN(const auto place, ParseNumbers(arguments.subspan(1)));
  return Await(client_->Submit(Edit().RemoveInstance(id, {place[0], 0, place[1]})));
}

Probe::Reply Probe::Restore(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const uint64_t id, ParseInstanceId(arguments[0]));
  return Await(client_->Submit(Edit().RestoreInstance(id)));
}

Probe::Reply Probe::Plant(Arguments arguments) {
  VIC_ASSIGN_OR_RETURN(const uint64_t id, ParseInstanceId(arguments[0]));
  const bool on_ground = arguments[3] == "ground";
  const std::array<std::string, 3> words = {arguments[2], on_ground ? "0" : arguments[3], arguments[4]};
  VIC_ASSIGN_OR_RETURN(const Vec3 position, ParseVector(words));
  const vic_instance instance = {.id = id, .scale = 1, .orientation = {0, 0, 0, 1}};
  return Await(client_->Submit(
      Edit().PutInstances(arguments[1], position, {&instance, 1}, on_ground ? VIC_INSTANCES_ON_GROUND : 0)));
}

Probe::Reply Probe::ShowInstances(Arguments /*arguments*/) {
  Poll();
  std::vector<uint64_t> counts;
  uint64_t instances = 0;
  uint64_t batches = 0;
  uint64_t merged = 0;
  for (const auto& [slot, item] : shown_batches_) {
    const Batch batch = client_->Batch(item);
    if (!batch || batch.stand_in()) continue;
    if (counts.size() <= batch.lod) counts.resize(batch.lod + 1);
    counts[batch.lod] += batch.instance_count;
    instances += batch.instance_count;
    ++batches;
    merged += batch.merged() ? 1 : 0;
  }
  Json by_lod = Json::Array();
  for (const uint64_t count : counts) by_lod.Append(count);
  return Json::Object(
      {{"instances", instances}, {"by_lod", by_lod}, {"batches", batches}, {"merged_batches", merged}});
}

}  // namespace vicinity::cli
