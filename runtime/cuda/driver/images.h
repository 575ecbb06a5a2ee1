#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translator/diagnostic.h"

// In these functions, an "image" is what CUDA loads a module from: PTX text, a fat binary, or the
// wrapper that nvcc puts around a fat binary.
namespace ptxvk::cuda {

/// Returns the PTX in an image, given only its start and not its size. If the program was built
/// with relocatable device code, its parts are linked. This and the next two functions throw if
/// there is no PTX.
SourceFile sourceAt(const void* start);
std::string ptxIn(std::string_view image);
/// Returns the PTX of every module, since an object file or an archive may hold several.
std::vector<std::string> everyPtxIn(std::string_view input);

std::string readImage(const char* path);

}  // namespace ptxvk::cuda
