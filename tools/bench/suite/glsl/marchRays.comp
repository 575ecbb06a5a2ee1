#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require

layout(local_size_x = 256) in;
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(push_constant) uniform Launch { Floats sums; uvec2 volume; uint width; float step; };
layout(set = 0, binding = 1) uniform sampler3D filtered[];

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec3 start = vec3(0.1 + step * vec2(i % width, i / width), 0.1);
  float sum = 0.0;
  for (int k = 0; k < 32; ++k) {
    sum += textureLod(filtered[volume.x], start + vec3(0.005, 0.003, 0.025) * float(k), 0.0).x;
  }
  sums.at[i] = sum;
}
