#include "translator/abi/c_header.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "shaders/sources.h"
#include "translator/abi/c_kernel_info.h"
#include "translator/glsl/identifiers.h"
#include "translator/ptx/ir/types.h"
#include "translator/ptx/ir/unique_names.h"

namespace ptxvk {
namespace {

std::string cTypeOf(ir::Type type) {
  if (type == ir::Type::F32) return "float";
  if (type == ir::Type::F64) return "double";
  return fmt::format("{}int{}_t", ir::isSigned(type) ? "" : "u", 8 * ir::sizeOf(type));
}

/// A packed structure, with its padding spelled out.
class Structure {
 public:
  void add(uint64_t offset, uint64_t size, std::string_view type, uint64_t elementBytes,
           const std::string& name) {
    if (size == 0) return;
    padTo(offset);
    const std::string extent = size > elementBytes ? fmt::format("[{}]", size / elementBytes) : "";
    members_ += fmt::format("  {} {}{};\n", type, name, extent);
    size_ = offset + size;
  }

  /// Empty if it has no bytes, which C does not allow.
  std::string declare(const std::string& name, uint64_t size) {
    padTo(size);
    return size == 0 ? "" : fmt::format("typedef struct {0} {{\n{1}}} {0};\n\n", name, members_);
  }

 private:
  void padTo(uint64_t offset) {
    // Unlike a member with a name, these take no value from a list of initialisers.
    if (offset > size_)
      members_ += fmt::format(
          "  uint8_t {};\n",
          fmt::join(std::vector<std::string>(static_cast<size_t>(offset - size_), ": 8"), ", "));
  }

  std::string members_;
  uint64_t size_ = 0;
};

std::string declareParameters(const Manifest& manifest, const std::string& name) {
  Structure structure;
  ir::UniqueNames names;
  for (const Manifest::Field& parameter : manifest.parameters) {
    const ir::Type type = ir::typeNamed(parameter.type).value();
    structure.add(parameter.offset, parameter.size, cTypeOf(type), ir::sizeOf(type),
                  names.claim(glsl::parameterIdentifier(manifest.kernel, parameter.name)));
  }
  return structure.declare(name, manifest.parameterBytes);
}

std::string declarePushConstants(const Manifest& manifest, const std::string& name,
                                 const std::string& parameters) {
  Structure structure;
  if (!manifest.needs(HostValue::Parameters))
    structure.add(0, manifest.parameterBytes, parameters, manifest.parameterBytes, "parameters");
  for (const auto& [value, offset, size] : manifest.hostValues) {
    const bool isWide = size % 8 == 0;
    structure.add(offset, size, isWide ? "uint64_t" : "uint32_t", isWide ? 8 : 4,
                  std::string(nameOf(value)));
  }
  return structure.declare(name, manifest.pushConstantBytes);
}

std::string listWords(std::span<const uint32_t> words) {
  constexpr size_t kPerLine = 8;
  std::string text;
  for (size_t at = 0; at < words.size(); at += kPerLine) {
    text += fmt::format("  {:#010x},\n",
                        fmt::join(words.subspan(at, std::min(kPerLine, words.size() - at)), ", "));
  }
  return text;
}

}  // namespace

std::string toCHeader(const std::string& symbol, const Manifest& manifest,
                      std::span<const uint32_t> spirv) {
  const std::string parameters = symbol + "_parameters";
  return fmt::format(
      "/* Written by ptxvk. Launch the kernel from {0}_info, at the end of this file. */\n"
      "#pragma once\n/* NOLINTBEGIN */\n\n{1}\n#pragma pack(push, 1)\n\n{2}{3}#pragma pack(pop)\n\n"
      "static const uint32_t {0}_spirv[] = {{\n{4}}};\n\n{5}/* NOLINTEND */\n",
      symbol, shaders::launchHeader(), declareParameters(manifest, parameters),
      declarePushConstants(manifest, symbol + "_push_constants", parameters), listWords(spirv),
      defineKernelInfo(symbol, manifest));
}

}  // namespace ptxvk
