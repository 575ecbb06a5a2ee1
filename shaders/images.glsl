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
  return (dimensions == 3) == (image.dimensions == 3) && all(lessThan(uvec3(at), uvec3(image.extent)));
}

// Width, height and depth, the three address modes, and whether it is normalized and filtered.
uint ptxQueryImage(uint handle, int property) {
  PtxImage image = ptxImage(handle);
  if (property < 3) return uint(image.extent[property]);
  if (property < 6) return image.addressModes[property - 3];
  return property == 6 ? image.isNormalized : uint(image.isFiltered != 0u);
}
