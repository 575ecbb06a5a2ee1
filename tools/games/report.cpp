#include "tools/games/report.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/core/environment.h"
#include "runtime/core/error.h"
#include "runtime/core/physx.h"
#include "runtime/files/files.h"
#include "runtime/windows/names.h"
#include "tools/games/folder.h"
#include "tools/games/install.h"
#include "tools/games/kernels.h"
#include "translator/ptx/containers/containers.h"

namespace ptxvk::games {
namespace {

namespace fs = std::filesystem;

struct Export {
  std::string_view name;
  /// Says whether the function is implemented, in the notation that `cmake/exports.cmake` explains.
  std::string_view sign;
};

constexpr Export kDriverExports[] = {
#include "ptxvk_cuda_exports.inc"
};

/// The id of the export table that NVIDIA's newer runtimes use to check that the driver is
/// NVIDIA's.
constexpr std::string_view kProofTable =
    "\xD4\x08\x20\x55\xBD\xE6\x70\x4B\x8D\x34\xBA\x12\x3C\x66\xE1\xF2";

/// Returns the folder in which the PhysX System Software would keep its libraries, for a game in
/// `folder`. The result is empty if that cannot be worked out.
fs::path systemSoftwareFor(const fs::path& folder) {
  fs::path programs = runtime::inEnvironment("ProgramFiles(x86)");
  for (fs::path above = folder; programs.empty() && above.has_relative_path();
       above = above.parent_path()) {
    const fs::path drive = driveOf(above);
    if (drive.empty()) continue;
    const bool isWide = fs::is_directory(drive / "Program Files (x86)");
    programs = drive / (isWide ? "Program Files (x86)" : "Program Files");
  }
  return programs.empty() ? programs : programs / "NVIDIA Corporation" / "PhysX" / "Engine";
}

class Report {
 public:
  Report(const fs::path& root, bool warmsCache)
      : folder_(examineFolder(root)), check_(warmsCache), warmsCache_(warmsCache) {}

  bool print() {
    fmt::print("{}\n", folder_.root.string());
    if (check_.device().empty()) {
      addObstacle("Install a Vulkan driver for your GPU: " + check_.whyNoDevice());
    } else {
      fmt::print("Physics would run on {}.\n", check_.device());
    }
    for (const std::string& problem : folder_.problems) addObstacle("Repair the game: " + problem);
    fmt::print("\nLibraries:{}\n", folder_.libraries.empty() ? " none of PhysX, APEX or FleX" : "");
    for (const PeFile& library : folder_.libraries) printFile(library);
    if (!folder_.programs.empty()) fmt::print("\nPrograms:\n");
    for (const PeFile& program : folder_.programs) printProgram(program);
    adviseOnKernels();

    if (warmsCache_ && !check_.device().empty())
      fmt::print("\nThe kernels that translate are in {}.\n",
                 runtime::Cache::standard().folder().string());
    fmt::print("\nWhat to do:{}\n", steps_.empty() ? " nothing; ptxvk can run all of this." : "");
    for (const std::string& step : steps_) fmt::print("  - {}\n", step);
    return !hasObstacle_;
  }

 private:
  void addStep(const std::string& step) {
    if (std::ranges::count(steps_, step) == 0) steps_.push_back(step);
  }

  void addObstacle(const std::string& step) {
    hasObstacle_ = true;
    addStep(step);
  }

  [[nodiscard]] std::string shown(const PeFile& file) const {
    return file.path.lexically_relative(folder_.root).string();
  }

  void printFile(const PeFile& file) {
    const std::string_view family = familyOf(file.name());
    const bool hasVersion = !family.empty() && family != "CUDA" && !file.version.empty();
    fmt::print("  {}: {}-bit{}\n", shown(file), file.bits,
               hasVersion ? fmt::format(", {} {}", family, file.version) : "");
    loadsCore_ |= file.name().starts_with("physxloader") ||
                  file.imports.contains("physxloader.dll") ||
                  file.delayedImports.contains("physxloader.dll");
    try {
      std::string bytes = runtime::readText(file.path);
      if (family == "CUDA" && bytes.find(kProofTable) != std::string::npos) {
        fmt::print("    runs only on NVIDIA's driver\n");
        addObstacle(shown(file) +
                    " checks for NVIDIA's driver, so what uses it cannot run on ptxvk.");
      }
      if (family != "CUDA") printKernels(file, std::move(bytes));
    } catch (const runtime::InputError& error) {
      addObstacle(fmt::format("Repair the game: {}", error.what()));
    }
    printImports(file);
    std::fflush(stdout);
  }

  void printKernels(const PeFile& file, std::string bytes) {
    const bool isCore = runtime::isPhysXCore(file.path);
    const containers::Contents contents = containers::findPtx(bytes);
    if (contents.modules.empty() && contents.problems.empty()) {
      if (!isCore && contents.machineCodeOnly.empty()) return;
      fmt::print("    has no PTX, and machine code cannot be translated\n");
      (isCore ? coresWithoutPtx_ : othersWithoutPtx_).push_back(shown(file));
      return;
    }
    runtime::Input input = runtime::inputFrom(std::move(bytes), file.path);
    if (input.isIncomplete) addObstacle("Repair the game: " + input.notes[0]);
    const KernelCheck::Result result = check_.run(std::move(input));
    fmt::print("    has PTX; {} of {} kernels translate\n",
               result.kernelCount - result.refusals.size(), result.kernelCount);
    for (const std::string& refusal : result.refusals) fmt::print("{}\n", refusal);
    if (!result.refusals.empty())
      addObstacle("Send us this report: some kernels of " + shown(file) + " do not translate.");
    hasPtx_ = true;
    hasCoreWithPtx_ |= isCore;
  }

  void printImports(const PeFile& file) {
    std::set<std::string_view> missing;
    std::set<std::string_view> unserved;
    for (const PeFile::Imports* imports : {&file.imports, &file.delayedImports}) {
      const auto driver = imports->find(windows::kDriver);
      if (driver == imports->end()) continue;
      for (const std::string& name : driver->second) {
        const Export* known = std::ranges::find(kDriverExports, name, &Export::name);
        if (known == std::end(kDriverExports)) {
          missing.insert(name);
        } else if (known->sign == "/" || (known->sign == "~" && file.bits == 64)) {
          unserved.insert(name);
        }
      }
    }
    if (!unserved.empty())
      fmt::print("    gets an error if it calls: {}\n", fmt::join(unserved, ", "));
    if (missing.empty()) return;
    fmt::print("    imports what ptxvk lacks: {}\n", fmt::join(missing, ", "));
    addObstacle("Send us this report: " + shown(file) + " imports functions that ptxvk lacks.");
  }

  void printProgram(const PeFile& program) {
    printFile(program);
    const std::string dropIn = installedDropIn(program);
    const fs::path drive = driveOf(folder_.root);
    if (!dropIn.empty()) {
      fmt::print("    loads ptxvk as {}\n", dropIn);
    } else if (!drive.empty() && isOurLibrary(drive / "windows/system32" / windows::kDriver)) {
      fmt::print("    loads ptxvk from the prefix\n");
    } else {
      fmt::print("    does not load ptxvk yet\n");
      addStep(fmt::format("Run: ptxvk install \"{}\"", folder_.root.string()));
    }
  }

  void adviseOnKernels() {
    if (!othersWithoutPtx_.empty()) {
      addObstacle(fmt::format("Expect the effects of these to stay off the GPU: {}.",
                              fmt::join(othersWithoutPtx_, ", ")));
    }
    if (!hasCoreWithPtx_ && (loadsCore_ || !coresWithoutPtx_.empty())) {
      adviseOnSystemSoftware();
    } else if (!hasPtx_ && othersWithoutPtx_.empty()) {
      addObstacle(
          fmt::format("No kernels are here. If this is the right folder, and the game has PhysX on "
                      "the GPU, {}.",
                      runtime::kInstallSystemSoftware));
    }
  }

  void adviseOnSystemSoftware() {
    const fs::path engine = systemSoftwareFor(folder_.root);
    const bool isElsewhere = !engine.empty() && fs::is_directory(engine) &&
                             engine.lexically_relative(folder_.root).string().starts_with("..") &&
                             folder_.root.lexically_relative(engine).string().starts_with("..");
    if (isElsewhere) {
      addStep(
          fmt::format("The kernels come from NVIDIA's PhysX System Software. To check it, run: "
                      "ptxvk doctor \"{}\"",
                      engine.string()));
    } else {
      addObstacle(fmt::format("To get kernels that translate, {}.{}",
                              runtime::kInstallSystemSoftware,
                              engine.empty() ? " It goes into the game's Wine prefix, which you "
                                               "can check with this command too."
                                             : ""));
    }
    if (!coresWithoutPtx_.empty() && !folder_.programs.empty()) {
      addStep(
          fmt::format("If ptxvk.log then still speaks of machine code, the game prefers its own "
                      "PhysX. Rename {}.",
                      fmt::join(coresWithoutPtx_, ", ")));
    }
  }

  const Folder folder_;
  const KernelCheck check_;
  const bool warmsCache_;
  std::vector<std::string> steps_;
  std::vector<std::string> coresWithoutPtx_;
  std::vector<std::string> othersWithoutPtx_;
  bool hasObstacle_ = false;
  bool hasPtx_ = false;
  bool hasCoreWithPtx_ = false;
  bool loadsCore_ = false;
};

}  // namespace

bool reportOn(const fs::path& folder, bool warmsCache) {
  return Report(folder, warmsCache).print();
}

}  // namespace ptxvk::games
