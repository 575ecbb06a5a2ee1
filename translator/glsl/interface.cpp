#include "translator/glsl/interface.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace ptxvk::glsl {
namespace {

/// The counters of `ptxSyncAndSum`, which follow the kernel's own shared memory.
constexpr uint32_t kSumBytes = 16;

class InterfaceWriter {
 public:
  InterfaceWriter(Shader& shader, const IdentifierSet& used, Manifest& manifest)
      : shader_(shader), used_(used), manifest_(manifest) {}

  std::string run() {
    std::string text;
    for (const std::string& section :
         {workgroup(), pushConstants(), sharedMemory(), localMemory(), shader_.declarations()}) {
      if (!section.empty()) text += section + '\n';
    }
    declareArray(ImageBinding::Texels, used_.contains("ptxTexels2D"));
    declareArray(ImageBinding::Filtered, used_.contains("ptxFiltered2D"));
    declareArray(ImageBinding::Surfaces,
                 used_.contains("ptxSurfaces2D") || used_.contains("ptxSurfaces2DOf1"));
    return text;
  }

 private:
  void declareArray(ImageBinding kind, bool isUsed) {
    if (isUsed) manifest_.bindings.push_back({kind, static_cast<uint32_t>(kind)});
  }

  int idOf(SpecializationConstant constant) {
    manifest_.specializationConstants.push_back(constant);
    return static_cast<int>(constant);
  }

  std::string constant(SpecializationConstant which, std::string_view name, uint32_t initial) {
    return fmt::format("layout(constant_id = {}) const uint {} = {}u;\n", idOf(which), name,
                       initial);
  }

  std::string workgroup() {
    using enum SpecializationConstant;
    const Target& target = shader_.target;
    std::string text;
    if (shader_.usesWarps) {
      text += constant(BlockX, "ptxBlockX", 1);
      text += constant(BlockY, "ptxBlockY", 1);
      text += constant(BlockZ, "ptxBlockZ", 1);
      text += fmt::format(
          "layout(local_size_x = {0}, local_size_x_id = {1}) in;\nconst uint ptxSubgroupSize = "
          "{0}u;\n",
          target.subgroupSize, idOf(Invocations));
    } else {
      text += fmt::format("layout(local_size_x_id = {}, ", idOf(BlockX));
      text += fmt::format("local_size_y_id = {}, ", idOf(BlockY));
      text += fmt::format("local_size_z_id = {}) in;\n", idOf(BlockZ));
    }
    if (used_.contains("ptxWarpSize"))
      text += fmt::format("const uint ptxWarpSize = {}u;\n", target.warpSize);
    if (hasDynamicShared() || used_.contains("ptxDynamicSharedBytes")) {
      text += constant(DynamicSharedBytes, "ptxDynamicSharedBytes", 0);
    }
    return text;
  }

  /// Shared memory that no variable names, as through a pointer parameter, is dynamic too.
  [[nodiscard]] bool hasDynamicShared() const {
    return std::ranges::any_of(shader_.module.variables, &ir::Variable::isDynamicShared) ||
           (shader_.sizes.staticShared == 0 &&
            (!shader_.sharedViews().empty() || used_.contains("ptxInSpill")));
  }

  static std::string member(uint64_t offset, std::string_view type, std::string_view name) {
    return fmt::format("  layout(offset = {}) {} {};\n", offset, type, name);
  }

  /// Lays out the host's values from `offset` on.
  std::string hostMembers(uint32_t offset, bool withParameters) {
    struct Candidate {
      HostValue value;
      std::string_view name;
      std::string_view type;
      uint32_t size;
    };
    const uint32_t pointerBytes = shader_.module.addressSize / 8;
    const Candidate candidates[] = {{HostValue::Parameters, "ptxParameters", "PtxParameters", 8},
                                    {HostValue::Pool, "ptxPool", "uint64_t", 8},
                                    {HostValue::ImageTable, "ptxImageTable", "uint64_t", 8},
                                    {HostValue::Status, "ptxStatus", "uint64_t", 8},
                                    {HostValue::Spill, "ptxSpill", "uint64_t", 8},
                                    {HostValue::Pinned, "ptxPinned", "uint64_t[3]", 24},
                                    {HostValue::Variables, "ptxVariables",
                                     pointerBytes == 8 ? "uint64_t" : "uint", pointerBytes},
                                    {HostValue::PoolLimit, "ptxPoolLimit", "uint", 4},
                                    {HostValue::Zero, "ptxZero", "uint", 4},
                                    {HostValue::GridStart, "ptxGridStart", "uvec3", 12},
                                    {HostValue::GridSize, "ptxGridSize", "uvec3", 12}};
    manifest_.hostValues.clear();
    std::string text;
    for (const auto& [value, name, type, size] : candidates) {
      if (value == HostValue::Parameters ? !withParameters : !used_.contains(name)) continue;
      offset =
          static_cast<uint32_t>(ir::alignUp(offset, type == "uvec3" ? 16 : std::min(size, 8U)));
      manifest_.hostValues.push_back({value, offset, size});
      text += member(offset, type, name);
      offset += size;
    }
    manifest_.pushConstantBytes = static_cast<uint32_t>(ir::alignUp(offset, 4));
    return text;
  }

  std::string pushConstants() {
    std::string parameters;
    for (const auto& [offset, value] : shader_.parameterMembers())
      parameters += member(offset, nameOf(value.type), value.text);
    const auto block = [](const std::string& members) {
      return members.empty() ? ""
                             : "layout(push_constant) uniform PtxLaunch {\n" + members + "};\n";
    };
    const std::string host = hostMembers(shader_.sizes.parameters, false);
    if (manifest_.pushConstantBytes <= shader_.target.pushConstantBytes)
      return block(parameters + host);

    if (parameters.empty()) parameters = member(0, "uint", "unused");
    std::string text =
        "layout(buffer_reference) readonly buffer PtxParameters {\n" + parameters + "};\n";
    text += block(hostMembers(0, true));
    for (const auto& entry : shader_.parameterMembers())
      text += fmt::format("#define {0} ptxParameters.{0}\n", entry.second.text);
    return text;
  }

  /// Declares the size of the kernel's shared memory: whole 16-byte vectors, and at least one.
  [[nodiscard]] std::string sharedSize(uint32_t fixed) const {
    std::string size = uintLiteral(fixed);
    if (hasDynamicShared()) size += " + (ptxDynamicSharedBytes + 15u & ~15u)";
    if (hasDynamicShared() && fixed == 0) size += " + (ptxDynamicSharedBytes == 0u ? 16u : 0u)";
    return "const uint ptxSharedBytes = " + size + ";\n";
  }

  std::string sharedMemory() {
    const auto fixed = static_cast<uint32_t>(ir::alignUp(shader_.sizes.staticShared, 16));
    const bool spills = used_.contains("ptxInSpill");
    const bool holdsOwn = !shader_.sharedViews().empty();
    const uint32_t sumBytes = used_.contains("ptxSyncAndSum") ? kSumBytes : 0;
    manifest_.spilledBytes = spills ? fixed : 0;
    manifest_.sharedBytes = (holdsOwn ? fixed : 0) + sumBytes;

    std::string text = spills || holdsOwn ? sharedSize(fixed) : "";
    std::string total = "ptxSharedBytes";
    if (sumBytes != 0) {
      shader_.sharedView("uint", 4);
      text +=
          fmt::format("const uint ptxTotalsAt = {};\n", holdsOwn ? "ptxSharedBytes / 4u" : "0u");
      total = holdsOwn ? fmt::format("(ptxSharedBytes + {}u)", sumBytes) : uintLiteral(sumBytes);
    }
    const auto& views = shader_.sharedViews();
    if (views.empty()) return text;
    const bool isAliased = views.size() > 1 || views.begin()->second.size < 4;
    for (const auto& [name, view] : views) {
      const std::string array =
          fmt::format("{} {}[{} / {}u];", view.element, name, total, view.size);
      text += isAliased ? fmt::format("shared P{}Block {{ {} }};\n", name.substr(1), array)
                        : "shared " + array + '\n';
      if (!isAliased) continue;
      manifest_.features.insert(Feature::AliasedShared);
      if (view.size < 4)
        manifest_.features.insert(view.size == 1 ? Feature::AliasedShared8
                                                 : Feature::AliasedShared16);
    }
    return text;
  }

  std::string localMemory() {
    if (!used_.contains("ptxLocal")) return "";
    const uint32_t copies = shader_.threadsPerInvocation;
    return fmt::format("const uint ptxLocalWords = {}u;\nuint ptxLocal{}[ptxLocalWords];\n",
                       std::max(1U, (shader_.sizes.local + 3) / 4),
                       copies > 1 ? fmt::format("[{}]", copies) : "");
  }

  Shader& shader_;
  const IdentifierSet& used_;
  Manifest& manifest_;
};

}  // namespace

std::string declareInterface(Shader& shader, const IdentifierSet& used, Manifest& manifest) {
  return InterfaceWriter(shader, used, manifest).run();
}

}  // namespace ptxvk::glsl
