#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "translator/abi/fault.h"
#include "translator/abi/initial_value.h"
#include "translator/target/target.h"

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
  Pinned,  ///< Pinned memory's first pointer, size and device address, in 64 bits each.
  Heap,    ///< The device address and the size of the memory that `malloc` serves, in 64 bits each.
  GridWorkspace,  ///< For a cooperative launch, a pointer to memory where its blocks meet; else 0.
  GridId,         ///< The number of this launch, in one word.
  SharedSize,     ///< The launch's dynamic shared bytes, in one word.
};

/// The enumerators are the constants' ids.
enum class SpecializationConstant : uint8_t {
  BlockX,
  BlockY,
  BlockZ,
  DynamicSharedBytes,
  Invocations
};

/// The kinds of descriptor in set 0. Without fixed bindings, the enumerators are the binding
/// numbers.
enum class ImageBinding : uint8_t { Texels, Filtered, Surfaces };

/// The records of the image table, and the length of each descriptor array.
inline constexpr uint32_t kImageHandles = 4096;
/// What `HostValue::ImageTable` and `HostValue::Status` point to, as `shaders/` lays it out.
inline constexpr uint32_t kImageTableBytes = kImageHandles * 64 + 4;
/// A shader may need a second record for each handle, in a longer table.
inline constexpr uint32_t kImageDetailsOffset = (kImageHandles + 1) * 64;
inline constexpr uint32_t kDetailedImageTableBytes = kImageDetailsOffset + kImageHandles * 48;
inline constexpr uint32_t kStatusBytes = 8 + 8193 * 288;

/// All that a host needs to launch one translated kernel.
struct Manifest {
  struct Field {
    std::string name;
    /// As PTX spells it, without the dot.
    std::string type;
    uint64_t offset = 0;
    uint64_t size = 0;

    static Field of(const ir::Variable& variable);
  };
  struct Variable : Field {
    /// Left empty unless `addInitialValues` fills it in.
    InitialValue initial{};
  };
  /// The one texture or surface that a fixed binding serves.
  struct Resource {
    /// Of the parameter or variable that holds its handle, `offset` bytes in.
    std::string name;
    bool isParameter = false;
    uint64_t offset = 0;
    /// Of the Vulkan image: 2 or 3.
    uint32_t dimensions = 2;
    /// Its view is an array of 2D layers.
    bool isLayered = false;

    bool operator==(const Resource&) const = default;
  };
  struct Binding {
    ImageBinding kind;
    uint32_t number;
    /// Nothing for an array that handles index.
    std::optional<Resource> resource{};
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
  std::vector<Variable> variables;
  uint64_t variableBlockBytes = 0;
  uint32_t variableBlockAlignment = 0;

  std::vector<Binding> bindings;
  uint32_t imageTableBytes = kImageTableBytes;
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
  /// The width of a block must be a multiple of this. See `TranslationOptions::suitsAnyBlockWidth`.
  uint32_t blockWidthMultiple = 1;

  [[nodiscard]] bool needs(HostValue value) const;
  [[nodiscard]] bool has(SpecializationConstant constant) const;
  /// The workgroup size that runs a block of `threads`.
  [[nodiscard]] uint32_t invocationsFor(uint32_t threads) const;
};

/// The name of a host value in a manifest's JSON and in a C header.
std::string_view nameOf(HostValue value);

/// Gives each variable its initial value, and adds the variables that those point to. A host
/// without the module's text needs this; the values may be too large to keep with every kernel.
void addInitialValues(const ir::Module& module, Manifest& manifest);

}  // namespace ptxvk
