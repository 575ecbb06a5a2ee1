#pragma once

#include <string_view>

#include "translator/target/target.h"
#include "vulkan/device_info.h"

namespace ptxvk::runtime {

/// The index of the device that `wanted` names, by index or by part of its name or driver. If that
/// is empty, of the best one, which is a GPU where there is one. Throws `InputError` if no usable
/// device fits.
size_t chooseDevice(const std::vector<vulkan::DeviceInfo>& devices, std::string_view wanted);

/// The chosen device, without the features that a profile lacks.
vulkan::DeviceInfo restrictedDevice(std::string_view wanted, const std::optional<Target>& profile);

/// A device's features and limits. Its float behaviour is left for `probeFloats`.
Target targetOf(const vulkan::DeviceInfo& device);

/// The same with its float behaviour, for which it is opened.
Target probedTargetOf(const vulkan::DeviceInfo& device);

/// Sets the options in which the runtime's shaders differ from offline ones.
void adaptToRuntime(TranslationOptions& options, const Target& target);

}  // namespace ptxvk::runtime
