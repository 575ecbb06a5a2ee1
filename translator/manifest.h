#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "translator/fault.h"
#include "translator/target.h"

namespace ptxvk {

/// A value that the host supplies in push constants, beside the kernel's own parameters.
enum class HostValue : uint8_t {
  Pool,        ///< The device address of the pool.
  PoolLimit,   ///< The highest offset that an access may start at; 32 spare bytes follow it.
  Variables,   ///< The module's variable block, as a pointer of the module.
  ImageTable,  ///< The device address of the table that handles index.
  Status,      ///< The device address of the block that receives faults and messages.
  Spill,       ///< The device address of the shared memory of all the dispatch's workgroups.
  GridStart,   ///< The first block of this dispatch, in three words.
  GridSize,    ///< The whole grid, in three words.
  Parameters,  ///< The device address of the parameters, when push constants cannot hold them.
  Zero,    ///< 0, in one word. No compiler can know that, and so none simplifies what it touches.
  Pinned,  ///< The host address, size and device address of pinned memory, in 64 bits each.
};

/// The enumerators are the constants' ids.
enum class SpecializationConstant : uint8_t {
  BlockX,
  BlockY,
  BlockZ,
  DynamicSharedBytes,
  Invocations
};

/// The descriptor arrays of set 0. The enumerators are the binding numbers.
enum class ImageBinding : uint8_t { Texels, Filtered, Surfaces };

/// All that a host needs to launch one translated kernel.
struct Manifest {
  struct Field {
    std::string name;
    /// As PTX spells it, without the dot.
    std::string type;
    uint64_t offset = 0;
    uint64_t size = 0;
  };
  struct PushConstant {
    HostValue value;
    uint32_t offset;
    uint32_t size;
  };

  std::string kernel;
  uint32_t addressSize = 0;
  MathMode math = MathMode::Standard;

  std::vector<Field> parameters;
  uint32_t parameterBytes = 0;
  std::vector<PushConstant> hostValues;
  uint32_t pushConstantBytes = 0;

  /// The global and constant variables that it names, within the module's block.
  std::vector<Field> variables;
  uint64_t variableBlockBytes = 0;

  std::vector<ImageBinding> bindings;
  std::vector<SpecializationConstant> specializationConstants;
  FeatureSet features;

  /// Without dynamic shared memory.
  uint32_t sharedBytes = 0;
  /// The same, for what each workgroup keeps in device memory instead.
  uint32_t spilledBytes = 0;
  /// 0 if any will do. Otherwise subgroups must be full and of this size.
  uint32_t subgroupSize = 0;
  uint32_t warpSize = 32;
  /// From `.maxntid` and `.reqntid`.
  std::optional<uint64_t> maxThreads;
  std::optional<std::array<uint64_t, 3>> requiredBlock;

  [[nodiscard]] bool needs(HostValue value) const;
  /// The workgroup size that runs a block of `threads`.
  [[nodiscard]] uint32_t invocationsFor(uint32_t threads) const;
};

std::string toJson(const Manifest& manifest);
/// Reads back what this version's `toJson` wrote.
Manifest manifestFromJson(std::string_view text);

}  // namespace ptxvk
