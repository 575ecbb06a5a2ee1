// The instruction suites use each form on distinct registers, with no guard. These tests take the
// same forms through the other ways to write them.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include "runtime/files/output_files.h"
#include "runtime/suite/runner.h"
#include "tests/support/device.h"
#include "tools/compare/difference.h"
#include "translator/ptx/ir/builder.h"
#include "translator/ptx/ir/printer.h"

namespace ptxvk::test {
namespace {

namespace suite = runtime::suite;
using ir::Operand;
using ir::Type;

suite::Suite instructionSuite(const std::string& family) {
  return suite::readSuite(conformanceFolder() / "instructions" / (family + ".json"),
                          suite::References::Required);
}

/// Makes an instruction overwrite its last source that could hold the result. Then runs it under a
/// guard that holds, and again under one that does not.
void disguise(const ir::Function& function, ir::Instruction& instruction, ir::Builder& builder) {
  const bool writesOneRegister = instruction.hasResult() && instruction.operands[0].isRegister();
  if (instruction.guard || !writesOneRegister || instruction.is(ir::Opcode::Mov)) {
    return builder.append(instruction);
  }
  const Operand result = Operand::reg(instruction.operands[0].id);
  const Type held = function.registers[result.id].type;
  Operand* shared = nullptr;
  ir::forEachSource(instruction, [&](Operand& source) {
    if (source.isRegister() &&
        ir::widthOf(function.registers[source.id].type) == ir::widthOf(held)) {
      shared = &source;
    }
  });
  const Operand both = builder.temporary("both", held);
  builder.copy(both, shared != nullptr ? Operand::reg(shared->id) : result);
  if (shared != nullptr) shared->id = both.id;
  instruction.operands[0].id = both.id;

  const Operand depth{
      .kind = Operand::Kind::Special, .id = static_cast<uint32_t>(ir::Special::Nctaid), .value = 2};
  instruction.guard =
      builder.compute("yes", {"setp", {ir::Modifier::Eq}, {Type::U32}},
                      {builder.compute("mov", Type::U32, {depth}), Operand::immediate(1)});
  builder.append(instruction);
  instruction.guard->negated = true;
  builder.append(instruction);
  builder.copy(result, both);
}

class Disguised : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Families, Disguised,
                         testing::Values("atomic", "bits", "carry", "compare", "convert", "f32",
                                         "f64", "half", "integer", "memory", "video", "warp"),
                         [](const auto& parameter) { return parameter.param; });

TEST_P(Disguised, GuardsAndSharedRegistersChangeNothing) {
  const std::filesystem::path folder = scratchFolder();
  suite::Runner runner({.translation = {MathMode::Exact}});
  std::vector<suite::Case> cases = instructionSuite(GetParam()).cases;
  // Neighbouring cases differ in a suffix, and take the same path through the translator.
  const size_t stride = cases.size() / 40 | 1;
  for (size_t at = 0; at < cases.size(); at += stride) {
    suite::Case& testCase = cases[at];
    const std::filesystem::path copy = folder / testCase.module.paths[0].filename();
    if (!exists(copy)) {
      ir::Module module = parseValid(runtime::readText(testCase.module.paths[0]));
      for (ir::Function& function : module.functions) {
        ir::rewriteInstructions(module, function, [&](auto& instruction, auto& builder) {
          disguise(function, instruction, builder);
        });
      }
      runtime::writeFile(copy, ir::print(module));
    }
    testCase.module.paths[0] = copy;
    const suite::Outcome outcome = runner.run(testCase);
    ASSERT_EQ(outcome.error, "") << testCase.name;
    for (size_t i = 0; i < testCase.expectations.size(); ++i) {
      const suite::Expectation& expected = testCase.expectations[i];
      EXPECT_EQ(
          compare::findDifference(expected, outcome.results[i], expected.reference->load()).wrong,
          0U)
          << testCase.name << ": " << expected.name;
    }
  }
}

/// The types of the operands of each exact arithmetic form that a suite uses, by its spelling.
std::map<std::string, std::vector<Type>> formsOf(const std::string& family) {
  std::set<std::filesystem::path> modules;
  for (const suite::Case& testCase : instructionSuite(family).cases)
    modules.insert(testCase.module.paths[0]);
  std::map<std::string, std::vector<Type>> forms;
  const auto add = [&](const ir::Instruction& instruction) {
    if (instruction.form->family > ir::Family::Convert ||
        instruction.form->family == ir::Family::Move)
      return;
    std::vector<Type> types;
    for (const Operand& operand : instruction.operands) {
      // PTX has no literals for the narrow floats.
      const bool hasLiterals =
          !ir::isHalf(operand.type) && ir::kindOf(operand.type) != ir::TypeKind::Packed;
      if (!operand.isRegister() || operand.value != 0 || (!types.empty() && !hasLiterals)) return;
      types.push_back(operand.type);
    }
    forms[ir::spell(instruction)] = types;
  };
  for (const std::filesystem::path& path : modules) {
    for (const ir::Function& function : parseValid(runtime::readText(path)).functions) {
      ir::forEachInstruction(function, add);
    }
  }
  return forms;
}

/// Never zero for an integer, which may be a divisor. No result of these is subnormal.
std::string literalOf(Type type, std::mt19937& random) {
  constexpr uint64_t kIntegers[] = {1,     2,     7,          31,         32,
                                    33,    64,    0x7f,       0x81,       0x8001,
                                    ~0ULL, ~6ULL, 0x7fffffff, 0x80000001, 0x8123456789abcdef};
  constexpr double kReals[] = {0.0, -0.0,  1,     -1.5,     2.5,       0.1, -1e-3,
                               3e9, -1e19, 65520, HUGE_VAL, -HUGE_VAL, NAN};
  const double real = kReals[random() % std::size(kReals)];
  if (type == Type::F32)
    return fmt::format("0f{:08X}", std::bit_cast<uint32_t>(static_cast<float>(real)));
  if (type == Type::F64) return fmt::format("0d{:016X}", std::bit_cast<uint64_t>(real));
  if (type == Type::Pred) return std::to_string(random() % 2);
  return fmt::format("{:#x}",
                     kIntegers[random() % std::size(kIntegers)] & ir::lowBits(ir::widthOf(type)));
}

/// Stores a form's result on literals, and then on registers whose values no compiler can know.
std::string twice(const std::string& form, const std::vector<std::string>& literals,
                  const std::vector<Type>& types, size_t slot) {
  const auto registerFor = [&](size_t i) {
    const uint32_t width = ir::widthOf(types[i]);
    return fmt::format("%{}{}",
                       width == 1    ? 'p'
                       : width <= 16 ? 'h'
                       : width == 32 ? 'r'
                                     : 'd',
                       i + 1);
  };
  const auto bitsFor = [&](size_t i) {
    return types[i] == Type::Pred ? "pred"
                                  : fmt::format("b{}", std::max(16U, ir::widthOf(types[i])));
  };
  std::string text;
  std::vector<std::string> registers;
  for (size_t i = 1; i < types.size(); ++i) {
    registers.push_back(registerFor(i));
    text += fmt::format("xor.{} {}, {}0, {};\n", bitsFor(i), registerFor(i),
                        registerFor(i).substr(0, 2), literals[i - 1]);
  }
  for (const auto& sources : {literals, registers}) {
    text += fmt::format("{} {}, {};\n", form, registerFor(0), fmt::join(sources, ", "));
    text += types[0] == Type::Pred ? fmt::format("@%p1 st.global.u32 [%a0+{}], 1;\n", 8 * slot++)
                                   : fmt::format("st.global.{} [%a0+{}], {};\n", bitsFor(0),
                                                 8 * slot++, registerFor(0));
  }
  return text;
}

bool isNan(Type type, uint64_t bits) {
  if (type == Type::F64) return std::isnan(std::bit_cast<double>(bits));
  return type == Type::F32 && std::isnan(std::bit_cast<float>(static_cast<uint32_t>(bits)));
}

struct Trial {
  std::string instruction;
  Type result;
};

void expectAgreement(const std::string& body, const std::vector<Trial>& trials, MathMode math) {
  const Snippet kernel{
      "ld.param.u32 %a0, [output]; ld.global.b64 %d0, [%a0]; cvt.u32.u64 %r0, %d0;"
      "cvt.u16.u64 %h0, %d0; setp.ne.u32 %p0, %r0, 0;\n" +
      body};
  const Words words = runOn(kernel.text(), Words(4 * trials.size()), {.math = math});
  const auto result = [&](size_t slot) {
    return words[2 * slot] | uint64_t{words[2 * slot + 1]} << 32;
  };
  for (size_t i = 0; i < trials.size(); ++i) {
    if (isNan(trials[i].result, result(2 * i)) && isNan(trials[i].result, result(2 * i + 1)))
      continue;
    EXPECT_EQ(result(2 * i), result(2 * i + 1)) << trials[i].instruction << ", " << nameOf(math);
  }
}

TEST(AbsoluteValue, OfWideLiteralsIsPositive) {
  EXPECT_EQ(run({"abs.s64 %d0, -5; cvt.u32.u64 %r0, %d0;"}), Words{5});
  EXPECT_EQ(run({"mov.u32 %r1, 2; mov.u32 %r2, 9; vabsdiff.u32.u32.u32 %r0, %r1, %r2;"}), Words{7});
}

TEST(FusedMultiplyAdd, OfConstantFactorsRoundsOnce) {
  const std::string fma = "xor.b32 %r1, %t, 0xc1dc767d; fma.rn.f32 %r0, %f0, 0f41F0A0BA, %r1;";
  // Only the driver can tell that the second is a constant.
  for (const auto& [factor, math] : {std::pair{"mov.f32 %f0, 0f477FF000;", MathMode::Standard},
                                     {"cvt.rn.f32.u32 %f0, 65520;", MathMode::Exact}})
    EXPECT_EQ(run({factor + fma}, {.math = math}), Words{0x49f090d3});
}

// It takes about this much for lavapipe to turn a comparison of bits into one of floats.
TEST(Subnormals, StayBelowZeroInFoldedCode) {
  const Snippet snippet{
      "mov.u32 %r0, %tid.x; ld.param.u32 %a0, [output]; mad.lo.u32 %a0, %r0, 16, %a0;"
      "ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%a0]; mov.b32 %f0, %r2; st.shared.v4.u32 [s], {%r1, "
      "%r4, %r2, %r2};"
      "neg.f32 %f0, %f0; mov.pred %p0, 0; @!%p0 slct.b32.f32 %r5, 0, 31, %f0;"
      "ld.shared.v4.u32 {%r1, %r2, %r3, %r4}, [s]; selp.b32 %r6, -1, %f0, %p0; st.global.v4.u32 "
      "[%a0], {%r1, %r6, %r5, %r5};",
      ".shared .align 16 .b32 s[4];", 32, 35};
  constexpr uint32_t kThreads = 35;
  const Words found =
      runOn(snippet.text(), Words(size_t{4} * kThreads, 0x10), {kThreads, MathMode::Exact});
  EXPECT_EQ(Words(found.begin(), found.begin() + 4), (Words{0x10, 0x80000010, 31, 31}));
}

class Literals : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Families, Literals,
                         testing::Values("bits", "compare", "convert", "f32", "f64", "integer"),
                         [](const auto& parameter) { return parameter.param; });

TEST_P(Literals, GiveWhatRegistersGive) {
  constexpr size_t kTrialsInAKernel = 40;
  const auto forms = formsOf(GetParam());
  ASSERT_GT(forms.size(), 20U);
  std::mt19937 random(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed()
                                              : 0);
  for (const MathMode math : {MathMode::Exact, MathMode::Standard}) {
    std::string body;
    std::vector<Trial> trials;
    for (const auto& [form, types] : forms) {
      std::vector<std::string> literals;
      for (size_t i = 1; i < types.size(); ++i) literals.push_back(literalOf(types[i], random));
      body += twice(form, literals, types, 2 * trials.size());
      trials.push_back({fmt::format("{} {}", form, fmt::join(literals, ", ")), types[0]});
      if (trials.size() == kTrialsInAKernel || form == forms.rbegin()->first) {
        expectAgreement(std::exchange(body, {}), std::exchange(trials, {}), math);
      }
    }
  }
}

}  // namespace
}  // namespace ptxvk::test
