// The table that texture and surface handles index. `runtime/images/image_table.cpp` writes its records.

// A texture over linear memory has an address; any other has a slot in the descriptor arrays.
// One- and two-dimensional images are both 2D in Vulkan.
struct PtxImage {
  uint64_t address;
  uint pitch;
  uint slot;
  ivec3 extent;
  int dimensions;
  uvec3 addressModes;
  uint encoding;
  int channels;
  int channelBytes;
  uint isNormalized;
  uint isFiltered;
};

const uint ptxUnsigned = 0u;
const uint ptxSigned = 1u;
const uint ptxFloating = 2u;
const uint ptxUnorm = 3u;
const uint ptxSnorm = 4u;

layout(buffer_reference, std430) readonly restrict buffer PtxImageRecords {
  PtxImage records[4096];
};

// Record 0, which an unbound reference names, has no extent, so that it reads as zero.
PtxImage ptxImage(uint handle) { return PtxImageRecords(ptxImageTable).records[handle < 4096u ? handle : 0u]; }

bool ptxIsInside(PtxImage image, int dimensions, ivec3 at) {
  return (dimensions < 3 ? image.dimensions < 3 : image.dimensions == dimensions) && all(lessThan(uvec3(at), uvec3(image.extent)));
}

// Width, height and depth, the three address modes, and whether it is normalized and filtered.
uint ptxQueryImage(uint handle, int property) {
  PtxImage image = ptxImage(handle);
  if (property < 3) return uint(image.extent[property]);
  if (property < 6) return image.addressModes[property - 3];
  return property == 6 ? image.isNormalized : uint(image.isFiltered != 0u);
}

// The dimensions of an image with layers or faces. Its depth counts those.
const int ptxLayered = 4;

// A second record for each handle. All zeros is one level, no layers and a border of zero.
struct PtxImageDetails {
  uvec4 border;
  float levelBias;
  float lowestLevel;
  float highestLevel;
  uint lastLevel;
  uint layers;
  uint blendsLevels;
  uint isSrgb;
  uint isSeamless;
};

layout(buffer_reference, std430) readonly restrict buffer PtxDetailRecords {
  layout(offset = 4097 * 64) PtxImageDetails records[4096];
};

PtxImageDetails ptxDetails(uint handle) { return PtxDetailRecords(ptxImageTable).records[handle < 4096u ? handle : 0u]; }

// An image with no extent keeps none.
ivec3 ptxExtentOfLevel(PtxImage image, int level) {
  ivec3 halved = image.extent >> ivec3(level, level, image.dimensions == ptxLayered ? 0 : level);
  return min(image.extent, max(halved, 1));
}

uint ptxQueryLevel(uint handle, int axis, uint level) {
  return uint(ptxExtentOfLevel(ptxImage(handle), int(min(level, ptxDetails(handle).lastLevel)))[axis]);
}

uint ptxQueryLayers(uint handle) { return ptxDetails(handle).layers; }

uint ptxQueryLevelCount(uint handle) { return ptxDetails(handle).lastLevel + 1u; }
