// Whatever a case does to the driver, it fails alone and under its own name.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/faults/faulty_layer.h"
#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class BadCase : public Command {
 protected:
  /// Runs and compares it between two good ones.
  void expectToFailAlone(const std::string& bad, const std::string& cause,
                         const std::string& flags = "") {
    const std::string layer = "VK_ADD_LAYER_PATH='" PTXVK_LAYER_FOLDER
                              "':$VK_ADD_LAYER_PATH VK_INSTANCE_LAYERS=VK_LAYER_PTXVK_faulty";
    writeSuite(addCase("before", kTwo) + ',' + bad + ',' + addCase("after", kTwo));
    write("out/bad/x.bin", "stale");
    EXPECT_EQ(ptxvk("run suite.json --out out " + flags, layer), 1);
    EXPECT_THAT(err, ContainsRegex("bad: [^\n]*" + cause));
    const std::string two("\0\0\0\x40", 4);
    EXPECT_EQ(filesIn("out"),
              (std::map<std::string, std::string>{{"before/x.bin", two}, {"after/x.bin", two}}))
        << err;
    EXPECT_EQ(ptxvk("compare suite.json " + flags, layer), 1);
    EXPECT_THAT(err, ContainsRegex("bad: [^\n]*" + cause));
    EXPECT_THAT(out, HasSubstr("2 passed, 1 failed")) << err;
  }

  static std::string changed(const std::string& from, const std::string& to) {
    std::string text = addCase("bad", kTwo);
    return text.replace(text.find(from), from.size(), to);
  }

  static std::string withWidth(FaultyWidth width) {
    return changed(R"("grid": [1])", fmt::format(R"("grid": [{}])", static_cast<uint32_t>(width)));
  }

  std::string endless() {
    write("endless.ptx",
          Snippet{"ld.param.u32 %r1, [output]; AGAIN: ld.volatile.global.u32 %r2, [%r1];"
                  "setp.ne.u32 %p1, %r2, 0; @%p1 bra AGAIN;"}
              .text());
    return changed("add.ptx", "endless.ptx");
  }

  static constexpr const char* kTwo = R"("values": [2])";
};

TEST_F(BadCase, CrashesTheDriver) {
  expectToFailAlone(withWidth(FaultyWidth::Crashes), "crashed while running 'k'");
}

TEST_F(BadCase, LosesTheDevice) {
  expectToFailAlone(withWidth(FaultyWidth::LosesDevice), "the device was lost");
}

TEST_F(BadCase, ExhaustsTheDevicesMemory) {
  expectToFailAlone(withWidth(FaultyWidth::ExhaustsMemory), "the device is out of memory");
}

TEST_F(BadCase, ExhaustsThePool) {
  expectToFailAlone(
      changed(R"("buffers": {)", R"("buffers": {"y": {"type": "u8", "count": 9000000}, )"),
      "no room for 9000000 more bytes; raise --pool-size", "--pool-size 4MiB");
}

TEST_F(BadCase, NeverEnds) {
  // On a GPU, this would freeze the desktop of whoever runs the tests.
  expectToFailAlone(endless(), "stopped after 6 s of running 'k'", "--timeout 6 --device lavapipe");
}

TEST_F(BadCase, NeverEndsOnTheReference) {
  expectToFailAlone(endless(), "'k'", "--timeout 2 --device reference");
}

}  // namespace
}  // namespace ptxvk::test
