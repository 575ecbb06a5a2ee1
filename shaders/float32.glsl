// What only single precision has: corrected division and roots, and the approximate functions.

// From 2^-60 up to 2^60, where no residual below can overflow or underflow.
bool ptxIsMidRange(float x) { return ptxMagnitudeF32(x) - (67u << 23) < 120u << 23; }

float ptxStep(float x, int units) { return intBitsToFloat(floatBitsToInt(x) + units); }

// A Newton step brings the device's estimate within one unit. Exact residuals then choose between
// it and its neighbour.
float ptxRefinedDivF32(float a, float b) {
  precise float inverse = 1.0 / b;
  precise float quotient = a * inverse;
  if (ptxMagnitudeF32(a) == 0u && ptxIsMidRange(b)) return quotient;
  if (!ptxIsMidRange(a) || !ptxIsMidRange(b)) return ptxSoftDivF32(a, b, ptxNearest);
  quotient = fma(fma(-b, quotient, a), inverse, quotient);
  precise float residual = fma(-b, quotient, a);
  float neighbour = ptxStep(quotient, (residual < 0.0) == (a < 0.0) ? 1 : -1);
  precise float other = fma(-b, neighbour, a);
  return abs(other) < abs(residual) ? neighbour : quotient;
}

// The right root r is the one with r * below < a <= r * above, for its two neighbours.
float ptxRefinedSqrtF32(float a) {
  if (ptxMagnitudeF32(a) == 0u) return a;
  if (a < 0.0 || !ptxIsMidRange(a)) return ptxSoftSqrtF32(a, ptxNearest);
  precise float inverse = inversesqrt(a);
  precise float root = a * inverse;
  root = fma(fma(-root, root, a), 0.5 * inverse, root);
  float below = ptxStep(root, -1), above = ptxStep(root, 1);
  precise float low = fma(-root, below, a), high = fma(-root, above, a);
  return low <= 0.0 ? below : high > 0.0 ? above : root;
}

// For rounding to a whole number, any tiny normal will do in place of a subnormal.
float ptxLiftSubnormal(float x) {
  uint bits = floatBitsToUint(x);
  return uintBitsToFloat(mix(bits, bits | ptxSmallestNormalF32, ptxIsSubnormalF32(x)));
}

// div.approx multiplies by a reciprocal, which is 0 for a divisor above 2^126.
float ptxApproximateDivisor(float b) {
  bool isHuge = ptxMagnitudeF32(b) > 253u << 23 && !isnan(b);
  return isHuge ? ptxCopySignF32(b, uintBitsToFloat(ptxInfinityF32)) : b;
}

float ptxKeepNan(float result, float a, float b) {
  return isnan(a) || isnan(b) ? uintBitsToFloat(0x7fffffffu) : result;
}

float ptxWithProductSign(float x, float a, float b) {
  return ptxCopySignF32(uintBitsToFloat(floatBitsToUint(a) ^ floatBitsToUint(b)), x);
}

// A subnormal times 2^64.
float ptxScaleSubnormal(float x) {
  return ptxCopySignF32(x, float(ptxMagnitudeF32(x)) * uintBitsToFloat(42u << 23));
}

float ptxRsqrtWithSubnormals(float x) {
  return ptxIsSubnormalF32(x) ? inversesqrt(ptxScaleSubnormal(x)) * 4294967296.0 : inversesqrt(x);
}

// Vulkan's exp2 may be off by 3 + 2|x| units, and PTX allows 2. This is 2^f for |f| <= 1/2.
float ptxExp2OfFraction(float f) {
  precise float p = fma(fma(fma(1.5252734e-5, f, 1.5403530e-4), f, 1.3333558e-3), f, 9.6181291e-3);
  p = fma(fma(fma(fma(p, f, 5.5504109e-2), f, 2.4022651e-1), f, 6.9314718e-1), f, 1.0);
  return p;
}

float ptxExp2(float x) {
  precise float whole = roundEven(clamp(x, -126.0, 128.0));
  precise float fraction = x - whole;
  float result = ptxStep(ptxExp2OfFraction(fraction), int(whole) << 23);
  return isnan(x) ? x : x < -126.0 ? 0.0 : x >= 128.0 ? uintBitsToFloat(ptxInfinityF32) : result;
}

float ptxExp2WithSubnormals(float x) {
  precise float raised = x + 64.0;
  return x < -126.0 ? ptxSoftMulF32(ptxExp2(raised), uintBitsToFloat(63u << 23), ptxNearest) : ptxExp2(x);
}

float ptxLog2WithSubnormals(float x) {
  return ptxIsSubnormalF32(x) ? log2(ptxScaleSubnormal(x)) - 64.0 : log2(x);
}

// Near 0 the formula cancels, and x itself is close enough.
float ptxTanh(float x) {
  float growth = exp2(min(abs(x), 10.0) * 2.88539008);
  return isnan(x) || abs(x) < 0.0078125 ? x : ptxCopySignF32(x, (growth - 1.0) / (growth + 1.0));
}
