#include "translator/ptx/parser/parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "translator/abi/windows.h"
#include "translator/demangle.h"
#include "translator/file_kinds.h"
#include "translator/limits.h"
#include "translator/ptx/parser/body.h"
#include "translator/ptx/parser/constants.h"
#include "translator/ptx/parser/declarations.h"
#include "translator/ptx/parser/instructions.h"

namespace ptxvk::parser {
namespace {

/// Names the kinds of file that get passed by mistake.
std::string whyNotPtx(std::string_view text, const Lexer& lexer) {
  if (lexer.peek().is(Token::Kind::End)) return "the file is empty, or holds only comments";
  if (const std::string_view why = whyNotText(text); !why.empty())
    return fmt::format("the file is {}", why);
  if (text.find('\0') != std::string_view::npos) {
    return "the file is binary, and holds no PTX";
  }
  if (text.find("__global__") != std::string_view::npos ||
      text.find("__device__") != std::string_view::npos) {
    return "the file is CUDA source; compile it to PTX first, as with 'nvcc -ptx'";
  }
  return "the file does not start with .version, so it is not PTX";
}

void parseVersion(Context& context) {
  const Token token = context.lexer.expect(Token::Kind::Number, "a version such as 6.0");
  const std::string_view text = token.text;
  const bool isWellFormed = text.size() == 3 && text[1] == '.' && text[2] >= '0' && text[2] <= '9';
  if (!isWellFormed || text < "1.0") {
    throw DiagnosticError(token.location,
                          fmt::format("PTX {} is not supported; versions 1.0 to 9.9 are", text));
  }
  context.module.version = static_cast<uint32_t>((text[0] - '0') * 10 + (text[2] - '0'));
}

void parseTarget(Context& context) {
  ir::Module& module = context.module;
  do {
    const Token option = context.lexer.expect(Token::Kind::Identifier, "a target such as sm_30");
    const std::string_view text = option.text;
    if (text.starts_with("sm_") || text.starts_with("compute_")) {
      const char* end = text.data() + text.size();
      const char* rest =
          std::from_chars(text.data() + text.find('_') + 1, end, module.architecture).ptr;
      module.architectureSuffix.assign(rest, end);
    } else if (option.is("map_f64_to_f32")) {
      module.mapsF64ToF32 = true;
    } else if (option.is("texmode_independent")) {
      module.hasIndependentSamplers = true;
    } else if (!option.is("texmode_unified") && !option.is("debug")) {
      throw DiagnosticError(option.location, fmt::format("unknown target option '{}'", text));
    }
  } while (context.lexer.accept(","));
  if (module.architecture == 0) context.lexer.failExpecting("an architecture such as sm_30");
}

void parseHeader(Context& context, std::string_view text) {
  Lexer& lexer = context.lexer;
  if (text.size() > limits::kSourceBytes) {
    throw DiagnosticError(
        {}, fmt::format("the file is larger than the limit of {} MiB", limits::kSourceBytes >> 20));
  }
  if (!lexer.accept(".version"))
    throw DiagnosticError(lexer.peek().location, whyNotPtx(text, lexer));
  parseVersion(context);
  lexer.expect(".target");
  parseTarget(context);
  if (!lexer.accept(".address_size")) return;
  if (!lexer.peek().is("32") && !lexer.peek().is("64")) lexer.failExpecting("32 or 64");
  context.module.addressSize = lexer.next().is("32") ? 32 : 64;
}

/// A linked module has the latest version and architecture of its units.
void parseHeaderOfNextUnit(Context& context, std::string_view text) {
  ir::Module& module = context.module;
  const ir::ModuleHeader earlier = module;
  const Location start = context.lexer.peek().location;
  ++context.unit;
  context.scopes.startUnit();
  module.addressSize = 0;
  parseHeader(context, text);
  module.version = std::max(module.version, earlier.version);
  module.architecture = std::max(module.architecture, earlier.architecture);
  if (std::exchange(module.addressSize, earlier.addressSize) != earlier.addressSize)
    context.report(
        {start, "this unit cannot be linked: its .address_size is not the first one's", true});
}

void parseTuning(Context& context) {
  constexpr std::string_view kKept[] = {".maxntid", ".reqntid", ".minnctapersm", ".maxnctapersm",
                                        ".maxnreg"};
  Lexer& lexer = context.lexer;
  while (lexer.peek().is(Token::Kind::Directive)) {
    if (lexer.accept(".noreturn") || (lexer.peek().is(".pragma") && parseAnnotation(context)))
      continue;
    const Token name = lexer.peek();
    refuseIfMeaningless(name);
    if (std::ranges::count(kKept, name.text) == 0) return;
    ir::Tuning& tuning = context.function.tuning.emplace_back();
    tuning.name = lexer.next().word();
    do {
      tuning.values.push_back(parseIntegerLiteral(lexer));
    } while (lexer.accept(","));
  }
}

/// Finds the slot that a prototype made for a function, or makes one.
ir::FunctionId declareFunction(Context& context, const Token& name) {
  const ir::Operand* known = context.findEarlier(name, context.function.linkage);
  if (known != nullptr && known->is(ir::Operand::Kind::Function)) return known->id;
  const auto id = static_cast<ir::FunctionId>(context.module.functions.size());
  context.scopes.declareInModule(name, ir::Operand::function(id));
  if (context.function.linkage != ir::Linkage::Internal)
    context.linkedNames[name.text] = ir::Operand::function(id);
  context.module.functions.emplace_back();
  return id;
}

bool haveSameSignature(const ir::Module& module, const ir::Function& a, const ir::Function& b) {
  const auto sizeOf = [&](const ir::Operand& formal) {
    return formal.isVariable() ? module.variables[formal.id].size() : ir::sizeOf(formal.type);
  };
  return std::ranges::equal(a.parameters, b.parameters, {}, sizeOf, sizeOf) &&
         std::ranges::equal(a.results, b.results, {}, sizeOf, sizeOf);
}

void parseSignatureAndBody(Context& context, std::optional<ir::FunctionId>& slot) {
  Lexer& lexer = context.lexer;
  ir::Function& function = context.function;
  if (!function.isKernel && lexer.peek().is("(")) function.results = parseFormals(context);
  const Token name = lexer.expect(Token::Kind::Identifier, "a name");
  function.name = name.text;
  function.location = name.location;
  slot = declareFunction(context, name);
  if (lexer.peek().is("(")) function.parameters = parseFormals(context);
  parseTuning(context);

  ir::Function& earlier = context.module.functions[*slot];
  const bool hasBody = lexer.peek().is("{");
  if (!earlier.name.empty() && (!function.isKernel || !earlier.isKernel) &&
      !haveSameSignature(context.module, earlier, function)) {
    throw DiagnosticError({name.location,
                           fmt::format("'{}' was declared differently", readableName(name.text)),
                           true});
  }
  if (hasBody && !earlier.blocks.empty()) {
    if (function.linkage == ir::Linkage::Weak && context.unit != 0) {
      slot.reset();
      return lexer.skipStatement();
    }
    if (earlier.linkage != ir::Linkage::Weak || context.unit == 0)
      throw DiagnosticError(
          {name.location, fmt::format("'{}' is defined twice", readableName(name.text)), true});
  }
  if (!hasBody) {
    // Open64 ends a prototype with nothing.
    const bool mayEndHere = !function.isKernel && lexer.peek().is(Token::Kind::Directive);
    if (!lexer.accept(";") && !mayEndHere) lexer.failExpecting("'{'");
    if (!earlier.name.empty()) slot.reset();
    return;
  }
  // Its body may call it.
  earlier = function;
  parseBody(context);
}

void parseFunction(Context& context, ir::Linkage linkage) {
  context.function = {.linkage = linkage, .isKernel = context.lexer.next().is(".entry")};
  context.inFunction = true;
  context.scopes.open();
  std::optional<ir::FunctionId> slot;
  try {
    parseSignatureAndBody(context, slot);
  } catch (const DiagnosticError& error) {
    context.inFunction = slot.has_value();
    context.report(error.diagnostic());
    context.lexer.skipStatement();
  }
  context.scopes.closeDownToModule();
  context.inFunction = false;
  if (slot) context.module.functions[*slot] = std::move(context.function);
}

/// `.alias a, f;` makes the prototype `a` a copy of `f`.
void parseAlias(Context& context) {
  const auto function = [&]() -> ir::Function& {
    const ir::Operand* known = context.scopes.findInModule(context.lexer.peek().text);
    if (known == nullptr || !known->is(ir::Operand::Kind::Function))
      context.lexer.failExpecting("a declared function");
    context.lexer.next();
    return context.module.functions[known->id];
  };
  ir::Function& alias = function();
  context.lexer.expect(",");
  ir::Function copy = function();
  if (!alias.blocks.empty() || !haveSameSignature(context.module, alias, copy)) {
    throw DiagnosticError(alias.location, "an alias must be a prototype that matches its function");
  }
  context.lexer.expect(";");
  copy.name = alias.name;
  alias = std::move(copy);
}

void parseModuleStatement(Context& context) {
  Lexer& lexer = context.lexer;
  if (lexer.accept(";") || parseAnnotation(context)) return;
  if (lexer.accept(".alias")) return parseAlias(context);
  const ir::Linkage linkage = parseLinkage(lexer);
  if (lexer.peek().is(".entry") || lexer.peek().is(".func")) return parseFunction(context, linkage);
  if (!startsDeclaration(lexer)) lexer.failExpecting("a kernel, function or variable");
  parseDeclaration(context, linkage);
}

void parseStatements(Context& context, std::string_view text) {
  Lexer& lexer = context.lexer;
  while (!lexer.peek().is(Token::Kind::End)) {
    if (context.mustStop()) return context.report(context.whyStopped());
    ++context.statementCount;
    const Lexer start = lexer;
    try {
      lexer.peek().is(".version") ? parseHeaderOfNextUnit(context, text)
                                  : parseModuleStatement(context);
    } catch (const DiagnosticError& error) {
      context.report(error.diagnostic());
      lexer = start;
      if (!lexer.accept("}")) lexer.skipStatement();
    }
  }
}

/// Without `.address_size`, the registers that address memory decide.
uint32_t inferAddressSize(const ir::Module& module) {
  bool isWide = false;
  for (const ir::Function& function : module.functions) {
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      const ir::Operand* address = instruction.address();
      isWide |= address != nullptr && address->base().isRegister() &&
                ir::widthOf(address->base().type) == 64;
    });
  }
  return isWide ? 64 : 32;
}

void markAddressTakenFunctions(ir::Module& module) {
  const auto mark = [&](const ir::Operand& operand) {
    if (operand.is(ir::Operand::Kind::Function))
      module.functions[operand.id].address = ir::addressOfFunction(operand.id);
  };
  for (const ir::Variable& variable : module.variables) {
    for (const ir::Relocation& relocation : variable.relocations) mark(relocation.target);
  }
  for (const ir::Function& function : module.functions) {
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (!instruction.is(ir::Opcode::Call)) ir::forEachSource(instruction, mark);
    });
  }
}

void placeModuleVariables(ir::Module& module) {
  for (const ir::Space space : {ir::Space::Const, ir::Space::Global}) {
    module.constantBytes = module.blockBytes;
    for (ir::Variable& variable : module.variables) {
      if (!variable.isInModuleBlock() || variable.space != space) continue;
      variable.offset = ir::alignUp(module.blockBytes, variable.alignment);
      module.blockBytes = variable.offset + variable.size();
      module.blockAlignment = std::max(module.blockAlignment, variable.alignment);
      if (module.blockBytes <= abi::kLargestPool) continue;
      // No kernel may use it, as if it were not defined.
      module.errors.push_back(
          {variable.location,
           fmt::format("with '{}', the module's variables are larger than the limit of {} MiB",
                       variable.name, abi::kLargestPool >> 20)});
      module.blockBytes = variable.offset;
      variable.linkage = ir::Linkage::Extern;
    }
  }
}

}  // namespace

ir::Module parse(std::string_view text) {
  Context context(text);
  try {
    parseHeader(context, text);
  } catch (const DiagnosticError& error) {
    context.report(error.diagnostic());
    return std::move(context.module);
  }
  parseStatements(context, text);
  if (context.module.addressSize == 0)
    context.module.addressSize = inferAddressSize(context.module);
  markAddressTakenFunctions(context.module);
  placeModuleVariables(context.module);
  return std::move(context.module);
}

Diagnostics checkHeader(std::string_view text) {
  Context context(text);
  try {
    parseHeader(context, text);
  } catch (const DiagnosticError& error) {
    return {error.diagnostic()};
  }
  return {};
}

std::vector<std::string_view> scanKernelNames(std::string_view text) {
  std::vector<std::string_view> names;
  // Only the lexer can tell whether text is inside such a comment, so it reads all from there on.
  const size_t plainEnd = std::min(text.find("/*"), text.size());
  const auto lineAt = [&](size_t at) { return text.rfind('\n', at) + 1; };
  const auto readFrom = [&](size_t start, size_t end) {
    Lexer lexer(text.substr(start));
    while (!lexer.peek().is(Token::Kind::End) && start + lexer.peek().location.offset <= end) {
      if (lexer.next().is(".entry")) names.push_back(lexer.peek().text);
    }
  };
  // The letter y is rare in PTX, and the dot is not.
  for (size_t at = text.find('y'); at < plainEnd; at = text.find('y', at + 1)) {
    if (text.substr(0, at).ends_with(".entr")) readFrom(lineAt(at), at);
  }
  if (plainEnd < text.size()) readFrom(lineAt(plainEnd), text.size());
  return names;
}

Diagnostics allErrors(const ir::Module& module) {
  Diagnostics errors = module.errors;
  for (const ir::Function& function : module.functions) {
    errors.insert(errors.end(), function.errors.begin(), function.errors.end());
  }
  return errors;
}

}  // namespace ptxvk::parser
