#include "tools/games/install.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/files/files.h"
#include "runtime/files/lower_case.h"
#include "runtime/windows/names.h"
#include "tools/games/folder.h"

namespace ptxvk::games {
namespace {

namespace fs = std::filesystem;
using windows::Architecture;
using windows::kDropInNames;
using windows::kReplacedSuffix;

/// A file has this suffix while it is being copied, and so may be incomplete.
constexpr std::string_view kUnfinishedSuffix = ".ptxvk-new";

/// Unlike `fs::exists`, this is also true for a broken link. Proton's links are broken when they
/// are seen from outside its container.
bool isTaken(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

fs::path withSuffix(fs::path path, std::string_view suffix) { return path += suffix; }

void move(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) runtime::failOnFile("move", from, error);
}

/// Renames the file that we are about to replace. There may already be such a backup, if a game's
/// update or Proton has overwritten our file since. The newer file is then the one to call and to
/// restore, so the older backup is kept under a numbered name.
void setAside(const fs::path& path) {
  const fs::path kept = withSuffix(path, kReplacedSuffix);
  if (isTaken(kept)) {
    unsigned number = 1;
    const auto older = [&] { return withSuffix(kept, fmt::format(".{}", number)); };
    while (isTaken(older())) ++number;
    move(kept, older());
  }
  move(path, kept);
  fmt::print("Kept {} as {}\n", path.string(), kept.filename().string());
}

/// Copies to a temporary name and then renames. That way, none of the user's files is ever half
/// written, and we never write through a link.
void place(const fs::path& source, const fs::path& folder, std::string_view name) {
  const fs::path path = entryNamed(folder, name);
  const fs::path unfinished = withSuffix(path, kUnfinishedSuffix);
  std::error_code error;
  fs::remove(unfinished, error);
  if (!fs::copy_file(source, unfinished, error)) {
    std::error_code ignored;
    fs::remove(unfinished, ignored);
    runtime::failOnFile("write", path, error);
  }
  if (isTaken(path) && !isOurLibrary(path)) setAside(path);
  move(unfinished, path);
  fmt::print("Wrote {}\n", path.string());
}

/// Returns the package's folder for an architecture. Throws unless it has all three libraries, so
/// that a missing one cannot leave a game half installed.
fs::path librariesFor(const Architecture& architecture, const fs::path& package) {
  fs::path folder = package / architecture.folder;
  for (const std::string_view name : {windows::kDriver, architecture.nvapi, windows::kLoader}) {
    if (!fs::is_regular_file(folder / name)) {
      throw runtime::InputError(
          fmt::format("{} is missing; name the unpacked Windows package with --from",
                      (folder / name).string()));
    }
  }
  return folder;
}

void placeLibraries(const Architecture& architecture, const fs::path& package,
                    const fs::path& folder) {
  const fs::path from = librariesFor(architecture, package);
  for (const std::string_view name : {windows::kDriver, architecture.nvapi})
    place(from / name, folder, name);
}

std::vector<std::pair<fs::path, Architecture>> systemFoldersOf(const fs::path& drive) {
  const fs::path native = drive / "windows" / "system32";
  const fs::path emulated = drive / "windows" / "syswow64";
  if (!fs::is_directory(emulated)) return {{native, windows::kX86}};
  return {{emulated, windows::kX86}, {native, windows::kX64}};
}

/// The program's imports, and those of the libraries beside it that are loaded with it.
std::set<std::string, std::less<>> loadedAtStart(const PeFile& program) {
  std::set<std::string, std::less<>> names;
  for (std::vector<PeFile> pending{program}; !pending.empty();) {
    const PeFile::Imports imports = std::move(pending.back().imports);
    pending.pop_back();
    for (const auto& entry : imports) {
      const fs::path path = entryNamed(program.path.parent_path(), entry.first);
      if (!names.insert(entry.first).second || !fs::is_regular_file(path)) continue;
      if (std::optional<PeFile> library = readPeFile(path)) pending.push_back(std::move(*library));
    }
  }
  return names;
}

/// Prefers a name that no mod has taken, since some mods depend on their file's name.
std::string chooseDropIn(const PeFile& program) {
  if (std::string installed = installedDropIn(program); !installed.empty()) return installed;
  const auto loaded = loadedAtStart(program);
  std::string taken;
  for (const std::string_view name : kDropInNames) {
    if (!loaded.contains(name)) continue;
    if (!isTaken(entryNamed(program.path.parent_path(), name))) return std::string(name);
    if (taken.empty()) taken = name;
  }
  return taken;
}

/// Prints the `WINEDLLOVERRIDES` setting. The star before each name makes the override apply to
/// loads by full path too, and take precedence over Proton's own.
void printOverrides(const std::set<std::string>& libraries) {
  std::vector<std::string> names;
  names.reserve(libraries.size());
  for (const std::string& name : libraries) names.push_back('*' + fs::path(name).stem().string());
  fmt::print(
      "\nUnder Wine or Proton, start the game with this setting. In Steam, it goes into the "
      "launch options:\n  WINEDLLOVERRIDES=\"{}=n,b\" %command%\n",
      fmt::join(names, ","));
}

void installInPrefix(const fs::path& drive, const fs::path& package) {
  std::set<std::string> overrides{std::string(windows::kDriver)};
  const auto folders = systemFoldersOf(drive);
  for (const auto& entry : folders) librariesFor(entry.second, package);
  for (const auto& [folder, architecture] : folders) {
    placeLibraries(architecture, package, folder);
    overrides.emplace(architecture.nvapi);
  }
  printOverrides(overrides);
}

bool isOneOfOurNames(const std::string& name) {
  return name == windows::kDriver || name == windows::kX86.nvapi || name == windows::kX64.nvapi ||
         std::ranges::count(kDropInNames, name) != 0;
}

/// Returns whether there was anything to do.
bool restore(const fs::path& path) {
  const fs::path kept = withSuffix(path, kReplacedSuffix);
  const bool wasUnfinished = fs::remove(withSuffix(path, kUnfinishedSuffix));
  if (isTaken(path) && !isOurLibrary(path)) {
    if (isTaken(kept))
      fmt::print("Left {}, since another program has replaced {}\n", kept.string(), path.string());
    return wasUnfinished || isTaken(kept);
  }
  if (isTaken(kept)) {
    move(kept, path);
    fmt::print("Put back {}\n", path.string());
    return true;
  }
  if (!fs::remove(path)) return wasUnfinished;
  fmt::print("Removed {}\n", path.string());
  return true;
}

}  // namespace

std::string installedDropIn(const PeFile& program) {
  for (const std::string_view name : kDropInNames) {
    if (isOurLibrary(entryNamed(program.path.parent_path(), name))) return std::string(name);
  }
  return "";
}

bool install(const fs::path& folder, const fs::path& package) {
  if (const fs::path drive = driveOf(folder); !drive.empty()) {
    installInPrefix(drive, package);
    return true;
  }
  const std::vector<PeFile> programs = examineFolder(folder).programs;
  if (programs.empty()) {
    throw runtime::InputError(fmt::format(
        "{} is no Wine prefix, and holds no program that uses PhysX; name the folder of the "
        "game's .exe",
        folder.string()));
  }
  std::set<std::string> overrides;
  bool isComplete = true;
  for (const PeFile& program : programs) {
    const Architecture& architecture = program.bits == 64 ? windows::kX64 : windows::kX86;
    const fs::path from = librariesFor(architecture, package);
    const std::string dropIn = chooseDropIn(program);
    if (dropIn.empty()) {
      fmt::print("{} imports none of {}, so start it with the launcher:\n  \"{}\" \"{}\"\n",
                 program.path.string(), fmt::join(kDropInNames, ", "),
                 (from / windows::kLauncher).string(), program.path.string());
      isComplete = false;
      continue;
    }
    // The drop-in comes last, since it is what turns the others on.
    placeLibraries(architecture, package, program.path.parent_path());
    place(from / windows::kLoader, program.path.parent_path(), dropIn);
    overrides.insert({std::string(windows::kDriver), std::string(architecture.nvapi), dropIn});
  }
  if (!overrides.empty()) printOverrides(overrides);
  return isComplete;
}

void uninstall(const fs::path& folder) {
  std::vector<fs::path> roots{folder};
  if (const fs::path drive = driveOf(folder); !drive.empty()) {
    roots.clear();
    for (const auto& entry : systemFoldersOf(drive)) roots.push_back(entry.first);
  }
  std::set<fs::path> paths;
  for (const fs::path& root : roots) {
    for (fs::path path : filesBelow(root)) {
      if (path.extension() == kReplacedSuffix || path.extension() == kUnfinishedSuffix)
        path.replace_extension();
      if (isOneOfOurNames(runtime::lowerCase(path.filename().string()))) paths.insert(path);
    }
  }
  if (std::ranges::count_if(paths, restore) == 0)
    fmt::print("ptxvk is not installed in {}\n", folder.string());
}

}  // namespace ptxvk::games
