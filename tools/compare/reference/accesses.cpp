#include <fmt/format.h>

#include <algorithm>

#include "tools/compare/reference/thread.h"
#include "translator/limits.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Space;

uint64_t combineFloats(const Step& step, uint64_t old, uint64_t operand, bool isShared) {
  Operation arithmetic{.opcode = step.has(Modifier::Add)   ? Opcode::Add
                                 : step.has(Modifier::Min) ? Opcode::Min
                                                           : Opcode::Max,
                       .types = step.types,
                       .sourceCount = 2};
  // The ISA has global memory flush f32 subnormals, and shared memory keep them.
  if (step.types[0] == ir::Type::F32 && !isShared) arithmetic.modifiers.insert(Modifier::Ftz);
  Values result;
  evaluateFloat(arithmetic, {old, operand}, result);
  return result[0];
}

void transfer(const Thread& thread, const Values& in, Values& out) {
  const Step& step = thread.step;
  const uint32_t length = step.instruction->vectorLength();
  const uint32_t size = step.width / 8;
  // Under map_f64_to_f32, a value fills half of its place.
  const uint32_t stride = ir::sizeOf(step.instruction->type());
  const Use use = step.is(Opcode::Ld) ? Use::Read : step.is(Opcode::St) ? Use::Write : Use::Update;
  const Place place = thread.locate(step.addresses[0].space, thread.addressOf(in), length * stride,
                                    length * stride, use);
  const bool isShared = place.region == &thread.warp.block.shared;
  const auto& observer = thread.device().settings.observe;
  for (uint32_t i = 0; i < length; ++i) {
    if (use != Use::Write) out[i] = thread.load(place, i * stride, size);
    const auto observe = [&](uint64_t operand, uint64_t after) {
      const auto [space, address] = thread.resolve(step.addresses[0].space, thread.addressOf(in));
      const uint64_t offset = uint64_t{i} * stride;
      observer({use, *thread.frame.routine.function, *step.instruction, i, place.bytes() + offset,
                space == Space::Global ? address + offset : 0, size, use == Use::Write ? 0 : out[i],
                operand, after});
    };
    if (use == Use::Read) {
      if (observer) observe(0, out[i]);
      continue;
    }
    const uint64_t bits = use == Use::Write ? in[1 + i]
                          : ir::isFloat(step.types[0])
                              ? combineFloats(step, out[i], in[1 + i], isShared)
                              : combineIntegers(step, step.isSigned, out[i], in[1], in[2]);
    thread.store(place, i * stride, size, bits);
    if (observer) observe(in[1 + i], bits);
  }
}

/// The copy is done at once, which is one of the orders that the ISA allows.
void copy(const Thread& thread, const Values& in) {
  const Step& step = thread.step;
  const auto size = static_cast<uint32_t>(in[2]);
  uint64_t copied = size;
  if (step.sourceCount == 4) {
    const bool isPredicate = step.instruction->operands[3].type == ir::Type::Pred;
    copied = !isPredicate ? in[3] : in[3] != 0 ? 0 : size;
  }
  if ((size != 4 && size != 8 && size != 16) || copied > size)
    thread.fail("a copy must be of 4, 8 or 16 bytes, and read no more than that");
  const Place to = thread.locate(Space::Shared, thread.addressOf(in, 0), size, size, Use::Write);
  const Place from = copied == 0 ? Place{}
                                 : thread.locate(Space::Global, thread.addressOf(in, 1),
                                                 static_cast<uint32_t>(copied), size, Use::Read);
  for (uint32_t i = 0; i < size; ++i)
    thread.store(to, i, 1, i < copied ? thread.load(from, i, 1) : 0);
}

/// Returns the local address of what is allocated, or of the top.
uint64_t changeStack(const Thread& thread, const Values& in) {
  DynamicStack& stack = thread.warp.stacks[thread.lane];
  const uint64_t top = stack.region.bytes.size();
  if (thread.step.is(Opcode::StackSave)) return kDynamicStack + top;
  stack.starts.emplace(thread.frame.depth, top);
  if (thread.step.is(Opcode::StackRestore)) {
    if (in[0] - kDynamicStack > top)
      thread.fail("'stackrestore' was given no earlier top of the stack");
    stack.region.resize(in[0] - kDynamicStack, thread.device().warns());
    return 0;
  }
  const uint64_t start = ir::alignUp(top, std::max<uint64_t>(in[1], 16));
  if (in[0] > limits::kLocalBytesPerThread || start + in[0] > limits::kLocalBytesPerThread)
    thread.fail(fmt::format("the stack overflows, with an 'alloca' of {} bytes", in[0]));
  stack.region.resize(start + in[0], thread.device().warns());
  return kDynamicStack + start;
}

bool pointsInto(const Thread& thread, Space space, uint64_t pointer) {
  const auto [actual, address] = thread.resolve(Space::Generic, pointer);
  // The ISA puts the kernel's parameters inside the global window.
  if (actual == Space::Local && address >= kKernelParameters) return space == Space::Global;
  if (actual != Space::Global) return space == actual;
  const Place place = thread.find(actual, address, 1);
  return space == (place.region != nullptr && place.region->isConstant ? Space::Const : actual);
}

}  // namespace

void executeAccess(const Thread& thread, const Values& in, Values& out) {
  const Step& step = thread.step;
  const uint32_t addressSize = thread.device().module.addressSize;
  switch (step.opcode) {
    case Opcode::Cvta: {
      const uint64_t window = windowOf(step.instruction->space(), addressSize);
      out[0] = step.has(Modifier::To) ? in[0] - window : in[0] + window;
      return;
    }
    case Opcode::Isspacep: {
      const ir::Operand& pointer = step.instruction->operands[1];
      const Space named = pointer.isVariable() ? thread.device().module.variables[pointer.id].space
                                               : Space::Generic;
      out[0] = pointsInto(thread, step.instruction->space(), in[0] + windowOf(named, addressSize))
                   ? 1
                   : 0;
      return;
    }
    case Opcode::CopyAsync: return copy(thread, in);
    case Opcode::Alloca:
    case Opcode::StackSave:
    case Opcode::StackRestore: out[0] = changeStack(thread, in); return;
    case Opcode::Fence:
    case Opcode::Hint: out[0] = 0; return;
    default: return transfer(thread, in, out);
  }
}

}  // namespace ptxvk::reference
