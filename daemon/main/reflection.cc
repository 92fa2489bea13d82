#include "daemon/main/reflection.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>

#include <deque>
#include <string>

namespace vicinity {
namespace {

// A FileDescriptorSet.
constexpr unsigned char kDescriptors[] = {
#include "descriptors.inc"
};

}  // namespace

// Lite messages do not register their descriptors (cmake/protos.cmake says why), so this does what the full
// runtime's generated code would.
void EnableReflection() {
  google::protobuf::FileDescriptorSet files;
  files.ParseFromArray(kDescriptors, sizeof(kDescriptors));
  static auto* const kept = new std::deque<std::string>;  // The pool points into these for good.
  for (const google::protobuf::FileDescriptorProto& file : files.file()) {
    const std::string& bytes = kept->emplace_back(file.SerializeAsString());
    google::protobuf::DescriptorPool::InternalAddGeneratedFile(bytes.data(), static_cast<int>(bytes.size()));
  }
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
}

}  // namespace vicinity
