#include "translator/ptx/containers/containers.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view file(reinterpret_cast<const char*>(data), size);
  ptxvk::containers::isBinary(file);
  ptxvk::containers::findPtx(file);
  return 0;
}
