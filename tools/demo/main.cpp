// Simulates a cloth with 32-bit PTX kernels, and checks the result against the same code on the
// CPU.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstring>

#include "runtime/core/module.h"
#include "runtime/files/output_files.h"
#include "runtime/images/textures.h"
#include "tools/cli/console.h"
#include "tools/demo/picture.h"
#include "vulkan/validation.h"

namespace cloth {
namespace {

namespace runtime = ptxvk::runtime;
using Points = std::vector<Point>;

constexpr Settings kSettings{
    .side = 49, .spacing = 0.03F, .fall = 0.00004F, .damping = 0.99F, .radius = 0.4F};
constexpr size_t kFrames = 420;
/// Even, so that each frame ends in the buffer that it began in.
constexpr size_t kRelaxations = 12;
/// Every operation is correctly rounded, so only the device's treatment of subnormals may differ.
constexpr float kTolerance = 1e-6F;

Points flatCloth() {
  Points points;
  const auto offset = [](int index) {
    return (static_cast<float>(index) - (kSettings.side - 1) * 0.5F) * kSettings.spacing;
  };
  for (int row = 0; row < kSettings.side; ++row) {
    for (int column = 0; column < kSettings.side; ++column) {
      points.push_back({offset(column) + 0.03F, 2 * kSettings.radius + 0.05F, offset(row) - 0.12F});
    }
  }
  return points;
}

Points simulateOnHost(Points positions) {
  Points previous = positions;
  Points relaxedPositions = positions;
  for (size_t frame = 0; frame < kFrames; ++frame) {
    for (size_t i = 0; i < positions.size(); ++i) {
      previous[i] = std::exchange(positions[i], advanced(kSettings, positions[i], previous[i]));
    }
    for (size_t pass = 0; pass < kRelaxations; ++pass) {
      for (int i = 0; i < std::ssize(positions); ++i) {
        relaxedPositions[i] = relaxed(kSettings, i % kSettings.side, i / kSettings.side,
                                      [&](int at) { return positions[at]; });
      }
      positions.swap(relaxedPositions);
    }
  }
  return positions;
}

template <typename T>
std::span<const uint8_t> bytesOf(const T& value) {
  return runtime::bytesOf(std::span(&value, 1));
}

Points simulateOnDevice(runtime::Context& context, runtime::Module& module, Points points) {
  const std::span<const uint8_t> start = runtime::bytesOf<Point>(points);
  const auto count = static_cast<uint32_t>(points.size());
  runtime::Allocation previous(context.pool(), start.size());
  std::array<runtime::Allocation, 2> positions{
      {{context.pool(), start.size()}, {context.pool(), start.size()}}};
  previous.write(0, start);
  positions[0].write(0, start);
  const auto view = [&](const runtime::Allocation& memory) {
    return runtime::Texture(
        context.images(),
        {.memory = memory, .format = {ptxvk::ir::Type::F32, 4}, .extent = {{count, 1, 1}}}, {});
  };
  const std::array<runtime::Texture, 2> textures{view(positions[0]), view(positions[1])};
  const auto pointer = [](const runtime::Allocation& memory) {
    return static_cast<uint32_t>(memory.pointer(32));
  };

  module.writeVariable("settings", bytesOf(kSettings));
  const runtime::LaunchShape shape{.grid = {(count + 127) / 128, 1, 1}, .block = {128, 1, 1}};
  for (size_t frame = 0; frame < kFrames; ++frame) {
    ptxvk::cli::showProgress(frame, kFrames, "frames");
    module.kernel("advance").launch(shape,
                                    bytesOf(std::array{pointer(positions[0]), pointer(previous)}));
    for (size_t pass = 0; pass < kRelaxations; ++pass) {
      module.writeVariable("positionTex", bytesOf(textures[pass % 2].handle()));
      module.kernel("relax").launch(shape, bytesOf(pointer(positions[1 - pass % 2])));
    }
  }
  context.synchronize();
  ptxvk::cli::clearProgress();
  std::memcpy(points.data(), positions[0].read().data(), start.size());
  return points;
}

bool run(const runtime::Options& options, const std::filesystem::path& folder) {
  runtime::Context context(options);
  runtime::Module module(context,
                         runtime::Program({PTXVK_DEMO_PTX, runtime::readText(PTXVK_DEMO_PTX)}));
  const Points found = simulateOnDevice(context, module, flatCloth());
  fmt::print("Simulated {} particles for {} frames with 32-bit PTX on {}.\n", found.size(), kFrames,
             context.device().info().name);

  const Points expected = simulateOnHost(flatCloth());
  float largestError = 0;
  size_t wrong = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    const float error = length(between(found[i], expected[i]));
    largestError = std::max(largestError, error);
    wrong += error <= kTolerance ? 0 : 1;
  }
  fmt::print("Check against the CPU reference: {} (largest error {}, {} particles out of place).\n",
             wrong == 0 ? "passed" : "FAILED", largestError, wrong);
  if (wrong == 0) {
    writePicture(folder / "cloth.png", kSettings, found);
    fmt::print("Picture: {}\n", (folder / "cloth.png").string());
  }
  for (const std::string name : {"advance", "relax"}) {
    runtime::writeFile(folder / (name + ".comp"), module.kernel(name).glsl());
    fmt::print("GLSL:    {}\n", (folder / (name + ".comp")).string());
  }
  return wrong == 0;
}

}  // namespace
}  // namespace cloth

int main(int argc, char** argv) {
  try {
    CLI::App app("Simulates a cloth with 32-bit PTX kernels on Vulkan.", "ptxvk-demo");
    ptxvk::runtime::Options options;
    std::string folder = "demo";
    app.add_option("-o,--out", folder, "The folder for the picture and the GLSL")
        ->capture_default_str();
    app.add_option("--device", options.device,
                   "An index or part of a name; by default the best one");
    CLI11_PARSE(app, argc, argv);
    return cloth::run(options, folder) && ptxvk::vulkan::validationErrorCount() == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    ptxvk::cli::printMessage(error.what());
    return 2;
  }
}
