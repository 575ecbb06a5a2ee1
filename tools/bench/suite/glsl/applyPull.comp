#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 256) in;
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Vectors { vec4 at[]; };
layout(push_constant) uniform Launch { Vectors moved, position, pull; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec4 p = position.at[i], d = pull.at[i];
  moved.at[i] = vec4(p.xyz + d.xyz * (1.0 / d.w), p.w);
}
