#include "translator/abi/c_kernel_info.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "translator/abi/host_needs.h"
#include "translator/abi/windows.h"
#include "translator/demangle.h"

namespace ptxvk {
namespace {

/// Whatever could end the literal or start a trigraph becomes its number.
std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool isPlain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    literal += isPlain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

class InfoWriter {
 public:
  InfoWriter(const std::string& symbol, const Manifest& manifest)
      : symbol_(symbol), manifest_(manifest) {}

  /// The members follow the order of the structure, since C++ before 20 cannot name them.
  std::string run() {
    addMember("symbol", stringLiteral(manifest_.kernel));
    addMember("name", stringLiteral(readableName(manifest_.kernel)));
    addMember("spirv", fmt::format("{0}_spirv, sizeof({0}_spirv)", symbol_));
    addDeviceNeeds();
    addShape();
    addPushConstants();
    addBindings();
    addVariables();
    return fmt::format("{}static const ptxvk_kernel_info {}_info = {{\n{}}};\n", arrays_, symbol_,
                       members_);
  }

 private:
  using Rows = std::vector<std::string>;

  void addMember(std::string_view name, const std::string& value) {
    members_ += fmt::format("  /* {} */ {},\n", name, value);
  }
  void addMember(std::string_view name, uint64_t value) {
    addMember(name, fmt::format("{}u", value));
  }

  /// Returns its name, or a null pointer, since C has no empty arrays.
  std::string defineArray(std::string_view type, std::string_view name, const Rows& rows) {
    if (rows.empty()) return "NULL";
    arrays_ += fmt::format("static {} const {}_{}[] = {{\n  {},\n}};\n\n", type, symbol_, name,
                           fmt::join(rows, ",\n  "));
    return fmt::format("{}_{}", symbol_, name);
  }

  void addList(std::string_view type, std::string_view name, const Rows& rows) {
    addMember(name, fmt::format("{}, {}u", defineArray(type, name, rows), rows.size()));
  }

  void addDeviceNeeds() {
    const DeviceNeeds needs = deviceNeedsOf(manifest_);
    Rows features;
    Rows extensions;
    std::ranges::transform(needs.features, std::back_inserter(features), stringLiteral);
    std::ranges::transform(needs.extensions, std::back_inserter(extensions), stringLiteral);
    addList("const char*", "features", features);
    addList("const char*", "extensions", extensions);
    addMember("subgroup_size", manifest_.subgroupSize);
  }

  void addShape() {
    Rows constants;
    for (const SpecializationConstant constant : manifest_.specializationConstants)
      constants.push_back(
          fmt::format("{{{}, {}u}}", stringLiteral(nameOf(constant)), static_cast<int>(constant)));
    addList("ptxvk_kernel_constant", "specialization", constants);
    const auto inWord = [](uint64_t value) { return std::min<uint64_t>(value, UINT32_MAX); };
    const auto [x, y, z] = manifest_.requiredBlock.value_or(std::array<uint64_t, 3>{});
    addMember("max_threads", std::min<uint64_t>(manifest_.maxThreads.value_or(1024), 1024));
    addMember("required_block", fmt::format("{{{}u, {}u, {}u}}", inWord(x), inWord(y), inWord(z)));
    addMember("block_width_multiple", manifest_.blockWidthMultiple);
    addMember("shared_bytes", manifest_.sharedBytes);
    addMember("spilled_bytes", manifest_.spilledBytes);
  }

  void addPushConstants() {
    Rows values;
    for (const auto& [value, offset, size] : manifest_.hostValues)
      values.push_back(fmt::format("{{{}, {}u, {}u, {}u}}", stringLiteral(nameOf(value)), offset,
                                   size, bufferBytesOf(manifest_, value)));
    addMember("address_size", manifest_.addressSize);
    addMember("parameter_bytes", manifest_.parameterBytes);
    addMember("push_constant_bytes", manifest_.pushConstantBytes);
    addList("ptxvk_kernel_host_value", "host_values", values);
    const bool hasPool = manifest_.needs(HostValue::Pool);
    addMember("pool_alignment", hasPool ? kPoolAlignment : 0);
    addMember("pool_spare_bytes", hasPool ? kPoolSpareBytes : 0);
    addMember("largest_pool_bytes", hasPool ? abi::kLargestPool : 0);
  }

  void addBindings() {
    // The `VkDescriptorType` of each `ImageBinding`.
    constexpr uint32_t kVulkanTypes[] = {2, 1, 3};
    Rows bindings;
    for (const auto& [kind, number, resource] : manifest_.bindings) {
      const std::string holder =
          resource ? fmt::format("{}, {:d}, {}u, {}u, {:d}", stringLiteral(resource->name),
                                 resource->isParameter, resource->offset, resource->dimensions,
                                 resource->isLayered)
                   : "NULL, 0, 0u, 0u, 0";
      bindings.push_back(fmt::format("{{{}, {}u, {}u, {}u, {}}}", stringLiteral(nameOf(kind)),
                                     number, kVulkanTypes[static_cast<size_t>(kind)],
                                     resource ? 1 : kImageHandles, holder));
    }
    addList("ptxvk_kernel_binding", "bindings", bindings);
  }

  void addVariables() {
    constexpr size_t kBytesPerLine = 16;
    Rows variables;
    Rows byteLines;
    Rows pointers;
    size_t firstByte = 0;
    for (const Manifest::Variable& variable : manifest_.variables) {
      const std::span<const uint8_t> bytes = variable.initial.bytes;
      variables.push_back(fmt::format(
          "{{{}, {}, {}u, {}u, {}, {}u}}", stringLiteral(variable.name),
          stringLiteral(readableName(variable.name)), variable.offset, variable.size,
          bytes.empty() ? "NULL" : fmt::format("{}_first_bytes + {}", symbol_, firstByte),
          bytes.size()));
      firstByte += bytes.size();
      for (size_t at = 0; at < bytes.size(); at += kBytesPerLine)
        byteLines.push_back(fmt::format(
            "{:#04x}",
            fmt::join(bytes.subspan(at, std::min(kBytesPerLine, bytes.size() - at)), ", ")));
      for (const InitialValue::Pointer& pointer : variable.initial.pointers)
        pointers.push_back(fmt::format("{{{}u, {}u, {}u, {}u}}", variable.offset + pointer.offset,
                                       pointer.size, pointer.firstByte, pointer.target));
    }
    defineArray("uint8_t", "first_bytes", byteLines);
    addList("ptxvk_kernel_variable", "variables", variables);
    addList("ptxvk_kernel_pointer", "pointers", pointers);
    addMember("variable_block_bytes", manifest_.variableBlockBytes);
    addMember("variable_block_alignment", manifest_.variableBlockAlignment);
  }

  const std::string& symbol_;
  const Manifest& manifest_;
  std::string arrays_;
  std::string members_;
};

}  // namespace

std::string defineKernelInfo(const std::string& symbol, const Manifest& manifest) {
  return InfoWriter(symbol, manifest).run();
}

}  // namespace ptxvk
