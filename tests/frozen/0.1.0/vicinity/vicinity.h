/* Vicinity's C ABI: strict C99, no dependencies. docs/sdk.md is the guide.
 *
 * Space      Right-handed, Y up, metres.
 * Threads    Every function states one of these rules:
 *              Any    any thread, at any time.
 *              Game   one call at a time for each client, from any thread.
 *              Read   alongside other Read calls on the same client, but not alongside a Game call.
 *            "Frame-safe" adds: no I/O, no decoding, no waiting and no heap allocation.
 * Errors     A call that fails changes nothing, returns a code and leaves a message for vic_last_error().
 * Structs    Those that begin with `size` grow only at the end. Set `size` to their sizeof before passing one
 * in, also when it is only to be filled; the vic_default_ functions do that for you.
 */
#ifndef VICINITY_VICINITY_H
#define VICINITY_VICINITY_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define VIC_API __attribute__((visibility("default")))
#else
#define VIC_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define VIC_MAX_LAYERS 16
#define VIC_MAX_LEVELS 32
#define VIC_MAX_RULES 8
#define VIC_MESSAGE_SIZE 512
#define VIC_TAG_RENDER "render"

/* ---- Basics ---- */

typedef int32_t vic_result;
enum {
  VIC_OK = 0,
  VIC_ERROR_INVALID_ARGUMENT = 1,
  VIC_ERROR_STALE_HANDLE = 2,  /* The viewer was removed, or the item unloaded. */
  VIC_ERROR_OUT_OF_MEMORY = 3, /* The message names the setting to change. */
  VIC_ERROR_NOT_FOUND = 4,     /* No such world, overlay, layer or item, or no terrain is known yet. */
  VIC_ERROR_UNAVAILABLE = 5,   /* The daemon cannot be reached. The SDK keeps trying. */
  VIC_ERROR_REFUSED = 6,       /* Trying again will not help: a newer world, say, or another protocol. */
  VIC_ERROR_DATA_LOSS = 7,     /* Stored data is damaged. */
  VIC_ERROR_INTERNAL = 8,
  VIC_ERROR_CONFLICT = 9, /* Another writer came first. The message names the places. */
  VIC_ERROR_EXISTS = 10,
  VIC_ERROR_DISK_FULL = 11
};

typedef uint32_t vic_kind;
enum { VIC_KIND_REGION = 1, VIC_KIND_AREA = 2, VIC_KIND_OBJECT = 3, VIC_KIND_BATCH = 4, VIC_KIND_ASSET = 5 };

typedef struct vic_client vic_client;

typedef struct vic_vec3 {
  double x, y, z;
} vic_vec3;

/* A rotation. It need not be normalised, and all zero is none. */
typedef struct vic_quat {
  float x, y, z, w;
} vic_quat;

/* Handles. All zero is never valid. */
typedef struct vic_viewer {
  uint32_t index, generation;
} vic_viewer;

typedef struct vic_item {
  vic_kind kind;
  uint32_t slot; /* Numbered for each kind, and the same for as long as the item is resident. */
  uint32_t generation;
} vic_item;

/* An item's stable id, unique within its kind. */
typedef struct vic_id {
  uint64_t high, low;
} vic_id;

/* Region (0, 0, 0) starts at the terrain's origin. Each level spans twice the distance of the one before. */
typedef struct vic_region_id {
  int32_t level, x, z;
} vic_region_id;

/* Names an edit or an overlay call in its VIC_EVENT_DONE. They count up from 1 for each client. */
typedef uint64_t vic_request;

/* The size of this struct never changes. */
typedef struct vic_overlay {
  char name[132];
  uint32_t clients;
  int64_t modified; /* Seconds since 1970. */
  uint64_t edited_samples;
  uint64_t edited_objects;
  uint64_t edited_areas;
  uint64_t edited_instances;
  uint64_t reserved[4];
} vic_overlay;

/* The library's version, as "MAJOR.MINOR.PATCH". Any. */
VIC_API const char* vic_version(void);

/* Why the last failed call on this client failed. Valid until the next call on it. Game. */
VIC_API const char* vic_last_error(const vic_client* client);

/* ---- Settings: all can be changed while running ---- */

enum { VIC_SHAPE_SQUARE = 0, VIC_SHAPE_CIRCLE = 1 };

typedef struct vic_viewer_settings {
  uint32_t size;
  uint32_t distance;        /* Level-0 regions wanted on each side of the viewer's own. Default 4. */
  uint32_t shape;           /* VIC_SHAPE_. Default square. */
  uint32_t hysteresis;      /* Regions beyond `distance` that stay once loaded. Default 1. */
  uint32_t levels;          /* Pyramid levels in use. 0, the default, is all, and covers the whole world. */
  uint32_t opens_areas;     /* 1, the default, or 0 for a viewer that only sees their stand-ins. */
  double required_radius;   /* Metres of level-0 ground, objects and areas that load first and make the viewer
                               ready.   Default 32. */
  double lookahead_seconds; /* How early the hysteresis ring ahead of a moving viewer loads. Default 2. */
  double lod_scale; /* Multiplies the distances of models' LODs, up to 8; 0 loads no instances. Default 1. */
  double lod_interval; /* Metres that it moves before LODs are chosen again, up to 1000. Default 8. */
  double
      lod_hysteresis; /* A batch keeps its LOD until it is this share further away, up to 1. Default 0.1. */
} vic_viewer_settings;

enum {
  VIC_STREAMING_ON = 0,    /* Residency follows the viewers. */
  VIC_STREAMING_OFF = 1,   /* The whole world is resident. */
  VIC_STREAMING_PAUSED = 2 /* Residency stays as it is, updates wait, and the client counts as settled. */
};

enum {
  VIC_MODE_DISK = 0, /* The daemon keeps a small cache. */
  VIC_MODE_RAM = 1   /* It keeps up to `ram_bytes` of payloads, and prefetches the world when it has time. */
};

typedef struct vic_settings {
  uint32_t size;
  uint32_t streaming;        /* VIC_STREAMING_. Default on. */
  uint32_t mode;             /* VIC_MODE_. Default disk. */
  uint32_t region_slots;     /* Fixes the region pool. 0, the default, follows the viewers' settings. */
  uint32_t concurrent_loads; /* Items that the daemon reads or sends at once, 1 to 64. Default 8. */
  uint32_t loads_per_poll;   /* Most loads and updates of regions in one poll; at least 1. Default 8. */
  uint32_t events_per_poll;  /* Most events in one poll, 1 to 65536. Default 1024. */
  uint32_t object_slots;     /* Up to 1048576; 0 streams no objects or areas. Default 4096. */
  uint64_t
      bytes_per_poll;    /* Most bytes of loads and updates in one poll; one always passes. Default 16 MiB. */
  uint64_t ram_bytes;    /* The cap for VIC_MODE_RAM. Default 1 GiB. */
  uint64_t object_bytes; /* The arena for objects' text and data. 0, the default, is 256 for each slot. */
  /* These three pools take memory only in a world with areas, attachments or models. Up to 1048576 slots
   * each. */
  uint32_t area_slots;       /* Areas open at once; 0 opens none. Default 256. */
  uint32_t batch_slots;      /* Hidden ones count too; at least 1. Default 4096. */
  uint32_t asset_slots;      /* At least 1. Default 8192. */
  uint32_t max_region_slots; /* Caps a region pool that follows the viewers. 0, the default, is no cap. */
  uint64_t asset_bytes;      /* The arena for their data. Default 1 GiB. */
  uint64_t batch_bytes;      /* The arena for instances and merged meshes. Default 512 MiB. */
} vic_settings;

enum {
  VIC_POLICY_SENSOR = 0, /* Exactly the objects whose bounds touch a sphere or a box around the viewer. */
  VIC_POLICY_CHUNK = 1,  /* All that touch a 64 m chunk that comes within `radius` of it along each axis. */
  VIC_POLICY_ALL = 2     /* Every object in the world. */
};

/* One way in which a viewer chooses objects. docs/objects.md compares the policies. */
typedef struct vic_rule {
  uint32_t size;
  uint32_t policy;         /* VIC_POLICY_. Default sensor. */
  uint32_t dimensions;     /* 3, the default, or 2 to ignore Y. */
  uint32_t box;            /* If 1, a sensor is the axis-aligned box of `half_extents`, not a sphere. */
  double radius;           /* Metres. Default 128. */
  vic_vec3 half_extents;   /* Metres. */
  double hysteresis;       /* An object stays until it is outside a shape this share larger. Default 0.25. */
  const char* const* tags; /* It must have one of these, unless there are none, */
  const char* const* without_tags; /* and none of these. */
  uint32_t tag_count, without_tag_count;
  /* Moves of objects beyond `far_radius` come at most once in this long, unless another rule or a claim wants
   * them sooner. The last one always comes. Default 0. */
  double far_move_seconds;
  double far_radius;
} vic_rule;

/* ---- Connecting ---- */

enum { VIC_LOG_INFO = 0, VIC_LOG_WARNING = 1, VIC_LOG_ERROR = 2 };

/* Called from any thread, never from a frame-safe function. `allocate` returns NULL when it has no memory. */
typedef struct vic_allocator {
  void* (*allocate)(void* user, size_t bytes, size_t alignment);
  void (*release)(void* user, void* memory, size_t bytes);
  void* user;
} vic_allocator;

typedef struct vic_client_options {
  uint32_t size;
  uint32_t viewer_count; /* Viewers to size the pool for. Default 1. */
  const char* world;   /* A world's directory; a daemon is started if it has none. Give this or `address`. */
  const char* address; /* A running daemon: "unix:PATH" or a loopback "HOST:PORT". */
  const char* name;    /* Shown by `vicinity status`. Default "game". */
  /* Where edits go; it is created if need be. NULL, the default, is the client's own scratch overlay, which
   * ends with it. "base" edits the world itself. */
  const char* overlay;
  const char*
      daemon_path; /* Default: $VICINITY_DAEMON, else vicinityd beside the program or library, or on PATH. */
  const char* const*
      layers; /* Names of the layers to load, in the order wanted. NULL, the default, is all. */
  uint32_t layer_count;
  uint32_t row_alignment;  /* Each row of a layer starts on a multiple of this power of two, up to 4096.
                              Default 1. */
  uint32_t retire_polls;   /* Polls that an old slot or buffer stays intact after the one that retires it.
                              Default 2. */
  uint32_t decode_threads; /* 1 to 8. Default 2. */
  uint64_t max_pool_bytes; /* Settings that need a larger pool are refused. 0, the default, is the machine's
                              memory. */
  const vic_settings* settings;      /* NULL for the defaults. */
  const vic_viewer_settings* viewer; /* What `viewer_count` is sized for. NULL for the defaults. */
  vic_allocator allocator;           /* For the SDK's tables and queues. gRPC and Protobuf use the C heap. */
  vic_allocator pool_allocator;      /* For slot buffers, one call each, and the arenas of assets and batches.
                                        Default: `allocator`. */
  /* Both run on the SDK's threads and must not call the SDK. `thread_start` is the first thing each does. */
  void (*log)(void* user, uint32_t level, const char* message);
  void (*thread_start)(void* user, const char* name);
  void* user;
  uint32_t holders; /* 1, the default, gives VIC_EVENT_ENTER and _LEAVE and vic_get_holders(); 0 saves their
                       cost. */
  uint32_t asset_tag_count;
  /* Only assets with one of these tags are loaded. NULL, the default, is all. Meshes, materials, textures and
   * so batches have VIC_TAG_RENDER. */
  const char* const* asset_tags;
  /* With `world`: the folder of a pack to play on. The world then holds only overlays, and is created if need
   * be. */
  const char* base;
  /* With a TCP `address`: the daemon's token. By default it is $VICINITY_TOKEN, or in the file
   * $VICINITY_TOKEN_FILE, or where a daemon of the same user has left it. */
  const char* token;
} vic_client_options;

/* Fill a struct with the defaults; `size` is its sizeof. Any. */
VIC_API void vic_default_client_options(vic_client_options* options, size_t size);
VIC_API void vic_default_settings(vic_settings* settings, size_t size);
VIC_API void vic_default_viewer_settings(vic_viewer_settings* settings, size_t size);
VIC_API void vic_default_rule(vic_rule* rule, size_t size);

/* Makes a client and returns at once: the connection is made in the background, and vic_poll() reports how it
 * went. Fails only on bad options; then `message`, if not NULL, receives up to VIC_MESSAGE_SIZE bytes. Any.
 */
VIC_API vic_result vic_connect(const vic_client_options* options, vic_client** client, char* message);

/* Waits for edits and overlay calls that are under way, up to ten seconds for each, and deletes the scratch
 * overlay. Then joins the SDK's threads and frees everything, slot buffers too. NULL is allowed. Game. */
VIC_API void vic_close(vic_client* client);

/* Game. */
VIC_API vic_result vic_set_settings(vic_client* client, const vic_settings* settings);
/* Read. */
VIC_API vic_result vic_get_settings(const vic_client* client, vic_settings* settings);

/* ---- Viewers ---- */

/* A viewer claims nothing until it is first moved. `name` and `settings` may be NULL; the settings are then
 * those of vic_client_options.viewer. Game. */
VIC_API vic_result vic_add_viewer(vic_client* client, const char* name, const vic_viewer_settings* settings,
                                  vic_viewer* viewer);
/* Game. */
VIC_API vic_result vic_remove_viewer(vic_client* client, vic_viewer viewer);
/* Game. */
VIC_API vic_result vic_set_viewer_settings(vic_client* client, vic_viewer viewer,
                                           const vic_viewer_settings* settings);
/* Read. */
VIC_API vic_result vic_get_viewer_settings(const vic_client* client, vic_viewer viewer,
                                           vic_viewer_settings* settings);

/* Replaces the viewer's rules, up to VIC_MAX_RULES. It needs the objects that any of them chooses, and starts
 * with one default rule. The rules lie `size` bytes apart. Game. */
VIC_API vic_result vic_set_viewer_rules(vic_client* client, vic_viewer viewer, const vic_rule* rules,
                                        size_t count);
/* Divides the radius and half extents of its rules: at 0.5 it needs objects twice as far away. From 1e-6 to
 * 1e6, and 1 at first. Game, frame-safe. */
VIC_API vic_result vic_set_viewer_zoom(vic_client* client, vic_viewer viewer, double zoom);

/* World metres, and metres a second. Game, frame-safe. */
VIC_API vic_result vic_move_viewer(vic_client* client, vic_viewer viewer, vic_vec3 position,
                                   vic_vec3 velocity);

/* Sets `ready` to 1 if all that is required around the viewer's latest position has been polled, else to 0.
 * Read, frame-safe. */
VIC_API vic_result vic_viewer_ready(const vic_client* client, vic_viewer viewer, int* ready);

/* The slots that `viewer_count` such viewers need on this terrain, hysteresis and all levels included. Game.
 */
VIC_API vic_result vic_required_slots(const vic_client* client, const vic_viewer_settings* settings,
                                      uint32_t viewer_count, uint64_t* slots);
/* The largest distance at which one such viewer fits in `slots`, or -1 if none does. Game. */
VIC_API vic_result vic_max_distance(const vic_client* client, const vic_viewer_settings* settings,
                                    uint32_t slots, int32_t* distance);

/* ---- Polling ---- */

/* Ignore types that you do not know: later versions add some. */
enum {
  VIC_EVENT_LOAD = 1,      /* item, id; region, or name and for an object `object`. */
  VIC_EVENT_UPDATE = 2,    /* The same, and layers and rows. The slot has a new buffer. */
  VIC_EVENT_UNLOAD = 3,    /* As a load. The item is stale by now. */
  VIC_EVENT_TERRAIN = 4,   /* vic_get_terrain() has a new answer. Comes before the loads that it describes. */
  VIC_EVENT_POOL = 5,      /* item.kind, slot_count. Comes before any load into a new slot. */
  VIC_EVENT_READY = 6,     /* viewer. */
  VIC_EVENT_NOT_READY = 7, /* viewer. */
  VIC_EVENT_OVER_BUDGET = 8, /* message, which names the setting to raise. */
  VIC_EVENT_WITHIN_BUDGET = 9,
  VIC_EVENT_CONNECTED = 10,
  VIC_EVENT_DISCONNECTED = 11, /* result, message. Resident items stay, and the SDK keeps trying. */
  VIC_EVENT_ERROR = 12,        /* result, message; also item.kind, id and region if it concerns one item. */
  VIC_EVENT_DONE = 13,         /* request, result, message; also overlays, for vic_list_overlays(). */
  /* item, id, name, object. Each load is followed by one, at once unless it has dependencies. A cycle, or an
   * area with its objects, is shown in one poll, when all of it is resident, and hidden in one; a stand-in
   * swaps in the same poll, as do the batches of two LODs. Regions and assets have neither event. */
  VIC_EVENT_SHOW = 14,
  VIC_EVENT_HIDE = 15,  /* The same. A shown item is hidden before it is unloaded. */
  VIC_EVENT_MOVE = 16,  /* The same. Only its position or orientation has changed. */
  VIC_EVENT_ENTER = 17, /* The same, and a viewer that now needs the object or area. */
  VIC_EVENT_LEAVE = 18  /* The same. It comes before the object is hidden, and also for a removed viewer. */
};

enum { VIC_LIGHT_DIRECTIONAL = 0, VIC_LIGHT_POINT = 1, VIC_LIGHT_SPOT = 2 };

/* It shines along its object's -Z. */
typedef struct vic_light {
  uint32_t size;
  uint32_t type;                  /* VIC_LIGHT_. */
  float color[3];                 /* Linear. */
  float intensity;                /* Lux if it is directional, else candela. */
  float range;                    /* Metres; 0 is unlimited. */
  float inner_angle, outer_angle; /* Radians from a spot's axis. */
  uint32_t reserved;
  const char* properties;
} vic_light;

/* It looks along its object's -Z. */
typedef struct vic_camera {
  uint32_t size;
  uint32_t orthographic;
  float vertical_fov;            /* Radians. */
  float aspect_ratio;            /* 0 is the viewport's. */
  float half_width, half_height; /* If it is orthographic. */
  float near_plane, far_plane;   /* A far plane of 0 is unlimited. */
  const char* properties;
} vic_camera;

/* What an object is in a scene. Here and below, `properties` is custom properties as JSON, or "". */
typedef struct vic_node {
  uint32_t size;
  uint32_t hidden; /* It is marked invisible. */
  const char* name;
  const char*
      parent; /* The id of the object that was above it in the scene, or "". Neither follows the other. */
  const char* properties;
  /* Scale, shear and mirroring, as three columns. A vertex v is at position + orientation * (basis * v). All
   * zero in an edit is none. */
  float basis[9];
  uint32_t mirrored;        /* Set by the SDK: front faces are clockwise. */
  vic_id mesh;              /* An asset, which is resident before the object; all zero if it has none. */
  const vic_light* light;   /* NULL if it has none, */
  const vic_camera* camera; /* and so is this. */
} vic_node;

/* A game entity. An id, a type and a tag are up to 255 bytes of UTF-8 without control characters. */
typedef struct vic_object {
  uint32_t size;
  uint32_t shown;    /* Set by the SDK, like `revision`. */
  uint64_t revision; /* Covers all but the position and the orientation. */
  const char* id;
  const char* type;  /* NULL is "". */
  vic_vec3 position; /* World metres, each within 1e10 of zero. */
  vic_quat orientation;
  /* Its bounds: the axis-aligned box around a box of `half_extents` that turns with it, grown by `radius`. */
  double radius;
  vic_vec3 half_extents;
  const char* const* tags;         /* At most 64. */
  const char* const* dependencies; /* Ids. With all that those need in turn, at most 1023. */
  uint32_t tag_count, dependency_count;
  /* The game's own bytes, up to 256 KiB each; the SDK aligns them to 16. The transient ones are never stored.
   */
  const void* persistent;
  const void* transient;
  uint32_t persistent_size, transient_size;
  float local[3]; /* Set by vic_get_object(): the position relative to vic_set_origin(). */
  uint32_t attachment_count;
  const vic_id* attachments; /* Set by the SDK: assets, which are resident before it. */
  const char* area;          /* The name of the area that it streams with; NULL or "" is none. */
  const vic_node* node;      /* NULL if it has none. */
} vic_object;

/* Fields that a type does not list are zero, and text is "". The size of this struct never changes. */
typedef struct vic_event {
  uint32_t type;
  vic_item item;
  vic_id id;
  vic_region_id region;
  uint32_t layers; /* Bit i is set if the client's layer i changed. A load sets all; an edit to other layers,
                      none. */
  uint32_t first_row; /* The rows that changed, in any of those layers. */
  uint32_t row_count;
  vic_viewer viewer;
  uint32_t slot_count; /* Every slot number is below this. */
  vic_result result;
  const char* message;
  vic_request request;
  const vic_overlay* overlays;
  size_t overlay_count;
  const vic_object* object; /* As of the end of the poll, or as it last was if it has been unloaded. */
  const char*
      name; /* An object's id, or the name of an area, of an asset or of a stand-in's area. Else "". */
  uint64_t reserved[2];
} vic_event;

/* Applies what has arrived, within the budget of the settings, and returns it as events. They are valid until
 * the next poll, and so is the item of each load and update. Call it once a frame. Game, frame-safe. */
VIC_API vic_result vic_poll(vic_client* client, const vic_event** events, size_t* count);

/* The resident item in a slot, such as that of a draw or a hit. VIC_ERROR_NOT_FOUND if there is none. Read,
 * frame-safe. */
VIC_API vic_result vic_find_slot(const vic_client* client, vic_kind kind, uint32_t slot, vic_item* item);

/* Blocks until a poll has work to do or the time is up. For tools and loading screens. Game. */
VIC_API vic_result vic_wait(vic_client* client, uint32_t timeout_ms);

/* Starts a round trip. The client is next settled only once it has polled the effect of every change to the
 * world that was acknowledged, to anyone, before this call. Game, frame-safe. */
VIC_API vic_result vic_sync(vic_client* client);

/* As of the last poll. */
typedef struct vic_stats {
  uint32_t size;
  uint32_t connected;
  uint32_t settled; /* The daemon has answered every call so far, has nothing to send, and all is polled. */
  uint32_t over_budget;
  uint32_t viewers;
  uint32_t region_slots; /* The pool's capacity. */
  uint32_t resident_regions;
  uint32_t queued;   /* Items that the daemon has yet to send. */
  uint32_t unpolled; /* Loads and updates that wait for a poll. */
  uint32_t unplaced; /* Wanted items for which the pool has no room. */
  uint64_t resident_bytes;
  uint64_t pool_bytes;
  uint64_t loads; /* This and the rest count from vic_connect(). */
  uint64_t updates;
  uint64_t unloads;
  uint64_t dropped_loads;  /* Went stale before the game saw them. */
  uint64_t received_bytes; /* Of payloads, as sent. */
  uint64_t connections;
  uint64_t pending_requests; /* Edits and overlay calls whose VIC_EVENT_DONE is still to come. */
  uint32_t object_slots;
  uint32_t resident_objects;
  uint64_t moves; /* VIC_EVENT_MOVE events since vic_connect(). */
  uint32_t resident_areas;
  uint32_t resident_batches;
  uint32_t resident_assets;
  uint32_t listed_areas; /* See vic_list_areas(). */
} vic_stats;

/* Read, frame-safe. */
VIC_API vic_result vic_get_stats(const vic_client* client, vic_stats* stats);

/* ---- Terrain ---- */

enum {
  VIC_SAMPLE_FLOAT32 = 1,
  VIC_SAMPLE_UINT32 = 2,
  VIC_SAMPLE_RGBA8 = 3,
  VIC_SAMPLE_UINT16 = 4,
  VIC_SAMPLE_UINT8 = 5
};

typedef struct vic_layer {
  char name[32];
  uint32_t type; /* VIC_SAMPLE_. */
  uint32_t sample_bytes;
  uint64_t offset;    /* Of its first row in a region's buffer, in bytes. */
  uint64_t row_pitch; /* Bytes from one row to the next. */
} vic_layer;

typedef struct vic_terrain {
  uint32_t size;
  uint32_t region_size; /* Cells along a region's side. It has one more sample than that. */
  uint32_t levels;
  uint32_t layer_count;
  uint64_t width, depth;       /* Samples along X and Z. */
  double origin_x, origin_z;   /* Where region (0, 0, 0) starts, in world metres. */
  double spacing_x, spacing_z; /* Metres between level-0 samples. */
  vic_vec3 min, max;   /* In world metres. Y is the base's as of VIC_EVENT_TERRAIN; regions follow edits. */
  uint64_t slot_bytes; /* The size of one region's buffer. */
  vic_layer layers[VIC_MAX_LAYERS]; /* Those that the client chose. */
} vic_terrain;

/* VIC_ERROR_NOT_FOUND before the first VIC_EVENT_TERRAIN, and in a world without terrain. Read, frame-safe.
 */
VIC_API vic_result vic_get_terrain(const vic_client* client, vic_terrain* terrain);

/* Sets the point that `local` results are relative to, for engines that work in floats. Game, frame-safe. */
VIC_API vic_result vic_set_origin(vic_client* client, vic_vec3 origin);

/* Sample (i, j) stands at start + (i, j) * spacing, clamped to the terrain's bounds. Each cell is two
 * triangles that share the diagonal from (i, j) to (i + 1, j + 1). A NaN height is no ground, and removes the
 * triangles that touch it.
 */
typedef struct vic_region {
  uint32_t size;
  vic_region_id id;
  uint32_t side;    /* Samples along a side. */
  uint32_t covered; /* Bit q is set if the finer region under quadrant q is resident. Bit 0 of q is +X, bit 1
                       +Z. */
  uint64_t revision;
  const void* buffer;           /* All layers, as vic_terrain.layers lays them out. */
  const float* heights;         /* World metres. NULL if the client did not choose the layer "height". */
  uint64_t height_pitch;        /* Floats from one row of `heights` to the next. */
  double start_x, start_z;      /* World metres. */
  double end_x, end_z;          /* The region's far edges, or the terrain's if those come first. */
  double spacing_x, spacing_z;  /* Metres between this level's samples. */
  float local[3];               /* (start_x, 0, start_z) relative to vic_set_origin(). */
  float min_height, max_height; /* Of the level-0 ground that it covers; NaN if there is none. */
  float error;                  /* At most this many metres above or below level 0. */
} vic_region;

/* The buffer stays intact until `retire_polls` polls after the one that unloads or updates it. Read,
 * frame-safe. */
VIC_API vic_result vic_get_region(const vic_client* client, vic_item item, vic_region* region);

/* VIC_ERROR_NOT_FOUND if it is not resident. Read, frame-safe. */
VIC_API vic_result vic_find_region(const vic_client* client, vic_region_id id, vic_item* item);

/* A square of a region's cells. It is a fraction of one cell where levels differ by more than the region
 * size. */
typedef struct vic_patch {
  double x, z, cells;
} vic_patch;

/* The squares of a region that no finer resident region covers. Drawing these for every resident region draws
 * all ground exactly once. Writes up to `capacity`, and sets `count` to how many there are. Read, frame-safe.
 */
VIC_API vic_result vic_get_uncovered(const vic_client* client, vic_item item, vic_patch* patches,
                                     size_t capacity, size_t* count);

/* cells[(level * side + z - first_z[level]) * side + x - first_x[level]] is the slot of region (level, x, z)
 * plus 1, or 0 if it is not resident: ready to upload as an R32UI array texture. */
typedef struct vic_region_map {
  uint32_t size;
  uint32_t side;
  uint32_t levels;
  uint32_t changed; /* Whether this call wrote the cells. */
  uint64_t revision;
  int32_t first_x[VIC_MAX_LEVELS];
  int32_t first_z[VIC_MAX_LEVELS];
} vic_region_map;

/* Fills `cells` with the map around a viewer. Start with a zeroed `map`, and pass the same `map` and `cells`
 * each frame: if nothing has changed, nothing is written. With `cells` NULL it only sets `side` and `levels`,
 * and levels * side * side is the capacity needed. Read, frame-safe. */
VIC_API vic_result vic_get_region_map(const vic_client* client, vic_viewer viewer, vic_region_map* map,
                                      uint32_t* cells, size_t capacity);

enum {
  VIC_GROUND_FOUND = 0,
  VIC_GROUND_HOLE = 1,
  VIC_GROUND_NOT_LOADED = 2,
  VIC_GROUND_OUTSIDE = 3 /* Past the edge of the terrain, or the world has none. */
};

typedef struct vic_ground {
  uint32_t size;
  uint32_t state; /* VIC_GROUND_. */
  int32_t level;  /* Of the finest resident region there, which gave the answer. */
  float normal[3];
  double height;  /* World metres. NaN unless found. */
  float local[3]; /* The point on the ground, relative to vic_set_origin(). */
  uint32_t reserved;
} vic_ground;

/* The ground at world (x, z), from resident regions. Read, frame-safe. */
VIC_API vic_result vic_query_ground(const vic_client* client, double x, double z, vic_ground* ground);

/* ---- Objects ---- */

/* The vic_id of the object with this id, whether or not there is one. Any, frame-safe. */
VIC_API vic_id vic_object_id(const char* id);

/* What it points at stays intact until `retire_polls` polls after the one that unloads or updates it. Read,
 * frame-safe. */
VIC_API vic_result vic_get_object(const vic_client* client, vic_item item, vic_object* object);
/* VIC_ERROR_NOT_FOUND if it is not resident. Read, frame-safe. */
VIC_API vic_result vic_find_object(const vic_client* client, vic_id id, vic_item* item);
/* The viewers that an object or an area has entered and not left. Writes up to `capacity`, and sets `count`
 * to how many there are. Read, frame-safe. */
VIC_API vic_result vic_get_holders(const vic_client* client, vic_item item, vic_viewer* viewers,
                                   size_t capacity, size_t* count);

/* Requires an object wherever it is, from whenever it exists, until it is released or the viewer is removed.
 * Claims are not counted. A viewer's take effect once it has been moved, and it is not ready without them. An
 * all-zero `viewer` is the client itself, whose claims every viewer waits for. Game. */
VIC_API vic_result vic_claim_object(vic_client* client, vic_viewer viewer, vic_id id);
/* Does nothing if there is no such claim. Game. */
VIC_API vic_result vic_release_object(vic_client* client, vic_viewer viewer, vic_id id);

/* Claims the object for the client, and has each poll move the viewer to where it is. The viewer stays put
 * while there is no such object. An all-zero id ends it. Game. */
VIC_API vic_result vic_follow_object(vic_client* client, vic_viewer viewer, vic_id id);

/* A frequent move, of any object, resident or not. Moves of one object are coalesced, and keep their order
 * with the client's edits and overlay calls. Every client on the overlay, this one too, gets VIC_EVENT_MOVE.
 * It is not durable until vic_flush() is done, and is ignored if there is no such object.
 * VIC_ERROR_OUT_OF_MEMORY if moves of more objects than `object_slots`, or 4096 if that is more, are waiting
 * for the daemon. Game, frame-safe. */
VIC_API vic_result vic_move_object(vic_client* client, vic_id id, vic_vec3 position, vic_quat orientation);
/* A request, like an edit: once it is done, every earlier move is durable. vic_close() flushes too. Game. */
VIC_API vic_result vic_flush(vic_client* client, vic_request* request);

/* ---- Areas: docs/areas.md is the guide ---- */

enum {
  VIC_AREA_CLOSED = 0,
  VIC_AREA_LOADING = 1,
  VIC_AREA_OPEN = 2,
  VIC_AREA_UNLOADING = 3,
  VIC_AREA_ERROR = 4
};

typedef struct vic_area {
  uint32_t size;
  uint32_t state;     /* VIC_AREA_, as of the last poll. */
  uint32_t automatic; /* 0 after vic_open_area() or vic_close_area(). */
  uint32_t modified;  /* The overlay has moved the mark, or edited an object that is or was in the area. */
  const char* name;
  const char* parent; /* "" if it has none. */
  const char* file;
  const char* scene;
  const char* properties;
  const char* error;        /* The reason for VIC_AREA_ERROR, else "". */
  vic_vec3 position;        /* Of the mark, in the world. */
  vic_quat orientation;     /* The box turns with it. */
  float local[3];           /* The position relative to vic_set_origin(). */
  uint32_t box;             /* 0 for a sphere, whose radius all three components of an extent then hold. */
  vic_vec3 open, close;     /* Half extents. */
  double stand_in_distance; /* 0 if it has no stand-in. */
  const char* const* groups;
  /* Both are empty unless the area is resident, and the objects are all resident only while it is open. */
  const vic_id* objects;
  const vic_id* attachments;
  uint32_t group_count, object_count, attachment_count;
  uint32_t reserved;
} vic_area;

/* The vic_id of the area with this name, whether or not there is one. Any, frame-safe. */
VIC_API vic_id vic_area_id(const char* name);

/* What it points at lasts as for vic_get_object(). Read, frame-safe. */
VIC_API vic_result vic_get_area(const vic_client* client, vic_item item, vic_area* area);

/* VIC_ERROR_NOT_FOUND if it is not resident. Read, frame-safe. */
VIC_API vic_result vic_find_area(const vic_client* client, vic_id id, vic_item* item);

/* Writes up to `capacity`, and sets `count` to how many there are. Read, frame-safe. */
VIC_API vic_result vic_get_open_areas(const vic_client* client, vic_item* items, size_t capacity,
                                      size_t* count);

/* The VIC_AREA_ state of any area, resident or not. It is in error here only while it is due to open. `error`
 * may be NULL, and what it is given lasts until the next poll. Read, frame-safe. */
VIC_API vic_result vic_get_area_state(const vic_client* client, vic_id id, uint32_t* state,
                                      const char** error);

/* A request, like an edit, for all areas or, unless `name` is NULL, for that one. From its VIC_EVENT_DONE
 * until that of the next to succeed, the client keeps vic_stats.listed_areas of them, by name. Game. */
VIC_API vic_result vic_list_areas(vic_client* client, const char* name, vic_request* request);

/* `state` and `automatic` are current, and so is the rest while the area is resident. What it points at lasts
 * until the next poll. Read, frame-safe. */
VIC_API vic_result vic_get_listed_area(const vic_client* client, size_t index, vic_area* area);

/* The first two take an area into manual control, whatever its groups, and the third hands it back. An opened
 * area still waits for its parent, and then every viewer waits for it. It need not exist yet. Game. */
VIC_API vic_result vic_open_area(vic_client* client, const char* name);
VIC_API vic_result vic_close_area(vic_client* client, const char* name);
VIC_API vic_result vic_auto_area(vic_client* client, const char* name);

/* Groups start on. An area opens by itself, and shows its stand-in, only while all of its groups are on.
 * Game. */
VIC_API vic_result vic_set_area_group(vic_client* client, const char* group, int on);

/* ---- Batches and assets ---- */

/* One draw call. Front faces are counter-clockwise. The size of this struct never changes. */
typedef struct vic_primitive {
  uint32_t corners; /* The indices that each element takes: 1 for points, 2 for lines, 3 for triangles. */
  uint32_t stride;  /* Bytes from one vertex to the next. */
  vic_id material;  /* An asset; all zero for glTF's default. */
  uint64_t vertex_offset, index_offset; /* Bytes into the asset's or the batch's data. */
  uint32_t vertex_count, index_count;
  uint32_t index_bytes; /* 2 or 4. */
  /* A vertex is floats, and starts with a position (3). These are the offsets in bytes of its normal (3),
   * tangent (4), texture coordinates (2 each) and linear RGBA colour (4); 0 for those that it lacks. */
  uint32_t normal, tangent, uv0, uv1, color;
  uint64_t reserved[2];
} vic_primitive;

/* A vertex v of its model is at position + orientation * (scale * v). The size of this struct never changes.
 */
typedef struct vic_instance {
  uint64_t id;       /* Stable. A scattered one has the top bit set, and one that a game has put does not. */
  float position[3]; /* Relative to its batch's. */
  float scale;
  vic_quat orientation;
} vic_instance;

/* The size of this struct never changes. */
typedef struct vic_lod {
  vic_id mesh;     /* An asset. */
  double distance; /* The most metres at which it is drawn. */
} vic_lod;

/* A batch's instances of one model, in Z-order on the map. The size of this struct never changes. */
typedef struct vic_run {
  const char* model;
  /* Finest first. The meshes from vic_batch.lod on are resident before the batch. */
  const vic_lod* lods;
  uint32_t lod_count;
  uint32_t first, count; /* In vic_batch.instances. */
  float min[3], max[3];  /* Of the meshes of all its LODs, in the model's space. */
  uint32_t reserved[3];
} vic_run;

/* Draw it while it is shown. It is one of three things:
 *   A stand-in, if `area` is not "": draw `mesh`. The fields from `lod` on are zero.
 *   Merged, if it has primitives: draw those from `data`. They stand for all its instances.
 *   Instanced, otherwise: for each run, draw lods[lod].mesh at its instances. It may have none. */
typedef struct vic_batch {
  uint32_t size;
  uint32_t shown;
  const char* area;
  vic_id mesh; /* An asset, which is resident before the batch. */
  vic_vec3 position;
  vic_quat orientation; /* Only a stand-in is turned. */
  float local[3];       /* The position relative to vic_set_origin(). */
  uint32_t lod;         /* The finest that any of its instances needs. */
  float min[3], max[3]; /* Of its instances' meshes, relative to `position`. */
  const void* data;     /* Aligned to 16, and ready to upload. It starts with the instances. */
  uint64_t data_size;
  const vic_instance* instances;
  const vic_run* runs;
  const vic_primitive* primitives; /* Their vertices are relative to `position`. */
  uint32_t instance_count, run_count, primitive_count;
  uint32_t reserved;
} vic_batch;

/* What it points at lasts as for vic_get_object(). Read, frame-safe. */
VIC_API vic_result vic_get_batch(const vic_client* client, vic_item item, vic_batch* batch);

/* The size of this struct never changes. */
typedef struct vic_texture_use {
  vic_id texture;                                  /* An asset; all zero if there is none. */
  uint32_t uv_set;                                 /* 0 or 1. */
  uint32_t min_filter, mag_filter, wrap_u, wrap_v; /* OpenGL's constants. A filter of 0 is your choice. */
  float scale[2], rotation, offset[2];             /* Applied to the coordinates in this order. */
} vic_texture_use;

enum { VIC_ALPHA_OPAQUE = 0, VIC_ALPHA_MASK = 1, VIC_ALPHA_BLEND = 2 };

/* glTF's metallic-roughness model. Colours are linear. */
typedef struct vic_material {
  uint32_t size;
  uint32_t alpha; /* VIC_ALPHA_. */
  uint32_t double_sided, unlit;
  float color[4], emission[3];
  float metallic, roughness, normal_scale, occlusion_strength, alpha_cutoff;
  vic_texture_use color_map, metallic_roughness_map, normal_map, occlusion_map, emission_map;
} vic_material;

enum { VIC_ASSET_FILE = 0, VIC_ASSET_MESH = 1, VIC_ASSET_MATERIAL = 2, VIC_ASSET_TEXTURE = 3 };

/* An asset never changes: its id is a hash of its content. What it names is resident before it. Fields of the
 * other types are zero. */
typedef struct vic_asset {
  uint32_t size;
  uint32_t type; /* VIC_ASSET_. */
  const char* name;
  const char* tag;
  const char* properties;
  const void* data; /* Aligned to 16, and ready to upload. */
  uint64_t data_size;
  /* A mesh: the data is interleaved vertices and their indices. */
  const vic_primitive* primitives;
  vic_vec3 min, max;
  uint32_t primitive_count;
  /* A texture: the data is `levels` mipmaps end to end, largest first. Each is RGBA8 rows, top first, without
   * padding, and has half the sides of the one before, rounded down but at least 1. */
  uint32_t width, height, levels, srgb;
  /* A file: the data is its bytes. If it is attached to a region, it is resident while that is needed. */
  uint32_t has_region;
  const vic_material* material;
  vic_region_id region;
  uint32_t reserved;
} vic_asset;

/* What it points at lasts as for vic_get_object(). Read, frame-safe. */
VIC_API vic_result vic_get_asset(const vic_client* client, vic_item item, vic_asset* asset);

/* VIC_ERROR_NOT_FOUND if it is not resident. Read, frame-safe. */
VIC_API vic_result vic_find_asset(const vic_client* client, vic_id id, vic_item* item);

/* ---- Edits ----
 *
 * An edit is built on any one thread and then submitted. It is applied whole or not at all, to the client's
 * overlay, whether or not what it changes is resident. Every client on that overlay, this one too, then gets
 * events for the objects that changed, and VIC_EVENT_UPDATE for the regions, at every level.
 *
 * Submitting an edit, like each overlay call below, allocates but does no I/O and never waits for the daemon.
 * If it returns VIC_OK and sets `request`, which may be NULL, exactly one VIC_EVENT_DONE follows. Requests
 * are carried out in order and exactly once, and wait while the daemon is away. A result of VIC_OK in that
 * event means that the change is durable. All are Game. */

typedef struct vic_edit vic_edit;

/* A rectangle of level-0 samples. Sample (x, z) stands at the terrain's origin + (x, z) * spacing, so region
 * (0, i, j) starts at sample (i, j) * region_size. */
typedef struct vic_samples {
  uint32_t size;
  uint32_t type;     /* VIC_SAMPLE_. It must be the layer's. */
  const char* layer; /* Any of the terrain's, whether or not the client chose it. */
  int64_t x, z;
  uint32_t width, depth;
  const void* data;    /* `depth` rows. A height is finite, or NaN for a hole. */
  uint64_t row_pitch;  /* Bytes from one row of `data` to the next. 0 means no padding. */
  const uint8_t* mask; /* NULL, or width * depth bytes: samples with a 0 are left alone. */
} vic_samples;

/* The functions that build an edit take NULL, and leave any error for vic_submit_edit() to return. Any. */
VIC_API vic_edit* vic_new_edit(void);
/* For an edit that is not submitted after all. */
VIC_API void vic_free_edit(vic_edit* edit);
/* Copies the samples, up to 256 MiB for an edit. Those outside the terrain are ignored. */
VIC_API void vic_write_samples(vic_edit* edit, const vic_samples* samples);
/* A flat level-0 region, anywhere: the terrain grows to hold it. It takes its edges from its neighbours. One
 * that the terrain's edge cuts short is completed. */
VIC_API void vic_add_region(vic_edit* edit, int32_t x, int32_t z, float height);
VIC_API void vic_remove_region(vic_edit* edit, int32_t x, int32_t z);
/* The edit fails with VIC_ERROR_CONFLICT unless this level-0 region has this vic_region.revision; 0 means
 * that there is no such region. */
VIC_API void vic_expect_region(vic_edit* edit, int32_t x, int32_t z, uint64_t revision);

enum {
  VIC_OBJECT_POSITION = 1,
  VIC_OBJECT_ORIENTATION = 2,
  VIC_OBJECT_BOUNDS = 4,
  VIC_OBJECT_TYPE = 8,
  VIC_OBJECT_TAGS = 16,
  VIC_OBJECT_DEPENDENCIES = 32,
  VIC_OBJECT_PERSISTENT = 64,
  VIC_OBJECT_TRANSIENT = 128,
  VIC_OBJECT_AREA = 256, /* By itself, it leaves the object where it is in the world. */
  VIC_OBJECT_NODE = 512,
  VIC_OBJECT_CREATE = 1 << 30 /* If there is no such object, start from an empty one at the origin. */
};

/* Creates or replaces an object, and copies it. The edit fails with VIC_ERROR_REFUSED, naming them, if after
 * its last change an object lacks a dependency or has too many. */
VIC_API void vic_put_object(vic_edit* edit, const vic_object* object);
/* Sets only the VIC_OBJECT_ `fields` of the object `object->id`. VIC_ERROR_NOT_FOUND if there is none. */
VIC_API void vic_change_object(vic_edit* edit, const vic_object* object, uint32_t fields);
/* VIC_ERROR_NOT_FOUND if there is none. */
VIC_API void vic_remove_object(vic_edit* edit, const char* id);
/* As vic_expect_region(), for vic_object.revision. */
VIC_API void vic_expect_object(vic_edit* edit, const char* id, uint64_t revision);

/* Moves a mark to this pose in the world, with its objects and the areas inside it. VIC_ERROR_NOT_FOUND if
 * there is no such area. */
VIC_API void vic_move_area(vic_edit* edit, const char* name, vic_vec3 position, vic_quat orientation);

enum { VIC_INSTANCES_ON_GROUND = 1 /* Y counts from the ground, and follows it. */ };

/* Creates or replaces instances of a model of the recipe, relative to `origin`, and copies them. Their ids
 * are the game's own, below 2^63, and their scales from 0.001 to 1000. VIC_ERROR_NOT_FOUND if there is no
 * such model. */
VIC_API void vic_put_instances(vic_edit* edit, const char* model, vic_vec3 origin,
                               const vic_instance* instances, size_t count, uint32_t flags);
/* Fells an instance. A scattered one is looked for within a metre of `position` on the map, which for any
 * other is ignored. VIC_ERROR_NOT_FOUND if it is not there. */
VIC_API void vic_remove_instance(vic_edit* edit, uint64_t id, vic_vec3 position);
/* Brings back a scattered instance that was removed, and does nothing to any other. */
VIC_API void vic_restore_instance(vic_edit* edit, uint64_t id);

/* Takes the edit, also if it fails. */
VIC_API vic_result vic_submit_edit(vic_client* client, vic_edit* edit, vic_request* request);

/* ---- Overlays ----
 *
 * A name is 1 to 128 bytes of UTF-8, and does not begin with '~'. NULL is the client's own overlay, unless
 * stated. */

enum {
  VIC_OVERLAY_CREATE = 1, /* Switch to an overlay even if it does not exist yet. */
  VIC_OVERLAY_FORCE = 2   /* Commit over conflicts; copy or import over edits. */
};

/* The named overlays, by name. */
VIC_API vic_result vic_list_overlays(vic_client* client, vic_request* request);
/* Later edits go to this overlay, and the items that differ in it are updated in their slots. Here NULL is
 * the client's scratch overlay. Until the client is settled, it may hold the old one's ground. */
VIC_API vic_result vic_switch_overlay(vic_client* client, const char* name, uint32_t flags,
                                      vic_request* request);
/* Folds the overlay into the base and deletes it. VIC_ERROR_CONFLICT if the base has changed the same samples
 * or objects since they were edited. */
VIC_API vic_result vic_commit_overlay(vic_client* client, const char* name, uint32_t flags,
                                      vic_request* request);
/* Clients on the overlay stay on it, and see the base. */
VIC_API vic_result vic_discard_overlay(vic_client* client, const char* name, vic_request* request);
/* To save a game, copy from NULL; to load one, copy to NULL. VIC_ERROR_EXISTS if `to` has edits. */
VIC_API vic_result vic_copy_overlay(vic_client* client, const char* from, const char* to, uint32_t flags,
                                    vic_request* request);
/* The same through a file, which is replaced whole or not at all. */
VIC_API vic_result vic_export_overlay(vic_client* client, const char* name, const char* path,
                                      vic_request* request);
VIC_API vic_result vic_import_overlay(vic_client* client, const char* name, const char* path, uint32_t flags,
                                      vic_request* request);

#ifdef __cplusplus
}
#endif

#endif /* VICINITY_VICINITY_H */
