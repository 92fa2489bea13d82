/* Culling, LODs, rays and overlaps for what a game holds: strict C99. docs/culling.md is the guide.
 *
 * Threads    Every function states one of these rules:
 *              Any     any thread, at any time.
 *              Change  from any thread, but alongside no other call on the scene or its views.
 *              Read    from any thread, alongside other Read calls. One at a time for each view.
 *            Only the functions that create and destroy use the allocator. None waits or does I/O.
 * Data       A scene copies the structs that it is given, but not what they point at: instances, runs, LODs,
 *            primitives, vertices and heights. Those must stay intact for every Read call until their slot or
 *            mesh is replaced or removed. See vic_cull_apply() for data that a client owns.
 * Errors     A call that fails changes nothing unless stated, returns a code and leaves a message. Messages
 *            are constants, which last for as long as the library is loaded.
 * Structs    As in vicinity.h.
 */
#ifndef VICINITY_CULL_H
#define VICINITY_CULL_H

#include "vicinity/vicinity.h"

#ifdef __cplusplus
extern "C" {
#endif

#define VIC_CULL_MAX_PLANES 8
#define VIC_CULL_MAX_LODS 16

typedef struct vic_cull_scene vic_cull_scene;
typedef struct vic_cull_view vic_cull_view;

/* What a draw or a hit is of. The first three are numbered by the slots of batches. */
enum {
  VIC_CULL_INSTANCED = 1,
  VIC_CULL_MERGED = 2,
  VIC_CULL_STAND_IN = 4,
  VIC_CULL_OBJECT = 8,
  VIC_CULL_TERRAIN = 16
};

/* ---- Scenes ---- */

typedef struct vic_cull_scene_options {
  uint32_t size;
  /* Slot numbers are below these. Each is up to 2^24, and 16384 by default. */
  uint32_t batch_slots, object_slots, region_slots;
  uint32_t max_instances; /* In all batches, hidden ones too; a run counts as 8. Up to 2^30. Default 2^22. */
  uint32_t max_meshes;    /* Up to 2^24. Default 8192. */
  /* Triangles that get a tree, up to 2^30. A mesh that finds no room is searched from end to end. Default
   * 2^20.
   */
  uint32_t max_triangles;
  uint32_t leaf_size;   /* The most instances in a leaf: a multiple of 8, up to 1024. Default 16. */
  double object_margin; /* Metres that an object may move before its place in the tree changes. Default 1. */
  vic_allocator allocator; /* For the scene and its views. Default: the C heap. */
} vic_cull_scene_options;

/* Fills a struct with the defaults; `size` is its sizeof. Any. */
VIC_API void vic_cull_default_scene_options(vic_cull_scene_options* options, size_t size);

/* Reserves all that the scene will need. `options` and `message` may be NULL. Any. */
VIC_API vic_result vic_cull_create_scene(const vic_cull_scene_options* options, vic_cull_scene** scene,
                                         const char** message);
/* Destroy its views first. NULL is allowed. Change. */
VIC_API void vic_cull_destroy_scene(vic_cull_scene* scene);
/* Why the last failed call on the scene or on one of its views failed, on whichever thread. Any. */
VIC_API const char* vic_cull_last_error(const vic_cull_scene* scene);

/* Applies one poll: batches, stand-ins, meshes, objects that have a mesh, and terrain. Give it every poll
 * from the client's first, each before the next is made. It keeps no reference to the client.
 *
 * The scene then points into the client's pools. Read calls may run alongside any call on the client but
 * vic_close(), and may go on for `retire_polls` polls after the last one applied.
 *
 * An item that does not fit is left out. The other events are still applied, and the first error is returned.
 * Change, and Read for the client. */
VIC_API vic_result vic_cull_apply(vic_cull_scene* scene, const vic_client* client, const vic_event* events,
                                  size_t count);

/* The calls that it makes, for content that comes from elsewhere. Removing what is not there does nothing.
 * All are Change. */

/* Adds or replaces a batch, shown if `batch->shown` is. A stand-in's mesh must be in the scene. */
VIC_API vic_result vic_cull_put_batch(vic_cull_scene* scene, uint32_t slot, const vic_batch* batch);
/* A hidden batch is neither drawn nor hit. VIC_ERROR_NOT_FOUND if the slot is empty. */
VIC_API vic_result vic_cull_show_batch(vic_cull_scene* scene, uint32_t slot, int shown);
VIC_API void vic_cull_remove_batch(vic_cull_scene* scene, uint32_t slot);

/* Adds or replaces a VIC_ASSET_MESH. Instances need theirs only for queries down to triangles, which miss
 * them without it. */
VIC_API vic_result vic_cull_put_mesh(vic_cull_scene* scene, vic_id id, const vic_asset* mesh);
VIC_API void vic_cull_remove_mesh(vic_cull_scene* scene, vic_id id);

/* A vertex v of its mesh is at position + orientation * (basis * v). */
typedef struct vic_cull_object {
  uint32_t size;
  float basis[9]; /* Three columns. All zero is none. */
  vic_id id;      /* Reported in hits. */
  vic_id mesh;    /* It must be in the scene. */
  vic_vec3 position;
  vic_quat orientation;
} vic_cull_object;

/* Adds, replaces or moves an object. */
VIC_API vic_result vic_cull_put_object(vic_cull_scene* scene, uint32_t slot, const vic_cull_object* object);
VIC_API void vic_cull_remove_object(vic_cull_scene* scene, uint32_t slot);

/* Reads `region_size`, the origin, the spacing, and X and Z of `min` and `max`. NULL is no terrain. */
VIC_API vic_result vic_cull_set_terrain(vic_cull_scene* scene, const vic_terrain* terrain);
/* Adds or replaces a region of that terrain. Reads `id`, `side`, `heights`, `height_pitch`, the height range
 * and `error`. */
VIC_API vic_result vic_cull_put_region(vic_cull_scene* scene, uint32_t slot, const vic_region* region);
VIC_API void vic_cull_remove_region(vic_cull_scene* scene, uint32_t slot);

typedef struct vic_cull_stats {
  uint32_t size;
  uint32_t batches, objects, regions, meshes;
  uint32_t instances, triangles; /* What counts against max_instances and max_triangles. */
  uint32_t reserved;
  uint64_t reserved_bytes; /* Without its views. Pages are touched only as they are first needed. */
  uint64_t tree_writes;    /* Nodes above batches and objects that were fitted anew, since it was created. */
} vic_cull_stats;

/* Read. */
VIC_API vic_result vic_cull_get_stats(const vic_cull_scene* scene, vic_cull_stats* stats);

/* ---- Views: one for each camera ---- */

enum {
  VIC_CULL_OFF = 0,       /* All is in view; or all is at its batch's LOD, however far away. */
  VIC_CULL_PER_NODE = 1,  /* One decision for each group of instances, by its bounds. */
  VIC_CULL_PER_OBJECT = 2 /* One for each instance. */
};

typedef struct vic_cull_view_options {
  uint32_t size;
  uint32_t culling, lod; /* VIC_CULL_OFF or VIC_CULL_PER_. Both default to per node. */
  /* A group is a leaf, a node of at most `group_size` instances, or one that is less than `group_extent`
   * metres long on every axis. The defaults are 64 and 0. */
  uint32_t group_size;
  double group_extent;
  double lod_interval;   /* Metres that the eye moves before LODs are chosen again. Default 2. */
  double lod_hysteresis; /* An LOD is kept until it is this share further away, up to 1. Default 0.1. */
  uint32_t max_draws;    /* In a frame, up to 2^24. Default 16384. */
  uint32_t max_ranges;   /* In a frame, up to 2^28. Default 131072. */
  /* Replaces the straight-line distance; NULL by default. The box is relative to the eye. Set `nearest` to
   * its distance, and `farthest` to at least that of any box within it. No box within it may be nearer. It
   * runs inside vic_cull_run(). */
  void (*measure)(void* user, const float min[3], const float max[3], float* nearest, float* farthest);
  void* user;
} vic_cull_view_options;

typedef struct vic_cull_camera {
  uint32_t size;
  uint32_t plane_count; /* Default 0. */
  vic_vec3 origin;      /* World metres. The planes and the results are relative to it. */
  vic_vec3 eye;         /* World metres. LODs are measured from here. */
  /* A point is in view if a x + b y + c z + d >= 0 for every plane (a, b, c, d). They need not be normalised.
   */
  double planes[VIC_CULL_MAX_PLANES][4];
  double lod_scale;     /* Multiplies the distances of LODs; above 0. Default 1. */
  uint32_t refresh_lod; /* 1 chooses LODs again now, as after a change to what `measure` gives. Default 0. */
  uint32_t reserved;
} vic_cull_camera;

/* Fill a struct with the defaults; `size` is its sizeof. Any. */
VIC_API void vic_cull_default_view_options(vic_cull_view_options* options, size_t size);
VIC_API void vic_cull_default_camera(vic_cull_camera* camera, size_t size);

/* Sets six planes from a column-major matrix that takes positions relative to `camera->origin` to clip space.
 * Depth there runs from -w to w, as in OpenGL, or with `zero_to_one` from 0 to w. It may be reversed or
 * endless. Any. */
VIC_API void vic_cull_set_frustum(vic_cull_camera* camera, const float view_projection[16], int zero_to_one);

/* The sizes of these three structs never change. */
typedef struct vic_cull_range {
  uint32_t first, count; /* In vic_batch.instances. */
} vic_cull_range;

/* One mesh at some instances of one run, or a whole merged batch, stand-in or object. No two draws of a frame
 * have the same kind, slot, run and LOD. */
typedef struct vic_cull_draw {
  uint32_t kind; /* VIC_CULL_INSTANCED, _MERGED, _STAND_IN or _OBJECT. */
  uint32_t slot;
  uint32_t run, lod;
  vic_id mesh;                  /* All zero if it is merged: draw the batch's primitives. */
  const vic_cull_range* ranges; /* Ascending, and never adjacent. Only an instanced draw has any. */
  uint32_t range_count;
  uint32_t instance_count; /* In all its ranges, or in the merged batch; otherwise 1. */
  float local[3];          /* The position of the batch or the object, relative to the camera's origin. */
  uint32_t reserved;
} vic_cull_draw;

enum {
  VIC_CULL_ADDED = 1,
  VIC_CULL_CHANGED = 2, /* Its ranges differ, or its slot was replaced or moved. A new origin is no change. */
  VIC_CULL_REMOVED = 3  /* `draw` is the last frame's. */
};

typedef struct vic_cull_change {
  uint32_t type;
  uint32_t reserved;
  const vic_cull_draw* draw;
} vic_cull_change;

/* What it points at lasts until the view is next run. */
typedef struct vic_cull_frame {
  uint32_t size;
  uint32_t draw_count, range_count, change_count;
  const vic_cull_draw* draws;
  const vic_cull_change* changes; /* Since the view's last frame. */
  /* The work that it took. */
  uint64_t nodes_visited;
  uint64_t plane_tests;     /* Of one box against one plane. */
  uint64_t lod_tests;       /* Boxes whose LOD was chosen. */
  uint64_t subtrees_reused; /* They stayed wholly in view, and their part of the last frame was repeated. */
} vic_cull_frame;

/* Reserves all that the view will need. `options` may be NULL. Read. */
VIC_API vic_result vic_cull_create_view(const vic_cull_scene* scene, const vic_cull_view_options* options,
                                        vic_cull_view** view);
/* NULL is allowed. Read. */
VIC_API void vic_cull_destroy_view(vic_cull_view* view);

/* Culls and chooses LODs. After VIC_ERROR_OUT_OF_MEMORY the frame is valid, but lacks what did not fit. Read.
 */
VIC_API vic_result vic_cull_run(vic_cull_view* view, const vic_cull_camera* camera, vic_cull_frame* frame);

/* ---- Queries ----
 *
 * Bounds are the axis-aligned box around a model's turned box, and are solid. Triangles have two sides and no
 * inside; an instance has those of lods[vic_batch.lod], whatever a view draws. Terrain is always the surface
 * of vic_query_ground(). Zero is the default for every field but `size`. */

typedef struct vic_cull_ray {
  uint32_t size;
  uint32_t triangles; /* 0 stops at bounds. */
  uint32_t skip;      /* VIC_CULL_ kinds to leave out, or-ed together. */
  uint32_t reserved;
  vic_vec3 from;       /* World metres. */
  vic_vec3 direction;  /* Of any length but 0. */
  double max_distance; /* Metres; 0 is unlimited. */
  vic_vec3 origin;     /* What vic_cull_hit.local is relative to. */
} vic_cull_ray;

typedef struct vic_cull_shape {
  uint32_t size;
  uint32_t triangles; /* As for a ray, */
  uint32_t skip;      /* and so is this. */
  uint32_t box;       /* 0 for a sphere of `radius`, 1 for a box of `half_extents` and `orientation`. */
  vic_vec3 centre;    /* World metres. */
  double radius;
  vic_vec3 half_extents;
  vic_quat orientation;
  vic_vec3 origin;
} vic_cull_shape;

/* The size of this struct never changes. */
typedef struct vic_cull_hit {
  uint32_t kind; /* A VIC_CULL_ kind, or 0 if a ray hit nothing. */
  uint32_t slot;
  uint32_t run, instance; /* Indices into the batch's runs and instances. */
  uint64_t instance_id;
  vic_id object_id;
  double distance; /* Metres along a ray; 0 if it starts within the bounds that it hit. */
  float local[3]; /* Where a ray hit. For an overlap, the position of the item, or a corner on the terrain. */
  float normal[3];   /* Of a ray's hit, on the side that the ray came from. */
  uint32_t triangle; /* Of a ray's hit on a mesh, counted through its primitives of triangles. */
  int32_t level;     /* Of the terrain. */
  uint64_t reserved[2];
} vic_cull_hit;

/* The nearest hit. Read. */
VIC_API vic_result vic_cull_cast(const vic_cull_scene* scene, const vic_cull_ray* ray, vic_cull_hit* hit);

/* Each instance, stand-in, object and region that the shape touches, once. Writes up to `capacity`, and sets
 * `count` to how many there are. Read. */
VIC_API vic_result vic_cull_overlap(const vic_cull_scene* scene, const vic_cull_shape* shape,
                                    vic_cull_hit* hits, size_t capacity, size_t* count);

#ifdef __cplusplus
}
#endif

#endif /* VICINITY_CULL_H */
