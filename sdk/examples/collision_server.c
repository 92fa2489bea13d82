/* A game server in C99. It takes heights only, and keeps one collision heightfield for each slot: an event
 * touches one of them, and nothing is ever rebuilt. Usage: vicinity_collision_server WORLD X Z [X Z]... moves
 * a player to each point and prints the collider there. */
#include <stdio.h>
#include <stdlib.h>
#include <vicinity/vicinity.h>

/* Stands for a physics engine's heightfield shape. It points into the slot, so nothing is copied. */
typedef struct Heightfield {
  int active;
  vic_region region;
} Heightfield;

typedef struct Physics {
  Heightfield* fields; /* By slot. */
  uint32_t count;
  unsigned long touched;
} Physics;

static int resize(Physics* world, uint32_t count) {
  Heightfield* fields = realloc(world->fields, (count + 1) * sizeof(Heightfield));
  if (fields == NULL) return 0;
  for (uint32_t slot = world->count; slot < count; ++slot) fields[slot].active = 0;
  world->fields = fields;
  world->count = count;
  return 1;
}

/* Returns 0 if the server cannot go on. */
static int handle(const vic_client* client, const vic_event* event, Physics* world) {
  if (event->result != VIC_OK) {
    fprintf(stderr, "%s\n", event->message);
    return event->result == VIC_ERROR_UNAVAILABLE; /* The SDK reconnects by itself. */
  }
  if (event->item.kind != VIC_KIND_REGION) return 1;
  if (event->type == VIC_EVENT_POOL) return resize(world, event->slot_count);
  if (event->item.slot >= world->count) return 1;

  Heightfield* field = &world->fields[event->item.slot];
  if (event->type == VIC_EVENT_LOAD || event->type == VIC_EVENT_UPDATE) {
    field->region.size = sizeof(vic_region);
    field->active = vic_get_region(client, event->item, &field->region) == VIC_OK;
    ++world->touched;
  } else if (event->type == VIC_EVENT_UNLOAD) {
    field->active = 0;
    ++world->touched;
  }
  return 1;
}

static void print_collider(const Physics* world, double x, double z) {
  for (uint32_t slot = 0; slot < world->count; ++slot) {
    const vic_region* region = &world->fields[slot].region;
    if (!world->fields[slot].active) continue;
    if (x < region->start_x || x > region->end_x || z < region->start_z || z > region->end_z) continue;
    const size_t column = (size_t)((x - region->start_x) / region->spacing_x);
    const size_t row = (size_t)((z - region->start_z) / region->spacing_z);
    printf("(%g, %g): height %g\n", x, z, region->heights[row * region->height_pitch + column]);
    return;
  }
  printf("(%g, %g): no ground\n", x, z);
}

int main(int argc, char** argv) {
  if (argc < 4 || argc % 2 != 0) {
    fprintf(stderr, "Usage: %s WORLD X Z [X Z]...\n", argv[0]);
    return 2;
  }
  const char* layers[] = {"height"};
  vic_viewer_settings reach;
  vic_default_viewer_settings(&reach, sizeof(reach));
  reach.distance = 1;
  reach.levels = 1; /* Physics has no use for the horizon. */
  vic_client_options options;
  vic_default_client_options(&options, sizeof(options));
  options.world = argv[1];
  options.name = "collision server";
  options.layers = layers;
  options.layer_count = 1;
  options.viewer = &reach;

  vic_client* client = NULL;
  char message[VIC_MESSAGE_SIZE];
  if (vic_connect(&options, &client, message) != VIC_OK) {
    fprintf(stderr, "%s\n", message);
    return 1;
  }
  Physics world = {NULL, 0, 0};
  vic_viewer player;
  int ok = vic_add_viewer(client, "player", NULL, &player) == VIC_OK;
  for (int i = 2; ok && i < argc; i += 2) {
    const vic_vec3 position = {strtod(argv[i], NULL), 0, strtod(argv[i + 1], NULL)};
    const vic_vec3 at_rest = {0, 0, 0};
    ok = vic_move_viewer(client, player, position, at_rest) == VIC_OK;
    if (!ok) fprintf(stderr, "%s\n", vic_last_error(client));
    for (int ready = 0; ok && !ready; vic_viewer_ready(client, player, &ready)) {
      const vic_event* events = NULL;
      size_t count = 0;
      vic_wait(client, 100);
      vic_poll(client, &events, &count);
      for (size_t e = 0; ok && e < count; ++e) ok = handle(client, &events[e], &world);
    }
    if (ok) print_collider(&world, position.x, position.z);
  }

  vic_stats stats = {.size = sizeof(vic_stats)};
  vic_get_stats(client, &stats);
  printf("%lu region events touched %lu heightfields\n",
         (unsigned long)(stats.loads + stats.updates + stats.unloads), world.touched);
  free(world.fields);
  vic_close(client);
  return ok ? 0 : 1;
}
