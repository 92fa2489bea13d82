#include <cerrno>
#include <cstring>
#include <fstream>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/export/pending_file.h"
#include "cli/export/row_writer.h"

namespace vicinity::cli {
namespace {

class R32Writer final : public RowWriter {
 public:
  explicit R32Writer(const RowTarget& target) : target_(target), file_(target.path, std::ios::binary) {}

  absl::Status Append(std::span<const std::byte> rows) override {
    if (target_.layer.type != SampleType::kFloat32) {
      const size_t bytes = SampleBytes(target_.layer.type);
      floats_.resize(rows.size() / bytes);
      for (size_t i = 0; i < floats_.size(); ++i) {
        uint16_t value = 0;
        std::memcpy(&value, &rows[i * bytes], bytes);
        floats_[i] = value;
      }
      rows = std::as_bytes(std::span(floats_));
    }
    file_.write(reinterpret_cast<const char*>(rows.data()), std::ssize(rows));
    return Check();
  }

  absl::Status Close() override {
    file_.close();
    return Check();
  }

 private:
  absl::Status Check() const {
    return file_ ? absl::OkStatus() : CannotWrite(target_.name, std::generic_category().message(errno));
  }

  RowTarget target_;
  std::ofstream file_;
  std::vector<float> floats_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RowWriter>> OpenR32Writer(const RowTarget& target) {
  if (target.layer.type == SampleType::kUint32 || target.layer.type == SampleType::kRgba8) {
    return absl::InvalidArgumentError(
        absl::StrFormat("Layer \"%s\" is %s, which the floats of %s cannot hold. Export it as .tif.",
                        target.layer.name, SampleTypeName(target.layer.type), target.name));
  }
  return std::make_unique<R32Writer>(target);
}

}  // namespace vicinity::cli
