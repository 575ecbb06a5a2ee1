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

// The first test folds away when the pipeline is specialized.
bool ptxIsLive(uint fold) {
  uint threads = ptxBlockX * ptxBlockY * ptxBlockZ;
  return threads % max(ptxSubgroupSize, ptxWarpSize) == 0u || ptxThreadIndex(fold) < threads;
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
