// The loader, which makes a program use our nvcuda.dll and nvapi.dll. The launcher injects it under
// its own name. It can also be given the name of a system library that the game imports. It is then
// called the drop-in, and passes all calls on to the real library.
#include "runtime/cuda/log.h"
#include "runtime/windows/hooks.h"
#include "runtime/windows/modules.h"

namespace ptxvk::windows {

/// An export that only jumps to `*target`, so it needs to know nothing of its arguments.
struct Forwarder {
  std::string_view library;
  const char* name;
  void** target;
};

#ifdef _WIN64
#define PTXVK_JUMP(name) ".globl forward_" name "\nforward_" name ": jmp *target_" name "(%rip)"
#else
#define PTXVK_JUMP(name) ".globl _forward_" name "\n_forward_" name ": jmp *_target_" name
#endif

#define PTXVK_FORWARD(library, name) \
  void* target_##name;               \
  asm(".text\n" PTXVK_JUMP(#name));
extern "C" {
#include "forwarded.inc"
}
#undef PTXVK_FORWARD

namespace {

#define PTXVK_FORWARD(library, name) {#library ".dll", #name, &target_##name},
constexpr Forwarder kForwarders[] = {
#include "forwarded.inc"
};

void forwardTo(std::string_view library) {
  const HMODULE replaced = loadReplacedLibrary();
  const HMODULE system = loadSystemLibrary(library);
  for (const Forwarder& forwarder : kForwarders) {
    if (forwarder.library != library) continue;
    void* preferred = exportOf(replaced, forwarder.name);
    *forwarder.target = preferred != nullptr ? preferred : exportOf(system, forwarder.name);
  }
}

void start() {
  const std::string name = nameOf(ownModule());
  const bool isInjected = name == kLoader;
  if (!isInjected) forwardTo(name);
  // The hooks are never removed, so this DLL must never be unloaded.
  HMODULE pinned = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, pathOf(ownModule()).c_str(), &pinned);
  if (isInjected && !followChildren())
    cuda::logProblem("programs that this one starts will run without ptxvk");
  // A game that has the drop-in may be started by the launcher too.
  if (!claimProcess()) return;

  const std::string program = pathOf(nullptr).filename().string();
  const std::filesystem::path driver = pathOf(ownModule()).replace_filename(kDriver);
  // Load our driver now. A static import of nvcuda.dll bypasses the hook, but Windows satisfies it
  // with a library of that name that is already loaded.
  if (LoadLibraryW(driver.c_str()) == nullptr) {
    cuda::logProblem(program + " gets no GPU, because " + driver.string() +
                     " is missing, or is for another architecture");
  } else if (!redirectLibraries()) {
    cuda::logProblem(program + " gets no GPU, because its loading of libraries cannot be hooked");
  } else {
    cuda::logDetail(program + " has started, with ptxvk " PTXVK_VERSION " loaded by " +
                    (isInjected ? "the launcher" : name) +
                    ". If no line follows, it has not asked for physics on the GPU");
  }
}

}  // namespace
}  // namespace ptxvk::windows

extern "C" BOOL WINAPI DllMain(HINSTANCE, DWORD reason, void*) {
  if (reason == DLL_PROCESS_ATTACH) ptxvk::windows::start();
  return TRUE;
}
