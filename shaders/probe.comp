// Computes fma, division and square root for the host to check. The host puts the version, the
// float modes and the definition of RealT in front.
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 64) in;

struct Sample {
  RealT a, b, c;
  RealT fused, quotient, root;
};

layout(buffer_reference, std430) buffer Samples { Sample at[]; };
layout(push_constant) uniform Launch { Samples samples; };

void main() {
  Sample s = samples.at[gl_GlobalInvocationID.x];
  precise RealT fused = fma(s.a, s.b, s.c);
  precise RealT quotient = s.a / s.b;
  precise RealT root = sqrt(s.a);
  samples.at[gl_GlobalInvocationID.x] = Sample(s.a, s.b, s.c, fused, quotient, root);
}
