// Plays a library that is not ptxvk's: the real nvapi.dll, or a mod's dinput8.dll.
#include <cstdint>

extern "C" {

__declspec(dllexport) uintptr_t nvapi_QueryInterface(uint32_t id) { return uintptr_t{id} + 1; }

__declspec(dllexport) int __stdcall DirectInput8Create(void*, uint32_t, void*, void*, void*) {
  return 77;
}
}
