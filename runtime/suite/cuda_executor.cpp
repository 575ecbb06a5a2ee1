#include "runtime/suite/cuda_executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/core/error.h"
#include "runtime/cuda/driver_api.h"
#include "runtime/suite/cuda_library.h"
#include "translator/ptx/ir/module.h"
#include "translator/ptx/link.h"
#include "translator/translate.h"

namespace ptxvk::runtime::suite {
namespace {

using cuda::DevicePointer;
using cuda::Handle;

constexpr Handle kDefaultStream{};

cuda::Texel texelOf(TexelFormat format) {
  using enum ir::Type;
  const std::map<ir::Type, cuda::ArrayFormat> formats{
      {U8, cuda::kU8},   {U16, cuda::kU16}, {U32, cuda::kU32}, {S8, cuda::kS8},
      {S16, cuda::kS16}, {S32, cuda::kS32}, {F16, cuda::kF16}, {F32, cuda::kF32}};
  return {formats.at(format.type), format.channels};
}

cuda::Sampler samplerOf(const Sampling& sampling) {
  constexpr AddressMode kModes[] = {AddressMode::Wrap, AddressMode::Clamp, AddressMode::Mirror,
                                    AddressMode::Border};
  cuda::Sampler sampler{
      .filterMode = sampling.filtersLinearly ? 1 : 0,
      .flags = (sampling.readsNormalized ? 0U : cuda::kReadsIntegers) |
               (sampling.hasNormalizedCoordinates ? cuda::kNormalizedCoordinates : 0U) |
               (sampling.isSrgb ? cuda::kSrgb : 0U) | (sampling.isSeamless ? cuda::kSeamless : 0U) |
               (sampling.blendsLevels ? cuda::kBlendsLevelsFully : 0U),
      .mipmapFilterMode = sampling.blendsLevels ? 1 : 0,
      .levelBias = sampling.levelBias,
      .lowestLevel = sampling.lowestLevel,
      .highestLevel = sampling.highestLevel,
      .border = std::bit_cast<std::array<float, 4>>(sampling.border)};
  for (size_t axis = 0; axis < 3; ++axis)
    sampler.addressModes[axis] = static_cast<int>(
        std::ranges::find(kModes, sampling.addressModes[axis]) - std::begin(kModes));
  return sampler;
}

cuda::Array3D layoutOf(TexelFormat format, const Extent& extent) {
  const auto [width, height, depth] = extent.sizeOfLevel(0);
  return {width, extent.dimensions > 1 ? height : 0,
          extent.dimensions > 2 || extent.hasSlices() ? depth : 0, texelOf(format),
          cuda::kHasSurface | (extent.layers != 0 ? cuda::kLayered : 0U) |
              (extent.isCube ? cuda::kCube : 0U)};
}

/// Nothing if the view is all of the image as it is.
std::optional<cuda::ResourceView> resourceViewOf(const ImageView& view, TexelFormat format,
                                                 const Extent& whole) {
  const Extent seen = view.of(whole);
  if (!view.format && seen.levels == whole.levels && seen.layers == whole.layers)
    return std::nullopt;
  const cuda::Array3D layout = layoutOf(view.of(format), whole);
  const auto kind =
      std::ranges::find(cuda::kViewFormats, layout.texel.format) - cuda::kViewFormats.begin();
  return cuda::ResourceView{static_cast<int>(1 + 3 * kind + layout.texel.channels / 2),
                            layout.width,
                            layout.height,
                            layout.depth,
                            view.firstLevel,
                            view.firstLevel + seen.levels - 1,
                            view.firstLayer,
                            view.firstLayer + std::max(seen.layers, 1U) - 1};
}

class CudaExecutor : public Executor {
 public:
  explicit CudaExecutor(uint64_t poolBytes) : poolBytes_(poolBytes) {
    cu_("cuInit", 0U);
    cu_("cuCtxSetCurrent", cu_.get<Handle>("cuDevicePrimaryCtxRetain", 0));
    std::array<char, 256> name{};
    cu_("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), 0);
    name_ = fmt::format("CUDA on {}", name.data());
  }

  CudaExecutor(const CudaExecutor&) = delete;
  CudaExecutor& operator=(const CudaExecutor&) = delete;
  ~CudaExecutor() override {
    if (pool_ != 0) cu_.attempt("cuMemFree_v2", pool_);
    cu_.attempt("cuDevicePrimaryCtxRelease_v2", 0);
  }

  [[nodiscard]] std::string deviceName() const override { return name_; }

  void load(Program program) override {
    unload();
    const SourceFile& source = program_.emplace(std::move(program)).source();
    widened_.clear();
    if (program_->module().addressSize == 64) return;
    Diagnostics errors;
    widened_ = widen(program_->module(), static_cast<uint32_t>(variablesAt()), errors).value_or("");
    if (widened_.empty()) throw KernelError(describe(source, errors));
    if (pool_ == 0)
      pool_ = cu_.get<DevicePointer>("cuMemAlloc_v2", static_cast<size_t>(poolBytes_));
  }

  void reserve(uint64_t end) override { take(end - kLowestAddress); }

  [[nodiscard]] const Program& program() const override { return *program_; }

  void clear() override {
    cu_.attempt("cuCtxSynchronize");
    for (; !releases_.empty(); releases_.pop_back())
      cu_.attempt(releases_.back().first, releases_.back().second);
    marks_.clear();
    buffers_.clear();
    images_.clear();
    usedEnd_ = kLowestAddress;
    if (program_ && program_->module().blockBytes != 0) unload();
  }

  uint64_t create(const std::string& name, const Buffer& buffer) override {
    const Contents& contents = buffer.contents;
    const auto size = static_cast<size_t>(contents.size);
    const DevicePointer pointer =
        widened_.empty() ? own("cuMemFree_v2",
                               cu_.get<DevicePointer>("cuMemAlloc_v2", std::max<size_t>(size, 1)))
                         : pool_ + (buffer.address ? *buffer.address : take(size));
    contents.isFillOnly() ? cu_("cuMemsetD8_v2", pointer, contents.fill, size)
                          : cu_("cuMemcpyHtoD_v2", pointer, contents.load().data(), size);
    buffers_[name] = {pointer, size};
    return pointer - base();
  }

  Surfaces create(const std::string& name, const Image& image,
                  const ir::Variable* reference) override {
    const cuda::Array3D layout = layoutOf(image.format, image.extent);
    Array& array = images_[name] = {{}, image.format, image.extent};
    if (const uint32_t levels = image.extent.levels; levels > 1) {
      array.handle = own("cuMipmappedArrayDestroy",
                         cu_.get<Handle>("cuMipmappedArrayCreate", &layout, levels));
      for (uint32_t level = 0; level < levels; ++level)
        array.levels.push_back(cu_.get<Handle>("cuMipmappedArrayGetLevel", array.handle, level));
    } else {
      array.handle = own("cuArrayDestroy", cu_.get<Handle>("cuArray3DCreate_v2", &layout));
      array.levels = {array.handle};
    }
    write({name, true}, image.contents.load());
    if (reference != nullptr)
      cu_("cuSurfRefSetArray", cu_.get<Handle>("cuModuleGetSurfRef", module(), name.c_str()),
          array.levels[0], 0U);
    Surfaces surfaces;
    for (const auto& [level, wanted] : image.surfaces) {
      refuseHandle(wanted);
      cuda::Resource resource{cuda::kArrayResource};
      resource.array = array.levels.at(level);
      surfaces[level] =
          own("cuSurfObjectDestroy", cu_.get<uint64_t>("cuSurfObjectCreate", &resource));
    }
    return surfaces;
  }

  uint64_t create(const std::string& name, const Texture& texture,
                  const ir::Variable* reference) override {
    refuseHandle(texture.handle);
    cuda::Resource resource{cuda::kArrayResource};
    const cuda::Texel texel =
        texelOf(texture.viewsImage ? images_.at(texture.source).format : texture.format);
    std::optional<cuda::ResourceView> view;
    if (texture.viewsImage) {
      const Array& array = images_.at(texture.source);
      if (array.extent.levels > 1) resource.type = cuda::kMipmapResource;
      resource.array = array.handle;
      view = resourceViewOf(texture.sampling.view, array.format, array.extent);
      if (view && reference != nullptr)
        throw KernelError("CUDA has no views for texture references");
    } else {
      const auto start =
          static_cast<DevicePointer>(buffers_.at(texture.source).first + texture.offset);
      const size_t width = texture.extent.size[0];
      resource.type = texture.pitch == 0 ? cuda::kLinearResource : cuda::kPitchedResource;
      resource.memory = {start, texel, width * texture.format.bytes()};
      if (texture.pitch != 0)
        resource.memory = {start, texel, width, texture.extent.size[1], texture.pitch};
    }
    const cuda::Sampler sampler = samplerOf(texture.sampling);
    if (reference != nullptr)
      bind(cu_.get<Handle>("cuModuleGetTexRef", module(), name.c_str()), resource, texel, sampler);
    return own("cuTexObjectDestroy", cu_.get<uint64_t>("cuTexObjectCreate", &resource, &sampler,
                                                       view ? &*view : nullptr));
  }

  void writeVariable(const std::string& name, const Bytes& bytes) override {
    const auto [pointer, size] = variable(name);
    if (bytes.size() > size)
      throw KernelError(
          fmt::format("'{}' holds {} bytes, and its value has {}", name, size, bytes.size()));
    cu_("cuMemcpyHtoD_v2", pointer, bytes.data(), bytes.size());
  }

  Bytes readVariable(const std::string& name) override { return download(variable(name)); }

  uint64_t addressOf(const std::string& name) override { return variable(name).first - base(); }

  void prepare(const std::string& kernel) override {
    if (!kernels_.contains(kernel))
      kernels_.emplace(kernel, cu_.get<Handle>("cuModuleGetFunction", module(), kernel.c_str()));
  }

  void launch(const std::string& kernel, const LaunchShape& shape,
              const std::vector<Bytes>& arguments) override {
    pointers_.assign(widened_.empty() ? 0 : 1, &pool_);
    for (const Bytes& argument : arguments) pointers_.push_back(argument.data());
    const auto& [grid, block, sharedBytes, isCooperative] = shape;
    if (isCooperative) {
      return cu_("cuLaunchCooperativeKernel", kernels_.at(kernel), grid[0], grid[1], grid[2],
                 block[0], block[1], block[2], sharedBytes, kDefaultStream, pointers_.data());
    }
    cu_("cuLaunchKernel", kernels_.at(kernel), grid[0], grid[1], grid[2], block[0], block[1],
        block[2], sharedBytes, kDefaultStream, pointers_.data(), nullptr);
  }

  void markTime() override {
    cu_("cuEventRecord",
        marks_.emplace_back(own("cuEventDestroy_v2", cu_.get<Handle>("cuEventCreate", 0U))),
        kDefaultStream);
  }

  std::vector<double> finish() override {
    cu_("cuCtxSynchronize");
    std::vector<double> seconds(marks_.size());
    for (size_t i = 1; i < seconds.size(); ++i)
      seconds[i] =
          seconds[i - 1] + 1e-3 * cu_.get<float>("cuEventElapsedTime", marks_[i - 1], marks_[i]);
    marks_.clear();
    return seconds;
  }

  Bytes read(const Expectation& result) override {
    if (!result.isImage) return download(buffers_.at(result.name));
    const Array& array = images_.at(result.name);
    Bytes texels(array.extent.texels() * array.format.bytes());
    for (cuda::Copy3D& copy : uploadsOf(array, texels)) {
      std::swap(copy.from, copy.to);
      cu_("cuMemcpy3D_v2", &copy);
    }
    return texels;
  }

  void write(const Expectation& which, const Bytes& bytes) override {
    if (!which.isImage)
      return cu_("cuMemcpyHtoD_v2", buffers_.at(which.name).first, bytes.data(), bytes.size());
    for (const cuda::Copy3D& copy : uploadsOf(images_.at(which.name), bytes))
      cu_("cuMemcpy3D_v2", &copy);
  }

 private:
  struct Array {
    Handle handle;
    TexelFormat format;
    Extent extent;
    /// The array of each. With one level, that is `handle`.
    std::vector<Handle> levels{};
  };

  using Range = std::pair<DevicePointer, size_t>;

  static void refuseHandle(uint32_t handle) {
    if (handle != 0) throw KernelError("CUDA chooses its own handles, and this case asks for one");
  }

  /// What the module's pointers count from.
  [[nodiscard]] DevicePointer base() const { return widened_.empty() ? 0 : pool_; }

  /// A widened module's variables are at the top of the pool.
  [[nodiscard]] uint64_t variablesAt() const {
    return (poolBytes_ - std::min(poolBytes_, program_->module().blockBytes)) / kLowestAddress *
           kLowestAddress;
  }

  /// Returns an offset in the pool.
  uint64_t take(uint64_t size) {
    constexpr uint64_t kTextureAlignment = 512;
    const uint64_t start =
        std::exchange(usedEnd_, ir::alignUp(usedEnd_ + size + 1, kTextureAlignment));
    if (usedEnd_ > variablesAt()) throw PoolError("the pool has no room; raise --pool-size");
    return start;
  }

  Range ownRangeOf(const std::string& name) {
    size_t size = 0;
    const auto pointer =
        cu_.get<DevicePointer>("cuModuleGetGlobal_v2", &size, module(), name.c_str());
    return {pointer, size};
  }

  Range variable(const std::string& name) {
    const Range own = ownRangeOf(name);
    const auto moved = moved_.find(name);
    return moved == moved_.end() ? own : Range{moved->second, own.second};
  }

  Bytes download(const Range& range) {
    Bytes bytes(range.second);
    cu_("cuMemcpyDtoH_v2", bytes.data(), range.first, range.second);
    return bytes;
  }

  /// One for each level.
  static std::vector<cuda::Copy3D> uploadsOf(const Array& array, const Bytes& texels) {
    std::vector<cuda::Copy3D> copies;
    for (uint32_t level = 0; level < array.levels.size(); ++level) {
      const auto [width, height, depth] = array.extent.sizeOfLevel(level);
      const size_t rowBytes = size_t{width} * array.format.bytes();
      copies.push_back(
          {{.type = cuda::kHostMemory,
            .host = texels.data() + array.extent.texelsBefore(level) * array.format.bytes(),
            .pitch = rowBytes,
            .rowsPerSlice = height},
           {.type = cuda::kArrayMemory, .array = array.levels[level]},
           rowBytes,
           height,
           depth});
    }
    return copies;
  }

  void bind(Handle reference, const cuda::Resource& resource, cuda::Texel texel,
            const cuda::Sampler& sampler) {
    constexpr unsigned kOverridesFormat = 1;
    cu_("cuTexRefSetFormat", reference, texel.format, texel.channels);
    if (resource.type == cuda::kArrayResource) {
      cu_("cuTexRefSetArray", reference, resource.array, kOverridesFormat);
    } else if (resource.type == cuda::kMipmapResource) {
      cu_("cuTexRefSetMipmappedArray", reference, resource.array, kOverridesFormat);
      cu_("cuTexRefSetMipmapFilterMode", reference, sampler.mipmapFilterMode);
      cu_("cuTexRefSetMipmapLevelBias", reference, sampler.levelBias);
      cu_("cuTexRefSetMipmapLevelClamp", reference, sampler.lowestLevel, sampler.highestLevel);
    } else if (resource.type == cuda::kPitchedResource) {
      const cuda::Array2D layout{resource.memory.width, resource.memory.height, texel};
      cu_("cuTexRefSetAddress2D_v3", reference, &layout, resource.memory.start,
          resource.memory.pitch);
    } else if (cu_.get<size_t>("cuTexRefSetAddress_v2", reference, resource.memory.start,
                               resource.memory.width) != 0) {
      throw KernelError("CUDA cannot start a texture at this offset");
    }
    for (int axis = 0; axis < 3; ++axis)
      cu_("cuTexRefSetAddressMode", reference, axis, sampler.addressModes[axis]);
    cu_("cuTexRefSetFilterMode", reference, sampler.filterMode);
    if (std::bit_cast<std::array<uint32_t, 4>>(sampler.border) != Sampling{}.border)
      cu_("cuTexRefSetBorderColor", reference, sampler.border.data());
    cu_("cuTexRefSetFlags", reference, sampler.flags);
  }

  /// Has `clear` call `release` on it.
  template <typename Object>
  Object own(const char* release, Object object) {
    releases_.emplace_back(release, static_cast<uint64_t>(object));
    return object;
  }

  Handle loadLinked(const std::vector<SourceFile>& units) {
    constexpr int kPtxInput = 1;
    Handle link{};
    cu_("cuLinkCreate_v2", 0U, nullptr, nullptr, &link);
    own("cuLinkDestroy", link);
    for (const SourceFile& unit : units)
      cu_("cuLinkAddData_v2", link, kPtxInput, unit.text.c_str(), unit.text.size() + 1,
          unit.name.c_str(), 0U, nullptr, nullptr);
    const void* image = nullptr;
    size_t size = 0;
    cu_("cuLinkComplete", link, &image, &size);
    return cu_.get<Handle>("cuModuleLoadData", image);
  }

  Handle module() {
    if (module_ != Handle{}) return module_;
    const std::vector<SourceFile> units =
        unitsOf(widened_.empty() ? program_->source() : SourceFile{"", widened_});
    module_ = units.size() == 1 ? cu_.get<Handle>("cuModuleLoadData", units[0].text.c_str())
                                : loadLinked(units);
    // The set-up that the head of widened text asks for.
    for (const ir::Variable& listed : program_->module().variables) {
      if (!listed.isInModuleBlock() ||
          widened_.find(fmt::format("//   {} offset ", listed.name)) == std::string::npos)
        continue;
      const auto [pointer, size] = ownRangeOf(listed.name);
      cu_("cuMemcpyDtoD_v2", moved_[listed.name] = pool_ + variablesAt() + listed.offset, pointer,
          size);
    }
    return module_;
  }

  void unload() {
    if (module_ != Handle{}) cu_.attempt("cuModuleUnload", std::exchange(module_, {}));
    kernels_.clear();
    moved_.clear();
  }

  CudaLibrary cu_;
  std::string name_;
  std::optional<Program> program_;
  /// The text that runs in place of a 32-bit module, on one pool. Empty for a 64-bit module.
  std::string widened_;
  uint64_t poolBytes_;
  DevicePointer pool_ = 0;
  uint64_t usedEnd_ = kLowestAddress;
  std::map<std::string, DevicePointer> moved_;
  Handle module_{};
  std::map<std::string, Handle> kernels_;
  std::map<std::string, Range> buffers_;
  std::map<std::string, Array> images_;
  std::vector<Handle> marks_;
  std::vector<std::pair<const char*, uint64_t>> releases_;
  std::vector<const void*> pointers_;
};

}  // namespace

std::unique_ptr<Executor> makeCudaExecutor(uint64_t poolBytes) {
  return std::make_unique<CudaExecutor>(poolBytes);
}

}  // namespace ptxvk::runtime::suite
