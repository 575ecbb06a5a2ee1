#include "tools/compare/reference/executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>

#include "runtime/core/error.h"
#include "tools/compare/reference/formats.h"
#include "tools/compare/reference/grid.h"
#include "tools/compare/reference/thread.h"
#include "translator/demangle.h"
#include "translator/limits.h"

namespace ptxvk::reference {
namespace {

namespace suite = runtime::suite;
using ir::Type;
using runtime::Bytes;
using runtime::KernelError;

Bytes initialValueOf(const ir::Module& module, const ir::Variable& variable,
                     const std::vector<uint64_t>& addresses) {
  Bytes value = variable.initial;
  value.resize(variable.size());
  const bool isDemoted = module.mapsF64ToF32 && variable.type == Type::F64;
  for (size_t at = 0; isDemoted && at + sizeof(double) <= value.size(); at += sizeof(double)) {
    double wide = 0;
    std::memcpy(&wide, &value[at], sizeof(wide));
    const uint64_t bits = encode(wide, Type::F32);
    std::memcpy(&value[at], &bits, sizeof(bits));
  }
  for (const ir::Relocation& relocation : variable.relocations) {
    const ir::Operand& target = relocation.target;
    relocation.write(target.isVariable() ? addresses[target.id] + target.value
                                         : ir::addressOfFunction(target.id),
                     value);
  }
  return value;
}

void checkShape(const runtime::LaunchShape& shape, const Program& program) {
  const ir::Function& kernel = *program.entry->function;
  const auto require = [&](std::string_view what, uint64_t value, uint64_t least, uint64_t most) {
    if (value >= least && value <= most) return;
    throw KernelError(fmt::format("cannot launch '{}': {} is {}, and must be from {} to {}",
                                  readableName(kernel.name), what, value, least, most));
  };
  for (size_t axis = 0; axis < 3; ++axis) {
    require("a size of the grid", shape.grid[axis], 1, axis == 0 ? INT32_MAX : 65535);
    require("a size of the block", shape.block[axis], 1, 1024);
  }
  require("the number of threads in a block", shape.threadsPerBlock(), 1, 1024);
  require("its shared memory in bytes", program.sharedBytes + shape.dynamicSharedBytes, 0,
          limits::kSharedBytes);
  for (const ir::Tuning& tuning : kernel.tuning) {
    uint64_t threads = 1;
    for (size_t axis = 0; axis < 3; ++axis) {
      const uint64_t size = axis < tuning.values.size() ? tuning.values[axis] : 1;
      threads *= size;
      if (tuning.name.ends_with("reqntid"))
        require("under .reqntid, a size of the block", shape.block[axis], size, size);
    }
    if (tuning.name.ends_with("maxntid"))
      require("under .maxntid, the number of threads in a block", shape.threadsPerBlock(), 1,
              threads);
  }
}

void checkTexels(runtime::TexelFormat format, runtime::Extent extent) {
  constexpr ir::TypeSet kTypes{Type::U8,  Type::S8,  Type::U16, Type::S16,
                               Type::U32, Type::S32, Type::F16, Type::F32};
  if (!kTypes.has(format.type) || !std::has_single_bit(format.channels) || format.channels > 4) {
    throw KernelError(fmt::format("a texel cannot be {} channels of {}", format.channels,
                                  ir::nameOf(format.type)));
  }
  const auto [width, height, depth] = extent.size;
  const Int128 bytes = Int128{width} * height * depth * format.bytes();
  if (bytes == 0 || bytes > UINT32_MAX)
    throw KernelError(
        fmt::format("an image cannot be {} by {} by {} texels", width, height, depth));
}

void checkSampling(const View& view) {
  const Type type = view.sampling.view.of(view.format).type;
  const bool blendsLevels =
      view.sampling.view.of(view.extent).levels > 1 && view.sampling.blendsLevels;
  const bool readsFloats =
      ir::isFloat(type) || (view.sampling.readsNormalized && ir::widthOf(type) < 32);
  if ((view.sampling.filtersLinearly || blendsLevels) && !readsFloats) {
    throw KernelError(
        "linear filtering needs floats, or 8- or 16-bit integers that are read as normalized");
  }
}

class Interpreter : public suite::Executor {
 public:
  explicit Interpreter(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] std::string deviceName() const override { return "reference"; }
  [[nodiscard]] const runtime::Program& program() const override { return *program_; }

  void load(runtime::Program program) override {
    kernels_.clear();
    device_.reset();
    const ir::Module& module = program_.emplace(std::move(program)).module();
    GlobalMemory memory(module.addressSize);
    addresses_.clear();
    for (const ir::Variable& variable : module.variables) {
      const bool isConstant = variable.space == ir::Space::Const;
      addresses_.push_back(
          variable.isInModuleBlock()
              ? memory.allocateVariable(variable.size(), variable.alignment, isConstant)
              : 0);
      if (variable.isInModuleBlock())
        memory.find(addresses_.back(), 0).region->name =
            fmt::format("the variable '{}'", readableName(variable.name));
    }
    device_ =
        std::make_unique<Device>(Device{module, program_->source(), settings_, std::move(memory)});
    buffers_.clear();
    clear();
  }

  void clear() override {
    marks_.clear();
    if (device_ == nullptr) return;
    for (const auto& [name, address] : std::exchange(buffers_, {}))
      device_->memory.release(address);
    images_.clear();
    device_->views.clear();
    // Such a race fails each case that has it.
    std::erase_if(device_->warned,
                  [](const auto& place) { return place.second == Warning::RaceBetweenWarps; });
    for (ir::VariableId id = 0; id < addresses_.size(); ++id) {
      const ir::Variable& variable = device_->module.variables[id];
      if (variable.isInModuleBlock())
        bytesAt(addresses_[id]) = initialValueOf(device_->module, variable, addresses_);
    }
  }

  uint64_t create(const std::string& name, const suite::Buffer& buffer) override {
    const uint64_t address = allocate(buffer);
    buffers_[name] = address;
    Region& region = *device_->memory.find(address, 0).region;
    region.name = fmt::format("the buffer '{}'", name);
    region.bytes = buffer.contents.load();
    return address;
  }

  suite::Surfaces create(const std::string& name, const suite::Image& image,
                         const ir::Variable* reference) override {
    checkTexels(image.format, image.extent);
    image.extent.check();
    Image& created = images_[name];
    created.texels.bytes.resize(image.extent.texels() * image.format.bytes());
    created.view = {image.format, image.extent, {}, {&created.texels}, 0, true};
    write({.name = name, .isImage = true}, image.contents.load());
    std::map<uint32_t, uint32_t> wanted = image.surfaces;
    if (reference != nullptr) wanted.try_emplace(0, 0);
    suite::Surfaces surfaces;
    for (const auto& [level, handle] : wanted) {
      View view = created.view;
      view.sampling.view = {.firstLevel = level, .levels = 1};
      surfaces[level] = bind(view, handle, level == 0 ? reference : nullptr);
    }
    return surfaces;
  }

  uint64_t create(const std::string& name, const suite::Texture& texture,
                  const ir::Variable* reference) override {
    View view = texture.viewsImage ? images_.at(texture.source).view : linearView(name, texture);
    view.sampling = texture.sampling;
    view.isSurface = false;
    checkSampling(view);
    return bind(view, texture.handle, reference);
  }

  uint64_t addressOf(const std::string& variable) override {
    for (ir::VariableId id = 0; id < addresses_.size(); ++id) {
      if (addresses_[id] != 0 && device_->module.variables[id].name == variable)
        return addresses_[id];
    }
    throw KernelError(
        fmt::format("{} has no global or constant variable '{}'", device_->source.name, variable));
  }

  Bytes readVariable(const std::string& name) override { return bytesAt(addressOf(name)); }

  void writeVariable(const std::string& name, const Bytes& bytes) override {
    Bytes& value = bytesAt(addressOf(name));
    if (bytes.size() > value.size())
      throw KernelError(fmt::format("'{}' holds {} bytes, and its value has {}", name, value.size(),
                                    bytes.size()));
    std::ranges::copy(bytes, value.begin());
  }

  void prepare(const std::string& kernel) override {
    for (const ir::VariableId id : prepared(kernel).references) {
      if (std::ranges::any_of(bytesAt(addresses_[id]), [](uint8_t byte) { return byte != 0; }))
        continue;
      const ir::Variable& variable = device_->module.variables[id];
      throw KernelError(fmt::format("'{}' uses the .{} '{}'; give the case {} of that name",
                                    readableName(kernel), ir::nameOf(variable.type), variable.name,
                                    variable.type == Type::TexRef ? "a texture" : "an image"));
    }
  }

  void launch(const std::string& kernel, const runtime::LaunchShape& shape,
              const std::vector<Bytes>& arguments) override {
    const Program& steps = prepared(kernel);
    checkShape(shape, steps);
    Launch running{
        *device_, steps, shape, {.bytes = Bytes(steps.parameterBytes), .isConstant = true}};
    for (size_t i = 0; i < arguments.size(); ++i)
      std::ranges::copy(arguments[i], running.parameters.bytes.data() + steps.parameterOffsets[i]);
    runGrid(running);
  }

  void markTime() override {
    const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
    marks_.push_back(now.count());
  }

  std::vector<double> finish() override { return std::exchange(marks_, {}); }

  Bytes read(const suite::Expectation& result) override { return bytesOf(result); }

  void write(const suite::Expectation& which, const Bytes& bytes) override {
    Bytes& held = bytesOf(which);
    if (bytes.size() != held.size())
      throw KernelError(fmt::format("'{}' holds {} bytes, and was given {}", which.name,
                                    held.size(), bytes.size()));
    held = bytes;
  }

 private:
  struct Image {
    Region texels;
    View view;
  };

  uint64_t allocate(const suite::Buffer& buffer) {
    if (!buffer.address || device_->module.addressSize == 64)
      return device_->memory.allocateBuffer(buffer.contents.size);
    device_->memory.allocateAt(*buffer.address, buffer.contents.size);
    return *buffer.address;
  }

  /// The whole of the buffer or variable that starts there.
  Bytes& bytesAt(uint64_t address) { return device_->memory.find(address, 0).region->bytes; }

  Bytes& bytesOf(const suite::Expectation& which) {
    return which.isImage ? images_.at(which.name).texels.bytes : bytesAt(buffers_.at(which.name));
  }

  View linearView(const std::string& name, const suite::Texture& texture) {
    checkTexels(texture.format, texture.extent);
    const auto [width, height, depth] = texture.extent.size;
    const uint64_t rows = uint64_t{height} * depth;
    const uint64_t rowBytes = uint64_t{width} * texture.format.bytes();
    if (rows > 1 && texture.pitch < rowBytes)
      throw KernelError("a texture's pitch must be at least a row");
    Region* buffer = device_->memory.find(buffers_.at(texture.source), 0).region;
    if (Int128{texture.offset} + Int128{rows - 1} * texture.pitch + rowBytes > buffer->bytes.size())
      throw KernelError(
          fmt::format("the texture '{}' runs past the end of '{}'", name, texture.source));
    return {texture.format, texture.extent, {}, {buffer, texture.offset}, texture.pitch};
  }

  uint64_t bind(const View& view, uint64_t wanted, const ir::Variable* reference) {
    uint64_t handle = std::max<uint64_t>(wanted, 1);
    while (wanted == 0 && device_->views.contains(handle)) ++handle;
    if (!device_->views.emplace(handle, view).second)
      throw KernelError(fmt::format("the handle {} is taken", handle));
    if (reference != nullptr)
      std::memcpy(bytesAt(addressOf(reference->name)).data(), &handle, sizeof(handle));
    return handle;
  }

  const Program& prepared(const std::string& kernel) {
    std::unique_ptr<Program>& steps = kernels_[kernel];
    if (steps == nullptr)
      steps = flattenKernel(device_->module, device_->source, program_->kernelNamed(kernel),
                            addresses_);
    return *steps;
  }

  Settings settings_;
  std::optional<runtime::Program> program_;
  std::unique_ptr<Device> device_;
  /// Of each global or constant variable, and 0 for the others.
  std::vector<uint64_t> addresses_;
  std::map<std::string, std::unique_ptr<Program>> kernels_;
  std::map<std::string, uint64_t> buffers_;
  std::map<std::string, Image> images_;
  std::vector<double> marks_;
};

}  // namespace

std::unique_ptr<suite::Executor> makeExecutor(const Settings& settings) {
  return std::make_unique<Interpreter>(settings);
}

}  // namespace ptxvk::reference
