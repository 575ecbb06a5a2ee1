#pragma once

#include "translator/shader/ir/builder.h"

namespace ptxvk::shader {

/// What a pass makes of an instruction: nothing to keep it, or else the value that takes its place.
/// An instruction that gives no value is dropped by giving `Value{}`.
using Replacement = std::optional<Value>;

/// Walks a function in order, and builds each block anew.
class Rewriter {
 public:
  explicit Rewriter(Function& function)
      : out(function),
        replacements_(function.values.size(), kNoValue),
        isOpen_(function.blocks.size()) {}
  Rewriter(const Rewriter&) = delete;
  Rewriter& operator=(const Rewriter&) = delete;
  virtual ~Rewriter() = default;

  void run() { rewriteBlock(BlockId::Entry); }

 protected:
  /// The instruction's operands have been replaced already. What `out` adds comes before it. If it
  /// is kept, the blocks inside it are rewritten next.
  virtual Replacement rewrite(Value value) = 0;
  /// Called once a kept `If` or `Loop` is complete. It is then the last instruction of its block.
  virtual void finish(Value /*construct*/) {}
  virtual void rewriteBlock(BlockId block);

  /// Rewrites the instructions of another block into the current one.
  void splice(BlockId block);
  /// Whether a block is the current one, or encloses it.
  [[nodiscard]] bool isOpen(BlockId block) const { return isOpen_[static_cast<uint32_t>(block)]; }

  Builder out;

 private:
  std::vector<ValueId> replacements_;
  std::vector<bool> isOpen_;
};

/// Runs a rewriter that needs no state of its own over every function.
void rewriteEach(Module& module, const std::function<Replacement(Builder&, Value)>& rewrite);

/// Gives every value and variable of one scalar type another, which has the same bits.
void retype(Module& module, const std::function<Type(Type)>& replacement);

}  // namespace ptxvk::shader
