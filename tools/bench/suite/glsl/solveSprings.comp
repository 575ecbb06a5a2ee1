#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_atomic_float : require

layout(local_size_x = 256) in;
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Vectors { vec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Integers { int at[]; };
layout(push_constant) uniform Launch { Floats pull; Vectors position; Integers ends; };

void add(int particle, vec4 amount) {
  atomicAdd(pull.at[4 * particle], amount.x);
  atomicAdd(pull.at[4 * particle + 1], amount.y);
  atomicAdd(pull.at[4 * particle + 2], amount.z);
  atomicAdd(pull.at[4 * particle + 3], amount.w);
}

void main() {
  int a = ends.at[2u * gl_GlobalInvocationID.x], b = ends.at[2u * gl_GlobalInvocationID.x + 1u];
  vec3 d = position.at[b].xyz - position.at[a].xyz;
  float share = 0.5 - 0.5 / length(d);
  add(a, vec4(share * d, 1.0));
  add(b, vec4(-share * d, 1.0));
}
