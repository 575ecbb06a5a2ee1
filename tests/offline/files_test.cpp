// The files of `ptxvk translate`, as other tools take them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Offline : public Command {
 protected:
  /// Between them, these use every host value, binding and feature.
  void translateSample(const std::string& flags) {
    write("large.ptx",
          Snippet{"ld.param.u32 %r1, [block+500]; st.shared.u32 [%r1], %r1; bar.sync 0; "
                  "ld.shared.u32 %r2, [tile+8];"
                  "mov.u32 %r3, %clock; st.global.u32 [%r2], %r3;",
                  ".shared .b8 tile[100000];", 32, 75, ", .param .align 4 .b8 block[512]"}
              .text());
    std::string inputs = "large.ptx";
    for (const char* name : {"physics/atomics.32", "physics/radix.64", "physics/sdf.32",
                             "physics/generic.32", "physics/shuffle.32", "legacy/tables",
                             "legacy/tex_image", "reports/directed-rounding-f32"})
      inputs += fmt::format(" '{}/{}.ptx'", conformanceFolder().string(), name);
    write("kinds.ptx", Snippet{"ld.param.u32 %r1, [output]; ld.global.u64 %d1, [%r1]; add.f64 %d1, "
                               "%d1, %d1; atom.global.add.u64 %d2, [%r1], %d1;"
                               "atom.shared.add.u64 %d2, [%r1], %d2; ld.global.u8 %h1, [%r1]; "
                               "add.f16 %h1, %h1, %h1; st.global.u16 [%r1], %h1;"
                               "st.shared.u8 [%r1], %h1; atom.global.add.f32 %f1, [%r1], %f1; "
                               "sust.b.2d.b64.trap [s, {%r1, %r1}], {%d2};",
                               ".global .surfref s; .shared .b8 tile[64]; .global .u32 to[2]; "
                               ".global .u32 from = to + 4;"}
                           .text());
    write("layers.ptx",
          Snippet{"ld.param.u32 %r1, [output]; ld.global.f32 %f1, [%r1];"
                  "tex.level.acube.v4.f32.f32 {%f0, %f2, %f3, %f4}, [t, {%r1, %f1, %f1, %f1}], %f1;"
                  "sust.b.a1d.b32.trap [s, {%r1, %r1}], {%f0};",
                  ".global .texref t; .global .surfref s;"}
              .text());
    ASSERT_EQ(ptxvk(fmt::format("translate {} kinds.ptx layers.ptx --no-cache {}", inputs, flags)),
              0)
        << err;
  }

  void translateForEachTarget() {
    translateSample("-o out/a --target nvidia --math exact");
    translateSample("-o out/b --target minimal --fixed-bindings");
    translateSample("-o out/c --target amd-wave64 --fixed-bindings");
  }

  json manifestOf(const Snippet& snippet) {
    write("m.ptx", snippet.text());
    EXPECT_EQ(ptxvk("translate m.ptx -o out"), 0) << err;
    return json::parse(read("out/m/k.json"));
  }
};

TEST_F(Offline, ManifestsFollowTheSchema) {
  translateForEachTarget();
  const std::string validate = "jsonschema '" PTXVK_SOURCE_FOLDER "/docs/manifest.schema.json'";
  EXPECT_EQ(shell(validate + " $(find out -name '*.json' -printf '-i %p ')"), 0) << err;
  json broken = json::parse(read("out/a/kinds/k.json"));
  broken["variables"][0].erase("initial");
  write("broken.json", broken.dump());
  EXPECT_EQ(shell(validate + " -i broken.json"), 1);
}

TEST_F(Offline, OnlyFullTextureReadsNeedTheLongerTable) {
  const auto tableBytes = [&](const std::string& flags, const std::string& offset) {
    write("m.ptx", Snippet{"tex.2d.v4.f32.f32 {%f0, %f2, %f3, %f4}, [t, {%f1, %f1}]" + offset +
                               "; st.global.f32 [%r1], %f0;",
                           ".global .texref t;"}
                       .text());
    EXPECT_EQ(ptxvk("translate m.ptx -o out " + flags), 0) << err;
    const json manifest = json::parse(read("out/m/k.json"));
    int bytes = 0;
    for (const json& value : manifest["hostValues"]) {
      if (value["name"] == "imageTable") bytes = value["bufferBytes"];
    }
    return bytes;
  };
  EXPECT_EQ(tableBytes("", ""), 262148);
  EXPECT_EQ(tableBytes("", ", {1, 1}"), 458816);
  EXPECT_EQ(tableBytes("--full-textures", ""), 458816);
}

TEST_F(Offline, StockGlslangCompilesTheGlsl) {
  translateForEachTarget();
  EXPECT_EQ(shell("set -e; for file in out/*/*/*.comp; do glslangValidator --target-env vulkan1.2 "
                  "-o own.spv $file;"
                  "spirv-val --target-env vulkan1.2 own.spv; done"),
            0)
      << out << err;
  EXPECT_TRUE(exists("own.spv"));
}

TEST_F(Offline, ManifestNamesWhatEachCapabilityNeeds) {
  // From the Vulkan specification's appendix on SPIR-V. Every Vulkan 1.2 device has those with
  // none.
  const std::map<std::string, std::string> needs{
      {"Shader", ""},
      {"GroupNonUniform", ""},
      {"ShaderNonUniform", ""},
      {"StorageImageExtendedFormats", ""},
      {"Int64", "shaderInt64"},
      {"Int16", "shaderInt16"},
      {"Int8", "shaderInt8"},
      {"Float64", "shaderFloat64"},
      {"Float16", "shaderFloat16"},
      {"Int64Atomics", "shaderBufferInt64Atomics"},
      {"PhysicalStorageBufferAddresses", "bufferDeviceAddress"},
      {"StorageBuffer8BitAccess", "storageBuffer8BitAccess"},
      {"StorageBuffer16BitAccess", "storageBuffer16BitAccess"},
      {"AtomicFloat32AddEXT", "VK_EXT_shader_atomic_float"},
      {"WorkgroupMemoryExplicitLayoutKHR", "workgroupMemoryExplicitLayout"},
      {"WorkgroupMemoryExplicitLayout8BitAccessKHR", "workgroupMemoryExplicitLayout8BitAccess"},
      {"WorkgroupMemoryExplicitLayout16BitAccessKHR", "workgroupMemoryExplicitLayout16BitAccess"},
      {"RuntimeDescriptorArray", "runtimeDescriptorArray"},
      {"SampledImageArrayNonUniformIndexing", "shaderSampledImageArrayNonUniformIndexing"},
      {"StorageImageArrayNonUniformIndexing", "shaderStorageImageArrayNonUniformIndexing"},
      {"StorageImageReadWithoutFormat", "shaderStorageImageReadWithoutFormat"},
      {"StorageImageWriteWithoutFormat", "shaderStorageImageWriteWithoutFormat"},
      {"GroupNonUniformVote", "VK_SUBGROUP_FEATURE_VOTE_BIT"},
      {"GroupNonUniformBallot", "VK_SUBGROUP_FEATURE_BALLOT_BIT"},
      {"GroupNonUniformArithmetic", "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT"},
      {"GroupNonUniformShuffle", "VK_SUBGROUP_FEATURE_SHUFFLE_BIT"},
      {"ShaderClockKHR", "shaderDeviceClock"},
      {"DenormPreserve", "shaderDenormPreserveFloat"},
      {"DenormFlushToZero", "shaderDenormFlushToZeroFloat32"},
      {"SignedZeroInfNanPreserve", "shaderSignedZeroInfNanPreserveFloat"},
      {"RoundingModeRTE", "shaderRoundingModeRTEFloat"},
      {"SPV_KHR_maximal_reconvergence", "VK_KHR_shader_maximal_reconvergence"},
      {"SPV_KHR_shader_clock", "VK_KHR_shader_clock"},
      {"SPV_KHR_workgroup_memory_explicit_layout", "VK_KHR_workgroup_memory_explicit_layout"},
      {"SPV_EXT_shader_atomic_float_add", "VK_EXT_shader_atomic_float"},
      {"SPV_KHR_float_controls", ""}};
  translateForEachTarget();
  ASSERT_EQ(shell("for file in out/*/*/*.spv; do spirv-dis $file | tr -d '\"' |"
                  "awk -v stem=${file%.spv} '/OpCapability|OpExtension/ {print stem, $2}'; done"),
            0);
  std::istringstream lines(out);
  size_t checked = 0;
  for (std::string stem, used; lines >> stem >> used; ++checked) {
    ASSERT_TRUE(needs.contains(used)) << stem << ": " << used;
    const json manifest = json::parse(read(stem + ".json"));
    EXPECT_THAT(manifest["features"].dump() + manifest["extensions"].dump(),
                HasSubstr(needs.at(used)))
        << stem;
  }
  EXPECT_GT(checked, 100U);
}

TEST_F(Offline, OutputIsTheSameWithAnyJobsAndFromTheCache) {
  translateSample("-o one --jobs 1 --header");
  translateSample("-o many --jobs 7 --header");
  EXPECT_TRUE(filesIn("one") == filesIn("many"));
  for (const char* run : {"cold", "warm"}) {
    ASSERT_EQ(ptxvk(fmt::format("translate ./kinds.ptx --header -o {}", run)), 0) << err;
    EXPECT_TRUE(filesIn(run + std::string("/kinds")) == filesIn("one/kinds")) << run;
  }
}

TEST_F(Offline, ManifestHasInitialBytesAndTheVariablesThatTheyPointTo) {
  const json manifest =
      manifestOf({"ld.global.u32 %r1, [head]; st.global.u32 [%r1], %r1;",
                  ".global .u32 unused = 7; .global .align 64 .u16 tail[4] = {1, 0xabcd};"
                  ".global .u32 head[2] = {5, tail + 2};"});
  ASSERT_EQ(manifest["variables"].size(), 2U);
  std::map<std::string, json> variables;
  for (const json& variable : manifest["variables"]) variables[variable["name"]] = variable;
  EXPECT_EQ(variables["tail"]["initial"], "0100cdab");
  EXPECT_EQ(variables["tail"]["size"], 8);
  EXPECT_EQ(variables["head"]["initial"], "0500000000000000");
  EXPECT_EQ(variables["head"]["pointers"],
            json::parse(R"([{"offset": 4, "size": 4, "firstByte": 0, "target": 66}])"));
  EXPECT_EQ(variables["tail"]["offset"], 64);
  EXPECT_GE(manifest["variableBlockAlignment"], 64);
}

TEST_F(Offline, HeaderHasTheSpirvAndTheLayoutInCAndCpp) {
  const json manifest = manifestOf(
      {.body = "ld.param.u32 %r1, [output]; ld.param.f64 %d1, [int]; st.global.f64 [%r1], %d1;",
       .moreParameters =
           ", .param .s8 a$b, .param .s8 a_b, .param .f64 int, .param .align 16 .b8 block[20]"});
  ASSERT_EQ(ptxvk("translate m.ptx add.ptx -o out --header"), 0) << err;
  write("use.c",
        fmt::format(R"(
#include <assert.h>
#include <stddef.h>
#include <stdio.h>
#include "out/add/k.h"
#include "out/m/k.h"
int main(void) {{
  ptx_m_k_push_constants constants;
  const ptx_m_k_parameters listed = {{1, 2, 3, 4.5, {{5}}}};
  assert(listed.arg_int == 4.5 && listed.arg_block[0] == 5);
  constants.parameters.arg_int = 0.5;
  assert(constants.parameters.arg_int == 0.5 && sizeof(constants) == {} && sizeof(ptx_m_k_parameters) == {});
  assert(offsetof(ptx_m_k_parameters, arg_int) == 8 && offsetof(ptx_m_k_parameters, arg_block) == 16);
  assert(offsetof(ptx_m_k_push_constants, {}) == {} && ptx_add_k_spirv[0] == 0x07230203);
  fwrite(ptx_m_k_spirv, sizeof(ptx_m_k_spirv), 1, stdout);
  return 0;
}}
)",
                    manifest["pushConstantBytes"].dump(), manifest["parameterBytes"].dump(),
                    manifest["hostValues"][0]["name"].get<std::string>(),
                    manifest["hostValues"][0]["offset"].dump()));
  for (const std::string compiler : {"gcc -std=c99", "g++ -x c++"}) {
    ASSERT_EQ(shell(compiler + " -Wall -Wextra -pedantic -Werror use.c -o use && ./use"), 0) << err;
    EXPECT_TRUE(out == read("out/m/k.spv"));
  }
}

}  // namespace
}  // namespace ptxvk::test
