#pragma once

#include <volk.h>

#include <stdexcept>
#include <string_view>

namespace ptxvk::vulkan {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// Throws "cannot ACTION: reason" unless the call succeeded.
void check(VkResult result, std::string_view action);

}  // namespace ptxvk::vulkan
