#include "runtime/suite/generators.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <random>
#include <utility>

#include "runtime/suite/reals.h"

namespace ptxvk::runtime::suite {
namespace {

/// The C++ library's distributions differ between compilers, and from NumPy's.
class RandomState {
 public:
  explicit RandomState(const Node& description)
      : engine_(static_cast<uint32_t>(description["seed"].integer(0, UINT32_MAX))) {}

  double uniform() {
    const uint64_t high = engine_() >> 5;
    const uint64_t low = engine_() >> 6;
    return std::ldexp(static_cast<double>(high << 26 | low), -53);
  }

  /// Marsaglia's polar method, which makes two values at a time.
  double normal() {
    if (spare_) return *std::exchange(spare_, std::nullopt);
    while (true) {
      const double x = 2 * uniform() - 1;
      const double y = 2 * uniform() - 1;
      const double square = x * x + y * y;
      if (square >= 1 || square == 0) continue;
      const double scale = std::sqrt(-2 * std::log(square) / square);
      spare_ = scale * x;
      return scale * y;
    }
  }

 private:
  std::mt19937 engine_;
  std::optional<double> spare_;
};

double numberOr(const Node& object, const std::string& key, double fallback) {
  return object.find(key) ? object[key].number() : fallback;
}

/// Values are computed as doubles, which count integers exactly only up to 2^53.
void requireFit(const Node& description, double value, ir::Type type) {
  const int bits = static_cast<int>(ir::widthOf(type)) - (ir::isSigned(type) ? 1 : 0);
  const double end = std::ldexp(1.0, std::min(bits, 53));
  const bool fits = ir::isFloat(type) ? std::isfinite(realValue(roundedBits(value, type), type))
                                      : std::trunc(value) == value && value < end &&
                                            value >= (ir::isSigned(type) ? -end : 0);
  if (!fits)
    description.fail(
        fmt::format("reaches {}, which cannot be generated as {}", value, ir::nameOf(type)));
}

std::function<double()> rangeOf(const Node& range, ir::Type type, uint64_t count) {
  range.expectKeys({"start", "step"});
  const double start = numberOr(range, "start", 0);
  const double step = numberOr(range, "step", 1);
  const auto at = [=](uint64_t i) { return start + step * static_cast<double>(i); };
  for (const uint64_t i : {uint64_t{0}, uint64_t{1}, count - 1}) {
    if (i < count) requireFit(range, at(i), type);
  }
  return [at, i = uint64_t{0}]() mutable { return at(i++); };
}

std::function<double()> uniformOf(const Node& uniform, ir::Type type) {
  uniform.expectKeys({"low", "high", "seed"});
  const bool isReal = ir::isFloat(type);
  const double low = numberOr(uniform, "low", 0);
  const double high = isReal ? numberOr(uniform, "high", 1) : uniform["high"].number();
  if (high <= low || std::isinf(high - low))
    uniform.fail(R"("high" must be above "low", by a finite amount)");
  requireFit(uniform, low, type);
  requireFit(uniform, isReal ? high : high - 1, type);
  return [=, state = RandomState(uniform)]() mutable {
    const double value = low + (high - low) * state.uniform();
    return isReal ? value : std::min(std::floor(value), high - 1);
  };
}

std::function<double()> normalOf(const Node& normal, ir::Type type) {
  normal.expectKeys({"mean", "deviation", "seed"});
  if (!ir::isFloat(type)) normal.fail("is only for floats");
  const double mean = numberOr(normal, "mean", 0);
  const double deviation = numberOr(normal, "deviation", 1);
  if (deviation < 0) normal["deviation"].fail("must not be negative");
  requireFit(normal, mean, type);
  return [=, state = RandomState(normal)]() mutable { return mean + deviation * state.normal(); };
}

}  // namespace

std::function<Bytes()> generatorOf(const Node& object, ir::Type type, uint64_t count) {
  const std::function<double()> sequence =
      object.find("range")     ? rangeOf(object["range"], type, count)
      : object.find("uniform") ? uniformOf(object["uniform"], type)
      : object.find("normal")  ? normalOf(object["normal"], type)
                               : nullptr;
  if (!sequence) return nullptr;
  return [=] {
    // A copy starts the sequence again, so every device gets the same values.
    const std::function<double()> next = sequence;  // NOLINT(performance-unnecessary-copy-*)
    const size_t size = ir::sizeOf(type);
    Bytes bytes(count * size);
    for (size_t at = 0; at < bytes.size(); at += size) {
      const uint64_t bits = ir::isFloat(type) ? roundedBits(next(), type)
                                              : static_cast<uint64_t>(std::llround(next()));
      std::memcpy(&bytes[at], &bits, size);
    }
    return bytes;
  };
}

}  // namespace ptxvk::runtime::suite
