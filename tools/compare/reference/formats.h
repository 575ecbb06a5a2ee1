#pragma once

#include <cfenv>
#include <cstdint>

#include "translator/ptx/ir/modifiers.h"
#include "translator/ptx/ir/types.h"

// The float formats. A double holds every value of each exactly.
namespace ptxvk::reference {

enum class Rounding : uint8_t { NearestEven, NearestAway, TowardZero, Down, Up };

/// To nearest, unless a modifier says otherwise.
Rounding roundingOf(const ir::ModifierSet& modifiers);

double decode(uint64_t bits, ir::Type type);

/// Rounds once. Every NaN becomes the format's canonical one, but that of an f64 keeps its bits.
uint64_t encode(double value, ir::Type type, Rounding rounding = Rounding::NearestEven);

double largestFinite(ir::Type type);

/// A subnormal becomes the zero of its sign.
uint64_t flush(uint64_t bits, ir::Type type);

double roundToWhole(double value, Rounding rounding);

/// What `.sat` does: NaN and all that is negative become +0.
inline double clampToUnit(double value) { return value > 1 ? 1 : value > 0 ? value : 0; }

/// What the host's arithmetic makes of the operands in a rounding mode. They pass through volatile
/// variables, so that the compiler cannot move the work out of that mode.
template <typename Compute, typename... Operands>
auto computeRounding(Rounding rounding, Compute compute, Operands... operands) {
  if (rounding == Rounding::NearestEven) return compute(operands...);
  std::fesetround(rounding == Rounding::Down ? FE_DOWNWARD
                  : rounding == Rounding::Up ? FE_UPWARD
                                             : FE_TOWARDZERO);
  const auto reloaded = [](auto value) {
    const volatile auto copy = value;
    return copy;
  };
  const auto result = reloaded(compute(reloaded(operands)...));
  std::fesetround(FE_TONEAREST);
  return result;
}

/// `a * b + c` rounded to odd, so that rounding it again to a narrower format is as good as once.
double fusedToOdd(double a, double b, double c);

}  // namespace ptxvk::reference
