// vicinityd as a process: starting, refusing and stopping.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <future>

#include "common/channel.h"
#include "common/launcher.h"
#include "tests/support/test_world.h"
#include "vicinity/v1/inspect.grpc.pb.h"
#include "vicinity/v1/stream.grpc.pb.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

v1::GetStatusResponse StatusAt(const std::string& address) {
  grpc::ClientContext context;
  v1::GetStatusResponse status;
  EXPECT_TRUE(v1::Inspect::NewStub(OpenChannel(address))->GetStatus(&context, {}, &status).ok());
  return status;
}

std::string HttpGet(int port, const std::string& path) {
  const os::File file(socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address = {
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (file.get() < 0 ||
      connect(file.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0)
    return "";
  const std::string request = "GET " + path + " HTTP/1.0\r\n\r\n";
  send(file.get(), request.data(), request.size(), MSG_NOSIGNAL);
  std::string response;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = read(file.get(), buffer.data(), buffer.size())) > 0;)
    response.append(buffer.data(), count);
  return response;
}

// A client that says hello and then nothing.
struct SilentClient {
  explicit SilentClient(const std::string& address)
      : stub(v1::Stream::NewStub(OpenChannel(address))), stream(stub->Open(&context)) {
    v1::StreamRequest hello;
    hello.mutable_hello()->set_protocol_version(1);
    v1::StreamResponse welcome;
    EXPECT_TRUE(stream->Write(hello) && stream->Read(&welcome));
  }
  ~SilentClient() { context.TryCancel(); }

  std::unique_ptr<v1::Stream::Stub> stub;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::StreamRequest, v1::StreamResponse>> stream;
};

class Lifecycle : public testing::Test {
 protected:
  std::vector<std::string> Daemon(std::vector<std::string> options = {}) {
    options.insert(options.begin(), {Program("vicinityd"), "--world", world.path()});
    return options;
  }
  v1::Terrain Terrain() {
    grpc::ClientContext context;
    v1::GetInfoResponse info;
    EXPECT_TRUE(v1::Inspect::NewStub(OpenChannel(world.Address()))->GetInfo(&context, {}, &info).ok());
    return info.terrain();
  }
  std::string AwaitAddress() {
    EXPECT_TRUE(Eventually([&] { return FindDaemon(world.path()).has_value(); }));
    return FindDaemon(world.path()).value_or("");
  }

  TestWorld world;
};

TEST_F(Lifecycle, SigtermEndsItCleanlyWithAClientConnected) {
  Process daemon(Daemon());
  const std::string address = AwaitAddress();
  ASSERT_TRUE(world.Import(GridOf(2, 2)).ok());
  const SilentClient client(address);
  daemon.Signal(SIGTERM);
  EXPECT_EQ(daemon.Finish().status, 0);
  EXPECT_FALSE(fs::exists(address.substr(5)));

  EXPECT_EQ(Terrain().grid().width(), 65U);
}

TEST_F(Lifecycle, AnAcknowledgedImportSurvivesAKill) {
  ASSERT_TRUE(world.Import(GridOf(3, 2)).ok());
  world.KillDaemon();
  EXPECT_EQ(Terrain().max_height(), Ramp(96, 64));
}

TEST_F(Lifecycle, ItExitsWhenIdleButNotUnderAClient) {
  Process daemon(Daemon({"--idle-exit", "2"}));
  {
    const SilentClient client(AwaitAddress());
    EXPECT_FALSE(os::WaitForExit(daemon.pid(), std::chrono::seconds(3)));
  }
  EXPECT_EQ(daemon.Finish().status, 0);
}

TEST_F(Lifecycle, ASecondDaemonIsRefusedAndTheFirstServesOn) {
  const uint32_t first = world.DaemonPid();
  const Outcome second = RunProgram(Daemon());
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("Another daemon is already running on " + world.path()));
  EXPECT_EQ(world.DaemonPid(), first);
}

TEST_F(Lifecycle, ClientsThatStartItAtOnceShareOne) {
  std::vector<std::future<uint32_t>> pids(6);
  for (auto& pid : pids) pid = std::async(std::launch::async, [&] { return world.DaemonPid(); });
  std::set<uint32_t> distinct;
  for (auto& pid : pids) distinct.insert(pid.get());
  EXPECT_THAT(distinct, testing::ElementsAre(world.DaemonPid()));
}

TEST_F(Lifecycle, ALongPathAndALinkToItReachTheSameDaemonOnAPrivateSocket) {
  const fs::path deep = world.scratch() / std::string(200, 'a') / ("île " + std::string(200, 'b'));
  const absl::StatusOr<std::string> address = FindOrStartDaemon({.world = deep, .create = true});
  ASSERT_TRUE(address.ok()) << address.status();
  fs::create_directory_symlink(deep, world.path());
  EXPECT_EQ(FindDaemon(world.path()), *address);
  EXPECT_EQ(fs::status(fs::path(address->substr(5)).parent_path()).permissions(), fs::perms::owner_all);
}

TEST_F(Lifecycle, ALingeringDaemonLeavesAWorldThatTookItsPathAlone) {
  const fs::path path = world.path();
  // The daemon may be adding and deleting files meanwhile.
  const auto remove_all = [](const fs::path& folder) {
    EXPECT_TRUE(Eventually([&] {
      std::error_code error;
      fs::remove_all(folder, error);
      return !error;
    }));
  };
  const std::vector<std::function<void()>> removals = {
      [&] { remove_all(path); },
      [&] { fs::rename(path, world.scratch() / "old"); },
      [&] { remove_all(path / "db"), fs::remove(path / "VICINITY"); },
  };
  for (const auto& remove : removals) {
    Process old_daemon(Daemon());
    AwaitAddress();
    // What it would delete are files with lower numbers than its own.
    for (int size = 1; size <= 3; ++size) ASSERT_TRUE(world.Import(GridOf(size, 1)).ok());
    remove();
    ASSERT_TRUE(world.Import(GridOf(5, 1)).ok());
    EXPECT_NE(world.DaemonPid(), static_cast<uint32_t>(old_daemon.pid()));
    old_daemon.Signal(SIGTERM);
    old_daemon.Finish();
    world.StopDaemon();
    EXPECT_EQ(Terrain().grid().width(), 161U);
    world.StopDaemon();
  }
}

TEST_F(Lifecycle, AWorldThatIsMovedKeepsItsDaemon) {
  const fs::path first = world.scratch() / "first";
  const std::string address = FindOrStartDaemon({.world = first, .create = true}).value();
  fs::rename(first, world.path());
  EXPECT_EQ(FindDaemon(world.path()), address);
  ASSERT_TRUE(world.Import(GridOf(5, 1)).ok());
  world.StopDaemon();
  EXPECT_EQ(Terrain().grid().width(), 161U);
}

TEST_F(Lifecycle, StopDoesNotClaimSuccessOverADaemonThatItCannotReach) {
  const Process daemon(Daemon());
  fs::remove(AwaitAddress().substr(5));
  const Outcome outcome = world.Cli({"stop"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot be reached"));
}

TEST_F(Lifecycle, AFolderThatIsNotAWorldIsRefusedUntouched) {
  fs::create_directory(world.path());
  std::ofstream(world.path() + "/notes.txt") << "mine";
  const Outcome outcome = RunProgram(Daemon());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("is not a Vicinity world"));
  EXPECT_EQ(std::distance(fs::directory_iterator(world.path()), {}), 1);
}

TEST_F(Lifecycle, ANewerWorldIsRefusedUntouched) {
  fs::create_directory(world.path());
  std::ofstream(world.path() + "/VICINITY") << "vicinity world format 2\r\n";
  const Outcome outcome = RunProgram(Daemon());
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("newer version of Vicinity (format 2"));
  EXPECT_EQ(std::distance(fs::directory_iterator(world.path()), {}), 1);
}

TEST_F(Lifecycle, AWorldWithoutItsDatabaseIsAnErrorAndNotAnEmptyWorld) {
  ASSERT_TRUE(world.Import(GridOf(1, 1)).ok());
  world.StopDaemon();
  fs::remove(world.path() + "/db/CURRENT");
  EXPECT_THAT(std::string(FindOrStartDaemon({.world = world.path(), .create = true}).status().message()),
              HasSubstr("CURRENT"));
}

TEST_F(Lifecycle, ItServesLoopbackTcpAndMetricsWhenAsked) {
  Process daemon(Daemon({"--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"}));
  const v1::GetStatusResponse status = StatusAt(AwaitAddress());
  const SilentClient client(status.address());
  const std::string page =
      HttpGet(std::stoi(status.metrics_url().substr(status.metrics_url().rfind(':') + 1)), "/metrics");
  EXPECT_THAT(page, HasSubstr("\nvicinity_clients 1\n"));
  EXPECT_THAT(page, HasSubstr("\nvicinity_resident_items{kind=\"region\"} 0\n"));

  const TestWorld other;
  const Outcome taken =
      RunProgram({Program("vicinityd"), "--world", other.path(), "--listen", status.address()});
  EXPECT_EQ(taken.status, 1);
  EXPECT_THAT(taken.err, HasSubstr("Cannot listen on " + status.address()));
  daemon.Signal(SIGINT);
  EXPECT_EQ(daemon.Finish().status, 0);
}

TEST_F(Lifecycle, WrongCallsExitWithTwoAndMakeNoWorld) {
  EXPECT_EQ(RunProgram({Program("vicinityd")}).status, 2);
  EXPECT_EQ(RunProgram(Daemon({"--listen", "nowhere"})).status, 2);
  EXPECT_EQ(RunProgram(Daemon({"--metrics", "9464"})).status, 2);
  EXPECT_FALSE(fs::exists(world.path()));
}

}  // namespace
}  // namespace vicinity::test
