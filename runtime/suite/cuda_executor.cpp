#include "runtime/suite/cuda_executor.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "runtime/cuda/driver_api.h"
#include "runtime/error.h"
#include "translator/ir/module.h"

namespace ptxvk::runtime::suite {
namespace {

using cuda::DevicePointer;
using cuda::Handle;

constexpr Handle kDefaultStream{};

class Driver {
 public:
  // It is never closed, since it runs threads of its own.
  Driver() : library_(dlopen("libcuda.so.1", RTLD_NOW)) {
    if (library_ == nullptr)
      throw InputError(fmt::format("the device 'cuda' needs NVIDIA's driver: {}", dlerror()));
  }

  /// Each argument must have its parameter's width. Returns CUDA's result.
  template <typename... Arguments>
  int attempt(const char* name, Arguments... arguments) {
    void*& function = functions_[name];
    if (function == nullptr) function = dlsym(library_, name);
    if (function == nullptr) throw InputError(fmt::format("the CUDA driver lacks {}", name));
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

  template <typename... Arguments>
  void operator()(const char* name, Arguments... arguments) {
    const int result = attempt(name, arguments...);
    if (result == 0) return;
    const char* meaning = nullptr;
    attempt("cuGetErrorString", result, &meaning);
    throw InputError(fmt::format("{} failed: {} ({})", name,
                                 meaning == nullptr ? "unknown error" : meaning, result));
  }

  /// For a function whose first parameter receives its result.
  template <typename Result, typename... Arguments>
  Result get(const char* name, Arguments... arguments) {
    Result result{};
    (*this)(name, &result, arguments...);
    return result;
  }

 private:
  void* library_;
  std::unordered_map<std::string_view, void*> functions_;
};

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
               (sampling.hasNormalizedCoordinates ? cuda::kNormalizedCoordinates : 0U)};
  for (size_t axis = 0; axis < 3; ++axis)
    sampler.addressModes[axis] = static_cast<int>(
        std::ranges::find(kModes, sampling.addressModes[axis]) - std::begin(kModes));
  return sampler;
}

class CudaExecutor : public Executor {
 public:
  CudaExecutor() {
    cu_("cuInit", 0U);
    cu_("cuCtxSetCurrent", cu_.get<Handle>("cuDevicePrimaryCtxRetain", 0));
    std::array<char, 256> name{};
    cu_("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), 0);
    name_ = fmt::format("CUDA on {}", name.data());
  }

  CudaExecutor(const CudaExecutor&) = delete;
  CudaExecutor& operator=(const CudaExecutor&) = delete;
  ~CudaExecutor() override { cu_.attempt("cuDevicePrimaryCtxRelease_v2", 0); }

  [[nodiscard]] std::string deviceName() const override { return name_; }

  void load(Program program) override {
    unload();
    if (program_.emplace(std::move(program)).module().addressSize == 64) return;
    throw KernelError(
        "CUDA runs no 32-bit module; 'bench' takes a case NAME-64 in place of NAME-32");
  }

  [[nodiscard]] const Program& program() const override { return *program_; }

  void clear() override {
    cu_.attempt("cuCtxSynchronize");
    for (; !releases_.empty(); releases_.pop_back())
      cu_.attempt(releases_.back().first, releases_.back().second);
    marks_.clear();
    buffers_.clear();
    images_.clear();
    if (program_ && program_->module().blockBytes != 0) unload();
  }

  uint64_t create(const std::string& name, const Buffer& buffer) override {
    const Contents& contents = buffer.contents;
    const auto size = static_cast<size_t>(contents.size);
    const DevicePointer pointer =
        own("cuMemFree_v2", cu_.get<DevicePointer>("cuMemAlloc_v2", std::max<size_t>(size, 1)));
    contents.isFillOnly() ? cu_("cuMemsetD8_v2", pointer, contents.fill, size)
                          : cu_("cuMemcpyHtoD_v2", pointer, contents.load().data(), size);
    buffers_[name] = {pointer, size};
    return pointer;
  }

  uint64_t create(const std::string& name, const Image& image,
                  const ir::Variable* reference) override {
    constexpr unsigned kIsSurface = 2;
    const auto [width, height, depth] = image.extent.size;
    const cuda::Array3D layout{width, image.extent.dimensions > 1 ? height : 0,
                               image.extent.dimensions > 2 ? depth : 0, texelOf(image.format),
                               kIsSurface};
    const Array& array =
        images_[name] = {own("cuArrayDestroy", cu_.get<Handle>("cuArray3DCreate_v2", &layout)),
                         image.format, image.extent};
    Bytes texels = image.contents.load();
    const cuda::Copy3D upload = copyOf(array, texels);
    cu_("cuMemcpy3D_v2", &upload);
    if (reference != nullptr)
      cu_("cuSurfRefSetArray", cu_.get<Handle>("cuModuleGetSurfRef", module(), name.c_str()),
          array.handle, 0U);
    cuda::Resource resource{cuda::kArrayResource};
    resource.array = array.handle;
    return own("cuSurfObjectDestroy", cu_.get<uint64_t>("cuSurfObjectCreate", &resource));
  }

  uint64_t create(const std::string& name, const Texture& texture,
                  const ir::Variable* reference) override {
    cuda::Resource resource{cuda::kArrayResource};
    const cuda::Texel texel =
        texelOf(texture.viewsImage ? images_.at(texture.source).format : texture.format);
    if (texture.viewsImage) {
      resource.array = images_.at(texture.source).handle;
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
    return own("cuTexObjectDestroy",
               cu_.get<uint64_t>("cuTexObjectCreate", &resource, &sampler, nullptr));
  }

  void writeVariable(const std::string& name, const Bytes& bytes) override {
    size_t size = 0;
    const auto pointer =
        cu_.get<DevicePointer>("cuModuleGetGlobal_v2", &size, module(), name.c_str());
    if (bytes.size() > size)
      throw KernelError(
          fmt::format("'{}' holds {} bytes, and its value has {}", name, size, bytes.size()));
    cu_("cuMemcpyHtoD_v2", pointer, bytes.data(), bytes.size());
  }

  void prepare(const std::string& kernel) override {
    if (!kernels_.contains(kernel))
      kernels_.emplace(kernel, cu_.get<Handle>("cuModuleGetFunction", module(), kernel.c_str()));
  }

  void launch(const std::string& kernel, const LaunchShape& shape,
              const std::vector<Bytes>& arguments) override {
    pointers_.clear();
    for (const Bytes& argument : arguments) pointers_.push_back(argument.data());
    const auto& [grid, block, sharedBytes] = shape;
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
    Bytes bytes;
    if (result.isImage) {
      cuda::Copy3D download = copyOf(images_.at(result.name), bytes);
      std::swap(download.from, download.to);
      cu_("cuMemcpy3D_v2", &download);
    } else {
      const auto [pointer, size] = buffers_.at(result.name);
      bytes.resize(size);
      cu_("cuMemcpyDtoH_v2", bytes.data(), pointer, size);
    }
    return bytes;
  }

 private:
  struct Array {
    Handle handle;
    TexelFormat format;
    Extent extent;
  };

  /// From `texels`, which it gives the array's size.
  static cuda::Copy3D copyOf(const Array& array, Bytes& texels) {
    const auto [width, height, depth] = array.extent.size;
    const size_t rowBytes = size_t{width} * array.format.bytes();
    texels.resize(rowBytes * height * depth);
    return {{.type = cuda::kHostMemory,
             .host = texels.data(),
             .pitch = rowBytes,
             .rowsPerSlice = height},
            {.type = cuda::kArrayMemory, .array = array.handle},
            rowBytes,
            height,
            depth};
  }

  void bind(Handle reference, const cuda::Resource& resource, cuda::Texel texel,
            const cuda::Sampler& sampler) {
    constexpr unsigned kOverridesFormat = 1;
    cu_("cuTexRefSetFormat", reference, texel.format, texel.channels);
    if (resource.type == cuda::kArrayResource) {
      cu_("cuTexRefSetArray", reference, resource.array, kOverridesFormat);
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
    cu_("cuTexRefSetFlags", reference, sampler.flags);
  }

  /// Has `clear` call `release` on it.
  template <typename Object>
  Object own(const char* release, Object object) {
    releases_.emplace_back(release, static_cast<uint64_t>(object));
    return object;
  }

  Handle module() {
    if (module_ == Handle{})
      module_ = cu_.get<Handle>("cuModuleLoadData", program_->source().text.c_str());
    return module_;
  }

  void unload() {
    if (module_ != Handle{}) cu_.attempt("cuModuleUnload", std::exchange(module_, {}));
    kernels_.clear();
  }

  Driver cu_;
  std::string name_;
  std::optional<Program> program_;
  Handle module_{};
  std::map<std::string, Handle> kernels_;
  std::map<std::string, std::pair<DevicePointer, size_t>> buffers_;
  std::map<std::string, Array> images_;
  std::vector<Handle> marks_;
  std::vector<std::pair<const char*, uint64_t>> releases_;
  std::vector<const void*> pointers_;
};

}  // namespace

std::unique_ptr<Executor> makeCudaExecutor() { return std::make_unique<CudaExecutor>(); }

}  // namespace ptxvk::runtime::suite
