#include "vulkan/keep_rounding.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <cstring>
#include <set>

#include "vulkan/spirv_numbers.h"

namespace ptxvk::vulkan {
namespace {

// Numbers from the SPIR-V and GLSL.std.450 specifications.
constexpr uint32_t kNoContraction = 42;
constexpr uint32_t kFma = 50;
constexpr uint32_t kNMin = 79;
constexpr uint32_t kNMax = 80;

bool rounds(const uint32_t* words) {
  const uint32_t opcode = words[0] & 0xffff;
  if (opcode == kOpExtInst) return words[4] == kFma || words[4] == kNMin || words[4] == kNMax;
  constexpr uint32_t kOthers[] = {kOpFConvert, kOpFNegate,          kOpFAdd, kOpFSub, kOpFMul,
                                  kOpFDiv,     kOpVectorTimesScalar};
  return (opcode >= kOpConvertFToU && opcode <= kOpConvertUToF) ||
         std::ranges::count(kOthers, opcode) != 0;
}

}  // namespace

void restoreFloatModes(std::string_view source, Spirv& spirv) {
  using Mode = std::array<uint32_t, 2>;
  std::set<Mode> missing;
  constexpr std::string_view kDeclaration = "\nspirv_execution_mode(";
  for (size_t at = source.find(kDeclaration); at != std::string_view::npos;
       at = source.find(kDeclaration, at + 1)) {
    Mode mode{};
    const char* number = &source[source.find(']', at) + 1];
    for (uint32_t& word : mode)
      number = std::from_chars(number + std::strlen(", "), source.data() + source.size(), word).ptr;
    missing.insert(mode);
  }
  size_t lastMode = 0;
  for (size_t at = kHeaderWords; (spirv[at] & 0xffff) != kOpTypeVoid; at += spirv[at] >> 16) {
    if (spirv[at] != (4 << 16 | kOpExecutionMode)) continue;
    missing.erase({spirv[at + 2], spirv[at + 3]});
    lastMode = at;
  }
  for (const auto [mode, width] : missing) {
    spirv.insert(spirv.begin() + static_cast<ptrdiff_t>(lastMode),
                 {spirv[lastMode], spirv[lastMode + 1], mode, width});
  }
}

void keepRounding(Spirv& spirv) {
  Spirv decorations;
  size_t annotationsEnd = 0;
  for (size_t at = kHeaderWords; at < spirv.size(); at += spirv[at] >> 16) {
    const uint32_t* words = &spirv[at];
    const uint32_t opcode = words[0] & 0xffff;
    // glslang's first type is the one that `main` returns.
    if (opcode == kOpTypeVoid) annotationsEnd = at;

    if (rounds(words)) {
      decorations.insert(decorations.end(), {3 << 16 | kOpDecorate, words[2], kNoContraction});
    }
  }
  spirv.insert(spirv.begin() + static_cast<ptrdiff_t>(annotationsEnd), decorations.begin(),
               decorations.end());
}

}  // namespace ptxvk::vulkan
