#include "vulkan/hide_wide_bits.h"

#include <span>
#include <string_view>

#include "vulkan/spirv_numbers.h"

namespace ptxvk::vulkan {

const char* const kHidingPreamble = R"(
#define packUint2x32(words) (uint64_t((words).y) << 32 | uint64_t((words).x))
float ptxNearestEven(float x) {
  float whole = trunc(x), rest = abs(x - whole);
  return whole + sign(x) * float(rest > 0.5 || (rest == 0.5 && trunc(0.5 * whole) != 0.5 * whole));
}
#define PTX_WITH_SIGN(name, function) \
  float name(float x) { return uintBitsToFloat(floatBitsToUint(function(x)) | (floatBitsToUint(x) & 1u << 31)); } \
  vec3 name(vec3 v) { return vec3(name(v.x), name(v.y), name(v.z)); }
PTX_WITH_SIGN(ptxRoundEven, ptxNearestEven)
PTX_WITH_SIGN(ptxFloor, floor)
PTX_WITH_SIGN(ptxCeil, ceil)
PTX_WITH_SIGN(ptxTrunc, trunc)
#define roundEven ptxRoundEven
#define floor ptxFloor
#define ceil ptxCeil
#define trunc ptxTrunc
)";
const char* const kHidingGlobals =
    "uint ptxHidden32 = gl_NumWorkGroups.x >> 31;\n"
    "uint64_t ptxHidden64 = uint64_t(ptxHidden32);\n";

namespace {

/// How many of an instruction's first operands to hide, if its result has 64 bits.
size_t operandsToHide(uint32_t opcode) {
  switch (opcode) {
    case kOpBitwiseAnd:
    case kOpBitwiseOr:
    case kOpBitwiseXor:
    case kOpIMul:
    case kOpUMod: return 2;
    case kOpShiftLeftLogical:
    case kOpShiftRightLogical:
    case kOpShiftRightArithmetic:
    case kOpUConvert: return 1;
    default: return 0;
  }
}

/// The global variable that holds a zero of one width, and its type.
struct Zero {
  uint32_t variable = 0;
  uint32_t type = 0;
};

class Hider {
 public:
  explicit Hider(const Spirv& spirv) : output_(spirv.begin(), spirv.begin() + kHeaderWords) {}

  void add(std::span<const uint32_t> words) {
    const uint32_t opcode = words[0] & 0xffff;
    if (opcode == kOpName) {
      const std::string_view name = reinterpret_cast<const char*>(&words[2]);
      if (name == "ptxHidden32") narrow_.variable = words[1];
      if (name == "ptxHidden64") wide_.variable = words[1];
    }
    if (opcode == kOpTypeInt && words[2] == 32 && words[3] == 0) narrow_.type = words[1];
    if (opcode == kOpTypeInt && words[2] == 64)
      (words[3] == 0 ? wide_.type : signedWide_) = words[1];
    Spirv instruction(words.begin(), words.end());
    for (size_t i = 0; i < operandsToHide(opcode); ++i) {
      if (words[1] != wide_.type && words[1] != signedWide_) break;
      instruction[3 + i] = plus(opcode == kOpUConvert ? narrow_ : wide_, words[3 + i]);
    }
    output_.insert(output_.end(), instruction.begin(), instruction.end());
  }

  Spirv take() { return std::move(output_); }

 private:
  uint32_t plus(const Zero& zero, uint32_t value) {
    const uint32_t loaded = output_[kIdBound]++;
    const uint32_t sum = output_[kIdBound]++;
    output_.insert(output_.end(), {4 << 16 | kOpLoad, zero.type, loaded, zero.variable,
                                   5 << 16 | kOpIAdd, zero.type, sum, value, loaded});
    return sum;
  }

  Spirv output_;
  Zero narrow_;
  Zero wide_;
  uint32_t signedWide_ = 0;
};

}  // namespace

void hideWideBits(Spirv& spirv) {
  Hider hider(spirv);
  for (size_t at = kHeaderWords; at < spirv.size(); at += spirv[at] >> 16)
    hider.add({&spirv[at], spirv[at] >> 16});
  spirv = hider.take();
}

}  // namespace ptxvk::vulkan
