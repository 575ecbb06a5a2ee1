// Times FleX 1.2 through CUDA or through Direct3D 11. Start it in a folder that has FleX's DLLs:
//
//   flex-benchmark cuda|d3d11
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "tests/windows/expect.h"

namespace ptxvk::test {
namespace {

using Clock = std::chrono::steady_clock;
using Float4 = std::array<float, 4>;

constexpr float kRadius = 0.1F;
constexpr float kFluidSpacing = 0.55F * kRadius;
constexpr int kSubsteps = 2;
constexpr int kFrames = 22;
/// These wait for compilers.
constexpr int kUntimedFrames = 2;

enum Phase : int {
  kCollides = 0x7f000000 | 1 << 20,
  kFiltersByRestPose = 1 << 21,
  kIsFluid = 1 << 22
};

/// The settings that the scenes leave at 0 have no names here.
struct Parameters {
  int iterations = 3;
  std::array<float, 3> gravity{0, -9.8F, 0};
  float radius = kRadius, solidSpacing = kRadius, fluidSpacing = kFluidSpacing;
  std::array<float, 6> friction{};
  float topSpeed = 100, topAcceleration = 100;
  std::array<float, 8> losses{};
  float cohesion = 0.025F, tension = 0, viscosity = 0;
  std::array<float, 5> rendering{};
  float solidPressure = 1, surfaceDrag = 0, buoyancy = 1;
  std::array<float, 5> spray{};
  float collisionDistance = 0.025F;
  std::array<float, 2> margins{};
  std::array<Float4, 8> planes{{{0, 1, 0, 0}}};
  int planeCount = 1;
  int relaxesLocally = 1;
  float relaxation = 1;
};

struct Scene {
  const char* name;
  int phase;
  Parameters parameters{};
  /// Each has its inverse mass last.
  std::vector<Float4> particles{};
  std::vector<int> springEnds{};
  std::vector<float> springLengths{};
};

/// A dam that breaks into a tank twice as long.
Scene fluidOf(int count) {
  Scene scene{"fluid", kCollides | kIsFluid};
  const auto side = static_cast<int>(std::lround(std::cbrt(count / 1.5)));
  const auto at = [](int index, int jitter) {
    return kFluidSpacing * static_cast<float>(1 + index) + 1e-4F * static_cast<float>(jitter);
  };
  for (int i = 0; i < count; ++i)
    scene.particles.push_back(
        {at(i % side, i % 7), at(i / side / side, 0), at(i / side % side, i % 5), 1});
  const float wall = at(side, 0);
  scene.parameters.planes = {
      {{0, 1, 0, 0}, {1, 0, 0, 0}, {-1, 0, 0, 2 * wall}, {0, 0, 1, 0}, {0, 0, -1, wall}}};
  scene.parameters.planeCount = 5;
  scene.parameters.viscosity = 0.01F;
  return scene;
}

/// A square that swings down from one edge.
Scene clothOf(int count) {
  Scene scene{"cloth", kCollides | kFiltersByRestPose};
  const auto side = static_cast<int>(std::lround(std::sqrt(count)));
  const auto at = [](int index) { return kRadius * static_cast<float>(index); };
  const auto join = [&](int one, int other, float length) {
    scene.springEnds.insert(scene.springEnds.end(), {one, other});
    scene.springLengths.push_back(kRadius * length);
  };
  for (int i = 0; i < side * side; ++i) {
    const int x = i % side;
    const int z = i / side;
    scene.particles.push_back({at(x), at(side) + 1, at(z), z == 0 ? 0.0F : 1.0F});
    if (x != 0) join(i, i - 1, 1);
    if (z != 0) join(i, i - side, 1);
    if (x == 0 || z == 0) continue;
    join(i, i - side - 1, std::sqrt(2.0F));
    join(i - 1, i - side, std::sqrt(2.0F));
  }
  return scene;
}

class Flex {
 public:
  explicit Flex(bool usesCuda)
      : dll_(LoadLibraryA((std::string("NvFlexRelease") + (usesCuda ? "CUDA" : "D3D") +
                           (sizeof(void*) == 4 ? "_x86" : "_x64"))
                              .c_str())) {
    EXPECT(dll_ != nullptr);
    struct {
      int device;
      bool hasExtensions;
      std::array<void*, 3> renderer;
      bool usesRenderer;
      int api;
    } choices{.api = usesCuda ? 0 : 1};
    void (*const report)(int, const char*) = [](int, const char* text) { std::puts(text); };
    library_ = call<void*>("NvFlexInit", 120, report, &choices);
    EXPECT(library_ != nullptr);
  }

  void run(const Scene& scene) {
    void* const positions = bufferOf(scene.particles);
    void* const solver = solverFor(scene, positions);
    std::vector<double> times;
    double height = 0;
    for (int frame = 0; frame < kFrames; ++frame) {
      const Clock::time_point start = Clock::now();
      call("NvFlexUpdateSolver", solver, 1.0F / 60, kSubsteps, false);
      call("NvFlexGetParticles", solver, positions, nullptr);
      const auto* particles = call<const Float4*>("NvFlexMap", positions, 0);
      height = 0;
      for (size_t i = 0; i < scene.particles.size(); ++i) height += particles[i][1];
      call("NvFlexUnmap", positions);
      if (frame >= kUntimedFrames) times.push_back(millisecondsSince(start));
      if (!std::exchange(hasShownAFrame_, true))
        std::printf("first frame after %.0f ms\n", millisecondsSince(start_));
    }
    std::ranges::sort(times);
    const auto count = static_cast<int>(scene.particles.size());
    std::printf("%s of %d: %.1f ms for a frame, mean height %.4f\n", scene.name, count,
                times[times.size() / 2], height / count);
    call("NvFlexDestroySolver", solver);
  }

 private:
  static double millisecondsSince(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }

  template <typename Result = void, typename... Arguments>
  Result call(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<void (*)()>(GetProcAddress(dll_, name));
    EXPECT(function != nullptr);
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }

  template <typename Element>
  void* bufferOf(const std::vector<Element>& elements) {
    void* const buffer = call<void*>("NvFlexAllocBuffer", library_,
                                     static_cast<int>(elements.size()), int{sizeof(Element)}, 0);
    std::memcpy(call<void*>("NvFlexMap", buffer, 0), elements.data(),
                elements.size() * sizeof(Element));
    call("NvFlexUnmap", buffer);
    return buffer;
  }

  void* solverFor(const Scene& scene, void* positions) {
    const size_t count = scene.particles.size();
    // The second of these is the most particles.
    std::array<int, 5> limits{};
    call("NvFlexSetSolverDescDefaults", limits.data());
    limits[1] = static_cast<int>(count);
    void* const solver = call<void*>("NvFlexCreateSolver", library_, limits.data());
    std::vector<int> all(count);
    std::iota(all.begin(), all.end(), 0);
    call("NvFlexSetParams", solver, &scene.parameters);
    call("NvFlexSetParticles", solver, positions, nullptr);
    call("NvFlexSetRestParticles", solver, positions, nullptr);
    call("NvFlexSetVelocities", solver, bufferOf(std::vector<std::array<float, 3>>(count)),
         nullptr);
    call("NvFlexSetPhases", solver, bufferOf(std::vector(count, scene.phase)), nullptr);
    call("NvFlexSetActive", solver, bufferOf(all), nullptr);
    call("NvFlexSetActiveCount", solver, limits[1]);
    if (const size_t springs = scene.springLengths.size(); springs != 0) {
      call("NvFlexSetSprings", solver, bufferOf(scene.springEnds), bufferOf(scene.springLengths),
           bufferOf(std::vector(springs, 1.0F)), static_cast<int>(springs));
    }
    return solver;
  }

  const Clock::time_point start_ = Clock::now();
  bool hasShownAFrame_ = false;
  HMODULE dll_;
  void* library_ = nullptr;
};

}  // namespace
}  // namespace ptxvk::test

int main(int count, char** words) {
  using namespace ptxvk::test;
  const std::string_view api = count == 2 ? words[1] : "";
  if (api != "cuda" && api != "d3d11") {
    std::puts("usage: flex-benchmark cuda|d3d11");
    return 2;
  }
  Flex flex(api == "cuda");
  for (const int particles : {1500, 15000}) {
    flex.run(fluidOf(particles));
    flex.run(clothOf(particles));
  }
}
