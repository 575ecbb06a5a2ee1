// Addressing. The printer declares the push constants and sizes that these use.

// A stray pointer lands on the reserved page at the end of the pool.
uint64_t ptxInPool(uint offset) { return ptxPool + uint64_t(min(offset, ptxPoolLimit)); }

uint ptxInShared(uint offset) { return min(offset, ptxSharedBytes - 1u); }

uint ptxLocalWord(uint offset) { return min(offset >> 2, ptxLocalWords - 1u); }

// With no clamp, a driver merges the loads of neighbouring members.
uint64_t ptxInVariables(uint offset) { return ptxPool + uint64_t(ptxVariables) + uint64_t(offset); }

uint64_t ptxInParameters(uint offset) { return uint64_t(ptxParameters) + (offset < ptxParameterBytes ? offset : 0u); }

// Keeps a device address in the pool, where a stray one would reach the host's own memory.
uint64_t ptxKeepInPool(uint64_t address) { return ptxPool + min(address - ptxPool, uint64_t(ptxPoolLimit)); }

// A 32-bit pointer to pinned memory lies above those into the pool.
uint64_t ptxInPoolOrPinned(uint pointer) {
  uint offset = pointer - uint(ptxPinned[0]);
  return mix(ptxInPool(pointer), ptxPinned[2] + uint64_t(offset), offset < uint(ptxPinned[1]));
}

// A 64-bit one is the host's address, and the device has another.
bool ptxIsPinned(uint64_t address) { return address - ptxPinned[0] < ptxPinned[1]; }

uint64_t ptxRelocate(uint64_t address) {
  return mix(address, address - ptxPinned[0] + ptxPinned[2], ptxIsPinned(address));
}

uint64_t ptxKeepInPoolOrPinned(uint64_t address) {
  return mix(ptxKeepInPool(address), ptxRelocate(address), ptxIsPinned(address));
}

// The highest offset that a watched access has had, counted from the end of the null page, so that
// one into that page wraps around. It is tested once, at the end, since a branch at each access costs more.
const uint ptxNullPageBytes = 65536u;
uint ptxFarthest = 0u;

void ptxWatch(uint offset) { ptxFarthest = max(ptxFarthest, offset - ptxNullPageBytes); }

void ptxReportStrays() {
  if (ptxFarthest >= ptxPoolLimit - ptxNullPageBytes) ptxReportFault(ptxFaultStrayPointer);
}

uint64_t ptxWatchOffset(uint offset) {
  ptxWatch(offset);
  return ptxInPool(offset);
}

uint64_t ptxWatchOffsetOrPinned(uint pointer) {
  ptxWatch(mix(pointer, ptxNullPageBytes, pointer - uint(ptxPinned[0]) < uint(ptxPinned[1])));
  return ptxInPoolOrPinned(pointer);
}

uint ptxClampedOffset(uint64_t address) { return uint(min(address - ptxPool, uint64_t(ptxPoolLimit))); }

uint64_t ptxWatchAddress(uint64_t address) {
  uint offset = ptxClampedOffset(address);
  ptxWatch(offset);
  return ptxPool + uint64_t(offset);
}

uint64_t ptxWatchAddressOrPinned(uint64_t address) {
  ptxWatch(mix(ptxClampedOffset(address), ptxNullPageBytes, ptxIsPinned(address)));
  return ptxKeepInPoolOrPinned(address);
}

// With several pools beside the main one, `ptxPinned[0]` is the address of their table. It is sorted, and
// its unused entries start at the highest pointer.
layout(buffer_reference, std430) readonly restrict buffer PtxPools {
  uint64_t starts[32];
  uint64_t sizes[32];
  uint64_t addresses[32];
};

// The device address for a pointer into one of those, or 0.
uint64_t ptxInOtherPool(uint64_t pointer) {
  PtxPools pools = PtxPools(ptxPinned[0]);
  uint at = pointer >= pools.starts[16] ? 16u : 0u;
  at += pointer >= pools.starts[at + 8u] ? 8u : 0u;
  at += pointer >= pools.starts[at + 4u] ? 4u : 0u;
  at += pointer >= pools.starts[at + 2u] ? 2u : 0u;
  at += pointer >= pools.starts[at + 1u] ? 1u : 0u;
  uint64_t offset = pointer - pools.starts[at];
  return offset < pools.sizes[at] ? pools.addresses[at] + offset : 0ul;
}

uint64_t ptxInAnyPool(uint pointer) {
  uint64_t other = pointer < ptxPoolLimit ? 0ul : ptxInOtherPool(pointer);
  return other != 0ul ? other : ptxInPool(pointer);
}

uint64_t ptxKeepInAnyPool(uint64_t address) {
  uint64_t other = address - ptxPool < ptxPoolLimit ? 0ul : ptxInOtherPool(address);
  return other != 0ul ? other : ptxKeepInPool(address);
}

uint64_t ptxWatchOffsetOrAny(uint pointer) {
  uint64_t other = pointer < ptxPoolLimit ? 0ul : ptxInOtherPool(pointer);
  return other != 0ul ? other : ptxWatchOffset(pointer);
}

uint64_t ptxWatchAddressOrAny(uint64_t address) {
  uint64_t other = address - ptxPool < ptxPoolLimit ? 0ul : ptxInOtherPool(address);
  return other != 0ul ? other : ptxWatchAddress(address);
}

// Shared memory that the device has no room for: one slab for each workgroup of the dispatch.
uint64_t ptxInSpill(uint offset) {
  uint block = gl_WorkGroupID.x + gl_NumWorkGroups.x * (gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z);
  return ptxSpill + uint64_t(block) * ptxSharedBytes + (offset < ptxSharedBytes ? offset : 0u);
}
