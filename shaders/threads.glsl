// Thread numbering, warps and barriers. Where subgroups are narrower than a warp, an invocation
// carries several threads, and `copy` says which.

const uvec3 ptxBlock = uvec3(ptxBlockX, ptxBlockY, ptxBlockZ);

// Vulkan does not tie lanes to gl_LocalInvocationIndex, so threads are numbered by subgroup.
uint ptxThreadIndex(uint copy) {
  uint first = gl_SubgroupID * max(ptxSubgroupSize, ptxWarpSize);
  return first + copy * ptxSubgroupSize + gl_SubgroupInvocationID;
}

uvec3 ptxThreadId(uint copy) {
  uint index = ptxThreadIndex(copy);
  return uvec3(index % ptxBlockX, index / ptxBlockX % ptxBlockY, index / (ptxBlockX * ptxBlockY));
}

// The first test folds away when the pipeline is specialized.
bool ptxIsLive(uint copy) {
  uint threads = ptxBlockX * ptxBlockY * ptxBlockZ;
  return threads % max(ptxSubgroupSize, ptxWarpSize) == 0u || ptxThreadIndex(copy) < threads;
}

// This warp's bits of a ballot over a subgroup that holds several.
uint ptxOwnWarp(uvec4 ballot) {
  uint first = gl_SubgroupInvocationID & ~(ptxWarpSize - 1u);
  return bitfieldExtract(ballot[first >> 5], int(first & 31u), int(ptxWarpSize));
}

// Where a shuffle reads. A lane out of range reads itself.
struct PtxLane {
  uint invocation;
  uint copy;
  bool isInRange;
};

uint ptxOwnLane(uint copy) {
  return (copy * ptxSubgroupSize + gl_SubgroupInvocationID) & (ptxWarpSize - 1u);
}

PtxLane ptxLocate(uint own, uint wanted, bool isInRange) {
  uint lane = isInRange ? wanted : own;
  uint firstOfWarp = ptxSubgroupSize > ptxWarpSize ? gl_SubgroupInvocationID & ~(ptxWarpSize - 1u) : 0u;
  return PtxLane(firstOfWarp + lane % ptxSubgroupSize, lane / ptxSubgroupSize, isInRange);
}

// Kernels read its members through these: glslang never finishes tracing `precise` through a
// member that is read in a loop which also assigns the structure.
uint ptxShuffle(uint value, PtxLane source) { return subgroupShuffle(value, source.invocation); }

float ptxShuffleFloat(float value, PtxLane source) { return subgroupShuffle(value, source.invocation); }

bool ptxIsFromCopy(PtxLane source, uint copy) { return source.copy == copy; }

bool ptxIsAmong(PtxLane source, uint lanes) {
  return (lanes >> (source.copy * ptxSubgroupSize + source.invocation) % ptxWarpSize & 1u) != 0u;
}

bool ptxIsInRange(PtxLane source) { return source.isInRange; }

// `control` has a mask that cuts the warp into segments in bits 8 to 12, and a clamp below that.
uint ptxSegmentBound(uint own, uint control) {
  uint segment = control >> 8;
  return ((own & segment) | (control & ~segment)) & (ptxWarpSize - 1u);
}

PtxLane ptxLaneUp(uint copy, uint amount, uint control) {
  uint own = ptxOwnLane(copy);
  uint wanted = own - (amount & (ptxWarpSize - 1u));
  return ptxLocate(own, wanted, int(wanted) >= int(ptxSegmentBound(own, control)));
}

PtxLane ptxLaneDown(uint copy, uint amount, uint control) {
  uint own = ptxOwnLane(copy);
  uint wanted = own + (amount & (ptxWarpSize - 1u));
  return ptxLocate(own, wanted, wanted <= ptxSegmentBound(own, control));
}

PtxLane ptxLaneButterfly(uint copy, uint amount, uint control) {
  uint own = ptxOwnLane(copy);
  uint wanted = own ^ (amount & (ptxWarpSize - 1u));
  return ptxLocate(own, wanted, wanted <= ptxSegmentBound(own, control));
}

PtxLane ptxLaneIndexed(uint copy, uint lane, uint control) {
  uint own = ptxOwnLane(copy);
  uint segment = control >> 8;
  uint wanted = ((own & segment) | (lane & ~segment)) & (ptxWarpSize - 1u);
  return ptxLocate(own, wanted, wanted <= ptxSegmentBound(own, control));
}

// Unlike barrier(), this orders global memory and surfaces too.
void ptxSyncThreads() {
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,
                 gl_StorageSemanticsShared | gl_StorageSemanticsBuffer | gl_StorageSemanticsImage,
                 gl_SemanticsAcquireRelease);
}

// Two running totals follow the kernel's shared memory. Sums use them in turn, so that none needs
// clearing and one barrier suffices. These are their last values, the next to be used first.
uvec2 ptxTotalsSeen = uvec2(0u);
uint ptxNextTotal = 0u;

void ptxPrepareSums() {
  if (gl_LocalInvocationIndex == 0u) {
    ptxSharedUint[ptxTotalsAt] = 0u;
    ptxSharedUint[ptxTotalsAt + 1u] = 0u;
  }
  barrier();
}

uint ptxSyncAndSum(uint term) {
  uint index = ptxTotalsAt + ptxNextTotal;
  if (term != 0u) atomicAdd(ptxSharedUint[index], term);
  ptxSyncThreads();
  uint total = ptxSharedUint[index];
  uint sum = total - ptxTotalsSeen.x;
  ptxTotalsSeen = uvec2(ptxTotalsSeen.y, total);
  ptxNextTotal ^= 1u;
  return sum;
}

bool ptxAnyInBlock(bool condition) { return ptxSyncAndSum(uint(condition)) != 0u; }

// To a compiler this is an effect, and so it keeps a loop that has no other.
void ptxKeepPolling() { subgroupMemoryBarrierBuffer(); }

uint64_t ptxDeviceClock(uint64_t scale) { return packUint2x32(clockRealtime2x32EXT()) * scale; }

uint64_t ptxClock() { return packUint2x32(clock2x32ARB()); }

// With no clock, time passes as it is read, so that a loop that waits for it ends.
uint64_t ptxTicks = 0ul;

uint64_t ptxCountedClock() { return ptxTicks += 64ul; }
