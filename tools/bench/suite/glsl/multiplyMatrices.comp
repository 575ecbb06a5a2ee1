#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 16, local_size_y = 16) in;
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Vectors { vec4 at[]; };
layout(push_constant) uniform Launch { Vectors c, a, b; uint n; };

shared vec4 aTile[64][4], bTile[16][16];

void main() {
  uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y, t = 16u * y + x, pitch = n / 4u;
  uvec2 block = gl_WorkGroupID.xy;
  vec4 sum[4] = vec4[](vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
  for (uint k0 = 0u; k0 < n; k0 += 16u) {
    aTile[t / 4u][t % 4u] = a.at[(64u * block.y + t / 4u) * pitch + k0 / 4u + t % 4u];
    bTile[y][x] = b.at[(k0 + y) * pitch + 16u * block.x + x];
    barrier();
    [[unroll]] for (int k = 0; k < 4; ++k) {
      vec4 p = bTile[4 * k][x], q = bTile[4 * k + 1][x];
      vec4 r = bTile[4 * k + 2][x], s = bTile[4 * k + 3][x];
      [[unroll]] for (uint row = 0u; row < 4u; ++row) {
        vec4 f = aTile[4u * y + row][k];
        sum[row] = sum[row] + f.x * p + f.y * q + f.z * r + f.w * s;
      }
    }
    barrier();
  }
  [[unroll]] for (uint row = 0u; row < 4u; ++row) {
    c.at[(64u * block.y + 4u * y + row) * pitch + 16u * block.x + x] = sum[row];
  }
}
