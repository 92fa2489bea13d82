// The C++20 layer over the option structs. vicinity.hpp includes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vicinity/object.hpp"
#include "vicinity/vicinity.h"

namespace vicinity {

enum class Shape : uint32_t { kSquare = VIC_SHAPE_SQUARE, kCircle };
enum class Streaming : uint32_t { kOn = VIC_STREAMING_ON, kOff, kPaused };
enum class Mode : uint32_t { kDisk = VIC_MODE_DISK, kRam };

namespace detail {

inline vic_viewer_settings ViewerDefaults() { return Defaults(vic_default_viewer_settings); }
inline vic_settings SettingsDefaults() { return Defaults(vic_default_settings); }
inline vic_client_options ClientDefaults() { return Defaults(vic_default_client_options); }

}  // namespace detail

struct ViewerSettings {
  uint32_t distance = detail::ViewerDefaults().distance;
  Shape shape = Shape::kSquare;
  uint32_t hysteresis = detail::ViewerDefaults().hysteresis;
  uint32_t levels = 0;
  double required_radius = detail::ViewerDefaults().required_radius;
  double lookahead_seconds = detail::ViewerDefaults().lookahead_seconds;
  bool opens_areas = true;
  double lod_scale = 1;
  double lod_interval = detail::ViewerDefaults().lod_interval;
  double lod_hysteresis = detail::ViewerDefaults().lod_hysteresis;

  vic_viewer_settings ToC() const {
    return {sizeof(vic_viewer_settings),
            distance,
            static_cast<uint32_t>(shape),
            hysteresis,
            levels,
            opens_areas ? 1U : 0U,
            required_radius,
            lookahead_seconds,
            lod_scale,
            lod_interval,
            lod_hysteresis};
  }
};

struct Settings {
  Streaming streaming = Streaming::kOn;
  Mode mode = Mode::kDisk;
  uint32_t region_slots = 0;
  uint32_t concurrent_loads = detail::SettingsDefaults().concurrent_loads;
  uint32_t loads_per_poll = detail::SettingsDefaults().loads_per_poll;
  uint32_t events_per_poll = detail::SettingsDefaults().events_per_poll;
  uint32_t object_slots = detail::SettingsDefaults().object_slots;
  uint64_t bytes_per_poll = detail::SettingsDefaults().bytes_per_poll;
  uint64_t ram_bytes = detail::SettingsDefaults().ram_bytes;
  uint64_t object_bytes = 0;
  uint32_t area_slots = detail::SettingsDefaults().area_slots;
  uint32_t batch_slots = detail::SettingsDefaults().batch_slots;
  uint32_t asset_slots = detail::SettingsDefaults().asset_slots;
  uint32_t max_region_slots = 0;
  uint64_t asset_bytes = detail::SettingsDefaults().asset_bytes;
  uint64_t batch_bytes = detail::SettingsDefaults().batch_bytes;

  vic_settings ToC() const {
    return {sizeof(vic_settings),
            static_cast<uint32_t>(streaming),
            static_cast<uint32_t>(mode),
            region_slots,
            concurrent_loads,
            loads_per_poll,
            events_per_poll,
            object_slots,
            bytes_per_poll,
            ram_bytes,
            object_bytes,
            area_slots,
            batch_slots,
            asset_slots,
            max_region_slots,
            asset_bytes,
            batch_bytes};
  }
};

struct ClientOptions {
  std::string world{};
  std::string address{};
  std::string name{};
  std::string overlay{};  // Empty is a scratch one.
  std::string daemon_path{};
  std::vector<std::string> layers{};  // Empty is all.
  uint32_t viewer_count = 1;
  ViewerSettings viewer{};
  Settings settings{};
  uint32_t row_alignment = 1;
  uint32_t retire_polls = detail::ClientDefaults().retire_polls;
  uint32_t decode_threads = detail::ClientDefaults().decode_threads;
  uint64_t max_pool_bytes = 0;
  vic_allocator allocator{};
  vic_allocator pool_allocator{};
  void (*log)(void* user, uint32_t level, const char* message) = nullptr;
  void (*thread_start)(void* user, const char* name) = nullptr;
  void* user = nullptr;
  bool holders = true;
  std::optional<std::vector<std::string>> asset_tags{};  // Without a value, all.
  std::string base{};
  std::string token{};
};

}  // namespace vicinity
