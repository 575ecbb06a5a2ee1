// 16-bit and 8-bit floats, as bits in a uint.

uint ptxInfinityOf(PtxFormat format) { return (1u << format.exponentBits) - 1u << format.fractionBits; }

uint ptxSignOf(PtxFormat format) { return 1u << format.exponentBits + format.fractionBits; }

bool ptxIsNanHalf(PtxFormat format, uint a) { return (a & ptxSignOf(format) - 1u) > ptxInfinityOf(format); }

uint ptxQuietHalf(PtxFormat format, uint a) { return ptxIsNanHalf(format, a) ? 0x7fffu : a; }

uint ptxFlushHalf(PtxFormat format, uint a) { return (a & ptxInfinityOf(format)) == 0u ? a & 0x8000u : a; }

// An integer that sorts as the number does. Both zeros give 0.
int ptxOrderHalf(uint a) { return a >= 0x8000u ? 0x8000 - int(a) : int(a); }

// Negative numbers and NaN both lie above infinity, as bits.
uint ptxSaturateHalf(PtxFormat format, uint a) {
  uint one = (1u << format.exponentBits - 1) - 1u << format.fractionBits;
  return a > ptxInfinityOf(format) ? 0u : min(a, one);
}

// A NaN from ptxPack is positive, and so stays.
uint ptxRelu(PtxFormat format, uint a) { return a >= ptxSignOf(format) ? 0u : a; }

uint ptxSaturateFinite(PtxFormat format, uint a) {
  return (a & ptxSignOf(format) - 1u) == ptxInfinityOf(format) ? a - 1u : a;
}

PtxReal ptxUnpackHalf(PtxFormat format, uint a) { return ptxUnpack(format, uint64_t(a)); }

uint ptxPackHalf(PtxFormat format, PtxReal x) { return uint(ptxPack(format, x, ptxNearest)); }

uint ptxHalfFromBits(uint floatBits) { return ptxPackHalf(ptxF16, ptxUnpack(ptxF32, uint64_t(floatBits))); }

uint ptxAddHalf(PtxFormat format, uint a, uint b) {
  return ptxPackHalf(format, ptxSum(ptxUnpackHalf(format, a), ptxUnpackHalf(format, b), ptxNearest));
}

uint ptxMulHalf(PtxFormat format, uint a, uint b) {
  return ptxPackHalf(format, ptxProductF32(ptxUnpackHalf(format, a), ptxUnpackHalf(format, b)));
}

uint ptxFmaHalf(PtxFormat format, uint a, uint b, uint c) {
  PtxReal product = ptxProductF32(ptxUnpackHalf(format, a), ptxUnpackHalf(format, b));
  return ptxPackHalf(format, ptxSum(product, ptxUnpackHalf(format, c), ptxNearest));
}

uint ptxExtremeHalf(PtxFormat format, uint a, uint b, bool isMax, bool keepsNan, bool xorsSigns) {
  bool aIsNan = ptxIsNanHalf(format, a), bIsNan = ptxIsNanHalf(format, b);
  if (keepsNan ? aIsNan || bIsNan : aIsNan && bIsNan) return 0x7fffu;
  uint sign = xorsSigns ? (a ^ b) & 0x8000u : 0u;
  if (xorsSigns) {
    a &= 0x7fffu;
    b &= 0x7fffu;
  }
  // -0 counts as below +0.
  bool aIsBelow = ptxOrderHalf(a) - int(a >> 15) < ptxOrderHalf(b) - int(b >> 15);
  return (bIsNan || (!aIsNan && aIsBelow != isMax) ? a : b) | sign;
}

uint ptxExp2Half(PtxFormat format, uint a) {
  return ptxPackHalf(format, ptxUnpackF32(ptxExp2(ptxPackF32(ptxUnpackHalf(format, a), ptxNearest))));
}

uint ptxTanhHalf(PtxFormat format, uint a) {
  return ptxPackHalf(format, ptxUnpackF32(ptxTanh(ptxPackF32(ptxUnpackHalf(format, a), ptxNearest))));
}

const PtxFormat ptxTF32 = PtxFormat(10, 8);

const PtxFormat ptxE5M2 = PtxFormat(2, 5);

// E4M3 has numbers where infinity would be, so it is rounded in a format with one more exponent bit.
const PtxFormat ptxE4M3 = PtxFormat(3, 4);

uint ptxPackE4M3(PtxReal x) {
  x.exponent -= 8;
  uint bits = ptxPackHalf(PtxFormat(3, 5), x);
  return x.isNan ? 0x7fu : min(bits & 0xffu, 0x7eu) | bits >> 8 << 7;
}

PtxReal ptxUnpackE4M3(uint bits) {
  PtxReal x = ptxUnpackHalf(PtxFormat(3, 5), bits & 0x7fu | bits >> 7 << 8);
  x.exponent += 8;
  x.isNan = (bits & 0x7fu) == 0x7fu;
  return x;
}

// Ties go away from zero. This works on the bits, so a NaN may turn into something else.
uint ptxRoundAwayToTf32(uint bits) {
  return ((bits & 0x7fffffffu) < 0x7f800000u ? bits + 0x1000u : bits) >> 13;
}
