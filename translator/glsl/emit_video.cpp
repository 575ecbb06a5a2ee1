// Video instructions work on parts of registers, in more bits than any result needs.

#include <algorithm>

#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Operand;

/// Bytes or half-words of a register, the most significant first.
struct Selection {
  uint32_t width = 32;
  std::vector<uint32_t> parts{0};
};

class VideoEmitter {
 public:
  explicit VideoEmitter(Thread& thread) : thread_(thread), instruction_(thread.instruction) {
    const char last = instruction_.form->name.back();
    lanes_ = last == '2' ? 2 : last == '4' ? 4 : 1;
    const bool compares = instruction_.is(Opcode::VideoSet);
    isResultSigned_ = !compares && ir::isSigned(instruction_.types[0]);
    for (size_t i = 0; i < 2; ++i)
      isSourceSigned_[i] = ir::isSigned(instruction_.types[i + (compares ? 0 : 1)]);
  }

  void run() {
    if (instruction_.is(Opcode::VideoMad)) return multiplyAdd();
    lanes_ == 1 ? scalar() : lanewise();
  }

 private:
  Selection selectionOf(size_t index) const {
    const std::string text = thread_.operand(index).selector();
    Selection selection{32 / lanes_, {}};
    for (uint32_t lane = lanes_; lane-- > 0;)
      selection.parts.push_back(lanes_ > 1 && index == 2 ? lanes_ + lane : lane);
    if (text.empty()) return selection;

    Selection given{text[0] == 'b' ? 8U : 16U, {}};
    for (const char digit : text.substr(1))
      given.parts.push_back(static_cast<uint32_t>(digit - '0'));
    const bool isMask = lanes_ > 1 && index == 0;
    const uint32_t available = 32 / given.width * (lanes_ > 1 && !isMask ? 2 : 1);
    const bool isValid =
        (text[0] == 'b' || text[0] == 'h') && (lanes_ == 1 || given.width == selection.width) &&
        index < 3 && (isMask ? !given.parts.empty() : given.parts.size() == lanes_) &&
        std::ranges::all_of(given.parts, [&](uint32_t part) { return part < available; });
    if (!isValid) thread_.refuse(fmt::format("cannot take the selector .{}", text));
    return given;
  }

  std::string bitsOf(size_t index) {
    Operand whole = thread_.operand(index);
    whole.negated = false;
    return thread_.read(whole, Scalar::U32);
  }

  /// Source 1 or 2 as an `int64_t`. With several lanes, parts past the first register's are the
  /// second's.
  std::string source(size_t index, uint32_t lane = 0) {
    const Selection selection = selectionOf(index);
    const uint32_t bit = selection.parts[selection.parts.size() - 1 - lane] * selection.width;
    std::string word = bitsOf(lanes_ == 1 ? index : 1 + bit / 32);
    if (isSourceSigned_[index - 1]) word = call("int", {word});
    return call("int64_t", {selection.width == 32 ? word
                                                  : fmt::format("bitfieldExtract({}, {}, {})", word,
                                                                bit % 32, selection.width)});
  }

  std::string operate(const std::string& a, const std::string& b) {
    const std::string amount =
        thread_.has(Modifier::Clamp) ? call("min", {b, "32l"}) : '(' + b + " & 31l)";
    switch (instruction_.opcode()) {
      case Opcode::VideoAdd: return a + " + " + b;
      case Opcode::VideoSub:
        return a + " - " + b;
        // The operands may be constants, of which glslang folds a 64-bit `abs` wrongly.
      case Opcode::VideoAbsDiff:
        return call("abs", {thread_.bind("difference", {a + " - " + b, Scalar::S64})});
      case Opcode::VideoMin: return call("min", {a, b});
      case Opcode::VideoMax: return call("max", {a, b});
      case Opcode::VideoAverage:
        return fmt::format("({0} + {1} + int64_t({0} + {1} >= 0l)) >> 1", a, b);
      // The hardware keeps 34 bits.
      case Opcode::VideoShl: return fmt::format("{} << {} << 30 >> 30", a, amount);
      case Opcode::VideoShr: return a + " >> " + amount;
      default: return fmt::format("int64_t({} {} {})", a, comparisonOperator(instruction_), b);
    }
  }

  [[nodiscard]] std::string saturated(const std::string& value, uint32_t width,
                                      bool isSigned) const {
    if (!thread_.has(Modifier::Sat)) return group(value);
    const auto largest = static_cast<int64_t>(ir::lowBits(width - (isSigned ? 1 : 0)));
    return fmt::format("clamp({}, {}l, {}l)", value, isSigned ? -largest - 1 : 0, largest);
  }

  void scalar() {
    const Selection merge = selectionOf(0);
    const bool combines =
        instruction_.modifiers.hasAny({Modifier::Add, Modifier::Min, Modifier::Max});
    if ((instruction_.operands.size() == 4) != (combines != (merge.width < 32))) {
      thread_.refuse("takes a fourth operand for one of a second operation and a merge");
    }
    std::string value = saturated(operate(source(1), source(2)), merge.width, isResultSigned_);
    if (merge.width < 32) {
      return thread_.resultBits(fmt::format("bitfieldInsert({}, uint({}), {}, {})", bitsOf(3),
                                            value, merge.parts[0] * merge.width, merge.width));
    }
    if (combines) {
      const std::string c =
          call("int64_t", {isResultSigned_ ? call("int", {bitsOf(3)}) : bitsOf(3)});
      value = thread_.has(Modifier::Add)
                  ? value + " + " + c
                  : call(thread_.has(Modifier::Min) ? "min" : "max", {value, c});
    }
    thread_.resultBits(call("uint", {value}));
  }

  void lanewise() {
    const Selection mask = selectionOf(0);
    std::string result = bitsOf(3);
    for (const uint32_t lane : mask.parts) {
      const std::string value =
          call("uint",
               {saturated(operate(source(1, lane), source(2, lane)), mask.width, isResultSigned_)});
      result = thread_.has(Modifier::Add) ? fmt::format("{} + {}", result, value)
                                          : fmt::format("bitfieldInsert({}, {}, {}, {})", result,
                                                        value, lane * mask.width, mask.width);
    }
    thread_.resultBits(result);
  }

  void multiplyAdd() {
    const bool negatesProduct = thread_.operand(1).negated != thread_.operand(2).negated;
    const bool negatesAddend = thread_.operand(3).negated;
    const bool isSigned =
        isSourceSigned_[0] || isSourceSigned_[1] || negatesProduct || negatesAddend;
    std::string product = source(1) + " * " + source(2);
    // Two whole unsigned words can overflow the sign, and anything this large saturates alike.
    if (thread_.has(Modifier::Sat) && !isSourceSigned_[0] && !isSourceSigned_[1]) {
      product = fmt::format("int64_t(min(uint64_t({}), 1ul << 62))", product);
    }
    const std::string sum =
        fmt::format("{}{} {} int64_t({}){}", negatesProduct ? "-" : "", group(product),
                    negatesAddend ? '-' : '+', isSigned ? call("int", {bitsOf(3)}) : bitsOf(3),
                    thread_.has(Modifier::Po) ? " + 1l" : "");
    const int shift = thread_.has(Modifier::Shr7) ? 7 : thread_.has(Modifier::Shr15) ? 15 : 0;
    thread_.resultBits(
        call("uint", {saturated(fmt::format("({}) >> {}", sum, shift), 32, isSigned)}));
  }

  Thread& thread_;
  const ir::Instruction& instruction_;
  uint32_t lanes_ = 1;
  bool isResultSigned_ = false;
  std::array<bool, 2> isSourceSigned_{};
};

}  // namespace

void emitVideo(Thread& thread) { VideoEmitter(thread).run(); }

}  // namespace ptxvk::glsl
