// What only single precision has: subnormals on devices that flush them, and the approximate functions.

float ptxStep(float x, int units) { return intBitsToFloat(floatBitsToInt(x) + units); }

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
  bool isTiny = ptxIsSubnormalF32(x);
  precise float inverse = inversesqrt(isTiny ? ptxScaleSubnormal(x) : x);
  return isTiny ? inverse * 4294967296.0 : inverse;
}

float ptxSqrtWithSubnormals(float x) {
  bool isTiny = ptxIsSubnormalF32(x);
  precise float root = sqrt(isTiny ? ptxScaleSubnormal(x) : x);
  return isTiny ? root * uintBitsToFloat(95u << 23) : root;
}

// Correctly rounded, on a device whose products keep subnormals.
float ptxShortSqrtF32(float x) {
  bool isTiny = x < uintBitsToFloat(67u << 23);
  precise float scaled = x * uintBitsToFloat((isTiny ? 223u : 127u) << 23);
  precise float root = uintBitsToFloat(ptxMidRangeRootF32(scaled)) * uintBitsToFloat((isTiny ? 79u : 127u) << 23);
  return mix(root, x, any(bvec2(x == 0.0, x == uintBitsToFloat(ptxInfinityF32))));
}

double ptxWidenWithSubnormals(float x) {
  bool isTiny = ptxIsSubnormalF32(x);
  precise double wide = double(isTiny ? ptxScaleSubnormal(x) : x);
  return isTiny ? wide * uint64BitsToDouble(959ul << 52) : wide;
}

// The last bit of 2^-97 is worth that of a subnormal float, so the sum rounds to one.
float ptxNarrowWithSubnormals(double x) {
  precise float narrow = float(x);
  precise double raised = abs(x) + uint64BitsToDouble(926ul << 52);
  uint sign = uint(doubleBitsToUint64(x) >> 32) & ptxSignF32;
  bool isTiny = abs(x) < uint64BitsToDouble(897ul << 52);
  return uintBitsToFloat(isTiny ? sign | uint(doubleBitsToUint64(raised)) : floatBitsToUint(narrow));
}

// Vulkan bounds sin and cos only at 2^-11. This is the sine of what is left of x after some half
// turns, by Taylor's series, and negated if `whole` is odd. The first part of pi has so few bits that
// its product is exact.
float ptxReducedSine(float x, float halfTurns, float whole) {
  precise float rest = clamp(x - halfTurns * 3.140625 - halfTurns * 9.67653590e-4, -1.6, 1.6);
  precise float square = rest * rest;
  precise float p = fma(fma(fma(-2.50521084e-8, square, 2.75573192e-6), square, -1.98412698e-4), square, 8.33333333e-3);
  p = fma(fma(p, square, -1.66666667e-1) * square, rest, rest);
  return isinf(x) || isnan(x) ? uintBitsToFloat(0x7fffffffu) : fract(0.5 * whole) != 0.0 ? -p : p;
}

float ptxSin(float x) {
  float whole = roundEven(x * 0.318309886);
  return ptxMagnitudeF32(x) == 0u ? x : ptxReducedSine(x, whole, whole);
}

float ptxCos(float x) {
  float whole = ceil(x * 0.318309886);
  return ptxReducedSine(x, whole - 0.5, whole);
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

// A subnormal's bits are its multiple of 2^-149.
float ptxExp2WithSubnormals(float x) {
  bool isTiny = x < -126.0;
  precise float power = ptxExp2(isTiny ? x + 149.0 : x);
  return isTiny ? uintBitsToFloat(uint(roundEven(power))) : power;
}

float ptxLog2WithSubnormals(float x) {
  bool isTiny = ptxIsSubnormalF32(x);
  precise float logarithm = log2(isTiny ? ptxScaleSubnormal(x) : x);
  return isTiny ? logarithm - 64.0 : logarithm;
}

// Near 0 the formula cancels, and x itself is close enough.
float ptxTanh(float x) {
  float growth = exp2(min(abs(x), 10.0) * 2.88539008);
  return isnan(x) || abs(x) < 0.0078125 ? x : ptxCopySignF32(x, (growth - 1.0) / (growth + 1.0));
}
