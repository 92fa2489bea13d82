#pragma once

#include <set>

#include "absl/strings/str_split.h"
#include "tests/cli/cli_test.h"

namespace vicinity::test {

// Keeps the items that a stream of the probe's events leaves resident, as "KIND ID".
inline void Follow(const Json& event, std::set<std::string>& resident) {
  const std::string name = event.value("event", "");
  if (name != "load" && name != "unload") return;
  const std::string item = event["kind"].get<std::string>() + " " + event["id"].get<std::string>();
  if (name == "load") {
    resident.insert(item);
  } else {
    resident.erase(item);
  }
}

// A probe that stays connected.
class LiveProbe {
 public:
  explicit LiveProbe(const TestWorld& world, const std::string& script = "")
      : process_({Program("vicinity"), "-w", world.path(), "probe"}) {
    Do(script);
  }

  // Runs the lines, which semicolons part, and then settles. Returns how many events came.
  size_t Do(const std::string& script) {
    size_t events = 0;
    for (const absl::string_view line : absl::StrSplit(script + ";settle", ';', absl::SkipEmpty())) {
      process_.Write(std::string(line) + "\n");
      Json answer;
      for (; !answer.contains("reply"); events += answer.contains("event") ? 1 : 0) {
        answer = Json::parse(process_.ReadLine().value_or(R"({"reply": "", "ok": false})"));
        Follow(answer, resident);
      }
      EXPECT_EQ(answer["ok"], true) << line << ": " << answer;
    }
    return events;
  }

  void Quit() { EXPECT_EQ(process_.Finish().status, 0); }

  std::set<std::string> resident;

 private:
  Process process_;
};

}  // namespace vicinity::test
