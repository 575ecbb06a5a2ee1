#pragma once

#include <gmock/gmock.h>

#include "tests/support/command.h"
#include "tests/support/pe_image.h"

namespace ptxvk::test {

/// A folder with a 32-bit game in `game/bin`, and something like the Windows package.
class Game : public Command {
 protected:
  void SetUp() override {
    for (const char* name : {"x86/nvcuda.dll", "x86/nvapi.dll", "x86/ptxvk-loader.dll",
                             "x64/nvcuda.dll", "x64/nvapi64.dll", "x64/ptxvk-loader.dll"})
      writeBelow(std::string("package/") + name, ours(name));
    writeBelow("game/bin/Game.exe", programImporting("DINPUT8.dll").bytes());
  }

  /// Our libraries are known by a message of their log.
  static std::string ours(const std::string& name) {
    return PeImage{.isLibrary = true, .data = "ptxvk: out of memory " + name}.bytes();
  }

  static PeImage programImporting(const std::string& library) {
    return {.imports = {{"PhysXLoader.dll", {"NxCreatePhysicsSDK"}}, {library, {"Function"}}}};
  }

  void writeBelow(const std::string& name, const std::string& bytes) const {
    std::filesystem::create_directories((folder / name).parent_path());
    write(name, bytes);
  }

  int install(const std::string& where = "game") {
    return ptxvk("install --from package " + where);
  }
};

}  // namespace ptxvk::test
