#pragma once

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "gpu.h"

/// A record of the image table.
struct ImageRecord {
  uint64_t address = 0;
  uint32_t pitch = 0;
  uint32_t slot = 0;
  std::array<uint32_t, 3> extent{};
  uint32_t dimensions = 0;
  std::array<uint32_t, 3> addressModes{};
  uint32_t encoding = 0;
  uint32_t channels = 0;
  uint32_t channelBytes = 0;
  uint32_t isNormalized = 0;
  uint32_t isFiltered = 0;
};

/// A 32-bit kernel with fixed bindings, set up from its manifest alone, with a pool of its own.
class Kernel {
 public:
  Kernel(Gpu& gpu, nlohmann::json manifest, std::span<const char> spirv);

  /// Copies data into the pool, and returns the kernel's pointer to it.
  uint32_t upload(std::span<const std::byte> data, uint32_t alignment = 256);
  [[nodiscard]] uint8_t* at(uint32_t pointer) const { return pool_.mapped + pointer; }

  /// `views` has one for each kind of binding, such as "texels".
  void bind(const std::string& reference, const ImageRecord& record,
            const std::map<std::string, VkDescriptorImageInfo>& views);

  /// Runs a row of blocks, and waits.
  void launch(uint32_t blocks, uint32_t threads, std::map<std::string, uint64_t> arguments);

 private:
  void placeVariables();
  void makeDescriptors();
  VkPipeline makePipeline(uint32_t threads);

  static constexpr uint32_t kPoolBytes = 1 << 20;

  Gpu& gpu_;
  const nlohmann::json manifest_;
  const Gpu::Buffer pool_;
  /// Offset 0 is the null pointer.
  uint32_t poolUsed_ = 1;
  std::map<std::string, uint64_t> hostValues_;
  Gpu::Buffer imageTable_{};
  uint32_t handles_ = 0;
  VkShaderModule shader_{};
  VkDescriptorSet descriptors_{};
  VkPipelineLayout layout_{};
};
