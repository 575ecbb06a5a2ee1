// Getting a suite without writing one: `init`, `record` and NumPy's files.
#include <gmock/gmock.h>

#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

TEST_F(Command, RecordStoresAReferenceAndReplacesOneOnlyByForce) {
  writeSuite(addCase("new", R"("ulp": 0)") + "," + addCase("old", R"("file": "old.bin")"));
  write("old.bin", "keep");
  const std::string before = read("suite.json");
  EXPECT_EQ(ptxvk("record suite.json --device reference"), 2);
  EXPECT_THAT(err, HasSubstr("--force"));
  EXPECT_EQ(read("old.bin"), "keep");
  EXPECT_EQ(read("suite.json"), before);

  EXPECT_EQ(ptxvk("record suite.json --device reference --force"), 0) << err;
  EXPECT_EQ(read("old.bin"), "\0\0\0\x40"s);
  EXPECT_EQ(read("suite.references/new/x.bin"), "\0\0\0\x40"s);
  EXPECT_EQ(ptxvk("compare suite.json"), 0) << err;
  EXPECT_EQ(ptxvk("record suite.json"), 0) << err;
  EXPECT_THAT(out, HasSubstr("stored 0 new"));
}

TEST_F(Command, RecordNeverOverwritesAnInput) {
  writeSuite(addCase("c", R"("file": "add.ptx")"));
  const std::string module = read("add.ptx");
  EXPECT_EQ(ptxvk("record suite.json --device reference --force"), 2);
  EXPECT_EQ(read("add.ptx"), module);
}

TEST_F(Command, StarterSuiteIsRecordedAndComparedAsItIs) {
  EXPECT_EQ(ptxvk("init add.ptx -o suites/add.json"), 0) << err;
  EXPECT_THAT(read("suites/add.json"), HasSubstr(R"("type": "f32")"));
  EXPECT_EQ(ptxvk("init add.ptx -o suites/add.json"), 2);
  EXPECT_EQ(ptxvk("record suites/add.json --device reference"), 0) << err;
  EXPECT_EQ(read("suites/add.references/000001-k/arg0.bin").substr(4, 4), "\0\0\0\x40"s);
}

}  // namespace
}  // namespace ptxvk::test
