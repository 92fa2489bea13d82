// The C++20 layer over cull.h: ownership, spans and defaults. Header-only; it throws nothing of its own.
// Fields, thread rules and lifetimes are those of the C functions and structs that it wraps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "vicinity/cull.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::cull {

struct SceneOptions : vic_cull_scene_options {
  SceneOptions() { vic_cull_default_scene_options(this, sizeof(*this)); }
};

struct ViewOptions : vic_cull_view_options {
  ViewOptions() { vic_cull_default_view_options(this, sizeof(*this)); }
};

struct Camera : vic_cull_camera {
  Camera() { vic_cull_default_camera(this, sizeof(*this)); }
  void SetFrustum(const float* view_projection, bool zero_to_one = false) {
    vic_cull_set_frustum(this, view_projection, zero_to_one ? 1 : 0);
  }
};

inline std::span<const vic_cull_range> RangesOf(const vic_cull_draw& draw) {
  return {draw.ranges, draw.range_count};
}

struct Frame : vic_cull_frame {
  std::span<const vic_cull_draw> draws() const { return {vic_cull_frame::draws, draw_count}; }
  std::span<const vic_cull_change> changes() const { return {vic_cull_frame::changes, change_count}; }

  Status status;
};

// False if the ray hit nothing or was refused.
struct Hit : vic_cull_hit {
  explicit operator bool() const { return kind != 0; }

  Status status;
};

struct Overlaps {
  std::span<vic_cull_hit> hits;  // Those that fitted.
  size_t count = 0;
  Status status;
};

class Scene {
 public:
  explicit Scene(const SceneOptions& options = {}) {
    vic_cull_scene* scene = nullptr;
    status_.code = vic_cull_create_scene(&options, &scene, &status_.message);
    scene_.reset(scene);
  }

  // False if it could not be created; status() then says why.
  explicit operator bool() const { return scene_ != nullptr; }
  Status status() const { return status_; }
  vic_cull_scene* handle() const { return scene_.get(); }

  Status Apply(const Client& client, std::span<const Event> events) {
    return Check(vic_cull_apply(handle(), client.handle(), events.data(), events.size()));
  }

  // These set the `size` of what they are given.
  Status PutBatch(uint32_t slot, vic_batch batch) {
    return Check(vic_cull_put_batch(handle(), slot, Sized(batch)));
  }
  Status PutMesh(const Id& id, vic_asset mesh) { return Check(vic_cull_put_mesh(handle(), id, Sized(mesh))); }
  Status PutObject(uint32_t slot, vic_cull_object object) {
    return Check(vic_cull_put_object(handle(), slot, Sized(object)));
  }
  Status SetTerrain(vic_terrain terrain) { return Check(vic_cull_set_terrain(handle(), Sized(terrain))); }
  Status PutRegion(uint32_t slot, vic_region region) {
    return Check(vic_cull_put_region(handle(), slot, Sized(region)));
  }
  Hit Cast(vic_cull_ray ray) const {
    Hit hit{};
    hit.status = Check(vic_cull_cast(handle(), Sized(ray), &hit));
    return hit;
  }
  Overlaps Overlap(vic_cull_shape shape, std::span<vic_cull_hit> room) const {
    size_t count = 0;
    const Status status = Check(vic_cull_overlap(handle(), Sized(shape), room.data(), room.size(), &count));
    return {room.first(count < room.size() ? count : room.size()), count, status};
  }

  Status ShowBatch(uint32_t slot, bool shown) {
    return Check(vic_cull_show_batch(handle(), slot, shown ? 1 : 0));
  }
  void RemoveBatch(uint32_t slot) { vic_cull_remove_batch(handle(), slot); }
  void RemoveMesh(const Id& id) { vic_cull_remove_mesh(handle(), id); }
  void RemoveObject(uint32_t slot) { vic_cull_remove_object(handle(), slot); }
  void RemoveRegion(uint32_t slot) { vic_cull_remove_region(handle(), slot); }

  vic_cull_stats stats() const {
    return detail::Get<vic_cull_stats>(vic_cull_get_stats, handle()).value_or(vic_cull_stats{});
  }

 private:
  template <typename T>
  static const T* Sized(T& value) {
    value.size = sizeof(T);
    return &value;
  }
  Status Check(vic_result code) const { return {code, code == VIC_OK ? "" : vic_cull_last_error(handle())}; }

  std::unique_ptr<vic_cull_scene, void (*)(vic_cull_scene*)> scene_{nullptr, vic_cull_destroy_scene};
  Status status_;
};

// It must not outlive its scene.
class View {
 public:
  explicit View(const Scene& scene, const ViewOptions& options = {}) : scene_(scene.handle()) {
    vic_cull_view* view = nullptr;
    status_ = Check(vic_cull_create_view(scene_, &options, &view));
    view_.reset(view);
  }

  // False if it could not be created; status() then says why.
  explicit operator bool() const { return view_ != nullptr; }
  Status status() const { return status_; }
  vic_cull_view* handle() const { return view_.get(); }

  Frame Run(const Camera& camera) {
    Frame frame{};
    frame.size = sizeof(vic_cull_frame);
    frame.status = view_ == nullptr ? status_ : Check(vic_cull_run(handle(), &camera, &frame));
    return frame;
  }

 private:
  Status Check(vic_result code) const { return {code, code == VIC_OK ? "" : vic_cull_last_error(scene_)}; }

  const vic_cull_scene* scene_;
  std::unique_ptr<vic_cull_view, void (*)(vic_cull_view*)> view_{nullptr, vic_cull_destroy_view};
  Status status_;
};

}  // namespace vicinity::cull
