#pragma once

#include <map>

#include "translator/ptx/analysis/handle_origins.h"
#include "translator/ptx/analysis/memory_order.h"
#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// What is known of a whole kernel while its shader is built.
struct KernelBuild {
  const ir::Module& ptx;
  Module& module;
  Diagnostics& diagnostics;
  uint32_t warpSize = 32;
  bool foldsWarps = false;
  bool hasFullTextures = false;
  /// The kernel orders its global accesses for other blocks, so none may linger in a cache.
  bool needsCoherence = false;
  /// Those of the analyses of the same names.
  analysis::InstructionSet accessesAcrossBarriers{}, polls{}, scalings{};
  /// For each PTX function that has a body, its index in the shader.
  std::vector<uint32_t> functionIndices{};
  /// By offset. An array is read a word at a time, and each word has a name.
  std::map<uint64_t, std::string_view> argumentNames{};
  /// If bindings are fixed, and the number that each origin has been given.
  std::optional<analysis::HandleOrigins> handleOrigins{};
  std::map<analysis::HandleOrigin, uint32_t> resources{};
};

}  // namespace ptxvk::shader
