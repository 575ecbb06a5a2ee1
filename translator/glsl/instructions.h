#pragma once

#include <functional>

#include "translator/glsl/thread.h"

// One emitter for each `ir::Family`. Each throws `DiagnosticError` for what the target cannot do.
namespace ptxvk::glsl {

void emitInteger(Thread& thread);
void emitFloat(Thread& thread);
void emitHalf(Thread& thread);
void emitBits(Thread& thread);
void emitVideo(Thread& thread);
void emitCompare(Thread& thread);
void emitMove(Thread& thread);
void emitConvert(Thread& thread);
void emitMemory(Thread& thread);
void emitAtomic(Thread& thread);
void emitImage(Thread& thread);
void emitControl(Thread& thread);

/// Emits a warp operation or a barrier for all the threads that an invocation carries. Every
/// invocation runs it; `active` says which threads take part, and is empty if all do. The
/// operations of one block share `activeLanes`, the variable with the ballot of that, once one has
/// made it.
void emitCollective(FunctionWriter& function, const ir::Instruction& instruction,
                    const std::vector<std::string>& active, std::string& activeLanes);

/// The GLSL operator for an ordered comparison's modifier.
std::string_view comparisonOperator(const ir::Instruction& instruction);

/// A memory fence of the instruction's scope.
void emitFence(Thread& thread);

/// Atomically replaces `lvalue` by `update(old)`, and returns the variable that holds the old
/// value.
std::string emitSwapLoop(Thread& thread, const std::string& lvalue, Scalar type,
                         const std::function<std::string(const std::string&)>& update);

/// The handle that a `.texref` or `.surfref` variable holds.
Value loadHandle(Thread& thread, ir::VariableId id);
/// The word at `offset` of a kernel's parameter, or of a global or constant variable.
std::string loadHandleWord(Thread& thread, ir::VariableId id, uint64_t offset);

}  // namespace ptxvk::glsl
