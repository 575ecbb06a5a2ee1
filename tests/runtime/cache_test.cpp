#include "runtime/compile/cache.h"

#include <gmock/gmock.h>
#include <sys/wait.h>

#include "runtime/compile/program.h"
#include "runtime/files/output_files.h"
#include "tests/support/text.h"
#include "translator/abi/manifest_json.h"

namespace ptxvk::test {
namespace {

namespace fs = std::filesystem;
using runtime::Cache;

TEST(Cache, DamagedEntryIsAbsentAndIsRebuilt) {
  const Cache cache(scratchFolder(), 1 << 20);
  cache.store("key", "value");
  ASSERT_EQ(cache.load("key"), "value");
  const fs::path entry = *fs::directory_iterator(cache.folder());
  const std::string whole = runtime::readText(entry);
  for (const std::string& damaged :
       {std::string(), whole.substr(0, whole.size() - 1), whole + "x"}) {
    runtime::writeFile(entry, damaged);
    EXPECT_EQ(cache.load("key"), std::nullopt);
    cache.store("key", "value");
    EXPECT_EQ(cache.load("key"), "value");
  }
}

TEST(Cache, StaysWithinItsLimitAndSparesOtherFiles) {
  const Cache cache(scratchFolder(), 100000);
  runtime::writeFile(cache.folder() / "notes.txt", "mine");
  for (int i = 0; i < 200; ++i) {
    cache.store(std::to_string(i), std::string(3000, 'x'));
    ASSERT_LE(cache.usage().bytes, cache.limitBytes());
  }
  EXPECT_TRUE(cache.load("199"));
  EXPECT_FALSE(cache.load("0"));
  cache.trimTo(0);
  EXPECT_EQ(cache.usage().entries, 0U);
  EXPECT_EQ(runtime::readText(cache.folder() / "notes.txt"), "mine");
}

TEST(Cache, FolderThatCannotBeWrittenIsNoError) {
  const fs::path file = scratchFolder() / "file";
  runtime::writeFile(file, "");
  const Cache cache(file / "below", 1 << 20);
  cache.store("key", "value");
  EXPECT_EQ(cache.load("key"), std::nullopt);
}

TEST(Cache, EightProcessesNeverSeeHalfAnEntry) {
  const Cache cache(scratchFolder(), 1 << 20);
  for (char process = 0; process < 8; ++process) {
    if (fork() != 0) continue;
    bool isWhole = true;
    for (int i = 0; i < 300; ++i) {
      const std::string key = std::to_string(i % 7);
      cache.store(key, std::string(200000, process));
      const std::string value = cache.load(key).value_or(std::string(200000, process));
      isWhole &= value == std::string(200000, value[0]);
    }
    _exit(isWhole ? 0 : 1);
  }
  for (int status = 0; wait(&status) > 0;) EXPECT_EQ(status, 0);
}

TEST(Cache, GivesBackTheWholeKernel) {
  const Cache cache(scratchFolder(), 1 << 24);
  const runtime::Program program(
      {"k.ptx",
       Snippet{"shfl.sync.idx.b32 %r1, %r1, 0, 31, -1; sust.b.1d.b32.trap [s, {%r1}], {%r1};",
               ".global .surfref s;"}
           .text()});
  Diagnostics diagnostics;
  const auto compile = [&](std::string_view target) {
    return *program.compile("k", *profileNamed(target), {MathMode::Exact}, cache, diagnostics);
  };
  const runtime::CompiledKernel fresh = compile("amd");
  const runtime::CompiledKernel stored = compile("amd");
  EXPECT_EQ(cache.usage().entries, 1U);
  EXPECT_EQ(stored.glsl, fresh.glsl);
  EXPECT_EQ(stored.spirv, fresh.spirv);
  EXPECT_EQ(toJson(stored.manifest), toJson(fresh.manifest));
  EXPECT_NE(compile("amd-wave64").glsl, fresh.glsl);
}

TEST(Program, FindsKernelNamesOutsideCommentsWithoutAParse) {
  const runtime::Program program({"k.ptx",
                                  ".version 6.0\n.target sm_30\n// .entry no()\n.entry\na() { "
                                  "oops; }\n/*\n.entry nor() */ .entry b() {}"});
  EXPECT_THAT(program.declaredKernels(), testing::ElementsAre("a", "b"));
}

}  // namespace
}  // namespace ptxvk::test
