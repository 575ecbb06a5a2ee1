#pragma once

#include "translator/ptx/parser/context.h"

namespace ptxvk::parser {

/// Throws for a word that belongs to a feature with no meaning on Vulkan.
void refuseIfMeaningless(const Token& word);

/// Parses `@p` or `@!p`, if present.
std::optional<ir::Operand> parseGuard(Context& context);

/// Parses a 32-bit register or number.
ir::Operand parseIndex(Context& context);

/// Parses an instruction other than a branch, through its `;`, and appends it to `output`.
void parseInstruction(Context& context, const std::optional<ir::Operand>& guard,
                      std::vector<ir::Instruction>& output);

}  // namespace ptxvk::parser
