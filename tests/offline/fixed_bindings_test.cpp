// A kernel with fixed bindings, bound as its manifest says, computes what it does with tables.

#include <gmock/gmock.h>

#include <cstring>
#include <numeric>

#include "runtime/core/error.h"
#include "runtime/core/module.h"
#include "runtime/images/textures.h"
#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

using runtime::Bytes;
using runtime::Image;
using runtime::Texture;
using testing::HasSubstr;

constexpr uint32_t kThreads = 32;

/// The body has its thread in %r1 and in %f1, and leaves its result in %f0. Of the parameter
/// `handles`, the first is `flat`'s, the second `smooth`'s and the third `canvas`'s.
std::string kernelWith(const std::string& body, const std::string& functions = "") {
  return Snippet{
      .body =
          "mov.u32 %r1, %tid.x; cvt.rn.f32.u32 %f1, %r1; mul.f32 %f1, %f1, 0.125; mov.u32 %r2, 1;" +
          body +
          "ld.param.u32 %r9, [output]; mad.lo.u32 %r9, %r1, 4, %r9; st.global.f32 [%r9], %f0;",
      .declarations =
          ".global .texref flat, smooth, volume, row, sky; .global .surfref canvas, faces; .global "
          ".samplerref rough = { addr_mode_0 = clamp_to_edge };" +
          functions,
      .moreParameters = ", .param .align 8 .b8 handles[24]"}
      .text();
}

class FixedBindings : public testing::Test {
 protected:
  void SetUp() override {
    std::iota(texels.begin(), texels.end(), 1.0F);
    plane.write(runtime::bytesOf<float>(texels));
    cube.write(runtime::bytesOf<float>(texels));
    box.write(runtime::bytesOf<float>(texels).first(box.bytes()));
    line.write(0, runtime::bytesOf<float>(texels));
  }

  /// The results, and then the canvas.
  Bytes run(const std::string& text, bool isFixed) {
    runtime::Module module(context, runtime::Program({"test.ptx", text}));
    for (const auto& [name, handle] : named)
      module.writeVariable(name, runtime::lowBytes(handle, 8));
    canvas.write(runtime::bytesOf<float>(texels));
    runtime::Allocation output(context.pool(), sizeof(float) * kThreads);
    const std::array parameters{output.pointer(32), flat.handle(), smooth.handle(),
                                canvas.handle()};
    if (isFixed) {
      launchFixed(module, parameters);
    } else {
      module.kernel("k").launch({.block = {kThreads, 1, 1}},
                                runtime::bytesOf<uint64_t>(parameters));
    }
    context.synchronize();
    Bytes results = output.read();
    EXPECT_NE(results, Bytes(results.size()));
    std::ranges::copy(canvas.read(), std::back_inserter(results));
    return results;
  }

  void expectSame(const std::string& text) { EXPECT_EQ(run(text, true), run(text, false)) << text; }

  runtime::CompiledKernel compileFixed(const runtime::Program& program) const {
    return program.compileOrThrow("k", context.target, {.fixesBindings = true}, {});
  }

  runtime::Context& context = sharedContext();

 private:
  /// Copies from the runtime's arrays the descriptor that a binding names.
  void bind(const Manifest::Binding& binding, std::span<const uint64_t> parameters,
            VkDescriptorSet set) {
    const Manifest::Resource& resource = binding.resource.value();
    const uint64_t index =
        resource.isParameter ? parameters[1 + resource.offset / 8] : named.at(resource.name);
    EXPECT_EQ(resource.isLayered, resource.name == "sky" || resource.name == "faces");
    const VkCopyDescriptorSet copy{.sType = VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET,
                                   .srcSet = context.images().descriptors().set(),
                                   .srcBinding = static_cast<uint32_t>(binding.kind),
                                   .srcArrayElement = static_cast<uint32_t>(index),
                                   .dstSet = set,
                                   .dstBinding = binding.number,
                                   .descriptorCount = 1};
    context.device().table().vkUpdateDescriptorSets(context.device().get(), 0, nullptr, 1, &copy);
  }

  void launchFixed(runtime::Module& module, std::span<const uint64_t> parameters) {
    const auto [glsl, spirv, manifest, pointers] = compileFixed(module.program());
    EXPECT_FALSE(manifest.features.has(Feature::DescriptorArrays));
    constexpr VkDescriptorType kTypes[] = {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                           VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                           VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};
    std::vector<VkDescriptorType> types(manifest.bindings.size());
    for (const Manifest::Binding& binding : manifest.bindings)
      types.at(binding.number) = kTypes[static_cast<int>(binding.kind)];
    const vulkan::DescriptorArrays descriptors(context.device(), types, 1);
    for (const Manifest::Binding& binding : manifest.bindings)
      bind(binding, parameters, descriptors.set());

    const std::map<HostValue, uint64_t> values{
        {HostValue::Pool, context.pool().address()},
        {HostValue::PoolLimit, context.pool().limit()},
        {HostValue::Variables, module.variables().pointer(32)},
        {HostValue::ImageTable, context.images().address()},
        {HostValue::Status, context.statusAddress()},
        {HostValue::Zero, 0}};
    Bytes constants(manifest.pushConstantBytes);
    std::memcpy(constants.data(), parameters.data(), parameters.size_bytes());
    for (const auto& [value, offset, size] : manifest.hostValues)
      std::memcpy(&constants[offset], &values.at(value), size);
    vulkan::ComputeProgram program(
        context.device(), spirv,
        {manifest.pushConstantBytes, descriptors.layout(), manifest.subgroupSize});
    const auto shape = runtime::constantsFor(manifest, {.block = {kThreads, 1, 1}});
    const vulkan::OwnedPipeline pipeline = program.build(shape);
    program.dispatch(context.queue(), pipeline, constants, descriptors.set(), {1, 1, 1});
    context.synchronize();
  }

  std::array<float, 64> texels{};
  Image plane{context.images(), {}, {{8, 8, 1}, 2}};
  Image cube{context.images(), {}, {{4, 4, 4}, 3}};
  Image canvas{context.images(), {}, {{32, 2, 1}, 2}};
  Image box{
      context.images(), {}, {.size = {2, 2, 1}, .dimensions = 2, .isCube = true, .levels = 2}};
  runtime::Allocation line{context.pool(), sizeof(texels)};
  Texture flat{context.images(), plane, {}};
  Texture smooth{context.images(), plane, {.filtersLinearly = true}};
  Texture volume{context.images(), cube, {.filtersLinearly = true}};
  Texture row{context.images(), {.memory = line, .extent = {{64, 1, 1}, 1}}, {}};
  Texture sky{context.images(), box, {.filtersLinearly = true, .blendsLevels = true}};
  const std::map<std::string, uint64_t> named{
      {"sky", sky.handle()},       {"faces", box.handle()},     {"flat", flat.handle()},
      {"smooth", smooth.handle()}, {"volume", volume.handle()}, {"row", row.handle()},
      {"canvas", canvas.handle()}};
};

TEST_F(FixedBindings, EachKindOfTextureByName) {
  expectSame(kernelWith(
      "tex.2d.v4.f32.f32 {%f2, %f7, %f8, %f9}, [flat, {%f1, %f1}];"
      "tex.2d.v4.f32.f32 {%f3, %f7, %f8, %f9}, [smooth, {%f1, %f1}]; fma.rn.f32 %f0, %f2, 100.0, "
      "%f3;"
      "tex.3d.v4.f32.f32 {%f3, %f7, %f8, %f9}, [volume, {%f1, %f1, %f1, %f1}]; fma.rn.f32 %f0, "
      "%f0, 3.0, %f3;"
      "tex.1d.v4.f32.s32 {%f3, %f7, %f8, %f9}, [row, {%r1}]; add.f32 %f0, %f0, %f3;"
      "tld4.r.2d.v4.f32.f32 {%f3, %f7, %f8, %f9}, [flat, {%f1, %f1}]; add.f32 %f0, %f0, %f8;"
      "txq.width.b32 %r3, [volume]; mov.b32 %r4, %f0; xor.b32 %r4, %r4, %r3; mov.b32 %f0, %r4;"));
}

TEST_F(FixedBindings, LayersLevelsAndSeparateSamplers) {
  expectSame(kernelWith(
      "tex.level.cube.v4.f32.f32 {%f2, %f7, %f8, %f9}, [sky, {%f1, 1.0, -0.5, 0.0}], %f1;"
      "tex.2d.v4.f32.f32 {%f3, %f7, %f8, %f9}, [smooth, rough, {%f1, %f1}], {1, 2};"
      "fma.rn.f32 %f0, %f2, 100.0, %f3;"
      "suld.b.a2d.b32.clamp {%f3}, [faces, {%r1, 4, %r2, 0}]; fma.rn.f32 %f0, %f0, 3.0, %f3;"));
}

TEST_F(FixedBindings, SurfacesWithAndWithoutFormatlessImages) {
  const std::string text = kernelWith(
      "shl.b32 %r3, %r1, 2; suld.b.2d.b32.trap {%f0}, [canvas, {%r3, %r2}]; ld.param.u64 %d1, "
      "[handles+16];"
      "sust.b.2d.b32.trap [%d1, {%r3, %r2}], {%f1}; mov.u32 %r4, 0; sured.b.add.2d.u32.trap "
      "[canvas, {%r4, %r4}], %r1;");
  expectSame(text);
  context.target.features =
      context.target.features - FeatureSet{Feature::ReadWithoutFormat, Feature::WriteWithoutFormat};
  expectSame(text);
}

TEST_F(FixedBindings, HandlesThroughSelectionsBranchesAndCalls) {
  const std::string both =
      "ld.param.v2.u64 {%d1, %d2}, [handles]; and.b32 %r3, %r1, 1; setp.eq.u32 %p1, %r3, 0;";
  const std::string sample = "tex.2d.v4.f32.f32 {%f0, %f7, %f8, %f9}, [%d1, {%f1, %f1}];";
  expectSame(kernelWith(both + "selp.b64 %d1, %d1, %d2, %p1;" + sample));
  expectSame(kernelWith(both + "@%p1 bra JOIN; mov.u64 %d1, smooth; JOIN:" + sample));
  expectSame(kernelWith(
      both + "call (%f2), read, (%d1, %f1); call (%f3), read, (%d2, %f1); fma.rn.f32 %f0, %f2, "
             "64.0, %f3;",
      ".func (.reg .f32 %f0) read(.reg .b64 %d1, .reg .f32 %f1) { .reg .f32 %f7, %f8, %f9;" +
          sample + "}"));
}

TEST_F(FixedBindings, EachHandleOfUnknownOriginIsNamed) {
  const runtime::Program program(
      {"test.ptx",
       kernelWith(
           "\nld.global.u64 %d1, [%r1]; tex.1d.v4.f32.s32 {%f0, %f7, %f8, %f9}, [%d1, {%r1}];"
           "\ntex.1d.v4.f32.s32 {%f2, %f7, %f8, %f9}, [row, {%r1}];"
           "\nld.param.u64 %d2, [handles]; add.u64 %d2, %d2, %d1; sust.b.1d.b32.trap [%d2, {%r1}], "
           "{%f2};")});
  EXPECT_THAT([&] { compileFixed(program); },
              testing::ThrowsMessage<runtime::KernelError>(
                  testing::AllOf(HasSubstr("test.ptx:8:"), testing::Not(HasSubstr("test.ptx:9:")),
                                 HasSubstr("test.ptx:10:"), HasSubstr("does not trace back"))));
}

}  // namespace
}  // namespace ptxvk::test
