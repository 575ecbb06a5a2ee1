// For a target with no shaderFloat64, where a double is its bits in a uint64_t.

bool ptxIsNanF64(uint64_t x) { return ptxMagnitudeF64(x) > ptxInfinityF64; }

bool ptxIsInfiniteF64(uint64_t x) { return ptxMagnitudeF64(x) == ptxInfinityF64; }

// Of a whole number, saturated.
uint64_t ptxWholeMagnitude(uint64_t bits) {
  PtxReal x = ptxUnpackF64(bits);
  if (x.exponent >= 63) return x.exponent == 63 ? x.significand << 1 : ~0ul;
  return x.significand >> min(62 - x.exponent, 63);
}

uint64_t ptxToU64FromF64(uint64_t x, uint64_t forNan) {
  return ptxIsNanF64(x) ? forNan : x >= ptxSignF64 ? 0ul : ptxWholeMagnitude(x);
}

int64_t ptxToS64FromF64(uint64_t x, int64_t forNan) {
  bool isNegative = x >= ptxSignF64;
  int64_t magnitude = int64_t(min(ptxWholeMagnitude(x), ptxSignF64 - uint64_t(!isNegative)));
  return ptxIsNanF64(x) ? forNan : isNegative ? -magnitude : magnitude;
}

uint ptxToU32FromF64(uint64_t x, uint forNan) {
  return uint(min(ptxToU64FromF64(x, uint64_t(forNan)), 0xfffffffful));
}

int ptxToS32FromF64(uint64_t x, int forNan) {
  return int(clamp(ptxToS64FromF64(x, int64_t(forNan)), -0x80000000l, 0x7fffffffl));
}
