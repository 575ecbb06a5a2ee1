// Threads that wait for each other.

#include <fmt/format.h>

#include "tools/development/random/statements.h"

namespace ptxvk::random {

// The lock is the lowest bit of the last counter, and the rest of that is what it guards. Before
// sm_70 the lanes of a warp cannot wait for each other, so only the first takes it.
Statement lockStatement(Writer& writer, const std::string& label) {
  const std::string take =
      "atom.global.or.b32 &b32, [%data+28], 1; and.b32 &b32, &b32, 1; setp.ne.u32 &pred, &b32, 0;";
  const std::string update =
      "membar.gl; ld.volatile.global.u32 %high, [%data+28]; mad.lo.u32 %high, ^u32, 2, %high; "
      "sub.u32 %high, %high, 1; st.volatile.global.u32 [%data+28], %high;";
  std::string text;
  if (writer.architecture < 70 || writer.chance(20))
    text =
        fmt::format("mov.u32 &u32, %laneid; setp.ne.u32 &pred, &u32, 0; @&pred bra {}_end;", label);
  text += fmt::format("{}:\n{}", label, take);
  text += writer.chance(50)
              ? fmt::format("@&pred bra {};{}", label, update)
              : fmt::format("@&pred bra {0}_test;{1}{0}_test:\n@&pred bra {0};", label, update);
  return writer.statement(fmt::format("{}{}_end:\n", text, label));
}

// A thread waits for a letter from a later one, which may itself wait for the next.
Statement flagStatement(Writer& writer, uint32_t threads, const std::string& label) {
  const uint32_t distance = writer.architecture < 70 ? 32 : writer.pick(std::array{1U, 7U, 32U});
  return writer.statement(
      fmt::format("mov.u32 %other, mail; mad.lo.u32 %other, %thread, 4, %other; bar.sync 0; "
                  "st.volatile.shared.u32 [%other], 0; bar.sync 0; mov.u32 %high, 0; "
                  "setp.ge.u32 &pred, %thread, {1}; @&pred bra {0}_end; {0}:\n"
                  "ld.volatile.shared.u32 %high, [%other+{2}]; setp.eq.u32 &pred, %high, 0; @&pred "
                  "bra {0}; {0}_end:\n"
                  "mad.lo.u32 %high, %high, 3, ^u32; or.b32 %high, %high, 1; "
                  "st.volatile.shared.u32 [%other], %high; "
                  "mov.b32 =b32, %high;",
                  label, threads - std::min(threads, distance), 4 * distance));
}

std::string meetingPattern(Writer& writer, const std::string& members, bool isWhole) {
  std::vector<std::string_view> choices{"vote.sync.ballot.b32 =b32, ^pred",
                                        "vote.sync.any.pred =pred, !^pred",
                                        "match.any.sync.b32 =b32, ^b32"};
  if (writer.architecture >= 80) choices.emplace_back("redux.sync.add.u32 =b32, ^b32");
  if (isWhole)
    choices.insert(choices.end(), {"shfl.sync.idx.b32 =b32, ^b32, ^b32, 31",
                                   "shfl.sync.bfly.b32 =b32|=pred, ^b32, #32, 31"});
  return fmt::format("{}, {};", writer.pick(choices), members);
}

}  // namespace ptxvk::random
