#pragma once

#include "translator/shader/build/operands.h"

// One function for each `ir::Family`, and what they share. Each may throw `DiagnosticError`.
namespace ptxvk::shader {

void buildInteger(const Operands& in);
void buildFloat(const Operands& in);
void buildHalf(const Operands& in);
void buildBits(const Operands& in);
void buildVideo(const Operands& in);
void buildCompare(const Operands& in);
void buildMove(const Operands& in);
void buildConvert(const Operands& in);
void buildMemory(const Operands& in);
void buildAtomic(const Operands& in);
void buildMatrixProduct(const Operands& in);
void buildImage(const Operands& in);
void buildCollective(const Operands& in);
void buildControl(const Operands& in);
void buildSystemCall(const Operands& in);
void reportFault(Builder& out, Fault fault);

/// The operation of an ordered comparison's modifier.
Op comparisonOf(const ir::Instruction& instruction);

/// The instruction's rounding, and `Flush` if its `.ftz` applies to values of the type.
Flags floatFlagsOf(const Operands& in, ir::Type type);
/// Applies `.ftz` to a float that no float operation is going to flush.
Value flushed(const Operands& in, Value real);

/// The handle that a `.texref` or `.surfref` variable holds.
Value loadHandle(const Operands& in, ir::VariableId id);
/// The word at `offset` of a kernel's parameter, or of a global or constant variable.
Value loadHandleWord(const Operands& in, ir::VariableId id, uint64_t offset);

}  // namespace ptxvk::shader
