#pragma once

#include <string>

#include "runtime/cuda/driver_api.h"

namespace ptxvk::test {

/// The module that these tests run, with the process's own address size.
///
///   add(int* values, int amount)        each thread adds `amount * factor` to its value
///   print(int value)                    prints it
///   stop()                              traps
///   refused()                           cannot be translated
///   fetch(float* out, u64 texture)      thread i reads texel i of a linear texture object
///   sample(float* out)                  thread i samples `picture` at (i + 1, 0.5)
///   paint()                             thread i writes i to texel (i, 1) of `canvas`
///   last(int* out, int count)           passes `count` through that word of dynamic shared memory
inline std::string kernelsText(const char* target = "sm_35") {
  std::string text = R"(.version 6.0
.target TARGET
.address_size BITS
.extern .func (.param .b32 count) vprintf(.param .bBITS format, .param .bBITS values);
.const .s32 factor = 1;
.global .b8 format[7] = {103, 111, 116, 37, 100, 10, 0};
.global .texref picture;
.global .surfref canvas;
.extern .shared .align 4 .b8 words[];

.entry add(.param .uBITS values, .param .s32 amount) {
  .reg .uBITS %a<2>; .reg .s32 %r<4>;
  ld.param.uBITS %a0, [values]; ld.param.s32 %r0, [amount]; ld.const.s32 %r1, [factor];
  mov.u32 %r2, %tid.x; cvt.uBITS.u32 %a1, %r2; mad.lo.uBITS %a0, %a1, 4, %a0;
  ld.global.s32 %r3, [%a0]; mad.lo.s32 %r3, %r0, %r1, %r3; st.global.s32 [%a0], %r3;
}
.entry print(.param .s32 value) {
  .local .align 8 .b8 list[8]; .reg .uBITS %a<2>; .reg .s32 %r;
  ld.param.s32 %r, [value]; st.local.s32 [list], %r;
  cvta.global.uBITS %a0, format; cvta.local.uBITS %a1, list;
  { .param .bBITS first; .param .bBITS second; .param .b32 result;
    st.param.bBITS [first], %a0; st.param.bBITS [second], %a1;
    call (result), vprintf, (first, second); }
}
.entry stop() { trap; }
.entry refused() { levitate; }
.entry fetch(.param .uBITS out, .param .u64 texture) {
  .reg .uBITS %a<2>; .reg .u64 %t; .reg .s32 %r; .reg .f32 %f<4>;
  ld.param.uBITS %a0, [out]; ld.param.u64 %t, [texture]; mov.u32 %r, %tid.x;
  tex.1d.v4.f32.s32 {%f0, %f1, %f2, %f3}, [%t, {%r}];
  cvt.uBITS.u32 %a1, %r; mad.lo.uBITS %a0, %a1, 4, %a0; st.global.f32 [%a0], %f0;
}
.entry sample(.param .uBITS out) {
  .reg .uBITS %a<2>; .reg .u32 %r; .reg .f32 %f<6>;
  ld.param.uBITS %a0, [out]; mov.u32 %r, %tid.x;
  cvt.rn.f32.u32 %f4, %r; add.f32 %f4, %f4, 1.0; mov.f32 %f5, 0.5;
  tex.2d.v4.f32.f32 {%f0, %f1, %f2, %f3}, [picture, {%f4, %f5}];
  cvt.uBITS.u32 %a1, %r; mad.lo.uBITS %a0, %a1, 4, %a0; st.global.f32 [%a0], %f0;
}
.entry paint() {
  .reg .u32 %r<3>; .reg .f32 %f;
  mov.u32 %r0, %tid.x; cvt.rn.f32.u32 %f, %r0; shl.b32 %r1, %r0, 2; mov.u32 %r2, 1;
  sust.b.2d.b32.trap [canvas, {%r1, %r2}], {%f};
}
.entry last(.param .uBITS out, .param .u32 count) .maxntid 64, 1, 1 {
  .reg .uBITS %a; .reg .u32 %r<3>;
  ld.param.uBITS %a, [out]; ld.param.u32 %r0, [count];
  mov.u32 %r1, words; mad.lo.u32 %r1, %r0, 4, %r1; st.shared.u32 [%r1+-4], %r0;
  bar.sync 0;
  ld.shared.u32 %r2, [%r1+-4]; st.global.u32 [%a], %r2;
}
)";
  text.replace(text.find("TARGET"), 6, target);
  for (size_t at = text.find("BITS"); at != std::string::npos; at = text.find("BITS"))
    text.replace(at, 4, std::to_string(cuda::kAddressSize));
  return text;
}

}  // namespace ptxvk::test
