// The trace, between a Vulkan device and a reference in which one instruction is changed.
#include "tools/compare/trace.h"
#include "tools/compare/verdict.h"

#include <gmock/gmock.h>

#include "runtime/suite/executor.h"
#include "tests/support/text.h"
#include "tools/compare/lockstep.h"
#include "tools/compare/reference/executor.h"
#include "tools/compare/reports.h"

namespace ptxvk::test {
namespace {

namespace suite = runtime::suite;
using runtime::Bytes;

/// The reference, but it computes `or` for `xor`.
class Faulty : public suite::Executor {
 public:
  void load(runtime::Program program) override {
    SourceFile source = program.source();
    source.text.replace(source.text.find("xor."), 1, " ");
    real_->load(runtime::Program(source));
  }

  [[nodiscard]] std::string deviceName() const override { return "faulty"; }
  [[nodiscard]] const runtime::Program& program() const override { return real_->program(); }
  void clear() override { real_->clear(); }
  uint64_t create(const std::string& name, const suite::Buffer& buffer) override {
    return real_->create(name, buffer);
  }
  suite::Surfaces create(const std::string& name, const suite::Image& image,
                         const ir::Variable* reference) override {
    return real_->create(name, image, reference);
  }
  uint64_t create(const std::string& name, const suite::Texture& texture,
                  const ir::Variable* reference) override {
    return real_->create(name, texture, reference);
  }
  void writeVariable(const std::string& name, const Bytes& bytes) override {
    real_->writeVariable(name, bytes);
  }
  Bytes readVariable(const std::string& name) override { return real_->readVariable(name); }
  uint64_t addressOf(const std::string& name) override { return real_->addressOf(name); }
  void prepare(const std::string& kernel) override { real_->prepare(kernel); }
  void launch(const std::string& kernel, const runtime::LaunchShape& shape,
              const std::vector<Bytes>& arguments) override {
    real_->launch(kernel, shape, arguments);
  }
  void markTime() override { real_->markTime(); }
  std::vector<double> finish() override { return real_->finish(); }
  Bytes read(const suite::Expectation& result) override { return real_->read(result); }
  void write(const suite::Expectation& which, const Bytes& bytes) override {
    real_->write(which, bytes);
  }

 private:
  std::unique_ptr<suite::Executor> real_ = reference::makeExecutor({});
};

/// The body starts on line 8. It has its thread's number in the grid in %r1, and stores %r2.
compare::Divergence traceOf(Snippet snippet, uint32_t blocks) {
  snippet.body = "mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.x; mad.lo.u32 %r1, %r2, 64, %r1;\n" +
                 snippet.body +
                 "\nld.param.PTR %a0, [output]; cvt.PTR.u32 %a1, %r1; mad.lo.PTR %a0, %a1, 4, %a0; "
                 "st.global.u32 [%a0], %r2;";
  const SourceFile source{"test.ptx", snippet.text()};
  suite::Case testCase;
  testCase.buffers["out"] = {ir::Type::U32, {.size = uint64_t{256} * blocks}};
  testCase.launches.push_back({"k",
                               {.grid = {blocks, 1, 1}, .block = {64, 1, 1}},
                               {{.kind = suite::Value::Kind::Buffer, .name = "out"}}});
  suite::Runner device(runtime::Options{.usesCache = false});
  suite::Runner faulty(std::make_unique<Faulty>());
  std::vector<compare::Difference> differences;
  EXPECT_EQ(compare::withBoth(
                device, faulty, {testCase, testCase},
                [&](suite::CaseRun& own, suite::CaseRun& other) {
                  compare::Lockstep sides({testCase, testCase}, own, other);
                  sides.launch(0);
                  differences = compare::judgeLaunch(sides, nullptr);
                },
                &source),
            "");
  return compare::trace(device, faulty, testCase, source, differences.at(0), false);
}

TEST(Trace, NamesThePlantedInstructionItsThreadAndItsValues) {
  for (const uint32_t addressSize : {32, 64}) {
    const compare::Divergence found =
        traceOf({"setp.eq.u32 %p0, %r1, 6000; selp.u32 %r3, 7, 0, %p0;\n.loc 1 42 3\n"
                 "xor.b32 %r2, %r3, 5;\nmul.lo.u32 %r2, %r2, 3;",
                 ".file 1 \"kernel.cu\"", addressSize},
                100);
    EXPECT_EQ(found.line, 10U) << found.remark;
    EXPECT_EQ(found.instruction, "xor.b32 %r2, %r3, 5;");
    EXPECT_EQ(found.cudaLine, "kernel.cu:42");
    EXPECT_EQ(found.block[0] * 64 + found.thread[0], 6000U);
    ASSERT_EQ(found.operands.size(), 1U);
    EXPECT_EQ(found.operands[0].found, "7 (0x7)");
    EXPECT_EQ(found.result.found, "2 (0x2)");
    EXPECT_EQ(found.result.expected, "7 (0x7)");
  }
}

TEST(Trace, ReachesLateIterationsInCalledFunctions) {
  const compare::Divergence found =
      traceOf({"mov.u32 %r3, 0; again: call (%r2), f, (%r3); add.u32 %r3, %r3, 1;"
               "setp.le.u32 %p0, %r3, 1024; @%p0 bra again;",
               ".func (.reg .b32 y) f(.reg .b32 x) { xor.b32 y, x, 1024; }"},
              1);
  EXPECT_EQ(found.instruction, "xor.b32 y, x, 1024;") << compare::describe(found);
  EXPECT_EQ(found.result.expected, "1024 (0x400)");
}

TEST(Trace, LooksPastAValueFromAnotherThread) {
  const compare::Divergence found = traceOf(
      {"setp.eq.u32 %p0, %r1, 37; @!%p0 bra meet; mul.lo.u32 %r3, %r1, 3; add.u32 %r3, %r3, 2;"
       "xor.b32 %r3, %r3, 1; st.shared.u32 [s], %r3; meet: bar.sync 0; ld.shared.u32 %r2, [s];",
       ".shared .b32 s;"},
      1);
  EXPECT_EQ(found.instruction, "xor.b32 %r3, %r3, 1;") << found.remark;
  EXPECT_EQ(found.thread[0], 37U);
}

}  // namespace
}  // namespace ptxvk::test
