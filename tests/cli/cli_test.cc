#include "tests/cli/cli_test.h"

#include <cmath>
#include <fstream>
#include <set>
#include <sstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace vicinity::test {

std::vector<Json> Transcript::Events(const std::string& name) const {
  std::vector<Json> events;
  for (const Json& line : lines) {
    if (line.value("event", "") == name) events.push_back(line);
  }
  return events;
}

std::vector<std::string> Transcript::ResidentAt(size_t reply) const {
  std::set<std::string> resident;
  for (const Json& line : lines) {
    if (line.contains("reply") && reply-- == 0) break;
    if (line.value("event", "") == "load") resident.insert(line.at("id"));
    if (line.value("event", "") == "unload") resident.erase(line.at("id").get<std::string>());
  }
  return {resident.begin(), resident.end()};
}

Json CliTest::Run(Arguments arguments) const {
  arguments.emplace_back("--json");
  const Outcome outcome = world_.Cli(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return Json::parse(outcome.out);
}

void CliTest::ExpectFailure(const Arguments& arguments, int status, const std::string& message) const {
  SCOPED_TRACE(absl::StrJoin(arguments, " "));
  const Outcome outcome = world_.Cli(arguments);
  EXPECT_EQ(outcome.status, status);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr(message));
}

Transcript CliTest::Probe(const std::string& script) const {
  const Outcome outcome = world_.Cli({"probe"}, script);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  Transcript transcript;
  std::istringstream output(outcome.out);
  for (std::string line; std::getline(output, line);) {
    const Json& json = transcript.lines.emplace_back(Json::parse(line));
    if (json.contains("reply")) transcript.replies.push_back(json);
  }
  return transcript;
}

std::vector<float> CliTest::HeightsAt(const std::vector<Sample>& samples) const {
  const Json terrain = Run({"info"}).at("terrain");
  const auto position = [&](int axis, int64_t index) {
    return terrain["origin"][axis].get<double>() +
           static_cast<double>(index) * terrain["spacing"][axis].get<double>();
  };
  std::string script = "set streaming off\nsettle\n";
  for (const Sample& sample : samples) {
    absl::StrAppendFormat(&script, "height %.17g %.17g\n", position(0, sample.column),
                          position(1, sample.row));
  }
  std::vector<float> heights;
  for (const Json& reply : Probe(script).replies) {
    if (reply.at("reply") != "height") continue;
    const bool hole = reply.at("height").is_null();
    EXPECT_TRUE(hole ? reply.at("reason") == "hole" : reply.at("level") == 0) << reply;
    heights.push_back(hole ? NAN : reply.at("height").get<float>());
  }
  return heights;
}

std::vector<float> CliTest::AllHeights() const {
  const Json terrain = Run({"info"}).at("terrain");
  std::vector<Sample> samples;
  for (int64_t row = 0; row < terrain.at("depth"); ++row) {
    for (int64_t column = 0; column < terrain.at("width"); ++column) samples.push_back({column, row});
  }
  return HeightsAt(samples);
}

std::string CliTest::Write(const std::string& name, const std::string& content) const {
  std::ofstream(Path(name), std::ios::binary) << content;
  return Path(name);
}

std::string ReadFile(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

::testing::Matcher<const std::vector<float>&> AreHeights(const std::vector<float>& expected) {
  return ::testing::Pointwise(::testing::NanSensitiveFloatNear(0), expected);
}

}  // namespace vicinity::test
