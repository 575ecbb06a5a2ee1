#pragma once

#include <cfenv>

namespace ptxvk::runtime {

/// Gives the thread IEEE arithmetic while it lives. Games have their threads flush subnormals.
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
