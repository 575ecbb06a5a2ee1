#pragma once

#include <cstdint>

namespace ptxvk::test {

/// What a submission does under the faulty layer, after a dispatch of so many workgroups.
enum class FaultyWidth : uint32_t { Crashes = 1001, LosesDevice, ExhaustsMemory };

}  // namespace ptxvk::test
