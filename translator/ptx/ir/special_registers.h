#pragma once

#include <cstdint>
#include <string_view>

namespace ptxvk::ir {

// clang-format off
enum class Special : uint8_t {
  Tid, Ntid, Ctaid, Nctaid,
  LaneId, WarpId, NWarpId, LaneMaskEq, LaneMaskLe, LaneMaskLt, LaneMaskGe, LaneMaskGt,
  DynamicSharedSize, TotalSharedSize, SmId, NSmId, GridId,
  /// The address of the memory in which the blocks of a cooperative launch meet.
  GridWorkspaceHi, GridWorkspaceLo,
  Clock, ClockHi, Clock64, GlobalTimerLo, GlobalTimerHi, GlobalTimer,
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
    {.special = Special::GridId, .name = "%gridid"},
    {.special = Special::GridWorkspaceHi, .name = "%envreg1"},
    {.special = Special::GridWorkspaceLo, .name = "%envreg2"},
    {.special = Special::Clock, .name = "%clock", .variesByThread = true},
    {.special = Special::ClockHi, .name = "%clock_hi", .variesByThread = true},
    {.special = Special::Clock64, .name = "%clock64", .variesByThread = true},
    {.special = Special::GlobalTimerLo, .name = "%globaltimer_lo", .variesByThread = true},
    {.special = Special::GlobalTimerHi, .name = "%globaltimer_hi", .variesByThread = true},
    {.special = Special::GlobalTimer, .name = "%globaltimer", .variesByThread = true},
    {.special = Special::MatrixBytes, .name = "(matrix bytes)"},
};

constexpr bool isClock(Special special) {
  return special >= Special::Clock && special <= Special::GlobalTimer;
}

constexpr const SpecialInfo& infoOf(Special special) {
  return kSpecials[static_cast<size_t>(special)];
}

}  // namespace ptxvk::ir
