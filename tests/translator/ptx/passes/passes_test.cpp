#include <gmock/gmock.h>

#include "tests/support/text.h"
#include "translator/ptx/passes/gather_barriers.h"
#include "translator/ptx/passes/modernize.h"
#include "translator/ptx/passes/remove_dead_code.h"
#include "translator/ptx/passes/resolve_address_spaces.h"
#include "translator/ptx/passes/spill_parameters.h"
#include "translator/ptx/passes/split_webs.h"
#include "translator/ptx/passes/synchronize_warps.h"
#include "translator/ptx/passes/widen_addresses.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

void widenAddresses(ir::Module& module) { passes::widenAddresses(module, 1024); }

void expandGenericAccesses(ir::Module& module) {
  passes::resolveAddressSpaces(module, passes::Ambiguous::Expanded);
}

TEST(WidenAddresses, AddsDisplacementBeforeWidening) {
  EXPECT_THAT(afterPass({"ld.global.u32 %r2, [%r1+-4];"}, widenAddresses),
              HasSubstr("  add.u32 %offset, %r1, -4;\n"
                        "  cvt.u64.u32 %wide, %offset;\n"
                        "  add.u64 %address, %pool, %wide;\n"
                        "  ld.global.u32 %r2, [%address];"));
}

TEST(WidenAddresses, PassesThePoolFirstToKernelsAndFunctions) {
  const std::string text =
      afterPass({"call f, (%r1);", ".func f(.reg .b32 x) { ret; }"}, widenAddresses);
  EXPECT_THAT(text, HasSubstr(".entry k(\n  .param .u64 pool,\n  .param .u32 output)"));
  EXPECT_THAT(text, HasSubstr("call f, (%pool, %r1);"));
}

TEST(WidenAddresses, MovesOnlyVariablesThatNeedAPoolAddress) {
  const std::string text =
      afterPass({"ld.global.u32 %r1, [direct]; mov.u32 %r2, taken+4; mov.u32 %r3, table;",
                 ".const .u32 table[2]; .global .u32 direct; .global .u32 taken[2];"},
                widenAddresses);
  EXPECT_THAT(
      text, HasSubstr("ld.global.u32 %r1, [direct];\n  mov.u32 %r2, 1040;\n  mov.u32 %r3, table;"));
}

TEST(ResolveAddressSpaces, KnownPointerPlusLoadedIndexNeedsNoTest) {
  const std::string text =
      afterPass({"cvta.shared.u32 %r1, s; st.global.u32 [%r9], %r1; ld.global.u32 %r2, [%r9];"
                 "add.u32 %r3, %r2, %r1; ld.u32 %r4, [%r3];",
                 ".shared .u32 s[4];"},
                expandGenericAccesses);
  EXPECT_THAT(text, HasSubstr("ld.shared.u32 %r4"));
  EXPECT_THAT(text, Not(HasSubstr("setp")));
}

TEST(ResolveAddressSpaces, LoadedPointerIsTestedOnlyForSpacesThatAreStored) {
  const std::string text = afterPass(
      {".local .u32 l; cvta.local.u32 %r5, l; cvta.shared.u32 %r1, s; st.global.u32 [%r9], %r1;"
       "ld.global.u32 %r2, [%r9]; ld.u32 %r4, [%r2];",
       ".shared .u32 s[4];"},
      expandGenericAccesses);
  EXPECT_THAT(text, HasSubstr("@%is_shared ld.shared.u32 %r4, [%offset_in_shared];\n  @!%is_shared "
                              "ld.global.u32 %r4, [%r2];"));
  EXPECT_THAT(text, Not(HasSubstr("ld.local")));
}

TEST(SplitWebs, SeparatesUnrelatedUsesButNotGuardedOnes) {
  EXPECT_THAT(afterPass({"mov.u32 %r1, 1; mov.u32 %r2, %r1; mov.u32 %r1, 2; @%p1 mov.u32 %r1, 3; "
                         "mov.u32 %r3, %r1;"},
                        [](ir::Module& module) { passes::splitWebs(module.functions[0]); }),
              HasSubstr("mov.u32 %r2, %r1;\n  mov.u32 %r1_2, 2;\n  @%p1 mov.u32 %r1_2, 3;\n  "
                        "mov.u32 %r3, %r1_2;"));
}

TEST(SpillParameters, CopiesOnlyASmallOneWhoseOffsetIsUnknown) {
  const auto spill = [](const std::string& offset, uint64_t mostCopied = 16) {
    return afterPass({.body = "mov.u32 %r1, s; add.u32 %r2, %r1, " + offset +
                              "; ld.param.u32 %r3, [%r2+4]; st.global.u32 [%r9], %r3;",
                      .moreParameters = ", .param .align 4 .b8 s[16]"},
                     [&](ir::Module& module) {
                       passes::spillAddressedParameters(module, module.functions[0], mostCopied);
                     });
  };
  EXPECT_THAT(spill("8"), HasSubstr("ld.param.u32 %r3, [s+12];"));
  EXPECT_THAT(spill("8"), Not(HasSubstr(".local")));
  EXPECT_THAT(spill("%r8"), HasSubstr("ld.local.u32 %r3, [%r2+4];"));
  EXPECT_THAT(spill("%r8", 12), HasSubstr("ld.param.u32 %r3, [%r2+4];"));
  EXPECT_THAT(spill("%r8", 12), Not(HasSubstr(".local")));
}

TEST(Modernize, SpellsOutTheFirstGenerationsFlushing) {
  EXPECT_THAT(
      afterPass({.body = "mad.f32 %f1, %f1, %f1, %f1; mov.f32 %f2, %f1;", .architecture = 13},
                passes::modernize),
      HasSubstr("mad.rn.ftz.f32 %f1, %f1, %f1, %f1;\n  mov.f32 %f2, %f1;"));
}

TEST(SynchronizeWarps, SeparatesOnlyConflictingLockstepAccesses) {
  const auto syncs = [](const std::string& body, uint32_t architecture) {
    return occurrences(
        afterPass({.body = body, .architecture = architecture}, passes::synchronizeWarps),
        "bar.warp.sync");
  };
  EXPECT_EQ(
      syncs("st.shared.u32 [%r1], 1; ld.shared.u32 %r2, [%r3]; ld.shared.u32 %r2, [%r4];", 30), 1U);
  EXPECT_EQ(syncs("st.shared.u32 [%r1], 1; bar.sync 0; ld.shared.u32 %r2, [%r3];", 30), 0U);
  EXPECT_EQ(syncs("st.shared.u32 [%r1], 1; ld.shared.u32 %r2, [%r3];", 75), 0U);
  EXPECT_EQ(syncs("st.volatile.shared.u32 [%r1], 1; ld.volatile.shared.u32 %r2, [%r3];", 75), 1U);
}

TEST(SynchronizeWarps, MeetsBeforeTheBranchThatOnlyTheReadersTake) {
  const std::string text =
      afterPass({.body = "st.shared.u32 [%r1], 1; @%p1 bra END; ld.shared.u32 %r2, [%r3]; END:",
                 .architecture = 30},
                passes::synchronizeWarps);
  EXPECT_THAT(text, HasSubstr("[%r1], 1;\n  bar.warp.sync"));
  EXPECT_EQ(occurrences(text, "bar.warp.sync"), 1U);
}

TEST(GatherBarriers, LeavesEarlyExitsAloneButNotDivergentArms) {
  const std::string split = "mov.u32 %r1, %tid.x; setp.lt.u32 %p1, %r1, 32;";
  EXPECT_EQ(occurrences(
                afterPass({split + "@%p1 ret; bar.sync 0; bar.sync 0;"},
                          [](ir::Module& module) { passes::gatherDivergentBarriers(module, {}); }),
                "bar.sync"),
            2U);
  EXPECT_EQ(occurrences(
                afterPass({split + "@%p1 bra B; bar.sync 0; ret; B: bar.sync 0;"},
                          [](ir::Module& module) { passes::gatherDivergentBarriers(module, {}); }),
                "bar.sync"),
            1U);
}

TEST(RemoveDeadInstructions, KeepsWhatAStoreNeedsAndNothingElse) {
  const std::string text =
      afterPass({"mov.u32 %r1, %tid.x; add.u32 %r2, %r1, 1; mul.lo.u32 %r3, %r2, %r2; "
                 "st.global.u32 [%r1], %r2;"},
                [](ir::Module& module) { passes::removeDeadCode(module.functions[0]); });
  EXPECT_THAT(text, HasSubstr("add.u32 %r2, %r1, 1;"));
  EXPECT_EQ(occurrences(text, "mul."), 0U);
}

}  // namespace
}  // namespace ptxvk::test
