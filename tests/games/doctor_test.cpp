// `ptxvk doctor FOLDER`.
#include "tests/games/game.h"
#include "tests/support/fat_binary.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class GameDoctor : public Game {
 protected:
  static PeImage coreWith(const std::string& statements) {
    return {.isLibrary = true,
            .data = fatBinary({{Snippet{statements}.text(), 52, FatEntry::Form::Lz4}})};
  }
};

TEST_F(GameDoctor, NamesThePhysXAndWhatIsLeftToDo) {
  write("game/bin/PhysXCore.dll", coreWith("").bytes());
  EXPECT_EQ(ptxvk("doctor game"), 0) << out << err;
  EXPECT_THAT(out, HasSubstr("bin/PhysXCore.dll: 32-bit, PhysX 2.8.4.6"));
  EXPECT_THAT(out, HasSubstr("has PTX; 1 of 1 kernels translate"));
  EXPECT_THAT(out, HasSubstr("Run: ptxvk install"));
  ASSERT_EQ(install(), 0) << err;
  EXPECT_EQ(ptxvk("doctor game"), 0) << out << err;
  EXPECT_THAT(out, HasSubstr("loads ptxvk as dinput8.dll"));
  EXPECT_THAT(out, HasSubstr("What to do: nothing"));
}

TEST_F(GameDoctor, ShowsAKernelThatDoesNotTranslate) {
  write("game/bin/PhysXCore.dll", coreWith("levitate;").bytes());
  EXPECT_EQ(ptxvk("doctor game"), 1);
  EXPECT_THAT(out, HasSubstr("0 of 1 kernels translate"));
  EXPECT_THAT(out, HasSubstr("levitate"));
}

TEST_F(GameDoctor, TellsMissingImportsFromUnservedOnes) {
  PeImage library = coreWith("");
  library.delayedImports["nvcuda.dll"] = {"cuInit", "cuD3D9CtxCreate_v2", "cuLevitate"};
  for (const unsigned bits : {32, 64}) {
    library.bits = bits;
    write("game/bin/APEX_ClothingGPU.dll", library.bytes());
    EXPECT_EQ(ptxvk("doctor game"), 1);
    EXPECT_THAT(out, HasSubstr("gets an error if it calls: cuD3D9CtxCreate_v2\n"));
    EXPECT_THAT(out, HasSubstr("imports what ptxvk lacks: cuLevitate\n"));
  }
}

TEST_F(GameDoctor, SendsACoreWithoutPtxToTheSystemSoftware) {
  write("game/bin/PhysXCore.dll", PeImage{.isLibrary = true}.bytes());
  EXPECT_EQ(ptxvk("doctor game"), 1);
  EXPECT_THAT(out, HasSubstr("has no PTX"));
  EXPECT_THAT(out, HasSubstr("install NVIDIA's PhysX System Software"));
  EXPECT_EQ(ptxvk("inspect game/bin/PhysXCore.dll"), 2);
  EXPECT_THAT(err, HasSubstr("install NVIDIA's PhysX System Software"));
}

TEST_F(GameDoctor, FindsTheSystemSoftwareInTheGamesPrefix) {
  writeBelow("prefix/drive_c/windows/system32/kernel32.dll", "");
  writeBelow(
      "prefix/drive_c/Program Files (x86)/NVIDIA Corporation/PhysX/Engine/v2.8.3/PhysXCore.dll",
      coreWith("").bytes());
  std::filesystem::rename(folder / "game", folder / "prefix/drive_c/game");
  EXPECT_EQ(ptxvk("doctor prefix/drive_c/game"), 0) << out << err;
  EXPECT_THAT(out, HasSubstr("PhysX/Engine\""));
  EXPECT_EQ(ptxvk("doctor prefix"), 0) << out << err;
  EXPECT_THAT(out, Not(HasSubstr("System Software")));
}

TEST_F(GameDoctor, WarmsTheCacheOnlyWhenAsked) {
  write("game/bin/PhysXCore.dll", coreWith("").bytes());
  const auto cachedCount = [&](const std::string& flags) {
    EXPECT_EQ(ptxvk("doctor game " + flags, "PTXVK_CACHE_SIZE=1GiB"), 0) << out << err;
    return exists("cache") ? filesIn("cache").size() : 0;
  };
  const size_t cold = cachedCount("");
  EXPECT_GT(cachedCount("--warm"), cold);
}

TEST_F(GameDoctor, ReadsLibrariesThatAreCutShortAnywhere) {
  PeImage library = coreWith("");
  library.imports["nvcuda.dll"] = {"cuInit"};
  const std::string whole = library.bytes();
  for (size_t size = 0; size < whole.size(); size += 7)
    write("game/bin/PhysX" + std::to_string(size) + ".dll", whole.substr(0, size));
  EXPECT_EQ(ptxvk("doctor game"), 1) << err;
  EXPECT_THAT(out, HasSubstr("PhysX0.dll is damaged"));
}

}  // namespace
}  // namespace ptxvk::test
