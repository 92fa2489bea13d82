// vicinity.h: edits.
#include <new>

#include "absl/strings/str_cat.h"
#include "common/edit_client.h"
#include "proto/convert.h"
#include "proto/convert_edit.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "sdk/src/api_support.h"
#include "sdk/src/item_layout.h"

namespace v1 = vicinity::v1;
namespace sdk = vicinity::sdk;

struct vic_edit {
  // Keeps a message well under gRPC's 4 MiB.
  static constexpr size_t kMessageBytes = 1 << 20;

  // The message to add something of about this size to.
  v1::ApplyRequest& Room(size_t size) {
    if (last_bytes + size > kMessageBytes && last_bytes > 0) {
      requests.back().set_more(true);
      requests.emplace_back();
      last_bytes = 0;
    }
    last_bytes += size + 64;
    return requests.back();
  }

  // Runs a step unless one has failed, and remembers the first failure.
  template <typename Function>
  static void Build(vic_edit* edit, const Function& step) {
    if (edit == nullptr || !edit->error.ok() || edit->out_of_memory) return;
    try {
      edit->error = step();
    } catch (const std::exception&) {
      edit->out_of_memory = true;
    }
  }

  std::vector<v1::ApplyRequest> requests{1};
  size_t last_bytes = 0;
  size_t bytes = 0;  // Of all samples, masks, objects and instances.
  absl::Status error;
  bool out_of_memory = false;
};

namespace {

using vicinity::kMaxEditBytes;

void AddBlock(vic_edit& edit, const vic_samples& samples, size_t sample_bytes, const vicinity::Rect& block) {
  const size_t row_bytes = block.x.size() * sample_bytes;
  v1::WriteSamples& write = *edit.Room(row_bytes * block.z.size()).add_changes()->mutable_write_samples();
  v1::Samples& message = *write.mutable_samples();
  message.mutable_layer()->set_name(vicinity::PlainText(samples.layer, 64));
  message.mutable_layer()->set_type(static_cast<v1::SampleType>(samples.type));
  *message.mutable_rectangle() = vicinity::ToProto(block);
  message.mutable_data()->reserve(row_bytes * block.z.size());
  const size_t pitch = samples.row_pitch != 0 ? samples.row_pitch : samples.width * sample_bytes;
  const int64_t column = block.x.first - samples.x;
  for (int64_t row = block.z.first - samples.z; row <= block.z.last - samples.z; ++row) {
    message.mutable_data()->append(
        static_cast<const char*>(samples.data) + row * pitch + column * sample_bytes, row_bytes);
    if (samples.mask == nullptr) continue;
    write.mutable_mask()->append(reinterpret_cast<const char*>(samples.mask) + row * samples.width + column,
                                 block.x.size());
  }
}

absl::Status WriteSamples(vic_edit& edit, const vic_samples* given) {
  if (!sdk::Sized(given))
    return absl::InvalidArgumentError("The vic_samples are NULL, or their `size` is not set.");
  const vic_samples samples = sdk::ReadSized(*given, {});
  if (samples.layer == nullptr || samples.data == nullptr)
    return absl::InvalidArgumentError("The samples need a layer's name and data.");
  if (samples.type < VIC_SAMPLE_FLOAT32 || samples.type > VIC_SAMPLE_UINT8)
    return absl::InvalidArgumentError("The samples' type is none of VIC_SAMPLE_.");
  v1::Rectangle rectangle;
  rectangle.set_x(samples.x);
  rectangle.set_z(samples.z);
  rectangle.set_width(samples.width);
  rectangle.set_depth(samples.depth);
  VIC_ASSIGN_OR_RETURN(const vicinity::Rect rect, vicinity::FromProto(rectangle));
  const size_t sample_bytes = SampleBytes(static_cast<vicinity::SampleType>(samples.type));
  if (samples.row_pitch != 0 && samples.row_pitch < samples.width * sample_bytes)
    return absl::InvalidArgumentError("The samples' row_pitch, in bytes, is less than a row.");
  const size_t each = sample_bytes + (samples.mask != nullptr ? 1 : 0);
  if (uint64_t{samples.width} * samples.depth > (kMaxEditBytes - edit.bytes) / each) {
    return absl::InvalidArgumentError(absl::StrCat("An edit may have ", vicinity::FormatBytes(kMaxEditBytes),
                                                   " of samples at most. Make several."));
  }
  edit.bytes += rect.area() * each;

  constexpr int64_t kColumns = 4096;
  constexpr int64_t kRows = 64;
  for (int64_t z = rect.z.first; z <= rect.z.last; z += kRows) {
    for (int64_t x = rect.x.first; x <= rect.x.last; x += kColumns)
      AddBlock(edit, samples, sample_bytes, rect.Intersect({{x, x + kColumns - 1}, {z, z + kRows - 1}}));
  }
  return absl::OkStatus();
}

// The message to add a change to an object to.
absl::StatusOr<v1::ApplyRequest*> ObjectRoom(vic_edit& edit, size_t bytes) {
  if (bytes > kMaxEditBytes - edit.bytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("An edit may have ", vicinity::FormatBytes(kMaxEditBytes),
                     " of samples, objects and instances at most. Make several."));
  }
  edit.bytes += bytes;
  return &edit.Room(bytes);
}

// Reads only the `fields`, so the rest may hold anything.
absl::StatusOr<v1::Object> ReadObject(const vic_object* given, uint32_t fields) {
  if (!sdk::Sized(given))
    return absl::InvalidArgumentError("The vic_object is NULL, or its `size` is not set.");
  const vic_object object = sdk::ReadSized(*given, {});
  VIC_RETURN_IF_ERROR(vicinity::ValidateObjectName(object.id != nullptr ? object.id : "", "An object's id"));
  const auto has = [&](uint32_t field) { return (fields & field) != 0; };
  const uint32_t tags = has(VIC_OBJECT_TAGS) ? object.tag_count : 0;
  const uint32_t dependencies = has(VIC_OBJECT_DEPENDENCIES) ? object.dependency_count : 0;
  const uint32_t persistent = has(VIC_OBJECT_PERSISTENT) ? object.persistent_size : 0;
  const uint32_t transient = has(VIC_OBJECT_TRANSIENT) ? object.transient_size : 0;
  if (!sdk::AreNames(object.tags, tags) || !sdk::AreNames(object.dependencies, dependencies) ||
      (persistent > 0 && object.persistent == nullptr) || (transient > 0 && object.transient == nullptr)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "The ", vicinity::ObjectName(object.id), " is refused: a tag, a dependency or its bytes are NULL."));
  }

  v1::Object message;
  message.set_id(object.id);
  ToProto(sdk::ToPose(has(VIC_OBJECT_POSITION) ? object.position : vic_vec3{},
                      has(VIC_OBJECT_ORIENTATION) ? object.orientation : vic_quat{.w = 1}),
          *message.mutable_pose());
  if (has(VIC_OBJECT_BOUNDS)) {
    message.set_radius(object.radius);
    const glm::dvec3 half = sdk::ToVector(object.half_extents);
    if (half != glm::dvec3(0)) *message.mutable_half_extents() = vicinity::ToProto(half);
  }
  if (has(VIC_OBJECT_TYPE) && object.type != nullptr) message.set_type(object.type);
  for (const char* tag : std::span(object.tags, tags)) message.add_tags(tag);
  for (const char* id : std::span(object.dependencies, dependencies)) message.add_dependencies(id);
  if (persistent > 0) message.set_persistent(object.persistent, persistent);
  if (transient > 0) message.set_transient(object.transient, transient);
  if (has(VIC_OBJECT_AREA) && object.area != nullptr) message.set_area(object.area);
  if (has(VIC_OBJECT_NODE) && object.node != nullptr)
    VIC_RETURN_IF_ERROR(sdk::ReadNode(*object.node, *message.mutable_node()));
  VIC_RETURN_IF_ERROR(vicinity::ValidateObject(message));
  return message;
}

absl::Status PutObject(vic_edit& edit, const vic_object* given) {
  VIC_ASSIGN_OR_RETURN(v1::Object object, ReadObject(given, vicinity::kAllObjectFields));
  VIC_ASSIGN_OR_RETURN(v1::ApplyRequest* const request, ObjectRoom(edit, object.ByteSizeLong()));
  *request->add_changes()->mutable_put_object() = std::move(object);
  return absl::OkStatus();
}

absl::Status ChangeObject(vic_edit& edit, const vic_object* given, uint32_t fields) {
  if ((fields & ~(vicinity::kAllObjectFields | uint32_t{VIC_OBJECT_CREATE})) != 0)
    return absl::InvalidArgumentError("The fields to change have a bit that is none of VIC_OBJECT_.");
  VIC_ASSIGN_OR_RETURN(v1::Object object, ReadObject(given, fields));
  VIC_ASSIGN_OR_RETURN(v1::ApplyRequest* const request, ObjectRoom(edit, object.ByteSizeLong()));
  v1::ChangeObject& change = *request->add_changes()->mutable_change_object();
  *change.mutable_object() = std::move(object);
  change.set_fields(fields & vicinity::kAllObjectFields);
  change.set_create((fields & VIC_OBJECT_CREATE) != 0);
  return absl::OkStatus();
}

absl::Status PutInstances(vic_edit& edit, const std::string& model, const vic_vec3& origin,
                          const vic_instance* instances, size_t count, uint32_t flags) {
  constexpr size_t kEachMessage = 16384;
  VIC_RETURN_IF_ERROR(vicinity::ValidateObjectName(model, "A model's name"));
  if (instances == nullptr && count > 0) return absl::InvalidArgumentError("The instances are NULL.");
  if (flags > VIC_INSTANCES_ON_GROUND)
    return absl::InvalidArgumentError("The flags have a bit that is none of VIC_INSTANCES_.");
  for (size_t first = 0; first < count; first += kEachMessage) {
    const size_t bytes = std::min(count - first, kEachMessage) * sizeof(vic_instance);
    VIC_ASSIGN_OR_RETURN(v1::ApplyRequest* const request, ObjectRoom(edit, bytes + model.size()));
    v1::PutInstances& put = *request->add_changes()->mutable_put_instances();
    put.set_model(model);
    *put.mutable_origin() = vicinity::ToProto(sdk::ToVector(origin));
    put.set_instances(instances + first, bytes);
    put.set_on_ground(flags == VIC_INSTANCES_ON_GROUND);
  }
  return absl::OkStatus();
}

// The message to add this id to.
absl::StatusOr<v1::ApplyRequest*> IdRoom(vic_edit& edit, const char* id) {
  const std::string_view name = id != nullptr ? id : "";
  VIC_RETURN_IF_ERROR(vicinity::ValidateObjectName(name, "An object's id"));
  return ObjectRoom(edit, name.size());
}

}  // namespace

vic_edit* vic_new_edit() {
  try {
    return new vic_edit;
  } catch (const std::exception&) {
    return nullptr;
  }
}

void vic_free_edit(vic_edit* edit) { delete edit; }

void vic_write_samples(vic_edit* edit, const vic_samples* samples) {
  vic_edit::Build(edit, [&] { return WriteSamples(*edit, samples); });
}

void vic_add_region(vic_edit* edit, int32_t x, int32_t z, float height) {
  vic_edit::Build(edit, [&] {
    v1::AddRegion& add = *edit->Room(0).add_changes()->mutable_add_region();
    add.set_x(x);
    add.set_z(z);
    add.set_height(height);
    return absl::OkStatus();
  });
}

void vic_remove_region(vic_edit* edit, int32_t x, int32_t z) {
  vic_edit::Build(edit, [&] {
    v1::RemoveRegion& remove = *edit->Room(0).add_changes()->mutable_remove_region();
    remove.set_x(x);
    remove.set_z(z);
    return absl::OkStatus();
  });
}

void vic_expect_region(vic_edit* edit, int32_t x, int32_t z, uint64_t revision) {
  vic_edit::Build(edit, [&] {
    v1::RegionRevision& expected = *edit->Room(0).add_expected();
    expected.set_x(x);
    expected.set_z(z);
    expected.set_revision(revision);
    return absl::OkStatus();
  });
}

void vic_put_object(vic_edit* edit, const vic_object* object) {
  vic_edit::Build(edit, [&] { return PutObject(*edit, object); });
}

void vic_change_object(vic_edit* edit, const vic_object* object, uint32_t fields) {
  vic_edit::Build(edit, [&] { return ChangeObject(*edit, object, fields); });
}

void vic_remove_object(vic_edit* edit, const char* id) {
  vic_edit::Build(edit, [&] {
    VIC_ASSIGN_OR_RETURN(v1::ApplyRequest* const request, IdRoom(*edit, id));
    request->add_changes()->set_remove_object(id);
    return absl::OkStatus();
  });
}

void vic_expect_object(vic_edit* edit, const char* id, uint64_t revision) {
  vic_edit::Build(edit, [&] {
    VIC_ASSIGN_OR_RETURN(v1::ApplyRequest* const request, IdRoom(*edit, id));
    v1::ObjectRevision& expected = *request->add_expected_objects();
    expected.set_id(id);
    expected.set_revision(revision);
    return absl::OkStatus();
  });
}

void vic_move_area(vic_edit* edit, const char* name, vic_vec3 position, vic_quat orientation) {
  vic_edit::Build(edit, [&] {
    const std::string area = name != nullptr ? name : "";
    VIC_RETURN_IF_ERROR(vicinity::ValidateObjectName(area, "An area's name"));
    VIC_ASSIGN_OR_RETURN(v1::ApplyRequest* const request, ObjectRoom(*edit, area.size()));
    v1::MoveArea& move = *request->add_changes()->mutable_move_area();
    move.set_name(area);
    ToProto(sdk::ToPose(position, orientation), *move.mutable_pose());
    return absl::OkStatus();
  });
}

void vic_put_instances(vic_edit* edit, const char* model, vic_vec3 origin, const vic_instance* instances,
                       size_t count, uint32_t flags) {
  vic_edit::Build(edit, [&] {
    return PutInstances(*edit, model != nullptr ? model : "", origin, instances, count, flags);
  });
}

void vic_remove_instance(vic_edit* edit, uint64_t id, vic_vec3 position) {
  vic_edit::Build(edit, [&] {
    VIC_ASSIGN_OR_RETURN(v1::ApplyRequest* const request, ObjectRoom(*edit, sizeof(vic_instance)));
    v1::RemoveInstance& remove = *request->add_changes()->mutable_remove_instance();
    remove.set_id(id);
    *remove.mutable_position() = vicinity::ToProto(sdk::ToVector(position));
    return absl::OkStatus();
  });
}

void vic_restore_instance(vic_edit* edit, uint64_t id) {
  vic_edit::Build(edit, [&] {
    VIC_ASSIGN_OR_RETURN(v1::ApplyRequest* const request, ObjectRoom(*edit, 2 * sizeof(id)));
    request->add_changes()->set_restore_instance(id);
    return absl::OkStatus();
  });
}

vic_result vic_submit_edit(vic_client* client, vic_edit* edit, vic_request* request) {
  std::unique_ptr<vic_edit> owned(edit);
  return sdk::Submit(client, request, [&]() -> absl::StatusOr<uint64_t> {
    if (owned == nullptr || owned->out_of_memory) throw std::bad_alloc();
    VIC_RETURN_IF_ERROR(owned->error);
    const size_t bytes = owned->bytes;
    const auto apply = [whole = std::shared_ptr(std::move(owned))](const sdk::Writer::Call& call) {
      whole->requests[0].set_overlay(call.overlay);
      *whole->requests[0].mutable_attempt() = call.attempt;
      return call.daemon.Apply(whole->requests);
    };
    return client->impl.writer().Submit(apply, bytes);
  });
}
