#include "runtime/core/kernel.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "runtime/core/error.h"
#include "runtime/core/launch_limits.h"
#include "runtime/core/module.h"

namespace ptxvk::runtime {
namespace {

/// The share of the pool that one dispatch may take for spilled shared memory.
constexpr uint64_t kSpillShare = 32;

}  // namespace

vulkan::ComputeProgram::Constants constantsFor(const Manifest& manifest, const LaunchShape& shape) {
  const vulkan::ComputeProgram::Constants values{shape.block[0], shape.block[1], shape.block[2],
                                                 shape.dynamicSharedBytes,
                                                 manifest.invocationsFor(shape.threadsPerBlock())};
  vulkan::ComputeProgram::Constants constants{};
  for (const SpecializationConstant constant : manifest.specializationConstants) {
    constants[static_cast<size_t>(constant)] = values[static_cast<size_t>(constant)];
  }
  return constants;
}

Kernel::Kernel(Context& context, Module& module, std::string_view name)
    : context_(context), module_(module), name_(name), first_(&variant(Fit::Whole)) {}

Kernel::~Kernel() {
  for (auto& entry : variants_) context_.queue().keepAlive(std::move(entry.second.program));
}

Kernel::Variant& Kernel::variant(Fit fit, bool suitsAnyBlockWidth) {
  TranslationOptions options = context_.translation;
  const std::tuple key{fit, suitsAnyBlockWidth, options.reachesPinned, options.hasFullTextures,
                       options.stackBytes};
  if (const auto known = variants_.find(key); known != variants_.end()) return known->second;
  options.suitsAnyBlockWidth |= suitsAnyBlockWidth;
  options.splitsGrid = fit == Fit::SplitGrid;
  options.spillsShared = fit == Fit::SpilledShared;
  CompiledKernel compiled =
      module_.program().compileOrThrow(name_, context_.target, options, context_.cache());
  const Manifest& manifest = compiled.manifest;
  vulkan::ComputeProgram::Layout layout{.pushConstantBytes = manifest.pushConstantBytes,
                                        .subgroupSize = manifest.subgroupSize};
  if (!manifest.bindings.empty()) layout.descriptors = context_.images().descriptors().layout();
  auto program =
      std::make_shared<vulkan::ComputeProgram>(context_.device(), compiled.spirv, layout);
  std::string digest = digestOf({{reinterpret_cast<const char*>(compiled.spirv.data()),
                                  sizeof(uint32_t) * compiled.spirv.size()}});
  return variants_[key] = {std::move(compiled.manifest), std::move(compiled.glsl),
                           std::move(program), std::move(digest)};
}

void Kernel::prepare(const Variant& variant, const vulkan::ComputeProgram::Constants& constants) {
  const std::string key =
      digestOf({variant.digest, context_.device().info().identity, fmt::format("{}", constants)});
  const std::string stored = context_.cache().load(key).value_or("");
  const std::string data = variant.program->prepare(constants, stored);
  if (data.size() > std::max(stored.size(), sizeof(VkPipelineCacheHeaderVersionOne)))
    context_.cache().store(key, data);
}

Kernel::Fit Kernel::fitOf(const LaunchShape& shape) const {
  const Manifest& whole = manifest();
  if (whole.needs(HostValue::Spill)) return Fit::Whole;
  if (whole.sharedBytes + ir::alignUp(shape.dynamicSharedBytes, 16) > context_.target.sharedBytes)
    return Fit::SpilledShared;
  const auto& most = context_.device().info().limits.maxComputeWorkGroupCount;
  return std::ranges::equal(shape.grid, most, std::less_equal{}) ? Fit::Whole : Fit::SplitGrid;
}

void Kernel::setHostValues(const Manifest& manifest, const Triple& start,
                           const LaunchShape& shape) {
  for (const auto& [which, offset, size] : manifest.hostValues) {
    std::array<uint64_t, 3> values{};
    uint64_t& value = values[0];
    const void* source = values.data();
    switch (which) {
      case HostValue::Pool: value = context_.pool().address(); break;
      case HostValue::PoolLimit: value = context_.pool().limit(); break;
      case HostValue::Variables: value = module_.variables().pointer(manifest.addressSize); break;
      case HostValue::ImageTable: value = context_.images().address(); break;
      case HostValue::Status: value = context_.statusAddress(); break;
      case HostValue::Spill: value = context_.scratch(Context::Use::Spill, 0).pointer(64); break;
      case HostValue::Parameters:
        value = context_.scratch(Context::Use::Parameters, 0).pointer(64);
        break;
      case HostValue::Zero: break;
      case HostValue::Pinned: {
        const Pool& pinned = context_.pinned();
        values = {pinned.start(manifest.addressSize), pinned.limit(), pinned.address()};
        break;
      }
      case HostValue::Heap: values = {context_.heap().pointer(64), context_.heap().size()}; break;
      case HostValue::GridWorkspace:
        if (shape.isCooperative)
          value = context_.scratch(Context::Use::Grid, 0).pointer(manifest.addressSize);
        break;
      case HostValue::GridId: value = context_.launchCount; break;
      case HostValue::GridStart: source = start.data(); break;
      case HostValue::GridSize: source = shape.grid.data(); break;
    }
    std::memcpy(&pushConstants_[offset], source, size);
  }
}

void Kernel::launch(const LaunchShape& shape, std::span<const uint8_t> parameters) {
  checkLaunch(shape, manifest(), context_.device().info());
  if (parameters.size() != manifest().parameterBytes) {
    throw KernelError(fmt::format("'{}' takes {} bytes of parameters, not {}", manifest().kernel,
                                  manifest().parameterBytes, parameters.size()));
  }
  const Variant& chosen =
      variant(fitOf(shape), shape.block[0] % manifest().blockWidthMultiple != 0);
  const Manifest& layout = chosen.manifest;

  pushConstants_.resize(layout.pushConstantBytes);
  if (layout.needs(HostValue::Parameters)) {
    context_.scratch(Context::Use::Parameters, parameters.size()).write(0, parameters);
  } else {
    std::ranges::copy(parameters, pushConstants_.begin());
  }

  // The largest part of the grid that one dispatch can take.
  const uint64_t slabBytes =
      std::max<uint64_t>(16, layout.spilledBytes + ir::alignUp(shape.dynamicSharedBytes, 16));
  uint64_t blocks = layout.needs(HostValue::Spill)
                        ? std::max<uint64_t>(1, context_.pool().size() / kSpillShare / slabBytes)
                        : UINT64_MAX;
  Triple step{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t most =
        std::min(shape.grid[axis], context_.device().info().limits.maxComputeWorkGroupCount[axis]);
    step[axis] = static_cast<uint32_t>(std::min<uint64_t>(most, blocks));
    blocks /= step[axis];
  }
  if (shape.isCooperative && step != shape.grid)
    throw KernelError(
        fmt::format("the pool is too small for the shared memory of a cooperative launch of '{}'",
                    layout.kernel));
  if (shape.isCooperative) context_.scratch(Context::Use::Grid, kGridWorkspaceBytes).clear();
  ++context_.launchCount;
  if (layout.needs(HostValue::Spill))
    context_.scratch(Context::Use::Spill, slabBytes * step[0] * step[1] * step[2]);

  const vulkan::ComputeProgram::Constants constants = constantsFor(layout, shape);
  VkDescriptorSet descriptors =
      layout.bindings.empty() ? VK_NULL_HANDLE : context_.images().descriptors().set();
  if (!chosen.program->isPrepared(constants)) {
    prepare(chosen, constants);
    context_.compileAhead([&] {
      chosen.program->dispatch(context_.queue(), constants, pushConstants_, descriptors, {});
    });
  }
  const auto [width, height, depth] = shape.grid;
  for (uint32_t z = 0; z < depth; z += step[2]) {
    for (uint32_t y = 0; y < height; y += step[1]) {
      for (uint32_t x = 0; x < width; x += step[0]) {
        setHostValues(layout, {x, y, z}, shape);
        chosen.program->dispatch(context_.queue(), constants, pushConstants_, descriptors,
                                 {std::min(step[0], width - x), std::min(step[1], height - y),
                                  std::min(step[2], depth - z)});
      }
    }
  }
  if (layout.needs(HostValue::Pinned)) context_.queue().publishToHost();
}

}  // namespace ptxvk::runtime
