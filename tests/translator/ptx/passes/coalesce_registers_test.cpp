#include <gmock/gmock.h>

#include "tests/support/text.h"
#include "translator/ptx/passes/coalesce_registers.h"

namespace ptxvk::test {
namespace {

/// Whether the registers %r1 and %r2 come to share a variable.
bool areCoalesced(const std::string& body) {
  ir::Module module = parseValid(Snippet{body}.text());
  ir::Function& kernel = module.functions[0];
  std::set<ir::RegisterId> pair;
  for (ir::RegisterId id = 0; id < kernel.registers.size(); ++id) {
    if (kernel.registers[id].name == "%r1" || kernel.registers[id].name == "%r2") pair.insert(id);
  }
  EXPECT_EQ(pair.size(), 2U);
  passes::coalesceRegisters(kernel, pair);
  return kernel.storageOf(*pair.begin()) == kernel.storageOf(*pair.rbegin());
}

TEST(CoalesceRegisters, MergesOnlyThoseThatAreNeverLiveAtOnce) {
  const std::string first = "st.global.u32 [%r9], %r1;";
  const std::string second = "mov.u32 %r2, 2; st.global.u32 [%r9], %r2;";
  EXPECT_TRUE(areCoalesced("mov.u32 %r1, 1;" + first + second));
  EXPECT_FALSE(areCoalesced("mov.u32 %r1, 1;" + second + first));
  EXPECT_FALSE(areCoalesced("mov.u32 %r1, 1; AGAIN:" + first + second + "@%p1 bra AGAIN;"));
  EXPECT_FALSE(areCoalesced(second + "@%p1 mov.u32 %r1, 1;" + first));
}

}  // namespace
}  // namespace ptxvk::test
