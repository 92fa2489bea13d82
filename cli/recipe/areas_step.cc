#include "cli/recipe/areas_step.h"

#include <set>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "cli/areas/store_plan.h"
#include "cli/daemon_calls.h"
#include "cli/recipe/area_tables.h"
#include "cli/recipe/table_values.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

constexpr char kOrigin[] = "recipe";

class AreasStep final : public Step {
 public:
  AreasStep(std::string recipe, std::vector<Mark> marks, std::vector<AttachedFile> attached, bool written)
      : recipe_(std::move(recipe)),
        marks_(std::move(marks)),
        attached_(std::move(attached)),
        written_(written) {}

  // Only reading the scenes tells which they are, so they are those of the latest Apply().
  std::vector<std::string> Sources() const override {
    std::vector<std::string> files;
    files.reserve(read_.size());
    for (const auto& [file, stamp] : read_) files.push_back(file);
    return files;
  }

  Stamps Discovered() const override { return read_; }

  absl::StatusOr<ApplyReport> Apply(const Globals& globals, const ApplyOptions& options) const override {
    read_.clear();
    AreaPlan plan(kOrigin, read_);
    for (const Mark& mark : marks_) VIC_RETURN_IF_ERROR(plan.Add(mark, /*required=*/false));
    for (const AttachedFile& attached : attached_) {
      read_.merge(StampsOf({attached.file}));
      VIC_RETURN_IF_ERROR(plan.Attach(attached));
    }
    VIC_RETURN_IF_ERROR(plan.Finish());
    VIC_RETURN_IF_ERROR(CheckParents(globals, plan));
    Globals guarded = globals;
    guarded.before_commit = [this] {
      for (const auto& [file, stamp] : StampsOf(Sources())) {
        if (stamp != read_.at(file)) return ChangedWhileRead(file);
      }
      return absl::OkStatus();
    };
    VIC_ASSIGN_OR_RETURN(ApplyReport report, StorePlan(guarded, plan, options.dry_run, options.force));
    report.silent = !written_ && !report.changed;
    const char* headline = !report.changed   ? "The areas and attachments are up to date."
                           : options.dry_run ? "Would update the areas and attachments."
                                             : "Updated the areas and attachments.";
    report.text = absl::StrCat(PlainText(recipe_), ": ", headline, "\n", report.changed ? report.text : "");
    return report;
  }

 private:
  // The daemon would refuse too, but without the line.
  absl::Status CheckParents(const Globals& globals, const AreaPlan& plan) const {
    std::set<std::string> checked;
    for (const Mark& mark : marks_) {
      if (mark.parent.empty() || plan.Has(mark.parent) || !checked.insert(mark.parent).second) continue;
      VIC_ASSIGN_OR_RETURN(const std::optional<v1::Area> parent, FindArea(globals, mark.parent));
      if (parent) continue;
      return absl::NotFoundError(absl::StrCat(mark.place, "The parent of the ", AreaName(mark.name), ", \"",
                                              mark.parent, "\", is neither in the recipe nor in the world."));
    }
    return absl::OkStatus();
  }

  std::string recipe_;
  std::vector<Mark> marks_;
  std::vector<AttachedFile> attached_;
  bool written_;  // The recipe has either key.
  mutable Stamps read_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Step>> MakeAreasStep(const Value& recipe) {
  const Value* areas = recipe.Find("area");
  const Value* attachments = recipe.Find("attachment");
  std::vector<Mark> marks;
  for (const Value& table : ItemsOf(areas)) {
    VIC_ASSIGN_OR_RETURN(marks.emplace_back(), ParseAreaTable(table));
  }
  std::vector<AttachedFile> files;
  std::set<std::tuple<ItemKey, std::string, std::string>> taken;
  for (const Value& table : ItemsOf(attachments)) {
    VIC_ASSIGN_OR_RETURN(AttachedFile file, ParseAttachmentTable(table));
    if (!taken.emplace(file.owner, file.tag, file.name()).second) {
      return table.place.Error(absl::StrCat("The ", file.owner_name, " already has a file called ",
                                            file.name(), " with the tag \"", file.tag, "\"."));
    }
    files.push_back(std::move(file));
  }
  return std::make_unique<AreasStep>(recipe.place.file, std::move(marks), std::move(files),
                                     areas != nullptr || attachments != nullptr);
}

}  // namespace vicinity::cli
