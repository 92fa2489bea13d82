// The daemon as a stock gRPC client sees it, without the SDK.
#include <gmock/gmock.h>
#include <google/protobuf/descriptor.pb.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "common/channel.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1alpha/reflection.pb.h"
#include "tests/support/test_world.h"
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
  for (const std::string service : {"Stream", "Edit", "Inspect", "Survey", "Trace"}) {
    EXPECT_THAT(listed, HasSubstr("vicinity.v1." + service));
    request.set_file_containing_symbol("vicinity.v1." + service);
    const auto files = ask(request).file_descriptor_response().file_descriptor_proto();
    std::vector<google::protobuf::FileDescriptorProto> parsed(files.size());
    for (int index = 0; index < files.size(); ++index)
      ASSERT_TRUE(parsed[index].ParseFromString(files[index]));
    ASSERT_GE(parsed.size(), 3U);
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
