// The messages that a client sends. The daemon runs in this process, where the fuzzer sees what it covers.
#include <future>

#include "common/channel.h"
#include "common/world_folder.h"
#include "daemon/main/daemon.h"
#include "daemon/maintain/check.h"
#include "daemon/monitor/log_output.h"
#include "daemon/world/editor.h"
#include "proto/convert_area.h"
#include "proto/convert_asset.h"
#include "proto/population.h"
#include "tests/fuzz/target.h"
#include "tests/support/forest.h"
#include "tests/support/level.h"
#include "vicinity/v1/inspect.grpc.pb.h"
#include "vicinity/v1/stream.grpc.pb.h"

namespace vicinity::fuzz {
namespace {

using Seeds = std::vector<std::string>;

constexpr char kOverlay[] = "fuzz";

// Our messages are lite, and cannot read text themselves.
template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  const test::Outcome encoded = test::RunProgram(
      {PROTOC, "--encode=" + message.GetTypeName(), "-I", std::string(VICINITY_SOURCE_DIR) + "/proto",
       "vicinity/v1/stream.proto", "vicinity/v1/edit.proto"},
      text);
  Require(encoded.status == 0 && message.ParseFromString(encoded.out), encoded.err);
  return message;
}

bool Parse(std::string_view input, google::protobuf::MessageLite& message) {
  const google::protobuf::LogSilencer silence;
  return message.ParseFromArray(input.data(), static_cast<int>(input.size()));
}

const v1::Command& SeeAll() {
  static const auto command = FromText<v1::Command>(R"(
      number: 1 resume { epoch: 1 layers: 0 }
      pools { kind: KIND_REGION slots: 16 } pools { kind: KIND_AREA slots: 8 }
      pools { kind: KIND_BATCH slots: 64 }
      pools { kind: KIND_OBJECT slots: 64 holders: true } pools { kind: KIND_ASSET slots: 16 }
      viewers { id: 1 name: "player" position { x: 50 z: 1 } distance: 2
                required_radius: 8 zoom: 1 lod_scale: 1 }
      rules { viewer: 1 rules { radius: 100 } })");
  return command;
}

test::Forest Wood() {
  test::Forest forest;
  forest.AddModel("pine", {20, 200}, 1);
  forest.AddScatter("wood", {"pine"}, 60, 0.01);
  return forest;
}

// A small world with something of every kind, and its daemon.
class Stage {
 public:
  static Stage& Get() {
    static Stage stage;
    return stage;
  }

  ~Stage() {
    grpc::ClientContext context;
    v1::StopResponse response;
    v1::Inspect::NewStub(channel_)->Stop(&context, {}, &response);
  }

  // Sends the command, and reads until the daemon has no more to say.
  bool Stream(const std::string& overlay, const v1::Command& command, std::string* said = nullptr) const {
    grpc::ClientContext context;
    const auto stream = v1::Stream::NewStub(channel_)->Open(&context);
    v1::StreamRequest request;
    request.mutable_hello()->set_protocol_version(1);
    request.mutable_hello()->set_overlay(overlay);
    stream->Write(request);
    *request.mutable_command() = command;
    stream->WriteLast(request, {});
    for (v1::StreamResponse response; stream->Read(&response);) {
      if (said != nullptr) response.AppendToString(said);
    }
    return stream->Finish().ok();
  }

  Editor& editor() { return editor_; }

  std::vector<v1::OverlayPart> Export() {
    std::vector<v1::OverlayPart> parts;
    const auto take = [&](const v1::OverlayPart& part) {
      parts.push_back(part);
      return absl::OkStatus();
    };
    Require(editor_.Export(kOverlay, take).ok(), "an overlay cannot be exported");
    return parts;
  }

  // Whatever was accepted must stream, pass a check and be fit to import. It is then discarded.
  void Examine() {
    Require(Stream(kOverlay, SeeAll()), "an overlay does not stream");
    survey::Pace pace([](const char*, double) { return true; });
    const v1::CheckReport report = CheckWorld(*world_, /*repair=*/false, pace).value();
    for (const auto& problem : report.problems())
      Require(false, problem.subject() + ": " + problem.message());
    OverlayContent content;
    for (const v1::OverlayPart& part : Export()) {
      const absl::Status added = content.Add(part);
      Require(added.ok(), added.ToString());
    }
    v1::DiscardOverlayRequest discard;
    discard.set_name(kOverlay);
    Require(editor_.Discard(discard).ok(), "an overlay cannot be discarded");
  }

 private:
  Stage() {
    StartLog(LogLevel::kOff, LogFormat::kText);
    std::promise<std::string> address;
    daemon_ = std::async(std::launch::async, [&] {
      const DaemonOptions options = {.folder = folder_.path(),
                                     .socket = SocketPath(folder_.path()).value(),
                                     .max_clients = 8,
                                     .cache_bytes = 1 << 20,
                                     .batch_cache_bytes = 1 << 20,
                                     .upload_bytes = 1 << 20,
                                     .scratch_lease = std::chrono::hours(1)};
      const auto ready = [&](const std::string& own, const std::string&) { address.set_value(own); };
      Require(RunDaemon(*world_, options, ready).ok(), "the daemon does not run");
    });
    channel_ = OpenChannel(address.get_future().get());
    Require(folder_.Import(test::GridOf(2, 2)).ok() && test::Town().Import(folder_).ok() &&
                Wood().Import(folder_).ok(),
            "the world cannot be built");
  }

  const test::TestWorld folder_;
  const std::unique_ptr<World> world_ = World::Open(folder_.path()).value();
  Editor editor_{*world_};
  std::future<void> daemon_;
  std::shared_ptr<grpc::Channel> channel_;
};

Seeds CommandSeeds() {
  v1::Command more = SeeAll();
  more.MergeFrom(FromText<v1::Command>(R"(
      resume { held { item { key { kind: KIND_REGION } revision: 7 } shown: true }
               retiring { kind: KIND_REGION slots: 1 } }
      settings { concurrent_loads: 2 ram_bytes: 1000 max_unpolled: 90 max_unpolled_light: 90 }
      viewers { id: 2 position { x: 1 y: 1 z: 1 } velocity { x: 9 z: 9 } shape: SHAPE_CIRCLE
                levels: 1 hysteresis: 1 lookahead_seconds: 2 lod_interval: 4 lod_hysteresis: 0.1 }
      rules { viewer: 2 rules { policy: OBJECT_POLICY_CHUNK radius: 9 hysteresis: 0.5 tags: "a" } }
      claims { viewer: 2 key { kind: KIND_OBJECT high: 1 low: 2 } } removed_viewers: 3
      controls { area { kind: KIND_AREA high: 1 } mode: MODE_OPEN } groups { name: "night" off: true })"));
  return {SeeAll().SerializeAsString(), more.SerializeAsString()};
}

bool RunCommand(std::string_view input) {
  v1::Command command;
  return Parse(input, command) && Stage::Get().Stream("", command);
}

constexpr std::array kEdits = {
    R"(changes { write_samples { mask: "\001\000" samples {
         layer { name: "height" type: SAMPLE_TYPE_FLOAT32 }
         rectangle { x: 31 z: 2 width: 2 depth: 1 } data: "aaaAbbbB" } } })",
    R"(changes { add_region { x: 2 z: -1 height: 3 } } changes { remove_region { x: 1 z: 1 } })",
    R"(changes { put_object { id: "ox" pose { position { x: 1 y: 2 z: 3 } orientation { w: 1 } }
                              radius: 2 tags: "a" } }
       changes { put_object { id: "cart" dependencies: "ox" area: "house"
                              persistent: "p" half_extents { x: 1 } } }
       changes { change_object { object { id: "ox" type: "beast" } fields: 8 } }
       changes { remove_object: "town/well" })",
    R"(changes { move_area { name: "house" pose { position { x: 40 y: 1 z: 1 } orientation { y: 1 } } } })",
    R"(changes { put_instances { model: "pine" origin { x: 9 y: 1 z: 9 } on_ground: true
         instances: "1234567\001aaaAaaaAaaaA\000\000\200?\0\0\0\0\0\0\0\0\0\0\0\0\000\000\200?" } })",
};

absl::Status Apply(v1::ApplyRequest request) {
  request.set_overlay(kOverlay);
  request.clear_attempt();
  return Stage::Get().editor().Apply({&request, 1});
}

Seeds EditSeeds() {
  Seeds seeds;
  for (const char* edit : kEdits) seeds.push_back(FromText<v1::ApplyRequest>(edit).SerializeAsString());
  return seeds;
}

bool RunEdit(std::string_view input) {
  v1::ApplyRequest request;
  if (!Parse(input, request) || request.changes().empty() || !Apply(request).ok()) return false;
  Stage::Get().Examine();
  return true;
}

Seeds OverlayPartSeeds() {
  for (const char* edit : kEdits) {
    const absl::Status applied = Apply(FromText<v1::ApplyRequest>(edit));
    Require(applied.ok(), applied.ToString());
  }
  Seeds seeds;
  for (const v1::OverlayPart& part : Stage::Get().Export()) seeds.push_back(part.SerializeAsString());
  Stage::Get().Examine();
  return seeds;
}

bool RunOverlayPart(std::string_view input) {
  v1::OverlayPart part;
  OverlayContent content;
  v1::ImportOverlayStart start;
  start.set_name(kOverlay);
  start.set_force(true);
  if (!Parse(input, part) || !content.Add(part).ok() || !Stage::Get().editor().Import(start, content).ok())
    return false;
  Stage::Get().Examine();
  return true;
}

Seeds AreaSeeds() {
  Seeds seeds;
  for (const v1::ImportAreasRequest& request : test::Town().Requests()) {
    if (!request.has_part()) seeds.push_back(request.SerializeAsString());
  }
  return seeds;
}

bool RunAreas(std::string_view input) {
  v1::ImportAreasRequest request;
  if (!Parse(input, request)) return false;
  if (request.has_asset()) return ValidateAsset(request.asset()).ok();
  return std::ranges::all_of(request.areas().areas(),
                             [](const v1::Area& area) { return ValidateArea(area).ok(); });
}

bool RunPopulation(std::string_view input) {
  v1::Population population;
  return Parse(input, population) && ValidatePopulation(population).ok();
}

}  // namespace

std::string RecordStream() {
  std::string said;
  Require(Stage::Get().Stream("", SeeAll(), &said), "the world does not stream");
  return said;
}

Targets DaemonTargets() {
  return {{"command", {CommandSeeds, RunCommand}},
          {"edit", {EditSeeds, RunEdit}},
          {"overlay_part", {OverlayPartSeeds, RunOverlayPart}},
          {"areas", {AreaSeeds, RunAreas}},
          {"population", {[] { return Seeds{Wood().population.SerializeAsString()}; }, RunPopulation}}};
}

}  // namespace vicinity::fuzz
