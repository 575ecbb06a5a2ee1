#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 256) in;
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Vectors { vec4 at[]; };
layout(push_constant) uniform Launch { Vectors force, body; uint n; };

shared vec4 tile[256];

void main() {
  vec3 own = body.at[gl_GlobalInvocationID.x].xyz, sum = vec3(0.0);
  for (uint first = 0u; first < n; first += 256u) {
    tile[gl_LocalInvocationID.x] = body.at[first + gl_LocalInvocationID.x];
    barrier();
    for (int run = 0; run < 256; run += 32) {
      [[unroll]] for (int j = 0; j < 32; ++j) {
        vec4 other = tile[run + j];
        vec3 d = other.xyz - own;
        float inverse = inversesqrt(dot(d, d) + 0.01);
        sum += d * (other.w * inverse * inverse * inverse);
      }
    }
    barrier();
  }
  force.at[gl_GlobalInvocationID.x] = vec4(sum, 0.0);
}
