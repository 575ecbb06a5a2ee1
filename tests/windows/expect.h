#pragma once

#include <windows.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#define EXPECT(condition) ptxvk::test::expect(condition, #condition, __LINE__)
#define EXPECT_OK(call) ptxvk::test::expectOk(static_cast<int>(call), #call, __LINE__)

// What the Windows clients share. They know the libraries only by their binary interfaces.
namespace ptxvk::test {

inline void expect(bool holds, const char* text, int line) {
  if (holds) return;
  std::printf("Failed at line %d: %s\n", line, text);
  std::exit(1);
}

inline void expectOk(int result, const char* text, int line) {
  if (result != 0) std::printf("Error %d\n", result);
  expect(result == 0, text, line);
}

/// As NVIDIA's libraries load the driver and nvapi.
inline HMODULE loadFromSystemFolder(const char* name) {
  char folder[MAX_PATH]{};
  GetSystemDirectoryA(folder, MAX_PATH);
  return LoadLibraryExA((std::string(folder) + '\\' + name).c_str(), nullptr, 0);
}

inline constexpr const char* kNvapi = sizeof(void*) == 8 ? "nvapi64.dll" : "nvapi.dll";

inline void* exportOf(HMODULE library, const char* name) {
  void* function = reinterpret_cast<void*>(GetProcAddress(library, name));
  expect(library != nullptr && function != nullptr, name, 0);
  return function;
}

/// Calls a function of CUDA, whose parameters must be of the arguments' types.
template <typename Result = int, typename... Arguments>
Result callCuda(void* function, Arguments... arguments) {
  return reinterpret_cast<Result(__stdcall*)(Arguments...)>(function)(arguments...);
}

struct Library {
  template <typename Result = int, typename... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return callCuda<Result>(exportOf(module, name), arguments...);
  }

  HMODULE module;
};

using Guid = unsigned char[16];

inline void* const* exportTable(const Library& driver, const Guid& id) {
  void* const* table = nullptr;
  EXPECT_OK(driver.call("cuGetExportTable", &table, &id));
  return table;
}

inline constexpr Guid kContextTable{0x0C, 0xA5, 0x0B, 0x8C, 0x10, 0x04, 0x92, 0x9A,
                                    0x89, 0xA7, 0xD0, 0xDF, 0x10, 0xE7, 0x72, 0x86};

}  // namespace ptxvk::test
