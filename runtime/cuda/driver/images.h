#pragma once

#include <string>
#include <string_view>

// A module's image is PTX, a fat binary, or the wrapper that nvcc puts around one.
namespace ptxvk::cuda {

/// The bytes of an image that only its start is known of.
std::string_view imageAt(const void* start);

/// Throws if it has none.
std::string ptxIn(std::string_view image);

}  // namespace ptxvk::cuda
