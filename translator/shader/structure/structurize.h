#pragma once

#include <optional>
#include <vector>

#include "translator/ptx/analysis/graph.h"

namespace ptxvk::structure {

using analysis::Node;

/// Structured code. Each block has a flag, false at first, that says a thread is on its way there.
/// Flag `block + graph.size()` says that it waits to go there in the next iteration.
struct Statement {
  enum class Kind : uint8_t {
    Code,       ///< The instructions of `block`.
    If,         ///< `body` if `block` goes to its first successor, else `otherwise`.
    Guard,      ///< `body` if any of `flags` is set.
    Loop,       ///< `body`, again while any of `flags` is set. With no flags, until a `Break`.
    SetFlag,    ///< Of `block`.
    ClearFlag,  ///< Of `block`.
    Break,      ///< Leaves the innermost loop.
  };

  Kind kind = Kind::Code;
  Node block = analysis::kNoNode;
  std::vector<Node> flags{};
  std::vector<Statement> body{};
  std::vector<Statement> otherwise{};
  /// Of a loop: the blocks where an iteration starts.
  std::vector<Node> headers{};
};

using Statements = std::vector<Statement>;

/// Drivers mishandle deeper nests: lavapipe ignores conditions past 80.
inline constexpr uint32_t kDeepestNesting = 64;

/// What a block needs of the control flow around it.
enum class Convergence : uint8_t {
  None,
  Native,  ///< Threads that part ways in a loop with it meet again at the post-dominator.
  Masked,  ///< The same, and the loop has no `Break`, so that it can be turned into masks.
};

/// Turns any control-flow graph into nested `if` and loops that hold each block once.
///
/// Needs: node 0 is the entry, has no predecessor and reaches all others; at most two successors.
/// Returns nothing if loops that need convergence nest past `kDeepestNesting`. Other code is
/// flattened to fit.
std::optional<Statements> structurize(const analysis::Graph& graph,
                                      const std::vector<Convergence>& needs);

}  // namespace ptxvk::structure
