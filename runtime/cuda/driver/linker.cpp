// The `cuLink*` functions. Their output is the linked PTX text, which `cuModuleLoadData` loads like
// any other PTX.

#include <fmt/format.h>

#include "runtime/cuda/driver/images.h"
#include "runtime/cuda/driver/jit_options.h"
#include "runtime/cuda/driver/modules.h"
#include "translator/ptx/link.h"
#include "translator/ptx/parser/parser.h"

namespace ptxvk::cuda {
namespace {

enum InputKind : int { kCubin, kPtx, kFatBinary, kObject, kLibrary };

struct Link : Object {
  explicit Link(const JitOptions& logs) : options(logs) {}

  void add(InputKind kind, std::string_view input, std::string name) {
    require(kind >= kCubin && kind <= kLibrary,
            "only PTX can be linked, or a binary that holds some", Result::NotSupported);
    if (name.empty()) name = fmt::format("input-{}.ptx", units.size() + libraries.size() + 1);
    if (kind == kPtx) input = input.substr(0, input.find('\0'));
    for (std::string& text : everyPtxIn(input)) {
      const SourceFile& unit =
          (kind == kLibrary ? libraries : units).emplace_back(SourceFile{name, std::move(text)});
      const Diagnostics errors = parser::checkHeader(unit.text);
      if (errors.empty()) continue;
      const std::string why = describe(unit, errors);
      (kind == kLibrary ? libraries : units).pop_back();
      throw Failure{Result::InvalidPtx, why};
    }
  }

  void complete() {
    require(!units.empty() || !libraries.empty(), "there is nothing to link");
    std::vector<SourceFile> all = units;
    all.insert(all.end(), libraries.begin(), libraries.end());
    SourceFile linked = link(all);
    // An undefined name is not an error if only a library's own kernels need it.
    const Diagnostics errors = findLinkErrors(linked.text, link(units).text.size());
    if (!errors.empty()) throw Failure{Result::InvalidPtx, describe(linked, errors)};
    image = std::move(linked.text);
  }

  JitOptions options;
  std::vector<SourceFile> units;
  std::vector<SourceFile> libraries;
  std::string image;
};

}  // namespace

extern "C" {

Result CUDAAPI cuLinkCreate_v2(unsigned optionCount, const int* keys, void** values,
                               Handle* state) {
  return serve([&](Call& call) {
    Handle& handle = at(state);
    handle = call.add(std::make_unique<Link>(JitOptions(optionCount, keys, values)));
  });
}

Result CUDAAPI cuLinkAddData_v2(Handle state, InputKind kind, const void* data, size_t size,
                                const char* name, unsigned, const int*, void**) {
  return serve([&](Call& call) {
    auto& link = call.find<Link>(state);
    const std::string_view input(&at(static_cast<const char*>(data)), size);
    link.options.logging([&] { link.add(kind, input, name == nullptr ? "" : name); });
  });
}

Result CUDAAPI cuLinkAddFile_v2(Handle state, InputKind kind, const char* path, unsigned,
                                const int*, void**) {
  return serve([&](Call& call) {
    auto& link = call.find<Link>(state);
    link.options.logging([&] { link.add(kind, readImage(path), path); });
  });
}

Result CUDAAPI cuLinkComplete(Handle state, const void** image, size_t* size) {
  return serve([&](Call& call) {
    auto& link = call.find<Link>(state);
    link.options.logging([&] { link.complete(); });
    at(image) = link.image.c_str();
    if (size != nullptr) *size = link.image.size() + 1;
  });
}

Result CUDAAPI cuLinkDestroy(Handle state) {
  return serve([&](Call& call) { call.destroy<Link>(state); });
}

}  // extern "C"

}  // namespace ptxvk::cuda
