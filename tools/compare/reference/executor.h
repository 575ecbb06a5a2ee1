#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string_view>

#include "runtime/suite/executor.h"
#include "translator/abi/heap.h"

// An interpreter of the IR, as the parser leaves it. docs/reference.md says what it models.
namespace ptxvk::reference {

/// `Reversed` runs blocks, warps and the lanes of an atomic from last to first. A result that
/// differs between the two depends on an order that CUDA does not promise.
enum class Order : uint8_t { Forward, Reversed };

enum class Use : uint8_t { Read, Write, Update };

/// One element that a load, store or atomic has accessed.
struct Access {
  Use use;
  const ir::Function& function;
  const ir::Instruction& instruction;
  /// Within a vector.
  uint32_t element;
  /// Tells any two places apart, for as long as they exist.
  const void* place;
  /// 0 unless it is in global memory.
  uint64_t address;
  uint32_t size;
  /// What the place held, what the instruction brought, and what the place holds now.
  uint64_t before, operand, after;
};

struct Settings {
  Order order = Order::Forward;
  /// Receives races and uninitialised reads, with no newline, once for each instruction of a
  /// case. If it is empty they are not looked for, which is faster.
  std::function<void(std::string_view)> warn{};
  /// If set, it receives the races between warps instead.
  std::function<void(std::string_view)> reportRace{};
  std::function<void(const Access&)> observe{};
  /// Where the text of `vprintf` goes.
  std::FILE* output = stdout;
  /// How many instructions the warps may execute without any block finishing.
  uint64_t stepLimit = 200'000'000;
  uint64_t heapBytes = abi::kDefaultHeapBytes;
};

/// A fault is a `KernelError` that reads `file:line: thread (x,y,z) of block (x,y,z): cause`.
std::unique_ptr<runtime::suite::Executor> makeExecutor(const Settings& settings);

}  // namespace ptxvk::reference
