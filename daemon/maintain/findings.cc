#include "daemon/maintain/findings.h"

#include "absl/strings/str_cat.h"
#include "daemon/store/pack.h"
#include "proto/text.h"

namespace vicinity {
namespace {

constexpr int kMostListed = 1000;
constexpr size_t kLongestText = 1024;

}  // namespace

bool Findings::Note(const absl::Status& status, const std::string& subject, const std::string& overlay,
                    const Repair& repair) {
  if (status.ok() || absl::IsCancelled(status)) return status.ok();
  v1::CheckReport::Problem problem;
  std::string message(status.message());
  problem.set_in_pack(status.GetPayload(kPackDamage).has_value());
  problem.set_repairable(repair != nullptr);
  if (repair && repairs_) {
    const absl::Status repaired = repair();
    problem.set_repaired(repaired.ok());
    if (!repaired.ok()) absl::StrAppend(&message, " It cannot be rebuilt: ", repaired.message());
  }
  problem.set_subject(PlainText(subject, kLongestText));
  problem.set_message(PlainText(message, kLongestText));
  if (overlay != kBaseOverlay) problem.set_overlay(PlainText(overlay, kLongestText));

  report.set_problem_count(report.problem_count() + 1);
  report.set_repairable_count(report.repairable_count() + (problem.repairable() ? 1 : 0));
  report.set_repaired_count(report.repaired_count() + (problem.repaired() ? 1 : 0));
  if (report.problems_size() < kMostListed) *report.add_problems() = problem;
  return problem.repaired();
}

}  // namespace vicinity
