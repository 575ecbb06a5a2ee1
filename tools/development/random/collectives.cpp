// Warp operations and barriers.

#include <fmt/format.h>

#include "tools/development/random/statements.h"

namespace ptxvk::random {
namespace {

bool namesMembers(const Writer& writer) { return writer.architecture >= 70; }

/// `name`, then `.sync` and the mask where the architecture has them.
std::string spell(const Writer& writer, std::string_view name, std::string_view rest,
                  const std::string& members) {
  return namesMembers(writer) ? fmt::format("{}.sync.{}, {};", name, rest, members)
                              : fmt::format("{}.{};", name, rest);
}

/// A lane that takes no part gives an undefined value, which must be dropped.
std::string carefulShuffle(Writer& writer, const std::string& members) {
  const uint32_t flipped = writer.below(32);
  const bool isButterfly = writer.chance(50);
  return fmt::format(
      "{}{}{}shr.u32 %high, %high, %other; and.b32 %high, %high, 1; setp.ne.u32 &pred, %high, 0; "
      "@&pred mov.b32 =b32, &b32;",
      isButterfly ? fmt::format("mov.u32 %other, %laneid; xor.b32 %other, %other, {};", flipped)
                  : "and.b32 %other, ^b32, 31;",
      "setp.eq.u32 &pred, %other, %other;" + ballot(writer, "%high", "&pred", members),
      spell(writer, "shfl",
            isButterfly ? fmt::format("bfly.b32 &b32, ^b32, {}, 31", flipped)
                        : "idx.b32 &b32, ^b32, %other, 31",
            members));
}

}  // namespace

std::string ballot(const Writer& writer, const std::string& result, const std::string& predicate,
                   const std::string& members) {
  return spell(writer, "vote", fmt::format("ballot.b32 {}, {}", result, predicate), members);
}

Statement warpStatement(Writer& writer, const std::string& members, bool isWhole) {
  switch (writer.below(namesMembers(writer) ? 7 : 4)) {
    case 0:
      return writer.statement(
          spell(writer, "vote", "<all|any|uni>.pred =pred, <!|>^pred", members));
    case 1: return writer.statement(ballot(writer, "=b32", "<!|>^pred", members));
    case 4:
      return writer.statement(
          fmt::format("match.<any.sync.$T =b32|all.sync.$T =b32>, ^T, {};", members),
          writer.pickType("b32 b64"));
    case 5:
      if (writer.architecture < 80)
        return writer.statement(fmt::format("bar.warp.sync {};", members));
      return writer.statement(fmt::format(
          "redux.sync.<add.u32|min.s32|max.u32|and.b32|or.b32|xor.b32> =b32, ^b32, {};", members));
    default: break;
  }
  if (!isWhole) return writer.statement(carefulShuffle(writer, members));
  const std::string_view mode = writer.pick(std::array{"up", "down", "bfly", "idx"});
  const uint32_t width = 32U >> writer.below(3);
  const uint32_t control = (32 - width) << 8 | (mode == "up" ? 0 : 31);
  const std::string rest = fmt::format("{}.b32 =b32{}, ^b32, <#32|#4|^b32>, {}", mode,
                                       writer.chance(30) ? "|=pred" : "", control);
  return writer.statement(spell(writer, "shfl", rest, members));
}

Statement barrierStatement(Writer& writer, uint32_t threads, bool isInKernel) {
  if (!isInKernel || writer.chance(30))
    return writer.statement(
        "<bar.sync #2|bar.red.popc.u32 =u32, 2, ^pred|bar.red.and.pred =pred, 2, "
        "^pred|bar.red.or.pred =pred, 2, !^pred>;");
  // Another thread's slice may be read between two barriers.
  return writer.statement(
      fmt::format("add.u32 &u32, %thread, <1|#64>; rem.u32 &u32, &u32, {}; cvt.$P.u32 %offset, "
                  "&u32; sub.$P %at, %shared, %mine;"
                  "mad.lo.$P %at, %offset, {}, %at; bar.sync 0; ld.shared.u32 =u32, "
                  "[%at+<0|4|8|12>]; bar.sync 0;",
                  threads, kSliceBytes));
}

}  // namespace ptxvk::random
