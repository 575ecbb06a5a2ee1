#pragma once

#include "translator/ptx/parser/context.h"

namespace ptxvk::parser {

/// Consumes `.visible`, `.extern` and the like, if present.
ir::Linkage parseLinkage(Lexer& lexer);

/// Whether the current token is a state space, as starts a declaration.
bool startsDeclaration(const Lexer& lexer);

/// Parses a declaration through its `;`. Returns the variables that it adds to the module.
std::vector<ir::VariableId> parseDeclaration(Context& context, ir::Linkage linkage);

/// Parses a parenthesised list of parameters or results.
std::vector<ir::Operand> parseFormals(Context& context);

/// Consumes a `.file`, `.loc`, `.section` or `.pragma`, none of which changes a result.
bool parseAnnotation(Context& context);

}  // namespace ptxvk::parser
