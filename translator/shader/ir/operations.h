#pragma once

#include <string_view>

#include "translator/ptx/ir/enum_set.h"

// Each operation: its name in the text form, its kind, and its number of operands or -1 for any.
#define PTXVK_OPERATIONS(X)                                                                       \
  X(Constant, "constant", Leaf, 0)   /* The bits in `immediate`. */                               \
  X(Parameter, "parameter", Leaf, 0) /* Of the function, by its index. */                         \
  X(Argument, "argument", Leaf, 0)   /* Of the kernel, by its offset. */                          \
  X(Symbol, "symbol", Leaf, 0)       /* The offset of `Module::symbols[immediate]`. */            \
  X(Input, "input", Leaf, 0)         /* A built-in, a host value or a library constant. */        \
  X(Add, "add", Pure, 2)                                                                          \
  X(Sub, "sub", Pure, 2)                                                                          \
  X(Mul, "mul", Pure, 2)                                                                          \
  X(Div, "div", Pure, 2)                                                                          \
  X(Rem, "rem", Pure, 2)                                                                          \
  X(Neg, "neg", Pure, 1)                                                                          \
  X(Abs, "abs", Pure, 1)                                                                          \
  X(Min, "min", Pure, 2)                                                                          \
  X(Max, "max", Pure, 2)                                                                          \
  X(And, "and", Pure, 2)                                                                          \
  X(Or, "or", Pure, 2)                                                                            \
  X(Xor, "xor", Pure, 2)                                                                          \
  X(Not, "not", Pure, 1)                                                                          \
  X(Shl, "shl", Pure, 2) /* The amount is below the width. */                                     \
  X(Shr, "shr", Pure, 2)                                                                          \
  X(Eq, "eq", Pure, 2) /* Every comparison of floats is false for a NaN. */                       \
  X(Ne, "ne", Pure, 2)                                                                            \
  X(Lt, "lt", Pure, 2)                                                                            \
  X(Le, "le", Pure, 2)                                                                            \
  X(Gt, "gt", Pure, 2)                                                                            \
  X(Ge, "ge", Pure, 2)                                                                            \
  X(Select, "select", Pure, 3)                                                                    \
  X(Convert, "convert", Pure, 1)                                                                  \
  X(Bitcast, "bitcast", Pure, 1) /* One half goes with a word whose upper bits are clear. */      \
  X(Construct, "construct", Pure, -1)                                                             \
  X(Extract, "extract", Pure, 1) /* Element `immediate`. */                                       \
  X(Fma, "fma", Pure, 3)                                                                          \
  X(Reciprocal, "reciprocal", Pure, 1)                                                            \
  X(Sqrt, "sqrt", Pure, 1)                                                                        \
  X(Rsqrt, "rsqrt", Pure, 1)                                                                      \
  X(Sin, "sin", Pure, 1)                                                                          \
  X(Cos, "cos", Pure, 1)                                                                          \
  X(Log2, "log2", Pure, 1)                                                                        \
  X(Exp2, "exp2", Pure, 1)                                                                        \
  X(RoundToWhole, "round", Pure, 1)                                                               \
  X(IsNan, "isnan", Pure, 1)                                                                      \
  X(IsInfinite, "isinf", Pure, 1)                                                                 \
  X(Special, "special", Pure, 0)      /* A PTX special register times 4, plus its axis. */        \
  X(FoldIndex, "foldindex", Pure, 0)  /* Which of an invocation's folded threads this is. */      \
  X(Intrinsic, "intrinsic", Pure, -1) /* Calls the GLSL or library function `name`. */            \
  X(Query, "query", Reads, -1)        /* The same, for one that reads memory or other lanes. */   \
  X(Effect, "effect", Writes, -1)     /* The same, for one with any other effect. */              \
  X(Copy, "copy", Fixed, 1)           /* The same value, in a variable of its own. */             \
  X(Get, "get", Fixed, 0)             /* Of variable `immediate`. */                              \
  X(Set, "set", Writes, 1)                                                                        \
  X(Load, "load", Reads, 1) /* From the operand plus `immediate`, or from a reference. */         \
  X(Store, "store", Writes, 2)                                                                    \
  X(Atomic, "atomic", Writes, -1) /* `name` is GLSL's function for it. */                         \
  X(Reference, "reference", Fixed,                                                                \
    -1)                            /* To the place that function `name` finds for a pointer. */   \
  X(Ballot, "ballot", Reads, -1)   /* The lanes that are here and pass true. */                   \
  X(Shuffle, "shuffle", Reads, -1) /* Takes a lane, and the value to read there. */               \
  X(ShuffleAmong, "shuffleamong", Reads, 3) /* Gives 0 if the lane is not one of a set. */        \
  X(Match, "match", Reads, 2)               /* Of the given lanes, those with the same value. */  \
  X(Reduce, "reduce", Reads, 2)             /* Over the given lanes, by operation `immediate`. */ \
  X(MatrixProduct, "matrixproduct", Writes, 0) /* In shared memory, of `immediate` columns. */    \
  X(WarpBarrier, "warpbarrier", Writes, 0)                                                        \
  X(Barrier, "barrier", Writes, 0)                                                                \
  X(BarrierCount, "barriercount", Writes, -1) /* Also counts the threads that pass true. */       \
  X(Call, "call", Writes, -1)                 /* Of function `immediate`. */                      \
  X(Result, "result", Fixed, 1)               /* Of a call that has several. */                   \
  X(If, "if", Writes, 1)                                                                          \
  X(Loop, "loop", Writes, 0)                                                                      \
  X(BreakIf, "breakif", Writes, 1)                                                                \
  X(Return, "return", Writes, -1)

#define PTXVK_FLAGS(X)                                                                        \
  X(TowardZero, "rz") /* With none of these three, a float is rounded to the nearest. */      \
  X(Down, "rm")                                                                               \
  X(Up, "rp")                                                                                 \
  X(Flush, "ftz")                                                                             \
  X(Approximate, "approx")                                                                    \
  X(MayFuse, "fusible")                                                                       \
  X(Scaling, "scaling") /* A product with which a math library scales by a power of two. */   \
  X(Precise, "precise") /* The driver may neither fuse nor reorder it. */                     \
  X(Global, "global")                                                                         \
  X(Shared, "shared") /* On a warp's barrier, the only space that it orders. */               \
  X(Local, "local")                                                                           \
  X(Named, "named")             /* The address is a variable's, so it cannot stray. */        \
  X(InParameters, "parameters") /* The address is an offset into the kernel's. */             \
  X(InVariables, "variables")   /* It is an offset into the module's, and lies inside one. */ \
  X(Byte, "byte")               /* The access is narrower than its word. */                   \
  X(Short, "short")                                                                           \
  X(Coherent, "coherent")                                                                     \
  X(Volatile, "volatile")                                                                     \
  X(ReadOnly, "readonly")                                                                     \
  X(Uniform, "uniform") /* All the threads of the block take this branch or loop the same way. */

namespace ptxvk::shader {

enum class Op : uint8_t {
#define PTXVK_ENUMERATOR(op, ...) op,
  PTXVK_OPERATIONS(PTXVK_ENUMERATOR) Count
};

enum class Flag : uint8_t { PTXVK_FLAGS(PTXVK_ENUMERATOR) Count };
#undef PTXVK_ENUMERATOR

using Flags = ir::EnumSet<Flag>;

inline constexpr Flags kDirectedRounding{Flag::TowardZero, Flag::Down, Flag::Up};

enum class OpKind : uint8_t {
  Leaf,    ///< It is in no block, and may be used anywhere in its function.
  Pure,    ///< Its operands alone decide its value.
  Fixed,   ///< It may be dropped if it is unused, but is never merged with its like.
  Reads,   ///< The same, and it must keep its place among effects.
  Writes,  ///< It has an effect.
};

struct OpInfo {
  std::string_view name;
  OpKind kind;
  int operandCount;
};

inline constexpr OpInfo kOps[] = {
#define PTXVK_ROW(op, name, kind, count) {name, OpKind::kind, count},
    PTXVK_OPERATIONS(PTXVK_ROW)
#undef PTXVK_ROW
};

inline constexpr std::string_view kFlagNames[] = {
#define PTXVK_NAME(flag, name) name,
    PTXVK_FLAGS(PTXVK_NAME)
#undef PTXVK_NAME
};

constexpr const OpInfo& infoOf(Op op) { return kOps[static_cast<size_t>(op)]; }
constexpr bool isComparison(Op op) { return op >= Op::Eq && op <= Op::Ge; }

/// The comparison of integers that holds when this one does not.
constexpr Op inverseOf(Op comparison) {
  constexpr Op kInverses[] = {Op::Ne, Op::Eq, Op::Ge, Op::Gt, Op::Le, Op::Lt};
  return kInverses[static_cast<size_t>(comparison) - static_cast<size_t>(Op::Eq)];
}

/// The threads that must run an operation together.
enum class Scope : uint8_t { Thread, Warp, Block };

constexpr Scope scopeOf(Op op) {
  if (op == Op::Barrier || op == Op::BarrierCount) return Scope::Block;
  return op >= Op::Ballot && op <= Op::WarpBarrier ? Scope::Warp : Scope::Thread;
}

}  // namespace ptxvk::shader
