// The data of suites: NumPy's arrays, shapes, generated values and references of higher precision.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstring>

#include "runtime/suite/reals.h"
#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <typename Element>
std::string rawOf(const std::vector<Element>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)};
}

/// As `numpy.save` writes it.
std::string npy(const char* dtype, const char* shape, const std::string& elements,
                const char* isFortran = "False") {
  return fmt::format("{}{:117}\n{}", std::string_view("\x93NUMPY\1\0\x76\0", 10),
                     fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", dtype,
                                 isFortran, shape),
                     elements);
}

class Arrays : public Command {
 protected:
  /// With no launch, so that `x` stays as it was made.
  void writeBuffer(const std::string& buffer, const std::string& expected = R"("note": "")") const {
    writeSuite(fmt::format(R"({{"name": "c", "module": "add.ptx", "buffers": {{"x": {{{}}}}},
                              "launches": [], "expect": [{{"buffer": "x", {}}}]}})",
                           buffer, expected));
  }

  int onReference(const std::string& command) {
    return ptxvk(command + " suite.json --device reference");
  }

  template <typename Element>
  std::vector<Element> made(const std::string& buffer) {
    writeBuffer(buffer);
    EXPECT_EQ(onReference("run -o out"), 0) << err;
    const std::string bytes = read("out/c/x.bin");
    std::vector<Element> elements(bytes.size() / sizeof(Element));
    std::memcpy(elements.data(), bytes.data(), bytes.size());
    return elements;
  }

  std::string refusalOf(const std::string& buffer) {
    writeBuffer(buffer);
    EXPECT_EQ(onReference("run -o out"), 2) << buffer;
    return err;
  }
};

TEST_F(Arrays, KeepTheirShapeInAnyOrderOfElementsAndBytes) {
  const std::string plain = npy("<u2", "2, 1, 3,", rawOf<uint16_t>({1, 2, 3, 4, 5, 6}));
  writeBuffer(R"("file": "x.npy")");
  for (const std::string& saved :
       {plain, npy("<u2", "2, 1, 3", rawOf<uint16_t>({1, 4, 2, 5, 3, 6}), "True"),
        npy(">u2", "2, 1, 3", rawOf<uint16_t>({256, 1024, 512, 1280, 768, 1536}), "True")}) {
    write("x.npy", saved);
    EXPECT_EQ(onReference("run -o out --npy"), 0) << err;
    EXPECT_EQ(read("out/c/x.npy"), plain);
  }
  write("x.npy", npy("<c8", "1,", "12345678"));
  EXPECT_THAT(refusalOf(R"("file": "x.npy")"), HasSubstr(R"(has the dtype "<c8")"));
  write("x.npy", npy("<f4", "3,", "12345678"));
  EXPECT_THAT(refusalOf(R"("file": "x.npy")"), HasSubstr("x.npy"));
}

TEST_F(Arrays, GiveTheirIndicesToMessagesAndTheirRowsToTheMap) {
  write("y.npy", npy("<f4", "2, 3", rawOf<float>({0, 1, 2, 3, 4, 7})));
  for (const auto& [buffer, expected] :
       {std::pair{R"("shape": [2, 3])", R"("values": [0, 1, 2, 3, 4, 7])"},
        {R"("count": 6)", R"("file": "y.npy")"}}) {
    writeBuffer(fmt::format(R"("type": "f32", "range": {{}}, {})", buffer), expected);
    EXPECT_EQ(onReference("compare --report report.html"), 1) << err;
    EXPECT_THAT(out, HasSubstr("[1, 2] is 5 "));
    EXPECT_THAT(out, HasSubstr("absolute 2 at [1, 2]"));
    EXPECT_THAT(read("report.html"), HasSubstr("viewBox='0 0 3 2'"));
    EXPECT_THAT(read("report.html"), HasSubstr("d='M2 1h1v1h-1z'"));
  }
  EXPECT_THAT(refusalOf(R"("type": "f32", "count": 5, "shape": [2, 3])"),
              HasSubstr("gives 6 elements, and must give 5"));
}

// The random values are those of NumPy 2.4's RandomState(7).
TEST_F(Arrays, AreGeneratedAsNumpyWould) {
  EXPECT_THAT(made<int32_t>(R"("type": "s32", "count": 3, "range": {"start": 2, "step": -3})"),
              ElementsAre(2, -1, -4));
  EXPECT_THAT(
      made<double>(R"("type": "f64", "count": 3, "uniform": {"low": -1, "high": 3, "seed": 7})"),
      ElementsAre(-0.6947668425041713, 2.1196751689604585, 0.753636925763574));
  EXPECT_THAT(
      made<float>(
          R"("type": "f32", "count": 3, "normal": {"mean": 10, "deviation": 2, "seed": 7})"),
      ElementsAre(13.381051407600712F, 9.068125258918334F, 10.065640327357169F));
  EXPECT_THAT(
      made<int16_t>(R"("type": "s16", "count": 4, "uniform": {"low": -5, "high": 5, "seed": 7})"),
      ElementsAre(-5, 2, -1, 2));
  EXPECT_THAT(refusalOf(R"("type": "u8", "count": 257, "range": {})"), HasSubstr("reaches 256"));
  EXPECT_THAT(refusalOf(R"("type": "f32", "count": 1, "normal": {})"), HasSubstr("seed"));
  EXPECT_THAT(refusalOf(R"("type": "f32", "count": 1, "range": {}, "fill": 0)"),
              HasSubstr("only one of"));
}

TEST_F(Arrays, HoldNanAndInfinityWithOrWithoutQuotes) {
  const std::string values = R"("note": "a \" NaN", /* " */
      "values": [NaN, "nan", Infinity, "-inf", -Infinity, 1.5])";
  EXPECT_THAT(made<uint32_t>(R"("type": "f32", )" + values),
              ElementsAre(0x7fc00000, 0x7fc00000, 0x7f800000, 0xff800000, 0xff800000, 0x3fc00000));
  EXPECT_THAT(made<uint16_t>(R"("type": "f16", )" + values),
              ElementsAre(0x7e00, 0x7e00, 0x7c00, 0xfc00, 0xfc00, 0x3e00));
  EXPECT_THAT(made<uint16_t>(R"("type": "bf16", )" + values),
              ElementsAre(0x7fc0, 0x7fc0, 0x7f80, 0xff80, 0xff80, 0x3fc0));
  EXPECT_THAT(refusalOf(R"("type": "s32", "values": [NaN])"), HasSubstr("not a value of type s32"));
  EXPECT_THAT(refusalOf(R"("type": "f32", "values": [1e39])"),
              HasSubstr("not a value of type f32"));
}

TEST_F(Arrays, OfHigherPrecisionGiveErrorsInFractionsOfAnUlp) {
  const std::string buffer = R"("type": "f32", "values": [1, 1, "inf", NaN])";
  write("y.npy", npy("<f8", "4,", rawOf<double>({1, 1 + 0x1p-25, 1e300, NAN})));
  writeBuffer(buffer, R"("file": "y.npy")");
  EXPECT_EQ(onReference("compare"), 0) << out << err;
  EXPECT_THAT(out, HasSubstr("all 4 elements are correctly rounded"));
  EXPECT_THAT(out, HasSubstr("0.250 ULP at [1]"));

  // Below 1 the floats are twice as dense, and the reference decides how large an ULP is.
  writeBuffer(buffer, fmt::format(R"("type": "f64", "values": [{}, 1, "inf", NaN])", 1 - 0x3p-26));
  EXPECT_EQ(onReference("compare --ulp 0.7"), 1);
  EXPECT_THAT(out, HasSubstr("0.750 ULP at [0]"));
  EXPECT_EQ(onReference("compare --ulp 0.75"), 0) << out << err;
  EXPECT_EQ(onReference("record --force"), 2);

  write("y.npy", npy("<f4", "1,", rawOf<float>({1 + 0x1p-13})));
  writeBuffer(R"("type": "f16", "values": [1])", R"("file": "y.npy")");
  EXPECT_EQ(onReference("compare"), 0) << out << err;
  EXPECT_THAT(out, HasSubstr("0.125 ULP at [0]"));
}

TEST(Reals, RoundEveryMidpointToEven) {
  using runtime::suite::realValue;
  using runtime::suite::roundedBits;
  for (const auto& [type, infinity] :
       {std::pair{ir::Type::F16, 0x7c00U}, {ir::Type::BF16, 0x7f80U}}) {
    for (uint64_t bits = 0; bits < infinity; ++bits) {
      const double value = realValue(bits, type);
      const double middle = value + runtime::suite::spacingAt(value, type) / 2;
      ASSERT_EQ(roundedBits(-value, type), bits | 0x8000);
      ASSERT_EQ(roundedBits(std::nextafter(middle, 0), type), bits);
      ASSERT_EQ(roundedBits(middle, type), bits + bits % 2);
    }
  }
}

}  // namespace
}  // namespace ptxvk::test
