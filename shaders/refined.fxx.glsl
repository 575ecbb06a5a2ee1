// Correctly rounded division and square root, from the device's estimates and a fused fma. A driver
// inlines them at every use, so operands of any size are scaled to share one short path.

const int ptxBiasFxx = (1 << ptxFxx.exponentBits - 1) - 1;
const WordT ptxOneFxx = WordT(ptxBiasFxx) << ptxFxx.fractionBits;

// The magnitude of a finite number other than zero, scaled into [1, 2), and its biased exponent.
RealT ptxSplitFxx(RealT x, out int exponent) {
  WordT bits = ptxMagnitudeFxx(x);
  exponent = 0;
  if (bits < ptxSmallestNormalFxx) {
    // As the fraction of a number near 1, the device's own subtraction normalizes it.
    precise RealT raised = WordBitsToReal(bits | ptxOneFxx) - RealT(1);
    bits = RealBitsToWord(raised);
    exponent = 1 - ptxBiasFxx;
  }
  exponent += int(bits >> ptxFxx.fractionBits);
  return WordBitsToReal((bits & ptxSmallestNormalFxx - 1u) | ptxOneFxx);
}

uint ptxTopWordFxx(RealT x) { return uint(RealBitsToWord(x) >> ptxFxx.fractionBits + ptxFxx.exponentBits - 31); }

// From 2^-60 up to 2^60, where no step below can overflow or underflow.
bool ptxAreMidRangeFxx(RealT a, RealT b) {
  const int exponentAt = 32 - ptxFxx.exponentBits;
  const uint least = uint(ptxBiasFxx - 60) << exponentAt;
  return max((ptxTopWordFxx(a) << 1) - least, (ptxTopWordFxx(b) << 1) - least) < 120u << exponentAt;
}

// The bits of `rounded` times 2^scale. `lean` is the sign of what `rounded` lacks of the true value,
// which decides a tie when a subnormal is rounded again.
WordT ptxScaleFxx(WordT rounded, int scale, int lean) {
  int exponent = int(rounded >> ptxFxx.fractionBits) + scale;
  WordT quarters = ((rounded & ptxSmallestNormalFxx - 1u) | ptxSmallestNormalFxx) * 4u + WordT(SignedWord(lean));
  int dropped = clamp(3 - exponent, 2, ptxFxx.fractionBits + 5);
  WordT kept = quarters + (WordT(1) << dropped - 1) - 1u + (quarters >> dropped & 1u) >> dropped;
  return min((WordT(clamp(exponent - 1, 0, 2 * ptxBiasFxx)) << ptxFxx.fractionBits) + kept, ptxInfinityFxx);
}

// For positive operands. Newton's steps bring the quotient within one unit, and exact residuals then
// choose between it and its neighbour. `lean` has the sign of what the result lacks.
WordT ptxMidRangeQuotientFxx(RealT x, RealT y, out RealT lean) {
  precise RealT inverse = RealT(1.0 / float(y));
  if (ptxFxx.fractionBits > 23) inverse = fma(fma(-y, inverse, RealT(1)), inverse, inverse);
  precise RealT quotient = x * inverse;
  quotient = fma(fma(-y, quotient, x), inverse, quotient);
  precise RealT residual = fma(-y, quotient, x);
  WordT neighbour = RealBitsToWord(quotient) + WordT(SignedWord(residual < RealT(0) ? -1 : 1));
  precise RealT other = fma(-y, WordBitsToReal(neighbour), x);
  bool isCloser = abs(other) < abs(residual);
  lean = isCloser ? other : residual;
  return isCloser ? neighbour : RealBitsToWord(quotient);
}

RealT ptxRefinedDivFxx(RealT a, RealT b) {
  bool isFar = !ptxAreMidRangeFxx(a, b);
  RealT x = abs(a), y = abs(b);
  int above = 0, below = 0;
  if (isFar) {
    x = ptxSplitFxx(a, above);
    y = ptxSplitFxx(b, below);
  }
  RealT lean;
  WordT bits = ptxMidRangeQuotientFxx(x, y, lean);
  if (isFar) {
    bits = ptxScaleFxx(bits, above - below, int(sign(lean)));
    WordT top = ptxMagnitudeFxx(a), bottom = ptxMagnitudeFxx(b);
    bool isNan = any(bvec2(top == bottom, max(top, bottom) > ptxInfinityFxx));
    WordT special = mix(mix(WordT(0), ptxInfinityFxx, top > bottom), ~ptxSignFxx, isNan);
    bits = mix(bits, special, max(top - 1u, bottom - 1u) >= ptxInfinityFxx - 1u);
  }
  return WordBitsToReal(bits | ((RealBitsToWord(a) ^ RealBitsToWord(b)) & ptxSignFxx));
}

// The right root r of x is the one with r * below < x <= r * above, for its two neighbours.
WordT ptxMidRangeRootFxx(RealT x) {
  precise RealT inverse = RealT(inversesqrt(float(x)));
  if (ptxFxx.fractionBits > 23) inverse = fma(fma(-x * inverse, inverse, RealT(1)), RealT(0.5) * inverse, inverse);
  precise RealT root = x * inverse;
  root = fma(fma(-root, root, x), RealT(0.5) * inverse, root);
  WordT bits = RealBitsToWord(root);
  precise RealT low = fma(-root, WordBitsToReal(bits - 1u), x), high = fma(-root, WordBitsToReal(bits + 1u), x);
  return bits + WordT(high > RealT(0)) - WordT(low <= RealT(0));
}

RealT ptxRefinedSqrtFxx(RealT a) {
  bool isFar = any(bvec2(!ptxAreMidRangeFxx(a, a), a < RealT(0)));
  RealT x = a;
  int exponent = 0;
  if (isFar) {
    x = ptxSplitFxx(a, exponent);
    exponent -= ptxBiasFxx;
    x = WordBitsToReal(RealBitsToWord(x) + (WordT(exponent & 1) << ptxFxx.fractionBits));
  }
  WordT bits = ptxMidRangeRootFxx(x);
  if (isFar) {
    bits += WordT(SignedWord(exponent >> 1)) << ptxFxx.fractionBits;
    bits = mix(bits, RealBitsToWord(a), ptxMagnitudeFxx(a) - 1u >= ptxInfinityFxx - 1u);
    bits = mix(bits, ~ptxSignFxx, RealBitsToWord(a) > ptxSignFxx);
  }
  return WordBitsToReal(bits);
}
