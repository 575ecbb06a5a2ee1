#include "runtime/suite/runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/error.h"
#include "runtime/inputs.h"
#include "runtime/suite/executor.h"
#include "translator/ir/module.h"

namespace ptxvk::runtime::suite {
namespace {

struct Packed {
  Bytes bytes;
  uint32_t alignment = 1;
};

Packed packInteger(uint64_t value, uint32_t size) {
  const std::span<const uint8_t> bytes = bytesOf(std::span<const uint64_t>(&value, 1)).first(size);
  return {{bytes.begin(), bytes.end()}, size};
}

class CaseRun {
 public:
  CaseRun(Executor& executor, const Case& testCase)
      : executor_(executor), module_(executor.program().module()), case_(testCase) {}

  Outcome run(Timing timing) {
    createResources();
    for (const auto& [name, value] : case_.globals)
      executor_.writeVariable(name, pack(value).bytes);
    Outcome outcome;
    const std::vector<std::string> timedKernels = launchAll(timing);
    const std::vector<double> marks = executor_.finish();
    for (size_t i = 0; i < timedKernels.size(); ++i)
      outcome.seconds[timedKernels[i]] += marks[2 * i + 1] - marks[2 * i];
    for (const Expectation& expected : case_.expectations)
      outcome.results.push_back(executor_.read(expected));
    return outcome;
  }

 private:
  void createResources() {
    for (const auto& [name, buffer] : case_.buffers)
      pointers_[name] = executor_.create(name, buffer);
    for (const auto& [name, image] : case_.images)
      surfaces_[name] = executor_.create(name, image, reference(name, ir::Type::SurfRef));
    for (const auto& [name, texture] : case_.textures)
      textures_[name] = executor_.create(name, texture, reference(name, ir::Type::TexRef));
  }

  [[nodiscard]] const ir::Variable* reference(const std::string& name, ir::Type type) const {
    const auto found = std::ranges::find_if(module_.variables, [&](const ir::Variable& v) {
      return v.type == type && v.isInModuleBlock() && v.name == name;
    });
    return found == module_.variables.end() ? nullptr : &*found;
  }

  [[nodiscard]] Packed pack(const Value& value) const {
    switch (value.kind) {
      case Value::Kind::Literal: return {value.bytes, value.alignment};
      case Value::Kind::Buffer:
        return packInteger(pointers_.at(value.name) + value.offset, module_.addressSize / 8);
      case Value::Kind::Texture: return packInteger(textures_.at(value.name), 8);
      case Value::Kind::Surface: return packInteger(surfaces_.at(value.name), 8);
      case Value::Kind::Struct: break;
    }
    Packed whole;
    for (const Value& member : value.members) {
      const Packed packed = pack(member);
      whole.bytes.resize(ir::alignUp(whole.bytes.size(), packed.alignment));
      whole.bytes.insert(whole.bytes.end(), packed.bytes.begin(), packed.bytes.end());
      whole.alignment = std::max(whole.alignment, packed.alignment);
    }
    whole.bytes.resize(ir::alignUp(whole.bytes.size(), whole.alignment));
    return whole;
  }

  [[nodiscard]] std::vector<Bytes> argumentsOf(const Launch& step) const {
    const std::vector<ir::Operand>& formals =
        module_.functions[executor_.program().kernelNamed(step.kernel)].parameters;
    if (step.arguments.size() != formals.size()) {
      throw KernelError(fmt::format("'{}' has {} parameters, and the launch gives {} arguments",
                                    step.kernel, formals.size(), step.arguments.size()));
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
                        step.kernel, bytes.size(), parameter.name, parameter.size()));
      }
      bytes.resize(parameter.size());
    }
    return arguments;
  }

  /// Returns the kernel between each pair of marks.
  std::vector<std::string> launchAll(Timing timing) {
    const std::vector<Launch>& steps = case_.launches;
    // All of this comes first, so that the device does not wait for it between marks.
    std::vector<std::vector<Bytes>> arguments;
    for (const Launch& step : steps) {
      executor_.prepare(step.kernel);
      arguments.push_back(argumentsOf(step));
    }
    // A mark has a cost, so repeats of a kernel share one pair.
    const auto sharesMarks = [&](size_t own, size_t other) {
      return other < steps.size() && steps[other].isTimed &&
             steps[other].kernel == steps[own].kernel;
    };
    std::vector<std::string> timedKernels;
    for (size_t i = 0; i < steps.size(); ++i) {
      const bool isTimed = timing == Timing::On && steps[i].isTimed;
      if (isTimed && !sharesMarks(i, i - 1)) {
        timedKernels.push_back(steps[i].kernel);
        executor_.markTime();
      }
      executor_.launch(steps[i].kernel, steps[i].shape, arguments[i]);
      if (isTimed && !sharesMarks(i, i + 1)) executor_.markTime();
    }
    return timedKernels;
  }

  Executor& executor_;
  const ir::Module& module_;
  const Case& case_;
  std::map<std::string, uint64_t> pointers_;
  std::map<std::string, uint64_t> surfaces_;
  std::map<std::string, uint64_t> textures_;
};

/// The first module that has the case's first kernel. If none has, the last one will say so.
Program programFor(const Case& testCase, Input& input) {
  for (size_t i = 0;; ++i) {
    Program program(std::move(input.modules[i].source));
    if (i + 1 == input.modules.size() || testCase.launches.empty() ||
        program.hasKernel(testCase.launches[0].kernel))
      return program;
  }
}

}  // namespace

Runner::Runner(const Options& options) : executor_(makeExecutor(options)) {}

Runner::Runner(std::unique_ptr<Executor> executor) : executor_(std::move(executor)) {}

Runner::~Runner() = default;

std::string Runner::deviceName() const { return executor_->deviceName(); }

void Runner::load(const Case& testCase) {
  if (testCase.module == modulePath_) return;
  modulePath_.clear();
  Input input = readInput(testCase.module);
  executor_->load(programFor(testCase, input));
  // The next case may mean another module of a binary.
  if (input.modules.size() == 1) modulePath_ = testCase.module;
}

Outcome Runner::run(const Case& testCase, Timing timing) {
  Outcome outcome;
  try {
    load(testCase);
    outcome = CaseRun(*executor_, testCase).run(timing);
  } catch (const std::runtime_error& error) {
    outcome.error = error.what();
  }
  executor_->clear();
  return outcome;
}

}  // namespace ptxvk::runtime::suite
