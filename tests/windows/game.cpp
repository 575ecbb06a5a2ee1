// A game, as far as loading goes. It prints what it gets from the libraries that it asks for.
//
//   game [--start COMMAND]
#include "tests/windows/expect.h"

// It needs <windows.h> first.
#define DIRECTINPUT_VERSION 0x0800
#include <dinput.h>

namespace ptxvk::test {
namespace {

int start(char* command) {
  STARTUPINFOA startup{sizeof(startup)};
  PROCESS_INFORMATION process{};
  EXPECT(CreateProcessA(nullptr, command, nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup,
                        &process) != 0);
  DWORD status = 1;
  WaitForSingleObject(process.hProcess, INFINITE);
  GetExitCodeProcess(process.hProcess, &status);
  return static_cast<int>(status);
}

/// These go through the drop-in, whichever name it has.
void useSystemLibraries() {
  void* input = nullptr;
  const HRESULT result = DirectInput8Create(GetModuleHandleA(nullptr), DIRECTINPUT_VERSION,
                                            IID_IDirectInput8A, &input, nullptr);
  std::printf("input: %ld\n", result);
  EXPECT(GetFileVersionInfoSizeA("kernel32.dll", nullptr) != 0);
  TIMECAPS timer{};
  EXPECT(timeGetDevCaps(&timer, sizeof(timer)) == 0 && timer.wPeriodMax != 0);
}

void useNvapi() {
  constexpr uint32_t kInitialize = 0x0150E828;
  const HMODULE nvapi = LoadLibraryA(kNvapi);
  const uintptr_t function = nvapi == nullptr ? 0
                                              : reinterpret_cast<uintptr_t (*)(uint32_t)>(exportOf(
                                                    nvapi, "nvapi_QueryInterface"))(kInitialize);
  std::printf("nvapi: %s\n", function == 0                 ? "none"
                             : function == kInitialize + 1 ? "real"
                                                           : "ours");
}

}  // namespace
}  // namespace ptxvk::test

extern "C" __declspec(dllimport) int chooseCudaDevice();

int main(int count, char** arguments) {
  using namespace ptxvk::test;
  if (count == 3 && arguments[1] == std::string("--start")) return start(arguments[2]);
  useSystemLibraries();
  useNvapi();
  const int device = chooseCudaDevice();
  std::printf("%zu-bit physics: %s\n", 8 * sizeof(void*), device == 0 ? "GPU" : "CPU");
  for (int i = 1; i < count; ++i) std::printf("argument: %s\n", arguments[i]);
  return device == 0 ? 0 : 3;
}
