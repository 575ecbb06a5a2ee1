#pragma once

#include "translator/diagnostic.h"

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::reference {

struct CudaLine {
  std::string file;
  uint64_t line;
};

/// The CUDA source line of an instruction and, if that was inlined, the line of the outermost call.
/// Empty unless the PTX has line information, as from `nvcc -lineinfo`.
std::vector<CudaLine> cudaLinesAt(const ir::Module& module, const SourceFile& source,
                                  Location location);

/// `file:line`, or `file:line, inlined at file:line`.
std::string spell(const std::vector<CudaLine>& lines);

}  // namespace ptxvk::reference
