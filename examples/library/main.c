/* Shows how to use the C API. It loads ../settle.ptx, binds a texture of terrain heights, and
 * launches a kernel that lifts particles onto that terrain.
 *
 * Usage: settle-with-library PATH/settle.ptx */

#include <ptxvk.h>
#include <stdio.h>
#include <stdlib.h>

static void check(ptxvk_result result) {
  if (result == PTXVK_SUCCESS) return;
  fprintf(stderr, "%s\n", ptxvk_last_error());
  exit(EXIT_FAILURE);
}

static ptxvk_module* load(ptxvk_context* context, const char* path) {
  static char text[65536];
  FILE* file = fopen(path, "rb");
  if (file == NULL) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  const ptxvk_source source = {path, text, fread(text, 1, sizeof(text), file)};
  fclose(file);
  ptxvk_module* module;
  check(ptxvk_module_load(context, &source, &module));
  return module;
}

static void bind_terrain(ptxvk_context* context, ptxvk_module* module) {
  const float heights[2][2] = {{0, 0.5F}, {0.5F, 1}};
  const ptxvk_texels texels = {"f32", 1, {2, 2, 0}};
  const ptxvk_sampling sampling = {.flags = PTXVK_LINEAR_FILTER};
  ptxvk_handle image, texture;
  check(ptxvk_image_create(context, &texels, &image));
  check(ptxvk_image_write(context, image, heights, sizeof(heights)));
  check(ptxvk_texture_of_image(context, image, &sampling, &texture));
  check(ptxvk_bind(module, "terrain", texture));
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: settle-with-library PATH/settle.ptx\n", stderr);
    return EXIT_FAILURE;
  }
  ptxvk_context* context;
  check(ptxvk_context_create(NULL, &context));
  ptxvk_module* module = load(context, argv[1]);
  bind_terrain(context, module);

  float particles[3][4] = {{0.5F, 0, 0.5F, 1}, {1, 0, 1, 1}, {1, 999, 1, 1}};
  const uint32_t count = 3;
  ptxvk_pointer pointer;
  check(ptxvk_allocate(context, sizeof(particles), &pointer));
  check(ptxvk_write(context, pointer, particles, sizeof(particles)));

  const ptxvk_shape shape = {.grid = {1, 1, 1}, .block = {32, 1, 1}};
  const ptxvk_argument arguments[] = {{&pointer, sizeof(pointer)}, {&count, sizeof(count)}};
  check(ptxvk_launch(module, "settle", &shape, arguments, 2));
  check(ptxvk_read(context, pointer, particles, sizeof(particles)));
  ptxvk_context_destroy(context);

  printf("Heights: %g %g %g\n", particles[0][1], particles[1][1], particles[2][1]);
  const int is_right = particles[0][1] == 10 && particles[1][1] == 135 && particles[2][1] == 999;
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
