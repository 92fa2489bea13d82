// The messages that a daemon sends. The real SDK gets them over a socket, and a game reads all that it is
// given.
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>

#include <cstring>
#include <mutex>
#include <span>

#include "common/channel.h"
#include "proto/hash.h"
#include "tests/fuzz/target.h"
#include "vicinity/v1/stream.grpc.pb.h"
#include "vicinity/vicinity.h"

namespace vicinity::fuzz {
namespace {

// Says what it is told to, and ends the call.
class Parrot final : public v1::Stream::Service {
 public:
  // Never destroyed, as gRPC's threads outlive it.
  static Parrot& Get() {
    static auto* parrot = new Parrot;
    return *parrot;
  }

  const std::string& address() const { return address_; }

  void Learn(v1::StreamResponse script) {
    const std::lock_guard lock(mutex_);
    script_ = std::move(script);
  }

  grpc::Status Open(grpc::ServerContext* /*context*/,
                    grpc::ServerReaderWriter<v1::StreamResponse, v1::StreamRequest>* stream) override {
    const std::lock_guard lock(mutex_);
    v1::StreamResponse response;
    for (const v1::Op& op : script_.ops()) {
      *response.add_ops() = op;
      if (!op.has_welcome()) continue;
      stream->Write(std::exchange(response, {}));
      // The client has its pools once it has answered.
      for (v1::StreamRequest request; stream->Read(&request) && !request.command().has_resume();) continue;
    }
    stream->Write(response);
    return grpc::Status::OK;
  }

 private:
  Parrot() {
    KeepGrpcRunning();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address_, grpc::InsecureServerCredentials()).RegisterService(this);
    server_ = builder.BuildAndStart();
    Require(server_ != nullptr, "cannot listen on " + address_);
  }

  const std::string address_ = "unix:" + WriteScratch("parrot", "") + ".sock";
  std::mutex mutex_;
  v1::StreamResponse script_;
  std::unique_ptr<grpc::Server> server_;
};

void Touch(const void* data, size_t bytes) { Hash64(std::string(static_cast<const char*>(data), bytes)); }
void Touch(const char* text) { Touch(text, std::strlen(text)); }
void Touch(const char* const* texts, size_t count) {
  for (const char* text : std::span(texts, count)) Touch(text);
}

void CheckPrimitives(std::span<const vic_primitive> primitives, uint64_t data_size) {
  const auto fits = [&](uint64_t offset, uint64_t bytes) {
    return offset <= data_size && bytes <= data_size - offset;
  };
  for (const vic_primitive& each : primitives) {
    Require(fits(each.vertex_offset, uint64_t{each.vertex_count} * each.stride) &&
                fits(each.index_offset, uint64_t{each.index_count} * each.index_bytes),
            "a primitive lies outside its data");
  }
}

void ReadRegion(const vic_client* client, vic_item item) {
  vic_region region = {sizeof(region)};
  vic_terrain terrain = {sizeof(terrain)};
  vic_ground ground = {sizeof(ground)};
  Require(vic_get_region(client, item, &region) == VIC_OK && vic_get_terrain(client, &terrain) == VIC_OK,
          "a region that has been loaded is not there");
  Touch(region.buffer, terrain.slot_bytes);
  vic_query_ground(client, region.end_x, region.end_z, &ground);
  size_t patches = 0;
  vic_get_uncovered(client, item, nullptr, 0, &patches);
}

void ReadObject(const vic_object& object) {
  for (const char* text : {object.id, object.type, object.area}) Touch(text);
  Touch(object.tags, object.tag_count);
  Touch(object.dependencies, object.dependency_count);
  if (object.persistent_size > 0) Touch(object.persistent, object.persistent_size);
  if (object.transient_size > 0) Touch(object.transient, object.transient_size);
  if (object.node == nullptr) return;
  for (const char* text : {object.node->name, object.node->parent, object.node->properties}) Touch(text);
}

void ReadArea(const vic_client* client, vic_item item) {
  vic_area area = {sizeof(area)};
  Require(vic_get_area(client, item, &area) == VIC_OK, "an area that has been loaded is not there");
  for (const char* text : {area.name, area.parent, area.file, area.scene, area.properties}) Touch(text);
  Touch(area.groups, area.group_count);
  if (area.object_count > 0) Touch(area.objects, area.object_count * sizeof(vic_id));
}

void ReadBatch(const vic_client* client, vic_item item) {
  vic_batch batch = {sizeof(batch)};
  Require(vic_get_batch(client, item, &batch) == VIC_OK, "a batch that has been loaded is not there");
  if (batch.data_size > 0) Touch(batch.data, batch.data_size);
  Require(batch.instance_count * sizeof(vic_instance) <= batch.data_size,
          "instances lie outside their batch");
  for (const vic_run& run : std::span(batch.runs, batch.run_count)) {
    Require(uint64_t{run.first} + run.count <= batch.instance_count, "a run lies outside its instances");
    Require(batch.lod < run.lod_count, "a run lacks its batch's LOD");
    Touch(run.model);
    Touch(run.lods, run.lod_count * sizeof(vic_lod));
  }
  CheckPrimitives({batch.primitives, batch.primitive_count}, batch.data_size);
}

void ReadAsset(const vic_client* client, vic_item item) {
  vic_asset asset = {sizeof(asset)};
  Require(vic_get_asset(client, item, &asset) == VIC_OK, "an asset that has been loaded is not there");
  for (const char* text : {asset.name, asset.tag, asset.properties}) Touch(text);
  if (asset.data_size > 0) Touch(asset.data, asset.data_size);
  CheckPrimitives({asset.primitives, asset.primitive_count}, asset.data_size);
}

void Read(const vic_client* client, const vic_event& event) {
  Touch(event.name);
  Touch(event.message);
  if (event.object != nullptr) ReadObject(*event.object);
  if (event.type != VIC_EVENT_LOAD && event.type != VIC_EVENT_UPDATE) return;
  if (event.item.kind == VIC_KIND_REGION) ReadRegion(client, event.item);
  if (event.item.kind == VIC_KIND_AREA) ReadArea(client, event.item);
  if (event.item.kind == VIC_KIND_BATCH) ReadBatch(client, event.item);
  if (event.item.kind == VIC_KIND_ASSET) ReadAsset(client, event.item);
}

std::unique_ptr<vic_client, void (*)(vic_client*)> Connect(const std::string& address) {
  vic_settings settings;
  vic_default_settings(&settings, sizeof(settings));
  settings.region_slots = 16;
  settings.object_slots = settings.area_slots = settings.batch_slots = settings.asset_slots = 64;
  settings.asset_bytes = settings.batch_bytes = 1 << 20;
  settings.events_per_poll = 16;
  const char* const layer = "height";
  vic_client_options options;
  vic_default_client_options(&options, sizeof(options));
  options.address = address.c_str();
  options.overlay = "base";
  options.layers = &layer;
  options.layer_count = 1;
  options.max_pool_bytes = 16 << 20;
  options.settings = &settings;
  vic_client* client = nullptr;
  Require(vic_connect(&options, &client, nullptr) == VIC_OK, "the options are refused");
  return {client, vic_close};
}

bool RunResponses(std::string_view input) {
  v1::StreamResponse script;
  const google::protobuf::LogSilencer silence;
  if (!script.ParseFromArray(input.data(), static_cast<int>(input.size()))) return false;
  Parrot::Get().Learn(std::move(script));
  const auto client = Connect(Parrot::Get().address());
  vic_viewer viewer;
  vic_add_viewer(client.get(), nullptr, nullptr, &viewer);
  vic_move_viewer(client.get(), viewer, {50, 0, 1}, {});
  for (bool loaded = false;; vic_wait(client.get(), 100)) {
    const vic_event* events = nullptr;
    size_t count = 0;
    vic_poll(client.get(), &events, &count);
    for (const vic_event& event : std::span(events, count)) {
      Read(client.get(), event);
      loaded = loaded || event.type == VIC_EVENT_LOAD;
      if (event.type == VIC_EVENT_DISCONNECTED) return loaded && event.result == VIC_ERROR_UNAVAILABLE;
    }
  }
}

}  // namespace

Targets SdkTargets() {
  return {{"responses", {[] { return std::vector{RecordStream()}; }, RunResponses}}};
}

}  // namespace vicinity::fuzz
