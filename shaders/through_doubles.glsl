// Correctly rounded f32 operations for a device with doubles and no fused f32 fma.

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
double ptxQuotientOfFloats(double a, double b) {
  precise double inverse = 1.0lf / b, estimate = a * inverse;
  precise double quotient = fma(fma(-b, estimate, a), inverse, estimate);
  quotient = fma(fma(-b, quotient, a), inverse, quotient);
  return ptxIsOrdinaryF64(estimate) ? quotient : estimate;
}

double ptxRootOfFloat(double a) {
  precise double inverse = inversesqrt(a), root = a * inverse;
  root = fma(fma(-root, root, a), 0.5lf * inverse, root);
  root = fma(fma(-root, root, a), 0.5lf * inverse, root);
  return a < 0.0lf ? uint64BitsToDouble(~ptxSignF64) : ptxIsOrdinaryF64(a) ? root : a;
}
