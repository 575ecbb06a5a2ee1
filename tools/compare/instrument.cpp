#include "tools/compare/instrument.h"

#include "translator/ptx/ir/builder.h"
#include "translator/ptx/ir/printer.h"

namespace ptxvk::compare {
namespace {

using ir::Builder;
using ir::Modifier;
using ir::Operand;
using ir::Type;

class FunctionInstrumenter {
 public:
  FunctionInstrumenter(ir::Module& module, ir::FunctionId id, ir::VariableId window,
                       std::vector<Site>& sites)
      : module_(module),
        id_(id),
        function_(module.functions[id]),
        window_(window),
        word_(module.pointerType()),
        sites_(sites) {}

  void run(const ir::Function& original) {
    for (ir::BlockId block = 0; block < original.blocks.size(); ++block) {
      std::vector<ir::Instruction> output;
      Builder builder(module_, function_, output, function_.location);
      if (block == 0) enter(builder);
      for (const ir::Instruction& instruction : original.blocks[block].instructions)
        rewrite(builder, instruction);
      if (!function_.isKernel &&
          original.blocks[block].terminator.kind == ir::Terminator::Kind::Return)
        saveCursor(builder);
      function_.blocks[block].instructions = std::move(output);
    }
  }

 private:
  Operand load(Builder& builder, const Operand& address) const {
    return builder.compute("trace", {"ld", {Modifier::Global}, {word_}}, {address});
  }

  Operand multiplyAdd(Builder& builder, const Operand& a, const Operand& b,
                      const Operand& c) const {
    return builder.compute("trace", {"mad", {Modifier::Lo}, {word_}}, {a, b, c});
  }

  Operand threadInGrid(Builder& builder) const {
    const auto special = [&](ir::Special which, uint64_t axis) {
      Operand value = builder.temporary("trace", word_);
      builder.copy(value, builder.compute("mov", Type::U32,
                                          {{.kind = Operand::Kind::Special,
                                            .id = static_cast<uint32_t>(which),
                                            .value = axis}}));
      return value;
    };
    Operand index = Operand::immediate(0);
    for (const auto& [size, place] : {std::pair{ir::Special::Nctaid, ir::Special::Ctaid},
                                      {ir::Special::Ntid, ir::Special::Tid}}) {
      for (const uint64_t axis : {2, 1, 0})
        index = multiplyAdd(builder, index, special(size, axis), special(place, axis));
    }
    return index;
  }

  void enter(Builder& builder) {
    std::array<Operand, 4> window;
    for (size_t i = 0; i < window.size(); ++i)
      window[i] =
          load(builder, Operand::address(Operand::variable(window_), i * ir::sizeOf(word_)));
    const auto& [trace, first, count, room] = window;
    const Operand slot = builder.compute(
        "min", word_, {builder.compute("sub", word_, {threadInGrid(builder), first}), count});
    slot_ = multiplyAdd(
        builder, slot,
        builder.compute("add", word_, {room, Operand::immediate(sizeof(TraceRecord))}), trace);
    last_ = room;
    cursor_ = builder.compute("mov", word_, {Operand::immediate(0)});
    if (function_.isKernel) return;
    loadCursor(builder);
    for (const Operand& formal : function_.parameters) {
      if (formal.isRegister()) record(builder, {id_, formal}, std::nullopt);
    }
  }

  // Across a call, the cursor waits at the head of the slot.
  void saveCursor(Builder& builder) const {
    builder.emit({"st", {Modifier::Global}, {word_}}, {Operand::address(slot_), cursor_});
  }
  void loadCursor(Builder& builder) const {
    builder.emit({"ld", {Modifier::Global}, {word_}}, {cursor_, Operand::address(slot_)});
  }

  void rewrite(Builder& builder, const ir::Instruction& instruction) {
    std::optional<Operand> ran;
    // The instruction may overwrite its own guard.
    if (instruction.guard && instruction.hasResult())
      ran = builder.compute("mov", Type::Pred, {*instruction.guard});
    if (instruction.is(ir::Opcode::Call)) saveCursor(builder);
    builder.append(instruction);
    if (instruction.is(ir::Opcode::Call)) loadCursor(builder);
    ir::forEachDefinition(instruction, [&](const Operand& result) {
      record(builder, {id_, result, &instruction}, ran);
    });
  }

  void record(Builder& builder, const Site& site, const std::optional<Operand>& guard) {
    sites_.push_back(site);
    Operand value = Operand::reg(site.result.id);
    Type type = function_.registers[value.id].type;
    if (type == Type::Pred)
      value = builder.compute("selp", type = Type::U32,
                              {Operand::immediate(1), Operand::immediate(0), value});
    // A double stays one, so that `map_f64_to_f32` applies to its store too.
    if (type != Type::F64) type = ir::integerType(ir::TypeKind::Bits, ir::widthOf(type));
    const Operand next =
        builder.compute("add", word_, {cursor_, Operand::immediate(sizeof(TraceRecord))});
    builder.emit({"min", {}, {word_}}, {cursor_, next, last_}).guard = guard;
    const Operand at = builder.compute("add", word_, {slot_, cursor_});
    builder
        .emit({"st", {Modifier::Global}, {Type::U32}},
              {Operand::address(at), Operand::immediate(sites_.size())})
        .guard = guard;
    builder
        .emit({"st", {Modifier::Global}, {type}},
              {Operand::address(at, offsetof(TraceRecord, value)), value})
        .guard = guard;
  }

  const ir::Module& module_;
  const ir::FunctionId id_;
  ir::Function& function_;
  const ir::VariableId window_;
  const Type word_;
  std::vector<Site>& sites_;
  /// The address of the thread's slot, and the offsets of its latest and last records.
  Operand slot_;
  Operand cursor_;
  Operand last_;
};

}  // namespace

Instrumented instrument(const ir::Module& module, ir::FunctionId kernel) {
  ir::Module copy = module;
  const Type word = module.pointerType();
  const ir::VariableId window = copy.addVariable({.name = kTraceVariable,
                                                  .linkage = ir::Linkage::Visible,
                                                  .type = word,
                                                  .elements = 4,
                                                  .isArray = true,
                                                  .alignment = ir::sizeOf(word)});
  Instrumented result;
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    const ir::Function& original = module.functions[id];
    if (!original.errors.empty()) {
      copy.functions[id].blocks.clear();
    } else if (id == kernel || !original.isKernel) {
      FunctionInstrumenter(copy, id, window, result.sites).run(original);
    }
  }
  result.ptx = ir::print(copy);
  return result;
}

}  // namespace ptxvk::compare
