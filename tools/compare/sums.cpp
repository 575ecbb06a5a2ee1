#include "tools/compare/sums.h"

#include <cmath>

#include "tools/compare/difference.h"

namespace ptxvk::compare {

using ir::Type;
using reference::Use;

// Each addition errs by at most half a unit of its result, in each of the two orders.
double AtomicSums::Sum::bound() const {
  if (termCount < 2 && inherited == 0) return 0;
  const int fractionBits = type == Type::F64   ? 52
                           : type == Type::F32 ? 23
                           : type == Type::F16 ? 10
                                               : 7;
  return inherited + std::ldexp(static_cast<double>(termCount) * magnitude, -fractionBits);
}

double AtomicSums::boundOf(uint64_t bits) const {
  const auto found = loaded_.find(bits);
  return found == loaded_.end() ? 0 : found->second;
}

void AtomicSums::add(const reference::Access& access) {
  // Programs add floats in a loop of compare-and-swap too.
  const bool swaps = access.instruction.has(ir::Modifier::Cas) && access.size >= 4;
  const Type type = !swaps             ? ir::laneOf(access.instruction.type())
                    : access.size == 8 ? Type::F64
                                       : Type::F32;
  if (swaps ? access.after == access.before
            : !ir::isFloat(type) || !access.instruction.has(ir::Modifier::Add))
    return;
  for (uint32_t at = 0; at < access.size; at += ir::sizeOf(type)) {
    const auto valueIn = [&](uint64_t bits) {
      return realValue(bits >> 8 * at & ir::lowBits(ir::widthOf(type)), type);
    };
    Sum& sum = sums_[static_cast<const char*>(access.place) + at];
    if (sum.termCount++ == 0) sum.magnitude = std::abs(valueIn(access.before));
    sum.address = access.address == 0 ? 0 : access.address + at;
    sum.type = type;
    sum.magnitude +=
        std::abs(swaps ? valueIn(access.after) - valueIn(access.before) : valueIn(access.operand));
    if (!swaps) sum.inherited += boundOf(access.operand);
  }
}

void AtomicSums::observe(const reference::Access& access) {
  if (access.use == Use::Update) return add(access);
  if (access.use == Use::Read) {
    const auto found = sums_.find(access.place);
    if (found != sums_.end() && access.after != 0) loaded_[access.after] = found->second.bound();
    return;
  }
  sums_.erase(access.place);
  if (const double bound = boundOf(access.after); bound != 0)
    sums_[access.place] = {.address = access.address, .inherited = bound};
}

void AtomicSums::forEachBound(const std::function<void(uint64_t, double)>& visit) const {
  for (const auto& entry : sums_) {
    const Sum& sum = entry.second;
    if (sum.address != 0 && std::isfinite(sum.bound())) visit(sum.address, sum.bound());
  }
}

}  // namespace ptxvk::compare
