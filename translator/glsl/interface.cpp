#include "translator/glsl/interface.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/glsl/spelling.h"
#include "translator/ptx/ir/types.h"

namespace ptxvk::glsl {
namespace {

/// The counters of `ptxSyncAndSum`, which follow the kernel's own shared memory.
constexpr uint32_t kSumBytes = 16;

/// Of a CUDA block.
constexpr uint64_t kMostThreads = 1024;

/// RADV keeps an array of up to 256 bytes in registers, and each computed index becomes a search
/// through them. So all but small ones are padded, and go to scratch memory as CUDA's do.
constexpr uint32_t kMostWordsInRegisters = 16;
constexpr uint32_t kFewestWordsInScratch = 65;

class InterfaceWriter {
 public:
  InterfaceWriter(const shader::Module& module, const Usage& usage, const IdentifierSet& used,
                  const Target& target, Manifest& manifest)
      : module_(module), usage_(usage), used_(used), target_(target), manifest_(manifest) {}

  std::string run() {
    std::string text;
    for (const std::string& section :
         {workgroup(), pushConstants(), sharedMemory(), localMemory(), buffersAndSymbols()}) {
      if (!section.empty()) text += section + '\n';
    }
    declareArray(ImageBinding::Texels, used_.contains("ptxTexels2D"));
    declareArray(ImageBinding::Filtered, used_.contains("ptxFiltered2D"));
    declareArray(ImageBinding::Surfaces,
                 used_.contains("ptxSurfaces2D") || used_.contains("ptxSurfaces2DOf1"));
    if (used_.contains("ptxDetails")) manifest_.imageTableBytes = kDetailedImageTableBytes;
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

  /// From `.reqntid`, unless no launch could have that block.
  [[nodiscard]] std::optional<std::array<uint32_t, 3>> requiredBlock() const {
    constexpr uint64_t kDeepestBlock = 64;
    if (!manifest_.requiredBlock) return std::nullopt;
    const auto [x, y, z] = *manifest_.requiredBlock;
    if (std::max(x, y) > kMostThreads || z > kDeepestBlock || x * y * z == 0 ||
        x * y * z > kMostThreads)
      return std::nullopt;
    return std::array{static_cast<uint32_t>(x), static_cast<uint32_t>(y), static_cast<uint32_t>(z)};
  }

  /// A host may leave constants out. The workgroup then has room for any block, and a block of no
  /// known width has no threads, rather than some of them.
  std::string workgroupOfWarps() {
    using enum SpecializationConstant;
    const auto [x, y, z] = requiredBlock().value_or(std::array{0U, 1U, 1U});
    const uint64_t threads =
        x != 0 ? uint64_t{x} * y * z : manifest_.maxThreads.value_or(kMostThreads);
    std::string text = constant(BlockX, "ptxBlockX", x);
    text += constant(BlockY, "ptxBlockY", y);
    text += constant(BlockZ, "ptxBlockZ", z);
    return text + fmt::format(
                      "layout(local_size_x = {0}, local_size_x_id = {1}) in;\n"
                      "const uint ptxLargestWorkgroup = {0}u;\n"
                      "const uint ptxSubgroupSize = {2}u;\n",
                      manifest_.invocationsFor(
                          static_cast<uint32_t>(std::clamp<uint64_t>(threads, 1, kMostThreads))),
                      idOf(Invocations), target_.subgroupSize);
  }

  std::string workgroupOfThreads() {
    using enum SpecializationConstant;
    std::string text = "layout(";
    if (const auto block = requiredBlock())
      text += fmt::format("local_size_x = {}, local_size_y = {}, local_size_z = {}, ", (*block)[0],
                          (*block)[1], (*block)[2]);
    text += fmt::format("local_size_x_id = {}, ", idOf(BlockX));
    text += fmt::format("local_size_y_id = {}, ", idOf(BlockY));
    return text + fmt::format("local_size_z_id = {}) in;\n", idOf(BlockZ));
  }

  std::string workgroup() {
    std::string text = module_.usesWarps ? workgroupOfWarps() : workgroupOfThreads();
    if (used_.contains("ptxWarpSize"))
      text += fmt::format("const uint ptxWarpSize = {}u;\n", target_.warpSize);
    return text;
  }

  /// Left out, it is all that fits. Spilled memory is the host's, and may have no room for any.
  std::string dynamicSharedSize(bool spills) {
    if (!hasDynamicShared() && !used_.contains("ptxDynamicSharedBytes")) return "";
    const uint32_t room =
        target_.sharedBytes - std::min(manifest_.sharedBytes, target_.sharedBytes);
    return constant(SpecializationConstant::DynamicSharedBytes, "ptxDynamicSharedBytes",
                    spills ? 0 : room / 16 * 16);
  }

  /// Shared memory that no variable names, as through a pointer parameter, is dynamic too.
  [[nodiscard]] bool hasDynamicShared() const {
    return module_.hasDynamicShared ||
           (module_.staticSharedBytes == 0 &&
            (!usage_.sharedViews.empty() || used_.contains("ptxInSpill")));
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
    const uint32_t pointerBytes = module_.addressSize / 8;
    const Candidate candidates[] = {{HostValue::Parameters, "ptxParameters", "PtxParameters", 8},
                                    {HostValue::Pool, "ptxPool", "uint64_t", 8},
                                    {HostValue::ImageTable, "ptxImageTable", "uint64_t", 8},
                                    {HostValue::Status, "ptxStatus", "uint64_t", 8},
                                    {HostValue::Spill, "ptxSpill", "uint64_t", 8},
                                    {HostValue::Pinned, "ptxPinned", "uint64_t[3]", 24},
                                    {HostValue::Heap, "ptxHeap", "uint64_t[2]", 16},
                                    {HostValue::GridWorkspace, "ptxGridWorkspace", "uint64_t", 8},
                                    {HostValue::Variables, "ptxVariables",
                                     pointerBytes == 8 ? "uint64_t" : "uint", pointerBytes},
                                    {HostValue::PoolLimit, "ptxPoolLimit", "uint", 4},
                                    {HostValue::Zero, "ptxZero", "uint", 4},
                                    {HostValue::GridId, "ptxGridId", "uint", 4},
                                    {HostValue::SharedSize, "ptxSharedSize", "uint", 4},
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
    for (const auto& [offset, value] : usage_.arguments)
      parameters += member(offset, nameOf(value.type), value.name);
    const auto block = [](const std::string& members) {
      return members.empty() ? ""
                             : "layout(push_constant) uniform PtxLaunch {\n" + members + "};\n";
    };
    const std::string host = hostMembers(module_.parameterBytes, false);
    const bool isIndexed = used_.contains("ptxInParameters");
    if (manifest_.pushConstantBytes <= target_.pushConstantBytes && !isIndexed)
      return block(parameters + host);

    manifest_.features.insert(Feature::DeviceAddress);
    if (parameters.empty()) parameters = member(0, "uint", "unused");
    std::string text =
        "layout(buffer_reference) readonly buffer PtxParameters {\n" + parameters + "};\n";
    text += block(hostMembers(0, true));
    if (isIndexed)
      text += fmt::format("const uint ptxParameterBytes = {}u;\n", module_.parameterBytes);
    for (const auto& entry : usage_.arguments)
      text += fmt::format("#define {0} ptxParameters.{0}\n", entry.second.name);
    return text;
  }

  /// Declares the size of the kernel's shared memory: whole 16-byte vectors, and at least one.
  [[nodiscard]] std::string sharedSize(uint32_t fixed) const {
    std::string size = literal(fixed, shader::kU32);
    if (hasDynamicShared()) size += " + (ptxDynamicSharedBytes + 15u & ~15u)";
    if (hasDynamicShared() && fixed == 0) size += " + (ptxDynamicSharedBytes == 0u ? 16u : 0u)";
    return "const uint ptxSharedBytes = " + size + ";\n";
  }

  /// It follows all other shared memory. Only the block's size tells whether there is room for it.
  [[nodiscard]] std::string matrixMemory(const std::string& taken) const {
    const auto [m, n, k] = target_.matrixTile;
    return fmt::format(
        "const uint ptxTileM = {}u, ptxTileN = {}u, ptxTileK = {}u;\n"
        "const uint ptxMatricesAt = {} / 4u;\n"
        "const uint ptxWarps = (ptxBlockX * ptxBlockY * ptxBlockZ + 31u) / 32u;\n"
        "const uint ptxMatrixBytes = ptxMatricesAt * 4u + ptxWarps * 1024u <= {}u ? ptxWarps * "
        "1024u : 0u;\n",
        m, n, k, taken, target_.sharedBytes);
  }

  std::string sharedMemory() {
    const auto fixed = static_cast<uint32_t>(ir::alignUp(module_.staticSharedBytes, 16));
    const bool spills = used_.contains("ptxInSpill");
    const bool holdsOwn = !usage_.sharedViews.empty();
    const bool borrows = used_.contains("ptxBorrowed");
    const uint32_t sumBytes =
        used_.contains("ptxSyncAndSum") || (borrows && !holdsOwn) ? kSumBytes : 0;
    manifest_.spilledBytes = spills ? fixed : 0;
    manifest_.sharedBytes = (holdsOwn ? fixed : 0) + sumBytes;

    std::string text = dynamicSharedSize(spills);
    if (spills || holdsOwn) text += sharedSize(fixed);
    std::string total = "ptxSharedBytes";
    std::map<std::string, shader::Type> views;
    for (const auto& [name, reference] : usage_.sharedViews) views[name] = reference->type;
    if (sumBytes != 0) {
      views["ptxSharedUint"] = shader::kU32;
      text +=
          fmt::format("const uint ptxTotalsAt = {};\n", holdsOwn ? "ptxSharedBytes / 4u" : "0u");
      total = holdsOwn ? fmt::format("(ptxSharedBytes + {}u)", sumBytes)
                       : literal(sumBytes, shader::kU32);
    }
    if (used_.contains("ptxMatrixBytes")) {
      views["ptxSharedUint"] = shader::kU32;
      text += matrixMemory(holdsOwn || sumBytes != 0 ? total : "0u");
      total = "(ptxMatricesAt * 4u + ptxMatrixBytes)";
    }
    if (views.empty()) return text;
    const bool isAliased = views.size() > 1 || views.begin()->second.bytes() < 4;
    for (const auto& [name, view] : views) {
      const std::string array =
          fmt::format("{} {}[{} / {}u];", nameOf(view), name, total, view.bytes());
      text += isAliased ? fmt::format("shared P{}Block {{ {} }};\n", name.substr(1), array)
                        : "shared " + array + '\n';
      if (!isAliased) continue;
      manifest_.features.insert(Feature::AliasedShared);
      if (view.bytes() < 4)
        manifest_.features.insert(view.bytes() == 1 ? Feature::AliasedShared8
                                                    : Feature::AliasedShared16);
    }
    if (borrows) {
      const auto& [name, view] = *views.rbegin();
      text +=
          fmt::format("#define PtxBorrowed {}\n#define ptxBorrowed {}[0]\n", nameOf(view), name);
    }
    return text;
  }

  std::string localMemory() {
    if (!used_.contains("ptxLocal")) return "";
    const uint32_t copies = module_.threadsPerInvocation(target_);
    uint32_t words = std::max(1U, (module_.localBytes + 3) / 4);
    if (words > kMostWordsInRegisters && !target_.runsOnHost)
      words = std::max(words, kFewestWordsInScratch);
    return fmt::format("const uint ptxLocalWords = {}u;\nuint ptxLocal{}[ptxLocalWords];\n", words,
                       copies > 1 ? fmt::format("[{}]", copies) : "");
  }

  std::string buffersAndSymbols() {
    std::string text;
    for (const auto& [name, reference] : usage_.buffers) {
      const uint32_t size = reference->type.bytes();
      text += fmt::format(
          "layout(buffer_reference, buffer_reference_align = {}) {}buffer {} {{ {} value; }};\n",
          std::min(size, 16U), qualifiersOf(*reference), name, nameOf(reference->type));
      manifest_.features.insert(Feature::DeviceAddress);
      if (size < 4) manifest_.features.insert(size == 1 ? Feature::Storage8 : Feature::Storage16);
    }
    for (const auto& [index, name] : usage_.symbols) {
      const shader::Symbol& symbol = module_.symbols[index];
      text += fmt::format("const uint {} = {}u;  // .{}\n", name, symbol.offset, symbol.space);
    }
    return text;
  }

  const shader::Module& module_;
  const Usage& usage_;
  const IdentifierSet& used_;
  const Target& target_;
  Manifest& manifest_;
};

}  // namespace

std::string declareInterface(const shader::Module& module, const Usage& usage,
                             const IdentifierSet& used, const Target& target, Manifest& manifest) {
  return InterfaceWriter(module, usage, used, target, manifest).run();
}

Replacements accessesToArrays(const Usage& usage) {
  if (!usage.identifiers.contains("ptxLayered")) return {};
  return {{"ptxReadSurface", "#define ptxReadSurface ptxReadAnySurface"},
          {"ptxWriteSurface", "#define ptxWriteSurface ptxWriteAnySurface"}};
}

}  // namespace ptxvk::glsl
