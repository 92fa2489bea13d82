/* A game that is built on the headers of each release, and so may use only what the first had.
 * Usage: client WORLD. It plays the overlay "save" of a frozen world, and prints what it finds. */
#include <stdio.h>
#include <stdlib.h>
#include <vicinity/cull.h>

static vic_client* client;
static vic_cull_scene* scene;
static unsigned loads[VIC_KIND_ASSET + 1];

static void require(vic_result result, const char* message) {
  if (result == VIC_OK) return;
  fprintf(stderr, "%s\n", message != NULL ? message : vic_last_error(client));
  exit(1);
}

static void read_item(vic_item item) {
  vic_region region = {sizeof(region)};
  vic_area area = {sizeof(area)};
  vic_object object = {sizeof(object)};
  vic_batch batch = {sizeof(batch)};
  vic_asset asset = {sizeof(asset)};
  require(item.kind == VIC_KIND_REGION   ? vic_get_region(client, item, &region)
          : item.kind == VIC_KIND_AREA   ? vic_get_area(client, item, &area)
          : item.kind == VIC_KIND_OBJECT ? vic_get_object(client, item, &object)
          : item.kind == VIC_KIND_BATCH  ? vic_get_batch(client, item, &batch)
                                         : vic_get_asset(client, item, &asset),
          NULL);
  ++loads[item.kind];
}

static void settle(void) {
  vic_stats stats = {sizeof(stats)};
  while (!stats.settled || stats.pending_requests > 0) {
    const vic_event* events = NULL;
    size_t count = 0;
    vic_wait(client, 100);
    require(vic_poll(client, &events, &count), NULL);
    require(vic_cull_apply(scene, client, events, count), "The scene refuses a poll.");
    for (size_t i = 0; i < count; ++i) {
      require(events[i].result, events[i].message);
      if (events[i].type == VIC_EVENT_LOAD) read_item(events[i].item);
    }
    require(vic_get_stats(client, &stats), NULL);
  }
}

static void dig(void) {
  const float height = 12.5F;
  const vic_samples samples = {sizeof(samples), VIC_SAMPLE_FLOAT32, "height", 90, 10, 1, 1, &height};
  vic_edit* edit = vic_new_edit();
  vic_write_samples(edit, &samples);
  require(vic_submit_edit(client, edit, NULL), NULL);
  settle();
  require(vic_sync(client), NULL);
  settle();
}

static void report(void) {
  vic_ground ground = {sizeof(ground)};
  vic_object chest = {sizeof(chest)};
  vic_item item;
  const vic_cull_ray ray = {.size = sizeof(ray), .from = {90, 100, 10}, .direction = {0, -1, 0}};
  vic_cull_hit hit;
  require(vic_query_ground(client, 31, 32, &ground), NULL);
  require(vic_find_object(client, vic_object_id("chest"), &item), NULL);
  require(vic_get_object(client, item, &chest), NULL);
  require(vic_cull_cast(scene, &ray, &hit), "The ray is refused.");
  printf("%u areas, %u objects\n", loads[VIC_KIND_AREA], loads[VIC_KIND_OBJECT]);
  printf("height %g\nchest in %s with %.4s\nray %.2f\n", ground.height, chest.area,
         (const char*)chest.persistent + 1, hit.distance);
}

int main(int argc, char** argv) {
  vic_client_options options;
  vic_viewer viewer;
  if (argc != 2) return 2;
  vic_default_client_options(&options, sizeof(options));
  options.world = argv[1];
  options.overlay = "save";
  require(vic_connect(&options, &client, NULL), "The options are refused.");
  require(vic_cull_create_scene(NULL, &scene, NULL), "There is no scene.");
  require(vic_add_viewer(client, "player", NULL, &viewer), NULL);
  require(vic_move_viewer(client, viewer, (vic_vec3){64, 20, 64}, (vic_vec3){0, 0, 0}), NULL);
  settle();
  dig();
  report();
  vic_cull_destroy_scene(scene);
  vic_close(client);
  return 0;
}
