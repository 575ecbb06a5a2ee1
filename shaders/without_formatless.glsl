// For a target whose storage images must declare a format: one array for each size of texel.

layout(set = 0, binding = 2, r8ui) coherent uniform uimage2D ptxSurfaces2DOf1[];
layout(set = 0, binding = 2, r8ui) coherent uniform uimage3D ptxSurfaces3DOf1[];
layout(set = 0, binding = 2, r16ui) coherent uniform uimage2D ptxSurfaces2DOf2[];
layout(set = 0, binding = 2, r16ui) coherent uniform uimage3D ptxSurfaces3DOf2[];
layout(set = 0, binding = 2, r32ui) coherent uniform uimage2D ptxSurfaces2DOf4[];
layout(set = 0, binding = 2, r32ui) coherent uniform uimage3D ptxSurfaces3DOf4[];
layout(set = 0, binding = 2, rg32ui) coherent uniform uimage2D ptxSurfaces2DOf8[];
layout(set = 0, binding = 2, rg32ui) coherent uniform uimage3D ptxSurfaces3DOf8[];
layout(set = 0, binding = 2, rgba32ui) coherent uniform uimage2D ptxSurfaces2DOf16[];
layout(set = 0, binding = 2, rgba32ui) coherent uniform uimage3D ptxSurfaces3DOf16[];

uvec4 ptxReadSurface(PtxImage image, int dimensions, ivec3 at) {
  uint slot = image.slot;
  int size = image.channels * image.channelBytes;
  if (dimensions == 3) {
    if (size == 1) return imageLoad(ptxSurfaces3DOf1[nonuniformEXT(slot)], at);
    if (size == 2) return imageLoad(ptxSurfaces3DOf2[nonuniformEXT(slot)], at);
    if (size == 4) return imageLoad(ptxSurfaces3DOf4[nonuniformEXT(slot)], at);
    if (size == 8) return imageLoad(ptxSurfaces3DOf8[nonuniformEXT(slot)], at);
    if (size == 16) return imageLoad(ptxSurfaces3DOf16[nonuniformEXT(slot)], at);
  } else {
    if (size == 1) return imageLoad(ptxSurfaces2DOf1[nonuniformEXT(slot)], at.xy);
    if (size == 2) return imageLoad(ptxSurfaces2DOf2[nonuniformEXT(slot)], at.xy);
    if (size == 4) return imageLoad(ptxSurfaces2DOf4[nonuniformEXT(slot)], at.xy);
    if (size == 8) return imageLoad(ptxSurfaces2DOf8[nonuniformEXT(slot)], at.xy);
    if (size == 16) return imageLoad(ptxSurfaces2DOf16[nonuniformEXT(slot)], at.xy);
  }
  return uvec4(0u);
}

void ptxWriteSurface(PtxImage image, int dimensions, ivec3 at, uvec4 bits) {
  uint slot = image.slot;
  int size = image.channels * image.channelBytes;
  if (dimensions == 3) {
    if (size == 1) imageStore(ptxSurfaces3DOf1[nonuniformEXT(slot)], at, bits);
    if (size == 2) imageStore(ptxSurfaces3DOf2[nonuniformEXT(slot)], at, bits);
    if (size == 4) imageStore(ptxSurfaces3DOf4[nonuniformEXT(slot)], at, bits);
    if (size == 8) imageStore(ptxSurfaces3DOf8[nonuniformEXT(slot)], at, bits);
    if (size == 16) imageStore(ptxSurfaces3DOf16[nonuniformEXT(slot)], at, bits);
  } else {
    if (size == 1) imageStore(ptxSurfaces2DOf1[nonuniformEXT(slot)], at.xy, bits);
    if (size == 2) imageStore(ptxSurfaces2DOf2[nonuniformEXT(slot)], at.xy, bits);
    if (size == 4) imageStore(ptxSurfaces2DOf4[nonuniformEXT(slot)], at.xy, bits);
    if (size == 8) imageStore(ptxSurfaces2DOf8[nonuniformEXT(slot)], at.xy, bits);
    if (size == 16) imageStore(ptxSurfaces2DOf16[nonuniformEXT(slot)], at.xy, bits);
  }
}

layout(set = 0, binding = 2, r8ui) coherent uniform uimage2DArray ptxSurfacesLayeredOf1[];
layout(set = 0, binding = 2, r16ui) coherent uniform uimage2DArray ptxSurfacesLayeredOf2[];
layout(set = 0, binding = 2, r32ui) coherent uniform uimage2DArray ptxSurfacesLayeredOf4[];
layout(set = 0, binding = 2, rg32ui) coherent uniform uimage2DArray ptxSurfacesLayeredOf8[];
layout(set = 0, binding = 2, rgba32ui) coherent uniform uimage2DArray ptxSurfacesLayeredOf16[];

uvec4 ptxReadAnySurface(PtxImage image, int dimensions, ivec3 at) {
  uint slot = image.slot;
  int size = image.channels * image.channelBytes;
  if (dimensions == ptxLayered) {
    if (size == 1) return imageLoad(ptxSurfacesLayeredOf1[nonuniformEXT(slot)], at);
    if (size == 2) return imageLoad(ptxSurfacesLayeredOf2[nonuniformEXT(slot)], at);
    if (size == 4) return imageLoad(ptxSurfacesLayeredOf4[nonuniformEXT(slot)], at);
    if (size == 8) return imageLoad(ptxSurfacesLayeredOf8[nonuniformEXT(slot)], at);
    if (size == 16) return imageLoad(ptxSurfacesLayeredOf16[nonuniformEXT(slot)], at);
  } else if (dimensions == 3) {
    if (size == 1) return imageLoad(ptxSurfaces3DOf1[nonuniformEXT(slot)], at);
    if (size == 2) return imageLoad(ptxSurfaces3DOf2[nonuniformEXT(slot)], at);
    if (size == 4) return imageLoad(ptxSurfaces3DOf4[nonuniformEXT(slot)], at);
    if (size == 8) return imageLoad(ptxSurfaces3DOf8[nonuniformEXT(slot)], at);
    if (size == 16) return imageLoad(ptxSurfaces3DOf16[nonuniformEXT(slot)], at);
  } else {
    if (size == 1) return imageLoad(ptxSurfaces2DOf1[nonuniformEXT(slot)], at.xy);
    if (size == 2) return imageLoad(ptxSurfaces2DOf2[nonuniformEXT(slot)], at.xy);
    if (size == 4) return imageLoad(ptxSurfaces2DOf4[nonuniformEXT(slot)], at.xy);
    if (size == 8) return imageLoad(ptxSurfaces2DOf8[nonuniformEXT(slot)], at.xy);
    if (size == 16) return imageLoad(ptxSurfaces2DOf16[nonuniformEXT(slot)], at.xy);
  }
  return uvec4(0u);
}

void ptxWriteAnySurface(PtxImage image, int dimensions, ivec3 at, uvec4 bits) {
  uint slot = image.slot;
  int size = image.channels * image.channelBytes;
  if (dimensions == ptxLayered) {
    if (size == 1) imageStore(ptxSurfacesLayeredOf1[nonuniformEXT(slot)], at, bits);
    if (size == 2) imageStore(ptxSurfacesLayeredOf2[nonuniformEXT(slot)], at, bits);
    if (size == 4) imageStore(ptxSurfacesLayeredOf4[nonuniformEXT(slot)], at, bits);
    if (size == 8) imageStore(ptxSurfacesLayeredOf8[nonuniformEXT(slot)], at, bits);
    if (size == 16) imageStore(ptxSurfacesLayeredOf16[nonuniformEXT(slot)], at, bits);
  } else if (dimensions == 3) {
    if (size == 1) imageStore(ptxSurfaces3DOf1[nonuniformEXT(slot)], at, bits);
    if (size == 2) imageStore(ptxSurfaces3DOf2[nonuniformEXT(slot)], at, bits);
    if (size == 4) imageStore(ptxSurfaces3DOf4[nonuniformEXT(slot)], at, bits);
    if (size == 8) imageStore(ptxSurfaces3DOf8[nonuniformEXT(slot)], at, bits);
    if (size == 16) imageStore(ptxSurfaces3DOf16[nonuniformEXT(slot)], at, bits);
  } else {
    if (size == 1) imageStore(ptxSurfaces2DOf1[nonuniformEXT(slot)], at.xy, bits);
    if (size == 2) imageStore(ptxSurfaces2DOf2[nonuniformEXT(slot)], at.xy, bits);
    if (size == 4) imageStore(ptxSurfaces2DOf4[nonuniformEXT(slot)], at.xy, bits);
    if (size == 8) imageStore(ptxSurfaces2DOf8[nonuniformEXT(slot)], at.xy, bits);
    if (size == 16) imageStore(ptxSurfaces2DOf16[nonuniformEXT(slot)], at.xy, bits);
  }
}
