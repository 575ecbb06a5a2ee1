#version 460
// _Z5saxpyifPKfPf: 32-bit PTX, translated by ptxvk with standard math.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_spirv_intrinsics : require
spirv_execution_mode(capabilities = [4466], 4461, 32);  // SignedZeroInfNanPreserve
spirv_execution_mode(capabilities = [4467], 4462, 32);  // RoundingModeRTE

layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;

layout(push_constant) uniform PtxLaunch {
  layout(offset = 0) int arg_n;
  layout(offset = 4) float arg_a;
  layout(offset = 8) uint arg_x;
  layout(offset = 12) uint arg_y;
  layout(offset = 16) uint64_t ptxPool;
  layout(offset = 24) uint ptxPoolLimit;
};

layout(buffer_reference, buffer_reference_align = 4) buffer PtxFloat { float value; };

// A stray pointer lands on the reserved page at the end of the pool.
uint64_t ptxInPool(uint offset) { return ptxPool + uint64_t(min(offset, ptxPoolLimit)); }

void main() {
  // saxpy.cu:3
  int r3 = int(gl_LocalInvocationID.x) + int(gl_WorkGroupID.x & 0xffffu) * int(gl_WorkGroupSize.x);
  if (arg_n <= r3) return;
  // saxpy.cu:6
  uint ra1 = uint(r3) * 4u;
  uint ra3 = arg_y + ra1;
  float f2 = PtxFloat(ptxInPool(arg_x + ra1)).value;
  precise float f4 = fma(f2, arg_a, PtxFloat(ptxInPool(ra3)).value);
  PtxFloat(ptxInPool(ra3)).value = f4;
}
