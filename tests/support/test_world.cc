#include "tests/support/test_world.h"

#include <gtest/gtest.h>

#include <cmath>
#include <csignal>
#include <cstdlib>

#include "common/channel.h"
#include "common/launcher.h"
#include "common/terrain_upload.h"
#include "common/world_folder.h"
#include "vicinity/v1/inspect.grpc.pb.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;

// 0 if no daemon answers.
uint32_t PidAt(const std::string& address) {
  grpc::ClientContext context;
  v1::GetStatusResponse status;
  v1::Inspect::NewStub(OpenChannel(address))->GetStatus(&context, {}, &status);
  return status.pid();
}

void EndDaemon(const std::string& world, int signal) {
  const std::optional<std::string> address = FindDaemon(world);
  const uint32_t pid = address ? PidAt(*address) : 0;
  if (pid == 0) return;
  kill(static_cast<pid_t>(pid), signal);
  EXPECT_TRUE(os::WaitForExit(pid, std::chrono::seconds(60)));
}

}  // namespace

std::optional<fs::path> TestData() {
  const char* chosen = std::getenv("VICINITY_TEST_DATA");
  const fs::path path = chosen != nullptr ? chosen : VICINITY_SOURCE_DIR "/../shared/data";
  return fs::exists(path / "expected.json") ? std::optional(path) : std::nullopt;
}

Grid GridOf(int columns, int rows, int region_size) {
  return {.region_size = region_size, .size = {columns * region_size + 1, rows * region_size + 1}};
}

TestWorld::TestWorld() {
  setenv("VICINITY_DAEMON", Program("vicinityd").c_str(), 0);
  std::string pattern = fs::temp_directory_path() / "vicinity-test-XXXXXX";
  EXPECT_NE(mkdtemp(pattern.data()), nullptr);
  scratch_ = pattern;
}

TestWorld::~TestWorld() {
  StopDaemon();
  std::error_code ignored;
  if (const auto socket = SocketPath(path()); socket.ok()) {
    fs::remove(*socket, ignored);
    fs::remove(fs::path(*socket).replace_extension("log"), ignored);
  }
  fs::remove_all(scratch_, ignored);
}

Outcome TestWorld::Cli(std::vector<std::string> arguments, const std::string& input) const {
  arguments.insert(arguments.begin(), {Program("vicinity"), "-w", path()});
  return RunProgram(arguments, input);
}

std::string TestWorld::Address() const {
  const absl::StatusOr<std::string> address = FindOrStartDaemon({.world = path(), .create = true});
  EXPECT_TRUE(address.ok()) << address.status();
  return address.value_or("unix:" + path() + "/none");
}

absl::Status TestWorld::Import(const Grid& grid, const HeightFunction& height) const {
  const auto fill = [&](int32_t x, int32_t z, std::span<const std::span<std::byte>> layers) {
    auto* heights = reinterpret_cast<float*>(layers[0].data());
    auto* control = reinterpret_cast<uint32_t*>(layers[1].data());
    for (int64_t j = int64_t{z} * grid.region_size, row = 0; row < grid.side(); ++row, ++j) {
      for (int64_t i = int64_t{x} * grid.region_size, column = 0; column < grid.side(); ++column, ++i) {
        *heights++ = height(i, j);
        *control++ = Control(i, j);
      }
    }
    return true;
  };
  return UploadTerrain(Address(), grid, {{"height", SampleType::kFloat32}, {"control", SampleType::kUint32}},
                       fill)
      .status();
}

uint32_t TestWorld::DaemonPid() const { return PidAt(Address()); }

double TestWorld::Metric(const std::string& series) const {
  grpc::ClientContext context;
  v1::GetMetricsResponse metrics;
  EXPECT_TRUE(v1::Inspect::NewStub(OpenChannel(Address()))->GetMetrics(&context, {}, &metrics).ok());
  const size_t start = metrics.text().find("\n" + series + " ");
  return start == std::string::npos ? std::nan("")
                                    : std::stod(metrics.text().substr(start + series.size() + 2));
}

void TestWorld::StopDaemon() const { EndDaemon(path(), SIGTERM); }

void TestWorld::KillDaemon() const { EndDaemon(path(), SIGKILL); }

}  // namespace vicinity::test
