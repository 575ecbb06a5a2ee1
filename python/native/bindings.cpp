// ptxvk._native, which python/ptxvk/_native.pyi describes. It deals in bytes, and leaves what is
// particular to NumPy to the Python files.

#include <fmt/format.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "python/native/device.h"
#include "python/native/slots.h"
#include "runtime/core/error.h"
#include "runtime/files/inputs.h"
#include "tools/cli/targets.h"
#include "tools/compare/difference.h"
#include "translator/abi/manifest_json.h"
#include "translator/demangle.h"
#include "vulkan/instance.h"

namespace ptxvk::python {
namespace {

namespace nb = nanobind;
namespace suite = runtime::suite;
using runtime::Input;
using runtime::Program;
using suite::Value;

using Memory = nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

std::span<const uint8_t> spanOf(const Memory& memory) { return {memory.data(), memory.size()}; }

/// Messages quote file names and lines of PTX, which need not be UTF-8.
nb::str textOf(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

nb::list textsOf(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(textOf(text));
  return list;
}

MathMode mathModeOf(std::string_view name) {
  if (const std::optional<MathMode> mode = mathModeNamed(name)) return *mode;
  throw std::invalid_argument(
      fmt::format("math is '{}', and must be 'exact', 'standard' or 'fast'", name));
}

void bindError(nb::module_& module) {
  const nb::object error = nb::steal(PyErr_NewExceptionWithDoc(
      "ptxvk.Error", "An input, a device or a launch has failed.", PyExc_RuntimeError, nullptr));
  module.attr("Error") = error;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const std::runtime_error& failure) {
          PyErr_SetObject(static_cast<PyObject*>(type), textOf(failure.what()).ptr());
        }
      },
      error.inc_ref().ptr());
}

nb::tuple translate(const Program& program, std::string_view kernel, const std::string& target,
                    std::string_view math) {
  runtime::CompiledKernel compiled;
  {
    const nb::gil_scoped_release release;
    compiled = program.compileOrThrow(kernel, cli::targetNamed(target), {.math = mathModeOf(math)},
                                      runtime::Cache::standard());
    addInitialValues(program.module(), compiled.manifest);
  }
  const std::span<const uint8_t> spirv = runtime::bytesOf<uint32_t>(compiled.spirv);
  return nb::make_tuple(textOf(compiled.glsl), nb::bytes(spirv.data(), spirv.size()),
                        textOf(toJson(compiled.manifest)));
}

void bindPrograms(nb::module_& module) {
  nb::class_<Slot>(module, "Slot")
      .def_ro("name", &Slot::name)
      .def_ro("type", &Slot::type)
      .def_ro("size", &Slot::size)
      .def_ro("pointee", &Slot::pointee);

  nb::class_<Program>(module, "Program")
      .def_prop_ro("kernels", &Program::declaredKernels)
      .def_prop_ro("pointer_size", [](const Program& p) { return p.module().addressSize / 8; })
      .def("parameters", parametersOf, WithoutGil())
      .def("variable", variableCalled)
      .def("translate", translate);

  nb::class_<Input>(module, "Input")
      .def_prop_ro("notes", [](const Input& input) { return textsOf(input.notes); })
      .def_ro("is_incomplete", &Input::isIncomplete)
      .def_prop_ro("names",
                   [](const Input& input) {
                     nb::list names;
                     for (const Input::Module& each : input.modules)
                       names.append(textOf(each.name));
                     return names;
                   })
      .def("program", [](const Input& input, size_t index) {
        return Program(input.modules.at(index).source);
      });
  module.def("read_input", runtime::readInput, WithoutGil());
  module.def("input_from", [](const nb::bytes& file, const std::string& name) {
    return runtime::inputFrom({file.c_str(), file.size()}, name);
  });
  module.def("link", runtime::linkInputs);
  module.def("readable_name", readableName);
  module.def("symbol_called", symbolCalled);
}

nb::tuple launch(Device& device, const Program& program, const std::string& kernel,
                 const runtime::LaunchShape& shape, const std::vector<Value>& arguments,
                 const std::vector<Memory>& buffers, const std::map<std::string, Value>& variables,
                 const std::vector<std::string>& wantedVariables) {
  LaunchResult outcome;
  {
    const nb::gil_scoped_release release;
    suite::Case testCase{.globals = variables, .launches = {{kernel, shape, arguments}}};
    for (size_t i = 0; i < buffers.size(); ++i) {
      const std::string name = std::to_string(i);
      const auto copy = [bytes = spanOf(buffers[i])] {
        return runtime::Bytes(bytes.begin(), bytes.end());
      };
      testCase.buffers[name] = {ir::Type::U8, {.size = buffers[i].size(), .produce = copy}};
      testCase.expectations.push_back({.name = name});
    }
    for (const std::string& name : wantedVariables)
      testCase.expectations.push_back({.name = name, .isVariable = true});
    outcome = device.run(program, testCase);
  }
  nb::list results;
  for (runtime::Bytes& held : outcome.results) {
    const runtime::Bytes bytes = std::move(held);
    results.append(nb::bytes(bytes.data(), bytes.size()));
  }
  return nb::make_tuple(results, textsOf(outcome.races), textsOf(outcome.warnings));
}

void bindDevices(nb::module_& module) {
  nb::class_<Value>(module, "Value")
      .def_static("literal",
                  [](const nb::bytes& bytes, uint32_t alignment) {
                    const auto* start = static_cast<const uint8_t*>(bytes.data());
                    return Value{.bytes = {start, start + bytes.size()}, .alignment = alignment};
                  })
      .def_static("pointer",
                  [](size_t buffer, uint64_t offset) {
                    return Value{.kind = Value::Kind::Buffer,
                                 .name = std::to_string(buffer),
                                 .offset = offset};
                  })
      .def_static("structure", [](const std::vector<Value>& members) {
        return Value{.kind = Value::Kind::Struct, .members = members};
      });

  using Extent = std::array<uint32_t, 3>;
  nb::class_<runtime::LaunchShape>(module, "Shape").def(nb::init<Extent, Extent, uint32_t, bool>());

  nb::class_<Device>(module, "Device")
      .def(
          "__init__",
          [](Device* device, const std::string& name, std::string_view math, uint64_t poolBytes) {
            new (device) Device({.device = name,
                                 .translation = {.math = mathModeOf(math)},
                                 .poolBytes = poolBytes});
          },
          WithoutGil())
      .def_prop_ro("name", &Device::name)
      .def("launch", launch);
  module.def("devices", [] {
    std::vector<std::string> names;
    for (const vulkan::DeviceInfo& device : vulkan::Instance::get().devices()) {
      if (device.whyUnusable.empty()) names.push_back(device.name);
    }
    return names;
  });
}

/// Each side is a PTX type and its elements. If the types differ, `expected` holds doubles.
std::optional<std::string> describeDifference(
    const std::string& name, const suite::Shape& shape, const std::pair<std::string, Memory>& found,
    const std::pair<std::string, Memory>& expected,
    const std::array<std::optional<double>, 3>& tolerance) {
  const compare::Difference difference =
      compare::findDifference({.name = name,
                               .type = ir::typeNamed(found.first).value(),
                               .tolerance = {tolerance[0], tolerance[1], tolerance[2]},
                               .shape = shape,
                               .hasWideReference = expected.first != found.first},
                              spanOf(found.second), spanOf(expected.second));
  if (!difference.fails()) return std::nullopt;
  return fmt::format("{}\n  {}", difference.describe(), difference.describeErrors());
}

}  // namespace
}  // namespace ptxvk::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_native, module) {
  using namespace ptxvk::python;
  // A traceback that outlives the interpreter's modules would be reported as a leak.
  nanobind::set_leak_warnings(false);
  module.attr("version") = PTXVK_VERSION;
  bindError(module);
  bindPrograms(module);
  bindDevices(module);
  module.def("describe_difference", describeDifference);
}
