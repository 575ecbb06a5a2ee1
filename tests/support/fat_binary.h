#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ptxvk::test {

struct FatEntry {
  enum class Form : uint8_t { Plain, Lz4, Zstandard, MachineCode };

  std::string text;
  uint32_t architecture = 75;
  Form form = Form::Plain;
  /// What the header gives as the unpacked size, if that is to be wrong.
  uint64_t claimedBytes = 0;
};

/// A fat binary as NVIDIA's tools lay it out.
std::string fatBinary(const std::vector<FatEntry>& entries);

}  // namespace ptxvk::test
