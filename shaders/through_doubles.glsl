// Correctly rounded f32 operations for a device with doubles.

// The product is exact, but the sum may round to a tie between two floats that was none. Then it is
// moved one unit towards the true sum. Each of the two differences is what was lost, or else 0.
float ptxFmaThroughDoubles(float a, float b, float c) {
  precise double product = double(a) * double(b), term = double(c), sum = product + term;
  if (unpackDouble2x32(sum).x << 4 == 0u) {
    precise double lean = (product - sum + term + (term - sum + product)) * sum;
    sum = uint64BitsToDouble(doubleBitsToUint64(sum) + uint64_t(int64_t(int(lean > 0.0lf) - int(lean < 0.0lf))));
  }
  precise float result = float(sum);
  return result;
}

// These two take floats that have been widened, and come close enough for narrowing to round rightly.
// Mesa's own estimates for doubles are long routines. A subtraction of bits gives 4 right ones, and
// each of Newton's steps doubles them.
double ptxQuotientOfFloats(double a, double b) {
  precise double inverse = packDouble2x32(uvec2(0u, 0x7fde6238u - unpackDouble2x32(b).y));
  for (int step = 0; step < 3; ++step) inverse = fma(fma(-b, inverse, 1.0lf), inverse, inverse);
  double flipped = packDouble2x32(uvec2(0u, unpackDouble2x32(b).y ^ 0x7ff00000u));
  inverse = mix(inverse, flipped, ptxIsZeroOrInfinite(b));
  precise double estimate = a * inverse, quotient = fma(fma(-b, estimate, a), inverse, estimate);
  return mix(quotient, estimate, ptxIsZeroOrInfinite(estimate));
}

double ptxRootOfFloat(double a) {
  precise double inverse = packDouble2x32(uvec2(0u, 0x5fe6eb50u - (unpackDouble2x32(a).y >> 1)));
  for (int step = 0; step < 3; ++step) inverse *= fma(-0.5lf * a * inverse, inverse, 1.5lf);
  precise double estimate = a * inverse, root = fma(fma(-estimate, estimate, a), 0.5lf * inverse, estimate);
  return mix(mix(root, a, ptxIsZeroOrInfinite(a)), uint64BitsToDouble(~ptxSignF64), a < 0.0lf);
}

bool ptxIsZeroOrInfinite(double x) { return any(bvec2(x == 0.0lf, isinf(x))); }

// Doubles are slow, but make the rare path short on a device whose conversions keep subnormals.
float ptxShortDivF32(float a, float b) {
  if (!ptxAreMidRangeF32(a, b)) return float(ptxQuotientOfFloats(a, b));
  float lean;
  uint sign = (floatBitsToUint(a) ^ floatBitsToUint(b)) & ptxSignF32;
  return uintBitsToFloat(ptxMidRangeQuotientF32(abs(a), abs(b), lean) | sign);
}
