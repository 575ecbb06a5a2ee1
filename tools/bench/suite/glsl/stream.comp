#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 256) in;
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Vectors { vec4 at[]; };
layout(push_constant) uniform Launch { Vectors result, xs, ys; float a; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  result.at[i] = a * xs.at[i] + ys.at[i];
}
