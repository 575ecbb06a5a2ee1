#include "translator/shader/lower/addresses.h"

#include "translator/abi/windows.h"
#include "translator/shader/ir/accesses.h"
#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

constexpr Flags kQualifiers{Flag::Coherent, Flag::Volatile, Flag::ReadOnly};

class AddressLowering {
 public:
  AddressLowering(const Module& module, const Target& target, const TranslationOptions& options)
      : module_(module), target_(target), options_(options) {}

  Replacement lower(Builder& out, Value access) {
    if (!isAccess(*access)) return std::nullopt;
    const bool isLoad = access->is(Op::Load);
    const Type type = isLoad ? access.type() : access.operand(1).type();
    Values operands{reference(out, Address::of(access), type, isLoad)};
    for (size_t i = 1; i < access->operands.size(); ++i) operands.push_back(access.operand(i));
    if (access->is(Op::Atomic)) return out.effect(access->name, operands, type);
    if (!access->has(Flag::Volatile) || !operands[0]->has(Flag::Shared))
      return out.add(access->op, access.type(), operands, access->flags & Flags{Flag::Volatile});
    operands.insert(operands.end(),
                    {out.input("gl_ScopeWorkgroup", kS32), out.integer(0), out.integer(0)});
    return out.effect(isLoad ? "atomicLoad" : "atomicStore", operands, access.type());
  }

  [[nodiscard]] bool watchesAny() const { return watchesAny_; }

 private:
  static Value referTo(const Values& operands, std::string_view placer, Type type, Flags flags) {
    const Value reference = operands[0].builder->add(Op::Reference, type, operands, flags);
    reference->name = placer;
    return reference;
  }

  Value reference(Builder& out, const Address& address, Type type, bool isLoad) {
    if (address.flags.has(Flag::Global)) return inBuffer(out, address, type, isLoad);
    Values operands{address.whole()};
    if (address.flags.has(Flag::Local)) {
      if (module_.threadsPerInvocation(target_) > 1)
        operands.push_back(out.add(Op::FoldIndex, kU32, {}));
      return referTo(operands, "ptxLocalWord", type, {Flag::Local});
    }
    if (options_.spillsShared) {
      return referTo(
          operands, "ptxInSpill", type,
          {Flag::Global, address.flags.has(Flag::Volatile) ? Flag::Volatile : Flag::Coherent});
    }
    const bool isClamped = target_.runsOnHost || module_.addressSize == 32;
    return referTo(operands, isClamped ? "ptxInShared" : "", type, {Flag::Shared});
  }

  Value inBuffer(Builder& out, const Address& address, Type type, bool isLoad) {
    const Flags flags = (address.flags & kQualifiers) | Flags{Flag::Global};
    if (address.flags.has(Flag::InParameters))
      return referTo({address.whole()}, "ptxInParameters", type, flags);
    if (address.flags.has(Flag::InVariables))
      return referTo({address.whole()}, "ptxInVariables", type, flags);
    const bool isWide = address.base.type().isWide();
    const auto through = [&](std::string_view inPool, std::string_view orPinned,
                             std::string_view orAny) {
      const std::string_view beyond = options_.reachesManyPools ? orAny : orPinned;
      return referTo({address.whole()}, options_.reachesPinned ? beyond : inPool, type, flags);
    };
    if (!address.flags.has(Flag::Named) &&
        options_.watched >= (isLoad ? Watched::All : Watched::Stores)) {
      watchesAny_ = true;
      return isWide ? through("ptxWatchAddress", "ptxWatchAddressOrPinned", "ptxWatchAddressOrAny")
                    : through("ptxWatchOffset", "ptxWatchOffsetOrPinned", "ptxWatchOffsetOrAny");
    }
    if (!isWide) return through("ptxInPool", "ptxInPoolOrPinned", "ptxInAnyPool");
    if (target_.runsOnHost || options_.reachesManyPools)
      return through("ptxKeepInPool", "ptxKeepInPoolOrPinned", "ptxKeepInAnyPool");
    if (!options_.reachesPinned || address.displacement >= abi::kNullPageBytes)
      return through("", "ptxRelocate", "");
    // Pinned memory starts with a null page, so a base just below a pinned address is pinned too.
    // The members of a structure then share one relocation.
    return referTo({out.intrinsic("ptxRelocate", kU64, {address.base}) + address.displacement}, "",
                   type, flags);
  }

  const Module& module_;
  const Target& target_;
  const TranslationOptions& options_;
  bool watchesAny_ = false;
};

}  // namespace

void lowerAddresses(Module& module, const Target& target, const TranslationOptions& options) {
  AddressLowering lowering(module, target, options);
  rewriteEach(module, [&](Builder& out, Value value) { return lowering.lower(out, value); });
  if (lowering.watchesAny()) Builder(module.functions[0]).effect(kReportStrays);
}

}  // namespace ptxvk::shader
