// ptxvk.exe, which has the commands for players.
#include <CLI/CLI.hpp>

#include "runtime/windows/modules.h"
#include "tools/games/commands.h"

int main(int argc, char** argv) {
  using namespace ptxvk;
  constexpr int kUnusable = 2;
  try {
    CLI::App app("Runs the PhysX of older games on any Vulkan GPU.", "ptxvk");
    app.set_version_flag("--version", "ptxvk " PTXVK_VERSION);
    app.require_subcommand(1);
    int status = 0;
    games::addFolderToDoctor(
        *app.add_subcommand("doctor", "Say whether a game's PhysX can run, and what to do"), status,
        {});
    games::addInstall(app, status, [] { return windows::pathOf(nullptr).parent_path(); });
    games::addUninstall(app);
    try {
      app.parse(argc, app.ensure_utf8(argv));
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : kUnusable;
    }
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ptxvk: %s\n", error.what());
    return kUnusable;
  }
}
