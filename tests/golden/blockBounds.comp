#version 460
// blockBounds: 32-bit PTX, translated by ptxvk with standard math.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_maximal_reconvergence : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_vote : require
spirv_execution_mode(capabilities = [4466], 4461, 32);  // SignedZeroInfNanPreserve
spirv_execution_mode(capabilities = [4467], 4462, 32);  // RoundingModeRTE

layout(constant_id = 0) const uint ptxBlockX = 0u;
layout(constant_id = 1) const uint ptxBlockY = 1u;
layout(constant_id = 2) const uint ptxBlockZ = 1u;
layout(local_size_x = 1024, local_size_x_id = 4) in;
const uint ptxLargestWorkgroup = 1024u;
const uint ptxSubgroupSize = 32u;
const uint ptxWarpSize = 32u;

layout(push_constant) uniform PtxLaunch {
  layout(offset = 0) uint arg_0;
  layout(offset = 4) uint arg_1;
  layout(offset = 8) uint arg_2;
  layout(offset = 12) int arg_3;
  layout(offset = 16) uint64_t ptxPool;
  layout(offset = 24) uint ptxPoolLimit;
};

const uint ptxSharedBytes = 1024u;
shared uint ptxSharedUint[ptxSharedBytes / 4u];
#define PtxBorrowed uint
#define ptxBorrowed ptxSharedUint[0]

layout(buffer_reference, buffer_reference_align = 4) coherent buffer PtxCoherentFloat { float value; };
const uint at_s = 0u;  // .shared

const uvec3 ptxBlock = uvec3(ptxBlockX, ptxBlockY, ptxBlockZ);

const uint ptxThreads = ptxBlockX * ptxBlockY * ptxBlockZ;
const uint ptxThreadsPerSubgroup = ptxSubgroupSize > ptxWarpSize ? ptxSubgroupSize : ptxWarpSize;
const uint ptxSubgroups = (ptxThreads + ptxThreadsPerSubgroup - 1u) / ptxThreadsPerSubgroup;

// A host that leaves the workgroup's size out gets the largest, and so subgroups with no thread.
bool ptxHasSpareSubgroups() { return gl_WorkGroupSize.x > ptxSubgroups * ptxSubgroupSize; }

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

// A stray pointer lands on the reserved page at the end of the pool.
uint64_t ptxInPool(uint offset) { return ptxPool + uint64_t(min(offset, ptxPoolLimit)); }

uint ptxInShared(uint offset) { return min(offset, ptxSharedBytes - 1u); }

// Vulkan does not tie lanes to gl_LocalInvocationIndex, so threads are numbered by subgroup.
uint ptxThreadIndex(uint fold) {
  uint first = gl_SubgroupID * max(ptxSubgroupSize, ptxWarpSize);
  return first + fold * ptxSubgroupSize + gl_SubgroupInvocationID;
}

// Constants that contradict each other run no thread, since a part of a block gives results that
// look right. Only the test of the thread's index outlasts the pipeline's specialization.
bool ptxIsLive(uint fold) {
  if (gl_WorkGroupSize.x != ptxSubgroups * ptxSubgroupSize)
    return ptxHasSpareSubgroups() && gl_WorkGroupSize.x == ptxLargestWorkgroup && ptxThreadIndex(fold) < ptxThreads;
  return ptxThreads % ptxThreadsPerSubgroup == 0u || ptxThreadIndex(fold) < ptxThreads;
}

spirv_instruction(set = "GLSL.std.450", id = 80) float ptxMaxF32(float a, float b);

// NMin and NMax, which return the other operand for a NaN.
spirv_instruction(set = "GLSL.std.450", id = 79) float ptxMinF32(float a, float b);

// Unlike barrier(), this orders global memory and surfaces too.
void ptxSyncThreads() {
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,
                 gl_StorageSemanticsShared | gl_StorageSemanticsBuffer | gl_StorageSemanticsImage,
                 gl_SemanticsAcquireRelease);
}

void ptxSyncWarpShared() {
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}

uvec3 ptxThreadId(uint fold) {
  uint index = ptxThreadIndex(fold);
  return uvec3(index % ptxBlockX, index / ptxBlockX % ptxBlockY, index / (ptxBlockX * ptxBlockY));
}

void main() [[maximally_reconverges]] {
  bool is_live = ptxIsLive(0u);
  bool p2 = false, p3 = false, p4 = false, p1 = false;
  uint r32 = 0u, r31 = 0u, r33 = 0u, r6 = 0u, r4 = 0u, r5 = 0u;
  if (is_live) {
    uvec3 tid = ptxThreadId(0u);
    r4 = tid.x;
    int r5_2 = int(gl_WorkGroupID.x) * int(ptxBlock.x) + int(tid.x);
    r5 = uint(r5_2);
    p1 = r5_2 < arg_3;
    r6 = at_s + (tid.x << 2);
    r32 = arg_0 + ((p1 ? uint(r5_2) : uint(arg_3) - 1u) << 4);
    r31 = gl_WorkGroupID.x * 24u + arg_1;
    r33 = 0u;
    p2 = tid.x > 127u;
    p3 = tid.x > 63u;
    p4 = tid.x > 31u;
  }
  while (true) {
    uint kept = 0u;
    if (is_live) {
      kept = floatBitsToUint(PtxCoherentFloat(ptxInPool(r32)).value);
      atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], kept, gl_ScopeWorkgroup, 0, 0);
    }
    ptxSyncThreads();
    if (is_live) {
      if (!p2) {
        float f7 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f8 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 512u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value = floatBitsToUint(ptxMinF32(f7, f8));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value, gl_ScopeWorkgroup, 0, 0);
      }
    }
    ptxSyncThreads();
    if (is_live) {
      if (!p3) {
        float f10 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f11 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 256u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_2 = floatBitsToUint(ptxMinF32(f10, f11));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_2, gl_ScopeWorkgroup, 0, 0);
      }
    }
    ptxSyncThreads();
    if (is_live) {
      if (!p4) {
        float f13 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f14 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 128u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_3 = floatBitsToUint(ptxMinF32(f13, f14));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_3, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f16 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f17 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 64u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_4 = floatBitsToUint(ptxMinF32(f16, f17));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_4, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f19 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f20 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 32u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_5 = floatBitsToUint(ptxMinF32(f19, f20));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_5, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f22 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f23 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 16u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_6 = floatBitsToUint(ptxMinF32(f22, f23));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_6, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f25 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f26 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 8u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_7 = floatBitsToUint(ptxMinF32(f25, f26));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_7, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f28 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f29 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 4u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_8 = floatBitsToUint(ptxMinF32(f28, f29));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_8, gl_ScopeWorkgroup, 0, 0);
      }
    }
    ptxSyncThreads();
    float f2 = 0.0;
    if (is_live) {
      f2 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(at_s) >> 2], gl_ScopeWorkgroup, 0, 0));
    }
    ptxSyncThreads();
    if (is_live) atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], kept, gl_ScopeWorkgroup, 0, 0);
    ptxSyncThreads();
    if (is_live) {
      if (!p2) {
        float f31 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f32 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 512u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_9 = floatBitsToUint(ptxMaxF32(f31, f32));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_9, gl_ScopeWorkgroup, 0, 0);
      }
    }
    ptxSyncThreads();
    if (is_live) {
      if (!p3) {
        float f34 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f35 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 256u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_10 = floatBitsToUint(ptxMaxF32(f34, f35));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_10, gl_ScopeWorkgroup, 0, 0);
      }
    }
    ptxSyncThreads();
    if (is_live) {
      if (!p4) {
        float f37 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f38 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 128u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_11 = floatBitsToUint(ptxMaxF32(f37, f38));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_11, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f40 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f41 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 64u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_12 = floatBitsToUint(ptxMaxF32(f40, f41));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_12, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f43 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f44 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 32u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_13 = floatBitsToUint(ptxMaxF32(f43, f44));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_13, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f46 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f47 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 16u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_14 = floatBitsToUint(ptxMaxF32(f46, f47));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_14, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f49 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f50 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 8u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_15 = floatBitsToUint(ptxMaxF32(f49, f50));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_15, gl_ScopeWorkgroup, 0, 0);
        ptxSyncWarpShared();
        float f52 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0));
        float f53 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 4u) >> 2], gl_ScopeWorkgroup, 0, 0));
        ptxSyncWarpShared();
        uint value_16 = floatBitsToUint(ptxMaxF32(f52, f53));
        atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], value_16, gl_ScopeWorkgroup, 0, 0);
      }
    }
    ptxSyncThreads();
    float f3 = 0.0;
    if (is_live) {
      f3 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(at_s) >> 2], gl_ScopeWorkgroup, 0, 0));
    }
    ptxSyncThreads();
    bool kept_2 = false;
    if (is_live) {
      if (r4 == r33) {
        PtxCoherentFloat(ptxInPool(r31)).value = f2;
        PtxCoherentFloat(ptxInPool(r31 + 12u)).value = f3;
      }
      r33 += 1u;
      r32 += 4u;
      r31 += 4u;
      kept_2 = r33 == 3u;
    }
    if (!ptxBlockAgrees(is_live && !kept_2)) break;
  }
  if (is_live) {
    float f80 = 0.0;
    if (p1) f80 = PtxCoherentFloat(ptxInPool(arg_0 + (r5 << 4) + 12u)).value;
    atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], floatBitsToUint(f80), gl_ScopeWorkgroup, 0, 0);
  }
  ptxSyncThreads();
  if (is_live) {
    if (!p2) {
      uint value_17 = atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0);
      float f57 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 512u) >> 2], gl_ScopeWorkgroup, 0, 0));
      precise float f58 = uintBitsToFloat(value_17) + f57;
      ptxSyncWarpShared();
      atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], floatBitsToUint(f58), gl_ScopeWorkgroup, 0, 0);
    }
  }
  ptxSyncThreads();
  if (is_live) {
    if (!p3) {
      uint value_18 = atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0);
      float f60 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 256u) >> 2], gl_ScopeWorkgroup, 0, 0));
      precise float f61 = uintBitsToFloat(value_18) + f60;
      ptxSyncWarpShared();
      atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], floatBitsToUint(f61), gl_ScopeWorkgroup, 0, 0);
    }
  }
  ptxSyncThreads();
  if (is_live) {
    if (!p4) {
      uint value_19 = atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0);
      float f63 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 128u) >> 2], gl_ScopeWorkgroup, 0, 0));
      precise float f64 = uintBitsToFloat(value_19) + f63;
      ptxSyncWarpShared();
      atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], floatBitsToUint(f64), gl_ScopeWorkgroup, 0, 0);
      ptxSyncWarpShared();
      uint value_20 = atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0);
      float f66 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 64u) >> 2], gl_ScopeWorkgroup, 0, 0));
      precise float f67 = uintBitsToFloat(value_20) + f66;
      ptxSyncWarpShared();
      atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], floatBitsToUint(f67), gl_ScopeWorkgroup, 0, 0);
      ptxSyncWarpShared();
      uint value_21 = atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0);
      float f69 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 32u) >> 2], gl_ScopeWorkgroup, 0, 0));
      precise float f70 = uintBitsToFloat(value_21) + f69;
      ptxSyncWarpShared();
      atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], floatBitsToUint(f70), gl_ScopeWorkgroup, 0, 0);
      ptxSyncWarpShared();
      uint value_22 = atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0);
      float f72 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 16u) >> 2], gl_ScopeWorkgroup, 0, 0));
      precise float f73 = uintBitsToFloat(value_22) + f72;
      ptxSyncWarpShared();
      atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], floatBitsToUint(f73), gl_ScopeWorkgroup, 0, 0);
      ptxSyncWarpShared();
      uint value_23 = atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0);
      float f75 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 8u) >> 2], gl_ScopeWorkgroup, 0, 0));
      precise float f76 = uintBitsToFloat(value_23) + f75;
      ptxSyncWarpShared();
      atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], floatBitsToUint(f76), gl_ScopeWorkgroup, 0, 0);
      ptxSyncWarpShared();
      uint value_24 = atomicLoad(ptxSharedUint[ptxInShared(r6) >> 2], gl_ScopeWorkgroup, 0, 0);
      float f78 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(r6 + 4u) >> 2], gl_ScopeWorkgroup, 0, 0));
      precise float f79 = uintBitsToFloat(value_24) + f78;
      ptxSyncWarpShared();
      atomicStore(ptxSharedUint[ptxInShared(r6) >> 2], floatBitsToUint(f79), gl_ScopeWorkgroup, 0, 0);
    }
  }
  ptxSyncThreads();
  float f6 = 0.0;
  if (is_live) {
    f6 = uintBitsToFloat(atomicLoad(ptxSharedUint[ptxInShared(at_s) >> 2], gl_ScopeWorkgroup, 0, 0));
  }
  ptxSyncThreads();
  if (!is_live) return;
  if (r4 == 0u) PtxCoherentFloat(ptxInPool(arg_2 + (gl_WorkGroupID.x << 2))).value = f6;
}
