#pragma once

#include <span>
#include <string_view>

namespace ptxvk::shaders {

struct Source {
  std::string_view name;
  std::string_view text;
};

/// The files of the GLSL support library, embedded at build time.
///
/// A blank line ends a piece, and a shader gets only the pieces whose names it uses, so a function
/// holds no blank line. Every name at the left margin starts with `ptx` or `Ptx`.
std::span<const Source> supportSources();

/// The shader that finds out how a device rounds.
std::string_view probeSource();

/// The C types and functions that every generated header starts with.
std::string_view launchHeader();

}  // namespace ptxvk::shaders
