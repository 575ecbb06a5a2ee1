#pragma once

#include <set>

#include "translator/abi/manifest.h"

// What a host learns from a manifest, in whichever form it gets one.
namespace ptxvk {

/// What a kernel needs of a Vulkan 1.2 device, under Vulkan's names. The manifest, the C header and
/// `ptxvk inspect` all list this.
struct DeviceNeeds {
  std::vector<std::string_view> features;
  std::set<std::string_view> extensions;
};

DeviceNeeds deviceNeedsOf(const Manifest& manifest);

/// The size of the zeroed buffer whose address a host value is, or 0 if it is something else.
uint32_t bufferBytesOf(const Manifest& manifest, HostValue value);

/// Of the pool's address, and the room that it needs after its limit.
inline constexpr uint32_t kPoolAlignment = 256;
inline constexpr uint32_t kPoolSpareBytes = 32;

/// The names that a manifest's JSON and a C header use.
std::string_view nameOf(SpecializationConstant constant);
std::string_view nameOf(ImageBinding binding);

}  // namespace ptxvk
