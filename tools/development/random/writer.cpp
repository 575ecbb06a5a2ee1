#include "tools/development/random/writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

namespace ptxvk::random {
namespace {

using ir::Type;

/// The registers of one type. There are few, so that results are used again.
struct Bank {
  char letter;
  std::string_view type;
  uint32_t count;
  /// With the register, and two different inputs.
  std::string_view setUp;
  /// Leaves in `%tr` a word that stands for the register.
  std::string_view digest;
};

constexpr Bank kBanks[] = {
    {'p', "pred", 3, "setp.lt.u32 {0}, {1}, {2};", "selp.u32 %tr, 1, 0, {0};"},
    {'h', "b16", 2, "cvt.u16.u32 {0}, {1};", "cvt.u32.u16 %tr, {0};"},
    {'r', "b32", 4, "mov.b32 {0}, {1};", "mov.b32 %tr, {0};"},
    {'d', "b64", 2, "mov.b64 {0}, {{{1}, {2}}};",
     "mov.b64 {{%tr, %high}}, {0}; mad.lo.u32 %tr, %high, 69069, %tr;"},
    {'f', "f32", 3, "mov.b32 {0}, {1};", "setp.nan.f32 %tp, {0}, {0}; selp.b32 %tr, -1, {0}, %tp;"},
    {'x', "f64", 2, "mov.b64 {0}, {{{1}, {2}}};",
     "setp.nan.f64 %tp, {0}, {0}; selp.b64 %td, -1, {0}, %tp; mov.b64 {{%tr, %high}}, %td; "
     "mad.lo.u32 %tr, %high, 69069, %tr;"},
    {'e', "b16", 2, "mov.b32 {{%th, {0}}}, {1};",
     "setp.nan.f16 %tp, {0}, {0}; selp.b16 %th, -1, {0}, %tp; cvt.u32.u16 %tr, %th;"},
    {'b', "b16", 2, "mov.b32 {{%th, {0}}}, {1};",
     "setp.nan.bf16 %tp, {0}, {0}; selp.b16 %th, -1, {0}, %tp; cvt.u32.u16 %tr, %th;"},
};

const Bank& bankOf(Type type) {
  const uint32_t width = ir::widthOf(type);
  const char letter = type == Type::Pred   ? 'p'
                      : type == Type::F32  ? 'f'
                      : type == Type::F64  ? 'x'
                      : type == Type::F16  ? 'e'
                      : type == Type::BF16 ? 'b'
                      : width == 64        ? 'd'
                      : width == 32        ? 'r'
                                           : 'h';
  return *std::ranges::find(kBanks, letter, &Bank::letter);
}

/// Without the reversal, two wrong sign bits would cancel.
std::string checkOf(const Bank& bank, const std::string& name) {
  return fmt::format(fmt::runtime(bank.digest), name) +
         "mad.lo.u32 %sum, %sum, 1664525, %tr; brev.b32 %sum, %sum;";
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; at <= text.size(); at += parts.back().size() + 1)
    parts.push_back(text.substr(at, text.find(separator, at) - at));
  return parts;
}

std::string_view takeWord(std::string_view& text) {
  const auto isInWord = [](unsigned char character) { return std::isalnum(character) != 0; };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, isInWord));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace

Writer::Writer(uint64_t seed) : engine_(seed) {}

Type Writer::pickType(std::string_view names) {
  return names.empty() ? Type::None : ir::typeNamed(pick(split(names, ' '))).value();
}

uint64_t Writer::value(Type type) {
  const uint32_t width = ir::widthOf(type);
  if (type == Type::F32 || type == Type::F64) {
    constexpr double kEdges[] = {0,
                                 0,
                                 1,
                                 1,
                                 0.5,
                                 2,
                                 2.5,
                                 0.1,
                                 65520,
                                 0x1p24,
                                 0x1p31,
                                 0x1p32,
                                 0x1p63,
                                 0x1p-126,
                                 0x1p-130,
                                 0x1p-149,
                                 0x1.fffffep127,
                                 0x1p-1022,
                                 0x1p-1074,
                                 HUGE_VAL,
                                 NAN};
    double real = chance(50) ? pick(kEdges) : static_cast<double>(engine_() >> 11) * 0x1p-48;
    if (chance(40)) real = -real;
    return type == Type::F64 ? std::bit_cast<uint64_t>(real)
                             : std::bit_cast<uint32_t>(static_cast<float>(real));
  }
  uint64_t bits = engine_();
  switch (below(5)) {
    case 0: bits = below(3) - uint64_t{1}; break;
    case 1: bits = below(70); break;
    case 2: bits = (uint64_t{1} << (bits % width)) - below(2); break;
    case 3: bits = (uint64_t{1} << (width - 1)) - below(2); break;
    default: break;
  }
  return bits & ir::lowBits(width);
}

std::string Writer::operand(char role, Type type) {
  if (role == '$') return std::string(ir::nameOf(type));
  if (role == '~' && type != Type::Pred && !ir::isHalf(type) && chance(25)) {
    const uint64_t bits = value(type);
    return type == Type::F32   ? fmt::format("0f{:08X}", bits)
           : type == Type::F64 ? fmt::format("0d{:016X}", bits)
                               : fmt::format("{:#x}", bits);
  }
  const Bank& bank = bankOf(type);
  if (role == '&') return fmt::format("%t{}", bank.letter);
  std::string name = fmt::format("%{}{}", bank.letter, below(bank.count));
  if (role == '=') check_ = checkOf(bank, name);
  return name;
}

std::string Writer::fill(std::string_view pattern, Type first, Type second) {
  const auto typeNamed = [&](std::string_view name) {
    if (name == "T") return first;
    if (name == "U") return second;
    if (name == "B") return ir::integerType(ir::TypeKind::Bits, ir::widthOf(first));
    if (name == "W") return ir::integerType(ir::kindOf(first), 2 * ir::widthOf(first));
    return name == "P" ? ir::integerType(ir::TypeKind::Unsigned, addressSize)
                       : ir::typeNamed(name).value();
  };
  std::string text;
  while (!pattern.empty()) {
    const char next = pattern.front();
    pattern.remove_prefix(1);
    if (next == '<') {
      const std::string_view choices = pattern.substr(0, pattern.find('>'));
      pattern.remove_prefix(choices.size() + 1);
      text += fill(pick(split(choices, '|')), first, second);
    } else if (next == '#') {
      text += std::to_string(below(std::stoul(std::string(takeWord(pattern)))));
    } else if (next == '?') {
      if (chance(15)) text += fill("@<!|>^pred ");
    } else if (std::string_view("$=^~&").find(next) != std::string_view::npos) {
      text += operand(next, typeNamed(takeWord(pattern)));
    } else {
      text += next;
    }
  }
  return text;
}

Statement Writer::statement(std::string_view pattern, Type first, Type second) {
  check_.clear();
  Statement result{fill(pattern, first, second)};
  if (!check_.empty() && chance(50)) result.children.push_back({check_});
  return result;
}

std::string Writer::declarations() {
  std::string text = ".reg .b32 %in<4>, %sum, %high;";
  for (const Bank& bank : kBanks)
    text += fmt::format(".reg .{0} %{1}<{2}>, %t{1};", bank.type, bank.letter, bank.count);
  return text;
}

std::vector<Provision> Writer::registers() {
  std::vector<Provision> provisions;
  for (const Bank& bank : kBanks) {
    for (uint32_t i = 0; i < bank.count; ++i) {
      const std::string name = fmt::format("%{}{}", bank.letter, i);
      const auto input = [&](size_t offset) {
        return fmt::format("%in{}", (provisions.size() + offset) % 4);
      };
      provisions.push_back({name, fmt::format(fmt::runtime(bank.setUp), name, input(0), input(2)),
                            checkOf(bank, name)});
    }
  }
  return provisions;
}

}  // namespace ptxvk::random
