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
    write("heap.ptx",
          Snippet{".param .b32 size; .param .b32 got; st.param.b32 [size], 16;"
                  "call (got), malloc, (size); ld.param.b32 %r1, [got]; st.global.u32 [%r1], %r1;",
                  ".extern .func (.param .b32 got) malloc(.param .b32 size);"}
              .text());
    sample = inputs + " kinds.ptx layers.ptx heap.ptx";
    ASSERT_EQ(ptxvk(fmt::format("translate {} --no-cache {}", sample, flags)), 0) << err;
  }

  /// Builds a program as C99 and as C++11, and expects each to print `expected`.
  void expectOutput(const std::string& program, const std::string& expected) {
    write("use.c", "#include <assert.h>\n#include <stdio.h>\n" + program);
    for (const std::string compiler : {"gcc -std=c99", "g++ -std=c++11 -x c++"}) {
      ASSERT_EQ(
          shell(compiler + " -Wall -Wextra -Wconversion -pedantic -Werror use.c -o use && ./use"),
          0)
          << err;
      EXPECT_EQ(out, expected);
    }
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

  /// The files that `translateSample` has translated.
  std::string sample;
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

TEST_F(Offline, InspectListsTheNeedsOfTheManifest) {
  translateSample("-o out --target nvidia");
  ASSERT_EQ(ptxvk("inspect --json --target nvidia " + sample), 0) << err;
  const json inspection = json::parse(out);
  size_t withExtensions = 0;
  for (const json& module : inspection["modules"]) {
    for (const json& kernel : module["kernels"]) {
      const json manifest = json::parse(read(fmt::format(
          "out/{}/{}.json", module["name"].get<std::string>(), kernel["name"].get<std::string>())));
      for (const char* key : {"features", "extensions", "subgroupSize", "maxThreads",
                              "requiredBlock", "blockWidthMultiple"})
        EXPECT_EQ(kernel.value(key, json()), manifest.value(key, json())) << key;
      withExtensions += manifest["extensions"].empty() ? 0 : 1;
    }
  }
  EXPECT_GT(withExtensions, 5U);
  ASSERT_EQ(ptxvk("inspect --target amd-wave64 " + sample), 0) << err;
  for (const char* need :
       {"computeFullSubgroups", "VK_EXT_subgroup_size_control", "subgroups of 64"})
    EXPECT_THAT(out, HasSubstr(need));
}

constexpr const char* kPrintInfo = R"(
static void print(const ptxvk_kernel_info* k) {
  printf("%s %u %u %u %u %u %u %u %u\n", k->symbol, k->subgroup_size, k->shared_bytes, k->spilled_bytes,
         k->address_size, k->parameter_bytes, k->push_constant_bytes,
         (unsigned)k->variable_block_bytes, k->variable_block_alignment);
  if (k->pool_alignment) printf("%u %u %u\n", k->pool_alignment, k->pool_spare_bytes, k->largest_pool_bytes);
  for (uint32_t i = 0; i < k->feature_count; ++i) puts(k->features[i]);
  for (uint32_t i = 0; i < k->extension_count; ++i) puts(k->extensions[i]);
  for (uint32_t i = 0; i < k->constant_count; ++i) printf("%s %u\n", k->constants[i].name, k->constants[i].id);
  for (uint32_t i = 0; i < k->host_value_count; ++i) {
    const ptxvk_kernel_host_value* v = &k->host_values[i];
    printf("%s %u %u %u\n", v->name, v->offset, v->size, v->buffer_bytes);
  }
  for (uint32_t i = 0; i < k->binding_count; ++i) {
    const char* const types[] = {"", "combinedImageSampler", "sampledImage", "storageImage"};
    const ptxvk_kernel_binding* b = &k->bindings[i];
    printf("%s %u %s %u %s %u %d\n", b->name, b->binding, types[b->descriptor_type], b->count,
           b->holder && !b->is_parameter ? b->holder : "0", b->dimensions, b->is_layered);
  }
  for (uint32_t i = 0; i < k->variable_count; ++i)
    printf("%s %u %u\n", k->variables[i].symbol, (unsigned)k->variables[i].offset, (unsigned)k->variables[i].size);
}
)";

/// What `kPrintInfo` should print.
std::string listManifest(const json& manifest) {
  std::string text;
  const auto addLine = [&](const json& object, const std::vector<const char*>& keys) {
    for (const char* key : keys) {
      const json value = object.value(key, json(0));
      text += value.is_string() ? value.get<std::string>() : value == true ? "1" : value.dump();
      text += key == keys.back() ? '\n' : ' ';
    }
  };
  addLine(manifest,
          {"kernel", "subgroupSize", "sharedBytes", "spilledBytes", "addressSize", "parameterBytes",
           "pushConstantBytes", "variableBlockBytes", "variableBlockAlignment"});
  if (manifest.contains("pool"))
    addLine(manifest["pool"], {"alignment", "spareBytes", "largestBytes"});
  for (const char* key : {"features", "extensions"}) {
    for (const json& name : manifest[key]) text += name.get<std::string>() + '\n';
  }
  for (const json& item : manifest["specializationConstants"]) addLine(item, {"name", "id"});
  for (const json& item : manifest["hostValues"])
    addLine(item, {"name", "offset", "size", "bufferBytes"});
  for (const json& item : manifest["bindings"])
    addLine(item, {"name", "binding", "type", "count", "variable", "dimensions", "layered"});
  for (const json& item : manifest["variables"]) addLine(item, {"name", "offset", "size"});
  return text;
}

TEST_F(Offline, HeaderSaysWhatTheManifestSays) {
  for (const std::string flags : {"--target nvidia", "--target minimal --fixed-bindings"}) {
    translateSample("-o out --header " + flags);
    std::string includes;
    std::string calls;
    std::string expected;
    for (const auto& [path, text] : filesIn("out")) {
      if (path.ends_with(".json")) expected += listManifest(json::parse(text));
      if (!path.ends_with(".h")) continue;
      includes += fmt::format("#include \"out/{}\"\n", path);
      const size_t symbol = text.find("ptx_");
      calls += fmt::format("print(&{});\n", text.substr(symbol, text.find(',', symbol) - symbol));
    }
    expectOutput(fmt::format("{}{}int main(void) {{\n{}}}\n", includes, kPrintInfo, calls),
                 expected);
  }
}

TEST_F(Offline, HeaderGivesEveryConstantOrSaysWhyABlockCannotRun) {
  std::string text =
      Snippet{
          "shfl.sync.bfly.b32 %r1, %r1, 1, 31, -1; st.shared.u32 [slots], %r1; bar.sync 0;"
          "ld.shared.u32 %r1, [slots+4]; st.global.u32 [%r2], %r1;",
          ".extern .shared .align 4 .b8 slots[];"}
          .text();
  write("free.ptx", text);
  write("bounded.ptx", std::string(text).insert(text.find('{'), ".maxntid 128 "));
  write("exact.ptx", text.insert(text.find('{'), ".reqntid 32, 2 "));
  ASSERT_EQ(ptxvk("translate free.ptx -o out --header --subgroup-size 8 --name narrow"), 0) << err;
  ASSERT_EQ(ptxvk("translate free.ptx -o out --header --subgroup-size 64 --name wide"), 0) << err;
  ASSERT_EQ(ptxvk("translate bounded.ptx exact.ptx -o out --header"), 0) << err;
  expectOutput(R"(
#include "out/bounded/k.h"
#include "out/exact/k.h"
#include "out/free/narrow.h"
#include "out/free/wide.h"
static void specialize(const ptxvk_kernel_info* kernel, uint32_t x, uint32_t y) {
  const ptxvk_kernel_block block = {x, y, 1, 400};
  uint32_t values[PTXVK_KERNEL_MOST_CONSTANTS];
  const char* problem = ptxvk_kernel_specialize(kernel, block, values);
  for (uint32_t i = 0; !problem && i < kernel->constant_count; ++i)
    printf("%u=%u ", kernel->constants[i].id, values[i]);
  puts(problem ? problem : "");
}
int main(void) {
  specialize(&narrow_info, 10, 7);
  specialize(&wide_info, 10, 7);
  specialize(&ptx_exact_k_info, 32, 2);
  specialize(&ptx_exact_k_info, 64, 1);
  specialize(&ptx_bounded_k_info, 129, 1);
  specialize(&wide_info, 65536, 65536);
  specialize(&wide_info, 32, 0);
}
)",
               "0=10 1=7 2=1 4=24 3=400 \n"
               "0=10 1=7 2=1 4=128 3=400 \n"
               "0=32 1=2 2=1 4=64 3=400 \n"
               "the block is not the one that the kernel requires\n"
               "the block has more threads than the kernel allows\n"
               "the block has more threads than the kernel allows\n"
               "each side of a block must be 1 or more\n");
}

TEST_F(Offline, HeaderGivesVariablesTheirFirstValues) {
  write("m.ptx", Snippet{"ld.global.u64 %d1, [_ZN4list4headE]; st.global.u64 [%d1], %d1;",
                         ".global .u64 tail[2] = {0x1234};"
                         ".global .u64 _ZN4list4headE[2] = {5, tail + 8}; .global .u64 unused = 7;",
                         64}
                     .text());
  ASSERT_EQ(ptxvk("translate m.ptx -o out --header"), 0) << err;
  expectOutput(R"(
#include "out/m/k.h"
int main(void) {
  unsigned long long block[5] = {9, 9, 9, 9, 9};
  assert(ptx_m_k_info.variable_block_bytes == sizeof(block));
  ptxvk_kernel_initialize_variables(&ptx_m_k_info, block, 0x700000000);
  for (int i = 0; i < 5; ++i) printf("%llx ", block[i]);
  assert(ptxvk_kernel_find_variable(&ptx_m_k_info, "list::head")->offset == 16);
  assert(ptxvk_kernel_find_variable(&ptx_m_k_info, "_ZN4list4headE")->size == 16);
  assert(ptxvk_kernel_find_variable(&ptx_m_k_info, "unused") == NULL);
}
)",
               "1234 0 5 700000008 9 ");
}

}  // namespace
}  // namespace ptxvk::test
