// Surface loads and stores. Storage images hold raw bits, and x counts bytes unless formatted.

layout(set = 0, binding = 2) coherent uniform uimage2D ptxSurfaces2D[];
layout(set = 0, binding = 2) coherent uniform uimage3D ptxSurfaces3D[];

const uint ptxOutsideTraps = 0u;
const uint ptxOutsideClamps = 1u;
const uint ptxOutsideIsZero = 2u;

uvec4 ptxReadSurface(PtxImage image, int dimensions, ivec3 at) {
  if (dimensions == 3) return imageLoad(ptxSurfaces3D[nonuniformEXT(image.slot)], at);
  return imageLoad(ptxSurfaces2D[nonuniformEXT(image.slot)], at.xy);
}

void ptxWriteSurface(PtxImage image, int dimensions, ivec3 at, uvec4 bits) {
  if (dimensions == 3) {
    imageStore(ptxSurfaces3D[nonuniformEXT(image.slot)], at, bits);
  } else {
    imageStore(ptxSurfaces2D[nonuniformEXT(image.slot)], at.xy, bits);
  }
}

layout(set = 0, binding = 2) coherent uniform uimage2DArray ptxSurfacesLayered[];

// In a kernel with layered surfaces, these two take the place of those.
uvec4 ptxReadAnySurface(PtxImage image, int dimensions, ivec3 at) {
  if (dimensions == ptxLayered) return imageLoad(ptxSurfacesLayered[nonuniformEXT(image.slot)], at);
  if (dimensions == 3) return imageLoad(ptxSurfaces3D[nonuniformEXT(image.slot)], at);
  return imageLoad(ptxSurfaces2D[nonuniformEXT(image.slot)], at.xy);
}

void ptxWriteAnySurface(PtxImage image, int dimensions, ivec3 at, uvec4 bits) {
  if (dimensions == ptxLayered) imageStore(ptxSurfacesLayered[nonuniformEXT(image.slot)], at, bits);
  if (dimensions == 3) imageStore(ptxSurfaces3D[nonuniformEXT(image.slot)], at, bits);
  if (dimensions < 3) imageStore(ptxSurfaces2D[nonuniformEXT(image.slot)], at.xy, bits);
}

// Applies the out-of-range mode to an access of `size` bytes. Returns whether it goes ahead.
bool ptxAdmit(PtxImage image, int dimensions, inout ivec3 at, uint outside, int size) {
  image.extent.x = image.extent.x * image.channels * image.channelBytes & -size;
  if (outside == ptxOutsideClamps) at = min(max(at, 0), image.extent - 1);
  at.x &= -size;
  bool isInside = ptxIsInside(image, dimensions, at) && image.address == 0ul;
  if (!isInside && outside == ptxOutsideTraps) ptxReportFault(ptxFaultSurfaceOutOfRange);
  return isInside;
}

// Moves the aligned field at byte `offset` to the front. What follows it is arbitrary.
uvec4 ptxBytesFrom(uvec4 bits, int offset) {
  return uvec4(bits[offset >> 2] >> (offset & 3) * 8, bits[(offset >> 2) + 1 & 3], bits.zw);
}

uvec4 ptxBytesInto(uvec4 bits, int offset, int size, uvec4 field) {
  if (size == 16) return field;
  int word = offset >> 2;
  bits[word] = bitfieldInsert(bits[word], field.x, (offset & 3) * 8, min(size, 4) * 8);
  if (size == 8) bits[word + 1] = field.y;
  return bits;
}

uvec4 ptxSurfaceLoad(uint handle, int dimensions, ivec3 at, uint outside, int size) {
  PtxImage image = ptxImage(handle);
  uvec4 result = uvec4(0u);
  if (!ptxAdmit(image, dimensions, at, outside, size)) return result;
  int texelSize = image.channels * image.channelBytes;
  for (int done = 0; done < size; done += texelSize) {
    uvec4 texel = ptxReadSurface(image, dimensions, ivec3((at.x + done) / texelSize, at.yz));
    result = ptxBytesInto(result, done, min(size, texelSize), ptxBytesFrom(texel, at.x & texelSize - 1));
  }
  return result;
}

uvec4 ptxSurfaceLoadFormatted(uint handle, int dimensions, ivec3 at, uint outside) {
  PtxImage image = ptxImage(handle);
  int texelSize = max(image.channels * image.channelBytes, 1);
  at.x = clamp(at.x, -1, image.extent.x) * texelSize;
  if (!ptxAdmit(image, dimensions, at, outside, texelSize)) return uvec4(0u);
  uvec4 raw = ptxReadSurface(image, dimensions, ivec3(at.x / texelSize, at.yz));
  if (image.channelBytes < 4) return ptxWidenChannels(image, raw.xy);
  return uvec4(raw.xyz, mix(0u, raw.w, image.channels == 4));
}

// The word after the table's records.
layout(buffer_reference, std430) coherent buffer PtxSurfaceLock {
  layout(offset = 4096 * 64) uint isTaken;
};

const uint ptxReplace = 0u;
const uint ptxReduceAdd = 1u;
const uint ptxReduceMin = 2u;
const uint ptxReduceMax = 3u;
const uint ptxReduceAnd = 4u;
const uint ptxReduceOr = 5u;

// The first `size` bytes of `old` and `bits`, reduced.
uvec4 ptxReduce(uint operation, bool isSigned, int size, uvec4 old, uvec4 bits) {
  if (operation == ptxReplace) return bits;
  // At the top of 64 bits, both sizes compare alike.
  int shift = 64 - 8 * size;
  uint64_t a = packUint2x32(old.xy) << shift, b = packUint2x32(bits.xy) << shift;
  bool aIsLess = isSigned ? int64_t(a) < int64_t(b) : a < b;
  uint64_t result = operation == ptxReduceAdd   ? a + b
                    : operation == ptxReduceAnd ? a & b
                    : operation == ptxReduceOr  ? a | b
                    : aIsLess == (operation == ptxReduceMin) ? a : b;
  return uvec4(unpackUint2x32(result >> shift), 0u, 0u);
}

// Other threads may be updating the same texel, so they take turns. One lane of a subgroup tries
// for the lock at a time, since lanes cannot wait for each other.
void ptxUpdateTexel(PtxImage image, int dimensions, ivec3 at, int size, uint operation, bool isSigned, uvec4 bits) {
  int texelSize = image.channels * image.channelBytes;
  ivec3 texel = ivec3(at.x / texelSize, at.yz);
  int offset = at.x & texelSize - 1;
  for (bool isDone = false; !isDone;) {
    if (subgroupElect() && atomicCompSwap(PtxSurfaceLock(ptxImageTable).isTaken, 0u, 1u) == 0u) {
      memoryBarrier();
      uvec4 old = ptxReadSurface(image, dimensions, texel);
      uvec4 field = ptxReduce(operation, isSigned, size, ptxBytesFrom(old, offset), bits);
      ptxWriteSurface(image, dimensions, texel, ptxBytesInto(old, offset, size, field));
      memoryBarrier();
      atomicExchange(PtxSurfaceLock(ptxImageTable).isTaken, 0u);
      isDone = true;
    }
  }
}

// A formatted reduction counts x in texels, and takes its signedness from the surface.
void ptxSurfaceReduce(uint handle, int dimensions, ivec3 at, uint outside, int size, uint operation,
                      bool isFormatted, bool isSigned, uvec4 bits) {
  PtxImage image = ptxImage(handle);
  if (isFormatted) at.x = clamp(at.x, -1, image.extent.x) * image.channels * image.channelBytes;
  if (!ptxAdmit(image, dimensions, at, outside, size)) return;
  ptxUpdateTexel(image, dimensions, at, size, operation, isFormatted ? image.encoding == ptxSigned : isSigned, bits);
}

void ptxSurfaceStore(uint handle, int dimensions, ivec3 at, uint outside, int size, uvec4 bits) {
  PtxImage image = ptxImage(handle);
  if (!ptxAdmit(image, dimensions, at, outside, size)) return;
  int texelSize = image.channels * image.channelBytes;
  if (size < texelSize) {
    ptxUpdateTexel(image, dimensions, at, size, ptxReplace, false, bits);
    return;
  }
  for (int done = 0; done < size; done += texelSize) {
    uvec4 texel = ptxBytesFrom(bits, done);
    if (texelSize < 4) texel.x = bitfieldExtract(texel.x, 0, 8 * texelSize);
    ptxWriteSurface(image, dimensions, ivec3((at.x + done) / texelSize, at.yz), texel);
  }
}

uint ptxNarrowChannel(PtxImage image, uint value) {
  if (image.encoding == ptxFloating) return ptxHalfFromBits(value);
  int largest = (1 << 8 * image.channelBytes - 1) - 1;
  if (image.encoding == ptxSigned) return uint(clamp(int(value), ~largest, largest));
  return min(value, uint(2 * largest + 1));
}

void ptxSurfaceStoreFormatted(uint handle, int dimensions, ivec3 at, uint outside, uvec4 values) {
  PtxImage image = ptxImage(handle);
  int texelSize = max(image.channels * image.channelBytes, 1);
  at.x = clamp(at.x, -1, image.extent.x) * texelSize;
  if (!ptxAdmit(image, dimensions, at, outside, texelSize)) return;
  uvec4 bits = image.channelBytes == 4 ? values : uvec4(0u);
  for (int i = 0; image.channelBytes < 4 && i < image.channels; ++i) {
    bits = ptxBytesInto(bits, i * image.channelBytes, image.channelBytes, uvec4(ptxNarrowChannel(image, values[i])));
  }
  ptxWriteSurface(image, dimensions, ivec3(at.x / texelSize, at.yz), bits);
}
