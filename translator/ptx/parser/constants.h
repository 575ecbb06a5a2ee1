#pragma once

#include "translator/ptx/ir/instruction.h"
#include "translator/ptx/parser/lexer.h"

namespace ptxvk::parser {

/// Whether a constant expression starts at the current token.
bool startsConstant(const Lexer& lexer);

/// Evaluates a constant expression to an immediate of type s64, u64, f32 or f64.
ir::Operand parseConstant(Lexer& lexer);

/// The same, where only an integer will do.
uint64_t parseInteger(Lexer& lexer);

/// One integer literal and no more, for where `>` or a number may follow.
uint64_t parseIntegerLiteral(Lexer& lexer);

/// An optional `+ 4` or `- 4` after a name.
uint64_t parseDisplacement(Lexer& lexer);

}  // namespace ptxvk::parser
