#include "tools/development/random/functions.h"

#include <fmt/format.h>

namespace ptxvk::random {
namespace {

std::string declarations(Writer& writer, uint32_t numbered) {
  return Writer::declarations() +
         fmt::format(".reg .b32 %n<{}>, %u0, %thread, %depth, %other;", numbered) +
         writer.fill(
             ".reg .$P %data, %slot, %global, %shared, %mine, %local, %q0, %q1, %at, %offset;");
}

Provision slice(Writer& writer, const std::string& space, const std::string& setUp) {
  return {
      "%" + space,
      writer.fill(
          fmt::format("{1}st.{0}.v4.u32 [%{0}], {{%in#4, %in#4, %in#4, %in#4}};", space, setUp)),
      fmt::format(
          "ld.{0}.v4.u32 {{%in0, %in1, %in2, %in3}}, [%{0}]; mad.lo.u32 %in0, %in0, 69069, %in1;"
          "mad.lo.u32 %in0, %in0, 69069, %in2; mad.lo.u32 %in0, %in0, 69069, %in3; mad.lo.u32 "
          "%sum, %sum, 1664525, %in0;",
          space)};
}

std::vector<Provision> commonRegisters(Writer& writer) {
  std::vector<Provision> registers = Writer::registers();
  registers.push_back({"[spill]", writer.fill(".local .$P spill;")});
  registers.push_back(
      slice(writer, "local", ".local .align 16 .b8 stack[16]; mov.$P %local, stack;"));
  return registers;
}

std::string parametersOf(Convention convention, const std::string& prefix) {
  if (convention == Convention::Structure)
    return fmt::format(".param .align 8 .b8 {}s[24]", prefix);
  return fmt::format(".{1} .b32 {0}0, .{1} .b32 {0}1, .{1} .b32 {0}2, .{1} .$P {0}3", prefix,
                     convention == Convention::Scalars ? "param" : "reg");
}

/// Of parameter `index`.
std::string placeOf(Convention convention, const std::string& prefix, uint32_t index) {
  return convention == Convention::Structure
             ? fmt::format("[{}s+{}]", prefix, index == 3 ? 16 : 4 * index)
             : fmt::format("[{}{}]", prefix, index);
}

constexpr std::string_view kParameterTypes[] = {"b32", "b32", "b32", "$P"};

}  // namespace

Function emptyKernel(Writer& writer, uint32_t numbered) {
  Function kernel{"k", writer.fill(".visible .entry k(.param .$P data, .param .u32 word) {\n")};
  kernel.opening += declarations(writer, numbered);
  kernel.opening += writer.fill(
      fmt::format("mov.u32 %thread, %tid.x; mov.u32 %tr, %tid.y; mov.u32 %high, %ntid.x; "
                  "mad.lo.u32 %thread, %tr, %high, %thread;"
                  "mov.u32 %tr, %ntid.y; mul.lo.u32 %high, %high, %tr; mov.u32 %tr, %ctaid.x; "
                  "mad.lo.u32 %tr, %tr, %high, %thread;"
                  "ld.param.$P %data, [data]; cvta.to.global.$P %data, %data; cvt.$P.u32 %slot, "
                  "%tr; mad.lo.$P %slot, %slot, {}, %data;"
                  "ld.global.v4.u32 {{%in0, %in1, %in2, %in3}}, [%slot+{}]; mov.u32 %sum, 0;",
                  kBytesPerThread, kCounterBytes));
  kernel.closing =
      fmt::format("st.global.u32 [%slot+{}], %sum; ret; }}\n", kCounterBytes + 2 * kSliceBytes);
  kernel.registers = commonRegisters(writer);
  kernel.registers.push_back(
      {"%u0",
       "ld.param.u32 %u0, [word]; mov.u32 %tr, %ctaid.x; mad.lo.u32 %u0, %tr, 0x9e3779b1, %u0;"});
  kernel.registers.push_back({"%global", writer.fill(fmt::format("add.$P %global, %slot, {};",
                                                                 kCounterBytes + kSliceBytes))});
  kernel.registers.push_back(slice(writer, "shared",
                                   "cvt.$P.u32 %mine, %thread; mul.lo.$P %mine, %mine, 16; mov.$P "
                                   "%shared, slices; add.$P %shared, %shared, %mine;"));
  for (const std::string name : {"%q0", "%q1"}) {
    const std::string_view space = writer.pick(std::array{"global", "global", "shared", "local"});
    kernel.registers.push_back(
        {name, writer.fill(fmt::format("cvta.{0}.$P {1}, %{0};", space, name))});
  }
  return kernel;
}

Function emptyFunction(Writer& writer, const std::string& name, Convention convention,
                       uint32_t numbered) {
  const bool inRegisters = convention == Convention::Registers;
  Function function{name, writer.fill(fmt::format(".func (.{} .b32 result) {}({}) {{\n",
                                                  inRegisters ? "reg" : "param", name,
                                                  parametersOf(convention, "formal")))};
  function.opening += declarations(writer, numbered);
  constexpr std::string_view kReceivers[] = {"%in0", "%sum", "%depth", "%q0"};
  for (uint32_t i = 0; i < std::size(kReceivers); ++i) {
    function.opening += writer.fill(
        inRegisters ? fmt::format("mov.{} {}, formal{};", kParameterTypes[i], kReceivers[i], i)
                    : fmt::format("ld.param.{} {}, {};", kParameterTypes[i], kReceivers[i],
                                  placeOf(convention, "formal", i)));
  }
  function.opening += "mov.b32 %in1, %sum; xor.b32 %in2, %in0, %depth; shr.u32 %in3, %sum, 27;";
  function.closing =
      inRegisters ? "mov.b32 result, %sum; ret; }\n" : "st.param.b32 [result], %sum; ret; }\n";
  function.registers = commonRegisters(writer);
  function.registers.push_back(
      {"%u0", "mov.u32 %u0, %ctaid.x; mad.lo.u32 %u0, %u0, 0x9e3779b1, 0x5bd1e995;"});
  function.registers.push_back(
      {"%q1", writer.fill("<mov.$P %q1, %q0|cvta.local.$P %q1, %local>;")});
  return function;
}

std::string callOf(Convention convention, const std::string& guard, const std::string& callee,
                   const std::string& depth, const std::string& prototype) {
  const std::string arguments[] = {"^b32", "%sum", depth, "%q#2"};
  if (convention == Convention::Registers)
    return fmt::format("{}call (%sum), {}, (^b32, %sum, {}, %q#2); mov.b32 =b32, %sum;", guard,
                       callee, depth);
  std::string text = "{ .param .b32 returned;";
  text +=
      convention == Convention::Structure
          ? ".param .align 8 .b8 actuals[24];"
          : ".param .b32 actual0; .param .b32 actual1; .param .b32 actual2; .param .$P actual3;";
  for (uint32_t i = 0; i < std::size(arguments); ++i)
    text += fmt::format("st.param.{} {}, {};", kParameterTypes[i], placeOf(convention, "actual", i),
                        arguments[i]);
  if (!prototype.empty())
    text += fmt::format("{}: .callprototype (.param .b32 _) _ ({});", prototype,
                        parametersOf(convention, "_"));
  text += fmt::format(
      "call (returned), {}, ({}){}{};", callee,
      convention == Convention::Structure ? "actuals" : "actual0, actual1, actual2, actual3",
      prototype.empty() ? "" : ", ", prototype);
  return text + "ld.param.b32 %sum, [returned]; } mov.b32 =b32, %sum;";
}

std::vector<Provision> moduleVariables(Writer& writer, uint32_t threads) {
  const auto table = [&](const std::string& space, const std::string& name) {
    std::string text = fmt::format(".{} .align 16 .b32 {}[4] = {{", space, name);
    for (int i = 0; i < 4; ++i)
      text += fmt::format("{:#x}{}", writer.value(ir::Type::B32), i < 3 ? ", " : "};");
    return Provision{name, text};
  };
  return {table("const", "constants"),
          table("global", "table"),
          {"mail", fmt::format(".shared .b32 mail[{}];", threads)},
          {"slices", writer.chance(30) ? ".extern .shared .align 16 .b8 slices[];"
                                       : fmt::format(".shared .align 16 .b8 slices[{}];",
                                                     threads * kSliceBytes)}};
}

}  // namespace ptxvk::random
