// The daemon as a stock gRPC client sees it, without the SDK.
#include <gmock/gmock.h>
#include <google/protobuf/descriptor.pb.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "common/channel.h"
#include "common/launcher.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"
#include "tests/support/test_world.h"
#include "vicinity/v1/edit.grpc.pb.h"
#include "vicinity/v1/stream.grpc.pb.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

// On the wire, a unary call is the same as a stream with one message each way.
template <typename Response, typename Request>
Response CallOnce(const std::string& address, const std::string& method, const Request& request) {
  grpc::TemplatedGenericStub<Request, Response> stub(OpenChannel(address));
  grpc::ClientContext context;
  grpc::CompletionQueue queue;
  Response response;
  grpc::Status status;
  const auto call = stub.PrepareUnaryCall(&context, method, request, &queue);
  call->StartCall();
  call->Finish(&response, &status, &response);
  void* tag = nullptr;
  bool ok = false;
  EXPECT_TRUE(queue.Next(&tag, &ok) && status.ok()) << status.error_message();
  return response;
}

v1::StreamRequest Hello(uint32_t version = 1) {
  v1::StreamRequest request;
  request.mutable_hello()->set_protocol_version(version);
  request.mutable_hello()->set_unencoded(true);
  return request;
}

// Asks for the heights of the region at the origin.
v1::StreamRequest FirstCommand() {
  v1::StreamRequest request;
  v1::Command& command = *request.mutable_command();
  command.set_number(1);
  command.mutable_resume()->set_epoch(1);
  command.mutable_resume()->add_layers(0);
  command.add_pools()->set_kind(v1::KIND_REGION);
  command.mutable_pools(0)->set_slots(1);
  command.add_viewers()->set_id(1);
  command.mutable_viewers(0)->set_levels(1);
  return request;
}

struct Exchange {
  std::vector<v1::Op> ops;
  grpc::Status status;
};

Exchange Talk(const std::string& address, const std::vector<v1::StreamRequest>& requests) {
  const auto stub = v1::Stream::NewStub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()));
  grpc::ClientContext context;
  const auto stream = stub->Open(&context);
  for (const v1::StreamRequest& request : requests) stream->Write(request);
  stream->WritesDone();
  Exchange exchange;
  for (v1::StreamResponse response; stream->Read(&response);)
    exchange.ops.insert(exchange.ops.end(), response.ops().begin(), response.ops().end());
  exchange.status = stream->Finish();
  return exchange;
}

TEST(Protocol, TheLargestRegionsReachAStockClientUnencoded) {
  for (const int size : {1024, 2048}) {
    const TestWorld world;
    ASSERT_TRUE(world.Import(GridOf(1, 1, size)).ok());
    const Exchange exchange = Talk(world.Address(), {Hello(), FirstCommand()});
    ASSERT_TRUE(exchange.status.ok()) << exchange.status.error_message();
    EXPECT_EQ(exchange.ops.front().welcome().terrain().grid().region_size(), static_cast<uint32_t>(size));
    EXPECT_TRUE(exchange.ops.back().progress().idle());

    std::vector<float> heights((size + 1) * (size + 1), NAN);
    for (const v1::Op& op : exchange.ops) {
      const std::string& rows = op.fragment().data();
      std::memcpy(&heights[op.fragment().part() * 64 * (size + 1)], rows.data(), rows.size());
    }
    for (int n = 0; n < static_cast<int>(heights.size()); ++n)
      ASSERT_EQ(heights[n], Ramp(n % (size + 1), n / (size + 1))) << n;
  }
}

TEST(Protocol, AnotherVersionIsRefusedByNumber) {
  const TestWorld world;
  const grpc::Status status = Talk(world.Address(), {Hello(7)}).status;
  EXPECT_EQ(status.error_code(), grpc::FAILED_PRECONDITION);
  EXPECT_THAT(status.error_message(), HasSubstr("protocol version 7 and the daemon version 1"));
}

TEST(Protocol, ABadCommandEndsItsOwnCallAndNoOther) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(2, 2)).ok());
  const uint32_t pid = world.DaemonPid();
  const std::vector<std::pair<std::string, std::function<void(v1::Command&)>>> faults = {
      {"not finite", [](v1::Command& c) { c.mutable_viewers(0)->mutable_position()->set_x(NAN); }},
      {"not finite", [](v1::Command& c) { c.mutable_viewers(0)->mutable_velocity()->set_z(INFINITY); }},
      {"no memory could hold", [](v1::Command& c) { c.mutable_viewers(0)->set_distance(UINT32_MAX); }},
      {"must not be 0", [](v1::Command& c) { c.mutable_viewers(0)->set_id(0); }},
      {"Layer 9 does not exist", [](v1::Command& c) { c.mutable_resume()->add_layers(9); }},
      {"no kind 0", [](v1::Command& c) { c.mutable_resume()->add_held(); }},
      {"no kind 77", [](v1::Command& c) { c.add_released()->set_kind(static_cast<v1::Kind>(77)); }},
      {"concurrent loads", [](v1::Command& c) { c.mutable_settings()->set_concurrent_loads(65); }},
  };
  for (const auto& [cause, spoil] : faults) {
    v1::StreamRequest request = FirstCommand();
    spoil(*request.mutable_command());
    const grpc::Status status = Talk(world.Address(), {Hello(), request}).status;
    EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT);
    EXPECT_THAT(status.error_message(), HasSubstr(cause));
  }
  EXPECT_THAT(Talk(world.Address(), {FirstCommand()}).status.error_message(), HasSubstr("Hello"));
  EXPECT_TRUE(Talk(world.Address(), {Hello(), FirstCommand()}).status.ok());
  EXPECT_EQ(world.DaemonPid(), pid);
}

TEST(Protocol, AClientPastALimitIsToldWhichAndTheNextIsServed) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(50, 50)).ok());
  const uint32_t pid = world.DaemonPid();
  // Each sees all 2,500 regions.
  const auto crowd = [&](int viewers) {
    v1::StreamRequest request = FirstCommand();
    v1::Command& command = *request.mutable_command();
    command.mutable_pools(0)->set_slots(2500);
    command.mutable_viewers(0)->set_distance(50);
    for (int id = 2; id <= viewers; ++id) (*command.add_viewers() = command.viewers(0)).set_id(id);
    return Talk(world.Address(), {Hello(), request}).status;
  };
  EXPECT_THAT(crowd(20000).error_message(), HasSubstr("at most 8192 viewers"));
  EXPECT_THAT(crowd(4096).error_message(), HasSubstr("at most 8388608 items in range"));

  v1::StreamRequest large = Hello();
  large.mutable_hello()->set_name(std::string(4 << 20, 'x'));
  const Exchange refused = Talk(world.Address(), {large});
  EXPECT_EQ(refused.status.error_code(), grpc::RESOURCE_EXHAUSTED);
  EXPECT_THAT(refused.status.error_message(), HasSubstr("4194304"));

  EXPECT_TRUE(crowd(40).ok());
  EXPECT_EQ(world.DaemonPid(), pid);
}

// An edit that sends 1 MiB at a time.
class Upload {
 public:
  explicit Upload(const std::string& address) : stub_(v1::Edit::NewStub(OpenChannel(address))) {}

  Upload& Send(int mebibytes) {
    v1::ApplyRequest request;
    request.set_overlay("save");
    request.set_more(true);
    v1::Samples& samples = *request.add_changes()->mutable_write_samples()->mutable_samples();
    samples.mutable_layer()->set_name("height");
    samples.mutable_layer()->set_type(v1::SAMPLE_TYPE_FLOAT32);
    samples.mutable_rectangle()->set_width(512);
    samples.mutable_rectangle()->set_depth(512);
    samples.mutable_data()->resize(1 << 20);
    for (int sent = 0; sent < mebibytes; ++sent) writer_->Write(request);
    return *this;
  }

  grpc::Status Finish() {
    v1::ApplyRequest last;
    last.set_overlay("save");
    writer_->WriteLast(last, {});
    return writer_->Finish();
  }

 private:
  const std::unique_ptr<v1::Edit::Stub> stub_;
  grpc::ClientContext context_;
  v1::ApplyResponse response_;
  const std::unique_ptr<grpc::ClientWriter<v1::ApplyRequest>> writer_ = stub_->Apply(&context_, &response_);
};

TEST(Protocol, UploadsShareABoundedMemory) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(2, 2, 256)).ok());
  world.StopDaemon();
  const Process daemon({Program("vicinityd"), "--world", world.path(), "--upload-memory", "64"});
  ASSERT_TRUE(Eventually([&] { return FindDaemon(world.path()).has_value(); }));
  const std::string address = world.Address();

  const grpc::Status large = Upload(address).Send(65).Finish();
  EXPECT_EQ(large.error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(large.error_message(), HasSubstr("more than the 64.0 MiB of vicinityd --upload-memory"));

  // Flow control lets no more than a few of these wait unread.
  Upload slow(address);
  slow.Send(50);
  EXPECT_EQ(Upload(address).Send(50).Finish().error_code(), grpc::UNAVAILABLE);
  EXPECT_TRUE(Upload(address).Finish().ok());
  EXPECT_TRUE(slow.Finish().ok());
  EXPECT_TRUE(Upload(address).Send(50).Finish().ok());
}

TEST(Protocol, HealthSaysServing) {
  namespace health = grpc::health::v1;
  const TestWorld world;
  const auto response = CallOnce<health::HealthCheckResponse>(world.Address(), "/grpc.health.v1.Health/Check",
                                                              health::HealthCheckRequest());
  EXPECT_EQ(response.status(), health::HealthCheckResponse::SERVING);
}

TEST(Protocol, ReflectionListsAndDescribesEveryService) {
  namespace reflection = grpc::reflection::v1alpha;
  const TestWorld world;
  const auto ask = [&](const reflection::ServerReflectionRequest& request) {
    return CallOnce<reflection::ServerReflectionResponse>(
        world.Address(), "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", request);
  };
  reflection::ServerReflectionRequest request;
  request.set_list_services("");
  const std::string listed = ask(request).list_services_response().SerializeAsString();
  for (const std::string service : {"Stream", "Edit", "Inspect", "Maintain", "Survey", "Trace"}) {
    EXPECT_THAT(listed, HasSubstr("vicinity.v1." + service));
    request.set_file_containing_symbol("vicinity.v1." + service);
    const auto files = ask(request).file_descriptor_response().file_descriptor_proto();
    std::vector<google::protobuf::FileDescriptorProto> parsed(files.size());
    for (int index = 0; index < files.size(); ++index)
      ASSERT_TRUE(parsed[index].ParseFromString(files[index]));
    ASSERT_GE(parsed.size(), service == "Maintain" ? 1U : 3U);  // That one imports nothing.
    EXPECT_EQ(parsed[0].service(0).name(), service);
    for (const auto& file : parsed) {
      for (const std::string& imported : file.dependency())
        EXPECT_EQ(std::ranges::count(parsed, imported, &google::protobuf::FileDescriptorProto::name), 1)
            << imported;
    }
  }
}

}  // namespace
}  // namespace vicinity::test
