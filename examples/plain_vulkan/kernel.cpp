#include "kernel.h"

#include <cstring>

namespace {

using nlohmann::json;

VkDescriptorType typeOf(const json& binding) {
  const std::map<std::string, VkDescriptorType> types{
      {"sampledImage", VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE},
      {"combinedImageSampler", VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER},
      {"storageImage", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}};
  return types.at(binding["type"]);
}

/// Writes the low bytes of a value where a field of the manifest says.
void store(uint8_t* start, const json& field, uint64_t value) {
  if (field["size"] > sizeof(value))
    throw std::runtime_error("this example cannot fill " + field.dump());
  std::memcpy(start + field["offset"].get<size_t>(), &value, field["size"]);
}

}  // namespace

Kernel::Kernel(Gpu& gpu, json manifest, std::span<const char> spirv)
    : gpu_(gpu), manifest_(std::move(manifest)), pool_(gpu.makeBuffer(kPoolBytes)) {
  if (manifest_["format"] != 1 || manifest_["addressSize"] != 32 || manifest_["subgroupSize"] != 0)
    throw std::runtime_error(
        "this example takes a 32-bit kernel in format 1, with no warp operations");
  hostValues_ = {{"pool", pool_.address},
                 {"poolLimit", kPoolBytes - manifest_["pool"]["spareBytes"].get<uint32_t>()},
                 {"zero", 0}};
  for (const json& value : manifest_["hostValues"]) {
    if (!value.contains("bufferBytes")) continue;
    const Gpu::Buffer buffer = gpu.makeBuffer(value["bufferBytes"]);
    hostValues_[value["name"]] = buffer.address;
    if (value["name"] == "imageTable") imageTable_ = buffer;
  }
  placeVariables();
  makeDescriptors();
  shader_ = gpu.make(vkCreateShaderModule, vkDestroyShaderModule,
                     {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                      .codeSize = spirv.size(),
                      .pCode = reinterpret_cast<const uint32_t*>(spirv.data())});
}

uint32_t Kernel::upload(std::span<const std::byte> data, uint32_t alignment) {
  const uint32_t pointer = (poolUsed_ + alignment - 1) / alignment * alignment;
  if (pointer + data.size() > hostValues_.at("poolLimit"))
    throw std::runtime_error("the pool is full");
  std::memcpy(at(pointer), data.data(), data.size());
  poolUsed_ = pointer + data.size();
  return pointer;
}

void Kernel::placeVariables() {
  const uint32_t block =
      upload(std::vector<std::byte>(manifest_["variableBlockBytes"].get<size_t>()),
             manifest_["variableBlockAlignment"]);
  hostValues_["variables"] = block;
  for (const json& variable : manifest_["variables"]) {
    uint8_t* start = at(block + variable["offset"].get<uint32_t>());
    const std::string hex = variable["initial"];
    for (size_t i = 0; i < hex.size(); i += 2)
      start[i / 2] = std::stoi(hex.substr(i, 2), nullptr, 16);
    for (const json& pointer : variable["pointers"])
      store(start, pointer,
            (block + pointer["target"].get<int64_t>()) >> 8 * pointer["firstByte"].get<int>());
  }
}

void Kernel::makeDescriptors() {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkDescriptorPoolSize> sizes;
  for (const json& binding : manifest_["bindings"]) {
    bindings.push_back(
        {binding["binding"], typeOf(binding), binding["count"], VK_SHADER_STAGE_COMPUTE_BIT});
    sizes.push_back({typeOf(binding), binding["count"]});
  }
  const auto count = static_cast<uint32_t>(bindings.size());
  VkDescriptorSetLayout set =
      gpu_.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                 .bindingCount = count,
                 .pBindings = bindings.data()});
  VkDescriptorPool pool = gpu_.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                    {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                     .maxSets = 1,
                                     .poolSizeCount = count,
                                     .pPoolSizes = sizes.data()});
  const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                               nullptr, pool, 1, &set};
  check(vkAllocateDescriptorSets(gpu_.device, &allocation, &descriptors_));

  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, manifest_["pushConstantBytes"]};
  layout_ = gpu_.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                      {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                       .setLayoutCount = 1,
                       .pSetLayouts = &set,
                       .pushConstantRangeCount = 1,
                       .pPushConstantRanges = &range});
}

void Kernel::bind(const std::string& reference, const ImageRecord& record,
                  const std::map<std::string, VkDescriptorImageInfo>& views) {
  // A reference is a variable that holds the index of a record. Record 0 stays empty.
  const uint32_t handle = ++handles_;
  std::memcpy(imageTable_.mapped + handle * sizeof(record), &record, sizeof(record));
  for (const json& variable : manifest_["variables"]) {
    if (variable["name"] == reference) store(at(hostValues_.at("variables")), variable, handle);
  }
  for (const json& binding : manifest_["bindings"]) {
    if (binding.value("variable", "") != reference) continue;
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = descriptors_,
                                     .dstBinding = binding["binding"],
                                     .descriptorCount = 1,
                                     .descriptorType = typeOf(binding),
                                     .pImageInfo = &views.at(binding["name"])};
    vkUpdateDescriptorSets(gpu_.device, 1, &write, 0, nullptr);
  }
}

VkPipeline Kernel::makePipeline(uint32_t threads) {
  const std::map<std::string, uint32_t> known{
      {"blockX", threads}, {"blockY", 1}, {"blockZ", 1}, {"dynamicSharedBytes", 0}};
  std::vector<VkSpecializationMapEntry> entries;
  std::vector<uint32_t> values;
  for (const json& constant : manifest_["specializationConstants"]) {
    entries.push_back({constant["id"], static_cast<uint32_t>(4 * values.size()), 4});
    values.push_back(known.at(constant["name"]));
  }
  const VkSpecializationInfo constants{static_cast<uint32_t>(entries.size()), entries.data(),
                                       4 * values.size(), values.data()};
  return gpu_.make(createComputePipeline, vkDestroyPipeline,
                   {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                    .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                              .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                              .module = shader_,
                              .pName = "main",
                              .pSpecializationInfo = &constants},
                    .layout = layout_});
}

void Kernel::launch(uint32_t blocks, uint32_t threads, std::map<std::string, uint64_t> arguments) {
  std::vector<uint8_t> constants(manifest_["pushConstantBytes"].get<size_t>());
  for (const json& value : manifest_["hostValues"])
    store(constants.data(), value, hostValues_.at(value["name"]));
  for (const json& parameter : manifest_["parameters"])
    store(constants.data(), parameter, arguments.at(parameter["name"]));
  VkPipeline pipeline = makePipeline(threads);
  gpu_.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &descriptors_,
                            0, nullptr);
    vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, constants.size(),
                       constants.data());
    vkCmdDispatch(commands, blocks, 1, 1);
  });
}
