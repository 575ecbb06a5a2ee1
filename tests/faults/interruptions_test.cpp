// A kill, a full disk or a read-only folder leaves each file whole: as it was, or as it should be.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using Files = std::map<std::string, std::string>;

class Interrupted : public Command {
 protected:
  /// Its kernels all store `value`.
  void writeModule(int value) const {
    std::string text = ".version 6.0\n.target sm_30\n";
    for (int i = 0; i < 60; ++i)
      text += fmt::format(
          ".entry k{}(.param .u32 p) {{ .reg .u32 r; ld.param.u32 r, [p]; st.global.u32 [r], {}; "
          "}}\n",
          i, value);
    write("m.ptx", text);
  }

  /// Leaves the old files in out/ and the new module in m.ptx.
  void prepare() {
    writeModule(1);
    ASSERT_EQ(ptxvk("translate m.ptx -o out"), 0) << err;
    before = filesIn("out");
    writeModule(2);
    ASSERT_EQ(ptxvk("translate m.ptx -o wanted --no-cache"), 0) << err;
    wanted = filesIn("wanted");
  }

  /// No file can grow past 1 KiB, which a program cannot tell from a full disk.
  static constexpr const char* kFullDisk = "ulimit -f 2;";

  Files before;
  Files wanted;
};

TEST_F(Interrupted, KillLeavesWholeShadersAndAUsableCache) {
  prepare();
  // Each kill comes a little after the run has replaced another of the files.
  for (const char* kernel : {"k0", "k2", "k3", "k4", "k5"}) {
    shell(fmt::format(
        R"("$PTXVK" translate m.ptx -o out --jobs 4 & until cmp -s out/m/{0}.spv wanted/m/{0}.spv;)"
        "do kill -0 $! || break; done; kill -KILL $!; wait",
        kernel));
    const Files left = filesIn("out");
    for (const auto& [name, old] : before)
      EXPECT_TRUE(left.at(name) == old || left.at(name) == wanted.at(name)) << name;
  }
  ASSERT_EQ(ptxvk("translate m.ptx -o again"), 0) << err;
  EXPECT_TRUE(filesIn("again") == wanted);
}

TEST_F(Interrupted, TheNextWriterRemovesOnlyWhatAKilledOneLeft) {
  const auto temporaries = [&] {
    return std::ranges::count_if(filesIn("out"),
                                 [](const auto& file) { return file.first.ends_with(".tmp"); });
  };
  runtime::OutputFiles pending;
  pending.add(folder / "out/add/alive", "text");
  const pid_t killed = fork();
  if (killed == 0) {
    pending.add(folder / "out/add/killed", "text");
    raise(SIGKILL);
  }
  waitpid(killed, nullptr, 0);
  ASSERT_EQ(temporaries(), 2);
  ASSERT_EQ(ptxvk("translate add.ptx -o out"), 0) << err;
  EXPECT_EQ(temporaries(), 1);
  pending.commit();
  EXPECT_EQ(temporaries(), 0);
}

TEST_F(Interrupted, FullDiskKeepsEarlierShadersAndCacheEntries) {
  prepare();
  const Files cached = filesIn("cache");
  EXPECT_EQ(ptxvk("translate m.ptx -o out", kFullDisk), 2);
  EXPECT_THAT(err, HasSubstr("cannot write out/m/k"));
  EXPECT_TRUE(filesIn("out") == before);
  EXPECT_TRUE(filesIn("cache") == cached);
  EXPECT_EQ(ptxvk("inspect m.ptx >/dev/full"), 2);
}

TEST_F(Interrupted, FullDiskKeepsEarlierReferences) {
  const auto caseOf = [](const char* name, int count) {
    return fmt::format(
        R"({{"name": "{0}", "module": "add.ptx", "buffers": {{"x": {{"type": "f32", "count": {1}}}}},)"
        R"("launches": [{{"kernel": "k", "grid": [1], "block": [1], "args": [{{"buffer": "x"}}]}}],)"
        R"("expect": [{{"buffer": "x", "file": "references/{0}.bin"}}]}})",
        name, count);
  };
  writeSuite(caseOf("a-small", 1) + ',' + caseOf("b-large", 1000));
  write("references/a-small.bin", "old!");
  write("references/b-large.bin", std::string(4000, 'o'));
  before = filesIn("references");
  EXPECT_EQ(ptxvk("record suite.json --force --device reference", kFullDisk), 2);
  EXPECT_THAT(err, HasSubstr("b-large.bin"));
  EXPECT_TRUE(filesIn("references") == before);
}

TEST_F(Interrupted, ReadOnlyCacheIsUsedAndLeftAlone) {
  prepare();
  const Files cached = filesIn("cache");
  // Without its privileges, even root obeys the modes.
  const std::string asUser = geteuid() == 0 ? "setpriv --bounding-set=-all --inh-caps=-all" : "";
  ASSERT_EQ(shell("chmod -R a-w cache"), 0);
  EXPECT_EQ(ptxvk("translate m.ptx -o out", asUser), 0) << err;
  EXPECT_EQ(err, "");
  EXPECT_TRUE(filesIn("out") == wanted);
  EXPECT_TRUE(filesIn("cache") == cached);
  shell("chmod -R u+w cache");
}

TEST_F(Interrupted, EightCommandsShareASmallCacheAndOneOutputFolder) {
  prepare();
  EXPECT_EQ(
      shell(
          R"(for i in 1 2 3 4 5 6 7 8; do PTXVK_CACHE_SIZE=100KiB "$PTXVK" translate m.ptx -o out & all="$all $!"; done;)"
          "for each in $all; do wait $each || exit 1; done"),
      0)
      << err;
  EXPECT_TRUE(filesIn("out") == wanted);
}

}  // namespace
}  // namespace ptxvk::test
