#pragma once

#include <functional>

#include "runtime/suite/executor.h"
#include "tools/development/random/kernel.h"

namespace ptxvk::random {

struct Verdict {
  enum class Kind : uint8_t {
    Agrees,
    /// The reference refuses the kernel, warns of it, or gets other results in reverse order.
    Invalid,
    Differs,
    /// The device refuses the kernel, or reports a fault.
    Fails,
  };

  Kind kind = Kind::Agrees;
  std::string cause{};
};

/// Runs a kernel on the reference and on a device.
Verdict judge(const Kernel& kernel, runtime::suite::Executor& device);

/// Takes statements away for as long as `stillFails` holds of what is left.
Kernel shrink(Kernel kernel, const std::function<bool(const Kernel&)>& stillFails);

/// Writes `name.ptx`, and `name.json`, a suite that runs it on `name.bin`.
void save(const Kernel& kernel, const std::filesystem::path& folder, const std::string& name);

}  // namespace ptxvk::random
