// Thread numbering, warps and barriers. Where subgroups are narrower than a warp, an invocation
// carries several threads, and `fold` says which.

const uvec3 ptxBlock = uvec3(ptxBlockX, ptxBlockY, ptxBlockZ);

// Vulkan does not tie lanes to gl_LocalInvocationIndex, so threads are numbered by subgroup.
uint ptxThreadIndex(uint fold) {
  uint first = gl_SubgroupID * max(ptxSubgroupSize, ptxWarpSize);
  return first + fold * ptxSubgroupSize + gl_SubgroupInvocationID;
}

uvec3 ptxThreadId(uint fold) {
  uint index = ptxThreadIndex(fold);
  return uvec3(index % ptxBlockX, index / ptxBlockX % ptxBlockY, index / (ptxBlockX * ptxBlockY));
}

const uint ptxThreads = ptxBlockX * ptxBlockY * ptxBlockZ;
const uint ptxThreadsPerSubgroup = ptxSubgroupSize > ptxWarpSize ? ptxSubgroupSize : ptxWarpSize;
const uint ptxSubgroups = (ptxThreads + ptxThreadsPerSubgroup - 1u) / ptxThreadsPerSubgroup;

// A host that leaves the workgroup's size out gets the largest, and so subgroups with no thread.
bool ptxHasSpareSubgroups() { return gl_WorkGroupSize.x > ptxSubgroups * ptxSubgroupSize; }

// Constants that contradict each other run no thread, since a part of a block gives results that
// look right. Only the test of the thread's index outlasts the pipeline's specialization.
bool ptxIsLive(uint fold) {
  if (gl_WorkGroupSize.x != ptxSubgroups * ptxSubgroupSize)
    return ptxHasSpareSubgroups() && gl_WorkGroupSize.x == ptxLargestWorkgroup && ptxThreadIndex(fold) < ptxThreads;
  return ptxThreads % ptxThreadsPerSubgroup == 0u || ptxThreadIndex(fold) < ptxThreads;
}

// The condition of a branch that the whole block takes one way. Spare subgroups must come to its
// barriers too, and learn it through a borrowed piece of shared memory.
bool ptxBlockAgrees(bool holds) {
  holds = subgroupAny(holds);
  if (!ptxHasSpareSubgroups()) return holds;
  bool tells = gl_SubgroupID == 0u && gl_SubgroupInvocationID == 0u;
  barrier();
  PtxBorrowed kept = PtxBorrowed(0);
  if (tells) {
    kept = ptxBorrowed;
    ptxBorrowed = PtxBorrowed(holds);
  }
  barrier();
  holds = ptxBorrowed != PtxBorrowed(0);
  barrier();
  if (tells) ptxBorrowed = kept;
  barrier();
  return holds;
}

uint ptxBallot(bool vote) { return subgroupBallot(vote).x; }

// This warp's bits of a ballot over a subgroup that holds several.
uint ptxBallotOfWarp(bool vote) {
  uint first = gl_SubgroupInvocationID & ~(ptxWarpSize - 1u);
  return bitfieldExtract(subgroupBallot(vote)[first >> 5], int(first & 31u), int(ptxWarpSize));
}

// What a shuffle has read from a lane, or 0 if that is not among those that take part.
uint ptxIfAmong(uint value, uint lane, uint lanes) { return mix(0u, value, (lanes >> lane & 1u) != 0u); }

float ptxIfAmongFloat(float value, uint lane, uint lanes) { return mix(0.0, value, (lanes >> lane & 1u) != 0u); }

uint ptxShuffle(uint value, uint lane, uint lanes) {
  uint first = ptxSubgroupSize > ptxWarpSize ? gl_SubgroupInvocationID & ~(ptxWarpSize - 1u) : 0u;
  return ptxIfAmong(subgroupShuffle(value, first | lane), lane, lanes);
}

uint ptxShuffleXor(uint value, uint flipped, uint lanes) {
  return ptxIfAmong(subgroupShuffleXor(value, flipped), (gl_SubgroupInvocationID ^ flipped) % ptxWarpSize, lanes);
}

float ptxShuffleFloat(float value, uint lane, uint lanes) {
  return uintBitsToFloat(ptxShuffle(floatBitsToUint(value), lane, lanes));
}

float ptxShuffleXorFloat(float value, uint flipped, uint lanes) {
  return uintBitsToFloat(ptxShuffleXor(floatBitsToUint(value), flipped, lanes));
}

void ptxSyncWarpShared() {
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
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

// To a compiler this is an effect, and so it keeps a loop that has no other.
void ptxKeepPolling() { subgroupMemoryBarrierBuffer(); }

uint64_t ptxDeviceClock() { return packUint2x32(clockRealtime2x32EXT()); }

uint64_t ptxSubgroupClock() { return packUint2x32(clock2x32ARB()); }

// With no clock, time passes as it is read, so that a loop that waits for it ends.
uint64_t ptxTicks = 0ul;

uint64_t ptxCountedClock() { return ptxTicks += 64ul; }
