#include "cli/recipe/watch.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "absl/strings/str_format.h"
#include "cli/file_state.h"
#include "cli/output.h"
#include "cli/recipe/recipe.h"
#include "cli/recipe/watch_loop.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;
using std::chrono::milliseconds;

// A save is taken to be complete once nothing has been written for this long.
constexpr milliseconds kQuiet(300);
// Stamps decide what has changed, and events only say when to look. There are none from a network drive, or
// for a change further up a path, so it also looks this often.
constexpr milliseconds kLookEvery(1000);
// Keeps a busy neighbour, such as a log, from keeping the watch busy too.
constexpr milliseconds kLookAtMostEvery(50);

// Where a save shows: beside each path, beside what it links to, and in it if it is a folder.
std::vector<std::string> FoldersOf(const std::vector<std::string>& paths) {
  std::set<std::string> folders;
  for (const std::string& path : paths) {
    std::error_code error;
    folders.insert(fs::absolute(path, error).parent_path().string());
    const fs::path target = fs::canonical(path, error);
    if (!error) folders.insert((fs::is_directory(target, error) ? target : target.parent_path()).string());
  }
  return {folders.begin(), folders.end()};
}

class Watcher {
 public:
  Watcher(const Globals& globals, const ApplyOptions& options, WatchLoop& loop)
      : globals_(globals), options_(options), loop_(loop) {
    std::error_code ignored;
    working_directory_ = fs::current_path(ignored);
  }

  absl::Status Run() {
    bool first = true;
    do {
      absl::StatusOr<ApplyReport> outcome;
      if (!loop_.Run([&] { outcome = Apply(); })) Abandon();
      // A failure over files that have been saved since is out of date, and the next attempt follows at once.
      if (!outcome.ok() && Look() != applied_) {
        applied_.clear();
        continue;
      }
      VIC_RETURN_IF_ERROR(Report(outcome));
      options_.force = false;
      if (std::exchange(first, false)) absl::FPrintF(stderr, "Watching for saves. Ctrl-C ends it.\n");
    } while (AwaitSave());
    return absl::OkStatus();
  }

 private:
  absl::Status Read() {
    VIC_ASSIGN_OR_RETURN(recipe_, Recipe::Read(options_.recipe));
    return absl::OkStatus();
  }

  std::vector<std::string> Paths() const {
    std::vector<std::string> paths = recipe_.Sources();
    paths.push_back(options_.recipe);
    return paths;
  }

  // Each file is stamped before it is read, so that no save can fall between the two.
  absl::StatusOr<ApplyReport> Apply() {
    const Stamps recipe_stamp = StampsOf({options_.recipe});
    const absl::Status read = Read();
    applied_ = StampsOf(Paths());
    applied_[options_.recipe] = recipe_stamp.at(options_.recipe);
    VIC_RETURN_IF_ERROR(read);
    absl::StatusOr<ApplyReport> outcome = recipe_.Apply(globals_, options_);
    applied_.merge(recipe_.Discovered());
    return outcome;
  }

  // An import cannot be interrupted, but the daemon drops one whose client has gone.
  [[noreturn]] static void Abandon() {
    if (ProgressLine line; line.Due()) line.Show("");
    Warn("Stopped while applying. The world is whole, but may lack the latest save.");
    std::_Exit(EXIT_SUCCESS);
  }

  absl::Status Report(const absl::StatusOr<ApplyReport>& outcome) const {
    if (outcome.ok()) return Print(globals_.json ? outcome->json.Line() : outcome->text);
    const std::string message(outcome.status().message());
    absl::FPrintF(stderr, "vicinity: %s\n", PlainText(message));
    if (!globals_.json) return absl::OkStatus();
    return Print(Json::Object({{"ok", false}, {"error", message}}).Line());
  }

  Stamps Look() const {
    // The working directory may itself be the folder that was replaced.
    std::error_code ignored;
    fs::current_path(working_directory_, ignored);
    return StampsOf(Paths());
  }

  // False if a signal came first.
  bool AwaitSave() {
    while (Look() == applied_) {
      if (!loop_.Wait(kLookEvery, FoldersOf(Paths())) || !loop_.Wait(kLookAtMostEvery)) return false;
    }
    for (Stamps before = Look(); loop_.Wait(kQuiet);) {
      Stamps after = Look();
      if (after == before) return true;
      before = std::move(after);
    }
    return false;
  }

  const Globals& globals_;
  ApplyOptions options_;
  WatchLoop& loop_;
  fs::path working_directory_;
  // As of when it could last be read.
  Recipe recipe_;
  // Of Paths(), as the latest application began.
  Stamps applied_;
};

}  // namespace

absl::Status Watch(const Globals& globals, const ApplyOptions& options) {
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<WatchLoop> loop, WatchLoop::Make());
  return Watcher(globals, options, *loop).Run();
}

}  // namespace vicinity::cli
