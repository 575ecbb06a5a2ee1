#include "translator/glsl/floats.h"
#include "translator/glsl/halves.h"
#include "translator/glsl/instructions.h"
#include "translator/glsl/place.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Type;

constexpr std::pair<Modifier, std::string_view> kNativeFunctions[] = {
    {Modifier::Add, "atomicAdd"}, {Modifier::And, "atomicAnd"},       {Modifier::Or, "atomicOr"},
    {Modifier::Xor, "atomicXor"}, {Modifier::Exch, "atomicExchange"}, {Modifier::Min, "atomicMin"},
    {Modifier::Max, "atomicMax"}, {Modifier::Cas, "atomicCompSwap"}};

class AtomicEmitter {
 public:
  explicit AtomicEmitter(Thread& thread)
      : thread_(thread),
        place_(thread),
        type_(thread.instruction.type()),
        isShared_(thread.instruction.space() == ir::Space::Shared),
        firstValue_(thread.instruction.hasResult() ? 2 : 1) {}

  void run() {
    if (thread_.width() == 64)
      thread_.require(place_.isInBuffer() ? Feature::BufferInt64Atomics
                                          : Feature::SharedInt64Atomics);
    if (const std::optional<Value> native = nativeCall()) {
      if (!hasResult()) thread_.out.line(native->text + ';');
      return finish(*native);
    }
    place_.pin();
    if (thread_.width() == 16) return updateHalfWord();
    const Scalar bits = bitsScalar(type_);
    finish({emitSwapLoop(thread_, place_.as(Cell::of(bits)), bits,
                         [&](const auto& old) {
                           return updated({old, bits});
                         }),
            bits});
  }

 private:
  [[nodiscard]] bool hasResult() const {
    return thread_.instruction.hasResult() && thread_.operand(0).isRegister();
  }
  [[nodiscard]] Feature floatAdd() const {
    return place_.isInBuffer() ? Feature::BufferFloatAdd : Feature::SharedFloatAdd;
  }
  void finish(const Value& old) {
    if (hasResult()) thread_.write(thread_.operand(0), old);
  }

  std::optional<Value> nativeCall() {
    const bool needsSign =
        thread_.has(Modifier::Min) || thread_.has(Modifier::Max) || ir::isFloat(type_);
    const Scalar type = needsSign ? naturalScalar(type_) : bitsScalar(type_);
    const bool addsFloats = type == Scalar::F32 && thread_.shader.math != MathMode::Exact &&
                            thread_.shader.target.has(floatAdd());
    if (thread_.width() == 16 || (ir::isFloat(type_) && !addsFloats) ||
        !place_.offers(Cell::of(type))) {
      return std::nullopt;
    }
    for (const auto& [modifier, function] : kNativeFunctions) {
      if (!thread_.has(modifier)) continue;
      if (addsFloats) thread_.require(floatAdd());
      std::vector<std::string> arguments{place_.as(Cell::of(type))};
      for (size_t i = firstValue_; i < thread_.instruction.operands.size(); ++i) {
        arguments.push_back(thread_.read(thread_.operand(i), type));
      }
      return Value{call(function, arguments), type};
    }
    return std::nullopt;
  }

  std::string updated(const Value& oldBits) {
    if (ir::isHalf(type_)) return updatedHalves(oldBits.text);
    if (thread_.has(Modifier::Cas))
      return fmt::format("{0} == {1} ? {2} : {0}", oldBits.text, thread_.bits(2), thread_.bits(3));
    const Scalar type = thread_.scalarFor(type_);
    const std::string old = reinterpret(oldBits, type).text;
    const std::string b = thread_.value(firstValue_);
    if (thread_.has(Modifier::Inc)) return fmt::format("{0} >= {1} ? 0u : {0} + 1u", old, b);
    if (thread_.has(Modifier::Dec))
      return fmt::format("{0} == 0u || {0} > {1} ? {1} : {0} - 1u", old, b);
    const std::string result = ir::isFloat(type_)
                                   ? floatSum(old, b)
                                   : call(thread_.has(Modifier::Min) ? "min" : "max", {old, b});
    return reinterpret({result, type}, oldBits.type).text;
  }

  /// The hardware flushes f32 subnormals in global memory, but not in shared.
  [[nodiscard]] std::string floatSum(const std::string& a, const std::string& b) const {
    if (thread_.shader.emulates(type_)) return call("ptxSoftAddF64", {a, b, "ptxNearest"});
    if (thread_.shader.math != MathMode::Exact) return a + " + " + b;
    const std::string add = helperFor("ptxExactAdd", type_);
    if (isShared_ || type_ == Type::F64) return call(add, {a, b});
    return call("ptxFlushF32", {call(add, {call("ptxFlushF32", {a}), call("ptxFlushF32", {b})})});
  }

  std::string updatedHalves(const std::string& old) {
    std::vector<std::string> lanes;
    for (size_t lane = 0; lane < laneCount(type_); ++lane) {
      const std::string operands =
          join({formatOf(type_), laneBits(old, type_, lane), readHalf(thread_, firstValue_, lane)},
               ", ");
      lanes.push_back(thread_.has(Modifier::Add)
                          ? call("ptxAddHalf", {operands})
                          : fmt::format("ptxExtremeHalf({}, {}, false, false)", operands,
                                        thread_.has(Modifier::Max)));
    }
    return joinLanes(lanes);
  }

  void updateHalfWord() {
    const std::string bit = place_.bitInWord();
    const std::string old =
        emitSwapLoop(thread_, place_.word(), Scalar::U32, [&](const std::string& word) {
          return fmt::format("bitfieldInsert({}, {}, {}, 16)", word,
                             updated({fmt::format("bitfieldExtract({}, {}, 16)", word, bit)}), bit);
        });
    finish({old + " >> " + bit});
  }

  Thread& thread_;
  Place place_;
  const Type type_;
  const bool isShared_;
  const size_t firstValue_;
};

}  // namespace

std::string emitSwapLoop(Thread& thread, const std::string& lvalue, Scalar type,
                         const std::function<std::string(const std::string&)>& update) {
  std::string old = thread.bind("old", {lvalue, type});
  thread.out.open("while (true)");
  const std::string seen =
      thread.bind("seen", {call("atomicCompSwap", {lvalue, old, update(old)}), type});
  thread.out.line(fmt::format("if ({} == {}) break;", seen, old));
  thread.out.line(fmt::format("{} = {};", old, seen));
  thread.out.close();
  return old;
}

void emitAtomic(Thread& thread) {
  if (thread.has(Modifier::Release) || thread.has(Modifier::AcqRel)) emitFence(thread);
  AtomicEmitter(thread).run();
  if (thread.has(Modifier::Acquire) || thread.has(Modifier::AcqRel)) emitFence(thread);
}

}  // namespace ptxvk::glsl
