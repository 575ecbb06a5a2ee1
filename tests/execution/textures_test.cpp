// Layers, cubes, levels, offsets, samplers, colours and views. A suite whose results come from
// `TextureModel` runs in each way that a suite can. No GPU has confirmed these results.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <bit>
#include <random>

#include "tests/execution/texture_model.h"
#include "tests/support/command.h"
#include "translator/ptx/ir/printer.h"

namespace ptxvk::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr uint32_t kSamples = 128;

enum class Extra : uint8_t { None, Offset, Sampler };

/// Unless they say otherwise, texels are four f32 and coordinates are normalized.
struct Read {
  const char* name;
  std::string instruction;
  const char* image;
  const char* texture;
  Extra extra = Extra::None;

  [[nodiscard]] bool has(const char* part) const {
    return instruction.find(part) != std::string::npos;
  }
  [[nodiscard]] bool isWhole() const { return instruction.ends_with(".s32"); }
  [[nodiscard]] size_t axes() const { return has("1d") ? 1 : has("2d") ? 2 : 3; }
};

const Read kReads[] = {
    {"layers-point", "tex.a2d.v4.f32.f32", R"({"size": [6, 5], "layers": 3})",
     R"({"address": "wrap"})"},
    {"layers-linear", "tex.a2d.v4.f32.f32", R"({"size": [6, 5], "layers": 3, "channels": 2})",
     R"({"filter": "linear", "address": ["mirror", "border", "clamp"]})"},
    {"layers-bytes", "tex.a2d.v4.f32.f32", R"({"type": "u8", "size": [6, 5], "layers": 3})",
     R"({"filter": "linear", "read": "normalized", "normalized": false})"},
    {"layers-viewed", "tex.a2d.v4.f32.f32", R"({"size": [6, 5], "layers": 5, "levels": 3})",
     R"({"view": {"firstLayer": 1, "layers": 2, "firstLevel": 1}})"},
    {"layers-of-rows", "tex.a1d.v4.f32.f32", R"({"size": [7], "layers": 3})",
     R"({"filter": "linear", "address": "border"})", Extra::Offset},
    {"layers-fetched", "tex.level.a2d.v4.u32.s32",
     R"({"type": "u8", "size": [9, 6], "layers": 3, "levels": 3})", R"({})", Extra::Offset},
    {"layers-gradients", "tex.grad.a2d.v4.f32.f32",
     R"({"size": [16, 8], "layers": 2, "levels": 5})",
     R"({"filter": "linear", "levelFilter": "linear", "address": "wrap"})", Extra::Offset},
    {"layers-gathered", "tld4.g.a2d.v4.f32.f32", R"({"size": [6, 5], "layers": 3})",
     R"({"address": "mirror"})", Extra::Offset},
    {"cube-point", "tex.cube.v4.f32.f32", R"({"size": [5, 5], "cube": true})", R"({})"},
    {"cube-linear", "tex.cube.v4.f32.f32", R"({"size": [4, 4], "cube": true})",
     R"({"filter": "linear"})"},
    {"cube-wraps", "tex.cube.v4.f32.f32", R"({"size": [4, 4], "cube": true})",
     R"({"filter": "linear", "address": "wrap"})"},
    {"cube-seamless", "tex.cube.v4.f32.f32", R"({"size": [3, 3], "cube": true})",
     R"({"filter": "linear", "seamless": true, "address": "wrap"})"},
    {"cube-gradients", "tex.grad.cube.v4.f32.f32",
     R"({"size": [16, 16], "cube": true, "levels": 5})", R"({"levelFilter": "linear"})"},
    {"cubes-levels", "tex.level.acube.v4.f32.f32",
     R"({"size": [4, 4], "cube": true, "layers": 3, "levels": 3})",
     R"({"filter": "linear", "seamless": true, "levelFilter": "linear", "view": {"firstLayer": 1}})"},
    {"cubes-gathered", "tld4.b.acube.v4.f32.f32", R"({"size": [4, 4], "cube": true, "layers": 2})",
     R"({})"},
    {"levels-nearest", "tex.level.2d.v4.f32.f32", R"({"size": [13, 6], "levels": 4})",
     R"({"address": "mirror"})", Extra::Offset},
    {"levels-blended", "tex.level.2d.v4.f32.f32", R"({"size": [13, 6], "levels": 4})",
     R"({"filter": "linear", "levelFilter": "linear", "address": "wrap"})", Extra::Offset},
    {"levels-bounded", "tex.level.2d.v4.f32.f32", R"({"size": [16, 16], "levels": 5})",
     R"({"levelFilter": "linear", "levelBias": -0.5, "lowestLevel": 0.25, "highestLevel": 1.75, "view": {"firstLevel": 1, "levels": 3}})",
     Extra::Offset},
    {"levels-srgb", "tex.level.2d.v4.f32.f32", R"({"type": "u8", "size": [8, 8], "levels": 2})",
     R"({"filter": "linear", "read": "normalized", "srgb": true})", Extra::Offset},
    {"volume-gradients", "tex.grad.3d.v4.f32.f32",
     R"({"size": [8, 4, 16], "levels": 5, "channels": 1})",
     R"({"filter": "linear", "levelFilter": "linear", "address": "mirror"})", Extra::Offset},
    {"plain-of-levels", "tex.2d.v4.f32.f32", R"({"size": [6, 5], "levels": 3})",
     R"({"filter": "linear"})"},
    {"plain-lowest-level", "tex.2d.v4.f32.f32", R"({"size": [6, 5], "levels": 3})",
     R"({"lowestLevel": 1})"},
    {"plain-srgb", "tex.2d.v4.f32.f32", R"({"type": "u8", "size": [16, 16]})",
     R"({"read": "normalized", "srgb": true})"},
    {"plain-border", "tex.2d.v4.f32.f32", R"({"size": [6, 5], "channels": 2})",
     R"({"filter": "linear", "address": "border", "border": [0.5, -1, 2, 3]})"},
    {"plain-viewed", "tex.2d.v4.f32.f32", R"({"type": "u32", "channels": 1, "size": [6, 5]})",
     R"({"read": "normalized", "view": {"type": "u8", "channels": 4}})"},
    {"gathered-border", "tld4.r.2d.v4.u32.f32", R"({"type": "u8", "size": [6, 5]})",
     R"({"address": "border", "border": [7, 8, 9, 10]})"},
    {"sampler-linear", "tex.2d.v4.f32.f32", R"({"size": [6, 5]})",
     R"({"filter": "linear", "address": ["wrap", "mirror", "clamp"]})", Extra::Sampler},
    {"sampler-in-texels", "tex.2d.v4.f32.f32", R"({"size": [6, 5]})",
     R"({"address": "border", "normalized": false, "border": [1, 2, 3, 4]})", Extra::Sampler},
};

/// Each thread has 16 words of `samples`, as `wordsOf` lays them out, and four of `results`.
std::string moduleFor(const Read& read) {
  const auto list = [&](int first, bool hasLayer = false) {
    std::vector<std::string> names(hasLayer ? 1 : 0, "r3");
    for (size_t axis = 0; axis < read.axes(); ++axis)
      names.push_back(fmt::format("r{}", first + axis));
    if (names.size() == 3) names.push_back(names.back());
    return fmt::format("{{{}}}", fmt::join(names, ", "));
  };
  const bool hasLayer = read.has(".a1d") || read.has(".a2d") || read.has(".acube");
  const std::string operands = (read.extra == Extra::Sampler ? "[t, s, " : "[t, ") +
                               list(0, hasLayer) + "]" +
                               (read.has(".level")  ? ", r7"
                                : read.has(".grad") ? ", " + list(8) + ", " + list(12)
                                                    : "") +
                               (read.extra == Extra::Offset ? ", " + list(4) : "");
  return fmt::format(R"(.version 6.0
.target sm_50{}
.address_size 64
.entry k(.param .u64 samples, .param .u64 results, .param .u64 texture, .param .u64 sampler) {{
  .reg .b32 i, r<16>, v<4>; .reg .b64 a, b, t, s;
  ld.param.u64 a, [samples]; ld.param.u64 b, [results]; ld.param.u64 t, [texture]; ld.param.u64 s, [sampler];
  mov.u32 i, %tid.x; mad.wide.u32 a, i, 64, a; mad.wide.u32 b, i, 16, b;
  ld.global.v4.b32 {{r0, r1, r2, r3}}, [a]; ld.global.v4.b32 {{r4, r5, r6, r7}}, [a+16];
  ld.global.v4.b32 {{r8, r9, r10, r11}}, [a+32]; ld.global.v4.b32 {{r12, r13, r14, r15}}, [a+48];
  {} {{v0, v1, v2, v3}}, {};
  st.global.v4.b32 [b], {{v0, v1, v2, v3}};
}})",
                     read.extra == Extra::Sampler ? ", texmode_independent" : "", read.instruction,
                     operands);
}

/// Coordinates are odd multiples of 1/128, so that none is on the edge of a texel and weights are
/// exact.
Sample randomSample(const Read& read, bool isNormalized, std::mt19937& random) {
  const auto between = [&](int least, int most) {
    return least + static_cast<int>(random() % (most - least + 1));
  };
  const auto odd = [&](int least, int most) {
    return (2 * between(64 * least, 64 * most - 1) + 1) / 128.0;
  };
  Sample sample{.layer = static_cast<uint32_t>(between(0, 3))};
  const bool staysNear = between(0, 2) != 0;
  for (size_t axis = 0; axis < read.axes(); ++axis) {
    sample.at[axis] = read.isWhole()  ? between(-1, 4)
                      : !isNormalized ? odd(-2, 8)
                      : staysNear     ? odd(0, 1)
                                      : odd(-2, 3);
    if (read.extra == Extra::Offset)
      sample.offset[axis] = staysNear ? between(-1, 1) : between(-8, 7);
    for (Triple& gradient : sample.gradients)
      gradient[axis] = read.has(".grad") ? odd(-1, 1) / (staysNear ? 4 : 1) : 0;
  }
  if (read.has("cube")) {
    for (double& part : sample.at) part = 4 * odd(0, 1) - 2;
    sample.at[between(0, 2)] = between(0, 1) == 0 ? 2 : -2;
  }
  if (read.has(".level")) sample.level = read.isWhole() ? between(0, 2) : odd(-1, 5);
  return sample;
}

std::array<uint32_t, 16> wordsOf(const Read& read, const Sample& sample) {
  const auto bits = [&](double value) {
    return read.isWhole() ? static_cast<uint32_t>(static_cast<int>(value))
                          : std::bit_cast<uint32_t>(static_cast<float>(value));
  };
  std::array<uint32_t, 16> words{};
  for (size_t axis = 0; axis < 3; ++axis) {
    words[axis] = bits(sample.at[axis]);
    words[4 + axis] = static_cast<uint32_t>(sample.offset[axis]);
    words[8 + axis] = bits(sample.gradients[0][axis]);
    words[12 + axis] = bits(sample.gradients[1][axis]);
  }
  words[3] = sample.layer;
  words[7] = bits(sample.level);
  return words;
}

/// Writes (x, layer) + 100 into row 1 of two layers of a surface and reads it back in three ways,
/// and then asks about the surface, a texture and two samplers.
constexpr const char* kSurfaceModule = R"(.version 6.0
.target sm_50, texmode_independent
.address_size 64
.global .samplerref fixed = { addr_mode_1 = clamp_to_border, filter_mode = linear };
.entry k(.param .u64 results, .param .u64 surface, .param .u64 texture, .param .u64 sampler) {
  .reg .b32 i, x, bytes, layer, far, one, v, q<16>; .reg .b64 a, c, t, s;
  ld.param.u64 a, [results]; ld.param.u64 c, [surface]; ld.param.u64 t, [texture]; ld.param.u64 s, [sampler];
  mov.u32 x, %tid.x; mov.u32 layer, %tid.y; mad.lo.u32 i, layer, 2, x; mad.wide.u32 a, i, 64, a;
  mul.lo.u32 layer, layer, 7; mul.lo.u32 bytes, x, 4; mov.u32 one, 1; mov.u32 far, -1;
  add.u32 v, i, 100; neg.s32 q0, v;
  sust.p.a2d.v2.b32.trap [c, {layer, x, one, one}], {v, q0};
  sust.b.a2d.b32.zero [c, {far, bytes, one, one}], {v};
  suld.b.a2d.b32.trap {q0}, [c, {layer, bytes, one, one}];
  suld.b.a2d.b32.clamp {q1}, [c, {far, bytes, one, one}];
  suld.b.a2d.b32.zero {q2}, [c, {far, bytes, one, one}];
  suld.p.a2d.v4.b32.trap {q3, q4, q5, q6}, [c, {layer, x, one, one}];
  suq.width.b32 q6, [c]; suq.array_size.b32 q7, [c];
  txq.width.b32 q8, [t]; txq.level.height.b32 q9, [t], layer; txq.num_mipmap_levels.b32 q10, [t];
  txq.array_size.b32 q11, [t];
  txq.addr_mode_1.b32 q12, [fixed]; txq.filter_mode.b32 q13, [fixed];
  txq.addr_mode_0.b32 q14, [s]; txq.force_unnormalized_coords.b32 q15, [s];
  st.global.v4.b32 [a], {q0, q1, q2, q3}; st.global.v4.b32 [a+16], {q4, q5, q6, q7};
  st.global.v4.b32 [a+32], {q8, q9, q10, q11}; st.global.v4.b32 [a+48], {q12, q13, q14, q15};
})";

class TextureForms : public Command {
 protected:
  void SetUp() override {
    json cases = json::array({surfaceCase()});
    for (const Read& read : kReads) cases.push_back(caseFor(read));
    write("suite.json", json{{"format", 1}, {"cases", cases}}.dump());
  }

  void expectAllPass(const std::string& arguments) {
    EXPECT_EQ(ptxvk(arguments, "PTXVK_VALIDATE=1"), 0) << out << err;
    EXPECT_THAT(out, HasSubstr(fmt::format("{} passed", std::size(kReads) + 1)));
    EXPECT_THAT(err, testing::Not(testing::AnyOf(HasSubstr("validation"), HasSubstr("warning"))));
  }

 private:
  json caseFor(const Read& read) {
    json image{{"type", "f32"},
               {"channels", 4},
               {"file", fmt::format("{}.bin", read.name)},
               {"offset", 0}};
    json texture{{"image", "i"}, {"normalized", true}};
    image.update(json::parse(read.image));
    texture.update(json::parse(read.texture));
    const TextureModel model(image, texture);
    write(image["file"], model.bytes());
    std::vector<uint32_t> samples;
    std::vector<double> results;
    for (uint32_t i = 0; i < kSamples; ++i) {
      const Sample sample = randomSample(read, texture["normalized"], random_);
      std::ranges::copy(wordsOf(read, sample), std::back_inserter(samples));
      const auto gathered = static_cast<int>(std::string_view("rgba").find(read.instruction[5]));
      for (int part = 0; part < 4; ++part) {
        results.push_back(read.has("tld4") ? model.gather(sample, gathered, part)
                          : read.isWhole() ? model.fetch(sample, part)
                                           : model.sample(sample, part));
      }
    }
    // A device's own filter, and a level from a logarithm, may be one step of a weight away.
    const double tolerance = texture.contains("filter") || read.has(".grad") ? 1.0 / 256 : 1e-6;
    json sampler = json::object();
    if (read.extra == Extra::Sampler) {
      for (const char* key : {"filter", "address", "normalized"}) {
        if (texture.contains(key)) sampler[key] = texture[key];
        texture.erase(key);
      }
      texture["normalized"] = true;
    }
    const std::string module =
        fmt::format("{}-{}.ptx", read.instruction, static_cast<int>(read.extra));
    write(module, moduleFor(read));
    json testCase =
        json::parse(R"({"launches": [{"kernel": "k", "grid": [1], "args": [{"buffer": "samples"},
        {"buffer": "results"}, {"texture": "t"}]}]})");
    testCase["launches"][0]["block"] = {kSamples};
    testCase["launches"][0]["args"].push_back({{"sampler", sampler}});
    testCase.update({{"name", read.name},
                     {"module", module},
                     {"images", {{"i", image}}},
                     {"textures", {{"t", texture}}}});
    testCase["buffers"] = {{"samples", {{"type", "u32"}, {"values", samples}}},
                           {"results",
                            {{"type", read.has(".v4.u32") ? "u32" : "f32"},
                             {"count", results.size()},
                             {"fill", 255}}}};
    testCase["expect"].push_back({{"buffer", "results"}, {"values", results}, {"abs", tolerance}});
    return testCase;
  }

  /// The surface is the second level of two cubes: 2 by 2 texels of two s16, in 12 faces.
  json surfaceCase() {
    constexpr int kFirstLevel = 4 * 4 * 12 * 2;
    constexpr int kFilled = 0x0101;
    std::vector<int> texels(kFirstLevel + 2 * 2 * 12 * 2, kFilled);
    std::vector<int> results;
    for (int i = 0; i < 4; ++i) {
      const int value = 100 + i;
      const int at = kFirstLevel + ((i / 2 * 7 * 2 + 1) * 2 + i % 2) * 2;
      texels[at] = value;
      texels[at + 1] = -value;
      results.insert(results.end(), {value - value * 65536, kFilled * 65537, 0, value, -value, 0, 2,
                                     2, 4, i < 2 ? 4 : 2, 2, 1, 4, 1, 1, 1});
    }
    write("surface.ptx", kSurfaceModule);
    json testCase = json::parse(R"({"name": "surface", "module": "surface.ptx",
        "buffers": {"results": {"type": "s32", "count": 64}},
        "images": {"i": {"type": "s16", "channels": 2, "size": [4, 4], "cube": true, "layers": 2, "levels": 2, "fill": 1}},
        "textures": {"t": {"image": "i", "view": {"firstLayer": 1}}},
        "launches": [{"kernel": "k", "grid": [1], "block": [2, 2], "args": [{"buffer": "results"},
            {"surface": "i", "level": 1}, {"texture": "t"}, {"sampler": {"address": "mirror", "normalized": false}}]}]})");
    testCase["expect"] = {{{"buffer", "results"}, {"values", results}},
                          {{"image", "i"}, {"values", texels}}};
    return testCase;
  }

  std::mt19937 random_{1};
};

TEST_F(TextureForms, TheReferenceAgreesWithTheModel) {
  expectAllPass("compare suite.json --device reference");
}

TEST_F(TextureForms, TheDeviceAgreesWithTheModel) {
  expectAllPass("compare suite.json");
  EXPECT_EQ(ptxvk("compare suite.json --target minimal --filter surface", "PTXVK_VALIDATE=1"), 0)
      << out << err;
}

TEST_F(TextureForms, TheCudaDriverAgreesWithTheModelAndItsCaptureReplays) {
  expectAllPass("exec --capture saved -- '" PTXVK_COMMAND "' compare suite.json --device cuda");
  expectAllPass("compare saved/suite.json");
}

TEST_F(TextureForms, AStarterSuiteHasTheImageThatItsKernelReads) {
  ASSERT_EQ(ptxvk("init tex.level.acube.v4.f32.f32-0.ptx -o start.json"), 0) << err;
  EXPECT_EQ(ptxvk("run start.json --device reference --out results"), 0) << out << err;
}

TEST(Printer, KeepsTextureFormsAndSamplers) {
  for (const Read& read : kReads) {
    const std::string once = ir::print(parseValid(moduleFor(read)));
    EXPECT_THAT(once, HasSubstr(read.instruction));
    EXPECT_EQ(ir::print(parseValid(once)), once);
  }
  EXPECT_THAT(ir::print(parseValid(ir::print(parseValid(kSurfaceModule)))),
              HasSubstr("addr_mode_1 = clamp_to_border, addr_mode_2 = wrap, filter_mode = linear"));
}

TEST_F(Command, BadImagesAndViewsAreRefusedWithTheirCause) {
  const std::tuple<const char*, const char*, const char*> kMistakes[] = {
      {R"("size": [4, 2], "cube": true)", "{}", "must be square"},
      {R"("size": [4, 4, 4], "layers": 2)", "{}", "cannot have layers"},
      {R"("size": [4, 4], "levels": 4)", "{}", "1 to 3 levels"},
      {R"("size": [65536, 65536], "layers": 65536)", "{}", "4 GiB"},
      {R"("size": [4], "layers": 2)", R"({"firstLayer": 1, "layers": 2})",
       "leaves the image's layers"},
      {R"("size": [4])", R"({"firstLevel": 1})", "leaves the image's levels"},
      {R"("size": [4])", R"({"type": "u8"})", "texels of 1 bytes"}};
  for (const auto& [image, view, cause] : kMistakes) {
    writeSuite(fmt::format(R"({{"name": "bad", "module": "add.ptx", "launches": [], "expect": [],
        "images": {{"i": {{"type": "f32", {}}}}}, "textures": {{"t": {{"image": "i", "view": {}}}}}}})",
                           image, view));
    EXPECT_EQ(ptxvk("compare suite.json"), 2);
    EXPECT_THAT(err, HasSubstr(cause));
  }
}

TEST_F(Command, TextureFormsWithoutMeaningAreRefusedWithTheirCause) {
  const std::string results = " {%f0, %f1, %f2, %f3}, ";
  const std::pair<std::string, const char*> kMistakes[] = {
      {"tex.2d.v4.f32.f32" + results + "[t, {%f1, %f1}], %f2;", "depth compare"},
      {"tex.a2d.v4.f32.f32" + results + "[t, {%r1, %f1}];", "needs 3 coordinates"},
      {"tex.2d.v4.f32.f32" + results + "[t, t, {%f1, %f1}];", "must have a sampler"},
      {"tex.2d.v4.f32.f32" + results + "[s, {%f1, %f1}];", "must name a texture"},
      {"tex.cube.v4.f32.f32" + results + "[t, {%f1, %f1, %f1, %f1}], {%r1, %r1, %r1, %r1};",
       "2 operands, not 3"}};
  for (const auto& [body, cause] : kMistakes) {
    write("bad.ptx", Snippet{body, ".global .texref t; .global .samplerref s;"}.text());
    EXPECT_EQ(ptxvk("translate bad.ptx -o out"), 1);
    EXPECT_THAT(err, testing::AllOf(HasSubstr("bad.ptx:"), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace ptxvk::test
