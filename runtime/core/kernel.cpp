#include "runtime/core/kernel.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/core/error.h"
#include "runtime/core/launch_limits.h"
#include "runtime/core/module.h"
#include "translator/demangle.h"

namespace ptxvk::runtime {
namespace {

/// The share of the pool that one dispatch may take for spilled shared memory.
constexpr uint64_t kSpillShare = 32;
/// Most kernels have one dynamic shared size or two, and room that is not used keeps other blocks
/// from running. Any further sizes are rounded up to powers of two, from this one on.
constexpr size_t kMostExactSizes = 2;
constexpr uint32_t kSmallestRoundedSize = 4096;

}  // namespace

Kernel::Kernel(Context& context, Module& module, std::string_view name)
    : context_(context),
      module_(module),
      first_(module.pipelines()->shader(name, context.translation)),
      recipe_{.kernel = std::string(name)} {}

uint32_t Kernel::sharedBytesFor(const LaunchShape& shape) {
  if (!manifest().has(SpecializationConstant::DynamicSharedBytes)) return 0;
  const auto size = static_cast<uint32_t>(ir::alignUp(shape.dynamicSharedBytes, 16));
  // A cooperative launch needs as many blocks at once as its own size allows.
  if (shape.isCooperative || std::ranges::count(exactSizes_, size) != 0) return size;
  if (exactSizes_.size() < kMostExactSizes) return exactSizes_.emplace_back(size);
  const uint32_t room = (context_.target.sharedBytes - manifest().sharedBytes) / 16 * 16;
  const uint32_t rounded = std::bit_ceil(std::max(size, kSmallestRoundedSize));
  return size <= room ? std::min(rounded, room) : rounded;
}

bool Kernel::staysInPool(std::span<const uint8_t> parameters) const {
  const auto& offsets = first_->code.pointerParameters;
  if (!offsets || module_.pinsVariables()) return false;
  return std::ranges::all_of(*offsets, [&](uint32_t offset) {
    int64_t value = 0;
    std::memcpy(&value, &parameters[offset], sizeof(value));
    // Anything else could be a pointer into another pool, perhaps moved far by an offset.
    const bool isIndex = value >= INT32_MIN && value <= INT32_MAX;
    return context_.pool().holds(value, 64) ||
           (isIndex && context_.extraPools().holding(value, 64) == nullptr);
  });
}

void Kernel::choose(const LaunchShape& shape, std::span<const uint8_t> parameters) {
  const Manifest& whole = manifest();
  checkLaunch(shape, whole, context_.device().info());
  if (parameters.size() != whole.parameterBytes) {
    throw KernelError(fmt::format("'{}' takes {} bytes of parameters, not {}",
                                  readableName(whole.kernel), whole.parameterBytes,
                                  parameters.size()));
  }
  const uint32_t sharedBytes = sharedBytesFor(shape);
  TranslationOptions options = context_.translation;
  options.suitsAnyBlockWidth |= shape.block[0] % whole.blockWidthMultiple != 0;
  if (!whole.needs(HostValue::Spill)) {
    const auto& most = context_.device().info().limits.maxComputeWorkGroupCount;
    options.spillsShared = whole.sharedBytes + sharedBytes > context_.target.sharedBytes;
    options.splitsGrid =
        !options.spillsShared && !std::ranges::equal(shape.grid, most, std::less_equal{});
  }
  if (module_.pinsVariables()) module_.variables();
  if (const size_t pools = context_.extraPools().openCount(); pools != 0) {
    options.reachesPinned = !staysInPool(parameters);
    options.reachesManyPools = options.reachesPinned && pools > 1;
  }
  const auto chosen = std::tie(shape.block, sharedBytes, options);
  auto latest = std::tie(recipe_.block, recipe_.sharedBytes, recipe_.options);
  if (latest != chosen) pipeline_ = nullptr;
  latest = chosen;
}

std::function<void()> Kernel::compilingFor(const LaunchShape& shape,
                                           std::span<const uint8_t> parameters) {
  choose(shape, parameters);
  if (pipeline_ == nullptr) pipeline_ = module_.pipelines()->readyPipeline(recipe_);
  if (pipeline_ != nullptr) return {};
  return [pipelines = module_.pipelines(), recipe = recipe_] { pipelines->pipeline(recipe); };
}

void Kernel::prepare(const LaunchShape& shape, std::span<const uint8_t> parameters) {
  choose(shape, parameters);
  prepare(recipe_);
}

void Kernel::prepare(const Recipe& recipe) {
  if (&recipe != &recipe_) {
    recipe_ = recipe;
    pipeline_ = nullptr;
  }
  if (pipeline_ == nullptr) pipeline_ = module_.pipelines()->pipeline(recipe_);
  pushConstants_.resize(pipeline_->shader->code.manifest.pushConstantBytes);
  if (std::exchange(pipeline_->hasRun, true)) return;
  context_.compileInQueue(recipe_.kernel, [&] { dispatch({}); });
  if (context_.compilesAhead()) module_.pipelines()->remember(recipe_);
}

void Kernel::dispatch(const Triple& groups) {
  const Shader& shader = *pipeline_->shader;
  VkDescriptorSet descriptors = shader.code.manifest.bindings.empty()
                                    ? VK_NULL_HANDLE
                                    : context_.images().descriptors().set();
  shader.program.dispatch(context_.queue(), pipeline_->handle, pushConstants_, descriptors, groups);
  context_.queue().keepAlive(pipeline_);
}

void Kernel::setHostValues(const Triple& start, const LaunchShape& shape) {
  const Manifest& manifest = pipeline_->shader->code.manifest;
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
      case HostValue::Pinned: values = context_.extraPools().hostValue(manifest.addressSize); break;
      case HostValue::SharedSize: value = shape.dynamicSharedBytes; break;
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

Kernel::Triple Kernel::largestDispatch(const LaunchShape& shape, uint64_t slabBytes) const {
  uint64_t blocks = slabBytes == 0
                        ? UINT64_MAX
                        : std::max<uint64_t>(1, context_.pool().size() / kSpillShare / slabBytes);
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
                    readableName(recipe_.kernel)));
  return step;
}

const Manifest& Kernel::launch(const LaunchShape& shape, std::span<const uint8_t> parameters) {
  prepare(shape, parameters);
  const Manifest& layout = pipeline_->shader->code.manifest;
  if (layout.needs(HostValue::Parameters)) {
    context_.scratch(Context::Use::Parameters, parameters.size()).write(0, parameters);
  } else {
    std::ranges::copy(parameters, pushConstants_.begin());
  }
  const uint64_t slabBytes =
      layout.needs(HostValue::Spill)
          ? std::max<uint64_t>(16, uint64_t{layout.spilledBytes} + recipe_.sharedBytes)
          : 0;
  const Triple step = largestDispatch(shape, slabBytes);
  if (shape.isCooperative) context_.scratch(Context::Use::Grid, kGridWorkspaceBytes).clear();
  if (slabBytes != 0)
    context_.scratch(Context::Use::Spill, slabBytes * step[0] * step[1] * step[2]);
  // These may raise the pool's limit, so they come before that is read.
  if (layout.needs(HostValue::Variables)) module_.variables();
  if (layout.needs(HostValue::Heap)) context_.heap();
  ++context_.launchCount;

  const auto dispatchAll = [&] {
    const Triple& grid = shape.grid;
    for (uint32_t z = 0; z < grid[2]; z += step[2]) {
      for (uint32_t y = 0; y < grid[1]; y += step[1]) {
        for (uint32_t x = 0; x < grid[0]; x += step[0]) {
          setHostValues({x, y, z}, shape);
          dispatch({std::min(step[0], grid[0] - x), std::min(step[1], grid[1] - y),
                    std::min(step[2], grid[2] - z)});
        }
      }
    }
  };
  Profile* const profile = context_.profile();
  profile == nullptr ? dispatchAll()
                     : profile->measure(recipe_.kernel, Profile::Cost::Running, dispatchAll);
  if (layout.needs(HostValue::Pinned)) context_.queue().publishToHost();
  return layout;
}

}  // namespace ptxvk::runtime
