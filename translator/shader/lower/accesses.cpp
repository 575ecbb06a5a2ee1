#include "translator/shader/lower/accesses.h"

#include <fmt/format.h>

#include "translator/shader/ir/accesses.h"
#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

class Legalizer {
 public:
  Legalizer(Module& module, const Target& target, const TranslationOptions& options,
            Diagnostics& diagnostics)
      : module_(module), target_(target), options_(options), diagnostics_(diagnostics) {}

  Replacement legalize(Builder& out, Value access) {
    if (access->is(Op::Atomic)) return atomic(out, access);
    const bool isLoad = access->is(Op::Load);
    const Type type = isLoad ? access.type() : access.operand(1).type();
    const bool isNarrow = access->flags.hasAny({Flag::Byte, Flag::Short});
    // GLSL has no volatile shared memory. A word is accessed atomically, and a barrier keeps any
    // other access from being merged with an earlier one.
    if (access->has(Flag::Volatile) && !isInBuffer(access->flags) && (isNarrow || type != kU32)) {
      out.effect("subgroupMemoryBarrierShared");
      access->flags.erase(Flag::Volatile);
    }
    const Address address = Address::of(access);
    if (isNarrow && isLoad) return address.word().load(kU32) >> address.bitInWord().as(kU32);
    if (isNarrow) return storeNarrow(address, access.operand(1));
    if (offers(address.flags, type)) return std::nullopt;
    return isLoad ? loadWords(out, address, type) : storeWords(address, access.operand(1));
  }

 private:
  [[nodiscard]] bool isInBuffer(Flags flags) const {
    return flags.has(Flag::Shared) ? options_.spillsShared : flags.has(Flag::Global);
  }

  /// Whether the target can access that memory as one value of the type.
  [[nodiscard]] bool offers(Flags flags, Type type) const {
    if (type == kU32) return true;
    const bool inBuffer = isInBuffer(flags);
    if (flags.has(Flag::Local) ||
        (!inBuffer && (!target_.has(Feature::AliasedShared) || type.bytes() > 16)))
      return false;
    if (type.bytes() == 1)
      return target_.has(Feature::Int8) &&
             target_.has(inBuffer ? Feature::Storage8 : Feature::AliasedShared8);
    return type.bytes() > 2 ||
           (target_.has(Feature::Int16) &&
            target_.has(inBuffer ? Feature::Storage16 : Feature::AliasedShared16));
  }

  static Value loadWords(Builder& out, const Address& address, Type type) {
    Values elements;
    for (uint32_t at = 0; at < type.bytes(); at += type.element().bytes()) {
      const Value low = address.plus(at).load(kU32);
      elements.push_back((type.isWide() ? joinWords(low, address.plus(at + 4).load(kU32)) : low)
                             .as(type.element()));
    }
    return out.construct(elements);
  }

  static Value storeWords(const Address& address, Value value) {
    const Type element = value.type().element();
    for (uint64_t i = 0; i < value.type().length; ++i) {
      const Value bits = value[i].as(unsignedOf(element));
      address.plus(i * element.bytes()).store(bits.to(kU32));
      if (element.isWide()) address.plus(i * 8 + 4).store((bits >> 32).to(kU32));
    }
    return {};
  }

  [[nodiscard]] Value storeNarrow(const Address& address, Value bits) const {
    const Type type{address.flags.has(Flag::Byte) ? Scalar::U8 : Scalar::U16};
    const auto inserted = [&](Value word) {
      return bitfieldInsert(word, bits, address.bitInWord(), type.width());
    };
    if (offers(address.flags, type)) {
      address.store(bits.to(type));
    } else if (const Address word = address.word(); address.flags.has(Flag::Local)) {
      word.store(inserted(word.load(kU32)));
    } else {
      // Other threads may be storing the rest of the word.
      word.swapLoop(kU32, inserted);
    }
    return {};
  }

  Replacement atomic(Builder& out, Value access) {
    const Type type = access.type();
    const bool inBuffer = isInBuffer(access->flags);
    const Feature wide = inBuffer ? Feature::BufferInt64Atomics : Feature::SharedInt64Atomics;
    if (type.isWide() && !target_.has(wide)) {
      diagnostics_.push_back(
          {access->location,
           fmt::format("this atomic needs {}, which the target lacks", nameOf(wide))});
    } else if (type.isWide()) {
      module_.features.insert(wide);
    }
    const Feature floatAdd = inBuffer ? Feature::BufferFloatAdd : Feature::SharedFloatAdd;
    const bool addsNatively =
        type == kF32 && options_.math != MathMode::Exact && target_.has(floatAdd);
    if (offers(access->flags, type) && (!type.isFloat() || addsNatively)) {
      if (addsNatively) module_.features.insert(floatAdd);
      return std::nullopt;
    }
    const Op op = access->name == "atomicAdd"   ? Op::Add
                  : access->name == "atomicMin" ? Op::Min
                                                : Op::Max;
    // The hardware flushes f32 subnormals in global memory, but not in shared.
    const Flags flags = type == kF32 && access->has(Flag::Global) ? Flags{Flag::Flush} : Flags{};
    const auto update = [&](Value old) {
      return out.add(op, type, {old.as(type), access.operand(1)}, flags).as(old.type());
    };
    return Address::of(access).swapLoop(unsignedOf(type), update).as(type);
  }

  Module& module_;
  const Target& target_;
  const TranslationOptions& options_;
  Diagnostics& diagnostics_;
};

}  // namespace

bool mustSpillShared(const Module& module, const Target& target) {
  size_t count = 0;
  bool hasWideAtomics = false;
  forEachInstruction(module, [&](const Function&, const Instruction& instruction) {
    if (!isAccess(instruction) || !instruction.has(Flag::Shared)) return;
    count += module.threadsPerInvocation(target);
    hasWideAtomics |= instruction.is(Op::Atomic) && instruction.type.isWide();
  });
  const bool isAliased = target.has(Feature::AliasedShared);
  // Lavapipe 25, the CPU driver without aliased views, branches for each lane of each shared
  // access. Its compiler's time and memory grow with the square of the branches, and a buffer
  // access has none.
  constexpr size_t kMostOnOldLavapipe = 256;
  return module.staticSharedBytes > target.sharedBytes ||
         (hasWideAtomics && !(isAliased && target.has(Feature::SharedInt64Atomics))) ||
         (target.runsOnHost && !isAliased && count > kMostOnOldLavapipe);
}

void legalizeAccesses(Module& module, const Target& target, const TranslationOptions& options,
                      Diagnostics& diagnostics) {
  Legalizer legalizer(module, target, options, diagnostics);
  rewriteEach(module, [&](Builder& out, Value value) {
    return isAccess(*value) ? legalizer.legalize(out, value) : std::nullopt;
  });
}

}  // namespace ptxvk::shader
