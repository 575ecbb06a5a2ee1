#include "translator/shader/pipeline.h"

#include "translator/shader/lower/accesses.h"
#include "translator/shader/lower/addresses.h"
#include "translator/shader/lower/floats.h"
#include "translator/shader/lower/generic_accesses.h"
#include "translator/shader/lower/halves.h"
#include "translator/shader/lower/literals.h"
#include "translator/shader/lower/masks.h"
#include "translator/shader/lower/reductions.h"
#include "translator/shader/lower/specials.h"
#include "translator/shader/lower/warps.h"
#include "translator/shader/optimize/forward_variables.h"
#include "translator/shader/optimize/fuse_products.h"
#include "translator/shader/optimize/keep_signs.h"
#include "translator/shader/optimize/remove_dead_code.h"
#include "translator/shader/optimize/return_early.h"
#include "translator/shader/optimize/simplify.h"

#define PTXVK_RUN(pass, ...) \
  (pass(module __VA_OPT__(, ) __VA_ARGS__), observe ? observe(#pass, module) : void())

namespace ptxvk::shader {

void lowerAndOptimize(Module& module, const Target& target, TranslationOptions& options,
                      Diagnostics& diagnostics, const PassObserver& observe) {
  const auto cleanUp = [&] {
    PTXVK_RUN(forwardVariables);
    PTXVK_RUN(simplify);
    PTXVK_RUN(removeDeadCode);
  };
  if (observe) observe("build", module);
  PTXVK_RUN(lowerGenericAccesses);
  cleanUp();

  options.spillsShared |= mustSpillShared(module, target);
  options.splitsGrid |= options.spillsShared;
  if (options.math == MathMode::Standard) PTXVK_RUN(fuseProducts, target);
  PTXVK_RUN(chooseSubnormalMode, target, options.math);
  PTXVK_RUN(legalizeAccesses, target, options, diagnostics);
  PTXVK_RUN(lowerHalves, target, options.math);
  PTXVK_RUN(lowerFloats, target, options.math);
  PTXVK_RUN(lowerAddresses, target, options);
  PTXVK_RUN(lowerSpecials, target, options);
  PTXVK_RUN(lowerReductions, target);
  cleanUp();

  PTXVK_RUN(keepSigns);
  PTXVK_RUN(simplify);
  PTXVK_RUN(removeDeadCode);
  PTXVK_RUN(maskControlFlow, target);
  PTXVK_RUN(lowerWarps, target, options);
  cleanUp();

  PTXVK_RUN(returnEarly);
  PTXVK_RUN(hideLiterals);
}

}  // namespace ptxvk::shader
