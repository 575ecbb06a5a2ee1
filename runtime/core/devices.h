#pragma once

#include <string_view>

#include "translator/target/target.h"
#include "vulkan/device_info.h"

namespace ptxvk::runtime {

/// Returns the index of the device that `wanted` names, by its index or by part of its name or its
/// driver's. If `wanted` is empty, it chooses the best device, which is a GPU if there is one.
/// Throws `InputError` if no usable device matches.
size_t chooseDevice(const std::vector<vulkan::DeviceInfo>& devices, std::string_view wanted);

/// Chooses a device as `chooseDevice` does, and removes the features that `profile` lacks.
vulkan::DeviceInfo restrictedDevice(std::string_view wanted, const std::optional<Target>& profile);

/// Describes a device's features and limits. Its float behaviour is not filled in; `probeFloats`
/// does that.
Target targetOf(const vulkan::DeviceInfo& device);

/// Like `targetOf`, but also opens the device and measures its float behaviour.
Target probedTargetOf(const vulkan::DeviceInfo& device);

/// Sets the options in which the runtime's shaders differ from offline ones.
void adaptToRuntime(TranslationOptions& options, const Target& target);

}  // namespace ptxvk::runtime
