// Runs ../settle.ptx from its translated files, with no ptxvk: settle-with-plain-vulkan DIR/settle

#include <cstring>
#include <fstream>
#include <iostream>

#include "kernel.h"

namespace {

struct Particle {
  float x, y, z, w;
};

constexpr uint32_t kSide = 8;

/// A slope, so that filtering gives the same formula between the texels.
float heightAt(float column, float row) { return (column + 3 * row) / 32; }

std::vector<char> read(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void bindTerrain(Gpu& gpu, Kernel& kernel) {
  std::vector<float> heights;
  for (uint32_t row = 0; row < kSide; ++row) {
    for (uint32_t column = 0; column < kSide; ++column)
      heights.push_back(heightAt(static_cast<float>(column), static_cast<float>(row)));
  }
  VkImage image = gpu.makeImage({kSide, kSide}, heights);
  const auto viewAs = [&](VkFormat format) {
    return gpu.make(vkCreateImageView, vkDestroyImageView,
                    {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                     .image = image,
                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                     .format = format,
                     .components = {.a = VK_COMPONENT_SWIZZLE_ZERO},
                     .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
  };

  // Where the device cannot filter these texels, the shader does.
  VkFormatProperties format{};
  vkGetPhysicalDeviceFormatProperties(gpu.physicalDevice, VK_FORMAT_R32_SFLOAT, &format);
  const bool canFilter =
      (format.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) != 0;
  VkSampler sampler = gpu.make(vkCreateSampler, vkDestroySampler,
                               {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                .magFilter = canFilter ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
                                .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE});

  constexpr uint32_t kClamp = 2, kFloating = 2;
  kernel.bind("terrain",
              {.extent = {kSide, kSide, 1},
               .dimensions = 2,
               .addressModes = {kClamp, kClamp, kClamp},
               .encoding = kFloating,
               .channels = 1,
               .channelBytes = 4,
               .isFiltered = canFilter ? 2U : 1U},
              {{"texels", {VK_NULL_HANDLE, viewAs(VK_FORMAT_R32_UINT), VK_IMAGE_LAYOUT_GENERAL}},
               {"filtered", {sampler, viewAs(VK_FORMAT_R32_SFLOAT), VK_IMAGE_LAYOUT_GENERAL}}});
}

std::vector<Particle> scatter() {
  std::vector<Particle> particles;
  for (int column = 2; column <= 30; ++column) {
    for (int row = 2; row <= 30; ++row)
      particles.push_back({static_cast<float>(column) / 4, 100, static_cast<float>(row) / 4, 1});
  }
  return particles;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: settle-with-plain-vulkan DIR/settle");
  const std::string stem = std::string(argv[1]) + "/settle";
  const auto manifest = nlohmann::json::parse(read(stem + ".json"));
  Gpu gpu(manifest.at("features"), manifest.at("extensions"));
  Kernel kernel(gpu, manifest, read(stem + ".spv"));
  bindTerrain(gpu, kernel);

  const std::vector<Particle> before = scatter();
  const uint32_t pointer = kernel.upload(std::as_bytes(std::span(before)));
  kernel.launch((before.size() + 63) / 64, 64, {{"particles", pointer}, {"count", before.size()}});
  std::vector<Particle> after(before.size());
  std::memcpy(after.data(), kernel.at(pointer), sizeof(Particle) * after.size());

  size_t wrong = 0;
  for (size_t i = 0; i < before.size(); ++i) {
    const float ground = 10 + 250 * heightAt(before[i].x - 0.5F, before[i].z - 0.5F);
    wrong += std::abs(after[i].y - std::max(before[i].y, ground)) < 0.001F ? 0 : 1;
  }
  std::cout << before.size() - wrong << " of " << before.size()
            << " particles are where they should be\n";
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
