#include "runtime/kernel.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runtime/error.h"
#include "runtime/launch_limits.h"

namespace ptxvk::runtime {
namespace {

/// The share of the pool that one dispatch may take for spilled shared memory.
constexpr uint64_t kSpillShare = 32;

/// A constant that the shader lacks stays 0, so that it causes no second pipeline.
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

}  // namespace

Kernel::Kernel(Context& context, const Program& program, ir::FunctionId id, uint64_t variables)
    : context_(context), program_(program), id_(id), variables_(variables) {
  variant(Fit::Whole);
}

Kernel::~Kernel() {
  for (auto& entry : variants_) context_.queue().keepAlive(std::move(entry.second.program));
}

Kernel::Variant& Kernel::variant(Fit fit) {
  if (const auto known = variants_.find(fit); known != variants_.end()) return known->second;
  TranslationOptions options = context_.translation;
  options.splitsGrid = fit == Fit::SplitGrid;
  options.spillsShared = fit == Fit::SpilledShared;
  Diagnostics diagnostics = program_.module().errors;
  std::optional<CompiledKernel> compiled =
      program_.compile(id_, context_.target, options, diagnostics);
  if (!compiled) {
    throw KernelError(fmt::format("cannot translate '{}'\n{}",
                                  program_.module().functions[id_].name,
                                  describe(program_.source(), diagnostics)));
  }
  const Manifest& manifest = compiled->manifest;
  vulkan::ComputeProgram::Layout layout{.pushConstantBytes = manifest.pushConstantBytes,
                                        .subgroupSize = manifest.subgroupSize};
  if (!manifest.bindings.empty()) layout.descriptors = context_.images().descriptors().layout();
  auto program =
      std::make_shared<vulkan::ComputeProgram>(context_.device(), compiled->spirv, layout);
  return variants_[fit] = {std::move(compiled->manifest), std::move(compiled->glsl),
                           std::move(program)};
}

Kernel::Fit Kernel::fitOf(const LaunchShape& shape) const {
  const Manifest& whole = manifest();
  if (whole.needs(HostValue::Spill)) return Fit::Whole;
  if (whole.sharedBytes + ir::alignUp(shape.dynamicSharedBytes, 16) > context_.target.sharedBytes)
    return Fit::SpilledShared;
  const auto& most = context_.device().info().limits.maxComputeWorkGroupCount;
  return std::ranges::equal(shape.grid, most, std::less_equal{}) ? Fit::Whole : Fit::SplitGrid;
}

void Kernel::setHostValues(const Manifest& manifest, const Scratch& scratch, const Triple& start,
                           const Triple& grid) {
  for (const auto& [which, offset, size] : manifest.hostValues) {
    uint64_t value = 0;
    const void* source = &value;
    switch (which) {
      case HostValue::Pool: value = context_.pool().address(); break;
      case HostValue::PoolLimit: value = context_.pool().limit(); break;
      case HostValue::Variables: value = variables_; break;
      case HostValue::ImageTable: value = context_.images().address(); break;
      case HostValue::Status: value = context_.statusAddress(); break;
      case HostValue::Spill: value = scratch.spill->pointer(64); break;
      case HostValue::Parameters: value = scratch.parameters->pointer(64); break;
      case HostValue::GridStart: source = start.data(); break;
      case HostValue::GridSize: source = grid.data(); break;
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
  const Variant& chosen = variant(fitOf(shape));
  const Manifest& layout = chosen.manifest;
  Scratch scratch;
  pushConstants_.resize(layout.pushConstantBytes);
  if (layout.needs(HostValue::Parameters)) {
    scratch.parameters.emplace(context_.pool(), parameters.size()).write(0, parameters);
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
  if (layout.needs(HostValue::Spill))
    scratch.spill.emplace(context_.pool(), slabBytes * step[0] * step[1] * step[2]);

  const vulkan::ComputeProgram::Constants constants = constantsFor(layout, shape);
  VkDescriptorSet descriptors =
      layout.bindings.empty() ? VK_NULL_HANDLE : context_.images().descriptors().set();
  const auto [width, height, depth] = shape.grid;
  for (uint32_t z = 0; z < depth; z += step[2]) {
    for (uint32_t y = 0; y < height; y += step[1]) {
      for (uint32_t x = 0; x < width; x += step[0]) {
        setHostValues(layout, scratch, {x, y, z}, shape.grid);
        chosen.program->dispatch(context_.queue(), constants, pushConstants_, descriptors,
                                 {std::min(step[0], width - x), std::min(step[1], height - y),
                                  std::min(step[2], depth - z)});
      }
    }
  }
}

}  // namespace ptxvk::runtime
