// Texture reads with layers, cubes, levels, offsets, separate samplers, sRGB and border colours.
// A cube is six layers, so it needs no feature of the device and can have seams, as CUDA's has.

layout(set = 0, binding = 0) uniform utexture2DArray ptxTexelsLayered[];

layout(set = 0, binding = 1) uniform sampler2DArray ptxFilteredLayered[];

uvec4 ptxFetchFromLevel(uint slot, int dimensions, ivec3 at, int level) {
  if (dimensions == ptxLayered) return texelFetch(ptxTexelsLayered[nonuniformEXT(slot)], at, level);
  if (dimensions == 3) return texelFetch(ptxTexels3D[nonuniformEXT(slot)], at, level);
  return texelFetch(ptxTexels2D[nonuniformEXT(slot)], at.xy, level);
}

vec4 ptxFilterLevel(uint handle, int dimensions, vec3 at, float level) {
  if (dimensions == ptxLayered) return textureLod(ptxFilteredLayered[nonuniformEXT(handle)], at, level);
  if (dimensions == 3) return textureLod(ptxFiltered3D[nonuniformEXT(handle)], at, level);
  return textureLod(ptxFiltered2D[nonuniformEXT(handle)], at.xy, level);
}

const int ptxNoLayers = 0;
const int ptxLayers = 1;
const int ptxCubes = 2;

// In place of a separate sampler.
const uint ptxOwnSampler = 0xffffffffu;

// A texture as one instruction sees it. `axes` counts the coordinates within a layer or a face.
struct PtxTexture {
  PtxImage image;
  PtxImageDetails details;
  int geometry;
  int axes;
  int dimensions;
};

// A separate sampler has four bits for each address mode, for the filter, and for whether it forces
// coordinates to count texels.
PtxTexture ptxTexture(uint handle, uint settings, int geometry, int axes) {
  PtxImage image = ptxImage(handle);
  if (settings != ptxOwnSampler) {
    if ((settings >> 16 & 15u) != 0u) image.isNormalized = 0u;
    image.isFiltered = uint((settings >> 12 & 15u) != 0u && image.encoding >= ptxFloating);
    for (int axis = 0; axis < 3; ++axis) {
      uint mode = settings >> 4 * axis & 15u;
      bool applies = mode == ptxBorder || (mode < ptxClampToEdge && image.isNormalized != 0u);
      image.addressModes[axis] = applies && axis < min(axes, image.dimensions) ? mode : ptxClampToEdge;
    }
  }
  PtxImageDetails details = ptxDetails(handle);
  if (geometry == ptxCubes) image.isNormalized = 1u;
  if (geometry == ptxCubes && details.isSeamless != 0u) image.addressModes = uvec3(ptxClampToEdge);
  return PtxTexture(image, details, geometry, axes, geometry == ptxNoLayers ? axes : ptxLayered);
}

vec3 ptxFromSrgb(vec3 encoded) {
  return mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

// `source` has the extent of that level.
uvec4 ptxTexelOfLevel(PtxTexture source, ivec3 at, int level, uvec4 outside) {
  PtxImage image = source.image;
  if (!ptxIsInside(image, source.dimensions, at)) return outside;
  uvec4 raw = source.dimensions < 3 && image.address != 0ul ? ptxRawTexel(image, source.dimensions, at)
                                                            : ptxFetchFromLevel(image.slot, source.dimensions, at, level);
  if (image.channelBytes == 4) return uvec4(raw.xyz, mix(0u, raw.w, image.channels == 4));
  uvec4 texel = ptxWidenChannels(image, raw.xy);
  if (source.details.isSrgb != 0u) texel.xyz = floatBitsToUint(ptxFromSrgb(uintBitsToFloat(texel.xyz)));
  return texel;
}

// A tie goes to the later axis.
int ptxFaceOf(vec3 direction) {
  vec3 size = abs(direction);
  int axis = size.z >= max(size.x, size.y) ? 2 : size.y >= size.x ? 1 : 0;
  return 2 * axis + int(direction[axis] < 0.0);
}

// A vector's parts across a face, down it, and out of it.
vec3 ptxOnFace(int face, vec3 v) {
  float side = (face & 1) == 0 ? 1.0 : -1.0;
  if (face < 2) return vec3(-side * v.z, -v.y, side * v.x);
  return face < 4 ? vec3(v.x, side * v.z, side * v.y) : vec3(side * v.x, -v.y, side * v.z);
}

vec3 ptxFromFace(int face, vec3 v) {
  float side = (face & 1) == 0 ? 1.0 : -1.0;
  if (face < 2) return vec3(side * v.z, -v.y, -side * v.x);
  return face < 4 ? vec3(v.x, side * v.z, side * v.y) : vec3(side * v.x, -v.y, side * v.z);
}

// Returns the layer of the image, and makes the direction into a cube a place on its face.
int ptxChooseSlice(PtxTexture source, inout vec3 at, uint layer) {
  if (source.geometry == ptxNoLayers) return 0;
  if (source.geometry == ptxLayers) return int(min(layer, uint(max(source.image.extent.z - 1, 0))));
  int face = ptxFaceOf(at);
  vec3 parts = ptxOnFace(face, at);
  precise vec2 place = (parts.xy / parts.z + 1.0) * 0.5;
  at = vec3(place, 0.0);
  return 6 * int(min(layer, uint(max(source.image.extent.z / 6 - 1, 0)))) + face;
}

// The texel of the next face that lies where `at` would. Half a texel is the unit, so all is exact.
ivec3 ptxAcrossEdge(int side, ivec3 at) {
  vec2 centre = vec2(2 * at.xy + 1 - side);
  float edge = float(side);
  if (abs(centre.x) > edge) centre.y = clamp(centre.y, 1.0 - edge, edge - 1.0);
  if (max(abs(centre.x), abs(centre.y)) < edge) return at;
  vec3 direction = ptxFromFace(at.z % 6, vec3(clamp(centre, -edge, edge), edge - 1.0));
  int face = ptxFaceOf(direction);
  return ivec3(ivec2(ptxOnFace(face, direction).xy) + side - 1 >> 1, at.z - at.z % 6 + face);
}

bool ptxIsSeamless(PtxTexture source) { return source.geometry == ptxCubes && source.details.isSeamless != 0u; }

// One of the texels around a position. `at` has whole numbers.
uvec4 ptxNeighbour(PtxTexture source, vec3 at, int slice, int level, bool crossesEdges) {
  ivec3 texel = ptxApplyAddressModes(source.image, at);
  if (source.geometry != ptxNoLayers) texel.z = slice;
  if (crossesEdges) texel = ptxAcrossEdge(source.image.extent.x, ivec3(at.xy, slice));
  return ptxTexelOfLevel(source, texel, level, source.details.border);
}

uvec4 ptxSampleLevelByHand(PtxTexture source, vec3 at, int slice, ivec3 offset, int level) {
  bool isFiltered = source.image.isFiltered != 0u;
  bool crossesEdges = isFiltered && ptxIsSeamless(source);
  vec3 position = ptxInTexels(source.image, source.axes, at) - (isFiltered ? 0.5 : 0.0);
  vec3 first = floor(position);
  vec3 share = isFiltered ? roundEven((position - first) * 256.0) / 256.0 : vec3(0.0);
  // Three faces meet at a cube's corner, and their texels share the weight of the missing fourth.
  vec2 last = vec2(source.image.extent.xy - 1);
  vec2 beyond = mix(mix(vec2(0.0), share.xy, equal(first.xy, last)), 1.0 - share.xy, lessThan(first.xy, vec2(0.0)));
  float spare = crossesEdges ? beyond.x * beyond.y / 3.0 : 0.0;
  uvec4 texel = uvec4(0u);
  vec4 sum = vec4(0.0);
  for (int corner = 0; corner < (isFiltered ? 1 << source.axes : 1); ++corner) {
    ivec3 side = ivec3(corner) >> ivec3(0, 1, 2) & 1;
    vec3 weights = mix(1.0 - share, share, bvec3(side));
    vec3 place = first + vec3(side + offset);
    bool isMissing = crossesEdges && all(notEqual(place.xy, clamp(place.xy, vec2(0.0), last)));
    float weight = isMissing ? 0.0 : weights.x * weights.y * weights.z + spare;
    texel = ptxNeighbour(source, place, slice, level, crossesEdges);
    if (weight != 0.0) sum += weight * uintBitsToFloat(texel);
  }
  return isFiltered ? floatBitsToUint(sum) : texel;
}

uvec4 ptxSampleLevel(PtxTexture source, uint handle, vec3 at, int slice, ivec3 offset, int level) {
  vec3 whole = vec3(source.image.extent);
  source.image.extent = ptxExtentOfLevel(source.image, level);
  vec3 extent = vec3(source.image.extent);
  if (source.image.isFiltered != uint(max(source.dimensions, 2))) {
    if (source.image.isNormalized == 0u && level != 0) at *= extent / whole;
    return ptxSampleLevelByHand(source, at, slice, offset, level);
  }
  at = mix(at, vec3(0.0), isnan(at));
  if (source.image.isNormalized == 0u) at /= whole;
  if (offset != ivec3(0)) at += vec3(offset) / extent;
  if (source.axes == 1) at.y = 0.5;
  if (source.geometry != ptxNoLayers) at.z = float(slice);
  return floatBitsToUint(ptxFilterLevel(handle, source.dimensions, at, float(level)));
}

// Two levels are blended here, so that the weight has eight bits on every device.
uvec4 ptxSampleFully(uint handle, uint settings, int geometry, int axes, vec3 at, uint layer, ivec3 offset, float level) {
  PtxTexture source = ptxTexture(handle, settings, geometry, axes);
  PtxImageDetails details = source.details;
  int slice = ptxChooseSlice(source, at, layer);
  level = min(max((isnan(level) ? 0.0 : level) + details.levelBias, details.lowestLevel), details.highestLevel);
  level = clamp(level, 0.0, float(details.lastLevel));
  float first = floor(details.blendsLevels != 0u ? level : level + 0.5);
  float share = details.blendsLevels != 0u ? roundEven((level - first) * 256.0) / 256.0 : 0.0;
  uvec4 texel = uvec4(0u);
  vec4 sum = vec4(0.0);
  for (uint next = 0u; next < (share != 0.0 ? 2u : 1u); ++next) {
    texel = ptxSampleLevel(source, handle, at, slice, offset, int(min(uint(first) + next, details.lastLevel)));
    sum += (next == 0u ? 1.0 - share : share) * uintBitsToFloat(texel);
  }
  return share != 0.0 ? floatBitsToUint(sum) : texel;
}

// The level at which the longer of two steps is one texel long.
float ptxLevelOfGradients(uint handle, uint settings, int geometry, int axes, vec3 at, vec3 across, vec3 down) {
  PtxImage image = ptxTexture(handle, settings, geometry, axes).image;
  if (geometry == ptxCubes) {
    int face = ptxFaceOf(at);
    vec3 parts = ptxOnFace(face, at);
    across = ptxOnFace(face, across);
    down = ptxOnFace(face, down);
    across = vec3((across.xy - parts.xy / parts.z * across.z) / (2.0 * parts.z), 0.0);
    down = vec3((down.xy - parts.xy / parts.z * down.z) / (2.0 * parts.z), 0.0);
  }
  vec3 scale = image.isNormalized != 0u ? vec3(image.extent) : vec3(1.0);
  across *= scale;
  down *= scale;
  return 0.5 * log2(max(max(dot(across, across), dot(down, down)), 1e-30));
}

// Whole coordinates take no notice of the sampler.
uvec4 ptxFetchFully(uint handle, uint settings, int geometry, int axes, ivec3 at, uint layer, ivec3 offset, int level) {
  PtxTexture source = ptxTexture(handle, ptxOwnSampler, geometry, axes);
  level = clamp(level, 0, int(source.details.lastLevel));
  source.image.extent = ptxExtentOfLevel(source.image, level);
  at += offset;
  if (geometry != ptxNoLayers) at.z = int(layer);
  return ptxTexelOfLevel(source, at, level, uvec4(0u));
}

uvec4 ptxGatherFully(uint handle, uint settings, int geometry, int axes, vec3 at, uint layer, ivec3 offset, int channel) {
  PtxTexture source = ptxTexture(handle, settings, geometry, axes);
  int slice = ptxChooseSlice(source, at, layer);
  vec3 first = floor(ptxInTexels(source.image, axes, at) - 0.5) + vec3(offset);
  uvec4 result = uvec4(0u);
  for (int corner = 0; corner < 4; ++corner) {
    vec3 side = vec3(corner == 1 || corner == 2, corner < 2, 0);
    result[corner] = ptxNeighbour(source, first + side, slice, 0, ptxIsSeamless(source))[channel];
  }
  return result;
}
