#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translator/diagnostic.h"

// A module's image is PTX, a fat binary, or the wrapper that nvcc puts around one.
namespace ptxvk::cuda {

/// The PTX of an image that only its start is known of. That of a program with relocatable device
/// code is linked. These throw if there is none.
SourceFile sourceAt(const void* start);
std::string ptxIn(std::string_view image);
/// An object or an archive may hold several modules.
std::vector<std::string> everyPtxIn(std::string_view input);

std::string readImage(const char* path);

}  // namespace ptxvk::cuda
