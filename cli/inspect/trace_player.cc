#include "cli/inspect/trace_player.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/inspect/trace.h"
#include "cli/objects/text_reader.h"
#include "cli/output.h"
#include "cli/sdk_client.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using Value = nlohmann::json;
using Act = std::function<absl::Status(Stage&)>;

constexpr double kQuitSeconds = 5;

// The fields of one line. A bad one throws, as nlohmann-json does, and ReadTrace() catches both.
class Fields {
 public:
  explicit Fields(const Value& object) : object_(object) {
    if (!object.is_object()) throw std::runtime_error("it is not a JSON object");
  }

  bool Has(const char* name) const {
    asked_.insert(name);
    return object_.contains(name) && !object_[name].is_null();
  }

  // Once all that it may have has been asked for.
  void RefuseOthers() const {
    for (const auto& [name, value] : object_.items()) {
      if (!asked_.contains(name)) throw std::runtime_error(absl::StrCat("it cannot have \"", name, "\""));
    }
  }

  template <typename T>
  T Get(const char* name) const {
    if (!Has(name)) throw std::runtime_error(absl::StrCat("it has no \"", name, "\""));
    const Value& value = object_[name];
    if constexpr (std::is_unsigned_v<T> && !std::is_same_v<T, bool>) {
      if (!value.is_number_unsigned() || value.get<uint64_t>() > std::numeric_limits<T>::max()) Refuse(name);
    }
    try {
      return value.get<T>();
    } catch (const Value::exception&) {
      Refuse(name);
    }
  }

  template <typename T>
  void Read(const char* name, T& value) const {
    if (Has(name)) value = Get<T>(name);
  }

  // The enum's values are the places of their names in `choices`.
  template <typename Enum>
  void Read(const char* name, const std::vector<std::string>& choices, Enum& value) const {
    if (!Has(name)) return;
    const auto found = std::ranges::find(choices, Get<std::string>(name));
    if (found == choices.end()) Refuse(name);
    value = static_cast<Enum>(found - choices.begin());
  }

  Vec3 Vector(const char* name) const {
    const auto numbers = Get<std::vector<double>>(name);
    if (numbers.size() != 3) Refuse(name);
    return {numbers[0], numbers[1], numbers[2]};
  }

  [[noreturn]] void Refuse(const char* name) const {
    throw std::runtime_error(absl::StrCat("\"", name, "\" cannot be ",
                                          object_[name].is_structured() ? "that" : object_[name].dump()));
  }

 private:
  const Value& object_;
  mutable std::set<std::string> asked_;
};

void ReadSettings(const Fields& fields, Settings& settings) {
  fields.Read("streaming", {"on", "off", "paused"}, settings.streaming);
  fields.Read("concurrent_loads", settings.concurrent_loads);
  if (fields.Has("ram_bytes"))
    settings.mode = fields.Get<uint64_t>("ram_bytes") > 0 ? Mode::kRam : Mode::kDisk;
  if (settings.mode == Mode::kRam) fields.Read("ram_bytes", settings.ram_bytes);
  fields.Read("region_slots", settings.region_slots);
  fields.Read("area_slots", settings.area_slots);
  fields.Read("object_slots", settings.object_slots);
  fields.Read("object_bytes", settings.object_bytes);
  fields.Read("batch_slots", settings.batch_slots);
  fields.Read("batch_bytes", settings.batch_bytes);
  fields.Read("asset_slots", settings.asset_slots);
  fields.Read("asset_bytes", settings.asset_bytes);
}

Act SetSettings(const Fields& fields, const Value& line) {
  Settings checked;
  ReadSettings(fields, checked);
  return [line](Stage& stage) {
    Settings settings = stage.client.settings();
    ReadSettings(Fields(line), settings);
    return FromSdk(stage.client.Set(settings));
  };
}

Act SetViewer(const Fields& fields) {
  ViewerSettings settings;
  fields.Read("distance", settings.distance);
  fields.Read("shape", {"square", "circle"}, settings.shape);
  fields.Read("hysteresis", settings.hysteresis);
  fields.Read("levels", settings.levels);
  fields.Read("required_radius", settings.required_radius);
  fields.Read("lookahead_seconds", settings.lookahead_seconds);
  fields.Read("opens_areas", settings.opens_areas);
  fields.Read("lod_scale", settings.lod_scale);
  fields.Read("lod_interval", settings.lod_interval);
  fields.Read("lod_hysteresis", settings.lod_hysteresis);
  double zoom = 1;
  fields.Read("zoom", zoom);
  std::string name = "main";
  fields.Read("name", name);
  return [=, id = fields.Get<uint64_t>("viewer")](Stage& stage) {
    Stage::Actor& actor = stage.actors[id];
    actor.stale = false;
    if (!actor.viewer) {
      actor.name = name;
      actor.viewer = stage.client.AddViewer(settings, name.c_str());
      VIC_RETURN_IF_ERROR(FromSdk(actor.viewer.status()));
    }
    VIC_RETURN_IF_ERROR(FromSdk(actor.viewer.Set(settings)));
    return FromSdk(actor.viewer.SetZoom(zoom));
  };
}

Act WithActor(const Fields& fields, std::function<Status(Stage::Actor&)> act) {
  return [id = fields.Get<uint64_t>("viewer"), act = std::move(act)](Stage& stage) {
    const auto found = stage.actors.find(id);
    return found != stage.actors.end() ? FromSdk(act(found->second))
                                       : absl::NotFoundError(absl::StrCat("There is no viewer ", id, "."));
  };
}

Act SetRules(const Fields& fields) {
  std::vector<Rule> rules;
  for (const Value& each : fields.Get<std::vector<Value>>("rules")) {
    const Fields own(each);
    Rule& rule = rules.emplace_back();
    own.Read("policy", {"sensor", "chunk", "all"}, rule.policy);
    own.Read("dimensions", rule.dimensions);
    own.Read("radius", rule.radius);
    if (own.Has("half_extents")) rule.half_extents = own.Vector("half_extents");
    own.Read("hysteresis", rule.hysteresis);
    own.Read("tags", rule.tags);
    own.Read("without_tags", rule.without_tags);
    own.Read("far_move_seconds", rule.far_move_seconds);
    own.Read("far_radius", rule.far_radius);
    own.RefuseOthers();
  }
  return WithActor(fields, [rules](Stage::Actor& actor) { return actor.viewer.SetRules(rules); });
}

absl::Status SetClaim(Stage& stage, uint64_t viewer, const vic_id& id, bool claimed) {
  stage.claims.erase({viewer, id.high, id.low});
  if (claimed) stage.claims.insert({viewer, id.high, id.low});
  const auto actor = stage.actors.find(viewer);
  if (viewer != 0 && actor == stage.actors.end())
    return claimed ? absl::NotFoundError(absl::StrCat("There is no viewer ", viewer, ".")) : absl::OkStatus();
  if (viewer == 0) return FromSdk(claimed ? stage.client.Claim(id) : stage.client.Release(id));
  return FromSdk(claimed ? actor->second.viewer.Claim(id) : actor->second.viewer.Release(id));
}

Act Claim(const Fields& fields, bool claimed) {
  const auto hex = fields.Get<std::string>("id");
  vic_id id = {};
  if (hex.size() != 32 || !absl::SimpleHexAtoi(hex.substr(0, 16), &id.high) ||
      !absl::SimpleHexAtoi(hex.substr(16), &id.low))
    fields.Refuse("id");
  return [=, viewer = fields.Get<uint64_t>("viewer")](Stage& stage) {
    return SetClaim(stage, viewer, id, claimed);
  };
}

Act Restart(const Fields& fields) {
  return [overlay = fields.Has("overlay") ? fields.Get<std::string>("overlay") : ""](Stage& stage) {
    stage.switch_overlay(overlay);
    for (auto& [id, actor] : stage.actors) actor.stale = true;
    absl::Status status;
    for (const auto& [viewer, high, low] : std::exchange(stage.claims, {}))
      status.Update(SetClaim(stage, viewer, {high, low}, false));
    for (const std::string& area : std::exchange(stage.controlled, {}))
      status.Update(FromSdk(stage.client.AutoArea(area)));
    for (const std::string& group : std::exchange(stage.groups_off, {}))
      status.Update(FromSdk(stage.client.SetAreaGroup(group, true)));
    return status;
  };
}

Act ReadStep(const Fields& fields, const Value& line) {
  const auto what = fields.Get<std::string>("do");
  if (what == "settings") return SetSettings(fields, line);
  if (what == "viewer") return SetViewer(fields);
  if (what == "rules") return SetRules(fields);
  if (what == "claim" || what == "release") return Claim(fields, what == "claim");
  if (what == "restart") return Restart(fields);
  if (what == "end") return [](Stage&) { return absl::OkStatus(); };
  if (what == "move") {
    return WithActor(fields, [position = fields.Vector("position"),
                              velocity = fields.Has("velocity") ? fields.Vector("velocity")
                                                                : Vec3{}](Stage::Actor& actor) {
      actor.placed = true;
      return actor.viewer.MoveTo(position, velocity);
    });
  }
  if (what == "leave") {
    return [id = fields.Get<uint64_t>("viewer")](Stage& stage) {
      stage.actors.erase(id);
      return absl::OkStatus();
    };
  }
  if (what == "group") {
    return [group = fields.Get<std::string>("group"), on = fields.Get<bool>("on")](Stage& stage) {
      if (!on) stage.groups_off.insert(group);
      return FromSdk(stage.client.SetAreaGroup(group, on));
    };
  }
  if (what != "open" && what != "close" && what != "auto") fields.Refuse("do");
  return [what, area = fields.Get<std::string>("area")](Stage& stage) {
    stage.controlled.insert(area);
    return FromSdk(what == "open"    ? stage.client.OpenArea(area)
                   : what == "close" ? stage.client.CloseArea(area)
                                     : stage.client.AutoArea(area));
  };
}

ClientOptions ReadHeader(const Fields& fields) {
  if (!fields.Has("trace")) throw std::runtime_error("it is not the first line of a trace");
  if (const auto version = fields.Get<uint32_t>("trace"); version != kTraceVersion)
    throw std::runtime_error(
        absl::StrCat("the trace has version ", version, ", and this program reads ", kTraceVersion));
  ClientOptions options;
  fields.Read("client", options.name);
  fields.Read("overlay", options.overlay);
  fields.Read("layers", options.layers);
  if (fields.Has("asset_tags")) options.asset_tags = fields.Get<std::vector<std::string>>("asset_tags");
  return options;
}

absl::StatusOr<Trace> ReadLines(TextReader& reader) {
  std::optional<Trace> trace;
  std::set<uint64_t> viewers;
  size_t farewell = SIZE_MAX;  // The first step of a closing run in which viewers only leave.
  std::string text;
  for (uint64_t number = reader.line(); reader.ReadLine(text); number = reader.line()) {
    if (Trim(text).empty()) continue;
    // Copying a deep value would overflow the stack.
    const auto shallow = [](int depth, Value::parse_event_t, const Value&) { return depth < 8; };
    const Value line = Value::parse(text, shallow, /*allow_exceptions=*/false);
    if (line.is_discarded() && trace && reader.AtEnd() && Trim(text).back() != '}') {
      Warn(absl::StrCat("Line ", number, " of the trace is cut off, and is left out."));
      break;
    }
    try {
      const Fields fields(line);
      if (!trace) {
        trace = Trace{.options = ReadHeader(fields)};
        fields.RefuseOthers();
        continue;
      }
      const auto seconds = fields.Get<double>("t");
      if (seconds > 1e9) fields.Refuse("t");
      if (seconds < (trace->steps.empty() ? 0 : trace->steps.back().seconds))
        throw std::runtime_error("its time goes back");
      trace->steps.push_back({seconds, number, ReadStep(fields, line)});
      fields.RefuseOthers();
      const auto what = fields.Get<std::string>("do");
      if (what == "viewer") viewers.insert(fields.Get<uint64_t>("viewer"));
      if (what == "leave") viewers.erase(fields.Get<uint64_t>("viewer"));
      if (what == "leave") farewell = std::min(farewell, trace->steps.size() - 1);
      if (what != "leave" && what != "settings" && what != "end") farewell = SIZE_MAX;
    } catch (const std::exception& error) {
      return LineError(number, PlainText(error.what(), 200) + ".");
    }
  }
  VIC_RETURN_IF_ERROR(reader.status());
  if (!trace) return absl::InvalidArgumentError("It is empty.");
  // A game removes its viewers as it quits, which would leave nothing to look at.
  if (viewers.empty() && farewell != SIZE_MAX &&
      trace->steps.back().seconds - trace->steps[farewell].seconds < kQuitSeconds)
    trace->steps.resize(farewell);
  return *std::move(trace);
}

}  // namespace

void Stage::DropStale() {
  std::erase_if(actors, [](const auto& entry) { return entry.second.stale; });
}

absl::StatusOr<Trace> ReadTrace(const std::string& path) {
  const absl::StatusOr<std::unique_ptr<TextReader>> reader = TextReader::Open(path, "");
  absl::StatusOr<Trace> trace = reader.ok() ? ReadLines(**reader) : reader.status();
  if (trace.ok()) return trace;
  return absl::InvalidArgumentError(absl::StrCat(PlainText(path), ": ", trace.status().message()));
}

}  // namespace vicinity::cli
