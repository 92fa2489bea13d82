#include "cli/objects/import_objects.h"

#include <glm/common.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "cli/daemon_imports.h"
#include "cli/objects/object_reader.h"
#include "cli/output.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr size_t kBatchBytes = 512 << 10;

// "Line 3: ..." becomes "cart.csv, line 3: ...". Any other error is about the file only if `always`.
absl::Status InFile(const std::string& file, const absl::Status& error, bool always) {
  const std::string name = file == "-" ? "Standard input" : file;
  absl::string_view message = error.message();
  if (absl::ConsumePrefix(&message, "Line ")) return {error.code(), absl::StrCat(name, ", line ", message)};
  return always ? absl::Status(error.code(), absl::StrCat(name, ": ", message)) : error;
}

// Cuts a file into messages, and sums up what has passed.
class Batches {
 public:
  Batches(const std::string& file, const TextReader& text, ObjectReader& reader)
      : file_(file), text_(text), reader_(reader) {}

  // Empty at the end.
  absl::Status Fill(v1::ImportedObjects& batch) {
    batch.Clear();
    for (size_t bytes = 0; bytes < kBatchBytes;) {
      v1::Object& object = *batch.add_objects();
      const absl::StatusOr<std::optional<uint64_t>> line = reader_.Next(object);
      if (!line.ok()) return InFile(file_, line.status(), /*always=*/true);
      if (!*line) {
        batch.mutable_objects()->RemoveLast();
        break;
      }
      batch.add_lines(**line);
      bytes += object.ByteSizeLong();
      const glm::dvec3 position = FromProto(object.pose().position());
      min_ = count_ == 0 ? position : glm::min(min_, position);
      max_ = count_ == 0 ? position : glm::max(max_, position);
      ++count_;
    }
    ShowProgress(batch.objects().empty());
    return absl::OkStatus();
  }

  void EndProgress() { progress_.reset(); }

  void Describe(ObjectReport& report) const {
    const auto triple = [](const glm::dvec3& at) { return Json::Array({at.x, at.y, at.z}); };
    report.json = Json::Object({{"format", reader_.format()},
                                {"read", count_},
                                {"bounds", Json::Object({{"min", triple(min_)}, {"max", triple(max_)}})}});
    report.text = Field("Read", FormatCount(count_, "object")) +
                  Field("Positions", absl::StrFormat("x %.7g to %.7g, y %.7g to %.7g, z %.7g to %.7g", min_.x,
                                                     max_.x, min_.y, max_.y, min_.z, max_.z));
  }

 private:
  void ShowProgress(bool ended) {
    if (!progress_->Due()) return;
    if (ended) {
      progress_->Show(absl::StrCat("Checking and storing ", FormatCount(count_, "object")));
    } else if (const std::optional<double> share = text_.share_read()) {
      progress_->ShowBar("Reading", *share);
    } else {
      progress_->Show(absl::StrCat("Read ", FormatCount(count_, "object")));
    }
  }

  const std::string& file_;
  const TextReader& text_;
  ObjectReader& reader_;
  std::optional<ProgressLine> progress_{std::in_place};
  uint64_t count_ = 0;
  glm::dvec3 min_{0};
  glm::dvec3 max_{0};
};

// `first` is the batch that has been read already.
absl::StatusOr<v1::ImportObjectsResponse> Store(const Globals& globals, const ObjectOptions& options,
                                                v1::ImportedObjects& first, Batches& batches) {
  const auto fill = [&](v1::ImportedObjects& batch) {
    if (first.objects().empty()) return batches.Fill(batch);
    batch.Clear();
    batch.Swap(&first);
    return absl::OkStatus();
  };
  absl::StatusOr<v1::ImportObjectsResponse> stored = AddObjects(globals, fill, options.force);
  if (!stored.ok()) return InFile(options.file, stored.status(), /*always=*/false);
  return stored;
}

void DescribeStored(const v1::ImportObjectsResponse& stored, ObjectReport& report) {
  report.changed = stored.added() + stored.replaced() > 0;
  report.json.SetAll(Json::Object({{"added", stored.added()},
                                   {"replaced", stored.replaced()},
                                   {"unchanged", stored.unchanged()},
                                   {"kept_edits", stored.kept_edits()},
                                   {"objects", stored.objects()}}));
  report.text += Field("Stored", absl::StrFormat("%d added, %d replaced, %d unchanged", stored.added(),
                                                 stored.replaced(), stored.unchanged()));
  if (stored.kept_edits() > 0)
    report.text +=
        Field("Edits", absl::StrCat(stored.kept_edits(), " kept as committed; --force replaces them"));
  report.text += Field("Objects", absl::StrCat(stored.objects(), " in the world"));
}

}  // namespace

std::optional<DecimalMark> ParseDecimalMark(const std::string& word) {
  if (word == "point" || word == ".") return DecimalMark::kPoint;
  if (word == "comma" || word == ",") return DecimalMark::kComma;
  return std::nullopt;
}

absl::StatusOr<ObjectReport> ImportObjects(const Globals& globals, const ObjectOptions& options) {
  const auto in_file = [&](const absl::Status& error) {
    return InFile(options.file, error, /*always=*/true);
  };
  const auto text = TextReader::Open(options.file, options.encoding);
  if (!text.ok()) return in_file(text.status());
  const auto reader = ReadObjects(**text, options.decimal);
  if (!reader.ok()) return in_file(reader.status());

  Batches batches(options.file, **text, **reader);
  v1::ImportedObjects batch;
  VIC_RETURN_IF_ERROR(batches.Fill(batch));
  if (batch.objects().empty()) return in_file(absl::InvalidArgumentError("There are no objects in it."));
  std::optional<v1::ImportObjectsResponse> stored;
  if (options.dry_run) {
    while (!batch.objects().empty()) VIC_RETURN_IF_ERROR(batches.Fill(batch));
  } else {
    VIC_ASSIGN_OR_RETURN(stored, Store(globals, options, batch, batches));
  }
  batches.EndProgress();

  ObjectReport report;
  batches.Describe(report);
  if (stored) {
    DescribeStored(*stored, report);
  } else {
    report.text += Field("Stored", "nothing: this was a dry run");
  }
  Json warnings = Json::Array();
  for (const std::string& warning : (*reader)->Warnings()) {
    const std::string located(in_file(absl::InvalidArgumentError(warning)).message());
    Warn(located);
    warnings.Append(located);
  }
  report.json.SetAll(Json::Object({{"dry_run", options.dry_run}, {"warnings", warnings}}));
  return report;
}

}  // namespace vicinity::cli
