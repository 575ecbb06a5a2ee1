#pragma once

#include <array>
#include <string_view>

// The files of the Windows package, for the libraries and for the command that installs them.
namespace ptxvk::windows {

struct Architecture {
  unsigned bits;
  /// Its folder in the package.
  std::string_view folder;
  std::string_view nvapi;
};

inline constexpr Architecture kX86{32, "x86", "nvapi.dll"};
inline constexpr Architecture kX64{64, "x64", "nvapi64.dll"};

inline constexpr std::string_view kDriver = "nvcuda.dll";
inline constexpr std::string_view kLoader = "ptxvk-loader.dll";
inline constexpr std::string_view kLauncher = "ptxvk-launch.exe";

/// System libraries that most games import. When the loader is copied to one of these names, the
/// game loads it by itself. It is then called the drop-in.
inline constexpr std::array<std::string_view, 3> kDropInNames{"dinput8.dll", "version.dll",
                                                              "winmm.dll"};

/// The suffix that is added to a file's name when one of ours replaces it. Our file passes calls on
/// to the renamed one.
inline constexpr std::string_view kReplacedSuffix = ".before-ptxvk";

}  // namespace ptxvk::windows
