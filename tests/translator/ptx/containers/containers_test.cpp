#include "translator/ptx/containers/containers.h"

#include <gmock/gmock.h>

#include "tests/support/fat_binary.h"
#include "tests/support/text.h"

namespace ptxvk::test {
namespace {

using containers::findPtx;
using testing::ElementsAre;
using testing::HasSubstr;
using Form = FatEntry::Form;

std::string someText() { return Snippet{"ret;"}.text(); }

TEST(Containers, EachCompressionGivesTheText) {
  for (const Form form : {Form::Plain, Form::Lz4, Form::Zstandard}) {
    const auto contents = findPtx("MZ junk" + fatBinary({{someText(), 75, form}}) + "junk");
    ASSERT_EQ(contents.modules.size(), 1U);
    EXPECT_THAT(contents.modules[0].alternatives, ElementsAre(someText()));
    EXPECT_THAT(contents.problems, ElementsAre());
  }
}

TEST(Containers, ModulesAndTheirTargetsStayApart) {
  const auto contents = findPtx(fatBinary({{"a", 30}, {"code", 30, Form::MachineCode}, {"b", 52}}) +
                                fatBinary({{"code", 20, Form::MachineCode}}) + fatBinary({{"c"}}));
  ASSERT_EQ(contents.modules.size(), 2U);
  EXPECT_THAT(contents.modules[0].alternatives, ElementsAre("a", "b"));
  EXPECT_THAT(contents.modules[1].alternatives, ElementsAre("c"));
  EXPECT_THAT(contents.machineCodeOnly, ElementsAre(20));
}

TEST(Containers, CubinWithNoCodeIsNotAModuleThatLacksPtx) {
  const auto contents = findPtx(fatBinary({{"\177ELF.symtab", 75, Form::MachineCode}}) +
                                fatBinary({{"\177ELF.text.kernel", 80, Form::MachineCode}}));
  EXPECT_THAT(contents.machineCodeOnly, ElementsAre(80));
}

TEST(Containers, PlainStringInAnExecutableIsAModule) {
  const auto contents =
      findPtx(std::string("\177ELF\0", 5) + someText() + '\0' + ".version of something");
  ASSERT_EQ(contents.modules.size(), 1U);
  EXPECT_THAT(contents.modules[0].alternatives, ElementsAre(someText()));
}

TEST(Containers, DamageIsReportedAndSparesTheOtherModules) {
  const auto contents =
      findPtx(fatBinary({{someText(), 75, Form::Zstandard, uint64_t{1} << 40}}) +
              fatBinary({{someText(), 75, Form::Lz4, 5}}) + fatBinary({{"whole"}}));
  EXPECT_THAT(contents.problems, ElementsAre(HasSubstr("past the limit"), HasSubstr("damaged")));
  EXPECT_EQ(contents.modules.size(), 1U);
}

TEST(Containers, NoTruncationPassesForAModule) {
  const std::string whole = fatBinary({{someText(), 75, Form::Lz4}});
  for (size_t size = 20; size < whole.size(); ++size) {
    const auto contents = findPtx(std::string_view(whole).substr(0, size));
    EXPECT_TRUE(contents.modules.empty()) << size;
    EXPECT_THAT(contents.problems, ElementsAre(HasSubstr("cut short"))) << size;
  }
}

}  // namespace
}  // namespace ptxvk::test
