// vicinity.h: edits.
#include <new>

#include "absl/strings/str_cat.h"
#include "common/edit_client.h"
#include "proto/convert_edit.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "sdk/src/api_support.h"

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
  size_t bytes = 0;  // Of all samples and masks.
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
