#version 460
// hashCells: 32-bit PTX, translated by ptxvk with standard math.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_spirv_intrinsics : require
spirv_execution_mode(capabilities = [4466], 4461, 32);  // SignedZeroInfNanPreserve
spirv_execution_mode(capabilities = [4467], 4462, 32);  // RoundingModeRTE

layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;

layout(push_constant) uniform PtxLaunch {
  layout(offset = 0) uint arg_0;
  layout(offset = 4) uint arg_1;
  layout(offset = 8) uint arg_2;
  layout(offset = 12) int arg_3;
  layout(offset = 16) float arg_4;
  layout(offset = 20) uint arg_5;
  layout(offset = 24) uint64_t ptxPool;
  layout(offset = 32) uint ptxPoolLimit;
};

layout(buffer_reference, buffer_reference_align = 4) coherent buffer PtxCoherentUint { uint value; };
layout(buffer_reference, buffer_reference_align = 4) buffer PtxFloat { float value; };
layout(buffer_reference, buffer_reference_align = 4) buffer PtxUint { uint value; };
layout(buffer_reference, buffer_reference_align = 8) buffer PtxVec2 { vec2 value; };

// A stray pointer lands on the reserved page at the end of the pool.
uint64_t ptxInPool(uint offset) { return ptxPool + uint64_t(min(offset, ptxPoolLimit)); }

// PTX saturates; Vulkan leaves a conversion out of range undefined.
int ptxToS32FromF32(float x, int forNan) {
  return isnan(x) ? forNan : x >= float(2147483648.0) ? 0x7fffffff : int(max(x, float(-2147483648.0)));
}

void main() {
  int r42 = int(gl_GlobalInvocationID.x);
  if (int(gl_GlobalInvocationID.x) >= arg_3) return;
  int r6 = int(gl_NumWorkGroups.x) * int(gl_WorkGroupSize.x);
  uint r41 = arg_0 + (gl_GlobalInvocationID.x << 4) + 8u;
  uint r8 = uint(r6) << 4;
  uint r40 = arg_1 + (gl_GlobalInvocationID.x << 2);
  uint r10 = uint(r6) << 2;
  do {
    vec2 loaded = PtxVec2(ptxInPool(r41 - 8u)).value;
    precise float f5 = loaded.x * arg_4;
    precise float f7 = loaded.y * arg_4;
    precise float f9 = PtxFloat(ptxInPool(r41)).value * arg_4;
    uint r32 = uint(ptxToS32FromF32(trunc(floor(f7)), 0)) * 19349663u;
    uint r33 = r32 ^ (uint(ptxToS32FromF32(trunc(floor(f5)), 0)) * 73856093u);
    uint r35 = r33 ^ (uint(ptxToS32FromF32(trunc(floor(f9)), 0)) * 83492791u);
    uint r36 = r35 % arg_5;
    PtxUint(ptxInPool(r40)).value = r36;
    atomicAdd(PtxCoherentUint(ptxInPool(arg_2 + (r36 << 2))).value, 1u);
    r42 += r6;
    r41 += r8;
    r40 += r10;
  } while (r42 < arg_3);
}
