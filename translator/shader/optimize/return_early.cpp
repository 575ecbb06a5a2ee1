#include "translator/shader/optimize/return_early.h"

#include <utility>

#include "translator/shader/ir/builder.h"
#include "translator/shader/lower/addresses.h"

namespace ptxvk::shader {

void returnEarly(Module& module) {
  // A shorter arm reads better where it is. Drivers nest what follows each return, so few are made.
  constexpr size_t kShortestArm = 8;
  constexpr int kMostReturns = 8;
  Function& kernel = module.functions[0];
  Builder out(kernel);
  Block& entry = kernel[BlockId::Entry];
  // A report of stray pointers ends the kernel, and so must come before each return.
  bool reports = false;
  for (int count = 0; count < kMostReturns && !entry.empty(); ++count) {
    if (kernel[entry.back()].name == kReportStrays) {
      reports = true;
      entry.pop_back();
    }
    if (entry.empty() || !kernel[entry.back()].is(Op::If)) break;
    Instruction& branch = kernel[entry.back()];
    const bool staysIfTrue = kernel[branch.otherwise].empty();
    const BlockId arm = staysIfTrue ? branch.body : branch.otherwise;
    const BlockId exit = staysIfTrue ? branch.otherwise : branch.body;
    size_t length = 0;
    forEachInstruction(kernel, arm, [&](ValueId) { ++length; });
    if (!kernel[exit].empty() || length < kShortestArm) break;
    out.location = branch.location;
    out.within(exit, [&] {
      if (reports) out.effect(kReportStrays);
      out.add(Op::Return, kVoid, {});
    });
    const Block rest = std::exchange(kernel[arm], {});
    entry.insert(entry.end(), rest.begin(), rest.end());
  }
  if (reports) out.effect(kReportStrays);
}

}  // namespace ptxvk::shader
