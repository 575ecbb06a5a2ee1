#pragma once

#include <filesystem>
#include <string>
#include <vector>

// Each function measures some rows of the table in docs/performance.md, and prints them.

namespace ptxvk::figures {

struct Settings {
  /// A folder of PhysX 5's modules as PTX, and the libraries of FleX and of APEX's cloth. Any may
  /// be empty.
  std::filesystem::path physx;
  std::filesystem::path flex;
  std::filesystem::path flex32;
  std::filesystem::path apex;
  /// An empty folder for files on the way.
  std::filesystem::path scratch;
};

void measureTranslation(const Settings& settings);
void measureMachineCode(const Settings& settings);
void measureScaling(const Settings& settings);
void measureStart(const Settings& settings);
void measureStep(const Settings& settings);
/// Its inner part, which runs on whatever device there is.
void measureStepHere();
void measureAgainstGlsl(const Settings& settings);
void measureAgainstCuda(const Settings& settings);

/// The `.ptx` files of a folder, in order. Throws if there are none.
std::vector<std::filesystem::path> modulesIn(const std::filesystem::path& folder);

struct Goal {
  enum class Side : uint8_t { AtMost, AtLeast };

  Side side;
  double limit;
};

inline Goal atMost(double limit) { return {Goal::Side::AtMost, limit}; }
inline Goal atLeast(double limit) { return {Goal::Side::AtLeast, limit}; }

/// `detail` gives the two measurements that `ratio` comes from.
void printRow(std::string_view measure, std::string_view detail, double ratio, Goal goal);
void printUnmeasured(std::string_view measure, std::string_view why);

}  // namespace ptxvk::figures
