#include "translator/ptx/parser/initializer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "translator/limits.h"
#include "translator/ptx/ir/images.h"
#include "translator/ptx/ir/validate.h"
#include "translator/ptx/parser/constants.h"

namespace ptxvk::parser {
namespace {

class InitializerParser {
 public:
  InitializerParser(Context& context, ir::Variable& variable)
      : context_(context), lexer_(context.lexer), variable_(variable) {}

  /// Parses a value or braces that start at element `first`. Returns the element after them.
  uint64_t parse(std::span<const uint64_t> dimensions, uint64_t first) {
    if (dimensions.empty()) {
      const bool isBraced = lexer_.accept("{");
      parseElement(first);
      if (isBraced) lexer_.expect("}");
      return first + 1;
    }
    uint64_t stride = 1;
    for (const uint64_t extent : dimensions.subspan(1)) stride *= extent;
    const uint64_t end = dimensions[0] == 0 ? UINT64_MAX : first + dimensions[0] * stride;
    uint64_t next = first;
    lexer_.expect("{");
    while (!lexer_.accept("}")) {
      if (next != first) lexer_.expect(",");
      if (next >= end) fail("has more values than elements");
      next = parse(dimensions.subspan(lexer_.peek().is("{") ? 1 : dimensions.size()), next);
    }
    return dimensions[0] == 0 ? ir::alignUp(next, stride) : end;
  }

 private:
  [[noreturn]] void fail(std::string_view why) const {
    throw DiagnosticError(lexer_.peek().location,
                          fmt::format("the initialiser of '{}' {}", variable_.name, why));
  }

  void parseElement(uint64_t index) {
    const uint32_t size = ir::sizeOf(variable_.type);
    const uint64_t others = context_.initializedBytes - variable_.initial.size();
    if (index >= (limits::kInitializedBytes - others) / size) {
      fail(fmt::format("makes those of the module larger than the limit of {} MiB",
                       limits::kInitializedBytes >> 20));
    }
    const uint64_t offset = index * size;
    variable_.initial.resize(offset + size);
    context_.initializedBytes = others + variable_.initial.size();
    if (lexer_.peek().is(Token::Kind::Number) && lexer_.peekSecond().is("(")) {
      return parseMaskedByte(offset);
    }
    if (!startsConstant(lexer_)) {
      if (size < 4 || ir::isFloat(variable_.type)) fail("cannot hold an address");
      return parseAddress({.offset = offset, .size = size});
    }
    const std::optional<uint64_t> bits = ir::literalBits(parseConstant(lexer_), variable_.type);
    if (!bits) fail(fmt::format("needs .{} values", ir::nameOf(variable_.type)));
    for (uint32_t i = 0; i < size; ++i) {
      variable_.initial[offset + i] = static_cast<uint8_t>(*bits >> (8 * i));
    }
  }

  /// `0xFF00(value)` picks one byte of a number or an address.
  void parseMaskedByte(uint64_t offset) {
    const uint64_t mask = parseIntegerLiteral(lexer_);
    const auto shift = static_cast<uint32_t>(std::countr_zero(mask));
    if (mask == 0 || shift % 8 != 0 || mask >> shift != 0xff)
      fail("has a mask that is not one byte");
    lexer_.expect("(");
    if (startsConstant(lexer_)) {
      variable_.initial[offset] = static_cast<uint8_t>(parseInteger(lexer_) >> shift);
    } else {
      parseAddress({.offset = offset, .size = 1, .firstByte = shift / 8});
    }
    lexer_.expect(")");
  }

  void parseAddress(ir::Relocation relocation) {
    relocation.isGeneric = lexer_.peek().is("generic") && lexer_.peekSecond().is("(");
    if (relocation.isGeneric) {
      lexer_.next();
      lexer_.next();
    }
    const Token name = lexer_.expect(Token::Kind::Identifier, "a value");
    const std::optional<ir::Operand> target = context_.scopes.find(name.text, context_.function);
    if (!target)
      throw DiagnosticError(name.location, fmt::format("'{}' is not declared", name.text));
    if (!target->is(ir::Operand::Kind::Function)) {
      const ir::Space space =
          target->isVariable() ? context_.module.variables[target->id].space : ir::Space::Generic;
      if (space != ir::Space::Global && space != ir::Space::Const) {
        fail("can only hold the address of a global or constant variable");
      }
    }
    relocation.target = *target;
    relocation.target.value = parseDisplacement(lexer_);
    if (relocation.isGeneric) {
      lexer_.expect(")");
      relocation.target.value += parseDisplacement(lexer_);
    }
    variable_.relocations.push_back(std::move(relocation));
  }

  Context& context_;
  Lexer& lexer_;
  ir::Variable& variable_;
};

/// `{ filter_mode = linear, addr_mode_0 = wrap }`
std::vector<uint8_t> parseSampler(Lexer& lexer) {
  uint64_t bits = 0;
  lexer.expect("{");
  do {
    const auto* field = std::ranges::find_if(
        ir::kSamplerFields,
        [&](const ir::SamplerField& known) { return lexer.peek().is(ir::nameOf(known.property)); });
    if (field == std::end(ir::kSamplerFields)) lexer.failExpecting("a property of a sampler");
    lexer.next();
    lexer.expect("=");
    const auto* value = std::ranges::find(field->values, lexer.peek().text);
    if (value == field->values.end() || value->empty())
      lexer.failExpecting(fmt::format("a value of {}", ir::nameOf(field->property)));
    lexer.next();
    bits &= ~(uint64_t{15} << field->shift);
    bits |= static_cast<uint64_t>(value - field->values.begin()) << field->shift;
  } while (lexer.accept(","));
  lexer.expect("}");
  std::vector<uint8_t> bytes(sizeof(bits));
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<uint8_t>(bits >> (8 * i));
  return bytes;
}

}  // namespace

void parseInitializer(Context& context, ir::Variable& variable,
                      std::span<const uint64_t> dimensions) {
  if (variable.space != ir::Space::Global && variable.space != ir::Space::Const) {
    throw DiagnosticError(variable.location,
                          "only global and constant variables have initialisers");
  }
  if (variable.type == ir::Type::SamplerRef && !variable.isArray) {
    variable.initial = parseSampler(context.lexer);
    context.initializedBytes += variable.initial.size();
    return;
  }
  if (ir::isOpaque(variable.type)) {
    throw DiagnosticError(
        variable.location,
        "initialisers of textures, surfaces and arrays of samplers are not supported");
  }
  variable.elements = InitializerParser(context, variable).parse(dimensions, 0);
}

}  // namespace ptxvk::parser
