// Written once for f32 and f64; `translator/glsl/library.cpp` fills in the types. These work on
// bits wherever a device that flushes subnormals would give another answer.

const WordT ptxSignFxx = WordT(1) << (ptxFxx.fractionBits + ptxFxx.exponentBits);

const WordT ptxSmallestNormalFxx = WordT(1) << ptxFxx.fractionBits;

const WordT ptxInfinityFxx = ptxSignFxx - ptxSmallestNormalFxx;

WordT ptxMagnitudeFxx(RealT x) { return RealBitsToWord(x) & ~ptxSignFxx; }

bool ptxIsSubnormalFxx(RealT x) { return ptxMagnitudeFxx(x) - 1u < ptxSmallestNormalFxx - 1u; }

// Finite, and clear of the range where devices differ on underflow.
bool ptxIsOrdinaryFxx(RealT x) {
  return ptxMagnitudeFxx(x) - 2u * ptxSmallestNormalFxx < ptxInfinityFxx - 2u * ptxSmallestNormalFxx;
}

RealT ptxFlushFxx(RealT x) {
  WordT bits = RealBitsToWord(x);
  return WordBitsToReal(mix(bits, bits & ptxSignFxx, (bits & ptxInfinityFxx) == 0u));
}

// The same number, but one that the compiler cannot reason about.
RealT ptxOpaqueFxx(RealT x) { return WordBitsToReal(RealBitsToWord(x) ^ WordT(ptxZero)); }

RealT ptxAbsFxx(RealT x) { return WordBitsToReal(ptxMagnitudeFxx(x)); }

RealT ptxNegateFxx(RealT x) { return WordBitsToReal(RealBitsToWord(x) ^ ptxSignFxx); }

RealT ptxCopySignFxx(RealT signed_, RealT x) {
  return WordBitsToReal((RealBitsToWord(signed_) & ptxSignFxx) | ptxMagnitudeFxx(x));
}

// An integer that sorts as the number does. Both zeros give 0. The bits are hidden, or a compiler
// would turn a comparison of it with 0 back into one of floats, which flushes.
SignedWord ptxOrderFxx(RealT x) {
  WordT bits = RealBitsToWord(x) ^ WordT(ptxZero);
  SignedWord magnitude = SignedWord(bits & ~ptxSignFxx);
  return bits >= ptxSignFxx ? -magnitude : magnitude;
}

bool ptxAreNumbersFxx(RealT a, RealT b) { return max(ptxMagnitudeFxx(a), ptxMagnitudeFxx(b)) <= ptxInfinityFxx; }

bool ptxIsEqualFxx(RealT a, RealT b) { return all(bvec2(ptxAreNumbersFxx(a, b), ptxOrderFxx(a) == ptxOrderFxx(b))); }

bool ptxIsNotEqualFxx(RealT a, RealT b) { return all(bvec2(ptxAreNumbersFxx(a, b), ptxOrderFxx(a) != ptxOrderFxx(b))); }

bool ptxIsLessFxx(RealT a, RealT b) { return all(bvec2(ptxAreNumbersFxx(a, b), ptxOrderFxx(a) < ptxOrderFxx(b))); }

bool ptxIsLessOrEqualFxx(RealT a, RealT b) { return all(bvec2(ptxAreNumbersFxx(a, b), ptxOrderFxx(a) <= ptxOrderFxx(b))); }

// Negative numbers and NaN both lie above infinity, as bits. 1 is infinity less its top bit.
RealT ptxSaturateFxx(RealT x) {
  WordT bits = RealBitsToWord(x);
  return WordBitsToReal(bits > ptxInfinityFxx ? WordT(0) : min(bits, ptxInfinityFxx >> 1 & ptxInfinityFxx));
}

// NMin and NMax, which return the other operand for a NaN.
spirv_instruction(set = "GLSL.std.450", id = 79) RealT ptxMinFxx(RealT a, RealT b);

spirv_instruction(set = "GLSL.std.450", id = 80) RealT ptxMaxFxx(RealT a, RealT b);

// Counts -0 as below +0.
bool ptxIsBelowFxx(RealT a, RealT b) {
  SignedWord x = SignedWord(RealBitsToWord(a)), y = SignedWord(RealBitsToWord(b));
  return (x & y) < 0 ? x > y : x < y;
}

RealT ptxExactMinFxx(RealT a, RealT b) { return isnan(b) || (!isnan(a) && ptxIsBelowFxx(a, b)) ? a : b; }

RealT ptxExactMaxFxx(RealT a, RealT b) { return isnan(b) || (!isnan(a) && ptxIsBelowFxx(b, a)) ? a : b; }

PtxReal ptxUnpackFxx(RealT x) { return ptxUnpack(ptxFxx, uint64_t(RealBitsToWord(x))); }

RealT ptxPackFxx(PtxReal x, uint rounding) { return WordBitsToReal(WordT(ptxPack(ptxFxx, x, rounding))); }

RealT ptxSoftAddFxx(RealT a, RealT b, uint rounding) {
  return ptxPackFxx(ptxSum(ptxUnpackFxx(a), ptxUnpackFxx(b), rounding), rounding);
}

RealT ptxSoftMulFxx(RealT a, RealT b, uint rounding) {
  return ptxPackFxx(ptxProductFxx(ptxUnpackFxx(a), ptxUnpackFxx(b)), rounding);
}

RealT ptxSoftFmaFxx(RealT a, RealT b, RealT c, uint rounding) {
  return ptxPackFxx(ptxFusedFxx(ptxUnpackFxx(a), ptxUnpackFxx(b), ptxUnpackFxx(c), rounding), rounding);
}

RealT ptxSoftDivFxx(RealT a, RealT b, uint rounding) {
  return ptxPackFxx(ptxQuotient(ptxFxx, ptxUnpackFxx(a), ptxUnpackFxx(b)), rounding);
}

RealT ptxSoftSqrtFxx(RealT a, uint rounding) { return ptxPackFxx(ptxRoot(ptxFxx, ptxUnpackFxx(a)), rounding); }

// Whether the device's own result for these operands is beyond doubt.
bool ptxIsTrustedFxx(RealT result, RealT a, RealT b) {
  return ptxIsOrdinaryFxx(result) && !ptxIsSubnormalFxx(a) && !ptxIsSubnormalFxx(b);
}

RealT ptxExactAddFxx(RealT a, RealT b) {
  precise RealT result = a + b;
  return ptxIsTrustedFxx(result, a, b) ? result : ptxSoftAddFxx(a, b, ptxNearest);
}

RealT ptxExactMulFxx(RealT a, RealT b) {
  precise RealT result = a * b;
  return ptxIsTrustedFxx(result, a, b) ? result : ptxSoftMulFxx(a, b, ptxNearest);
}

RealT ptxExactFmaFxx(RealT a, RealT b, RealT c) {
  precise RealT result = fma(a, b, c);
  return ptxIsTrustedFxx(result, a, b) && !ptxIsSubnormalFxx(c) ? result : ptxSoftFmaFxx(a, b, c, ptxNearest);
}

RealT ptxExactDivFxx(RealT a, RealT b) {
  precise RealT result = a / b;
  return ptxIsTrustedFxx(result, a, b) ? result : ptxSoftDivFxx(a, b, ptxNearest);
}

RealT ptxExactSqrtFxx(RealT a) {
  precise RealT result = sqrt(a);
  return ptxIsTrustedFxx(result, a, a) ? result : ptxSoftSqrtFxx(a, ptxNearest);
}

// PTX saturates; Vulkan leaves a conversion out of range undefined.
int ptxToS32FromFxx(RealT x, int forNan) {
  return isnan(x) ? forNan : x >= RealT(2147483648.0) ? 0x7fffffff : int(max(x, RealT(-2147483648.0)));
}

uint ptxToU32FromFxx(RealT x, uint forNan) {
  return isnan(x) ? forNan : x >= RealT(4294967296.0) ? ~0u : uint(max(x, RealT(0)));
}

int64_t ptxToS64FromFxx(RealT x, int64_t forNan) {
  const RealT limit = RealT(9223372036854775808.0);
  return isnan(x) ? forNan : x >= limit ? 0x7fffffffffffffffl : int64_t(max(x, -limit));
}

uint64_t ptxToU64FromFxx(RealT x, uint64_t forNan) {
  return isnan(x) ? forNan : x >= RealT(18446744073709551616.0) ? ~0ul : uint64_t(max(x, RealT(0)));
}
