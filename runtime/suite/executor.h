#pragma once

#include <memory>

#include "runtime/compile/program.h"
#include "runtime/core/options.h"
#include "runtime/suite/suite.h"

namespace ptxvk::runtime::suite {

/// The pool starts with a page that no buffer is in.
inline constexpr uint64_t kLowestAddress = 65536;

/// How many modules stay parsed and compiled, for cases that take turns among them.
inline constexpr size_t kKeptModules = 16;

/// The handle for each level in an image's `surfaces`.
using Surfaces = std::map<uint64_t, uint64_t>;

/// What running a case asks of a device. Resources go by their names in the case. Any call may
/// throw `std::runtime_error`.
class Executor {
 public:
  virtual ~Executor() = default;

  [[nodiscard]] virtual std::string deviceName() const = 0;
  /// As in `Options`.
  std::function<void(const std::string&)> announce;

  /// Replaces the module.
  virtual void load(Program program) = 0;
  [[nodiscard]] virtual const Program& program() const = 0;
  /// Waits for what is left of a case, forgets its faults and resources, and gives the module's
  /// variables their initial values.
  virtual void clear() = 0;

  /// Keeps the 32-bit addresses below `end` for the buffers that ask for theirs. It comes before
  /// them.
  virtual void reserve(uint64_t /*end*/) {}
  /// These return what a kernel knows it by: a pointer, the handles of surfaces, and a texture's
  /// handle. An image's first level, or a texture, is also bound to the module's `reference`,
  /// unless that is null.
  virtual uint64_t create(const std::string& name, const Buffer& buffer) = 0;
  virtual Surfaces create(const std::string& name, const Image& image,
                          const ir::Variable* reference) = 0;
  virtual uint64_t create(const std::string& name, const Texture& texture,
                          const ir::Variable* reference) = 0;
  virtual void writeVariable(const std::string& name, const Bytes& bytes) = 0;
  virtual Bytes readVariable(const std::string& name) = 0;
  /// As a generic pointer of the module.
  virtual uint64_t addressOf(const std::string& variable) = 0;

  /// Compiles a kernel, and checks that its references are bound.
  virtual void prepare(const std::string& kernel) = 0;
  /// Does what compiling is left for one launch of it, as a step of its own.
  virtual void compile(const std::string& /*kernel*/, const LaunchShape& /*shape*/,
                       const std::vector<Bytes>& /*arguments*/) {}
  /// The GLSL of a prepared kernel, if the device runs any.
  virtual std::string shaderOf(const std::string& /*kernel*/) { return ""; }
  /// Each argument is as large as its parameter.
  virtual void launch(const std::string& kernel, const LaunchShape& shape,
                      const std::vector<Bytes>& arguments) = 0;
  /// Notes the device's time once the launches so far have finished.
  virtual void markTime() = 0;
  /// Waits. Returns the seconds at each mark since the last call, from any start.
  virtual std::vector<double> finish() = 0;

  /// A whole buffer or image.
  virtual Bytes read(const Expectation& result) = 0;
  virtual void write(const Expectation& which, const Bytes& bytes) = 0;
};

/// For the device that the options name.
std::unique_ptr<Executor> makeExecutor(const Options& options);

}  // namespace ptxvk::runtime::suite
