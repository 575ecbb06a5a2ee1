// Integer and bit instructions that GLSL lacks, or defines for fewer operands.

uint ptxMulHiU32(uint a, uint b) {
  uint high, low;
  umulExtended(a, b, high, low);
  return high;
}

int ptxMulHiS32(int a, int b) {
  int high, low;
  imulExtended(a, b, high, low);
  return high;
}

uint64_t ptxMulHiU64(uint64_t a, uint64_t b) {
  uint64_t aLow = a & 0xfffffffful, aHigh = a >> 32, bLow = b & 0xfffffffful, bHigh = b >> 32;
  uint64_t inner = aHigh * bLow + (aLow * bLow >> 32);
  uint64_t outer = aLow * bHigh + (inner & 0xfffffffful);
  return aHigh * bHigh + (inner >> 32) + (outer >> 32);
}

int64_t ptxMulHiS64(int64_t a, int64_t b) {
  return int64_t(ptxMulHiU64(uint64_t(a), uint64_t(b))) - (a >> 63 & b) - (b >> 63 & a);
}

int ptxAddSat(int a, int b) {
  int sum = a + b;
  return ((a ^ sum) & (b ^ sum)) < 0 ? 0x7fffffff ^ a >> 31 : sum;
}

int ptxSubSat(int a, int b) {
  int difference = a - b;
  return ((a ^ b) & (a ^ difference)) < 0 ? 0x7fffffff ^ a >> 31 : difference;
}

// Vulkan leaves the signed remainder of negative operands undefined, and drivers differ.
int ptxDivS32(int a, int b) {
  int quotient = int(uint(abs(a)) / uint(abs(b)));
  return (a ^ b) < 0 ? -quotient : quotient;
}

int ptxRemS32(int a, int b) {
  int remainder = int(uint(abs(a)) % uint(abs(b)));
  return a < 0 ? -remainder : remainder;
}

int64_t ptxDivS64(int64_t a, int64_t b) {
  int64_t quotient = int64_t(uint64_t(abs(a)) / uint64_t(abs(b)));
  return (a ^ b) < 0l ? -quotient : quotient;
}

int64_t ptxRemS64(int64_t a, int64_t b) {
  int64_t remainder = int64_t(uint64_t(abs(a)) % uint64_t(abs(b)));
  return a < 0l ? -remainder : remainder;
}

int ptxFindMsb64(uint64_t a) {
  uint high = uint(a >> 32);
  return high != 0u ? 32 + findMSB(high) : findMSB(uint(a));
}

int ptxBitCount64(uint64_t a) { return bitCount(uint(a)) + bitCount(uint(a >> 32)); }

uint64_t ptxReverse64(uint64_t a) { return packUint2x32(bitfieldReverse(unpackUint2x32(a).yx)); }

// The start and length of a bit field, cut to fit a value of `width` bits.
ivec2 ptxField(uint start, uint length, uint width) {
  start = min(start & 0xffu, width);
  return ivec2(start, min(length & 0xffu, width - start));
}

uint64_t ptxLowBits64(int count) { return count == 0 ? 0ul : ~0ul >> (64 - count); }

uint ptxExtractU32(uint a, uint start, uint length) {
  ivec2 field = ptxField(start, length, 32u);
  return bitfieldExtract(a, field.x, field.y);
}

// A field past the top repeats the sign bit.
int ptxExtractS32(int a, uint start, uint length) {
  ivec2 field = ptxField(min(start & 0xffu, 31u), length, 32u);
  return bitfieldExtract(a, field.x, field.y);
}

uint64_t ptxExtractU64(uint64_t a, uint start, uint length) {
  ivec2 field = ptxField(start, length, 64u);
  return a >> (field.x & 63) & ptxLowBits64(field.y);
}

int64_t ptxExtractS64(int64_t a, uint start, uint length) {
  ivec2 field = ptxField(min(start & 0xffu, 63u), length, 64u);
  return field.y == 0 ? 0l : a << (64 - field.x - field.y) >> (64 - field.y);
}

uint ptxInsert32(uint bits, uint base, uint start, uint length) {
  ivec2 field = ptxField(start, length, 32u);
  return bitfieldInsert(base, bits, field.x, field.y);
}

uint64_t ptxInsert64(uint64_t bits, uint64_t base, uint start, uint length) {
  ivec2 field = ptxField(start, length, 64u);
  uint64_t mask = ptxLowBits64(field.y) << (field.x & 63);
  return (base & ~mask) | (bits << (field.x & 63) & mask);
}

uint ptxFunnelLeft(uint low, uint high, uint amount) {
  return uint(packUint2x32(uvec2(low, high)) << amount >> 32);
}

uint ptxFunnelRight(uint low, uint high, uint amount) {
  return uint(packUint2x32(uvec2(low, high)) >> amount);
}

// Each nibble of `control` picks one of eight bytes; its top bit spreads that byte's sign.
uint ptxPermute(uint low, uint high, uint control) {
  uvec4 selectors = uvec4(control) >> uvec4(0, 4, 8, 12);
  uvec4 words = mix(uvec4(high), uvec4(low), equal(selectors & 4u, uvec4(0u)));
  uvec4 bytes = words >> (selectors & 3u) * 8u & 0xffu;
  bytes = mix((bytes >> 7) * 0xffu, bytes, equal(selectors & 8u, uvec4(0u)));
  return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

// The position of the n-th set bit from `base`: upward for a positive n, downward for a negative.
uint ptxFindNthSet(uint mask, uint base, int n) {
  if (n == 0) return base < 32u && (mask >> base & 1u) != 0u ? base : ~0u;
  uint rest = uint(abs(n));
  for (uint at = base; at < 32u; at += uint(sign(n))) {
    rest -= mask >> at & 1u;
    if (rest == 0u) return at;
  }
  return ~0u;
}

// The shift that brings the highest set bit to the top, or -1 if there is none.
int ptxShiftAmount(uint bits) {
  int highest = findMSB(bits);
  return highest < 0 ? highest : 31 - highest;
}
