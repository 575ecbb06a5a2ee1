#pragma once

#include <filesystem>
#include <functional>

namespace CLI {
class App;
}

// The commands for players, which the Linux and the Windows program share. Each sets `status` when
// it has run.
namespace ptxvk::games {

/// `package` gives the folder with x86/ and x64/, unless the user names one.
void addInstall(CLI::App& app, int& status, std::filesystem::path (*package)());
void addUninstall(CLI::App& app);

/// Gives `doctor` its folder. Without one, it runs `otherwise`; if that is empty, one is required.
void addFolderToDoctor(CLI::App& doctor, int& status, const std::function<int()>& otherwise);

}  // namespace ptxvk::games
