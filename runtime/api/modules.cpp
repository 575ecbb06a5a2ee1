// Modules, their variables, and launches.

#include <fmt/format.h>

#include <algorithm>

#include "runtime/api/objects.h"
#include "runtime/core/error.h"
#include "runtime/core/residency.h"
#include "translator/demangle.h"

namespace ptxvk::api {
namespace {

/// If no part has what is asked for, the last will say so.
template <typename Has>
runtime::Module& partThat(ptxvk_module& module, Has has) {
  return *std::find_if(module.parts.begin(), module.parts.end() - 1, has);
}

runtime::Bytes layOut(const Manifest& manifest, std::span<const ptxvk_argument> arguments) {
  if (arguments.size() != manifest.parameters.size()) {
    throw runtime::InputError(
        fmt::format("'{}' has {} parameters, and the launch gives {} arguments",
                    readableName(manifest.kernel), manifest.parameters.size(), arguments.size()));
  }
  runtime::Bytes bytes(manifest.parameterBytes);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Manifest::Field& parameter = manifest.parameters[i];
    if (arguments[i].size != parameter.size) {
      throw runtime::InputError(fmt::format(
          "argument {} of '{}' has {} bytes, and the parameter '{}' has {}", i + 1,
          readableName(manifest.kernel), arguments[i].size, parameter.name, parameter.size));
    }
    std::ranges::copy(bytesAt(arguments[i].value, arguments[i].size),
                      bytes.data() + parameter.offset);
  }
  return bytes;
}

ptxvk_result load(ptxvk_context* context, const ptxvk_source* sources, size_t count, bool links,
                  ptxvk_module** module) {
  return guarded([&] {
    given(module, "module") = nullptr;
    ptxvk_module loaded{given(context, "context")};
    for (runtime::Program& program : programsIn(sources, count, links))
      loaded.parts.emplace_back(context->runtime, std::move(program));
    *module = &context->modules.emplace_back(std::move(loaded));
  });
}

runtime::Kernel& kernelOf(ptxvk_module* module, const char* kernel) {
  const std::string_view name = textOf(kernel, "kernel");
  const auto hasIt = [&](const runtime::Module& part) { return part.program().hasKernel(name); };
  return partThat(given(module, "module"), hasIt).kernel(name);
}

runtime::LaunchShape shapeOf(const ptxvk_shape* shape, bool isCooperative) {
  const auto& [grid, block, sharedBytes] = given(shape, "shape");
  return {std::to_array(grid), std::to_array(block), sharedBytes, isCooperative};
}

ptxvk_result launch(ptxvk_module* module, const char* kernel, const ptxvk_shape* shape,
                    bool isCooperative, const ptxvk_argument* arguments, size_t count) {
  return guarded([&] {
    const runtime::LaunchShape wanted = shapeOf(shape, isCooperative);
    if (count != 0) require(arguments, "arguments");
    runtime::Kernel& found = kernelOf(module, kernel);
    found.launch(wanted, layOut(found.manifest(), {arguments, count}));
  });
}

}  // namespace

runtime::Module& partWithVariable(ptxvk_module& module, std::string_view name) {
  return partThat(module, [&](const auto& part) { return part.findVariable(name) != nullptr; });
}

}  // namespace ptxvk::api

using namespace ptxvk;
using namespace ptxvk::api;

ptxvk_result ptxvk_module_load(ptxvk_context* context, const ptxvk_source* source,
                               ptxvk_module** module) {
  return load(context, source, 1, false, module);
}

ptxvk_result ptxvk_module_link(ptxvk_context* context, const ptxvk_source* sources, size_t count,
                               ptxvk_module** module) {
  return load(context, sources, count, true, module);
}

void ptxvk_module_unload(ptxvk_module* module) {
  if (module != nullptr)
    module->context.modules.remove_if([&](const ptxvk_module& own) { return &own == module; });
}

ptxvk_result ptxvk_module_variable(ptxvk_module* module, const char* name, ptxvk_pointer* pointer,
                                   size_t* size) {
  return guarded([&] {
    given(pointer, "pointer") = 0;
    runtime::Module& part = partWithVariable(given(module, "module"), textOf(name, "name"));
    const ir::Variable& variable = part.variable(name);
    *pointer = static_cast<ptxvk_pointer>(part.variables().pointer(32) + variable.offset);
    module->variables[*pointer] = {&part.variables(), variable.size()};
    if (size != nullptr) *size = variable.size();
  });
}

ptxvk_result ptxvk_launch(ptxvk_module* module, const char* kernel, const ptxvk_shape* shape,
                          const ptxvk_argument* arguments, size_t count) {
  return launch(module, kernel, shape, false, arguments, count);
}

ptxvk_result ptxvk_launch_cooperative(ptxvk_module* module, const char* kernel,
                                      const ptxvk_shape* shape, const ptxvk_argument* arguments,
                                      size_t count) {
  return launch(module, kernel, shape, true, arguments, count);
}

ptxvk_result ptxvk_resident_blocks(ptxvk_module* module, const char* kernel,
                                   const ptxvk_shape* shape, uint32_t* blocks) {
  return guarded([&] {
    given(blocks, "blocks") = 0;
    const Manifest& manifest = kernelOf(module, kernel).manifest();
    *blocks = runtime::residentBlocks(module->context.runtime.device().info(), manifest,
                                      shapeOf(shape, true));
  });
}

ptxvk_result ptxvk_set_heap_size(ptxvk_context* context, size_t size) {
  return guarded([&] {
    runtime::Context& device = given(context, "context").runtime;
    if (device.hasHeap()) throw runtime::InputError("a kernel has used the heap already");
    if (size >= device.pool().size())
      throw runtime::InputError("the heap must be smaller than the pool");
    device.heapBytes = size;
  });
}
