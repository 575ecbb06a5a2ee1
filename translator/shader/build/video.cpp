// Video instructions work on parts of registers, in more bits than any result needs.
#include <fmt/format.h>

#include <algorithm>

#include "translator/shader/build/families.h"

namespace ptxvk::shader {
namespace {

using ir::Modifier;
using ir::Opcode;

/// Bytes or half-words of a register, the most significant first.
struct Selection {
  uint32_t width = 32;
  std::vector<uint32_t> parts{0};
};

class VideoBuilder {
 public:
  explicit VideoBuilder(const Operands& in) : in_(in) {
    const char last = in.instruction.form->name.back();
    lanes_ = last == '2' ? 2 : last == '4' ? 4 : 1;
    const bool compares = in.is(Opcode::VideoSet);
    isResultSigned_ = !compares && ir::isSigned(in.type());
    for (size_t i = 0; i < 2; ++i)
      isSourceSigned_[i] = ir::isSigned(in.instruction.types[i + (compares ? 0 : 1)]);
  }

  [[nodiscard]] Value run() const {
    if (in_.is(Opcode::VideoMad)) return multiplyAdd();
    return lanes_ == 1 ? scalar() : lanewise();
  }

 private:
  [[nodiscard]] Selection selectionOf(size_t index) const {
    const std::string text = in_.operand(index).selector();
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
    if (!isValid) in_.refuse(fmt::format("cannot take the selector .{}", text));
    return given;
  }

  [[nodiscard]] Value word(size_t index, bool isSigned = false) const {
    return in_.read(in_.operand(index), kU32).as(isSigned ? kS32 : kU32);
  }

  /// Source 1 or 2 in 64 bits. With several lanes, parts past the first register's are the
  /// second's.
  [[nodiscard]] Value source(size_t index, uint32_t lane = 0) const {
    const Selection selection = selectionOf(index);
    const uint32_t bit = selection.parts[selection.parts.size() - 1 - lane] * selection.width;
    const Value whole = word(lanes_ == 1 ? index : 1 + bit / 32, isSourceSigned_[index - 1]);
    return (selection.width == 32 ? whole : bitfieldExtract(whole, bit % 32, selection.width))
        .to(kS64);
  }

  [[nodiscard]] Value operate(uint32_t lane) const {
    const Value a = source(1, lane);
    const Value b = source(2, lane);
    const Value amount = (in_.has(Modifier::Clamp) ? minimum(b, 32) : b & 31).to(kU32);
    switch (in_.instruction.opcode()) {
      case Opcode::VideoAdd: return a + b;
      case Opcode::VideoSub: return a - b;
      case Opcode::VideoAbsDiff: return in_.out.add(Op::Abs, kS64, {a - b});
      case Opcode::VideoMin: return minimum(a, b);
      case Opcode::VideoMax: return maximum(a, b);
      case Opcode::VideoAverage: {
        const Value sum = a + b;
        return (sum + binary(Op::Ge, sum, 0).to(kS64)) >> 1;
      }
      // The hardware keeps 34 bits.
      case Opcode::VideoShl: return a << amount << 30 >> 30;
      case Opcode::VideoShr: return a >> amount;
      default: return binary(comparisonOf(in_.instruction), a, b).to(kS64);
    }
  }

  [[nodiscard]] Value saturated(Value value, uint32_t width, bool isSigned) const {
    if (!in_.has(Modifier::Sat)) return value;
    const uint64_t largest = ir::lowBits(width - (isSigned ? 1 : 0));
    return minimum(maximum(value, isSigned ? ~largest : 0), largest);
  }

  [[nodiscard]] Value scalar() const {
    const Selection merge = selectionOf(0);
    const bool combines =
        in_.instruction.modifiers.hasAny({Modifier::Add, Modifier::Min, Modifier::Max});
    if ((in_.count() == 4) != (combines != (merge.width < 32)))
      in_.refuse("takes a fourth operand for one of a second operation and a merge");
    const Value value = saturated(operate(0), merge.width, isResultSigned_);
    if (merge.width < 32)
      return bitfieldInsert(word(3), value.to(kU32), uint64_t{merge.parts[0]} * merge.width,
                            merge.width);
    if (!combines) return value.to(kU32);
    const Op op = in_.has(Modifier::Add) ? Op::Add : in_.has(Modifier::Min) ? Op::Min : Op::Max;
    return binary(op, value, word(3, isResultSigned_).to(kS64)).to(kU32);
  }

  [[nodiscard]] Value lanewise() const {
    const Selection mask = selectionOf(0);
    Value result = word(3);
    for (const uint32_t lane : mask.parts) {
      const Value value = saturated(operate(lane), mask.width, isResultSigned_).to(kU32);
      result = in_.has(Modifier::Add)
                   ? result + value
                   : bitfieldInsert(result, value, uint64_t{lane} * mask.width, mask.width);
    }
    return result;
  }

  [[nodiscard]] Value multiplyAdd() const {
    const bool negatesProduct = in_.operand(1).negated != in_.operand(2).negated;
    const bool negatesAddend = in_.operand(3).negated;
    const bool isSigned =
        isSourceSigned_[0] || isSourceSigned_[1] || negatesProduct || negatesAddend;
    Value product = source(1) * source(2);
    // Two whole unsigned words can overflow the sign, and anything this large saturates alike.
    if (in_.has(Modifier::Sat) && !isSourceSigned_[0] && !isSourceSigned_[1])
      product = minimum(product.as(kU64), uint64_t{1} << 62).as(kS64);
    if (negatesProduct) product = -product;
    const Value sum =
        binary(negatesAddend ? Op::Sub : Op::Add, product, word(3, isSigned).to(kS64)) +
        (in_.has(Modifier::Po) ? 1 : 0);
    const uint64_t shift = in_.has(Modifier::Shr7) ? 7 : in_.has(Modifier::Shr15) ? 15 : 0;
    return saturated(sum >> shift, 32, isSigned).to(kU32);
  }

  const Operands& in_;
  uint32_t lanes_ = 1;
  bool isResultSigned_ = false;
  std::array<bool, 2> isSourceSigned_{};
};

}  // namespace

void buildVideo(const Operands& in) { in.result(VideoBuilder(in).run()); }

}  // namespace ptxvk::shader
