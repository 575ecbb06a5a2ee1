// The runtime on the memory of a small discrete GPU, which this file imitates over any device.
#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <numeric>

#include "runtime/core/context.h"
#include "runtime/core/error.h"
#include "runtime/images/textures.h"
#include "vulkan/instance.h"

namespace ptxvk::test {
namespace {

enum MemoryType : uint32_t { kUnmappable, kNonCoherent, kCoherent };
/// What the device says it has, and what it then gives.
constexpr VkDeviceSize kHeapBytes[] = {256 << 20, 64 << 20};
constexpr VkDeviceSize kFreeBytes[] = {100 << 20, 64 << 20};

struct Block {
  uint32_t type;
  VkDeviceSize size;
  uint8_t* real = nullptr;
  /// What the host sees of non-coherent memory.
  std::vector<uint8_t> cached{};
};

std::map<VkDeviceMemory, Block> blocks;
PFN_vkGetInstanceProcAddr realInstanceFunction;
PFN_vkGetDeviceProcAddr realDeviceFunction;
VolkDeviceTable real;
uint32_t realType = 0;
size_t flushes = 0;

uint32_t heapOf(uint32_t type) { return type == kUnmappable ? 0 : 1; }

void describeMemory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* memory) {
  constexpr VkMemoryPropertyFlags kShared =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  vkGetPhysicalDeviceMemoryProperties(device, memory);
  while ((memory->memoryTypes[realType].propertyFlags & kShared) != kShared) ++realType;
  *memory = {3,
             {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
              {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 1},
              {kShared, 1}},
             2,
             {{kHeapBytes[0], VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {kHeapBytes[1], 0}}};
  // Uploads then choose the non-coherent type too.
  memory->memoryTypes[kCoherent].propertyFlags |= VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks*,
                  VkDeviceMemory* memory) {
  const uint32_t heap = heapOf(info->memoryTypeIndex);
  VkDeviceSize used = info->allocationSize;
  for (const auto& entry : blocks)
    used += heapOf(entry.second.type) == heap ? entry.second.size : 0;
  if (used > kFreeBytes[heap]) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  VkMemoryAllocateInfo request = *info;
  request.memoryTypeIndex = realType;
  const VkResult result = real.vkAllocateMemory(device, &request, nullptr, memory);
  blocks[*memory] = {info->memoryTypeIndex, info->allocationSize};
  return result;
}

void release(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks*) {
  blocks.erase(memory);
  real.vkFreeMemory(device, memory, nullptr);
}

VkResult map(VkDevice device, VkDeviceMemory memory, VkDeviceSize, VkDeviceSize, VkMemoryMapFlags,
             void** data) {
  Block& block = blocks.at(memory);
  if (block.type == kUnmappable) return VK_ERROR_MEMORY_MAP_FAILED;
  const VkResult result = real.vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, data);
  block.real = static_cast<uint8_t*>(*data);
  block.cached.resize(block.type == kNonCoherent ? block.size : 0);
  if (block.type == kNonCoherent) *data = block.cached.data();
  return result;
}

template <bool IsFlush>
VkResult exchange(VkDevice, uint32_t count, const VkMappedMemoryRange* ranges) {
  for (const VkMappedMemoryRange& range : std::span(ranges, count)) {
    Block& block = blocks.at(range.memory);
    uint8_t* sides[] = {&block.cached[range.offset], block.real + range.offset};
    std::memcpy(sides[IsFlush], sides[!IsFlush], std::min(range.size, block.size - range.offset));
    flushes += IsFlush;
  }
  return VK_SUCCESS;
}

template <auto Function, typename Info>
void requirements(VkDevice device, const Info* info, VkMemoryRequirements2* result) {
  (real.*Function)(device, info, result);
  result->memoryRequirements.memoryTypeBits = 7;
}

template <typename Function>
PFN_vkVoidFunction erased(Function* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

PFN_vkVoidFunction instanceFunction(VkInstance instance, const char* name) {
  return std::string_view(name) == "vkGetPhysicalDeviceMemoryProperties"
             ? erased(describeMemory)
             : realInstanceFunction(instance, name);
}

PFN_vkVoidFunction deviceFunction(VkDevice device, const char* name) {
  if (real.vkAllocateMemory == nullptr) {
    vkGetDeviceProcAddr = realDeviceFunction;
    volkLoadDeviceTable(&real, device);
    vkGetDeviceProcAddr = deviceFunction;
  }
  const std::map<std::string_view, PFN_vkVoidFunction> imitations{
      {"vkAllocateMemory", erased(allocate)},
      {"vkFreeMemory", erased(release)},
      {"vkMapMemory", erased(map)},
      {"vkFlushMappedMemoryRanges", erased(exchange<true>)},
      {"vkInvalidateMappedMemoryRanges", erased(exchange<false>)},
      {"vkGetBufferMemoryRequirements2",
       erased(requirements<&VolkDeviceTable::vkGetBufferMemoryRequirements2,
                           VkBufferMemoryRequirementsInfo2>)},
      {"vkGetImageMemoryRequirements2",
       erased(requirements<&VolkDeviceTable::vkGetImageMemoryRequirements2,
                           VkImageMemoryRequirementsInfo2>)}};
  return imitations.contains(name) ? imitations.at(name) : realDeviceFunction(device, name);
}

class SmallDiscreteGpu : public testing::Test {
 protected:
  void SetUp() override {
    vulkan::Instance::get();
    real = {};
    realInstanceFunction = std::exchange(vkGetInstanceProcAddr, instanceFunction);
    realDeviceFunction = std::exchange(vkGetDeviceProcAddr, deviceFunction);
  }
  void TearDown() override {
    vkGetInstanceProcAddr = realInstanceFunction;
    vkGetDeviceProcAddr = realDeviceFunction;
  }
};

TEST_F(SmallDiscreteGpu, PoolShrinksAndLargeCopiesGoThroughLittleNonCoherentMemory) {
  runtime::Context context({.device = "lavapipe"});
  EXPECT_LE(context.pool().size(), kFreeBytes[0]);

  std::vector<uint32_t> words(18 << 20);
  std::iota(words.begin(), words.end(), 0);
  const std::span<const uint8_t> bytes = runtime::bytesOf<uint32_t>(words);
  runtime::Allocation memory(context.pool(), bytes.size());
  memory.write(0, bytes);
  EXPECT_TRUE(std::ranges::equal(memory.read(), bytes));

  const runtime::Image image(context.images(), {}, {{64, 64, 1}, 2});
  image.write(bytes.first(16384));
  EXPECT_TRUE(std::ranges::equal(image.read(), bytes.first(16384)));
  EXPECT_GT(flushes, 0U);
  EXPECT_THAT(
      [&] { return runtime::Allocation(context.pool(), 200 << 20).size(); },
      testing::ThrowsMessage<runtime::PoolError>(testing::HasSubstr("room for no larger one")));
}

TEST_F(SmallDiscreteGpu, DeviceMemoryNeverFallsBackToTheHosts) {
  const vulkan::Device device(vulkan::Instance::get().devices().back());
  const vulkan::Buffer most(device, kFreeBytes[0] - (1 << 20), vulkan::Memory::Device);
  EXPECT_THROW(vulkan::Buffer(device, 16 << 20, vulkan::Memory::Device), vulkan::OutOfMemory);
}

TEST(Pool, StaysWithinTheDriversBudget) {
  const vulkan::Device device(vulkan::Instance::get().devices().back());
  vulkan::Queue queue(device);
  const auto original = std::exchange(
      vkGetPhysicalDeviceMemoryProperties2,
      [](VkPhysicalDevice, VkPhysicalDeviceMemoryProperties2* memory) {
        memory->memoryProperties = {.memoryHeapCount = 1,
                                    .memoryHeaps = {{4ULL << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
        auto& budget = *static_cast<VkPhysicalDeviceMemoryBudgetPropertiesEXT*>(memory->pNext);
        budget.heapBudget[0] = 1000 << 20;
        budget.heapUsage[0] = 600 << 20;
      });
  const runtime::Pool pool(queue, 1 << 30);
  vkGetPhysicalDeviceMemoryProperties2 = original;
  EXPECT_EQ(pool.size(), 300U << 20);
  queue.finish();
}

TEST(Pool, IsCutDownToTheLargestAllocation) {
  vulkan::DeviceInfo info = vulkan::Instance::get().devices().back();
  info.largestAllocation = 32 << 20;
  const vulkan::Device device(info);
  vulkan::Queue queue(device);
  const runtime::Pool pool(queue, 1 << 30);
  EXPECT_EQ(pool.size(), info.largestAllocation);
  queue.finish();
}

}  // namespace
}  // namespace ptxvk::test
