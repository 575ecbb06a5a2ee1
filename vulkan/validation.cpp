#include "vulkan/validation.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace ptxvk::vulkan {
namespace {

std::atomic<uint32_t> errorCount{0};

}  // namespace

bool isValidationRequested() {
  const char* value = std::getenv("PTXVK_VALIDATE");
  return value != nullptr && std::string_view(value) == "1";
}

uint32_t validationErrorCount() { return errorCount; }

void reportValidationError(const char* message) {
  ++errorCount;
  std::fprintf(stderr, "Vulkan validation error: %s\n", message);
}

}  // namespace ptxvk::vulkan
