#pragma once

#include <filesystem>
#include <functional>

namespace CLI {
class App;
}

// The commands for players, which the Linux and the Windows program share. Each sets `status` when
// it has run.
namespace ptxvk::games {

/// `package` returns the default folder of the Windows package, which contains x86/ and x64/.
void addInstall(CLI::App& app, int& status, std::filesystem::path (*package)());
void addUninstall(CLI::App& app);

/// Adds the optional folder argument to `doctor`. If the user gives no folder, the command runs
/// `otherwise`. If `otherwise` is empty, the folder is required.
void addFolderToDoctor(CLI::App& doctor, int& status, const std::function<int()>& otherwise);

}  // namespace ptxvk::games
