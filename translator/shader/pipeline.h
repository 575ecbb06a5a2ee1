#pragma once

#include "translator/shader/ir/module.h"
#include "translator/translate.h"

namespace ptxvk::shader {

/// Takes a shader as it is built to one that the printer can write for the target. This may turn on
/// `options.spillsShared` and `options.splitsGrid`.
void lowerAndOptimize(Module& module, const Target& target, TranslationOptions& options,
                      Diagnostics& diagnostics, const PassObserver& observe);

}  // namespace ptxvk::shader
