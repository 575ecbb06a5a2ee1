#include "tools/games/folder.h"

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/files/files.h"
#include "runtime/files/lower_case.h"
#include "runtime/windows/names.h"

namespace ptxvk::games {
namespace {

namespace fs = std::filesystem;

/// A game or a prefix has far fewer files than this. The limit stops us from searching a whole
/// disk, which would take minutes.
constexpr size_t kMostEntries = 1'000'000;

bool importsAny(const PeFile& file, bool (*isWanted)(std::string_view)) {
  const auto matches = [&](const auto& entry) { return isWanted(entry.first); };
  return std::ranges::any_of(file.imports, matches) ||
         std::ranges::any_of(file.delayedImports, matches);
}

bool isPhysics(std::string_view name) { return !familyOf(name).empty(); }
bool isCuda(std::string_view name) { return familyOf(name) == "CUDA"; }

/// How strong the evidence is that a program is the game. A game that loads PhysX at run time
/// imports nothing from it, and one that uses the System Software may not even ship a PhysX
/// library. Weaker evidence therefore counts if no program has stronger evidence.
enum class Sign : uint8_t { None, IsInRoot, LiesBesidePhysics, ImportsPhysics };

Sign signOf(const PeFile& program, const Folder& folder) {
  if (importsAny(program, isPhysics)) return Sign::ImportsPhysics;
  const auto isBeside = [&](const PeFile& library) {
    return library.bits == program.bits && library.path.parent_path() == program.path.parent_path();
  };
  if (std::ranges::any_of(folder.libraries, isBeside)) return Sign::LiesBesidePhysics;
  return program.path.parent_path() == folder.root ? Sign::IsInRoot : Sign::None;
}

void choosePrograms(const std::vector<PeFile>& all, Folder& folder) {
  const auto rankOf = [&](const PeFile& program) {
    return std::pair(signOf(program, folder), fs::file_size(program.path));
  };
  std::map<fs::path, const PeFile*> best;
  Sign least = Sign::IsInRoot;
  for (const PeFile& program : all) {
    const PeFile*& chosen = best[program.path.parent_path()];
    if (chosen == nullptr || rankOf(program) > rankOf(*chosen)) chosen = &program;
    if (signOf(program, folder) > Sign::IsInRoot) least = Sign::LiesBesidePhysics;
  }
  for (const auto& entry : best) {
    if (signOf(*entry.second, folder) >= least) folder.programs.push_back(*entry.second);
  }
}

bool isLeftOut(const fs::path& folder) {
  std::error_code ignored;
  return (folder.filename() == "windows" && folder.parent_path().filename() == "drive_c") ||
         fs::exists(folder / windows::kLauncher, ignored);
}

}  // namespace

std::vector<fs::path> filesBelow(const fs::path& root) {
  std::error_code error;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                         error);
  std::vector<fs::path> files;
  if (isLeftOut(root)) return files;
  for (size_t count = 0; !error && entry != end(entry); entry.increment(error)) {
    if (++count > kMostEntries)
      throw runtime::InputError(root.string() +
                                " holds over a million files; name one game's folder");
    std::error_code ignored;
    if (!entry->is_directory(ignored)) {
      files.push_back(entry->path());
    } else if (isLeftOut(entry->path())) {
      entry.disable_recursion_pending();
    }
  }
  if (error) runtime::failOnFile("read the folder", root, error);
  std::ranges::sort(files);
  return files;
}

Folder examineFolder(const fs::path& root) {
  Folder folder{root};
  std::vector<PeFile> programs;
  for (const fs::path& path : filesBelow(root)) {
    const std::string extension = runtime::lowerCase(path.extension().string());
    std::error_code ignored;
    if ((extension != ".dll" && extension != ".exe") || !fs::is_regular_file(path, ignored))
      continue;
    try {
      std::optional<PeFile> file = readPeFile(path);
      if (!file) {
        if (isPhysics(runtime::lowerCase(path.filename().string())))
          folder.problems.push_back(path.string() + " is damaged, or is not for x86 or x64");
      } else if (!file->isLibrary) {
        if (file->name() != "ptxvk.exe") programs.push_back(std::move(*file));
      } else if ((isPhysics(file->name()) || importsAny(*file, isCuda)) && !isOurLibrary(path)) {
        folder.libraries.push_back(std::move(*file));
      }
    } catch (const runtime::InputError& error) {
      folder.problems.emplace_back(error.what());
    }
  }
  choosePrograms(programs, folder);
  return folder;
}

std::string_view familyOf(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> kFamilies[] = {
      {"cudart", "CUDA"},      {"nvcuda.", "CUDA"},       {"physxcudart", "CUDA"},
      {"physx", "PhysX"},      {"nxcooking", "PhysX"},    {"nxcharacter", "PhysX"},
      {"apex_", "APEX"},       {"apexframework", "APEX"}, {"nvflex", "FleX"},
      {"flexrelease", "FleX"}, {"flexext", "FleX"},       {"flexdevice", "FleX"}};
  for (const auto& [start, family] : kFamilies) {
    if (name.starts_with(start)) return family;
  }
  return "";
}

fs::path entryNamed(const fs::path& folder, std::string_view name) {
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(folder / name, ignored))) return folder / name;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (runtime::lowerCase(entry.path().filename().string()) == runtime::lowerCase(name))
      return entry.path();
  }
  return folder / name;
}

fs::path driveOf(const fs::path& folder) {
  for (const fs::path& drive : {folder / "drive_c", folder / "pfx" / "drive_c"}) {
    std::error_code ignored;
    if (fs::is_directory(drive / "windows" / "system32", ignored)) return drive;
  }
  return {};
}

bool isOurLibrary(const fs::path& path) {
  // All of our libraries contain the logging code, and therefore this text.
  constexpr std::string_view kMark = "ptxvk: out of memory";
  std::error_code ignored;
  return fs::is_regular_file(fs::symlink_status(path, ignored)) &&
         runtime::readText(path).find(kMark) != std::string::npos;
}

}  // namespace ptxvk::games
