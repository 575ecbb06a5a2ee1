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

// A driver inlines this at every fetch, and a loop keeps it short.
uvec4 ptxWidenChannels(PtxImage image, uvec2 raw) {
  int width = 8 * image.channelBytes;
  bool isSigned = any(equal(uvec2(image.encoding), uvec2(ptxSigned, ptxSnorm)));
  int largest = (1 << width - int(isSigned)) - 1;
  uvec4 texel = uvec4(0u);
  int bit = width * image.channels;
  do {
    bit -= width;
    int value = bitfieldExtract(int(mix(raw.x, raw.y, bit >= 32)), bit & 31, width) & mix(largest, -1, isSigned);
    float real = mix(max(float(value) / float(largest), -1.0), unpackHalf2x16(uint(value)).x, image.encoding == ptxFloating);
    texel = uvec4(mix(floatBitsToUint(real), uint(value), image.encoding < ptxFloating), texel.xyz);
  } while (bit > 0);
  return texel;
}

// The texel at whole coordinates, or zero outside. Missing channels read 0, where Vulkan gives an alpha of 1.
uvec4 ptxTexel(PtxImage image, int dimensions, ivec3 at) {
  if (!ptxIsInside(image, dimensions, at)) return uvec4(0u);
  uvec4 raw = ptxRawTexel(image, dimensions, at);
  if (image.channelBytes < 4) return ptxWidenChannels(image, raw.xy);
  return uvec4(raw.xyz, mix(0u, raw.w, image.channels == 4));
}

uvec4 ptxFetch(uint handle, int dimensions, ivec3 at) { return ptxTexel(ptxImage(handle), dimensions, at); }

// Wrapping is 0.
const uint ptxMirror = 1u;
const uint ptxClampToEdge = 2u;
const uint ptxBorder = 4u;

// Coordinates in texels. Repeating ones are reduced first, to keep their precision.
vec3 ptxInTexels(PtxImage image, int dimensions, vec3 at) {
  vec3 repeating = mix(vec3(0.0), at, lessThan(image.addressModes, uvec3(ptxClampToEdge)));
  precise vec3 reduced = at - 2.0 * trunc(0.5 * repeating);
  at = mix(reduced, vec3(0.0), isnan(reduced));
  precise vec3 scaled = image.isNormalized != 0u ? at * vec3(image.extent) : at;
  return mix(vec3(0.5), clamp(scaled, -16777216.0, 16777216.0), lessThan(ivec3(0, 1, 2), ivec3(dimensions)));
}

// The coordinates are whole numbers. Floats hold them exactly, and divide in fewer steps than integers.
ivec3 ptxApplyAddressModes(PtxImage image, vec3 at) {
  vec3 last = vec3(image.extent - 1);
  vec3 period = vec3(uvec3(image.extent) << (image.addressModes & ptxMirror));
  vec3 repeated = at - period * floor((at + 0.5) / period);
  at = mix(at, min(repeated, 2.0 * last + 1.0 - repeated), lessThan(image.addressModes, uvec3(ptxClampToEdge)));
  return ivec3(mix(min(max(at, 0.0), last), at, equal(image.addressModes, uvec3(ptxBorder))));
}

// For a texture that the device has no sampler for. The weights have eight bits, as on NVIDIA's
// hardware.
uvec4 ptxSampleByHand(PtxImage image, int dimensions, vec3 at) {
  bool isFiltered = image.isFiltered != 0u;
  vec3 position = ptxInTexels(image, dimensions, at) - (isFiltered ? 0.5 : 0.0);
  vec3 first = floor(position);
  vec3 share = isFiltered ? roundEven((position - first) * 256.0) / 256.0 : vec3(0.0);
  // With no first value, a driver would carry it round every loop that the fetch is in.
  uvec4 texel = uvec4(0u);
  vec4 sum = vec4(0.0);
  for (int corner = 0; corner < (isFiltered ? 1 << dimensions : 1); ++corner) {
    ivec3 side = ivec3(corner) >> ivec3(0, 1, 2) & 1;
    vec3 weights = mix(1.0 - share, share, bvec3(side));
    float weight = weights.x * weights.y * weights.z;
    texel = ptxTexel(image, dimensions, ptxApplyAddressModes(image, first + vec3(side)));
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
  vec3 first = floor(ptxInTexels(image, dimensions, at) - 0.5);
  uvec4 result = uvec4(0u);
  for (int corner = 0; corner < 4; ++corner) {
    vec3 side = vec3(corner == 1 || corner == 2, corner < 2, 0);
    result[corner] = ptxTexel(image, dimensions, ptxApplyAddressModes(image, first + side))[channel];
  }
  return result;
}
