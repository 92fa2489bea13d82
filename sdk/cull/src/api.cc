// cull.h: checks arguments, and hands them on.
#include <atomic>
#include <cstring>

#include "sdk/cull/src/follow.h"
#include "sdk/cull/src/queries.h"
#include "sdk/cull/src/view.h"

namespace culling = vicinity::culling;

struct vic_cull_scene {
  explicit vic_cull_scene(const vic_cull_scene_options& options) : impl(options) {}

  vic_result Report(const culling::Outcome& outcome) const {
    if (!outcome.ok()) error.store(outcome.message, std::memory_order_relaxed);
    return outcome.code;
  }

  culling::Scene impl;
  mutable std::atomic<const char*> error = "";
};

struct vic_cull_view {
  vic_cull_view(const vic_cull_scene& owner, const vic_cull_view_options& options)
      : scene(owner), impl(owner.impl, options) {}

  const vic_cull_scene& scene;
  culling::View impl;
};

namespace {

using culling::Invalid;
using culling::Outcome;

constexpr Outcome kBadArgument = {VIC_ERROR_INVALID_ARGUMENT,
                                  "An argument is NULL, or its `size` is not set."};

constexpr vic_cull_scene_options kSceneDefaults = {.batch_slots = 16384,
                                                   .object_slots = 16384,
                                                   .region_slots = 16384,
                                                   .max_instances = 1 << 22,
                                                   .max_meshes = 8192,
                                                   .max_triangles = 1 << 20,
                                                   .leaf_size = 16,
                                                   .object_margin = 1};
constexpr vic_cull_view_options kViewDefaults = {.culling = VIC_CULL_PER_NODE,
                                                 .lod = VIC_CULL_PER_NODE,
                                                 .group_size = 64,
                                                 .lod_interval = 2,
                                                 .lod_hysteresis = 0.1,
                                                 .max_draws = 16384,
                                                 .max_ranges = 131072};
constexpr vic_cull_camera kCameraDefaults = {.lod_scale = 1};

template <typename T>
bool Sized(const T* value) {
  return value != nullptr && value->size > sizeof(value->size);
}

template <typename T>
T Read(const T* given, T defaults = {}) {
  if (given == nullptr) return defaults;
  if (given->size >= sizeof(T)) return *given;
  std::memcpy(&defaults, given, given->size);
  return defaults;
}

template <typename T>
void Write(T value, T* out, size_t size) {
  if (out == nullptr) return;
  value.size = static_cast<uint32_t>(size);
  std::memcpy(out, &value, std::min(size, sizeof(T)));
}

template <typename T>
void Destroy(T* handle) {
  if (handle == nullptr) return;
  const culling::Memory memory(handle->impl.memory().allocator());
  handle->~T();
  memory.Release(handle, sizeof(T));
}

// Null if there is no memory for it, or for anything that it reserves.
template <typename T, typename... Arguments>
T* Create(const vic_allocator& allocator, const Arguments&... arguments) {
  void* const memory = culling::Memory(allocator).Allocate(sizeof(T));
  if (memory == nullptr) return nullptr;
  T* const handle = new (memory) T(arguments...);
  if (!handle->impl.memory().failed()) return handle;
  Destroy(handle);
  return nullptr;
}

Outcome Check(const vic_cull_scene_options& options) {
  if (std::max({options.batch_slots, options.object_slots, options.region_slots, options.max_meshes}) >
      1 << 24)
    return Invalid("batch_slots, object_slots, region_slots and max_meshes must be at most 2^24.");
  if (std::max(options.max_instances, options.max_triangles) > 1 << 30)
    return Invalid("max_instances and max_triangles must be at most 2^30.");
  if (options.leaf_size == 0 || options.leaf_size % culling::kLanes != 0 || options.leaf_size > 1024)
    return Invalid("leaf_size must be a multiple of 8, from 8 to 1024.");
  if (!(options.object_margin >= 0 && options.object_margin <= 1e9))
    return Invalid("object_margin must be from 0 to 1e9 metres.");
  if ((options.allocator.allocate == nullptr) != (options.allocator.release == nullptr))
    return Invalid("The allocator needs both `allocate` and `release`, or neither.");
  return {};
}

Outcome Check(const vic_cull_view_options& options) {
  if (std::max(options.culling, options.lod) > VIC_CULL_PER_OBJECT)
    return Invalid("`culling` and `lod` must be VIC_CULL_OFF, VIC_CULL_PER_NODE or VIC_CULL_PER_OBJECT.");
  if (!(options.group_extent >= 0 && options.lod_interval >= 0))
    return Invalid("group_extent and lod_interval must be at least 0.");
  if (!(options.lod_hysteresis >= 0 && options.lod_hysteresis <= 1))
    return Invalid("lod_hysteresis must be from 0 to 1.");
  if (options.max_draws > 1 << 24 || options.max_ranges > 1 << 28)
    return Invalid("max_draws must be at most 2^24, and max_ranges at most 2^28.");
  return {};
}

Outcome Check(const vic_cull_camera& camera) {
  if (camera.plane_count > VIC_CULL_MAX_PLANES) return Invalid("plane_count is above VIC_CULL_MAX_PLANES.");
  if (!culling::IsSane(culling::ToVector(camera.origin)) || !culling::IsSane(culling::ToVector(camera.eye)))
    return Invalid("The camera's origin or eye is not finite.");
  for (const auto& plane : std::span(camera.planes, camera.plane_count)) {
    if (!std::isfinite(plane[0] + plane[1] + plane[2] + plane[3]))
      return Invalid("A plane of the camera is not finite.");
  }
  if (!(camera.lod_scale > 0 && std::isfinite(camera.lod_scale)))
    return Invalid("lod_scale must be finite and above 0.");
  return {};
}

Outcome CreateScene(const vic_cull_scene_options* given, vic_cull_scene** scene) {
  if (scene == nullptr) return kBadArgument;
  *scene = nullptr;
  if (given != nullptr && !Sized(given)) return kBadArgument;
  const vic_cull_scene_options options = Read(given, kSceneDefaults);
  if (const Outcome checked = Check(options); !checked.ok()) return checked;
  *scene = Create<vic_cull_scene>(options.allocator, options);
  if (*scene != nullptr) return {};
  return culling::Full("There is no memory for the scene. Lower max_instances or max_triangles.");
}

}  // namespace

void vic_cull_default_scene_options(vic_cull_scene_options* options, size_t size) {
  Write(kSceneDefaults, options, size);
}

void vic_cull_default_view_options(vic_cull_view_options* options, size_t size) {
  Write(kViewDefaults, options, size);
}

void vic_cull_default_camera(vic_cull_camera* camera, size_t size) { Write(kCameraDefaults, camera, size); }

vic_result vic_cull_create_scene(const vic_cull_scene_options* options, vic_cull_scene** scene,
                                 const char** message) {
  const Outcome outcome = CreateScene(options, scene);
  if (message != nullptr) *message = outcome.message;
  return outcome.code;
}

void vic_cull_destroy_scene(vic_cull_scene* scene) { Destroy(scene); }

const char* vic_cull_last_error(const vic_cull_scene* scene) {
  return scene == nullptr ? "The scene is NULL." : scene->error.load(std::memory_order_relaxed);
}

vic_result vic_cull_apply(vic_cull_scene* scene, const vic_client* client, const vic_event* events,
                          size_t count) {
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (client == nullptr || (events == nullptr && count > 0)) return scene->Report(kBadArgument);
  return scene->Report(culling::Follow(client, {events, count}, scene->impl));
}

vic_result vic_cull_put_batch(vic_cull_scene* scene, uint32_t slot, const vic_batch* batch) {
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  return scene->Report(Sized(batch) ? scene->impl.PutBatch(slot, Read(batch)) : kBadArgument);
}

vic_result vic_cull_show_batch(vic_cull_scene* scene, uint32_t slot, int shown) {
  return scene == nullptr ? VIC_ERROR_INVALID_ARGUMENT
                          : scene->Report(scene->impl.ShowBatch(slot, shown != 0));
}

void vic_cull_remove_batch(vic_cull_scene* scene, uint32_t slot) {
  if (scene != nullptr) scene->impl.RemoveBatch(slot);
}

vic_result vic_cull_put_mesh(vic_cull_scene* scene, vic_id id, const vic_asset* mesh) {
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  return scene->Report(Sized(mesh) ? scene->impl.meshes().Put(id, Read(mesh)) : kBadArgument);
}

void vic_cull_remove_mesh(vic_cull_scene* scene, vic_id id) {
  if (scene != nullptr) scene->impl.meshes().Remove(id);
}

vic_result vic_cull_put_object(vic_cull_scene* scene, uint32_t slot, const vic_cull_object* object) {
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  return scene->Report(Sized(object) ? scene->impl.PutObject(slot, Read(object)) : kBadArgument);
}

void vic_cull_remove_object(vic_cull_scene* scene, uint32_t slot) {
  if (scene != nullptr) scene->impl.RemoveObject(slot);
}

vic_result vic_cull_set_terrain(vic_cull_scene* scene, const vic_terrain* terrain) {
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (terrain != nullptr && !Sized(terrain)) return scene->Report(kBadArgument);
  const vic_terrain whole = Read(terrain);
  return scene->Report(scene->impl.terrain().Set(terrain == nullptr ? nullptr : &whole));
}

vic_result vic_cull_put_region(vic_cull_scene* scene, uint32_t slot, const vic_region* region) {
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  return scene->Report(Sized(region) ? scene->impl.terrain().Put(slot, Read(region)) : kBadArgument);
}

void vic_cull_remove_region(vic_cull_scene* scene, uint32_t slot) {
  if (scene != nullptr) scene->impl.terrain().Remove(slot);
}

vic_result vic_cull_get_stats(const vic_cull_scene* scene, vic_cull_stats* stats) {
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (!Sized(stats)) return scene->Report(kBadArgument);
  Write(scene->impl.stats(), stats, stats->size);
  return VIC_OK;
}

void vic_cull_set_frustum(vic_cull_camera* camera, const float view_projection[16], int zero_to_one) {
  if (camera == nullptr || view_projection == nullptr) return;
  camera->plane_count = 6;
  for (int column = 0; column < 4; ++column) {
    const double w = view_projection[4 * column + 3];
    for (int row = 0; row < 3; ++row) {
      const double term = view_projection[4 * column + row];
      camera->planes[2 * row][column] = row == 2 && zero_to_one != 0 ? term : w + term;
      camera->planes[2 * row + 1][column] = w - term;
    }
  }
}

vic_result vic_cull_create_view(const vic_cull_scene* scene, const vic_cull_view_options* options,
                                vic_cull_view** view) {
  if (view != nullptr) *view = nullptr;
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (view == nullptr || (options != nullptr && !Sized(options))) return scene->Report(kBadArgument);
  const vic_cull_view_options whole = Read(options, kViewDefaults);
  if (const Outcome checked = Check(whole); !checked.ok()) return scene->Report(checked);
  *view = Create<vic_cull_view>(scene->impl.memory().allocator(), *scene, whole);
  if (*view != nullptr) return VIC_OK;
  return scene->Report(culling::Full("There is no memory for the view. Lower max_draws or max_ranges."));
}

void vic_cull_destroy_view(vic_cull_view* view) { Destroy(view); }

vic_result vic_cull_run(vic_cull_view* view, const vic_cull_camera* camera, vic_cull_frame* frame) {
  if (view == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (!Sized(camera) || !Sized(frame)) return view->scene.Report(kBadArgument);
  const vic_cull_camera whole = Read(camera, kCameraDefaults);
  if (const Outcome checked = Check(whole); !checked.ok()) return view->scene.Report(checked);
  vic_cull_frame result{};
  const Outcome outcome = view->impl.Run(whole, result);
  Write(result, frame, frame->size);
  return view->scene.Report(outcome);
}

vic_result vic_cull_cast(const vic_cull_scene* scene, const vic_cull_ray* ray, vic_cull_hit* hit) {
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (!Sized(ray) || hit == nullptr) return scene->Report(kBadArgument);
  return scene->Report(culling::Cast(scene->impl, Read(ray), *hit));
}

vic_result vic_cull_overlap(const vic_cull_scene* scene, const vic_cull_shape* shape, vic_cull_hit* hits,
                            size_t capacity, size_t* count) {
  if (scene == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (!Sized(shape) || count == nullptr || (hits == nullptr && capacity > 0))
    return scene->Report(kBadArgument);
  return scene->Report(culling::Overlap(scene->impl, Read(shape), {hits, capacity}, *count));
}
