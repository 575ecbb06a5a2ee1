#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "translator/ptx/ir/enum_set.h"

// Every suffix of an instruction that is not a type, in the order that PTX writes them.
// clang-format off
#define PTXVK_MODIFIERS(X)                                                                         \
  X(Proxy, "proxy") X(Alias, "alias") X(LaunchDependents, "launch_dependents") X(Wait, "wait")     \
  X(Fractional, "fractional") X(Range, "range") X(Converted, "cvt") X(Init, "init")                \
  X(Invalidate, "inval") X(ArriveDrop, "arrive_drop") X(TestWait, "test_wait")                     \
  X(TryWait, "try_wait") X(Parity, "parity") X(PendingCount, "pending_count")                      \
  X(Async, "async") X(CommitGroup, "commit_group") X(WaitGroup, "wait_group")                      \
  X(WaitAll, "wait_all") X(Load, "load") X(Store, "store") X(Mma, "mma") X(Pack, "pack")           \
  X(Warp, "warp") X(Red, "red") X(To, "to") X(Uni, "uni") X(ChannelR, "r") X(ChannelG, "g")        \
  X(B, "b") X(ChannelA, "a") X(C, "c") X(D, "d") X(Formatted, "p") X(Left, "l") X(Sync, "sync")    \
  X(MemoryBarrier, "mbarrier") X(Arrive, "arrive") X(NoComplete, "noComplete")                     \
  X(NoIncrement, "noinc") X(CachePolicy, "L2::cache_hint")                                         \
  X(All, "all") X(Any, "any") X(Base, "base") X(Level, "level")                                    \
  X(Grad, "grad") X(ArraySize, "array_size") X(LevelCount, "num_mipmap_levels")                    \
  X(ForceUnnormalized, "force_unnormalized_coords")                                                \
  X(Weak, "weak") X(Volatile, "volatile") X(Relaxed, "relaxed") X(Acquire, "acquire")              \
  X(Release, "release") X(AcqRel, "acq_rel") X(Sc, "sc") X(Cta, "cta") X(Gl, "gl") X(Gpu, "gpu")   \
  X(Sys, "sys") X(Global, "global") X(Const, "const") X(Shared, "shared") X(Local, "local")        \
  X(Param, "param") X(Ca, "ca") X(Cg, "cg") X(Cs, "cs") X(Lu, "lu") X(Cv, "cv") X(Wb, "wb")        \
  X(Wt, "wt") X(Nc, "nc") X(L1, "L1") X(L2, "L2") X(Eq, "eq") X(Ne, "ne") X(Lt, "lt") X(Le, "le")  \
  X(Gt, "gt") X(Ge, "ge") X(Lo, "lo") X(Ls, "ls") X(Hi, "hi") X(Hs, "hs") X(Wide, "wide")          \
  X(Equ, "equ") X(Neu, "neu") X(Ltu, "ltu") X(Leu, "leu") X(Gtu, "gtu") X(Geu, "geu")              \
  X(Num, "num") X(Nan, "nan") X(And, "and") X(Or, "or") X(Xor, "xor") X(Popc, "popc")              \
  X(Cas, "cas") X(Exch, "exch") X(Add, "add") X(Inc, "inc") X(Dec, "dec") X(Min, "min")            \
  X(Max, "max") X(Aligned, "aligned") X(Row, "row") X(Col, "col") X(RowCol, "row.col")             \
  X(RowRow, "row.row") X(ColRow, "col.row") X(ColCol, "col.col") X(M8N8, "m8n8")                   \
  X(M8N8K4, "m8n8k4") X(M8N8K16, "m8n8k16") X(M8N8K32, "m8n8k32") X(M8N8K128, "m8n8k128")          \
  X(M16N8K4, "m16n8k4") X(M16N8K8, "m16n8k8") X(M16N8K16, "m16n8k16") X(M16N8K32, "m16n8k32")      \
  X(M16N8K64, "m16n8k64") X(M16N8K128, "m16n8k128") X(M16N8K256, "m16n8k256")                      \
  X(M16N16K8, "m16n16k8") X(M16N16K16, "m16n16k16") X(M32N8K16, "m32n8k16")                        \
  X(M8N32K16, "m8n32k16") X(X1, "x1") X(X2, "x2") X(X4, "x4") X(Trans, "trans") X(Up, "up")        \
  X(Down, "down") X(Bfly, "bfly") X(Idx, "idx") X(Ballot, "ballot") X(Carry, "cc") X(Po, "po")     \
  X(Shr7, "shr7") X(Shr15, "shr15") X(NoFtz, "noftz") X(Rna, "rna") X(Rn, "rn") X(Rz, "rz")        \
  X(Rm, "rm") X(Rp, "rp") X(Rni, "rni") X(Rzi, "rzi") X(Rmi, "rmi") X(Rpi, "rpi")                  \
  X(Approx, "approx") X(Full, "full") X(Ftz, "ftz") X(Sat, "sat") X(SatFinite, "satfinite")        \
  X(Relu, "relu") X(KeepNan, "NaN") X(XorSign, "xorsign") X(Abs, "abs")                            \
  X(ShiftAmount, "shiftamt") X(Finite, "finite") X(Infinite, "infinite") X(Number, "number")       \
  X(NotANumber, "notanumber") X(Normal, "normal") X(Subnormal, "subnormal") X(F4e, "f4e")          \
  X(B4e, "b4e") X(Rc8, "rc8") X(Ecl, "ecl") X(Ecr, "ecr") X(Rc16, "rc16") X(Width, "width")        \
  X(Height, "height") X(Depth, "depth") X(NormalizedCoords, "normalized_coords")                   \
  X(FilterMode, "filter_mode") X(AddressMode0, "addr_mode_0") X(AddressMode1, "addr_mode_1")       \
  X(AddressMode2, "addr_mode_2") X(Dim1, "1d") X(Dim2, "2d") X(Dim3, "3d") X(Layered1, "a1d")      \
  X(Layered2, "a2d") X(Cube, "cube") X(LayeredCube, "acube") X(V2, "v2")                           \
  X(V4, "v4") X(V8, "v8") X(Trap, "trap") X(Clamp, "clamp") X(Zero, "zero") X(Wrap, "wrap")
// clang-format on

namespace ptxvk::ir {

enum class Modifier : uint8_t {
#define PTXVK_ENUMERATOR(name, spelling) name,
  PTXVK_MODIFIERS(PTXVK_ENUMERATOR)
#undef PTXVK_ENUMERATOR
      Count
};

using ModifierSet = EnumSet<Modifier>;

std::string_view nameOf(Modifier modifier);
std::optional<Modifier> modifierNamed(std::string_view name);

/// Whether a suffix only tunes NVIDIA's caches, as `L1::evict_last` does, and changes no result.
bool isCacheHint(std::string_view name);

enum class Space : uint8_t { Generic, Global, Const, Shared, Local, Param, Count };

using SpaceSet = EnumSet<Space>;

inline constexpr ModifierSet kSpaceModifiers{Modifier::Global, Modifier::Const, Modifier::Shared,
                                             Modifier::Local, Modifier::Param};

/// The modifier that names a space other than the generic one.
Modifier modifierOf(Space space);
Space spaceOf(const ModifierSet& modifiers);
std::string_view nameOf(Space space);

}  // namespace ptxvk::ir
