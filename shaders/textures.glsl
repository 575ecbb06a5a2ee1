// Texture reads. Texels are fetched as raw bits and addressed here, so that every vendor picks the
// same ones. Only the linear filtering of images is left to the device.

layout(set = 0, binding = 0) uniform utexture2D ptxTexels2D[];
layout(set = 0, binding = 0) uniform utexture3D ptxTexels3D[];

layout(set = 0, binding = 1) uniform sampler2D ptxFiltered2D[];
layout(set = 0, binding = 1) uniform sampler3D ptxFiltered3D[];

layout(buffer_reference, buffer_reference_align = 4) readonly buffer PtxTexel4 { uint bits; };
layout(buffer_reference, buffer_reference_align = 8) readonly buffer PtxTexel8 { uvec2 bits; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer PtxTexel16 { uvec4 bits; };

uvec4 ptxFetchTexel(uint slot, int dimensions, ivec3 at) {
  if (dimensions == 3) return texelFetch(ptxTexels3D[nonuniformEXT(slot)], at, 0);
  return texelFetch(ptxTexels2D[nonuniformEXT(slot)], at.xy, 0);
}

vec4 ptxFilter(uint handle, int dimensions, vec3 at) {
  if (dimensions == 3) return textureLod(ptxFiltered3D[nonuniformEXT(handle)], at, 0.0);
  return textureLod(ptxFiltered2D[nonuniformEXT(handle)], at.xy, 0.0);
}

uvec4 ptxRawTexel(PtxImage image, int dimensions, ivec3 at) {
  if (dimensions == 3 || image.address == 0ul) return ptxFetchTexel(image.slot, dimensions, at);
  uint size = uint(image.channels * image.channelBytes);
  uint offset = uint(at.y) * image.pitch + uint(at.x) * size;
  if (size == 16u) return PtxTexel16(image.address + offset).bits;
  if (size == 8u) return uvec4(PtxTexel8(image.address + offset).bits, 0u, 0u);
  return uvec4(PtxTexel4(image.address + (offset & ~3u)).bits >> (offset & 3u) * 8u, 0u, 0u, 0u);
}

// Missing channels read 0, alpha included.
uvec4 ptxKeepChannels(PtxImage image, uvec4 texel) {
  return mix(uvec4(0u), texel, lessThan(ivec4(0, 1, 2, 3), ivec4(image.channels)));
}

uvec4 ptxWidenChannels(PtxImage image, uvec4 raw) {
  if (image.encoding == ptxFloating) return floatBitsToUint(vec4(unpackHalf2x16(raw.x), unpackHalf2x16(raw.y)));
  int width = 8 * image.channelBytes;
  uvec4 fields = width == 8 ? raw.xxxx >> uvec4(0, 8, 16, 24) : raw.xxyy >> uvec4(0, 16, 0, 16);
  bool isSigned = image.encoding == ptxSigned || image.encoding == ptxSnorm;
  ivec4 values = isSigned ? bitfieldExtract(ivec4(fields), 0, width) : ivec4(bitfieldExtract(fields, 0, width));
  if (image.encoding < ptxUnorm) return uvec4(values);
  return floatBitsToUint(max(vec4(values) / float((1 << width - int(isSigned)) - 1), -1.0));
}

// The texel at whole coordinates, or zero outside.
uvec4 ptxTexel(PtxImage image, int dimensions, ivec3 at) {
  if (!ptxIsInside(image, dimensions, at)) return uvec4(0u);
  uvec4 texel = ptxRawTexel(image, dimensions, at);
  if (image.channelBytes < 4) texel = ptxWidenChannels(image, texel);
  return ptxKeepChannels(image, texel);
}

uvec4 ptxFetch(uint handle, int dimensions, ivec3 at) { return ptxTexel(ptxImage(handle), dimensions, at); }

const uint ptxWrap = 0u;
const uint ptxMirror = 1u;
const uint ptxClampToEdge = 2u;
const uint ptxBorder = 4u;

// Coordinates in texels. Repeating ones are reduced first, to keep their precision.
vec3 ptxInTexels(PtxImage image, int dimensions, vec3 at) {
  at = mix(at, vec3(0.0), isnan(at));
  precise vec3 reduced = at - 2.0 * trunc(0.5 * at);
  at = mix(at, reduced, lessThan(image.addressModes, uvec3(ptxClampToEdge)));
  precise vec3 scaled = image.isNormalized != 0u ? at * vec3(image.extent) : at;
  return mix(vec3(0.5), clamp(scaled, -16777216.0, 16777216.0), lessThan(ivec3(0, 1, 2), ivec3(dimensions)));
}

ivec3 ptxApplyAddressModes(PtxImage image, ivec3 at) {
  ivec3 extent = max(image.extent, 1);
  ivec3 repeated = ivec3(uvec3(at + 4 * extent) % uvec3(2 * extent));
  ivec3 result = mix(clamp(at, ivec3(0), extent - 1), at, equal(image.addressModes, uvec3(ptxBorder)));
  result = mix(result, min(repeated, 2 * extent - 1 - repeated), equal(image.addressModes, uvec3(ptxMirror)));
  return mix(result, ivec3(uvec3(repeated) % uvec3(extent)), equal(image.addressModes, uvec3(ptxWrap)));
}

// For a texture that the device has no sampler for. The weights have eight bits, as on NVIDIA's
// hardware.
uvec4 ptxSampleByHand(PtxImage image, int dimensions, vec3 at) {
  bool isFiltered = image.isFiltered != 0u;
  vec3 position = ptxInTexels(image, dimensions, at) - (isFiltered ? 0.5 : 0.0);
  vec3 first = floor(position);
  vec3 share = isFiltered ? roundEven((position - first) * 256.0) / 256.0 : vec3(0.0);
  uvec4 texel;
  vec4 sum = vec4(0.0);
  for (int corner = 0; corner < (isFiltered ? 1 << dimensions : 1); ++corner) {
    ivec3 side = ivec3(corner) >> ivec3(0, 1, 2) & 1;
    vec3 weights = mix(1.0 - share, share, bvec3(side));
    float weight = weights.x * weights.y * weights.z;
    texel = ptxTexel(image, dimensions, ptxApplyAddressModes(image, ivec3(first) + side));
    if (weight != 0.0) sum += weight * uintBitsToFloat(texel);
  }
  return isFiltered ? floatBitsToUint(sum) : texel;
}

// `isFiltered` is 2 or 3 where the device has a sampler of so many dimensions. That path reads as
// little of the record as it can.
uvec4 ptxSample(uint handle, int dimensions, vec3 at) {
  PtxImageRecords table = PtxImageRecords(ptxImageTable);
  uint index = handle < 4096u ? handle : 0u;
  if (table.records[index].isFiltered != uint(max(dimensions, 2))) {
    return ptxSampleByHand(table.records[index], dimensions, at);
  }
  at = mix(at, vec3(0.0), isnan(at));
  if (table.records[index].isNormalized == 0u) at /= vec3(table.records[index].extent);
  if (dimensions == 1) at.y = 0.5;
  return floatBitsToUint(ptxFilter(index, dimensions, at));
}

// One channel of the four texels that a filter would read, anticlockwise from the lower left.
uvec4 ptxGather(uint handle, int dimensions, vec3 at, int channel) {
  PtxImage image = ptxImage(handle);
  ivec3 first = ivec3(floor(ptxInTexels(image, dimensions, at) - 0.5));
  uvec4 result;
  for (int corner = 0; corner < 4; ++corner) {
    ivec3 side = ivec3(corner == 1 || corner == 2, corner < 2, 0);
    result[corner] = ptxTexel(image, dimensions, ptxApplyAddressModes(image, first + side))[channel];
  }
  return result;
}
