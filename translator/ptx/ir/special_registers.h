#pragma once

#include <cstdint>
#include <string_view>

namespace ptxvk::ir {

// clang-format off
enum class Special : uint8_t {
  Tid, Ntid, Ctaid, Nctaid,
  LaneId, WarpId, NWarpId, LaneMaskEq, LaneMaskLe, LaneMaskLt, LaneMaskGe, LaneMaskGt,
  DynamicSharedSize, TotalSharedSize, SmId, NSmId, Clock, ClockHi, Clock64,
  /// Not one of PTX's: the shared memory for cooperative matrices, or 0 if the block leaves too little.
  MatrixBytes,
};
// clang-format on

struct SpecialInfo {
  Special special;
  std::string_view name;
  /// Has the components `.x`, `.y` and `.z`.
  bool isVector = false;
  /// Differs between the threads of one block.
  bool variesByThread = false;
};

inline constexpr SpecialInfo kSpecials[] = {
    {.special = Special::Tid, .name = "%tid", .isVector = true, .variesByThread = true},
    {.special = Special::Ntid, .name = "%ntid", .isVector = true},
    {.special = Special::Ctaid, .name = "%ctaid", .isVector = true},
    {.special = Special::Nctaid, .name = "%nctaid", .isVector = true},
    {.special = Special::LaneId, .name = "%laneid", .variesByThread = true},
    {.special = Special::WarpId, .name = "%warpid", .variesByThread = true},
    {.special = Special::NWarpId, .name = "%nwarpid"},
    {.special = Special::LaneMaskEq, .name = "%lanemask_eq", .variesByThread = true},
    {.special = Special::LaneMaskLe, .name = "%lanemask_le", .variesByThread = true},
    {.special = Special::LaneMaskLt, .name = "%lanemask_lt", .variesByThread = true},
    {.special = Special::LaneMaskGe, .name = "%lanemask_ge", .variesByThread = true},
    {.special = Special::LaneMaskGt, .name = "%lanemask_gt", .variesByThread = true},
    {.special = Special::DynamicSharedSize, .name = "%dynamic_smem_size"},
    {.special = Special::TotalSharedSize, .name = "%total_smem_size"},
    {.special = Special::SmId, .name = "%smid"},
    {.special = Special::NSmId, .name = "%nsmid"},
    {.special = Special::Clock, .name = "%clock", .variesByThread = true},
    {.special = Special::ClockHi, .name = "%clock_hi", .variesByThread = true},
    {.special = Special::Clock64, .name = "%clock64", .variesByThread = true},
    {.special = Special::MatrixBytes, .name = "(matrix bytes)"},
};

constexpr const SpecialInfo& infoOf(Special special) {
  return kSpecials[static_cast<size_t>(special)];
}

}  // namespace ptxvk::ir
