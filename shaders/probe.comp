// Computes what Vulkan leaves open, for the host to check. The host puts the version, the float
// modes and the definition of RealT in front.
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 64) in;

struct Sample {
  RealT a, b, c;
  RealT fused, quotient, root, sum, product;
  RealT simplifiable[5];
  float angle, sine, cosine;
};

layout(buffer_reference, std430) buffer Samples { Sample at[]; };
layout(push_constant) uniform Launch { Samples samples; };

void main() {
  Sample s = samples.at[gl_GlobalInvocationID.x];
  const RealT zero = RealT(0);
  precise RealT fused = fma(s.a, s.b, s.c), quotient = s.a / s.b, root = sqrt(s.a);
  precise RealT sum = s.a + s.b, product = s.a * s.b;
  precise RealT plusZero = s.a + zero, fromZero = zero - s.a, timesZero = s.a * zero;
  precise RealT lessItself = s.a - s.a;
  samples.at[gl_GlobalInvocationID.x] = Sample(s.a, s.b, s.c, fused, quotient, root, sum, product,
      RealT[](plusZero, fromZero, timesZero, lessItself, s.a < s.b ? s.a : s.b),
      s.angle, sin(s.angle), cos(s.angle));
}
