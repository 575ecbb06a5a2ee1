#pragma once

#include <cstdint>

namespace ptxvk::vulkan {

/// Whether `PTXVK_VALIDATE=1` asks for the validation layer and for checks of all SPIR-V.
bool isValidationRequested();

/// How many errors the layer has reported in this process.
uint32_t validationErrorCount();

/// Prints and counts one.
void reportValidationError(const char* message);

}  // namespace ptxvk::vulkan
