#include "translator/glsl/identifiers.h"

#include <algorithm>
#include <unordered_set>

namespace ptxvk::glsl {
namespace {

constexpr size_t kLongestName = 96;
constexpr std::string_view kGlobalPrefixes[] = {"fn_", "at_", "arg_"};

/// Keywords, reserved words and the built-in functions that generated code calls.
constexpr std::string_view kReservedWords =
    "abs active asm attribute barrier bool break buffer case cast ceil centroid clamp class "
    "coherent "
    "common const continue cos default demote devicecoherent discard do double else enum exp2 "
    "extern "
    "external false filter fixed flat float floor fma for goto half highp if in inline inout input "
    "int interface inversesqrt invariant isinf isnan layout log2 long lowp main max mediump min "
    "mix "
    "namespace noinline nonprivate nontemporal noperspective out output packed partition patch "
    "precise "
    "precision public queuefamilycoherent readonly resource restrict return roundEven sample "
    "shadercallcoherent shared short sin sizeof smooth sqrt static struct subroutine superp switch "
    "template terminateInvocation this thread true trunc typedef uniform union unsigned using "
    "varying void "
    "volatile while workgroupcoherent writeonly defined VULKAN";

/// SPIRV-Cross keeps our names in Metal's language, which is C++, and renames few of its words.
/// These are the other keywords, and the types and functions that its output uses.
constexpr std::string_view kMetalWords =
    "alignas alignof all and and_eq any array as_type auto bitand bitor catch char clz compl "
    "const_cast constexpr ctz decltype delete dynamic_cast explicit export extract_bits fract "
    "friend insert_bits mulhi mutable new noexcept not not_eq nullptr operator or or_eq popcount "
    "private protected register reinterpret_cast reverse_bits rint select static_assert "
    "static_cast thread_local throw try typeid typename uchar ulong ushort virtual wchar_t xor "
    "xor_eq";

/// Families of types and built-ins, and the support library.
constexpr std::string_view kReservedPrefixes =
    "ptx Ptx gl_ GL_ spirv_ subgroup atomic bitfield bitCount findMSB findLSB pack unpack "
    "memoryBarrier "
    "groupMemory controlBarrier float double int8 int16 int32 int64 intBits uint umul imul vec "
    "bvec ivec "
    "uvec dvec hvec fvec mat dmat i8vec u8vec i16vec u16vec i32vec u32vec i64vec u64vec f16vec "
    "f16mat f16sampler f16image f16texture f16subpass f32vec f32mat f64vec f64mat "
    "bf16vec bfloat fe4m3 fe5m2 sampler isampler usampler image iimage uimage i64image u64image "
    "texture "
    "itexture utexture subpass isubpass usubpass nonuniform coopmat coopvec fcoopmat icoopmat "
    "ucoopmat "
    "tensor ray hit callable acceleration perprimitive pervertex perview task attachment "
    "iattachment "
    "uattachment tileImage ignoreIntersection terminateRay shaderRecord fn_ at_ arg_";

/// Most names are those of registers, such as `rd12`, and no keyword or built-in is like them.
bool isNumbered(std::string_view name) {
  const auto isDigit = [&](size_t at) { return at < name.size() && name[at] <= '9'; };
  size_t at = isDigit(1) ? 1 : 2;
  if (!isDigit(at)) return false;
  while (isDigit(at)) ++at;
  return at == name.size() || name[at] == '_';
}

bool isReserved(std::string_view name) {
  static const auto kTables = [] {
    std::pair<std::unordered_set<std::string_view>, std::unordered_set<std::string_view>> tables;
    for (const std::string_view words : {kReservedWords, kMetalWords})
      forEachIdentifier(words, [&](std::string_view word) { tables.first.insert(word); });
    forEachIdentifier(kReservedPrefixes,
                      [&](std::string_view word) { tables.second.insert(word); });
    return tables;
  }();
  for (size_t length = 2; length <= std::min<size_t>(name.size(), 20); ++length) {
    if (kTables.second.contains(name.substr(0, length))) return true;
  }
  return kTables.first.contains(name);
}

/// Keeps letters and digits, with single underscores between them. GLSL reserves double ones.
std::string sanitize(std::string_view ptxName) {
  std::string name;
  for (const char c : ptxName.substr(0, kLongestName)) {
    if (c != '_' && c != '$' && c != '%') {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "unnamed" : name;
}

/// The last part of a mangled C++ variable, such as `tile` of `_ZZ6kernelPfE4tile`.
std::string_view unmangled(std::string_view name) {
  if (!name.starts_with("_Z")) return name;
  for (size_t start = 3; start < name.size(); ++start) {
    const std::string_view last = name.substr(start);
    if (last[0] > '9' && name.substr(0, start).ends_with(std::to_string(last.size()))) return last;
  }
  return name;
}

}  // namespace

std::string localIdentifier(std::string_view ptxName) {
  std::string name = sanitize(ptxName);
  if (name[0] > '9' && isNumbered(name)) return name;
  // With a suffix, `at` would become a global name.
  return name[0] <= '9' || isReserved(name) || isReserved(name + '_') ? "r_" + name : name;
}

std::string globalIdentifier(GlobalKind kind, std::string_view ptxName) {
  return std::string(kGlobalPrefixes[static_cast<size_t>(kind)]) +
         sanitize(kind == GlobalKind::Variable ? unmangled(ptxName) : ptxName);
}

std::string parameterIdentifier(const std::string& kernel, std::string_view ptxName) {
  const std::string prefix = kernel + '_';
  if (const size_t at = ptxName.find(prefix); at != std::string_view::npos) {
    ptxName.remove_prefix(at + prefix.size());
    if (ptxName.starts_with("param_")) ptxName.remove_prefix(6);
  }
  return globalIdentifier(GlobalKind::Parameter, ptxName);
}

}  // namespace ptxvk::glsl
