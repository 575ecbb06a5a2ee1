#include "runtime/core/module.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/error.h"

namespace ptxvk::runtime {

Module::Module(Context& context, Program program)
    : context_(context), pipelines_(std::make_shared<Pipelines>(context, std::move(program))) {}

Kernel& Module::kernel(std::string_view name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
  return kernels_.try_emplace(std::string(name), context_, *this, name).first->second;
}

bool Module::hasTranslated(std::string_view name) const {
  return kernels_.contains(name) || pipelines_->readyShader(name, context_.translation) != nullptr;
}

size_t Module::buildRemembered() {
  if (pipelines_->remembered().empty()) return 0;
  const std::vector<Recipe> recipes = pipelines_->compileAhead(context_.translation);
  for (const Recipe& recipe : recipes) kernel(recipe.kernel).prepare(recipe);
  context_.queue().finish();
  return recipes.size();
}

Allocation& Module::variables() {
  if (variables_) return *variables_;
  const ir::Module& module = program().module();
  ExtraPools& extra = context_.extraPools();
  Pool& pool = pinsVariables_ ? extra.pinnedWithRoom(module.blockBytes, module.blockAlignment)
                              : context_.pool();
  if (pinsVariables_) extra.open(pool);
  variables_.emplace(pool, module.blockBytes, module.blockAlignment).clear();
  const uint64_t block = variables_->pointer(addressSize());
  for (const ir::Variable& variable : module.variables) {
    if (variable.isInModuleBlock())
      variables_->write(variable.offset, initialValueOf(module, variable).bytesAt(block));
  }
  return *variables_;
}

const ir::Variable* Module::findVariable(std::string_view name) const {
  const std::vector<ir::Variable>& variables = program().module().variables;
  const auto found = std::ranges::find_if(
      variables, [&](const auto& v) { return v.isInModuleBlock() && v.name == name; });
  return found == variables.end() ? nullptr : &*found;
}

const ir::Variable& Module::variable(std::string_view name) const {
  if (const ir::Variable* found = findVariable(name)) return *found;
  throw KernelError(
      fmt::format("{} has no global or constant variable '{}'", program().source().name, name));
}

Bytes Module::readVariable(std::string_view name) {
  const ir::Variable& source = variable(name);
  Bytes bytes(source.size());
  context_.queue().read(variables().region() + source.offset, bytes);
  return bytes;
}

void Module::writeVariable(std::string_view name, std::span<const uint8_t> bytes) {
  const ir::Variable& target = variable(name);
  if (bytes.size() > target.size()) {
    throw KernelError(fmt::format("'{}' holds {} bytes, and its value has {}", name, target.size(),
                                  bytes.size()));
  }
  variables().write(target.offset, bytes);
}

}  // namespace ptxvk::runtime
