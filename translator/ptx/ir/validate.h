#pragma once

#include "translator/ptx/ir/module.h"

namespace ptxvk::ir {

/// Whether the opcode table has rows for an instruction name.
bool isKnownInstruction(std::string_view name);

/// Builds an instruction from the row of the opcode table that fits, and gives each operand its
/// type. An immediate whose type is already f32 or f64 is a float literal, and is converted.
///
/// Throws `DiagnosticError` when no row fits or an operand is wrong.
Instruction makeInstruction(const Module& module, const Function& function,
                            const Mnemonic& mnemonic, std::vector<Operand> operands,
                            Location location);

/// The bits of a literal as a value of `type`, or nothing if it cannot be one.
std::optional<uint64_t> literalBits(const Operand& literal, Type type);

}  // namespace ptxvk::ir
