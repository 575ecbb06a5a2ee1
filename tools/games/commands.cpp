#include "tools/games/commands.h"

#include <CLI/CLI.hpp>

#include "runtime/core/error.h"
#include "runtime/files/files.h"
#include "tools/games/install.h"
#include "tools/games/report.h"

namespace ptxvk::games {
namespace {

namespace fs = std::filesystem;

/// Returns the folder that the argument names. Players may name the game's .exe instead, so that is
/// accepted too.
fs::path folderIn(const CLI::Option* option) {
  std::string text = option->as<std::string>();
#ifdef _WIN32
  // In "C:\Game\", the last backslash escapes the closing quote, so the argument ends in a quote
  // instead of a backslash.
  if (text.ends_with('"')) text.back() = '\\';
#endif
  std::error_code error;
  fs::path path = fs::canonical(text, error);
  if (error) runtime::failOnFile("find", text, error);
  if (fs::is_directory(path)) return path;
  if (!readPeFile(path)) throw runtime::InputError(text + " is neither a folder nor a program");
  return path.parent_path();
}

constexpr const char* kFolderHelp = "A game's folder, or a Wine prefix";

}  // namespace

void addInstall(CLI::App& app, int& status, fs::path (*package)()) {
  CLI::App& command = *app.add_subcommand("install", "Make a Windows game's PhysX run on ptxvk");
  const CLI::Option* folder = command.add_option("folder", kFolderHelp)->required();
  const CLI::Option* from =
      command.add_option("--from", "The unpacked Windows package, if not the one beside ptxvk");
  command.callback([=, &status] {
    status = install(folderIn(folder), from->empty() ? package() : folderIn(from)) ? 0 : 1;
  });
}

void addUninstall(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("uninstall", "Undo 'install'");
  const CLI::Option* folder = command.add_option("folder", kFolderHelp)->required();
  command.callback([=] { uninstall(folderIn(folder)); });
}

void addFolderToDoctor(CLI::App& doctor, int& status, const std::function<int()>& otherwise) {
  CLI::Option* folder =
      doctor
          .add_option("folder", "A game's folder, a PhysX installation or a Wine prefix to check")
          ->required(!otherwise);
  const CLI::Option* warm =
      doctor.add_flag("--warm", "Also put the folder's kernels into the cache")->needs(folder);
  doctor.callback([=, &status] {
    status = folder->empty() ? otherwise() : reportOn(folderIn(folder), !warm->empty()) ? 0 : 1;
  });
}

}  // namespace ptxvk::games
