#include "runtime/suite/case_run.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "translator/abi/windows.h"
#include "translator/demangle.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::runtime::suite {
namespace {

/// The end of the last 32-bit buffer that has an address, or 0.
uint64_t endOfPlacedBuffers(const Case& testCase) {
  std::map<uint64_t, uint64_t> ends;
  for (const auto& [name, buffer] : testCase.buffers) {
    if (buffer.address &&
        !ends.emplace(*buffer.address, *buffer.address + buffer.contents.size).second) {
      throw KernelError(fmt::format("two buffers are at address {}", *buffer.address));
    }
  }
  uint64_t last = kLowestAddress;
  for (const auto& [start, end] : ends) {
    if (start < last || end > abi::kLargestPool)
      throw KernelError(
          fmt::format("the buffer at address {} overlaps another, or is outside any pool", start));
    last = end;
  }
  return ends.empty() ? 0 : last;
}

}  // namespace

CaseRun::CaseRun(Executor& executor, const Case& testCase)
    : executor_(executor), module_(executor.program().module()), case_(testCase) {
  createBuffers();
  createImages();
  for (const auto& [name, value] : case_.globals) executor_.writeVariable(name, pack(value).bytes);
}

void CaseRun::createBuffers() {
  const bool isWide = module_.addressSize == 64;
  if (const uint64_t end = isWide ? 0 : endOfPlacedBuffers(case_); end != 0) executor_.reserve(end);
  for (const bool isPlaced : {true, false}) {
    for (const auto& [name, buffer] : case_.buffers) {
      if (buffer.address.has_value() != isPlaced) continue;
      const uint64_t pointer = pointers_[name] = executor_.create(name, buffer);
      if (!buffer.address || !isWide) continue;
      fromCapture_.add(*buffer.address, buffer.contents.size, pointer);
      toCapture_.add(pointer, buffer.contents.size, *buffer.address);
    }
  }
  for (const auto& [name, buffer] : case_.buffers) {
    if (fromCapture_.empty() || buffer.contents.isFillOnly()) continue;
    if (Bytes bytes = buffer.contents.load(); fromCapture_.applyToWidePointers(bytes))
      write({name}, bytes);
  }
}

// Those that ask for a handle come first, so that no other takes it.
void CaseRun::createImages() {
  for (const bool hasHandle : {true, false}) {
    for (const auto& [name, image] : case_.images) {
      const auto isFixed = [](const auto& surface) { return surface.second != 0; };
      if (std::ranges::any_of(image.surfaces, isFixed) == hasHandle)
        surfaces_[name] = executor_.create(name, image, reference(name, ir::Type::SurfRef));
    }
  }
  for (const bool hasHandle : {true, false}) {
    for (const auto& [name, texture] : case_.textures) {
      if ((texture.handle != 0) == hasHandle)
        textures_[name] = executor_.create(name, texture, reference(name, ir::Type::TexRef));
    }
  }
}

const ir::Variable* CaseRun::reference(const std::string& name, ir::Type type) const {
  const auto found = std::ranges::find_if(module_.variables, [&](const ir::Variable& v) {
    return v.type == type && v.isInModuleBlock() && v.name == name;
  });
  return found == module_.variables.end() ? nullptr : &*found;
}

CaseRun::Packed CaseRun::pack(const Value& value) const {
  const uint32_t pointerBytes = module_.addressSize / 8;
  Packed whole{value.bytes, value.alignment};
  switch (value.kind) {
    case Value::Kind::Literal: fromCapture_.applyToWidePointers(whole.bytes); return whole;
    case Value::Kind::Buffer:
      return {lowBytes(pointers_.at(value.name) + value.offset, pointerBytes), pointerBytes};
    case Value::Kind::Texture: return {lowBytes(textures_.at(value.name), 8), 8};
    case Value::Kind::Surface: return {lowBytes(surfaces_.at(value.name).at(value.offset), 8), 8};
    case Value::Kind::Struct: break;
  }
  for (const Value& member : value.members) {
    const Packed packed = pack(member);
    whole.bytes.resize(ir::alignUp(whole.bytes.size(), packed.alignment));
    whole.bytes.insert(whole.bytes.end(), packed.bytes.begin(), packed.bytes.end());
    whole.alignment = std::max(whole.alignment, packed.alignment);
  }
  whole.bytes.resize(ir::alignUp(whole.bytes.size(), whole.alignment));
  return whole;
}

std::vector<Bytes> CaseRun::argumentsOf(const Launch& step) const {
  const std::vector<ir::Operand>& formals =
      module_.functions[executor_.program().kernelNamed(step.kernel)].parameters;
  if (step.arguments.size() != formals.size()) {
    throw KernelError(fmt::format("'{}' has {} parameters, and the launch gives {} arguments",
                                  readableName(step.kernel), formals.size(),
                                  step.arguments.size()));
  }
  std::vector<Bytes> arguments;
  for (size_t i = 0; i < formals.size(); ++i) {
    const ir::Variable& parameter = module_.variables[formals[i].id];
    Bytes& bytes = arguments.emplace_back(pack(step.arguments[i]).bytes);
    // A structure may be aligned to more than its members are, and so end in more padding.
    const uint64_t slack = step.arguments[i].kind == Value::Kind::Struct ? 15 : 0;
    if (bytes.size() > parameter.size() || bytes.size() + slack < parameter.size()) {
      throw KernelError(
          fmt::format("argument {} of '{}' has {} bytes, and the parameter '{}' has {}", i + 1,
                      readableName(step.kernel), bytes.size(), parameter.name, parameter.size()));
    }
    bytes.resize(parameter.size());
  }
  return arguments;
}

std::map<std::string, double> CaseRun::launch(std::span<const Launch> steps, bool isTimed) {
  // All of this comes first, so that the device does not wait for it between marks.
  std::vector<std::vector<Bytes>> arguments;
  std::set<std::string> kernels;
  for (const Launch& step : steps) {
    if (kernels.insert(step.kernel).second) announce("translating", {step.kernel});
    executor_.prepare(step.kernel);
    executor_.compile(step.kernel, step.shape, arguments.emplace_back(argumentsOf(step)));
  }
  // A mark has a cost, so repeats of a kernel share one pair.
  const auto sharesMarks = [&](size_t own, size_t other) {
    return other < steps.size() && steps[other].isTimed && steps[other].kernel == steps[own].kernel;
  };
  std::vector<std::string> timedKernels;
  for (size_t i = 0; i < steps.size(); ++i) {
    const bool isMarked = isTimed && steps[i].isTimed;
    if (isMarked && !sharesMarks(i, i - 1)) {
      timedKernels.push_back(steps[i].kernel);
      executor_.markTime();
    }
    // Launches are queued, so any of them may be the one that is running.
    if (!isTimed || i == 0) announce("running", kernels);
    executor_.launch(steps[i].kernel, steps[i].shape, arguments[i]);
    if (isMarked && !sharesMarks(i, i + 1)) executor_.markTime();
  }
  const std::vector<double> marks = executor_.finish();
  std::map<std::string, double> seconds;
  for (size_t i = 0; i < timedKernels.size(); ++i)
    seconds[timedKernels[i]] += marks[2 * i + 1] - marks[2 * i];
  return seconds;
}

void CaseRun::announce(std::string_view action, const std::set<std::string>& kernels) const {
  if (!executor_.announce) return;
  std::vector<std::string> names;
  std::ranges::transform(kernels, std::back_inserter(names), readableName);
  executor_.announce(fmt::format("{} '{}'", action, fmt::join(names, "', '")));
}

Bytes CaseRun::read(const Expectation& which) {
  return which.isVariable ? executor_.readVariable(which.name) : executor_.read(which);
}

void CaseRun::write(const Expectation& which, const Bytes& bytes) {
  which.isVariable ? executor_.writeVariable(which.name, bytes) : executor_.write(which, bytes);
}

std::vector<Bytes> CaseRun::results() {
  std::vector<Bytes> all;
  for (const Expectation& expected : case_.expectations) {
    Bytes& bytes = all.emplace_back(read(expected));
    const uint64_t wanted =
        !expected.reference ? bytes.size()
        : expected.hasWideReference
            ? expected.reference->size / sizeof(double) * ir::sizeOf(expected.type)
            : expected.reference->size;
    if (wanted != bytes.size()) {
      throw KernelError(fmt::format("'{}' holds {} bytes, and its reference {}", expected.name,
                                    bytes.size(), wanted));
    }
    if (!expected.isImage) toCapture_.applyToWidePointers(bytes);
  }
  return all;
}

}  // namespace ptxvk::runtime::suite
