#include "sdk/src/host.h"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <new>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/launcher.h"
#include "common/os.h"
#include "common/overlay_name.h"
#include "common/token.h"
#include "proto/convert.h"
#include "proto/object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::sdk {
namespace {

std::string Text(const char* text) { return text != nullptr ? text : ""; }

// The game may change its working directory before a daemon has to be started again.
std::string Absolute(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  return error ? path : absolute.string();
}

}  // namespace

void* HookedMemory::do_allocate(size_t bytes, size_t alignment) {
  if (hooks_.allocate == nullptr) return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  void* memory = hooks_.allocate(hooks_.user, bytes, alignment);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void HookedMemory::do_deallocate(void* memory, size_t bytes, size_t alignment) {
  if (hooks_.release == nullptr) return std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  hooks_.release(hooks_.user, memory, bytes);
}

Host::Host(const vic_client_options& options)
    : memory(options.allocator),
      pool_memory(options.pool_allocator.allocate != nullptr ? options.pool_allocator : options.allocator),
      world(Absolute(Text(options.world))),
      address(Text(options.address)),
      name(PlainText(options.name != nullptr ? options.name : "game", kMaxNameBytes)),
      writer(NewWriterId()),
      scratch(kScratchMark + absl::BytesToHexString(writer)),
      overlay(options.overlay != nullptr ? options.overlay : scratch),
      daemon_path(Absolute(Text(options.daemon_path))),
      all_layers(options.layers == nullptr),
      layers(options.layers, all_layers ? nullptr : options.layers + options.layer_count),
      row_alignment(options.row_alignment),
      retire_polls(options.retire_polls),
      decode_threads(options.decode_threads),
      max_pool_bytes(options.max_pool_bytes != 0 ? options.max_pool_bytes : os::PhysicalMemoryBytes()),
      log(options.log),
      thread_start(options.thread_start),
      user(options.user),
      holders(options.holders != 0),
      base(Absolute(Text(options.base))),
      token(Text(options.token)) {
  if (options.asset_tags != nullptr)
    asset_tags.emplace(options.asset_tags, options.asset_tags + options.asset_tag_count);
}

absl::Status Host::Validate(const vic_client_options& options) {
  const auto refuse = [](const auto&... parts) { return absl::InvalidArgumentError(absl::StrCat(parts...)); };
  if (Text(options.world).empty() == Text(options.address).empty())
    return refuse("Give either a world or an address.");
  if (!Text(options.address).empty()) VIC_RETURN_IF_ERROR(ValidateAddress(options.address));
  if (!Text(options.base).empty() && Text(options.world).empty())
    return refuse("A base needs a world to keep the saves in. At an address, the daemon chooses the base.");
  if (!Text(options.token).empty()) VIC_RETURN_IF_ERROR(ValidateToken(options.token));
  if (options.overlay != nullptr) VIC_RETURN_IF_ERROR(ValidateOverlayName(options.overlay));
  if (options.viewer_count > kMaxViewers)
    return refuse("viewer_count is at most ", kMaxViewers, ", not ", options.viewer_count, ".");
  if (!std::has_single_bit(options.row_alignment) || options.row_alignment > 4096) {
    return refuse("row_alignment must be a power of two up to 4096, not ", options.row_alignment, ".");
  }
  if (options.decode_threads < 1 || options.decode_threads > 8)
    return refuse("decode_threads must be from 1 to 8, not ", options.decode_threads, ".");
  if (options.retire_polls > 1000)
    return refuse("retire_polls is at most 1000, not ", options.retire_polls, ".");
  for (const vic_allocator& hooks : {options.allocator, options.pool_allocator}) {
    if ((hooks.allocate == nullptr) != (hooks.release == nullptr))
      return refuse("An allocator needs both allocate and release.");
  }
  if (options.layer_count > (options.layers != nullptr ? kMaxLayers : 0)) {
    return refuse("layer_count must be the number of names in layers, at most ", kMaxLayers, ".");
  }
  if (options.asset_tag_count > (options.asset_tags != nullptr ? kMaxTags : 0))
    return refuse("asset_tag_count must be the number of names in asset_tags, at most ", kMaxTags, ".");
  for (uint32_t i = 0; i < options.asset_tag_count; ++i)
    VIC_RETURN_IF_ERROR(ValidateObjectName(Text(options.asset_tags[i]), "An asset tag"));
  for (uint32_t i = 0; i < options.layer_count; ++i) {
    if (options.layers[i] == nullptr) return refuse("layers[", i, "] is NULL.");
    const std::string layer = options.layers[i];
    if (std::count(options.layers, options.layers + i, layer) > 0)
      return refuse("Layer \"", PlainText(layer), "\" is named twice.");
  }
  return absl::OkStatus();
}

void Host::Log(uint32_t level, const std::string& message) const {
  if (log != nullptr) log(user, level, message.c_str());
}

void Host::ThreadStarted(const char* thread_name) const {
  os::NameThread(thread_name);
  if (thread_start != nullptr) thread_start(user, thread_name);
}

vic_result ToResult(absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kOk:
      return VIC_OK;
    case absl::StatusCode::kAborted:
      return VIC_ERROR_CONFLICT;
    case absl::StatusCode::kAlreadyExists:
      return VIC_ERROR_EXISTS;
    case absl::StatusCode::kInvalidArgument:
    case absl::StatusCode::kOutOfRange:
      return VIC_ERROR_INVALID_ARGUMENT;
    case absl::StatusCode::kResourceExhausted:
      return VIC_ERROR_OUT_OF_MEMORY;
    case absl::StatusCode::kNotFound:
      return VIC_ERROR_NOT_FOUND;
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kCancelled:
      return VIC_ERROR_UNAVAILABLE;
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kPermissionDenied:
    case absl::StatusCode::kUnauthenticated:
    case absl::StatusCode::kUnimplemented:
      return VIC_ERROR_REFUSED;
    case absl::StatusCode::kDataLoss:
      return VIC_ERROR_DATA_LOSS;
    default:
      return VIC_ERROR_INTERNAL;
  }
}

}  // namespace vicinity::sdk
