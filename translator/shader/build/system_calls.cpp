// The functions that the runtime provides. `shaders/status.glsl` and `heap.glsl` have their parts.

#include "translator/ptx/ir/system_calls.h"
#include "translator/abi/windows.h"
#include "translator/shader/build/families.h"
#include "translator/shader/ir/accesses.h"

namespace ptxvk::shader {
namespace {

/// A longer string is cut off.
constexpr uint32_t kLongestString = 4096;

Value argument(const Operands& in, size_t index, Type type) {
  return in.read(in.operand(2).elements[index], type);
}

/// `kind` and the pointers are those of `PtxMessage`.
Value beginMessage(const Operands& in, uint32_t kind, Value third) {
  const Value message = in.out.effect("ptxBeginMessage",
                                      {in.out.word(kind), in.out.word(in.kernel.ptx.addressSize),
                                       argument(in, 0, kU64), argument(in, 1, kU64), third},
                                      kU32);
  message->label = "message";
  return message;
}

Address genericAddress(const Operands& in, Value pointer) {
  const Module& module = in.kernel.module;
  Flags spaces{Flag::Global};
  if (module.localBytes != 0) spaces.insert(Flag::Local);
  if (module.staticSharedBytes != 0 || module.hasDynamicShared) spaces.insert(Flag::Shared);
  return {pointer, 0, spaces};
}

/// Runs `take` on each letter of a string, and then on a NUL. A null pointer is an empty string.
void forEachLetter(const Operands& in, Value string, const std::function<void(Value)>& take) {
  Builder& out = in.out;
  const uint32_t count = out.declare("letters", out.word(0));
  out.within(out.addLoop()->body, [&] {
    const uint32_t letter = out.declare("letter", out.word(0));
    const Value index = out.get(count);
    out.within(out.addIf(notEqual(string, 0) & binary(Op::Lt, index, kLongestString))->body, [&] {
      const Address address = genericAddress(in, string + index.to(string.type()));
      out.set(letter, bitfieldExtract(address.word().load(kU32), address.bitInWord(), 8));
    });
    take(out.get(letter));
    out.set(count, index + 1);
    out.breakIf(equal(out.get(letter), 0));
  });
}

void buildPrint(const Operands& in) {
  Builder& out = in.out;
  const Type pointer = in.pointerType();
  const Value format = argument(in, 0, pointer);
  const Value arguments = argument(in, 1, pointer);
  const Value zero = out.word(0);
  const uint32_t scan = out.declare("scan", out.construct({zero, zero, zero, zero}));
  forEachLetter(in, format, [&](Value letter) {
    out.set(scan, out.intrinsic("ptxScanFormat", vectorOf(kU32, 4),
                                {out.get(scan), letter, out.word(pointer.bytes() / 4)}));
  });
  const Value found = out.get(scan);
  const Value words = select(notEqual(arguments, 0), found[0], 0);
  const Value message = beginMessage(in, 0, words.to(kU64));
  const auto argumentAt = [&](Value word) {
    return genericAddress(in, arguments + (word * 4).to(pointer));
  };
  out.repeat("word", words, [&](Value word) {
    out.effect("ptxSetMessageWord", {message, word, argumentAt(word).load(kU32)});
  });

  // The host reads a format in global memory itself. A null pointer stands for that here.
  const auto isIn = [&](ir::Space space) {
    return binary(Op::Lt, format - abi::windowOf(space, pointer.width()), abi::kWindowBytes);
  };
  const auto copy = [&](Value string) {
    forEachLetter(in, string, [&](Value letter) { out.effect("ptxAddLetter", {letter}); });
  };
  out.effect("ptxBeginText", {message, words});
  copy(select(isIn(ir::Space::Shared) | isIn(ir::Space::Local), format, 0));
  out.repeat("word", words, [&](Value word) {
    const Value isString = out.intrinsic("ptxIsString", kBool, {found, word});
    out.within(out.addIf(isString)->body, [&] { copy(argumentAt(word).load(pointer)); });
  });
  in.write(in.operand(0).elements[0], found[1] & 0xff);
}

void buildAssertionFailure(const Operands& in) {
  const Value message = beginMessage(in, 1, argument(in, 3, kU64));
  Values words{argument(in, 2, kU32)};
  for (const ir::Special special : {ir::Special::Ctaid, ir::Special::Tid}) {
    for (uint64_t axis = 0; axis < 3; ++axis) words.push_back(in.special(special, axis));
  }
  for (size_t i = 0; i < words.size(); ++i)
    in.out.effect("ptxSetMessageWord", {message, in.out.word(i), words[i]});
  reportFault(in.out, Fault::Assertion);
}

/// What must be added to a pointer of the module to make it a device address.
Value originOfPointers(const Operands& in) {
  return in.pointerType().isWide() ? in.out.constant(kU64, 0) : in.out.input("ptxPool", kU64);
}

void buildAllocation(const Operands& in) {
  const Value size = argument(in, 0, in.pointerType()).to(kU64);
  const Value address = in.out.effect("ptxAllocate", {size}, kU64);
  in.write(in.operand(0).elements[0],
           select(notEqual(address, 0), address - originOfPointers(in), 0).to(in.pointerType()));
}

void buildFree(const Operands& in) {
  const Value pointer = argument(in, 0, in.pointerType()).to(kU64);
  in.out.within(in.out.addIf(notEqual(pointer, 0))->body,
                [&] { in.out.effect("ptxFree", {pointer + originOfPointers(in)}); });
}

}  // namespace

void buildSystemCall(const Operands& in) {
  switch (ir::systemCallOf(in.kernel.ptx.functions[in.operand(1).id])) {
    case ir::SystemCall::Print: return buildPrint(in);
    case ir::SystemCall::Allocate: return buildAllocation(in);
    case ir::SystemCall::Free: return buildFree(in);
    default: return buildAssertionFailure(in);
  }
}

}  // namespace ptxvk::shader
