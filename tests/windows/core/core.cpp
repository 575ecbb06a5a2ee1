// A client that uses CUDA as a core of PhysX 2.8 does, with the same 32 functions of the runtime.
// It steps a fluid and a cloth in each of two scenes, and compares every step with the host's.
//
//   core RUNTIME.dll
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "tests/windows/core/model.h"
#include "tests/windows/core/runtime.h"

extern "C" __declspec(dllimport) int chooseCudaDevice();

namespace ptxvk::test {
namespace {

using Positions = std::array<Vector, kParticles>;
enum Direction : int { kUp = 1, kDown, kAcross };

constexpr size_t kBlockBytes = 32 << 20;
constexpr int kSteps = 100;
constexpr Parameters kFluid{0.0004F, 0.98F, 0.1F, 0.125F};
constexpr Parameters kCloth{0.0002F, 0.98F, 0.4F, 0.04F};

/// A core takes one block of device memory, and one of pinned memory, and divides them up itself.
struct DeviceBlock {
  Positions fluid[2], cloth[2];
  int keys[kParticles], order[kParticles], starts[(1 << kCellBits) + 1];
};

struct PinnedBlock {
  Positions staging, fluid, cloth;
  Parameters parameters;
};

Positions firstFluid() {
  Positions positions{};
  for (int i = 0; i < kParticles; ++i) {
    const auto along = [&](int place, int seed) {
      return 0.07F * static_cast<float>(place) + 0.003F * static_cast<float>(i * seed % 7) + 0.05F;
    };
    positions[i] = {along(i % 8, 3), along(i / 64, 5) + 0.4F, along(i / 8 % 8, 4), 1};
  }
  return positions;
}

/// It hangs from two corners.
Positions firstCloth() {
  Positions positions{};
  for (int i = 0; i < kParticles; ++i) {
    const auto along = [](int place) { return 0.2F + kCloth.spacing * static_cast<float>(place); };
    positions[i] = {along(i % kClothSide), 0.9F, along(i / kClothSide),
                    i == 0 || i == kClothSide - 1 ? 0.0F : 1.0F};
  }
  return positions;
}

/// The host's step starts from the device's last two, so that rounding errors do not pile up.
struct History {
  Positions before, now;

  template <typename Push>
  void check(const Positions& next, const Parameters& parameters, const Push& pushOn) {
    for (int i = 0; i < kParticles; ++i)
      EXPECT(lengthOf(next[i] - advance(now[i], before[i], pushOn(i), parameters)) < 1e-6F);
    before = std::exchange(now, next);
  }

  [[nodiscard]] float meanHeight() const {
    const auto add = [](float sum, const Vector& p) { return sum + p.y; };
    return std::accumulate(now.begin(), now.end(), 0.0F, add) / kParticles;
  }
};

void checkFluid(History& history, const Positions& next) {
  Positions ranked = history.now;
  std::ranges::stable_sort(ranked, {}, cellOf);
  const auto cellStart = [&](int cell) {
    return static_cast<int>(std::ranges::lower_bound(ranked, cell, {}, cellOf) - ranked.begin());
  };
  history.check(next, kFluid, [&](int i) {
    return pressureOn(history.now[i], kFluid, cellStart, [&](int rank) { return ranked[rank]; });
  });
}

void checkCloth(History& history, const Positions& next) {
  history.check(next, kCloth, [&](int i) {
    return tensionOn(i, kCloth, [&](int other) { return history.now[other]; });
  });
}

class Scene {
 public:
  explicit Scene(const Library& runtime) : runtime_(runtime) {
    fluid_.addConstant(&fluidBank_, "parameters", sizeof(Parameters));
    cloth_.addConstant(&clothBank_, "parameters", sizeof(Parameters));
    fluid_.addTexture(fluidPositions_, "::positionTexture");
    fluid_.addTexture(order_, "::orderTexture");
    cloth_.addTexture(clothPositions_, "::positionTexture");
    EXPECT_OK(runtime.call("cudaMalloc", &device_, kBlockBytes));
    EXPECT_OK(runtime.call("cudaMallocHost", &pinned_, kBlockBytes / 8));
    EXPECT(reinterpret_cast<uintptr_t>(device_) % 4096 == 0);
    EXPECT(reinterpret_cast<uintptr_t>(pinned_) % 4096 == 0);
    EXPECT_OK(runtime.call("cudaEventCreate", &started_));
    EXPECT_OK(runtime.call("cudaEventCreateWithFlags", &finished_, 1));
  }
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  ~Scene() {
    EXPECT_OK(runtime_.call("cudaEventDestroy", started_));
    EXPECT_OK(runtime_.call("cudaEventDestroy", finished_));
    EXPECT_OK(runtime_.call("cudaFreeHost", pinned_));
    EXPECT_OK(runtime_.call("cudaFree", device_));
  }

  void play() {
    checkThatMemoryIsClear();
    History fluid{firstFluid(), firstFluid()};
    History cloth{firstCloth(), firstCloth()};
    EXPECT_OK(
        runtime_.call("cudaMemcpyToSymbol", &clothBank_, &kCloth, sizeof(kCloth), size_t{0}, kUp));
    upload(device_->fluid, fluid.now);
    upload(device_->cloth, cloth.now);
    for (int step = 0; step < kSteps; ++step) {
      EXPECT_OK(runtime_.call("cudaEventRecord", started_, nullptr));
      stepFluid(device_->fluid[step % 2], device_->fluid[1 - step % 2], step);
      stepCloth(device_->cloth[step % 2], device_->cloth[1 - step % 2]);
      wait();
      checkFluid(fluid, pinned_->fluid);
      checkCloth(cloth, pinned_->cloth);
    }
    std::printf("Mean heights: fluid %.4f, cloth %.4f\n", fluid.meanHeight(), cloth.meanHeight());
    EXPECT(fluid.meanHeight() < 0.2F && cloth.meanHeight() < 0.7F && cloth.now[0].y == 0.9F);
    EXPECT_OK(runtime_.call("cudaThreadSynchronize"));
    EXPECT_OK(runtime_.call("cudaGetLastError"));
  }

 private:
  void copy(void* to, const void* from, Direction direction) const {
    EXPECT_OK(runtime_.call("cudaMemcpyAsync", to, from, sizeof(Positions), direction, nullptr));
  }

  /// In the second scene, the first has used the same memory.
  void checkThatMemoryIsClear() const {
    Positions found = firstFluid();
    EXPECT_OK(runtime_.call("cudaMemcpy", &found, device_, sizeof(found), kDown));
    EXPECT(found[7].w == 0 && pinned_->fluid[7].w == 0);
  }

  /// The staging memory is used again at once.
  void upload(Positions* both, const Positions& positions) const {
    pinned_->staging = positions;
    copy(&both[0], &pinned_->staging, kUp);
    pinned_->staging = {};
    copy(&both[1], &both[0], kAcross);
  }

  void stepFluid(const Positions& now, Positions& before, int step) const {
    pinned_->parameters = kFluid;
    EXPECT_OK(runtime_.call("cudaMemcpyToSymbolAsync", &fluidBank_, &pinned_->parameters,
                            sizeof(Parameters), size_t{0}, kUp, nullptr));
    EXPECT_OK(runtime_.call("cudaMemset", &device_->starts, 0xff, sizeof(device_->starts)));
    const Binding positions(runtime_, fluidPositions_, &now, sizeof(now));
    launch(runtime_, findCells_, kParticles / 64, 64, 0, device_->keys);
    const size_t sharedBytes = step % 2 == 0 ? 4 << 10 : 42 << 10;
    launch(runtime_, sortKeys_, 1, kParticles, sharedBytes, device_->keys, device_->order);
    launch(runtime_, findStarts_, kParticles / 64, 64, 0, device_->keys, device_->starts);
    const Binding order(runtime_, order_, device_->order, sizeof(device_->order));
    launch(runtime_, stepFluid_, kParticles / 64, 64, 0, &before, device_->starts);
    copy(&pinned_->fluid, &before, kDown);
  }

  void stepCloth(const Positions& now, Positions& before) const {
    const Binding positions(runtime_, clothPositions_, &now, sizeof(now));
    launch(runtime_, stepCloth_, kParticles / 128, 128, 0, &before);
    copy(&pinned_->cloth, &before, kDown);
  }

  void wait() const {
    float milliseconds = -1;
    EXPECT_OK(runtime_.call("cudaEventRecord", finished_, nullptr));
    EXPECT_OK(runtime_.call("cudaEventSynchronize", finished_));
    EXPECT_OK(runtime_.call("cudaEventQuery", finished_));
    EXPECT_OK(runtime_.call("cudaEventElapsedTime", &milliseconds, started_, finished_));
    EXPECT(milliseconds >= 0);
  }

  const Library& runtime_;
  Parameters fluidBank_{}, clothBank_{};
  TextureReference fluidPositions_{.channels = runtime_.call<Channels>(
                                       "cudaCreateChannelDesc", 32, 32, 32, 32, Channels::kFloat)};
  TextureReference clothPositions_ = fluidPositions_;
  TextureReference order_{.channels = {{32}, Channels::kSigned}};
  Module sort_{runtime_, "sort.ptx"};
  Module fluid_{runtime_, "fluid.ptx"};
  Module cloth_{runtime_, "cloth.ptx"};
  const char* sortKeys_ = sort_.kernel("sortKeys");
  const char* findCells_ = fluid_.kernel("findCells");
  const char* findStarts_ = fluid_.kernel("findStarts");
  const char* stepFluid_ = fluid_.kernel("stepFluid");
  const char* stepCloth_ = cloth_.kernel("stepCloth");
  DeviceBlock* device_ = nullptr;
  PinnedBlock* pinned_ = nullptr;
  void* started_ = nullptr;
  void* finished_ = nullptr;
};

void describeDevice(const Library& runtime) {
  struct {
    char name[256];
    size_t memory;
    char rest[1024];
  } properties{};
  EXPECT_OK(runtime.call("cudaGetDeviceProperties", &properties, 0));
  EXPECT(properties.memory >= size_t{1} << 30);
  EXPECT_OK(runtime.call("cudaDeviceSetCacheConfig", 1));
  std::printf("%s: %s\n", properties.name, runtime.call<const char*>("cudaGetErrorString", 0));
}

}  // namespace
}  // namespace ptxvk::test

int main(int count, char** arguments) {
  using namespace ptxvk::test;
  // Games import this library, so it is where the drop-in goes.
  EXPECT(count == 2 && timeGetTime() != 0);
  EXPECT(chooseCudaDevice() == 0);
  const Library driver{LoadLibraryA("nvcuda.dll")};
  const Library runtime{LoadLibraryA(arguments[1])};
  void* context = nullptr;
  EXPECT_OK(callCuda(exportTable(driver, kContextTable)[1], &context, 0, 0));
  describeDevice(runtime);
  for (int scene = 0; scene < 2; ++scene) Scene(runtime).play();
  EXPECT_OK(driver.call("cuCtxDetach", context));
  std::puts("All checks passed.");
}
