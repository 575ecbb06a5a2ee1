// `ptxvk install` and `uninstall`. That games then load the libraries is tested under Wine.
#include "tests/games/game.h"

namespace ptxvk::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Install = Game;

TEST_F(Install, PutsTheLibrariesBesideEachProgramWithPhysics) {
  PeImage wide = programImporting("winmm.dll");
  wide.bits = 64;
  writeBelow("game/bin64/game.exe", wide.bytes());
  writeBelow("game/unins000.exe", PeImage{.imports = {{"version.dll", {"Function"}}}}.bytes());
  const size_t before = filesIn("game").size();
  ASSERT_EQ(install(), 0) << err;
  EXPECT_EQ(read("game/bin/dinput8.dll"), ours("x86/ptxvk-loader.dll"));
  EXPECT_EQ(read("game/bin/nvapi.dll"), ours("x86/nvapi.dll"));
  EXPECT_EQ(read("game/bin64/winmm.dll"), ours("x64/ptxvk-loader.dll"));
  EXPECT_EQ(read("game/bin64/nvcuda.dll"), ours("x64/nvcuda.dll"));
  EXPECT_EQ(filesIn("game").size(), before + 6);
  EXPECT_THAT(out, HasSubstr("*dinput8,*nvapi,*nvapi64,*nvcuda,*winmm=n,b"));
}

TEST_F(Install, KeepsWhatItReplacesHoweverOftenItRuns) {
  write("game/bin/DInput8.dll", "a mod");
  write("game/bin/nvapi.dll", "the game's own");
  const auto before = filesIn("game");
  ASSERT_EQ(install(), 0) << err;
  const auto installed = filesIn("game");
  EXPECT_EQ(read("game/bin/DInput8.dll.before-ptxvk"), "a mod");
  ASSERT_EQ(install("game/bin/Game.exe"), 0) << err;
  EXPECT_EQ(filesIn("game"), installed);
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(ptxvk("uninstall game"), 0) << err;
    EXPECT_EQ(filesIn("game"), before);
  }
  EXPECT_THAT(out, HasSubstr("not installed"));
}

TEST_F(Install, RecoversFromAnInterruptionBetweenAnyTwoSteps) {
  write("game/bin/nvapi.dll", "the game's own");
  const auto before = filesIn("game");
  const std::string copy = "echo half >game/bin/nvapi.dll.ptxvk-new";
  for (const std::string& steps :
       {copy, copy + "; mv game/bin/nvapi.dll game/bin/nvapi.dll.before-ptxvk"}) {
    for (const bool installsAgain : {false, true}) {
      ASSERT_EQ(shell(steps), 0);
      EXPECT_EQ(installsAgain ? install() : 0, 0) << err;
      EXPECT_EQ(ptxvk("uninstall game"), 0) << err;
      EXPECT_EQ(filesIn("game"), before);
    }
  }
}

TEST_F(Install, LosesNothingWhenAnUpdateHasReplacedOurFile) {
  write("game/bin/nvapi.dll", "first");
  ASSERT_EQ(install(), 0) << err;
  write("game/bin/nvapi.dll", "second");
  ASSERT_EQ(install(), 0) << err;
  EXPECT_EQ(ptxvk("uninstall game"), 0) << err;
  EXPECT_EQ(read("game/bin/nvapi.dll"), "second");
  EXPECT_EQ(read("game/bin/nvapi.dll.before-ptxvk.1"), "first");
}

TEST_F(Install, PrefersANameThatNoModHasAndLooksIntoTheGamesLibraries) {
  PeImage program = programImporting("dinput8.dll");
  program.imports["Engine.dll"] = {"Run"};
  write("game/bin/Game.exe", program.bytes());
  write("game/bin/engine.dll", PeImage{true, {{"winmm.dll", {"timeGetTime"}}}}.bytes());
  write("game/bin/dinput8.dll", "a mod");
  ASSERT_EQ(install(), 0) << err;
  EXPECT_EQ(read("game/bin/dinput8.dll"), "a mod");
  EXPECT_EQ(read("game/bin/winmm.dll"), ours("x86/ptxvk-loader.dll"));
}

TEST_F(Install, NamesTheLauncherWhereNoDropInWouldLoad) {
  write("game/bin/Game.exe", programImporting("user32.dll").bytes());
  EXPECT_EQ(install(), 1);
  EXPECT_THAT(out, HasSubstr("x86/ptxvk-launch.exe"));
  EXPECT_EQ(filesIn("game").size(), 1U);
}

TEST_F(Install, SetsUpProtonsPrefixWithoutWritingThroughItsLinks) {
  const fs::path windows = folder / "compatdata/pfx/drive_c/windows";
  fs::create_directories(windows / "system32");
  fs::create_directories(windows / "syswow64");
  write("stub.dll", "Proton's");
  fs::create_symlink(folder / "stub.dll", windows / "syswow64/nvcuda.dll");
  fs::create_symlink("/only/in/its/container", windows / "system32/nvcuda.dll");
  ASSERT_EQ(install("compatdata"), 0) << err;
  EXPECT_EQ(read(windows / "syswow64/nvcuda.dll"), ours("x86/nvcuda.dll"));
  EXPECT_EQ(read(windows / "system32/nvapi64.dll"), ours("x64/nvapi64.dll"));
  EXPECT_EQ(read("stub.dll"), "Proton's");
  EXPECT_EQ(ptxvk("uninstall compatdata/pfx"), 0) << err;
  EXPECT_EQ(fs::read_symlink(windows / "syswow64/nvcuda.dll"), folder / "stub.dll");
  EXPECT_EQ(fs::read_symlink(windows / "system32/nvcuda.dll"), "/only/in/its/container");
  EXPECT_FALSE(exists(windows / "system32/nvapi64.dll"));
}

TEST_F(Install, ChangesNothingWithoutAGameOrAWholePackage) {
  fs::remove(folder / "package/x86/ptxvk-loader.dll");
  fs::create_directory(folder / "empty");
  for (const auto& [where, cause] : {std::pair{"game", "ptxvk-loader.dll is missing"},
                                     {"empty", "holds no program"},
                                     {"absent", "cannot find absent"}}) {
    EXPECT_EQ(install(where), 2);
    EXPECT_THAT(err, HasSubstr(cause));
  }
  EXPECT_EQ(filesIn("game").size(), 1U);
}

}  // namespace
}  // namespace ptxvk::test
