#include <algorithm>

#include "tools/compare/reference/operation.h"
#include "translator/ptx/ir/instruction.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;

constexpr ir::ModifierSet kSecondOperations{Modifier::Add, Modifier::Min, Modifier::Max};

class Video {
 public:
  explicit Video(const Operation& operation)
      : operation_(operation), operands_(operation.instruction->operands) {
    const std::string_view name = operation.instruction->form->name;
    lanes_ = name.ends_with('2') ? 2 : name.ends_with('4') ? 4 : 1;
    isResultSigned_ = operation.isSigned && !operation.is(Opcode::VideoSet);
  }

  [[nodiscard]] bool isWellFormed() const {
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (!isValidSelector(i)) return false;
    }
    const bool merges = !operands_[0].selector().empty();
    if (operation_.is(Opcode::VideoMad)) return !merges;
    const size_t extras =
        (merges ? 1 : 0) + (operation_.modifiers.hasAny(kSecondOperations) ? 1 : 0);
    return lanes_ > 1 || operands_.size() == 3 + extras;
  }

  [[nodiscard]] Int128 evaluate(const Values& in) const {
    return operation_.is(Opcode::VideoMad) ? multiplyAdd(in)
           : lanes_ == 1                   ? scalar(in)
                                           : lanewise(in);
  }

 private:
  static uint32_t widthOf(const std::string& selector) {
    return selector.empty() ? 32 : selector[0] == 'b' ? 8 : 16;
  }

  static uint64_t replaced(uint64_t bits, uint32_t index, uint32_t width, Int128 value) {
    const uint64_t change =
        fieldOf(bits, index, width) ^ fieldOf(static_cast<uint64_t>(value), 0, width);
    return bits ^ change << (index * width);
  }

  [[nodiscard]] bool isValidSelector(size_t index) const {
    const std::string selector = operands_[index].selector();
    if (selector.empty()) return true;
    const uint32_t width = widthOf(selector);
    const bool isMask = lanes_ > 1 && index == 0;
    const uint32_t parts = (lanes_ > 1 && !isMask ? 64 : 32) / width;
    const auto namesPart = [&](char digit) { return static_cast<uint32_t>(digit - '0') < parts; };
    return index < 3 && (selector[0] == 'b' || selector[0] == 'h') &&
           (lanes_ == 1 || width * lanes_ == 32) &&
           (isMask ? selector.size() > 1 : selector.size() == lanes_ + 1) &&
           std::all_of(selector.begin() + 1, selector.end(), namesPart);
  }

  [[nodiscard]] bool isSourceSigned(uint32_t source) const {
    return ir::isSigned(operation_.types[source + (operation_.is(Opcode::VideoSet) ? 0 : 1)]);
  }

  [[nodiscard]] Int128 scalarSource(const Values& in, uint32_t source) const {
    const std::string selector = operands_[source + 1].selector();
    const uint32_t width = widthOf(selector);
    return integerOf(fieldOf(in[source], selector.empty() ? 0 : selector[1] - '0', width), width,
                     isSourceSigned(source));
  }

  [[nodiscard]] Int128 laneSource(const Values& in, uint32_t source, uint32_t lane) const {
    const std::string selector = operands_[source + 1].selector();
    const uint32_t part = selector.empty() ? source * lanes_ + lane : selector[lanes_ - lane] - '0';
    return integerOf(fieldOf(in[1] << 32 | in[0], part, 32 / lanes_), 32 / lanes_,
                     isSourceSigned(source));
  }

  [[nodiscard]] Int128 primary(Int128 a, Int128 b) const {
    const auto count = static_cast<uint32_t>(b);
    const uint32_t amount = operation_.has(Modifier::Clamp) ? std::min(count, 32U) : count % 32;
    switch (operation_.opcode) {
      case Opcode::VideoAdd: return a + b;
      case Opcode::VideoSub: return a - b;
      case Opcode::VideoAbsDiff: return a < b ? b - a : a - b;
      case Opcode::VideoMin: return std::min(a, b);
      case Opcode::VideoMax: return std::max(a, b);
      case Opcode::VideoAverage: return (a + b + (a + b < 0 ? -1 : 1)) / 2;
      // The ISA's intermediate result has 34 bits.
      case Opcode::VideoShl: return integerOf(static_cast<uint64_t>(a) << amount, 34, true);
      case Opcode::VideoShr: return a >> amount;
      default: return holds(operation_, (a < b), (a > b)) ? 1 : 0;
    }
  }

  [[nodiscard]] Int128 limited(Int128 value, uint32_t width, bool isSigned) const {
    return operation_.has(Modifier::Sat) ? saturate(value, width, isSigned) : value;
  }

  [[nodiscard]] Int128 scalar(const Values& in) const {
    const std::string merge = operands_[0].selector();
    const Int128 value =
        limited(primary(scalarSource(in, 0), scalarSource(in, 1)), widthOf(merge), isResultSigned_);
    if (!merge.empty()) return replaced(in[2], merge[1] - '0', widthOf(merge), value);
    if (operands_.size() == 3) return value;
    const Int128 c = integerOf(in[2], 32, isResultSigned_);
    if (operation_.has(Modifier::Add)) return value + c;
    return operation_.has(Modifier::Min) ? std::min(value, c) : std::max(value, c);
  }

  [[nodiscard]] Int128 lanewise(const Values& in) const {
    const std::string mask = operands_[0].selector();
    uint64_t result = in[2];
    for (uint32_t lane = 0; lane < lanes_; ++lane) {
      if (!mask.empty() && mask.find(static_cast<char>('0' + lane)) == std::string::npos) continue;
      const Int128 value = limited(primary(laneSource(in, 0, lane), laneSource(in, 1, lane)),
                                   32 / lanes_, isResultSigned_);
      result = operation_.has(Modifier::Add) ? result + static_cast<uint64_t>(value)
                                             : replaced(result, lane, 32 / lanes_, value);
    }
    return result;
  }

  [[nodiscard]] Int128 multiplyAdd(const Values& in) const {
    const bool negatesProduct = operands_[1].negated != operands_[2].negated;
    const bool negatesAddend = operands_[3].negated;
    const bool isSigned = isSourceSigned(0) || isSourceSigned(1) || negatesProduct || negatesAddend;
    const Int128 sum = scalarSource(in, 0) * scalarSource(in, 1) * (negatesProduct ? -1 : 1) +
                       integerOf(in[2], 32, isSigned) * (negatesAddend ? -1 : 1) +
                       (operation_.has(Modifier::Po) ? 1 : 0);
    const int scale = operation_.has(Modifier::Shr7) ? 7 : operation_.has(Modifier::Shr15) ? 15 : 0;
    return limited(sum >> scale, 32, isSigned);
  }

  const Operation& operation_;
  const std::vector<ir::Operand>& operands_;
  uint32_t lanes_;
  bool isResultSigned_;
};

}  // namespace

void checkVideo(const Operation& operation) {
  if (Video(operation).isWellFormed()) return;
  throw DiagnosticError(operation.instruction->location,
                        "'" + ir::spell(*operation.instruction) +
                            "' cannot take these selectors with this many operands");
}

void evaluateVideo(const Operation& operation, const Values& in, Values& out) {
  out[0] = static_cast<uint64_t>(Video(operation).evaluate(in));
}

}  // namespace ptxvk::reference
