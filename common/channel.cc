#include "common/channel.h"

#include <grpc/grpc.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>
#include <grpcpp/support/client_interceptor.h>

#include <mutex>

#include "common/token.h"

namespace vicinity {
namespace {

using grpc::experimental::ClientInterceptorFactoryInterface;
using grpc::experimental::Interceptor;

// gRPC's own call credentials would demand an encrypted channel.
class TokenSender final : public Interceptor {
 public:
  explicit TokenSender(std::string token) : token_(std::move(token)) {}

  void Intercept(grpc::experimental::InterceptorBatchMethods* methods) override {
    // A thread that cancels the call comes here too, and has no business with the token.
    if (methods->QueryInterceptionHookPoint(
            grpc::experimental::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA) &&
        !token_.empty())
      methods->GetSendInitialMetadata()->emplace(kTokenKey, kTokenPrefix + token_);
    methods->Proceed();
  }

 private:
  const std::string token_;
};

class TokenSenders final : public ClientInterceptorFactoryInterface {
 public:
  TokenSenders(std::string address, std::string token)
      : address_(std::move(address)), token_(std::move(token)) {}

  // The channel outlives a daemon, and the next one has another token.
  Interceptor* CreateClientInterceptor(grpc::experimental::ClientRpcInfo* /*call*/) override {
    return new TokenSender(token_.empty() ? FindToken(address_).value_or("") : token_);
  }

 private:
  const std::string address_;
  const std::string token_;
};

}  // namespace

void KeepGrpcRunning() {
  static std::once_flag once;
  std::call_once(once, grpc_init);
}

std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address, bool any_size,
                                           const std::string& token) {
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
  std::vector<std::unique_ptr<ClientInterceptorFactoryInterface>> interceptors;
  if (!address.starts_with("unix:")) interceptors.push_back(std::make_unique<TokenSenders>(address, token));
  return grpc::experimental::CreateCustomChannelWithInterceptors(address, grpc::InsecureChannelCredentials(),
                                                                 arguments, std::move(interceptors));
}

}  // namespace vicinity
