#include "runtime/cuda/driver/recorder.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/cuda/driver/memory.h"
#include "runtime/cuda/driver/modules.h"
#include "runtime/cuda/driver/textures.h"
#include "runtime/cuda/log.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::cuda {
namespace {

namespace suite = runtime::suite;
using runtime::Bytes;

suite::Contents contentsOf(Bytes bytes) {
  suite::Contents contents{bytes.size()};
  contents.first = std::move(bytes);
  return contents;
}

std::string nameOf(const Block& block) { return fmt::format("at_{:x}", block.start); }

/// The device's state before a launch, and then what the launch changed.
class Snapshot {
 public:
  /// `launch` is a case in which only the name and the launch are filled in.
  Snapshot(Gpu& gpu, runtime::Module& module, const Manifest& manifest, suite::Case launch,
           Recorder::Memory earlier)
      : gpu_(gpu), module_(module), case_(std::move(launch)), earlier_(std::move(earlier)) {
    for (const auto& entry : gpu.deviceBlocks) addBlock(entry.second);
    // The host memory that a 32-bit kernel can reach is already among the device's blocks.
    for (const auto& entry : gpu.hostBlocks) {
      if (kAddressSize == 64 && entry.second.memory != nullptr) addBlock(entry.second);
    }
    for (const auto& entry : gpu.objects) addIfArray(*entry.second);
    for (const auto& entry : gpu.objects) addIfTexture(*entry.second);
    for (const auto& entry : gpu.imageObjects) addIfTexture(*entry.second);
    for (const Manifest::Field& field : manifest.variables) {
      // The addresses in an initialiser are set anew wherever the module is loaded.
      if (module.variable(field.name).relocations.empty())
        case_.globals[field.name] = {.bytes = module.readVariable(field.name)};
    }
  }

  /// Returns the case as it is before the launch. Every buffer is listed as a result, without an
  /// expected value.
  const suite::Case& unfinished() {
    for (const auto& entry : case_.buffers) case_.expectations.push_back({.name = entry.first});
    return case_;
  }

  const suite::Case& finish() {
    case_.expectations.clear();
    for (const Block* block : blocks_) {
      suite::Buffer& buffer = case_.buffers.at(nameOf(*block));
      std::optional<Bytes> after = readIfChanged(*block, buffer.contents.first);
      if (!after) continue;
      buffer.type = suite::guessType(*after);
      // A variable's block exists only so that pointers to it work. The variable itself is checked
      // below.
      if (block->owned != nullptr || block->kind == Block::Kind::Mapped)
        expect({.name = nameOf(*block)}, std::move(*after));
    }
    for (const runtime::Image* image : images_) {
      const std::string name = imageNames_.at(&image->storage());
      if (Bytes after = image->read(); after != case_.images.at(name).contents.first)
        expect({.name = name, .isImage = true}, std::move(after));
    }
    for (const auto& [name, before] : case_.globals) {
      Bytes after = module_.readVariable(name);
      const ir::Type type = suite::guessType(after);
      if (after != before.bytes)
        expect({.name = name, .isVariable = true, .type = type}, std::move(after));
    }
    // If the launch changed nothing, the case checks that every buffer stays the same.
    if (case_.expectations.empty()) {
      for (const auto& [name, buffer] : case_.buffers)
        expect({.name = name}, buffer.contents.first);
    }
    return case_;
  }

  /// The blocks as they were before the launch. Most will be the same before the next.
  Recorder::Memory takeMemory() && {
    Recorder::Memory memory;
    for (const Block* block : blocks_) {
      suite::Buffer& buffer = case_.buffers.at(nameOf(*block));
      memory[block->id] = {std::move(buffer.contents.first), typesBefore_.at(block)};
    }
    return memory;
  }

 private:
  [[nodiscard]] std::optional<Bytes> readIfChanged(const Block& block, const Bytes& known) const {
    return gpu_.runtime.queue().readIfChanged(regionIn(block, block.start, block.size), known);
  }

  void expect(suite::Expectation result, Bytes bytes) {
    result.reference = contentsOf(std::move(bytes));
    case_.expectations.push_back(std::move(result));
  }

  void addBlock(const Block& block) {
    blocks_.push_back(&block);
    const bool isNew = !earlier_.contains(block.id);
    auto& [bytes, type] = earlier_[block.id];
    bytes.resize(block.size);
    std::optional<Bytes> changed = readIfChanged(block, bytes);
    if (changed) bytes = std::move(*changed);
    if (changed || isNew) type = suite::guessType(bytes);
    typesBefore_[&block] = type;
    case_.buffers[nameOf(block)] = {type, contentsOf(std::move(bytes)), block.start};
  }

  void addIfArray(const Object& object) {
    if (const auto* array = dynamic_cast<const Array*>(&object); array != nullptr && !array->level)
      addImage(*array->image);
    if (const auto* mipmap = dynamic_cast<const MipmappedArray*>(&object)) addImage(*mipmap->image);
  }

  void addImage(const runtime::Image& image) {
    images_.push_back(&image);
    const std::string& name = imageNames_[&image.storage()] =
        fmt::format("image{}", images_.size());
    case_.images[name] = {image.format(), image.extent(), contentsOf(image.read()),
                          image.surfaces()};
  }

  void addIfTexture(const Object& object) {
    if (const auto* owner = dynamic_cast<const TextureObject*>(&object))
      addTexture(*owner->texture);
    if (const auto* owner = dynamic_cast<const TextureReference*>(&object);
        owner != nullptr && owner->texture)
      addTexture(*owner->texture);
  }

  void addTexture(const runtime::Texture& texture) {
    const runtime::Texture::Origin& origin = texture.origin();
    // A program may free what a texture views, as long as no kernel reads it.
    const bool viewsImage = origin.image != nullptr;
    if (viewsImage && !imageNames_.contains(origin.image)) return;
    suite::Texture saved{viewsImage ? imageNames_.at(origin.image) : "",
                         viewsImage,
                         origin.sampling,
                         0,
                         origin.format,
                         origin.extent,
                         origin.pitch,
                         static_cast<uint32_t>(texture.handle())};
    if (!saved.viewsImage) {
      const Block* block = reachableBlockAt(gpu_, static_cast<DevicePointer>(origin.start));
      const uint64_t bytes = uint64_t{origin.extent.size[1] - 1} * origin.pitch +
                             uint64_t{origin.extent.size[0]} * origin.format.bytes();
      if (block == nullptr || bytes == 0 || origin.start + bytes > block->start + block->size)
        return;
      saved.source = nameOf(*block);
      saved.offset = origin.start - block->start;
    }
    case_.textures[fmt::format("texture{}", saved.handle)] = saved;
  }

  Gpu& gpu_;
  runtime::Module& module_;
  suite::Case case_;
  Recorder::Memory earlier_;
  std::vector<const Block*> blocks_;
  std::map<const Block*, ir::Type> typesBefore_;
  std::vector<const runtime::Image*> images_;
  std::map<const vulkan::Image*, std::string> imageNames_;
};

}  // namespace

bool Recorder::wants(std::string_view kernel) {
  ++launchCount_;
  const bool isWanted = !settings_.folder.empty() && launchCount_ >= settings_.first &&
                        launchCount_ <= settings_.last &&
                        kernel.find(settings_.kernel) != std::string_view::npos;
  if (!isWanted && !capture_ && !passedOver_.contains(kernel)) passedOver_.emplace(kernel);
  return isWanted;
}

void Recorder::reportIfEmpty() const noexcept try {
  if (capture_ || settings_.folder.empty()) return;
  logProblem(launchCount_ == 0 ? "nothing was captured, because the program launched no kernel"
                               : fmt::format("nothing was captured, because no launch matches the "
                                             "filter; the program made {}, of: {}",
                                             launchCount_, fmt::join(passedOver_, ", ")));
} catch (...) {
  resultOfException("exit");
}

void Recorder::record(Call& call, Function& function, const runtime::LaunchShape& shape,
                      std::span<const uint8_t> arguments, const std::function<void()>& launch) {
  const uint64_t number = launchCount_;
  // The reads below wait without releasing the lock, so let all queued work, including host
  // functions, finish first.
  while (call.queue().progress() != call.queue().mark()) call.waitForAll();
  const Manifest& manifest = function.kernel(call).manifest();
  suite::Case saved{suite::caseNameFor(number, function.name)};
  suite::Launch& step = saved.launches.emplace_back(suite::Launch{function.name, shape});
  for (const Manifest::Field& parameter : manifest.parameters) {
    const std::span<const uint8_t> bytes = arguments.subspan(static_cast<size_t>(parameter.offset),
                                                             static_cast<size_t>(parameter.size));
    step.arguments.push_back({.bytes = {bytes.begin(), bytes.end()}});
  }
  const auto write = [&](auto stage, const suite::Case& testCase) {
    if (settings_.folder.empty()) return;
    try {
      suite::Capture& capture = capture_ ? *capture_ : capture_.emplace(settings_.folder);
      (capture.*stage)(testCase, function.module->code->program().source().text);
    } catch (const runtime::InputError& error) {
      logProblem(fmt::format("the capture stops at launch {}: {}", number, error.what()));
      settings_.folder.clear();
    }
  };
  Snapshot snapshot(call.gpu(), *function.module->code, manifest, std::move(saved),
                    std::exchange(memory_, {}));
  write(&suite::Capture::begin, snapshot.unfinished());
  launch();
  write(&suite::Capture::add, snapshot.finish());
  memory_ = number < settings_.last ? std::move(snapshot).takeMemory() : Memory{};
}

}  // namespace ptxvk::cuda
