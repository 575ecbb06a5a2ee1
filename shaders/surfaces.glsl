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

// The word after the table's records.
layout(buffer_reference, std430) coherent buffer PtxSurfaceLock {
  layout(offset = 4096 * 64) uint isTaken;
};

// Other threads may be storing the rest of the texel, so they take turns. One lane of a subgroup
// tries for the lock at a time, since lanes cannot wait for each other.
void ptxStorePartOfTexel(PtxImage image, int dimensions, ivec3 at, int size, uvec4 bits) {
  int texelSize = image.channels * image.channelBytes;
  ivec3 texel = ivec3(at.x / texelSize, at.yz);
  for (bool isDone = false; !isDone;) {
    if (subgroupElect() && atomicCompSwap(PtxSurfaceLock(ptxImageTable).isTaken, 0u, 1u) == 0u) {
      memoryBarrier();
      uvec4 old = ptxReadSurface(image, dimensions, texel);
      ptxWriteSurface(image, dimensions, texel, ptxBytesInto(old, at.x & texelSize - 1, size, bits));
      memoryBarrier();
      atomicExchange(PtxSurfaceLock(ptxImageTable).isTaken, 0u);
      isDone = true;
    }
  }
}

void ptxSurfaceStore(uint handle, int dimensions, ivec3 at, uint outside, int size, uvec4 bits) {
  PtxImage image = ptxImage(handle);
  if (!ptxAdmit(image, dimensions, at, outside, size)) return;
  int texelSize = image.channels * image.channelBytes;
  if (size < texelSize) {
    ptxStorePartOfTexel(image, dimensions, at, size, bits);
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
