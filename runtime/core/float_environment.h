#pragma once

#include <cfenv>

namespace ptxvk::runtime {

/// Sets the calling thread to default IEEE arithmetic for as long as this object lives. That is
/// needed because games often set their threads to flush subnormals.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace ptxvk::runtime
