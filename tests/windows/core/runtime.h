#pragma once

#include <fstream>
#include <iterator>

#include "tests/support/fat_binary.h"
#include "tests/windows/expect.h"

// What nvcc of CUDA 6.5 generates around a module, for a runtime that is chosen when the test runs.
namespace ptxvk::test {

struct Dim3 {
  unsigned x, y = 1, z = 1;
};

struct Channels {
  int bits[4];
  enum : int { kSigned, kFloat = 2 } kind;
};

struct TextureReference {
  int isNormalized, filter, addressModes[3];
  Channels channels;
  int rest[20];
};

/// Registered for as long as it lives. A name's own address stands for its kernel or variable.
class Module {
 public:
  Module(const Library& runtime, const std::string& file) : runtime_(runtime) {
    std::ifstream text(file, std::ios::binary);
    EXPECT(text.is_open());
    image_ = fatBinary({{{std::istreambuf_iterator<char>(text), {}}, 52, FatEntry::Form::Lz4}});
    wrapper_.image = image_.data();
    handle_ = runtime_.call<void*>("__cudaRegisterFatBinary", &wrapper_);
  }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() { runtime_.call<void>("__cudaUnregisterFatBinary", handle_); }

  const char* kernel(const char* name) const {
    runtime_.call<void>("__cudaRegisterFunction", handle_, name, name, name, -1, nullptr, nullptr,
                        nullptr, nullptr, nullptr);
    return name;
  }

  void addConstant(const void* shadow, const char* name, size_t bytes) const {
    runtime_.call<void>("__cudaRegisterVar", handle_, shadow, name, name, 0, bytes, 1, 0);
  }

  void addTexture(const TextureReference& shadow, const char* name) const {
    runtime_.call<void>("__cudaRegisterTexture", handle_, &shadow, name, name, 1, 0, 0);
  }

 private:
  const Library& runtime_;
  std::string image_;
  struct {
    uint32_t magic = 0x466243B1, version = 1;
    const char *image = nullptr, *name = nullptr;
  } wrapper_;
  void* handle_;
};

template <typename... Pointees>
void launch(const Library& runtime, const char* kernel, unsigned blocks, unsigned threads,
            size_t sharedBytes, Pointees*... pointers) {
  EXPECT_OK(runtime.call("cudaConfigureCall", Dim3{blocks}, Dim3{threads}, sharedBytes, nullptr));
  size_t offset = 0;
  for (const void* pointer : {static_cast<const void*>(pointers)...}) {
    EXPECT_OK(runtime.call("cudaSetupArgument", &pointer, sizeof(pointer), offset));
    offset += sizeof(pointer);
  }
  EXPECT_OK(runtime.call("cudaLaunch", kernel));
}

/// Bound for as long as it lives.
class Binding {
 public:
  Binding(const Library& runtime, const TextureReference& texture, const void* start, size_t bytes)
      : runtime_(runtime), texture_(texture) {
    EXPECT_OK(runtime.call("cudaBindTexture", nullptr, &texture, start, &texture.channels, bytes));
  }
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;
  ~Binding() { EXPECT_OK(runtime_.call("cudaUnbindTexture", &texture_)); }

 private:
  const Library& runtime_;
  const TextureReference& texture_;
};

}  // namespace ptxvk::test
