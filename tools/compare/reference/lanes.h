#pragma once

#include <bit>
#include <cstdint>

namespace ptxvk::reference {

inline constexpr uint32_t kWarpSize = 32;

inline uint32_t firstLane(uint32_t lanes) { return static_cast<uint32_t>(std::countr_zero(lanes)); }
inline uint32_t lastLane(uint32_t lanes) { return kWarpSize - 1 - std::countl_zero(lanes); }
inline bool hasLane(uint32_t lanes, uint32_t lane) { return (lanes >> lane & 1) != 0; }

template <typename Visit>
void forEachLane(uint32_t lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(firstLane(lanes));
}

template <typename Visit>
void forEachLaneDownward(uint32_t lanes, Visit visit) {
  for (; lanes != 0; lanes ^= 1U << lastLane(lanes)) visit(lastLane(lanes));
}

template <typename Test>
uint32_t lanesWhere(uint32_t lanes, Test test) {
  uint32_t chosen = 0;
  forEachLane(lanes, [&](uint32_t lane) { chosen |= (test(lane) ? 1U : 0U) << lane; });
  return chosen;
}

}  // namespace ptxvk::reference
