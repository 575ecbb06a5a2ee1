#pragma once

#include <string>
#include <vector>

#include "translator/ptx/ir/module.h"

namespace ptxvk::compare {

/// The variable that tells an instrumented module which threads to trace. It has four words of a
/// pointer's width: the trace's address, the first thread, how many, and the room that each has for
/// records. A thread's slot is one record larger than that, and its records start after it. The
/// threads that are not traced share one more slot. A thread that runs out of room keeps
/// overwriting its last record.
inline constexpr const char* kTraceVariable = "ptxvk_trace";

struct TraceRecord {
  /// The site's index plus 1, or 0 past the end of the thread.
  uint32_t site;
  uint32_t unused;
  uint64_t value;
};

/// A place where a register is written.
struct Site {
  ir::FunctionId function;
  ir::Operand result;
  /// Of the module that was instrumented. Null for a function's parameter.
  const ir::Instruction* instruction = nullptr;
};

struct Instrumented {
  std::string ptx;
  std::vector<Site> sites;
};

/// Makes one kernel and all device functions record each register that they write. The result is
/// plain PTX, so every device runs it.
Instrumented instrument(const ir::Module& module, ir::FunctionId kernel);

}  // namespace ptxvk::compare
