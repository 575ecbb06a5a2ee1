#pragma once

#include <functional>
#include <string>

#include "translator/shader/ir/module.h"

// For tests of the shader IR's passes, with text in and text out.
namespace ptxvk::test {

/// Reads the text form that `shader::toText` writes. Text that does not start with `function` is
/// the body of a kernel. Values may have any names. The module is not verified.
shader::Module parseShader(const std::string& text);

/// Runs a pass, verifies the module before and after, and gives the kernel's body in the text form.
/// That starts with a line break and is indented as a function's body is, to match a raw string.
std::string after(const std::string& text, const std::function<void(shader::Module&)>& pass);

/// The same for a pass that may leave dead code and casts, which are then cleaned up.
std::string afterCleanUp(const std::string& text, const std::function<void(shader::Module&)>& pass);

Target profile(std::string_view name);

}  // namespace ptxvk::test
