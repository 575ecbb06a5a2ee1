#pragma once

namespace ptxvk::runtime {

/// A hash of the sources that decide what a shader is, made by `cmake/build_id.cmake`.
extern const char* const kBuildId;

}  // namespace ptxvk::runtime
