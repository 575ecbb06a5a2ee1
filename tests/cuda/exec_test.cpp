// `ptxvk exec`, the variables that the libraries read, and the page that lists their functions.
#include <gmock/gmock.h>

#include <set>
#include <sstream>

#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;

class Exec : public Command {
 protected:
  int check(const std::string& environment) {
    return ptxvk("exec -- '" PTXVK_CUDA_CHECK "'", environment);
  }
};

TEST_F(Exec, PassesOnArgumentsAndTheExitStatus) {
  EXPECT_EQ(ptxvk(R"(exec -- sh -c 'printf "<%s>" "$@"; exit 42' sh --help '[a,b]' '' -- '$x')"),
            42);
  EXPECT_EQ(out, "<--help><[a,b]><><--><$x>");
}

TEST_F(Exec, PutsItsLibrariesFirst) {
  EXPECT_EQ(ptxvk(R"(exec sh -c 'ls "${LD_LIBRARY_PATH%:/other}"')", "LD_LIBRARY_PATH=/other"), 0);
  for (const char* name : {"libcuda.so.1", "libcudart.so.12", "libcudart.so.13"})
    EXPECT_THAT(out, HasSubstr(name));
}

TEST_F(Exec, NeedsAProgramThatExists) {
  EXPECT_EQ(ptxvk("exec --"), 2);
  EXPECT_EQ(ptxvk("exec -- ./absent"), 2);
  EXPECT_THAT(err, HasSubstr("cannot run ./absent"));
}

TEST_F(Exec, LogsTheChoicesAndTheKernelsToAFile) {
  EXPECT_EQ(check("PTXVK_LOG=log PTXVK_MATH=exact PTXVK_POOL_SIZE=8MiB"), 0) << out << err;
  EXPECT_THAT(read("log"), HasSubstr("with exact math"));
  EXPECT_THAT(read("log"), HasSubstr("loaded 'fetch'"));
  EXPECT_EQ(occurrences(read("log"), "cuGraphCreate"), 1U);
  EXPECT_THAT(err, testing::Not(HasSubstr("ptxvk:")));
}

TEST_F(Exec, LogsAProfileIfAsked) {
  EXPECT_EQ(check("PTXVK_PROFILE=1"), 0) << out << err;
  EXPECT_THAT(
      err, testing::ContainsRegex("compile ms  kernel\n.* [1-9][0-9]* +[0-9.]+ +[0-9.]+  fetch"));
}

TEST_F(Exec, SaysWhyAProgramGetsNoGpu) {
  for (const auto& [setting, reason] :
       {std::pair{"PTXVK_DEVICE=abacus", "no usable device matches 'abacus'"},
        {"PTXVK_MATH=sloppy", "PTXVK_MATH is 'sloppy'"},
        {"PTXVK_POOL_SIZE=1", "PTXVK_POOL_SIZE must be"},
        {"PTXVK_PINNED_SIZE=lots", "PTXVK_PINNED_SIZE is 'lots'"},
        {"VK_DRIVER_FILES=absent.json", "no Vulkan driver"}}) {
    EXPECT_EQ(check(setting), 1);
    EXPECT_THAT(err, HasSubstr(reason));
  }
}

#if !PTXVK_IS_SANITIZED
TEST_F(Exec, TakesASmallerPoolUnderALimitOnAddressSpace) {
  EXPECT_EQ(check("ulimit -v 2500000; PTXVK_LOG=log"), 0) << out << err;
  EXPECT_THAT(read("log"), HasSubstr("room for a pool of only"));
}
#endif

/// The words of a text that start as `prefix` does, without their revisions.
std::set<std::string> functionsIn(std::string text, const std::string& prefix) {
  for (char& c : text) {
    if (std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_') c = ' ';
  }
  std::set<std::string> names;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const size_t start = word.find_first_not_of('_');
    if (start != std::string::npos && word.compare(start, prefix.size(), prefix) == 0 &&
        std::isupper(word[start + prefix.size()]) != 0)
      names.insert(word.substr(0, word.find("_v")));
  }
  return names;
}

TEST(FunctionsPage, ListsWhatTheLibrariesServe) {
  const std::filesystem::path root = PTXVK_SOURCE_FOLDER;
  const std::string page = runtime::readText(root / "docs/cuda-functions.md");
  for (const auto& [library, prefix] : {std::pair{"driver", "cu"}, {"cudart", "cuda"}}) {
    const std::string list = runtime::readText(root / "runtime/cuda" / library / "exports.txt");
    EXPECT_EQ(functionsIn(page, prefix),
              functionsIn(list.substr(0, list.find("# Not served")), prefix));
  }
}

}  // namespace
}  // namespace ptxvk::test
