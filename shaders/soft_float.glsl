// IEEE 754 arithmetic on integers, for any format and rounding mode, subnormals included.

const uint ptxNearest = 0u;
const uint ptxTowardZero = 1u;
const uint ptxDown = 2u;
const uint ptxUp = 3u;

struct PtxFormat {
  int fractionBits;
  int exponentBits;
};

const PtxFormat ptxF16 = PtxFormat(10, 5);

const PtxFormat ptxBF16 = PtxFormat(7, 8);

const PtxFormat ptxF32 = PtxFormat(23, 8);

const PtxFormat ptxF64 = PtxFormat(52, 11);

// A finite one is significand * 2^(exponent - 62), with bit 62 set unless it is zero. Bit 0 is
// sticky: it stands for all that was shifted out below it.
struct PtxReal {
  bool isNegative;
  bool isInfinite;
  bool isNan;
  int exponent;
  uint64_t significand;
};

bool ptxIsZero(PtxReal x) { return x.significand == 0ul && !x.isInfinite && !x.isNan; }

uint64_t ptxShiftSticky(uint64_t bits, int amount) {
  amount = min(amount, 63);
  uint64_t kept = bits >> amount;
  return kept | uint64_t(kept << amount != bits);
}

// Zero gets an exponent below every other, so that it sorts first.
PtxReal ptxNormalize(bool isNegative, int exponent, uint64_t significand) {
  int excess = ptxFindMsb64(significand) - 62;
  uint64_t shifted = excess > 0 ? significand >> 1 | (significand & 1ul) : significand << -excess;
  return PtxReal(isNegative, false, false, significand == 0ul ? -100000 : exponent + excess, shifted);
}

PtxReal ptxUnpack(PtxFormat format, uint64_t bits) {
  int top = (1 << format.exponentBits) - 1;
  int biased = int(bits >> format.fractionBits) & top;
  uint64_t hidden = 1ul << format.fractionBits;
  uint64_t fraction = bits & (hidden - 1ul);
  PtxReal x = ptxNormalize(bits >> (format.fractionBits + format.exponentBits) != 0ul,
                           max(biased, 1) - top / 2 + 62 - format.fractionBits,
                           biased == 0 ? fraction : fraction | hidden);
  x.isInfinite = biased == top && fraction == 0ul;
  x.isNan = biased == top && fraction != 0ul;
  return x;
}

uint64_t ptxPack(PtxFormat format, PtxReal x, uint rounding) {
  int top = (1 << format.exponentBits) - 1;
  int biased = x.exponent + top / 2;
  uint64_t signBit = 1ul << (format.fractionBits + format.exponentBits);
  uint64_t infinity = uint64_t(top) << format.fractionBits;
  // Two bits below the result: the half, and whether anything lies beyond it.
  uint64_t kept = ptxShiftSticky(x.significand, 60 - format.fractionBits + max(1 - biased, 0));
  uint rest = uint(kept) & 3u;
  bool roundsAway = rounding == (x.isNegative ? ptxDown : ptxUp);
  bool increments = rounding == ptxNearest ? rest + (uint(kept) >> 2 & 1u) > 2u : roundsAway && rest != 0u;
  // The leading bit adds one to the exponent, and so does a carry out of the fraction.
  uint64_t bits = (uint64_t(clamp(biased, 1, top) - 1) << format.fractionBits) + (kept >> 2) + uint64_t(increments);
  bits = min(bits, rounding == ptxNearest || roundsAway ? infinity : infinity - 1ul);
  bits = mix(bits, infinity, x.isInfinite) | mix(0ul, signBit, x.isNegative);
  return mix(bits, format.fractionBits == 52 ? 0xfff8000000000000ul : signBit - 1ul, x.isNan);
}

PtxReal ptxFromUnsigned(uint64_t value) { return ptxNormalize(false, 62, value); }

PtxReal ptxFromSigned(int64_t value) { return ptxNormalize(value < 0l, 62, uint64_t(abs(value))); }

// Gives a finite sum the infinities and NaNs of its terms.
PtxReal ptxWithSpecialsOfSum(PtxReal sum, PtxReal x, PtxReal y) {
  sum.isInfinite = x.isInfinite || y.isInfinite;
  sum.isNan = x.isNan || y.isNan || (x.isInfinite && y.isInfinite && x.isNegative != y.isNegative);
  sum.isNegative = x.isInfinite ? x.isNegative : y.isInfinite ? y.isNegative : sum.isNegative;
  return sum;
}

PtxReal ptxSum(PtxReal x, PtxReal y, uint rounding) {
  int exponent = max(x.exponent, y.exponent);
  uint64_t a = ptxShiftSticky(x.significand, exponent - x.exponent);
  uint64_t b = ptxShiftSticky(y.significand, exponent - y.exponent);
  bool subtracts = x.isNegative != y.isNegative;
  bool isNegative = subtracts && a == b ? rounding == ptxDown : a > b ? x.isNegative : y.isNegative;
  uint64_t magnitude = subtracts ? max(a, b) - min(a, b) : a + b;
  return ptxWithSpecialsOfSum(ptxNormalize(isNegative, exponent, magnitude), x, y);
}

PtxReal ptxWithSpecialsOfProduct(PtxReal product, PtxReal x, PtxReal y) {
  product.isInfinite = x.isInfinite || y.isInfinite;
  product.isNan = x.isNan || y.isNan || (product.isInfinite && (x.significand == 0ul || y.significand == 0ul));
  return product;
}

// Exact, for significands of up to 30 bits.
PtxReal ptxProductF32(PtxReal x, PtxReal y) {
  uint64_t product = (x.significand >> 31) * (y.significand >> 31);
  return ptxWithSpecialsOfProduct(ptxNormalize(x.isNegative != y.isNegative, x.exponent + y.exponent, product), x, y);
}

PtxReal ptxProductF64(PtxReal x, PtxReal y) {
  uint64_t product = ptxMulHiU64(x.significand, y.significand) | uint64_t(x.significand * y.significand != 0ul);
  return ptxWithSpecialsOfProduct(ptxNormalize(x.isNegative != y.isNegative, x.exponent + y.exponent + 2, product), x, y);
}

PtxReal ptxFusedF32(PtxReal x, PtxReal y, PtxReal z, uint rounding) {
  return ptxSum(ptxProductF32(x, y), z, rounding);
}

// 128 bits, the low half in x.
u64vec2 ptxShiftSticky128(u64vec2 bits, int amount) {
  if (amount >= 64) return u64vec2(ptxShiftSticky(bits.y, amount - 64) | uint64_t(bits.x != 0ul), 0ul);
  return u64vec2(ptxShiftSticky(bits.x, amount) | bits.y << 1 << (63 - amount), bits.y >> amount);
}

PtxReal ptxFusedF64(PtxReal x, PtxReal y, PtxReal z, uint rounding) {
  // Both terms are scaled by 2^124.
  int exponent = max(x.exponent + y.exponent, z.exponent);
  u64vec2 a = u64vec2(x.significand * y.significand, ptxMulHiU64(x.significand, y.significand));
  a = ptxShiftSticky128(a, exponent - x.exponent - y.exponent);
  u64vec2 b = ptxShiftSticky128(u64vec2(0ul, z.significand >> 2), exponent - z.exponent);
  PtxReal product = ptxWithSpecialsOfProduct(PtxReal(x.isNegative != y.isNegative, false, false, 0, 0ul), x, y);
  bool subtracts = product.isNegative != z.isNegative;
  bool productIsLarger = a.y != b.y ? a.y > b.y : a.x > b.x;
  u64vec2 large = productIsLarger ? a : b, small = productIsLarger ? b : a;
  u64vec2 sum = subtracts ? large - small : large + small;
  sum.y += subtracts ? -uint64_t(large.x < small.x) : uint64_t(sum.x < large.x);
  bool isNegative = subtracts && a == b ? rounding == ptxDown : productIsLarger ? product.isNegative : z.isNegative;
  int dropped = ptxFindMsb64(sum.y) + 1;
  PtxReal result = ptxNormalize(isNegative, exponent - 62 + dropped, ptxShiftSticky128(sum, dropped).x);
  return ptxWithSpecialsOfSum(result, product, z);
}

PtxReal ptxQuotient(PtxFormat format, PtxReal x, PtxReal y) {
  int steps = format.fractionBits + 3;
  uint64_t quotient = 0ul, rest = x.significand;
  for (int i = 0; i < steps; ++i) {
    bool fits = rest >= y.significand;
    quotient = quotient << 1 | uint64_t(fits);
    rest = (fits ? rest - y.significand : rest) << 1;
  }
  quotient = y.isInfinite ? 0ul : quotient << 1 | uint64_t(rest != 0ul);
  PtxReal result = ptxNormalize(x.isNegative != y.isNegative, x.exponent - y.exponent + 62 - steps, quotient);
  result.isInfinite = x.isInfinite || ptxIsZero(y);
  result.isNan = x.isNan || y.isNan || (x.isInfinite && y.isInfinite) || (ptxIsZero(x) && ptxIsZero(y));
  return result;
}

PtxReal ptxRoot(PtxFormat format, PtxReal x) {
  // With an even exponent, and scaled by 2^60, the significand lies in [1, 4).
  uint64_t rest = x.significand >> (2 - (x.exponent & 1)), root = 0ul, bit = 1ul << 60;
  for (int i = 0; i < format.fractionBits + 2; ++i) {
    uint64_t step = 2ul * root + bit;
    if (step <= rest) {
      rest -= step;
      root += bit;
    }
    rest <<= 1;
    bit >>= 1;
  }
  PtxReal result = ptxNormalize(x.isNegative, (x.exponent >> 1) + 2, root | uint64_t(rest != 0ul));
  result.isInfinite = x.isInfinite;
  result.isNan = x.isNan || (x.isNegative && !ptxIsZero(x));
  return result;
}
