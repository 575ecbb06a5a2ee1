#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 256) in;
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Vectors { vec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Integers { int at[]; };
layout(push_constant) uniform Launch { Floats density; Vectors position; Integers cellStart; int side; };

void main() {
  vec3 own = position.at[gl_GlobalInvocationID.x].xyz;
  ivec3 home = ivec3(own);
  float sum = 0.0;
  for (int z = home.z - 1; z <= home.z + 1; ++z) {
    for (int y = home.y - 1; y <= home.y + 1; ++y) {
      for (int x = home.x - 1; x <= home.x + 1; ++x) {
        if (any(greaterThanEqual(uvec3(x, y, z), uvec3(side)))) continue;
        int cell = (z * side + y) * side + x;
        for (int j = cellStart.at[cell], end = cellStart.at[cell + 1]; j < end; ++j) {
          vec4 other = position.at[j];
          float squared = dot(other.xyz - own, other.xyz - own);
          if (squared >= 1.0) continue;
          float gap = 1.0 - sqrt(squared);
          sum += gap * gap * gap / other.w;
        }
      }
    }
  }
  density.at[gl_GlobalInvocationID.x] = sum;
}
