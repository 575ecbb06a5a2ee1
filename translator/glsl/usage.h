#pragma once

#include <map>
#include <set>

#include "translator/ptx/ir/unique_names.h"
#include "translator/shader/ir/module.h"

namespace ptxvk::glsl {

/// All that a lowered shader uses and does not define, collected from its instructions, under the
/// names that it has in GLSL.
struct Usage {
  explicit Usage(const shader::Module& module);

  struct Argument {
    std::string name;
    shader::Type type;
  };

  /// The types, built-ins, host values and functions that it names. None comes from the PTX.
  std::set<std::string_view> identifiers;
  /// By offset, by index in `Module::symbols`, and by index in `Module::functions`.
  std::map<uint64_t, Argument> arguments;
  std::map<uint64_t, std::string> symbols;
  std::vector<std::string> functions;
  /// One reference that goes through each `buffer_reference` type, and each array of shared memory.
  std::map<std::string, const shader::Instruction*> buffers, sharedViews;
};

}  // namespace ptxvk::glsl
