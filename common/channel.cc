#include "common/channel.h"

#include <grpc/grpc.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>

#include <mutex>

namespace vicinity {

void KeepGrpcRunning() {
  static std::once_flag once;
  std::call_once(once, grpc_init);
}

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address, bool any_size) {
  KeepGrpcRunning();
  grpc::ChannelArguments arguments;
  if (any_size) arguments.SetMaxReceiveMessageSize(-1);
  // A shared connection would also share its back-off after a daemon's death, and its flow control.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  // A fixed window bounds the bytes under way, which nothing urgent can overtake.
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 2 << 20);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_FRAME_SIZE, 2 << 20);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

}  // namespace vicinity
