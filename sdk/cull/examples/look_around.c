/* Turns once on the spot and culls each frame, and then finds what is underfoot with a ray.
 * Usage: vicinity_look_around WORLD */
#include <math.h>
#include <stdio.h>
#include <vicinity/cull.h>

/* Applies polls until all has arrived. A game applies one poll a frame instead. */
static int Load(vic_client* client, vic_cull_scene* scene) {
  vic_stats stats = {.size = sizeof(stats)};
  while (!stats.settled) {
    const vic_event* events = NULL;
    size_t count = 0;
    vic_wait(client, 100);
    vic_poll(client, &events, &count);
    if (vic_cull_apply(scene, client, events, count) != VIC_OK)
      fprintf(stderr, "%s\n", vic_cull_last_error(scene));
    for (size_t i = 0; i < count; ++i) {
      if (events[i].result != VIC_OK) return fprintf(stderr, "%s\n", events[i].message), 0;
    }
    vic_get_stats(client, &stats);
  }
  return 1;
}

static void LookAround(const vic_cull_scene* scene, vic_cull_view* view, vic_vec3 eye) {
  vic_cull_camera camera;
  vic_cull_default_camera(&camera, sizeof(camera));
  camera.origin = camera.eye = eye;
  for (int degrees = 0; degrees < 360; degrees += 90) {
    /* A right angle wide and high, from 0.1 m to the horizon. */
    const float s = sinf((float)degrees * 0.017453293F), c = cosf((float)degrees * 0.017453293F);
    const float view_projection[16] = {c, 0, s, s, 0, 1, 0, 0, s, 0, -c, -c, 0, 0, -0.1F, 0};
    vic_cull_set_frustum(&camera, view_projection, 1);

    vic_cull_frame frame = {.size = sizeof(frame)};
    if (vic_cull_run(view, &camera, &frame) != VIC_OK) fprintf(stderr, "%s\n", vic_cull_last_error(scene));
    unsigned instances = 0;
    /* A renderer binds the draw's mesh and the data of its slot here, and draws its ranges. */
    for (uint32_t i = 0; i < frame.draw_count; ++i) instances += frame.draws[i].instance_count;
    printf("At %d degrees: %u instances in %u draws\n", degrees, instances, frame.draw_count);
  }

  const vic_cull_ray down = {.size = sizeof(down), .triangles = 1, .from = eye, .direction = {0, -1, 0}};
  vic_cull_hit hit;
  if (vic_cull_cast(scene, &down, &hit) == VIC_OK && hit.kind != 0)
    printf("%s is %g m below.\n", hit.kind == VIC_CULL_TERRAIN ? "The ground" : "Something", hit.distance);
}

int main(int argc, char** argv) {
  if (argc != 2) return fprintf(stderr, "Usage: %s WORLD\n", argv[0]), 2;
  const vic_vec3 eye = {16, 30, 16};
  vic_client_options options;
  vic_default_client_options(&options, sizeof(options));
  options.world = argv[1];

  vic_client* client = NULL;
  vic_viewer viewer;
  vic_cull_scene* scene = NULL;
  vic_cull_view* view = NULL;
  const int ok = vic_connect(&options, &client, NULL) == VIC_OK &&
                 vic_add_viewer(client, NULL, NULL, &viewer) == VIC_OK &&
                 vic_move_viewer(client, viewer, eye, (vic_vec3){0, 0, 0}) == VIC_OK &&
                 vic_cull_create_scene(NULL, &scene, NULL) == VIC_OK &&
                 vic_cull_create_view(scene, NULL, &view) == VIC_OK && Load(client, scene);
  if (ok) LookAround(scene, view, eye);
  vic_cull_destroy_view(view);
  vic_cull_destroy_scene(scene);
  vic_close(client);
  return ok ? 0 : 1;
}
