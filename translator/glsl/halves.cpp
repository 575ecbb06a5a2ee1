#include "translator/glsl/halves.h"

namespace ptxvk::glsl {

std::string formatOf(ir::Type type) {
  std::string name(ir::nameOf(ir::laneOf(type)));
  for (char& c : name) c = c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
  return "ptx" + name;
}

bool computesHalves(const Thread& thread) {
  const Target& target = thread.shader.target;
  // A CPU computes halves as floats, in which none is subnormal.
  const bool isControlled = target.has(Feature::PreserveSpecials16) &&
                            target.has(Feature::RoundToEven16) &&
                            (target.has(Feature::PreserveSubnormals16) || target.runsOnHost);
  return target.has(Feature::Float16) &&
         (thread.shader.math == MathMode::Fast ||
          (thread.shader.math == MathMode::Standard && isControlled));
}

std::string laneBits(const std::string& bits, ir::Type type, size_t lane) {
  if (!ir::isPair(type)) return bits;
  const uint32_t width = ir::widthOf(type) / 2;
  return lane == 0 ? fmt::format("({} & {})", bits, uintLiteral(ir::lowBits(width)))
                   : fmt::format("({} >> {})", bits, width);
}

std::string readHalf(Thread& thread, size_t index, size_t lane) {
  const ir::Type type = thread.operand(index).type;
  const std::string bits = laneBits(thread.bits(index), type, lane);
  return thread.has(ir::Modifier::Ftz) ? call("ptxFlushHalf", {formatOf(type), bits}) : bits;
}

std::string joinLanes(const std::vector<std::string>& lanes, uint32_t width) {
  return lanes.size() == 1 ? lanes[0]
                           : fmt::format("{} | {} << {}", group(lanes[0]), group(lanes[1]), width);
}

}  // namespace ptxvk::glsl
