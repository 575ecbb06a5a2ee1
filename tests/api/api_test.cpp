#include "tests/api/api.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;

class Api : public ApiTest {
  void SetUp() override { ASSERT_OK(ptxvk_context_create(&options, &context)); }
};

TEST(ApiTranslation, GivesAShaderOrSaysWhyNot) {
  const std::string text =
      moduleWith("ld.const.u32 %r0, [seven];", ".const .u32 seven = 7; .entry bad() { oops; }");
  const ptxvk_source source{"given.ptx", text.c_str(), text.size() + 1};
  ptxvk_options options = PTXVK_DEFAULT_OPTIONS;
  options.math = "exact";
  ptxvk_shader* shader = nullptr;
  ASSERT_OK(ptxvk_translate(&source, "k", &options, &shader));
  EXPECT_THAT(shader->glsl, HasSubstr("void main()"));
  EXPECT_THAT(shader->manifest,
              testing::AllOf(HasSubstr(R"("initial": "07000000")"), HasSubstr("exact")));
  EXPECT_EQ(shader->spirv[0], 0x07230203U);
  ptxvk_shader_destroy(shader);

  EXPECT_FAILURE(ptxvk_translate(&source, "bad", nullptr, &shader), PTXVK_ERROR_KERNEL,
                 "given.ptx:4:");
  EXPECT_EQ(shader, nullptr);
  EXPECT_FAILURE(ptxvk_translate(&source, "absent", nullptr, &shader), PTXVK_ERROR_KERNEL,
                 "absent");
  const ptxvk_source empty{"empty.ptx", nullptr, 0};
  EXPECT_FAILURE(ptxvk_translate(&empty, "k", nullptr, &shader), PTXVK_ERROR_INPUT, "empty.ptx");
  options.target = "voodoo";
  EXPECT_FAILURE(ptxvk_translate(&source, "k", &options, &shader), PTXVK_ERROR_INPUT, "portable");
  options = {};
  EXPECT_FAILURE(ptxvk_translate(&source, "k", &options, &shader), PTXVK_ERROR_INPUT,
                 "PTXVK_DEFAULT_OPTIONS");
}

TEST_F(Api, WorkRunsInTheOrderOfTheCalls) {
  load(moduleWith("ld.global.u32 %r1, [step]; mad.lo.u32 %r0, %t, %r1, %r0;",
                  ".global .u32 step = 1;"));
  ptxvk_pointer step = 0;
  size_t size = 0;
  ASSERT_OK(ptxvk_module_variable(module, "step", &step, &size));
  EXPECT_EQ(size, 4U);
  const uint32_t ten = 10;
  ASSERT_OK(launch());
  ASSERT_OK(ptxvk_write(context, step, &ten, 4));
  ASSERT_OK(launch());
  ptxvk_module_unload(module);
  EXPECT_EQ(results(), (Words{0, 11, 22, 33}));
  EXPECT_FAILURE(ptxvk_write(context, step, &ten, 4), PTXVK_ERROR_INPUT, "not within");
}

TEST_F(Api, WideKernelTakesADeviceAddress) {
  load(moduleWith("add.u32 %r0, %t, 5;", "", 64));
  EXPECT_FAILURE(launch(), PTXVK_ERROR_INPUT, "has 4 bytes, and the parameter 'output' has 8");
  const uint64_t address = ptxvk_device_address(context, memory);
  const ptxvk_argument argument{&address, sizeof(address)};
  ASSERT_OK(ptxvk_launch(module, "k", &shape, &argument, 1));
  EXPECT_EQ(results(), (Words{5, 6, 7, 8}));
}

TEST_F(Api, LayersLevelsViewsAndSamplers) {
  load(moduleWith(
      "mul.lo.u32 %r4, %t, 4; sust.b.a1d.b32.zero [canvas, {1, %r4}], {77};"
      "cvt.rn.f32.u32 %r4, %t; tex.a1d.v4.u32.f32 {%r0, %r1, %r2, %r3}, [row, edged, {0, %r4}];",
      ".global .texref row; .global .surfref canvas; .global .samplerref edged;"));
  const ptxvk_texels texels{"s32", 1, {2}};
  const ptxvk_structure structure{.layers = 2, .levels = 2};
  const ptxvk_sampling sampling{{PTXVK_BORDER}};
  ptxvk_view view = PTXVK_DEFAULT_VIEW;
  view.type = "u32";
  view.channels = view.first_layer = 1;
  view.border.u32[0] = 9;
  ptxvk_handle image = 0;
  ptxvk_handle texture = 0;
  ptxvk_handle surface = 0;
  ptxvk_handle sampler = 0;
  Words contents{1, 2, 3, 4, 5, 6};
  ASSERT_OK(ptxvk_image_create_structured(context, &texels, &structure, &image));
  ASSERT_OK(ptxvk_image_write(context, image, contents.data(), 24));
  ASSERT_OK(ptxvk_texture_of_view(context, image, nullptr, &view, &texture));
  EXPECT_FAILURE(ptxvk_surface_of_image(context, image, 2, &surface), PTXVK_ERROR_KERNEL, "levels");
  ASSERT_OK(ptxvk_surface_of_image(context, image, 1, &surface));
  ASSERT_OK(ptxvk_sampler(&sampling, &sampler));
  ASSERT_OK(ptxvk_bind(module, "row", texture));
  ASSERT_OK(ptxvk_bind(module, "canvas", surface));
  EXPECT_FAILURE(ptxvk_bind(module, "edged", 15), PTXVK_ERROR_INPUT, "a sampler");
  ASSERT_OK(ptxvk_bind(module, "edged", sampler));
  ASSERT_OK(launch());
  EXPECT_EQ(results(), (Words{3, 4, 9, 9}));
  ASSERT_OK(ptxvk_image_read(context, image, contents.data(), 24));
  EXPECT_EQ(contents, (Words{1, 2, 3, 4, 5, 77}));
}

TEST_F(Api, TexturesAndSurfacesAreBoundByName) {
  load(
      moduleWith("tex.1d.v4.u32.s32 {%r0, %r1, %r2, %r3}, [row, {%t}]; add.u32 %r0, %r0, 1; "
                 "shl.b32 %r1, %t, 2;"
                 "sust.b.1d.b32.trap [canvas, {%r1}], {%r0};",
                 ".global .texref row; .global .surfref canvas;"));
  const Words source{10, 20, 30, 40};
  const ptxvk_texels texels{"u32", 1, {4}};
  ptxvk_pointer start = 0;
  ptxvk_handle texture = 0;
  ptxvk_handle image = 0;
  ASSERT_OK(ptxvk_allocate(context, 16, &start));
  ASSERT_OK(ptxvk_write(context, start, source.data(), 16));
  ASSERT_OK(ptxvk_texture_of_memory(context, start, &texels, 0, nullptr, &texture));
  ASSERT_OK(ptxvk_image_create(context, &texels, &image));
  EXPECT_FAILURE(ptxvk_bind(module, "row", image), PTXVK_ERROR_INPUT, "takes a texture");
  ASSERT_OK(ptxvk_bind(module, "row", texture));
  ASSERT_OK(ptxvk_bind(module, "canvas", image));
  ASSERT_OK(launch());
  ASSERT_OK(ptxvk_release(context, texture));
  Words painted(4);
  EXPECT_FAILURE(ptxvk_image_read(context, image, painted.data(), 15), PTXVK_ERROR_INPUT,
                 "holds 16 bytes");
  ASSERT_OK(ptxvk_image_read(context, image, painted.data(), 16));
  EXPECT_EQ(painted, (Words{11, 21, 31, 41}));
}

TEST_F(Api, FaultIsReportedOnce) {
  load(moduleWith("trap;"));
  ASSERT_OK(launch());
  EXPECT_FAILURE(ptxvk_wait(context), PTXVK_ERROR_KERNEL, "trap");
  ASSERT_OK(ptxvk_wait(context));
}

TEST_F(Api, MisuseIsAnErrorAndChangesNothing) {
  load(moduleWith("mov.u32 %r0, 3;"));
  ptxvk_pointer pointer = 0;
  ptxvk_handle handle = 0;
  const Words five(5);
  const ptxvk_texels huge{"f32", 4, {1U << 30, 1U << 30}};
  const ptxvk_texels odd{"f32", 3, {4}};
  EXPECT_FAILURE(ptxvk_allocate(context, SIZE_MAX, &pointer), PTXVK_ERROR_MEMORY, "no room");
  EXPECT_FAILURE(ptxvk_allocate(nullptr, 4, &pointer), PTXVK_ERROR_INPUT, "'context'");
  EXPECT_FAILURE(ptxvk_free(context, memory + 4), PTXVK_ERROR_INPUT, "not the start");
  EXPECT_FAILURE(ptxvk_write(context, memory, five.data(), 20), PTXVK_ERROR_INPUT, "not within");
  EXPECT_FAILURE(ptxvk_read(context, memory, nullptr, 4), PTXVK_ERROR_INPUT, "'data'");
  EXPECT_FAILURE(ptxvk_release(context, 77), PTXVK_ERROR_INPUT, "77");
  EXPECT_NE(ptxvk_image_create(context, &huge, &handle), PTXVK_SUCCESS);
  EXPECT_FAILURE(ptxvk_image_create(context, &odd, &handle), PTXVK_ERROR_KERNEL, "3 channels");
  EXPECT_FAILURE(ptxvk_bind(module, "absent", 1), PTXVK_ERROR_KERNEL, "absent");
  EXPECT_FAILURE(ptxvk_launch(module, "k", &shape, nullptr, 0), PTXVK_ERROR_INPUT, "1 parameters");
  const ptxvk_shape none{};
  const ptxvk_argument argument{&memory, sizeof(memory)};
  EXPECT_FAILURE(ptxvk_launch(module, "k", &none, &argument, 1), PTXVK_ERROR_KERNEL, "is 0");
  ASSERT_OK(launch());
  EXPECT_EQ(results(), Words(4, 3));
}

TEST_F(Api, LinksSourcesAndLaunchesCooperatively) {
  const std::string user = moduleWith(
      "mov.u32 %r1, %envreg2; min.u32 %r1, %r1, 1; ld.global.u32 %r0, [bias]; add.u32 %r0, %r0, "
      "%r1;"
      "call (%r2), malloc, (2000); min.u32 %r2, %r2, 1; mad.lo.u32 %r0, %r2, 100, %r0;",
      ".extern .global .u32 bias; .extern .func (.param .b32 p) malloc(.param .b32 size);");
  const std::string owner =
      ".version 6.0\n.target sm_30\n.address_size 32\n.visible .global .u32 bias = 40;";
  const ptxvk_source sources[] = {{"user.ptx", user.data(), user.size()},
                                  {"owner.ptx", owner.data(), owner.size()}};
  ptxvk_shader* shader = nullptr;
  EXPECT_FAILURE(ptxvk_translate(sources, "k", nullptr, &shader), PTXVK_ERROR_KERNEL, "'bias'");
  ASSERT_OK(ptxvk_translate_linked(sources, 2, "k", nullptr, &shader));
  EXPECT_THAT(shader->manifest, testing::HasSubstr("gridWorkspace"));
  ptxvk_shader_destroy(shader);

  ASSERT_OK(ptxvk_set_heap_size(context, 1024));
  ASSERT_OK(ptxvk_module_link(context, sources, 2, &module));
  ASSERT_OK(ptxvk_allocate(context, 16, &memory));
  ASSERT_OK(launch());
  EXPECT_EQ(results(), Words(4, 40));
  const ptxvk_argument argument{&memory, sizeof(memory)};
  ASSERT_OK(ptxvk_launch_cooperative(module, "k", &shape, &argument, 1));
  EXPECT_EQ(results(), Words(4, 41));
  ptxvk_shape large = shape;
  ASSERT_OK(ptxvk_resident_blocks(module, "k", &shape, large.grid));
  ++large.grid[0];
  EXPECT_FAILURE(ptxvk_launch_cooperative(module, "k", &large, &argument, 1), PTXVK_ERROR_KERNEL,
                 "cooperative");
  EXPECT_FAILURE(ptxvk_set_heap_size(context, 4096), PTXVK_ERROR_INPUT, "already");
}

}  // namespace
}  // namespace ptxvk::test
