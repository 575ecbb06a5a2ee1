// Runs skin.ptx, a 64-bit kernel from nvcc, from its generated headers alone.

#include <array>
#include <cstring>
#include <iostream>

// Vulkan's header must come before the kernels', which then have `ptxvk_kernel_fill_stage`.
#include "gpu.h"

#include "skin/skin_for_16.h"
#include "skin/skin_for_32.h"
#include "skin/skin_for_4.h"
#include "skin/skin_for_64.h"
#include "skin/skin_for_8.h"

namespace {

struct Float4 {
  float x, y, z, w;
  bool operator==(const Float4&) const = default;
};

constexpr uint32_t kVertices = 1000;
constexpr uint32_t kThreads = 96;
constexpr uint32_t kBlocks = (kVertices + kThreads - 1) / kThreads;
constexpr std::array<Float4, 8> kBones{
    {{8, 0, 0}, {0, 8, 0}, {0, 0, 8}, {16, 24, 0}, {0, -8, 8}, {-8, 40, 0}, {8, 8, 8}, {0, 16, 0}}};

/// The best come first: a subgroup of 32 is exactly a warp.
constexpr std::array kShaders{&skin_for_32_info, &skin_for_64_info, &skin_for_16_info,
                              &skin_for_8_info, &skin_for_4_info};

Gpu openDevice() {
  std::set<std::string> features;
  std::set<std::string> extensions;
  for (const ptxvk_kernel_info* kernel : kShaders) {
    features.insert(kernel->features, kernel->features + kernel->feature_count);
    extensions.insert(kernel->extensions, kernel->extensions + kernel->extension_count);
  }
  return {features, {extensions.begin(), extensions.end()}};
}

const ptxvk_kernel_info& shaderFor(const Gpu& gpu) {
  const auto& sizes = gpu.subgroupSizes;
  for (const ptxvk_kernel_info* kernel : kShaders) {
    if ((sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
        kernel->subgroup_size >= sizes.minSubgroupSize &&
        kernel->subgroup_size <= sizes.maxSubgroupSize)
      return *kernel;
  }
  throw std::runtime_error("no shader has a subgroup size that this device offers");
}

/// Does what loading the module and `cudaMemcpyToSymbol` do, and returns the block's address.
VkDeviceAddress makeVariables(Gpu& gpu, const ptxvk_kernel_info& kernel) {
  const uint32_t alignment = kernel.variable_block_alignment;
  const Gpu::Buffer buffer = gpu.makeBuffer(kernel.variable_block_bytes + alignment);
  const VkDeviceSize padding = -buffer.address % alignment;
  uint8_t* block = buffer.mapped + padding;
  ptxvk_kernel_initialize_variables(&kernel, block, buffer.address + padding);
  const ptxvk_kernel_variable* bones = ptxvk_kernel_find_variable(&kernel, "bones");
  if (bones == nullptr || bones->size != sizeof(kBones))
    throw std::runtime_error("the kernel's bones are not those of this host");
  std::memcpy(block + bones->offset, kBones.data(), sizeof(kBones));
  return buffer.address + padding;
}

/// As skin<4><<<kBlocks, kThreads, one float for each warp>>>. The layout of the push constants
/// does not depend on the subgroup size.
void launch(Gpu& gpu, const ptxvk_kernel_info& kernel,
            const skin_for_32_push_constants& constants) {
  VkShaderModule shader = gpu.make(vkCreateShaderModule, vkDestroyShaderModule,
                                   {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                    .codeSize = kernel.spirv_bytes,
                                    .pCode = kernel.spirv});
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, kernel.push_constant_bytes};
  VkPipelineLayout layout = gpu.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                     {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                      .pushConstantRangeCount = 1,
                                      .pPushConstantRanges = &range});
  const ptxvk_kernel_block block{kThreads, 1, 1, kThreads / 32 * sizeof(float)};
  ptxvk_kernel_stage stage;
  if (const char* problem = ptxvk_kernel_fill_stage(&kernel, shader, block, &stage))
    throw std::runtime_error(problem);
  VkPipeline pipeline = gpu.make(createComputePipeline, vkDestroyPipeline,
                                 {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                  .stage = stage.create_info,
                                  .layout = layout});
  gpu.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, range.size, &constants);
    vkCmdDispatch(commands, kBlocks, 1, 1);
  });
}

/// All values are small whole numbers, so sums are exact in any order.
Float4 restingVertex(uint32_t index) {
  return {static_cast<float>(index), static_cast<float>(index % 17), 3, 1};
}

Float4 posedVertex(uint32_t index) {
  Float4 vertex = restingVertex(index);
  for (const float weight : {0.5F, 0.25F, 0.125F, 0.125F}) {
    const Float4& bone = kBones[index++ % kBones.size()];
    vertex.x += weight * bone.x;
    vertex.y += weight * bone.y;
    vertex.z += weight * bone.z;
  }
  return vertex;
}

}  // namespace

int main() try {
  Gpu gpu = openDevice();
  const ptxvk_kernel_info& kernel = shaderFor(gpu);
  const Gpu::Buffer vertexBuffer = gpu.makeBuffer(kVertices * sizeof(Float4));
  const Gpu::Buffer sumBuffer = gpu.makeBuffer(kBlocks * sizeof(float));
  auto* vertices = reinterpret_cast<Float4*>(vertexBuffer.mapped);
  for (uint32_t i = 0; i < kVertices; ++i) vertices[i] = restingVertex(i);

  launch(gpu, kernel,
         {.parameters = {vertexBuffer.address, sumBuffer.address, kVertices},
          .variables = makeVariables(gpu, kernel)});

  uint32_t rightVertices = 0;
  std::array<float, kBlocks> sums{};
  for (uint32_t i = 0; i < kVertices; ++i) {
    rightVertices += vertices[i] == posedVertex(i) ? 1 : 0;
    sums[i / kThreads] += posedVertex(i).y;
  }
  uint32_t rightSums = 0;
  for (uint32_t i = 0; i < kBlocks; ++i)
    rightSums += reinterpret_cast<const float*>(sumBuffer.mapped)[i] == sums[i] ? 1 : 0;
  std::cout << kernel.name << " on subgroups of " << kernel.subgroup_size << ": " << rightVertices
            << " of " << kVertices << " vertices and " << rightSums << " of " << kBlocks
            << " sums are right\n";
  return rightVertices == kVertices && rightSums == kBlocks ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
