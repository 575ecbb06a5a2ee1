// Two versions of a kernel, and what `compare` says in terms of the kernel's source.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kScale4 = "_Z5scaleILi4EEvPf";
constexpr const char* kScale8 = "_Z5scaleILi8EEvPf";

class Versions : public Command {
 protected:
  /// It changes %f, which is its thread's element of `x`. Its statements are on line 3 of it.
  static std::string kernel(const std::string& symbol, const std::string& statements) {
    return fmt::format(
        ".entry {}(.param .u64 x) {{ .reg .u64 %a, %b; .reg .u32 %r; .reg .f32 %f, %g;\n"
        "ld.param.u64 %a, [x]; mov.u32 %r, %tid.x; mad.wide.u32 %b, %r, 4, %a; "
        "ld.global.f32 %f, [%b];\n{}\nst.global.f32 [%b], %f; }}\n",
        symbol, statements);
  }

  void writeModule(const std::string& name, const std::string& kernels) const {
    write(name, ".version 8.0\n.target sm_75\n.address_size 64\n" + kernels);
  }

  void writeLaunches(const std::vector<std::string>& kernels) const {
    std::string launches;
    for (const std::string& name : kernels) {
      launches += fmt::format(
          R"({}{{"kernel": "{}", "grid": [1], "block": [64], "args": [{{"buffer": "x"}}]}})",
          launches.empty() ? "" : ",", name);
    }
    writeSuite(R"({"name": "c", "module": "new.ptx", "expect": [], "launches": [)" + launches +
               R"(], "buffers": {"x": {"type": "f32", "shape": [8, 8], "range": {"start": 1}}}})");
  }
};

TEST_F(Versions, OfAModuleAreComparedWithOneSuite) {
  writeModule("new.ptx", ".global .u32 added;\n" + kernel(kScale4, "div.rn.f32 %f, %f, 3.0;"));
  // Its parameter was of another type, so its symbol differs.
  writeModule("old.ptx", kernel("_Z5scaleILi4EEvPv", "mul.rn.f32 %f, %f, 0f3eaaaaab;"));
  writeLaunches({"scale"});
  EXPECT_EQ(ptxvk("compare suite.json --against-module new.ptx"), 0) << out << err;
  for (const std::string devices : {"", "--device reference", "--math exact --against reference"}) {
    EXPECT_EQ(ptxvk("compare suite.json --against-module old.ptx " + devices), 1) << err;
    EXPECT_THAT(out, HasSubstr("scale<4> (launch 1): x: "));
    EXPECT_THAT(out, HasSubstr("[0, 4] is 1.6666666 (0x3fd55555), expected 1.6666667"));
  }
  EXPECT_EQ(ptxvk("compare suite.json --against-module old.ptx --ulp 1"), 0) << out << err;
  EXPECT_EQ(ptxvk("compare suite.json --against-module old.ptx --trace"), 2);
  EXPECT_EQ(ptxvk("compare suite.json --against-module missing.ptx"), 2);
}

TEST_F(Versions, InOneModuleAreChosenByTheirCppNames) {
  writeModule("new.ptx", kernel(kScale4, "mul.f32 %f, %f, 4.0;") +
                             kernel(kScale8, "mul.f32 %f, %f, 8.0;") + kernel("idle", ""));
  const std::string compare = "compare suite.json --device reference --against-kernel ";
  writeLaunches({"scale<4>"});
  EXPECT_EQ(ptxvk(compare + "'scale<8>'"), 1) << err;
  EXPECT_THAT(out, HasSubstr("[0, 0] is 4 (0x40800000), expected 8"));
  EXPECT_EQ(ptxvk(compare + "scale"), 2);
  EXPECT_THAT(err, HasSubstr("choose one of 'scale<4>', 'scale<8>'"));

  writeLaunches({"idle", "scale<4>"});
  EXPECT_EQ(ptxvk(compare + "'scale<8>'"), 2);
  EXPECT_EQ(ptxvk(compare + "'scale=scale<8>' --report report.html"), 1) << err;
  const std::string page = read("report.html");
  EXPECT_THAT(page,
              HasSubstr("<th>Where\n<tr><td>scale&#60;4&#62;<td class=failed>failed<td>1<td>64"
                        "<td>8388608<td>256<td>0.5<td><a href='#case-c'>c</a>: x[0, 0]\n"
                        "<tr><td>idle<td class=passed>"));
  EXPECT_LT(page.find("<th>Kernel"), page.find("<th>Case<"));
}

TEST_F(Versions, MayDifferOnlyInTheirMath) {
  // Only `exact` promises a rounding towards zero.
  writeModule("new.ptx", kernel("k",
                                "div.rz.f32 %f, %f, 3.0; mul.f32 %f, %f, 0f00000100;"
                                "sqrt.rz.f32 %f, %f;"));
  writeLaunches({"k"});
  EXPECT_EQ(ptxvk("compare suite.json --math exact --against-math exact"), 0) << out << err;
  EXPECT_EQ(ptxvk("compare suite.json --math exact --against-math fast --json"), 1) << out << err;
  EXPECT_THAT(out, HasSubstr("with fast math"));
  EXPECT_EQ(ptxvk("compare suite.json --device reference --against-math fast"), 2);
}

TEST_F(Versions, ReportShowsTheTracedLineInThreeLanguages) {
  const auto traceWith = [&](const std::string& source) {
    writeModule("new.ptx", kernel("k", ".loc 1 2 0\nmov.u32 %r, %clock;\ncvt.rn.f32.u32 %f, %r;") +
                               ".file 1 \"/moved/away/" + source + "\"\n");
    write(source, "// first\nx[i] = clock() < 1;\n");
    EXPECT_EQ(ptxvk("compare suite.json --trace --report report.html"), 1) << err;
    return read("report.html");
  };
  writeLaunches({"k"});
  const std::string page = traceWith("k.cu");
  EXPECT_THAT(page, HasSubstr("<mark>    7 mov.u32 %r, %clock;</mark>\n    8 cvt"));
  EXPECT_THAT(page, ContainsRegex("// ptx:[789]\n<mark>[^\n]*[Cc]lock"));
  EXPECT_THAT(page, HasSubstr("    1 // first\n<mark>    2 x[i] = clock() &#60; 1;</mark>"));
  EXPECT_THAT(traceWith("private.key"), Not(HasSubstr("// first")));
}

TEST_F(Versions, FindingsNameTheBufferAndTheCudaLine) {
  const std::string files = ".file 1 \"k.cu\"\n.file 2 \"util.h\"\n";
  writeLaunches({"k"});
  writeModule("new.ptx", kernel("k",
                                ".loc 1 12 3\n.loc 2 40 1, function_name $L, inlined_at 1 12 3\n"
                                "ld.global.f32 %g, [%a+40000];") +
                             files);
  EXPECT_EQ(ptxvk("run suite.json --device reference -o out"), 1);
  EXPECT_THAT(err, HasSubstr("new.ptx:8 (util.h:40, inlined at k.cu:12): thread (0,0,0)"));
  EXPECT_THAT(err, HasSubstr("out of range (byte 40000 of the buffer 'x', which has 256 bytes)"));

  writeModule("new.ptx", kernel("k",
                                ".shared .f32 _ZZ1kPfE4tile[2];\n.loc 1 5 0\n"
                                "st.shared.f32 [_ZZ1kPfE4tile+4], 1.0;\n.loc 1 6 0\n"
                                "ld.shared.f32 %g, [_ZZ1kPfE4tile+4];") +
                             files);
  EXPECT_EQ(ptxvk("run suite.json --device reference -o out"), 0) << err;
  EXPECT_THAT(
      err, ContainsRegex(R"(k.cu:6.*byte 4 of the shared variable 'tile'.* on line 8 \(k.cu:5\))"));
}

}  // namespace
}  // namespace ptxvk::test
