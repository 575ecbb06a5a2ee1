#include "translator/ptx/passes/resolve_address_spaces.h"

#include "translator/abi/windows.h"
#include "translator/ptx/analysis/pointer_spaces.h"
#include "translator/ptx/ir/builder.h"
#include "translator/ptx/passes/operands.h"

namespace ptxvk::passes {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Operand;
using ir::Space;
using ir::Type;

class Resolver {
 public:
  Resolver(const ir::Module& module, const std::vector<ir::SpaceSet>& spaces, Ambiguous ambiguous,
           ir::Builder& builder)
      : module_(module),
        spaces_(spaces),
        ambiguous_(ambiguous),
        builder_(builder),
        pointer_(module.pointerType()) {}

  void rewrite(ir::Instruction& instruction) {
    if (instruction.is(Opcode::Cvta) && instruction.space() != Space::Const)
      return convert(instruction);
    if (instruction.is(Opcode::Isspacep)) return testSpace(instruction);
    if (instruction.address() != nullptr && instruction.space() == Space::Generic)
      return access(instruction);
    builder_.append(std::move(instruction));
  }

 private:
  [[nodiscard]] uint64_t window(Space space) const {
    return abi::windowOf(space, module_.addressSize);
  }

  void convert(const ir::Instruction& cvta) {
    const Operand& result = cvta.operands[0];
    Operand source = cvta.operands[1];
    if (cvta.space() == Space::Global) {
      builder_.emit({"mov", {}, {cvta.type()}}, {result, source}).guard = cvta.guard;
      return;
    }
    if (cvta.type() != pointer_ && !cvta.has(Modifier::To)) {
      throw DiagnosticError(cvta.location, "a generic address must be as wide as .address_size");
    }
    if (source.isVariable())
      source = builder_.compute("address", {"mov", {}, {cvta.type()}}, {source});
    builder_
        .emit({cvta.has(Modifier::To) ? "sub" : "add", {}, {cvta.type()}},
              {result, source, Operand::immediate(window(cvta.space()))})
        .guard = cvta.guard;
  }

  Operand asPointer(const Operand& value) {
    if (value.type == pointer_ && !value.isVariable()) return value;
    Operand pointer = builder_.temporary("address", pointer_);
    builder_.copy(pointer, value);
    return pointer;
  }

  Operand offsetIn(Space space, const Operand& pointer, uint64_t displacement = 0) {
    const std::string name = "offset_in_" + std::string(ir::nameOf(space));
    if (space == Space::Const) {
      return builder_.compute(name, {"cvta", {Modifier::To, Modifier::Const}, {pointer_}},
                              {pointer});
    }
    return builder_.compute(name, {"sub", {}, {pointer_}},
                            {pointer, Operand::immediate(window(space) - displacement)});
  }

  Operand isInside(Space space, const Operand& offset) {
    const uint64_t size = space == Space::Const ? module_.constantBytes : abi::kWindowBytes;
    return builder_.compute("is_" + std::string(ir::nameOf(space)),
                            {"setp", {Modifier::Lt}, {pointer_}},
                            {offset, Operand::immediate(size)});
  }

  /// Nothing stands for true.
  Operand both(const std::optional<Operand>& a, const Operand& b) {
    return a ? builder_.compute("chosen", {"and", {}, {Type::Pred}}, {*a, b}) : b;
  }

  void testSpace(const ir::Instruction& test) {
    const Operand pointer = asPointer(test.operands[1]);
    std::optional<Operand> answer;
    for (const Space space : {Space::Shared, Space::Local, Space::Const}) {
      if (test.space() == space) answer = isInside(space, offsetIn(space, pointer));
      if (test.space() == Space::Global) {
        answer = both(answer, negation(isInside(space, offsetIn(space, pointer))));
      }
    }
    builder_.emit({"mov", {}, {Type::Pred}}, {test.operands[0], *answer}).guard = test.guard;
  }

  void access(ir::Instruction& instruction) {
    const Operand& base = instruction.address()->base();
    ir::SpaceSet spaces{Space::Global};
    if (base.isRegister() && instruction.form->name != "ldu") spaces = spaces_[base.id];
    // Atomics are undefined on local memory.
    if (instruction.form->family == ir::Family::Atomic) spaces.erase(Space::Local);
    if (base.isVariable() || (spaces - ir::SpaceSet{Space::Global}).empty()) {
      instruction.setSpace(base.isVariable() ? module_.variables[base.id].space : Space::Global);
      return builder_.append(std::move(instruction));
    }
    if (!spaces.hasSeveral() || ambiguous_ == Ambiguous::Expanded)
      return dispatch(instruction, spaces);
    instruction.address()->base() = asPointer(base);
    instruction.possibleSpaces = spaces;
    builder_.append(std::move(instruction));
  }

  void dispatch(const ir::Instruction& generic, ir::SpaceSet spaces) {
    const Operand pointer = asPointer(generic.address()->base());
    // All tests come first, because a load may overwrite its own address.
    std::vector<ir::Instruction> accesses;
    std::optional<Operand> remaining = generic.guard;
    for (const Space space : {Space::Shared, Space::Local, Space::Global}) {
      if (!spaces.has(space)) continue;
      spaces.erase(space);
      ir::Instruction& direct = accesses.emplace_back(generic);
      direct.setSpace(space);
      direct.guard = remaining;
      if (space == Space::Global) continue;
      const Operand offset = offsetIn(space, pointer, generic.address()->value);
      *direct.address() = Operand::address(offset);
      if (spaces.empty()) continue;
      const Operand inside = isInside(space, offset);
      direct.guard = both(remaining, inside);
      remaining = both(remaining, negation(inside));
    }
    for (ir::Instruction& direct : accesses) builder_.append(std::move(direct));
  }

  const ir::Module& module_;
  const std::vector<ir::SpaceSet>& spaces_;
  const Ambiguous ambiguous_;
  ir::Builder& builder_;
  const Type pointer_;
};

}  // namespace

void resolveAddressSpaces(ir::Module& module, Ambiguous ambiguous) {
  const analysis::PointerSpaces spaces = analysis::inferPointerSpaces(module);
  for (size_t id = 0; id < module.functions.size(); ++id) {
    ir::rewriteInstructions(module, module.functions[id], [&](auto& instruction, auto& builder) {
      Resolver(module, spaces[id], ambiguous, builder).rewrite(instruction);
    });
  }
}

}  // namespace ptxvk::passes
