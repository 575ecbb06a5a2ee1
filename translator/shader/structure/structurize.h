#pragma once

#include <optional>
#include <vector>

#include "translator/ptx/analysis/graph.h"

namespace ptxvk::structure {

using analysis::Node;

/// Structured code. Each block has a flag, false at first, that says a thread is on its way there.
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
};

using Statements = std::vector<Statement>;

/// Drivers mishandle deeper nests: lavapipe ignores conditions past 80.
inline constexpr uint32_t kDeepestNesting = 64;

/// Turns any control-flow graph into nested `if` and loops that hold each block once.
///
/// A block is `collective` if threads must run it together. A loop with such a block has no
/// `Break`, and threads that part ways in it meet again at the post-dominator.
///
/// Needs: node 0 is the entry, has no predecessor and reaches all others; at most two successors.
/// Returns nothing if collective loops nest past `kDeepestNesting`. Other code is flattened to fit.
std::optional<Statements> structurize(const analysis::Graph& graph,
                                      const std::vector<bool>& collective);

}  // namespace ptxvk::structure
