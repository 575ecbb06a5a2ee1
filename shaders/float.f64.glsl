// What only double precision has.

// Lavapipe's own trunc and roundEven are wrong for doubles. Adding `bias` units to the dropped
// fraction decides the direction.
RealT ptxRoundToWholeF64(RealT x, uint rounding) {
  uint64_t sign = RealBitsToWord(x) & ptxSignF64, magnitude = ptxMagnitudeF64(x);
  const uint64_t one = 1023ul << 52;
  bool roundsAway = rounding == (sign != 0ul ? ptxDown : ptxUp);
  if (magnitude < one) {
    bool isOne = rounding == ptxNearest ? magnitude > 1022ul << 52 : roundsAway && magnitude != 0ul;
    return WordBitsToReal(sign | (isOne ? one : 0ul));
  }
  int fractionBits = max(1075 - int(magnitude >> 52), 0);
  uint64_t fraction = (1ul << fractionBits) - 1ul;
  uint64_t bias = rounding == ptxNearest ? (fraction + (magnitude >> fractionBits & 1ul)) >> 1
                                         : roundsAway ? fraction : 0ul;
  return WordBitsToReal(sign | ((magnitude + bias) & ~fraction));
}
